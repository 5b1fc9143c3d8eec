"""Smooth one group of points, and say why if that can't be done."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

from statlearn._core.arrays import FloatArray
from statlearn._core.messages import warn_caller
from statlearn._core.precision import varies
from statlearn._core.settings import check_number
from statlearn.loess import Loess
from statlearn.plots import _inputs

#: The points along each curve.
GRID_SIZE = 400


@dataclass
class GroupSmoother:
    """Fits a model to the groups of one plot, and collects what went wrong."""

    model: Any
    band: str | bool | None
    level: float
    #: A classifier's two labels, if ``y`` holds their codes, 0 and 1.
    labels: pd.Index | None = None
    problems: list[str] = field(default_factory=list)
    n_curves: int = 0

    def __post_init__(self) -> None:
        self.band = _inputs.check_band(self.band)
        self.level = check_number("level", self.level, 0, 1, strict=True)
        if self.model is None:
            self.model = Loess()
        if isinstance(self.model, type) or not hasattr(self.model, "predict"):
            raise TypeError(
                f"model must be a model, such as Loess(span=0.3); got {self.model!r}."
            )

    def curve(
        self, x: FloatArray, y: FloatArray, name: Any, group: str
    ) -> pd.DataFrame:
        """Return the columns x, fit, lower and upper; no rows if the fit fails.

        The model sees ``x`` as a column called ``name``. ``group`` is for messages.
        """
        where = f" for {group}" if group else ""
        if n_off_axes := np.count_nonzero(np.isinf(x) | np.isinf(y)):
            self.problems.append(
                f"Left out {n_off_axes:,} of the {len(x):,} rows{where}: they are "
                "infinite, or not positive on a log axis."
            )
        is_complete = np.isfinite(x) & np.isfinite(y)
        x, y = x[is_complete], y[is_complete]
        curve = pd.DataFrame(columns=["x", "fit", "lower", "upper"], dtype=float)
        try:
            if not len(x):
                raise ValueError("It has no complete rows.")
            if not varies(x.min(), x.max()):
                raise ValueError(f"{name!r} takes only one value.")
            model = clone(self.model).fit(pd.DataFrame({name: x}), self._decode(y))
            grid = pd.DataFrame({name: np.linspace(x.min(), x.max(), GRID_SIZE)})
            fit = self._predict_mean(model, grid)
        except ValueError as error:
            self.problems.append(f"No curve{where}. {self._explain(error)}")
            return curve
        self.n_curves += 1
        curve["x"], curve["fit"] = grid[name], fit
        if self.band and hasattr(model, "predict_interval"):
            try:
                interval = model.predict_interval(grid, self.level, self.band)
                limits = interval[["lower", "upper"]]
                if is_classifier(
                    model
                ):  # From probabilities to the scale of the curve.
                    low, high = np.sort(self._encode(model.classes_))
                    limits = low + (high - low) * limits
                curve[["lower", "upper"]] = limits
            except ValueError as error:
                self.problems.append(f"No band{where}. {self._explain(error)}")
        return curve

    def report(self) -> None:
        """Warn of each group's problem, or raise if there is no curve at all."""
        shown = self.problems[:5]
        if n_more := len(self.problems) - len(shown):
            shown.append(f"And {n_more:,} more such problems.")
        if not self.n_curves:
            raise ValueError("\n".join(["There is nothing to smooth.", *shown]))
        if shown:
            warn_caller("\n".join(shown))

    def _decode(self, y: FloatArray) -> Any:
        """Return the response that the model is fitted to."""
        if self.labels is None:
            return y
        return pd.Series(pd.Categorical.from_codes(y.astype(int), self.labels))

    def _encode(self, classes: Any) -> Any:
        """Return the position of each class label on the y axis."""
        return classes if self.labels is None else 1.0 * (classes == self.labels[1])

    def _predict_mean(self, model: Any, grid: pd.DataFrame) -> FloatArray:
        """Return the predictions; for a classifier, the mean position of its classes."""
        if not is_classifier(model):
            return _inputs.heights(model, grid)
        if hasattr(model, "predict_proba"):
            return model.predict_proba(grid) @ self._encode(model.classes_)
        return self._encode(model.predict(grid))

    def _explain(self, error: ValueError) -> str:
        return f"With model={self.model!r}: {error}"


def name_group(levels: dict[Any, Any]) -> str:
    """Write a group's levels as in ``sex=female, year=2007``."""
    return ", ".join(f"{name}={level}" for name, level in levels.items())
