"""What `summary()` returns, and how it prints."""

from dataclasses import dataclass, field
from html import escape
from textwrap import fill

import numpy as np
import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class ModelSummary:
    """The tables that describe a fitted model. It prints in a terminal or a notebook.

    Attributes
    ----------
    title : str
        The model, with its settings.
    statistics : Series
        Those that apply among `n` (the rows of positive weight), `df` (the model's),
        `sigma`, `r2`, `adjusted_r2`, `f` and `f_p` (the F test of all the terms),
        `deviance`, `deviance_explained` and `aic`.
    coefficients : DataFrame
        The unpenalised terms, as from `coefficients()`.
    smooths : DataFrame
        A row for each smooth term: its degrees of freedom `df`, and the `statistic` and
        `p` of an approximate test that the term is zero everywhere.
    response : str
        For a classifier, the class whose log odds the tables describe.
    notes : list of str
        Anything that should change how the tables are read.

    Examples
    --------
    >>> import statlearn as sl
    >>> auto = sl.datasets.load_auto()
    >>> summary = sl.LeastSquares(terms="horsepower").fit(auto, auto["mpg"]).summary()
    >>> summary.statistics[["sigma", "r2"]].round(3).tolist()
    [4.906, 0.606]
    """

    title: str
    statistics: pd.Series
    coefficients: pd.DataFrame = field(default_factory=pd.DataFrame)
    smooths: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)
    response: str = ""

    def __repr__(self) -> str:
        tables = [table.to_string() for table in self._tables()]
        paragraphs = [fill(text, 80) for text in self._paragraphs()]
        heading = f"{self.title}\n{self.response}".rstrip()
        shown = [heading, *tables, *paragraphs]
        return "\n\n".join(shown).replace("\N{NO-BREAK SPACE}", " ")

    def _repr_html_(self) -> str:
        tables = [table.to_html(border=0) for table in self._tables()]
        # Small type sets the output apart from any prose around it.
        title, *paragraphs = (
            f'<p style="font-family: monospace; font-size: 0.8em">{escape(text)}</p>'
            for text in [f"{self.title} {self.response}".rstrip(), *self._paragraphs()]
        )
        return "\n".join([title, *tables, *paragraphs])

    def _tables(self) -> list[pd.DataFrame]:
        named = {"term": self.coefficients, "smooth": self.smooths}
        return [
            table.apply(lambda column: column.map(lambda x: _shown(x, column.name)))
            .rename_axis(None)
            .rename_axis(columns=name)
            for name, table in named.items()
            if not table.empty
        ]

    def _paragraphs(self) -> list[str]:
        repeats = ["deviance_explained"] * ("r2" in self.statistics)
        shown = self.statistics.drop(repeats, errors="ignore")
        pairs = [(name, _shown(x, name)) for name, x in shown.items()]
        parts = [
            (f"{name} {text}" if text[0] == "<" else f"{name} = {text}")
            for name, text in pairs
        ]
        line = ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)
        return [line, *self.notes]


def _shown(value: float, name: str) -> str:
    """Write a number with as many digits as a reader can use."""
    if np.isnan(value):
        return "NaN"
    if name in ("p", "f_p"):
        return "< 0.0001" if value < 1e-4 else f"{value:.4f}"
    if name in ("n", "df"):
        return f"{value:,.2f}".removesuffix(".00")
    if name in ("t", "z", "f", "statistic", "aic") and abs(value) < 1e9:
        return f"{value:,.2f}"
    return f"{value:,.0f}" if 999.95 <= abs(value) < 1e9 else f"{value:#.4g}"
