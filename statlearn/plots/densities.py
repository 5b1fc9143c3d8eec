"""What a generative classifier believes about each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import FloatArray
from statlearn._core.columns import as_numbers, from_numbers
from statlearn._core.inputs import check_row_alignment
from statlearn._core.settings import check_number
from statlearn.plots import _inputs, palette
from statlearn.plots._canvas import (
    axes_or_new,
    label_axis,
    literal,
    scatter_classes,
    series_style,
    show_legend,
    tick_text,
)


def class_densities(
    model: Any,
    X: ArrayLike,
    column: Any = 0,
    *,
    weighted: bool = False,
    bounds: _inputs.Bounds | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the density that naive Bayes estimated for one feature in each class.

    A categorical feature gets a stem for the probability of each level.

    Parameters
    ----------
    model : fitted NaiveBayes
        The source of the densities.
    X : array-like of shape (n_rows, n_features)
        The training features, which give the range to draw.
    column : name or position, default=0
        The feature.
    weighted : bool, default=False
        Multiply each density by its class's prior. On this feature alone, the highest
        curve is then the most probable class.
    bounds : dict, optional
        ``{column: (low, high)}``, to draw over another range than the data's.
    legend : bool, default=True
        Whether to show a legend.
    ax : Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import statlearn as sl
    >>> X = sl.datasets.load_default()
    >>> y = X.pop("default")
    >>> model = sl.NaiveBayes(density="kde").fit(X, y)
    >>> sl.plots.class_densities(model, X, "balance").get_ylabel()
    'Density'
    >>> sl.plots.class_densities(model, X, "student").get_ylabel()
    'Probability'
    """
    if not hasattr(model, "feature_density"):
        raise ValueError("model must be a fitted statlearn.NaiveBayes.")
    table = _inputs.as_table(X, model)
    name = _inputs.column_named(table, column)
    key = list(model.kinds_)[_position(model, table, name)]
    estimates = model.estimates_[key]
    is_constant = "sd" in estimates.index and not estimates.loc["sd"].any()
    is_discrete = model.kinds_[key] == "categorical" or is_constant
    if model.kinds_[key] == "categorical":
        values = estimates.index
    elif is_constant:
        values = table[name].dropna()[:1]
    else:
        values = from_numbers(
            _inputs.axis_values(table, name, bounds, 600, 0.08), table[name]
        )
    heights = model.feature_density(key, values)
    if weighted:
        heights = heights * model.priors_

    ax = axes_or_new(ax)
    if is_discrete:
        _draw_stems(ax, heights)
        ax.set_xlabel(literal(name))
    else:
        _draw_curves(ax, heights.set_axis(as_numbers(values, name)))
        label_axis(ax.xaxis, table[name])
    measure = "Probability" if is_discrete else "Density"
    ax.set_ylabel(f"{measure} \N{MULTIPLICATION SIGN} prior" if weighted else measure)
    ax.set_ylim(bottom=0)
    show_legend(ax, legend)
    return ax


def _draw_curves(ax: Axes, heights: pd.DataFrame) -> None:
    xs = heights.index.to_numpy()
    for position, (name, column) in enumerate(heights.items()):
        style, ys = series_style(position), column.to_numpy()
        ax.plot(xs, ys, label=literal(name), markevery=[ys.argmax()], **style)
        outline = np.r_[xs[0], xs, xs[-1]], np.r_[0, ys, 0]
        ax.fill(*outline, color=style["color"], alpha=0.14, linewidth=0)
    ax.set_xlim(xs[0], xs[-1])


def _draw_stems(ax: Axes, heights: pd.DataFrame) -> None:
    n_levels, n_classes = heights.shape
    offsets = (np.arange(n_classes) - (n_classes - 1) / 2) * 0.45 / n_classes
    for position, (name, column) in enumerate(heights.items()):
        style, xs = series_style(position), np.arange(n_levels) + offsets[position]
        ax.vlines(xs, 0, column.to_numpy(), color=style["color"], linewidth=3)
        ax.scatter(xs, column.to_numpy(), s=64, label=literal(name), zorder=3, **style)
    ticks = [tick_text(level) for level in heights.index]
    is_crowded = n_levels * max(map(len, ticks)) > 45
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if is_crowded else {}
    ax.set_xticks(range(n_levels), ticks, **slant)
    ax.set_xlim(-0.6, n_levels - 0.4)


