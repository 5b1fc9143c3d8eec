"""A scatter plot with a smooth curve and its band for each group."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter
from sklearn.base import is_classifier

from statlearn._core.arrays import FloatArray
from statlearn._core.columns import as_levels, as_numbers, kind_of
from statlearn._core.inputs import check_row_alignment, to_pandas
from statlearn._core.settings import check_integer
from statlearn.plots import _inputs, palette
from statlearn.plots._canvas import (
    BAND,
    CURVE,
    axes_or_new,
    label_axis,
    literal,
    point_style,
    series_style,
    tick_text,
)
from statlearn.plots._smoother import GroupSmoother, name_group

#: More colours or panels than this can't be read.
MAX_LEVELS = 30


def smooth(
    data: Any = None,
    *,
    x: Any,
    y: Any,
    hue: Any = None,
    col: Any = None,
    model: Any = None,
    band: str | bool | None = "confidence",
    level: float = 0.95,
    scatter: bool = True,
    logx: bool = False,
    logy: bool = False,
    col_wrap: int = 3,
    legend: bool = True,
    ax: Axes | None = None,
) -> Any:
    """Draw a scatter plot with a loess curve and its band for each group.

    Incomplete rows are left out. A group that is too small to fit keeps its points and
    gets a warning that names it, and if no group can be fitted that is an error.

    Parameters
    ----------
    data : DataFrame or dict, optional
        A pandas, polars or Arrow table.
    x, y : column names, or array-like of shape (n_rows,)
        The predictor and the response: numbers, booleans, dates or durations. For a
        classifier, `y` may hold any two labels. Rows are paired by position.
    hue, col : column names, or array-like of shape (n_rows,), optional
        Give each level, of up to 30, its own colour or its own panel. Levels are
        sorted, or in a category's own order.
    model : estimator, optional
        Each group gets a fitted copy. The default is `Loess()`, which chooses a span for
        each group; try `Loess(span=0.75)` or `LeastSquares()`. With two classes in `y`, a
        classifier draws the probability of the second, which the axis names.
    band : {"confidence", "prediction"}, bool or None, default="confidence"
        The pointwise interval to shade, if the model has `predict_interval`.
    level : float, default=0.95
        The level of that interval.
    scatter : bool, default=True
        Whether to draw the points.
    logx, logy : bool, default=False
        Make that axis logarithmic. The curve is fitted on the scale of the axes,
        including any that `ax` already has.
    col_wrap : int, default=3
        The most panels in a row.
    legend : bool, default=True
        Whether to list the levels of `hue`.
    ax : Axes, optional
        Where to draw, without `col`; a new figure by default.

    Returns
    -------
    Axes or seaborn.FacetGrid
        The grid if `col` is given.

    See Also
    --------
    plots.Smooth : The same curves, for `seaborn.objects`.
    plots.fit : Draw a model that is already fitted.

    Examples
    --------
    >>> import statlearn as sl
    >>> wage = sl.datasets.load_wage()
    >>> ax = sl.plots.smooth(wage, x="age", y="wage", hue="jobclass")
    >>> ax.get_legend().get_title().get_text()
    'jobclass'
    """
    smoother = GroupSmoother(model, band, level)
    if col is not None and ax is not None:
        raise ValueError("col makes a figure of its own, so leave out col or ax.")
    rows, names = _read(data, x=x, y=y, hue=hue, col=col)
    if hasattr(smoother.model, "__sklearn_tags__") and is_classifier(smoother.model):
        smoother.labels = _encode_two_classes(rows, names)
    xy = [rows[role].rename(names[role]) for role in "xy"]
    points = np.hstack([_inputs.coordinates(c.to_frame(), [c.name]) for c in xy])
    hues, panels = _groups(rows, names, "hue"), _groups(rows, names, "col")
    styles = _styles(len(hues))

    grid = None if col is None else _grid(list(panels), names["col"], col_wrap)
    axes = [axes_or_new(ax)] if grid is None else list(grid.axes.flat)
    for panel, (title, in_panel) in zip(axes, panels.items(), strict=True):
        for axis, column, is_log in zip("xy", xy, (logx, logy), strict=True):
            if is_log:
                _make_logarithmic(panel, axis, column)
            label_axis(getattr(panel, f"{axis}axis"), column)
        if smoother.labels is not None and panel.get_yscale() != "linear":
            raise ValueError("A classifier needs a linear y axis, so leave out logy.")
        for (name, in_hue), style in zip(hues.items(), styles, strict=True):
            if not (members := in_panel & in_hue).any():
                continue
            levels = {"hue": name, "col": title}
            group = name_group({names[r]: v for r, v in levels.items() if r in names})
            xs, ys = points[members].T
            curve = smoother.curve(
                _scaled(panel.xaxis, xs), _scaled(panel.yaxis, ys), names["x"], group
            )
            _draw_curve(panel, curve, style["color"])
            if scatter:
                look = point_style(max(in_panel.sum() * min(len(panels), 2), 200))
                # Faint, and beneath the bands, so that the curves stand out.
                look |= {"alpha": look["alpha"] * 0.7, "zorder": 0.9}
                if curve.empty and len(xs) < 200:  # Only its points show this group.
                    look = point_style(200)
                look |= {"color": palette.DATA} if hue is None else style
                panel.scatter(xs, ys, **look)
    smoother.report()

    if legend and hue is not None:
        keys = [Line2D([], [], **s, markersize=5 * scatter) for s in styles]
        labels, title = [tick_text(name) for name in hues], literal(names["hue"])
        options = {"title": title, "frameon": False, "alignment": "left"}
        if grid is not None:
            grid.figure.legend(keys, labels, loc="outside right center", **options)
        else:
            _legend_beside(axes[0], keys, labels, options)
    return axes[0] if grid is None else grid


def _read(data: Any, **roles: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return a table with a column for each role that is given, and their names."""
    table = pd.DataFrame(to_pandas(data))
    columns, names, sources = {}, {}, {}
    for role, given in roles.items():
        if given is None and role not in ("x", "y"):
            continue
        if np.ndim(given) == 0:
            column = table[_inputs.column_named(table, given)]
            sources[role] = column if isinstance(data, pd.DataFrame) else None
        else:
            column, sources[role] = to_pandas(given), given
        if np.ndim(column) != 1:
            raise ValueError(f"{role} must be a single column.")
        columns[role] = column if isinstance(column, pd.Series) else pd.Series(column)
        names[role] = role if columns[role].name is None else columns[role].name
    if len(lengths := {len(column) for column in columns.values()}) > 1:
        raise ValueError(f"{', '.join(columns)} differ in length: {sorted(lengths)}.")
    check_row_alignment(**sources)
    rows = pd.DataFrame({r: c.reset_index(drop=True) for r, c in columns.items()})
    return rows, names


