"""Regression on one predictor: a fit among its data, and many fits together."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from statlearn._core.inputs import check_row_alignment
from statlearn._core.responses import check_response
from statlearn.plots import _inputs, _layers, palette
from statlearn.plots._canvas import (
    MAX_VECTOR_POINTS,
    TRUTH_LINE,
    axes_or_new,
    label_axis,
    literal,
    show_legend,
)
from statlearn.populations import RegressionPopulation


def fit(
    model: Any,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    band: str | bool | None = None,
    level: float = 0.95,
    residuals: bool = False,
    truth: RegressionPopulation | None = None,
    bounds: _inputs.Bounds | None = None,
    label: str | None = None,
    color: str | None = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw data on one predictor, with a fitted curve or the true f.

    Each further call on the same axes takes a new colour. If it brings other rows, each
    set of points takes the colour of its curve.

    Parameters
    ----------
    model : fitted regressor, RegressionPopulation or None
        The curve to draw. A population gives its true f, and `None` the data alone.
    X : array-like of shape (n_rows, 1), optional
        The predictor; a Series will do. Without it, a population's bounds are used.
    y : array-like of shape (n_rows,), optional
        The response. Leave it out to add a curve without drawing the data again.
    band : {"confidence", "prediction"} or bool, optional
        Shade the pointwise interval from the model's `predict_interval`. `True` means
        `"confidence"`.
    level : float, default=0.95
        The level of that interval.
    residuals : bool, default=False
        Join each point to the curve. For a population these are the true errors.
    truth : RegressionPopulation, optional
        Also draw this population's true f, purple and dashed.
    bounds : dict, optional
        ``{column: (low, high)}``, to draw the curve over another range than the data's.
    label : str, optional
        The fitted curve's name in the legend; without a curve, that of the points.
    color : str, optional
        The fitted curve's colour; by default the next in `plots.palette.SERIES`.
    legend : bool, default=True
        Whether to show a legend where there is more than a single unnamed curve.
    ax : Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import statlearn as sl
    >>> population = sl.populations.income1()
    >>> X, y = population.sample(30, random_state=0)
    >>> line = sl.LeastSquares().fit(X, y)
    >>> ax = sl.plots.fit(line, X, y, band="confidence", truth=population)
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('Education', 'Income')
    """
    band = _inputs.check_band(band)
    if band and not hasattr(model, "predict_interval"):
        raise ValueError("A band needs a fitted model that has predict_interval.")
    if residuals and (model is None or y is None):
        raise ValueError("Residuals need both y and a model or population.")
    check_row_alignment(X=X, y=y)
    table = _inputs.table_or_corners(X, model, truth)
    _inputs.require_columns(table, 1, "fit")
    grid = _line_grid(table, bounds)
    x, xs = (
        _inputs.coordinates(table, table.columns)[:, 0],
        _inputs.coordinates(grid, grid.columns)[:, 0],
    )
    observed = None if y is None else check_response(y, len(table))
    if _inputs.is_truth(model):
        truth = model

    ax = axes_or_new(ax)
    has_estimate = model is not None and model is not truth
    if color is None:
        color = _layers.next_colour(ax.lines if has_estimate else ax.collections)
    if observed is not None:
        _layers.add_points(ax, x, observed, color, label if model is None else None)
    if has_estimate:
        _layers.add_curve(ax, xs, _inputs.heights(model, grid), color, label)
    if truth is not None:
        ax.plot(xs, truth.f(grid), label="True f", **TRUTH_LINE)
    if band:
        interval = model.predict_interval(_inputs.model_input(model, grid), level, band)
        _layers.add_band(ax, xs, interval, color, f"{100 * level:g}% {band} interval")
    if residuals and observed is not None:
        ax.vlines(
            x,
            observed,
            _inputs.heights(model, table),
            color=palette.RESIDUAL,
            linewidth=1,
            label="Errors" if model is truth else "Residuals",
            rasterized=len(x) > MAX_VECTOR_POINTS,
        )
    label_axis(ax.xaxis, table.iloc[:, 0])
    if y is not None or not ax.get_ylabel():
        ax.set_ylabel(literal(_inputs.response_name(y, truth)))
    is_needed = label is not None or len(ax.get_legend_handles_labels()[1]) > 1
    show_legend(ax, legend and is_needed)
    return ax


def many_fits(
    models: Iterable[Any],
    X: ArrayLike | None = None,
    *,
    truth: RegressionPopulation | None = None,
    average: bool = True,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw one method's fits to many samples, to show its bias and variance.

    The spread of the thin curves is the variance. The gap between their average and
    the true f is the bias.

    Parameters
    ----------
    models : iterable of fitted regressors
        Fits on one predictor, each to its own sample.
    X : array-like of shape (n_rows, 1), optional
        Values whose range the curves should span; the bounds of `truth` by default.
    truth : RegressionPopulation, optional
        Also draw this population's true f, purple and dashed.
    average : bool, default=True
        Whether to draw the average of the fits.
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
    >>> curve = sl.populations.moderate()
    >>> fits = [sl.LeastSquares().fit(*curve.sample(50, seed)) for seed in range(20)]
    >>> ax = sl.plots.many_fits(fits, truth=curve)
    """
    models = list(models)
    if not models:
        raise ValueError("models must hold at least one fitted model.")
    table = _inputs.table_or_corners(X, models[0], truth)
    _inputs.require_columns(table, 1, "many_fits")
    grid = _line_grid(table, None)
    xs = _inputs.coordinates(grid, grid.columns)[:, 0]
    curves = np.column_stack([_inputs.heights(model, grid) for model in models])

    ax = axes_or_new(ax)
    opacity = np.clip(2.2 / np.sqrt(len(models)), 0.15, 0.8)
    lines = ax.plot(xs, curves, color=palette.SKY, alpha=opacity, linewidth=0.9)
    lines[0].set_label("Fit to one sample")
    if average:
        mean = curves.mean(axis=1)
        ax.plot(xs, mean, color=palette.ESTIMATE, linewidth=2.2, label="Average fit")
    if truth is not None:
        ax.plot(xs, truth.f(grid), label="True f", **TRUTH_LINE)
    label_axis(ax.xaxis, table.iloc[:, 0])
    ax.set_ylabel(literal(_inputs.response_name(None, truth)))
    show_legend(ax, legend)
    return ax


def _line_grid(table: pd.DataFrame, bounds: _inputs.Bounds | None) -> pd.DataFrame:
    name = table.columns[0]
    values = _inputs.axis_values(table, name, bounds, 400)
    if len(table) <= len(values):
        # With the data's own x on the grid, an interpolant is seen to hit each point.
        own = _inputs.coordinates(table, [name])[:, 0]
        values = np.union1d(values, own[(own > values[0]) & (own < values[-1])])
    return _inputs.like_table(table, {name: values})
