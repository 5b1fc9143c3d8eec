"""Classification in the plane: decision regions, and one point's neighbours."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from statlearn._core.arrays import FloatArray
from statlearn._core.inputs import Table, check_row_alignment
from statlearn._core.settings import check_integer
from statlearn.plots import _inputs, palette
from statlearn.plots._canvas import (
    TRUTH_LINE,
    axes_or_new,
    label_axis,
    literal,
    scatter_classes,
    series_style,
    show_legend,
    tint,
)
from statlearn.plots._class_regions import Regions
from statlearn.populations import BayesClassifier, GaussianMixturePopulation


def decision_regions(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    truth: GaussianMixturePopulation | None = None,
    features: Sequence[Any] | None = None,
    at: Mapping[Any, Any] | None = None,
    bounds: _inputs.Bounds | None = None,
    resolution: int = 250,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Shade the plane by the class that a classifier predicts.

    With more than two features the picture is a slice: the others are held fixed, as
    the horizontal label says. The points keep their own values of those features, so
    one that lies in another class's region is not necessarily misclassified.

    Parameters
    ----------
    model : fitted classifier, GaussianMixturePopulation or None
        Whose regions to shade. A population gives those of its Bayes classifier, and
        `None` the data alone.
    X : array-like of shape (n_rows, n_features), optional
        The features. Without them, a population's bounds are used.
    y : array-like of shape (n_rows,), optional
        The class labels. Without them, no points are drawn.
    truth : GaussianMixturePopulation, optional
        Also draw this population's Bayes boundary, purple and dashed.
    features : pair of names or positions, optional
        The horizontal and vertical features; the first two numeric ones by default.
    at : dict, optional
        Values at which to hold the other features. The default is the median of a
        numeric column and the commonest level of any other.
    bounds : dict, optional
        ``{column: (low, high)}``, to draw over other ranges than the data's.
    resolution : int, default=250
        The number of predictions along each axis, at most 2,000.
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
    >>> population = sl.populations.two_class_mixture()
    >>> X, y = population.sample(200, random_state=0)
    >>> knn = sl.KNNClassifier(n_neighbors=10).fit(X, y)
    >>> ax = sl.plots.decision_regions(knn, X, y, truth=population)
    """
    resolution = check_integer("resolution", resolution, 2, 2000)
    if isinstance(model, GaussianMixturePopulation):
        model = model.bayes_classifier()
    if isinstance(model, BayesClassifier) and truth is None:
        truth = model.population
    check_row_alignment(X=X, y=y)
    table = _inputs.table_or_corners(X, model, truth)
    pair = _inputs.choose_pair(table, features)
    labels = None if y is None else _inputs.as_labels(y, len(table))
    classes = _inputs.all_classes(labels, model, truth)
    xs, ys = (_inputs.axis_values(table, f, bounds, resolution, 0.05) for f in pair)
    held = _held_values(table, pair, at or {})
    grid = _inputs.grid_table(table, pair, xs, ys)
    template = pd.DataFrame({name: [held.get(name)] for name in table.columns})

    ax = axes_or_new(ax, (5.2, 4.6))
    if labels is not None:
        scatter_classes(ax, _inputs.coordinates(table, pair), labels, classes)
    if model is not None:
        regions = Regions.of(model, grid, template, resolution)
        for name, (rows, columns), lead in regions.leads():
            style = series_style(classes.index(name))
            shade = tint(style["color"], 0.12)
            ax.contourf(xs[columns], ys[rows], lead, [0, 2], colors=[shade], zorder=0)
            if labels is None:
                ax.scatter([], [], label=literal(name), **style)
        if getattr(model, "population", model) is not truth:
            regions.draw_boundary(ax, xs, ys, color=palette.INK, linewidth=1)
    if truth is not None:
        regions = Regions.of(truth.bayes_classifier(), grid, template, resolution)
        regions.draw_boundary(ax, xs, ys, label="Bayes boundary", **TRUTH_LINE)
    ax.set(xlim=xs[[0, -1]], ylim=ys[[0, -1]])
    label_axis(ax.xaxis, table[pair[0]])
    label_axis(ax.yaxis, table[pair[1]])
    ax.set_xlabel(ax.get_xlabel() + _slice_note(held))
    ax.grid(False)
    show_legend(ax, legend, below=True)
    return ax


