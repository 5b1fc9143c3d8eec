"""Plots that check a fit against its own training rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv, ndtri

from statlearn._core.arrays import FloatArray
from statlearn._core.families import BINOMIAL
from statlearn._core.inference import InferenceModel
from statlearn._core.precision import varies
from statlearn.loess import Loess
from statlearn.plots import palette
from statlearn.plots._canvas import BAND, CURVE, literal, point_style
from statlearn.plots._panels import panels_or_new

_GUIDE: dict[str, Any] = {"color": palette.MUTED, "linewidth": 0.7, "zorder": 1}


def diagnostics(
    model: InferenceModel,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    n_labels: int = 3,
    ax: Sequence[Axes] | None = None,
) -> NDArray[Any]:
    """Draw the checks of a fit, like R's `plot` of an `lm`.

    There are four panels. A bend in *Residuals* means that the model misses a curve. A
    trend in *Spread* means that the noise isn't equally large everywhere. In *Normal
    quantiles*, points outside the band mean that it isn't normal. *Influence* names the
    rows that sway the fit most, and marks Cook's distances of 0.5 and 1 if any come near.

    A single 0 or 1 says little, so a classifier has two panels: *Influence*, and the mean
    residuals of groups of rows, with the band that should hold about 95% of them.

    Parameters
    ----------
    model : fitted model with a `diagnostics` method
        Least squares, logistic regression, an additive model, loess or a spline.
    X, y, sample_weight : array-like, optional
        The training rows, which a pickled or copied model doesn't have.
    n_labels : int, default=3
        How many of the most influential rows to name, by their index.
    ax : list of Axes, optional
        Where to draw, one for each panel; a new figure by default.

    Returns
    -------
    ndarray of Axes

    Examples
    --------
    >>> import statlearn as sl
    >>> auto = sl.datasets.load_auto()
    >>> model = sl.LeastSquares().fit(auto["horsepower"], auto["mpg"])
    >>> [ax.get_title("left") for ax in sl.plots.diagnostics(model)]
    ['Residuals', 'Spread', 'Normal quantiles', 'Influence']
    """
    if not isinstance(model, InferenceModel):
        raise TypeError(
            "plots.diagnostics draws LeastSquares, LogisticRegression, additive models, "
            f"Loess and splines; got {type(model).__name__}."
        )
    training = model._resolve_rows(X, y, sample_weight)
    rows = model._compute_diagnostics(training)
    rows = rows.assign(y=training.y, weight=training.weights)
    rows = rows[training.weights > 0].dropna()
    if rows.empty:
        raise ValueError("This fit passes through every row, so it has no residuals.")
    axes = panels_or_new(ax, 2 if model._family == BINOMIAL else 4, most_in_a_row=2)
    if model._family == BINOMIAL:
        _binned_residuals(axes[0], rows)
    else:
        _against_fitted(axes[0], rows, rows["residual"].to_numpy())
        axes[0].axhline(0, **_GUIDE)
        _name(axes[0], "Residuals", "Fitted value", "Residual")
        _against_fitted(axes[1], rows, np.sqrt(np.abs(rows["standardized"].to_numpy())))
        _name(axes[1], "Spread", "Fitted value", "√|standardised residual|")
        _normal_quantiles(axes[2], np.sort(rows["standardized"]))
    _influence(axes[-1], rows, model.df_, n_labels)
    return np.array(axes, dtype=object)


def _name(ax: Axes, title: str, x_label: str, y_label: str) -> None:
    ax.set_title(title, loc="left")
    ax.set(xlabel=x_label, ylabel=y_label)


def _scatter(ax: Axes, x: Any, y: Any) -> None:
    ax.scatter(x, y, color=palette.DATA, **point_style(2 * len(x)))


def _against_fitted(ax: Axes, rows: pd.DataFrame, heights: FloatArray) -> None:
    fitted = rows["fitted"].to_numpy()
    _scatter(ax, fitted, heights)
    if len(rows) >= 10 and varies(fitted.min(), fitted.max()):
        # Between the fitted values of a model of factors, a trend would mean nothing.
        xs = np.unique(np.quantile(fitted, np.linspace(0, 1, 200), method="nearest"))
        trend = Loess(span=0.75, degree=1).fit(fitted, heights).predict(xs)
        ax.plot(xs, trend, color=palette.ESTIMATE, **CURVE)


def _normal_quantiles(ax: Axes, ordered: FloatArray) -> None:
    n, ranks = len(ordered), np.arange(1, len(ordered) + 1)
    expected = ndtri((ranks - 0.5) / n)
    _scatter(ax, expected, ordered)
    # The k-th smallest of n uniform values has a beta distribution.
    some = np.unique(expected.searchsorted(np.linspace(expected[0], expected[-1], 100)))
    band = ndtri(betaincinv(ranks[some], n - some, [[0.025], [0.975]]))
    ax.fill_between(expected[some], *band, color=palette.ESTIMATE, **BAND)
    ax.plot(expected[[0, -1]], expected[[0, -1]], color=palette.ESTIMATE, linewidth=1)
    _name(ax, "Normal quantiles", "Expected if normal", "Standardised residual")


def _binned_residuals(ax: Axes, rows: pd.DataFrame) -> None:
    """Draw the mean residuals of rows with like probabilities (Gelman and Hill, 2007)."""
    p, w = rows["fitted"], rows["weight"]
    # Bins of equal information, since most probabilities may be nearly zero.
    information = (w * p * (1 - p)).to_numpy()
    n_bins = int(np.clip(np.sqrt(information.sum()) * 1.5, 3, min(len(rows), 40)))
    order = np.argsort(p.to_numpy())
    cumulative = information[order].cumsum()
    shares = np.arange(1, n_bins) / n_bins
    cuts = p.iloc[order[cumulative.searchsorted(shares * cumulative[-1])]]
    parts = {"w": w, "p": w * p, "y": w * rows["y"], "variance": information}
    sums = pd.DataFrame(parts).groupby(np.searchsorted(cuts, p)).sum()
    means, margin = (
        sums.div(sums["w"], axis=0),
        2 * np.sqrt(sums["variance"]) / sums["w"],
    )
    ax.fill_between(means["p"], -margin, margin, color=palette.ESTIMATE, **BAND)
    _scatter(ax, means["p"], means["y"] - means["p"])
    ax.axhline(0, **_GUIDE)
    x_label = literal(f"Fitted probability of {rows.columns.name}")
    _name(ax, "Residuals of groups", x_label, "Observed minus fitted")


def _influence(ax: Axes, rows: pd.DataFrame, df: float, n_labels: int) -> None:
    _scatter(ax, rows["leverage"], rows["standardized"])
    ax.axhline(0, **_GUIDE)
    right = 1.3 * rows["leverage"].max()
    ax.margins(y=0.1)
    ax.set(xlim=(0, right), ylim=ax.get_ylim())
    h = np.linspace(right / 100, min(right, 1), 100)
    for distance in (0.5, 1):
        size = np.sqrt(distance * df * (1 - h) / h)
        ax.plot(h, size, h, -size, color=palette.RESIDUAL, linewidth=0.8, linestyle=":")
    named = rows.nlargest(n_labels, "cooks").sort_values(
        "standardized", ascending=False
    )
    ax.plot(named["leverage"], named["standardized"], "o", color=palette.RESIDUAL, ms=4)
    height, line = np.inf, 0.085 * np.ptp(ax.get_ylim())
    for label, row in named.iterrows():
        height = min(row["standardized"], height - line)  # Names must not overlap.
        ax.annotate(
            literal(label),
            (row["leverage"], row["standardized"]),
            (row["leverage"] + 0.07 * right, height),
            va="center",
            fontsize="small",
            arrowprops={"arrowstyle": "-", "relpos": (0, 0.5), "shrinkA": 0} | _GUIDE,
        )
    _name(ax, "Influence", "Leverage", "Standardised residual")