def _encode_two_classes(rows: pd.DataFrame, names: dict[str, Any]) -> pd.Index | None:
    """If y has two classes, recode and rename it in place, and return their labels."""
    codes, levels = as_levels(rows["y"], names["y"])
    if len(used := np.unique(codes[codes >= 0])) != 2:
        return None
    labels = pd.Index([levels[code] for code in used])
    rows["y"] = np.where(codes < 0, np.nan, codes == used[1])
    names["y"] = f"Probability that {names['y']} = {labels[1]}"
    return labels


def _groups(rows: pd.DataFrame, names: dict[str, Any], role: str) -> dict[Any, Any]:
    """Return which rows each level has; without that role, all are one group."""
    if role not in rows:
        return {None: np.ones(len(rows), dtype=bool)}
    codes, levels = as_levels(rows[role], names[role])
    used = np.unique(codes[codes >= 0])
    if not 0 < len(used) <= MAX_LEVELS:
        raise ValueError(
            f"{role} takes from 1 to {MAX_LEVELS} levels, but {names[role]!r} has "
            f"{len(used):,}. To group a quantity, use pd.qcut."
        )
    return {levels[code]: codes == code for code in used}


def _styles(n_groups: int) -> list[dict[str, Any]]:
    """Return each group's colour and marker. No two curves share a colour."""
    styles = [series_style(position) for position in range(n_groups)]
    if n_groups > len(palette.SERIES):
        import seaborn as sns

        colours = sns.husl_palette(n_groups, l=0.6)
        return [s | {"color": c} for s, c in zip(styles, colours, strict=True)]
    return styles


def _grid(levels: list[Any], name: Any, col_wrap: int) -> Any:
    """Return titled panels that share their axes."""
    import seaborn as sns

    panels = pd.DataFrame({"panel": pd.Series(levels, dtype=object)})
    wrap = min(check_integer("col_wrap", col_wrap, 1), len(levels))
    # seaborn starts with a tight layout, and warns if the style asks for another.
    with rc_context({"figure.constrained_layout.use": False}):
        grid = sns.FacetGrid(panels, col="panel", col_order=levels, col_wrap=wrap)
    grid.figure.set_layout_engine("constrained")
    for panel, level in zip(grid.axes.flat, levels, strict=True):
        is_plain = isinstance(level, str)  # A number means nothing without its name.
        panel.set_title(f"{literal(name)} = " * (not is_plain) + tick_text(level))
    return grid


def _make_logarithmic(ax: Axes, which: str, column: pd.Series) -> None:
    """Give the x or y axis a log scale, with plain numbers at round values."""
    if kind_of(column) == "dates":
        raise ValueError(f"{column.name!r} holds dates, which have no logarithm.")
    ax.set(**{f"{which}scale": "log"})
    values = pd.Series(as_numbers(column, column.name))
    if values.max() < 1000 * values[values > 0].min():  # Else powers of ten suffice.
        axis = getattr(ax, f"{which}axis")
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:,.10g}")
        axis.set_minor_formatter(NullFormatter())


def _scaled(axis: Axis, values: FloatArray) -> FloatArray:
    """Return positions along an axis; those that a log axis can't show are infinite."""
    scaled = axis.get_transform().transform(values)
    return (
        np.where(values <= 0, -np.inf, scaled) if axis.get_scale() == "log" else scaled
    )


def _draw_curve(ax: Axes, curve: pd.DataFrame, colour: Any) -> None:
    """Draw a curve that was fitted on the scale of the axes, with its band."""
    if curve.empty:
        return
    xs = ax.xaxis.get_transform().inverted().transform(curve["x"].to_numpy())
    unscaled = ax.yaxis.get_transform().inverted().transform
    fit, lower, upper = (
        unscaled(curve[c].to_numpy()) for c in ("fit", "lower", "upper")
    )
    ax.plot(xs, fit, color=colour, **CURVE)
    if not np.isnan(lower).all():
        ax.fill_between(xs, lower, upper, color=colour, **BAND)


def _legend_beside(
    ax: Axes, keys: list[Line2D], labels: list[str], options: dict[str, Any]
) -> None:
    """Put the legend clear of the points, if a layout engine will make room."""
    if ax.figure.figure.get_layout_engine():
        options = options | {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    ax.legend(keys, labels, **options)