def _held_values(
    table: pd.DataFrame, pair: list[Any], at: Mapping[Any, Any]
) -> dict[Any, Any]:
    held = {_inputs.column_named(table, name): value for name, value in at.items()}
    if drawn := [name for name in pair if name in held]:
        raise ValueError(f"{drawn[0]!r} is an axis of the plot, so it can't be in at.")
    for name, column in table.items():
        if name in pair or name in held:
            continue
        if column.isna().all():
            held[name] = np.nan
        else:
            is_numeric = column.dtype.kind in "iufmM"
            held[name] = column.median() if is_numeric else column.mode().iloc[0]
    return held


def _slice_note(held: Mapping[Any, Any]) -> str:
    if len(held) > 3:
        return f"\n(slice with {len(held)} other features held fixed)"
    settings = [
        f"{name} = {value:.4g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in held.items()
    ]
    return literal(f"\n(slice at {', '.join(settings)})") if held else ""


def neighborhood(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    point: ArrayLike,
    *,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Show which training points vote on one query point.

    Both axes get the same scale, so that the neighbourhood is a circle. Neighbours that
    are tied at its edge share a vote, and are joined to the query by dotted lines.

    Parameters
    ----------
    model : fitted KNNClassifier
        A classifier on two features.
    X : array-like of shape (n_rows, 2)
        Its training features, in the order that it was given them.
    y : array-like of shape (n_rows,)
        Its training labels.
    point : array-like of shape (2,)
        The query point; a one-row DataFrame will do.
    legend : bool, default=True
        Whether to show a legend, which gives the predicted class.
    ax : Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import statlearn as sl
    >>> X, y = sl.populations.two_class_mixture().sample(12, random_state=0)
    >>> knn = sl.KNNClassifier(n_neighbors=3).fit(X, y)
    >>> ax = sl.plots.neighborhood(knn, X, y, point=(0, 0))
    """
    if not hasattr(model, "neighbors"):
        raise ValueError(
            "model must be a fitted statlearn.KNNClassifier. For a Pipeline, pass its "
            "last step, with X and point transformed by the earlier ones."
        )
    check_row_alignment(X=X, y=y)
    table = _inputs.as_table(X, model)
    _inputs.require_columns(table, 2, "neighborhood")
    points = _inputs.coordinates(table, table.columns)
    labels = _inputs.as_labels(y, len(table))
    centre = _query_point(point, list(table.columns))
    query = _inputs.like_table(
        table, dict(zip(table.columns, centre[:, None], strict=True))
    )
    query = _inputs.model_input(model, query)
    found = model.neighbors(query)
    rows, radius = found["row"].to_numpy(), found["distance"].max()
    if rows.max() >= len(points) or not np.allclose(
        np.hypot(*(points[rows] - centre).T), found["distance"], atol=1e-6 * radius
    ):
        raise ValueError("X must be the model's training data, in the same row order.")

    ax = axes_or_new(ax, (4.8, 4.6))
    scatter_classes(ax, points, labels, _inputs.all_classes(labels, model))
    fill = (palette.MUTED, 0.12)
    ax.add_patch(Circle(tuple(centre), radius, facecolor=fill, edgecolor=palette.MUTED))
    is_whole_vote = np.isclose(found["weight"], model.df_ / model.n_samples_fit_)
    spokes = LineCollection(
        [[centre, neighbour] for neighbour in points[rows]],
        colors=palette.INK,
        linewidths=0.9,
        linestyles=["solid" if whole else "dotted" for whole in is_whole_vote],
    )
    ax.add_collection(spokes)
    verdict = literal(f"Query: predicted {model.predict(query)[0]}")
    style: dict[str, Any] = {"color": palette.INK, "edgecolors": "white", "zorder": 5}
    ax.scatter(centre[0], centre[1], marker="X", s=90, label=verdict, **style)
    ax.set_aspect("equal")
    label_axis(ax.xaxis, table.iloc[:, 0])
    label_axis(ax.yaxis, table.iloc[:, 1])
    ax.grid(False)
    show_legend(ax, legend, below=True)
    return ax


def _query_point(point: Any, columns: list[Any]) -> FloatArray:
    if isinstance(point, pd.DataFrame | pd.Series) and set(point.keys()) == set(
        columns
    ):
        point = point[columns]
    if np.size(point) != 2:
        raise ValueError(f"point must be one value for each of {columns}.")
    values = np.ravel(np.array(point, dtype=object))
    return Table.of([values.tolist()]).points()[0]