def ellipses(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    features: Sequence[Any] | None = None,
    level: float = 0.95,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Outline the normal distribution that a classifier fitted to each class.

    LDA's ellipses all have one shape, QDA's each have their own, and naive Bayes's line
    up with the axes. To add them to `decision_regions`, pass its `ax` and no data.

    Parameters
    ----------
    model : fitted LDA, QDA or NaiveBayes
        For naive Bayes, both features must have Gaussian densities.
    X : array-like of shape (n_rows, n_features), optional
        The features.
    y : array-like of shape (n_rows,), optional
        The class labels. With `X`, they add the points.
    features : pair of names or positions, optional
        The horizontal and vertical features; the first two by default. With more than
        two in the model, the ellipses show the marginal distribution of this pair.
    level : float, default=0.95
        The share of each fitted distribution that lies inside its ellipse.
    legend : bool, default=True
        Whether to show a legend.
    ax : Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import statlearn as sl
    >>> X, y = sl.populations.qda_scenario().sample(200, random_state=0)
    >>> len(sl.plots.ellipses(sl.QDA().fit(X, y), X, y).patches)
    2
    """
    check_is_fitted(model)
    level = check_number("level", level, 0, 1, strict=True)
    check_row_alignment(X=X, y=y)
    if X is None and y is not None:
        raise ValueError("To draw the points, give X as well as y.")
    if X is None:
        X = np.zeros((1, model.n_features_in_))
    table = _inputs.as_table(X, model)
    pair = _inputs.choose_pair(table, features)
    means, covariances = _normals(model, [_position(model, table, f) for f in pair])
    labels = None if y is None else _inputs.as_labels(y, len(table))
    classes = _inputs.all_classes(labels, model)
    # The squared distance from the mean is chi-squared on two degrees of freedom.
    radius = np.sqrt(-2 * np.log(1 - level))
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    circle = radius * np.column_stack([np.cos(angles), np.sin(angles)])

    ax = axes_or_new(ax, (5.2, 4.6))
    if labels is not None:
        scatter_classes(ax, _inputs.coordinates(table, pair), labels, classes)
    named = ax.get_legend_handles_labels()[1]
    for name, mean, covariance in zip(model.classes_, means, covariances, strict=True):
        style = series_style(classes.index(name))
        variances, directions = np.linalg.eigh(covariance)
        outline = mean + circle * np.sqrt(variances.clip(0)) @ directions.T
        ax.add_patch(Polygon(outline, fill=False, ec=style["color"], lw=1.8, zorder=4))
        label = None if literal(name) in named else literal(name)
        ax.scatter(mean[0], mean[1], 80, ec=palette.INK, zorder=5, label=label, **style)
    if not ax.get_xlabel():
        label_axis(ax.xaxis, table[pair[0]])
        label_axis(ax.yaxis, table[pair[1]])
    show_legend(ax, legend, below=True)
    return ax


def _position(model: Any, table: pd.DataFrame, name: Any) -> int:
    """Return where one of the table's columns comes among the model's."""
    known = _inputs.column_names_of(model) or list(table.columns)
    if name not in known or len(known) != model.n_features_in_:
        raise ValueError(
            f"X has the columns {list(table.columns)}, which are not those that the "
            "model was fitted to."
        )
    return known.index(name)


def _normals(model: Any, pair: list[int]) -> tuple[FloatArray, FloatArray]:
    """Return each class's mean and 2 x 2 covariance for two of the features."""
    if hasattr(model, "kinds_"):
        keys = [list(model.kinds_)[j] for j in pair]
        for key in keys:
            if model.kinds_[key] != "gaussian":
                raise ValueError(
                    f"Ellipses need Gaussian features, but {key!r} is "
                    f"{model.kinds_[key]}. Fit with density='gaussian', "
                    "or try plots.class_densities."
                )
        means, sds = (
            np.column_stack([model.estimates_[key].loc[row] for key in keys])
            for row in ("mean", "sd")
        )
        return means, sds[:, :, None] ** 2 * np.eye(2)
    covariances = getattr(model, "covariances_", getattr(model, "covariance_", None))
    if covariances is None:
        raise ValueError("model must be a fitted statlearn LDA, QDA or NaiveBayes.")
    block = np.asarray(covariances)[..., pair, :][..., pair]
    return model.means_[:, pair], np.broadcast_to(block, (len(model.classes_), 2, 2))
