"""The classes as LDA sees them, on its discriminant coordinates."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.pipeline import Pipeline

from statlearn._core.arrays import FloatArray
from statlearn._core.inputs import check_row_alignment
from statlearn.generative import LDA
from statlearn.plots import _inputs, palette
from statlearn.plots._canvas import (
    axes_or_new,
    literal,
    scatter_classes,
    series_style,
    show_legend,
)


def discriminants(
    lda: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows on LDA's first two discriminant coordinates.

    The axes have one scale, on which each class has a standard deviation of about 1,
    and the large marks are the model's class means. With a single coordinate, as for
    two classes, each class gets a histogram of area 1.

    Parameters
    ----------
    lda : fitted LDA
        The source of the coordinates. It may be the last step of a Pipeline.
    X : array-like of shape (n_rows, n_features)
        The features, of training rows or of new ones.
    y : array-like of shape (n_rows,)
        The class labels.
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
    >>> auto = sl.datasets.load_auto()
    >>> X, y = auto[["mpg", "displacement", "horsepower", "weight"]], auto["origin"]
    >>> sl.plots.discriminants(sl.LDA().fit(X, y), X, y).get_xlabel()[:3]
    'LD1'
    """
    model = lda[-1] if isinstance(lda, Pipeline) else lda
    if not isinstance(model, LDA):
        raise ValueError("lda must be a fitted statlearn.LDA.")
    check_row_alignment(X=X, y=y)
    points = np.asarray(lda.transform(X))[:, :2]
    if not points.shape[1]:
        raise ValueError("The classes have the same means, so no direction parts them.")
    labels = _inputs.as_labels(y, len(points))
    classes = _inputs.all_classes(labels, model)
    shares = enumerate(model.explained_variance_ratio_, start=1)
    titles = [f"LD{j} ({share:.1%} of the separation)" for j, share in shares]

    ax = axes_or_new(ax)
    if points.shape[1] == 1:
        _draw_histograms(ax, points[:, 0], labels, classes)
        ax.set(xlabel="LD1", ylabel="Density")
    else:
        scatter_classes(ax, points, labels, classes)
        means = (model.means_ - model.priors_ @ model.means_) @ model.scalings_
        for name, mean in zip(model.classes_, means, strict=True):
            style = series_style(classes.index(name))
            ax.scatter(mean[0], mean[1], 80, ec=palette.INK, zorder=5, **style)
        ax.set(xlabel=titles[0], ylabel=titles[1])
        ax.set_aspect("equal", adjustable="datalim")
    show_legend(ax, legend, below=points.shape[1] == 2)
    return ax


def _draw_histograms(
    ax: Axes, scores: FloatArray, labels: pd.Series, classes: list[Any]
) -> None:
    edges = np.histogram_bin_edges(scores, "rice")
    for position, name in enumerate(classes):
        if (members := (labels == name).to_numpy()).any():
            heights, _ = np.histogram(scores[members], edges, density=True)
            colour = series_style(position)["color"]
            look: dict[str, Any] = {"fc": (colour, 0.2), "ec": colour, "lw": 1.5}
            ax.stairs(heights, edges, fill=True, label=literal(name), **look)
