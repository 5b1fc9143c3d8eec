"""Check the interpolation against direct fits at a sample of rows, and repair it.

Skewed, correlated or discrete predictors leave much of the tree's box empty, and the
local fits at vertices there are poor. The local fits at the rows themselves are not.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from statlearn._core.arrays import FloatArray
from statlearn._core.precision import TIE_TOLERANCE
from statlearn.loess._interpolated import InterpolatedSurface
from statlearn.loess._local import LocalRegression
from statlearn.loess._sampling import sample_rows
from statlearn.loess._shepard_surface import ShepardSurface
from statlearn.loess._surfaces import DirectSurface
from statlearn.loess._tree_surface import TreeSurface

#: The most that R's surface may multiply the RSS by, for each number of predictors. On
#: a few hundred normal rows it costs nearly this much, and there a span gives R's fit.
MAX_RSS_RATIO = {1: 1.25, 2: 1.25, 3: 2.0, 4: 3.0}
#: The sum of squared interpolation errors that is negligible, as a share of the RSS.
TOLERANCE = 0.02
#: The sizes of the first sample of rows, and of the sample that can reject R's surface.
FIRST_SAMPLE_SIZE, FULL_SAMPLE_SIZE = 32, 512
MIN_ROWS_FOR_ONE_SAMPLE = 30_000
#: Each vertex costs a pass over the rows, so vertices times rows are limited.
MAX_WORK, MAX_VERTICES = 2**28, 2048


class Comparison(NamedTuple):
    """An interpolated surface against direct fits at a sample of rows."""

    points: FloatArray
    #: The estimated sum of squared differences, over the direct surface's RSS.
    error: float
    #: The estimated RSS, over the direct surface's.
    rss_ratio: float


def is_tree_suitable(local: LocalRegression) -> bool:
    """Tell if a span should be chosen for R's tree, or else for the direct fits."""
    if (n_axes := local.points.shape[1]) != 2:
        # In more dimensions the tree is slow, and jumps at its cuts.
        return n_axes == 1
    surface = TreeSurface.fit(replace(local, span=0.75))
    return not surface.vertex_fits.is_shrunk and _is_accurate(surface)


def fit_compatible_surface(local: LocalRegression) -> InterpolatedSurface:
    """Return R's surface, unless it fits far worse than the direct surface."""
    surface = TreeSurface.fit(local)
    n_axes = local.points.shape[1]
    if _is_box_filled(surface):
        return surface
    # With one predictor and many rows, the full sample costs little more than the first.
    if (n_axes > 1 or len(local.points) < MIN_ROWS_FOR_ONE_SAMPLE) and _is_accurate(
        surface
    ):
        return surface
    comparison = _compare_with_direct(surface, FULL_SAMPLE_SIZE)
    if comparison.rss_ratio <= MAX_RSS_RATIO[n_axes]:
        return surface
    return _fit_shepard_surface(local, TOLERANCE)


def fit_accurate_surface(local: LocalRegression) -> InterpolatedSurface:
    """Return a surface whose interpolation error is small beside its standard error."""
    # The variances of the fitted values sum to about sigma^2 n_terms / span.
    variance_share = local.n_terms / local.n_neighbors
    return _fit_shepard_surface(local, min(TOLERANCE, variance_share / 4))


def _fit_shepard_surface(local: LocalRegression, tolerance: float) -> ShepardSurface:
    """Double the vertices until a new sample of rows shows that they are enough.

    Each sample favours the rows that are fitted worst, and becomes the next vertices.
    """
    n_rows = len(local.points)
    if n_rows <= FULL_SAMPLE_SIZE:
        return ShepardSurface.fit(local, local.points)
    max_vertices = min(max(MAX_WORK // n_rows, FULL_SAMPLE_SIZE // 2), MAX_VERTICES)
    distances = np.linalg.norm(local.points - local.points.mean(axis=0), axis=1)
    rows, _ = sample_rows(distances, FIRST_SAMPLE_SIZE)
    surface, n_sampled = ShepardSurface.fit(local, local.points[rows]), len(rows)
    while 2 * n_sampled <= max_vertices:
        comparison = _compare_with_direct(surface, n_sampled)
        if comparison.error <= tolerance:
            break
        vertices = np.vstack([surface.vertex_fits.queries, comparison.points])
        surface, n_sampled = ShepardSurface.fit(local, vertices), 2 * n_sampled
    return surface


def _is_box_filled(surface: TreeSurface) -> bool:
    """Tell, without a pass over the rows, that no part of the box is far from them."""
    local = surface.local
    # Uniform predictors give under 2 n_terms times the standard error of a local mean.
    local_mean_se = (local.n_neighbors * local.weights.mean()) ** -0.5
    is_precise = surface.box_se_bound <= 3 * local.n_terms * local_mean_se
    return bool(is_precise) and surface.vertex_fits.is_regular


def _is_accurate(surface: TreeSurface) -> bool:
    return _compare_with_direct(surface, FIRST_SAMPLE_SIZE).error <= TOLERANCE


def _compare_with_direct(surface: InterpolatedSurface, sample_size: int) -> Comparison:
    local, residuals = surface.local, surface.residuals
    sizes, is_sorted = local.weights * residuals**2, local.points.shape[1] == 1
    rows, multipliers = sample_rows(sizes, sample_size, is_sorted=is_sorted)
    points, weights = local.points[rows], local.weights[rows] * multipliers
    direct_residuals = local.response[rows] - DirectSurface(local).predict(points)
    # Where both surfaces are exact, rounding errors must not decide.
    floor = TIE_TOLERANCE * local.weights.sum() * local.response.var()
    direct_rss = weights @ direct_residuals**2 + floor + np.finfo(float).tiny
    error = weights @ (residuals[rows] - direct_residuals) ** 2
    rss = weights @ residuals[rows] ** 2
    return Comparison(points, error / direct_rss, rss / direct_rss)
