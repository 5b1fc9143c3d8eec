"""What a linear or additive model says that each predictor does."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from statlearn._core.arrays import FloatArray
from statlearn._core.columns import as_levels, as_numbers, from_numbers, spelling
from statlearn._core.families import BINOMIAL, GAUSSIAN
from statlearn._core.inputs import Table
from statlearn._core.settings import check_number
from statlearn._model.inference.effects import Effects
from statlearn._model.terms.model_terms import Term
from statlearn._model.terms.variables import Values
from statlearn.linear._model import TermModel
from statlearn.plots import _inputs, palette
from statlearn.plots._canvas import (
    BAND,
    CURVE,
    label_axis,
    literal,
    point_style,
    series_style,
)
from statlearn.plots._panels import panels_or_new

#: A surface is left blank beyond this share of the panel's side from any row.
_TOO_FAR = 0.1


def effects(
    model: TermModel,
    columns: Sequence[Any] | None = None,
    *,
    level: float = 0.95,
    residuals: bool = False,
    ax: Axes | Sequence[Axes] | None = None,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> NDArray[Any]:
    """Draw each predictor's effect, with the others held fixed, like R's `plot` of a `gam`.

    A column gets one panel, which adds up all its terms, such as `x` and `I(x**2)`. Columns
    that interact share a panel: a curve for each level, or the contours of a surface. An
    effect is measured from its average over the training rows, whose values are marked
    along the axis. The panels share their scale, so a larger effect looks larger.

    Parameters
    ----------
    model : fitted LeastSquares, LogisticRegression, AdditiveRegressor or AdditiveClassifier
        The model.
    columns : list, optional
        Draw only the panels of these columns, in this order.
    level : float, default=0.95
        The level of the pointwise intervals.
    residuals : bool, default=False
        Add each row's partial residual, its effect plus its residual, to the curves.
    ax : Axes or list of Axes, optional
        Where to draw, one for each panel; a new figure by default.
    X, y, sample_weight : array-like, optional
        The training rows, which a pickled or copied model doesn't have.

    Returns
    -------
    ndarray of Axes

    Examples
    --------
    >>> import statlearn as sl
    >>> wage = sl.datasets.load_wage()
    >>> model = sl.AdditiveRegressor("s(age) + education").fit(wage, wage["wage"])
    >>> [ax.get_xlabel() for ax in sl.plots.effects(model)]
    ['age', 'education']
    """
    if not isinstance(model, TermModel):
        raise TypeError(
            "plots.effects draws LeastSquares, LogisticRegression and additive models; got "
            f"{type(model).__name__}. For one or two predictors use plots.fit or "
            "plots.surface, and otherwise scikit-learn's PartialDependenceDisplay."
        )
    values, response, _ = model._used_rows(model._resolve_rows(X, y, sample_weight))
    found, level = model._effects, check_number("level", level, 0, 1, strict=True)
    table = values.table.to_frame(model._given_names or ())
    panels = [
        _Panel.of(found, table, positions, model._quantile(level))
        for positions in _choose_panels(found.terms.terms, table, columns)
    ]
    noise = None
    if residuals:
        eta = found.terms.linear_predictor(values, found.fit.coefficients)
        noise = (response - model._family.mean(eta)) / model._family.variance(eta)
    axes = panels_or_new(ax, len(panels))
    ranges = [panel.draw(a, noise) for panel, a in zip(panels, axes, strict=True)]
    shown = np.concatenate([[0], *(r for r in ranges if r is not None)])
    low, high = np.nanmin(shown), np.nanmax(shown)
    margin = 0.08 * (high - low) or 1
    for a, own in zip(axes, ranges, strict=True):
        if own is not None:
            a.axhline(0, color=palette.MUTED, linewidth=0.6, zorder=1)
            a.set(ylim=(low - margin, high + margin), ylabel=_effect_label(model))
    return np.array(axes, dtype=object)


def _effect_label(model: TermModel) -> str:
    if model._family == BINOMIAL:
        return literal(f"Effect on log odds of {model._get_class_label()}")
    name = literal(model._response_name or "y")
    return f"Effect on {name if model._family == GAUSSIAN else f'log {name}'}"


def _choose_panels(
    terms: list[Term], table: pd.DataFrame, columns: Sequence[Any] | None
) -> list[frozenset[int]]:
    """Return the largest sets of columns that any term uses, in the order of X."""
    sets = {term.positions for term in terms}
    panels = sorted(
        (s for s in sets if not any(s < other for other in sets)), key=sorted
    )
    if columns is not None:
        names = [columns] if isinstance(columns, str) else columns
        wanted = [table.columns.get_loc(_inputs.column_named(table, n)) for n in names]
        panels = list(dict.fromkeys(s for j in wanted for s in panels if j in s))
    if not panels:
        raise ValueError("The model has no such terms to draw.")
    return panels


@dataclass(frozen=True)
class _Panel:
    """Some columns, and the sum of the terms that use no others."""

    found: Effects
    table: pd.DataFrame
    terms: list[Term]
    quantile: float
    #: The names of the columns to draw as numbers, and as levels.
    numeric: list[Any]
    factors: list[Any]

    @classmethod
    def of(
        cls,
        found: Effects,
        table: pd.DataFrame,
        positions: frozenset[int],
        quantile: float,
    ) -> _Panel:
        terms = [term for term in found.terms.terms if term.positions <= positions]
        names = [table.columns[j] for j in sorted(positions)]
        factors = [n for n in names if _is_factor(found, table, n)]
        numeric = [name for name in names if name not in factors]
        return cls(found, table, terms, quantile, numeric, factors)

    def draw(self, ax: Axes, noise: FloatArray | None) -> FloatArray | None:
        """Draw the effect; return heights that the axis must show, if it has the effect."""
        drawn, held = (
            (self.numeric + self.factors)[:2],
            (self.numeric + self.factors)[2:],
        )
        if held:
            typical = self._grid({}).iloc[0]
            at = ", ".join(f"{name} = {spelling(typical[name])}" for name in held)
            ax.set_title(fill(literal(f"At {at}"), 30), fontsize="small")
        if len(self.numeric) > 1:
            self._draw_surface(ax, *drawn)
            return None
        groups: list[dict[Any, Any]] = [{}]
        if len(drawn) == 2:
            groups = [{drawn[1]: value} for value in self._levels(drawn[1])]
        draw = self._draw_curves if self.numeric else self._draw_levels
        heights = draw(ax, drawn[0], groups)
        if len(drawn) == 2:
            title = literal(drawn[1])
            box: dict[str, Any] = {"frameon": True, "framealpha": 0.85}
            ax.legend(title=title, fontsize="small", title_fontsize="small", **box)
        if noise is not None and self.numeric:
            partial = self._evaluate(self.table)[0] + noise
            style: dict[str, Any] = point_style(len(noise)) | {
                "color": palette.DATA,
                "alpha": 0.3,
            }
            ax.scatter(as_numbers(self.table[drawn[0]], drawn[0]), partial, **style)
            heights = np.append(heights, np.quantile(partial, [0.005, 0.995]))
        return heights

    def _draw_curves(
        self, ax: Axes, name: Any, groups: list[dict[Any, Any]]
    ) -> FloatArray:
        column, heights = self.table[name], []
        for number, group in enumerate(groups):
            x = as_numbers(column, name)
            for other, value in group.items():
                x = x[(self.table[other] == value).to_numpy()]
            xs = np.linspace(x.min(), x.max(), 200)
            effect, margin = self._evaluate(
                self._grid({name: from_numbers(xs, column)} | group)
            )
            colour = series_style(number)["color"]
            ax.plot(xs, effect, color=colour, label=_group_label(group), **CURVE)
            ax.fill_between(xs, effect - margin, effect + margin, color=colour, **BAND)
            rug = np.quantile(x, np.linspace(0, 1, min(len(x), 400)), method="nearest")
            along = ax.get_xaxis_transform()
            rug_style: dict[str, Any] = {
                "color": palette.DATA,
                "linewidth": 0.5,
                "alpha": 0.6,
            }
            ax.vlines(np.unique(rug), 0, 0.025, transform=along, **rug_style)
            # A band that flares beyond the bulk of the rows must not flatten the rest.
            low, high = np.quantile(x, [0.005, 0.995])
            margin = np.where((low <= xs) & (xs <= high), margin, 0)
            heights += [effect - margin, effect + margin]
        if column.dtype.kind in "iu":
            ax.locator_params("x", integer=True)
        label_axis(ax.xaxis, column)
        return np.concatenate(heights)

    def _draw_levels(
        self, ax: Axes, name: Any, groups: list[dict[Any, Any]]
    ) -> FloatArray:
        levels, heights = self._levels(name), []
        for number, group in enumerate(groups):
            effect, margin = self._evaluate(self._grid({name: levels} | group))
            for other, value in group.items():
                # Without a row, an interaction's cell has no estimate of its own.
                present = self.table.loc[self.table[other] == value, name]
                effect[~pd.Index(levels).isin(present)] = np.nan
            places = np.arange(len(levels)) + 0.6 * ((number + 0.5) / len(groups) - 0.5)
            style: dict[str, Any] = series_style(number) | {
                "linestyle": "none",
                "elinewidth": 1.5,
            }
            ax.errorbar(places, effect, margin, label=_group_label(group), **style)
            heights += [effect - margin, effect + margin]
        every = -(-len(levels) // 10)
        labels = [literal(spelling(value)) for value in levels[::every]]
        is_crowded = len(labels) * max(map(len, labels)) > 28
        slant: dict[str, Any] = {
            "rotation": 35,
            "ha": "right",
            "rotation_mode": "anchor",
        }
        ax.set_xticks(
            range(0, len(levels), every), labels, **(slant if is_crowded else {})
        )
        ax.set(xlim=(-0.6, len(levels) - 0.4), xlabel=literal(name))
        return np.concatenate(heights)

    def _draw_surface(self, ax: Axes, *pair: Any) -> None:
        xs, ys = (_inputs.axis_values(self.table, name, None, 100) for name in pair)
        grid = _inputs.grid_table(self.table, pair, xs, ys)
        effect = self._evaluate(self._grid(dict(grid.items())))[0]
        points, sides = _inputs.coordinates(self.table, pair), [np.ptp(xs), np.ptp(ys)]
        distances, _ = KDTree(points / sides).query(
            _inputs.coordinates(grid, pair) / sides
        )
        heights = np.ma.masked_where(distances > _TOO_FAR, effect).reshape(len(ys), -1)
        limit = (
            1.5 * np.abs(heights).max() or 1
        )  # The palest shades keep labels legible.
        shades = ax.contourf(xs, ys, heights, 8, cmap="RdBu_r", vmin=-limit, vmax=limit)
        style: dict[str, Any] = {
            "colors": palette.INK,
            "linewidths": 0.6,
            "linestyles": "solid",
        }
        ax.clabel(ax.contour(shades, **style), fontsize="small")
        ax.plot(*points[:: -(-len(points) // 1000)].T, ".", ms=1.5, color=palette.DATA)
        label_axis(ax.xaxis, self.table[pair[0]])
        label_axis(ax.yaxis, self.table[pair[1]])

    def _levels(self, name: Any) -> list[Any]:
        codes, levels = as_levels(self.table[name], name)
        return [levels[i] for i in np.unique(codes)]

    def _grid(self, varied: dict[Any, Any]) -> pd.DataFrame:
        """Return rows with these values, and a typical one in every other column."""
        size = max([1, *(len(v) for v in varied.values() if np.ndim(v))])
        grid = self.table.iloc[[0] * size].reset_index(drop=True)
        for name in self.numeric:
            ordered = self.table[name].sort_values()
            grid[name] = ordered.iloc[len(ordered) // 2]
        for name in self.factors:
            grid[name] = self.table[name].mode()[0]
        for name, values in varied.items():
            grid[name] = values
        return grid

    def _evaluate(self, rows: pd.DataFrame) -> tuple[FloatArray, FloatArray]:
        """Return the effect at each row, and the half-width of its interval."""
        effect, se = self.found.of_groups(Values(Table.of(rows)), [self.terms])
        return effect[0], np.nan_to_num(self.quantile * se[0])


def _is_factor(found: Effects, table: pd.DataFrame, name: Any) -> bool:
    """Tell if a column is of levels, is used as one, or has only two values."""
    position, n_values = table.columns.get_loc(name), table[name].nunique()
    counts = [len(f.shares) for f in found.factors if f.positions == [position]]
    return not Table.of(table[name]).are_quantities[0] or n_values in (1, 2, *counts)


def _group_label(group: dict[Any, Any]) -> str:
    return "".join(literal(spelling(value)) for value in group.values())
