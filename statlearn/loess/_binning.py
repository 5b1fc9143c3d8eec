"""Reduce many rows to the means of bins of equal count, on which to choose a span.

Equal counts let a span stand for the same neighbourhood in the bins as in the rows.
"""

from dataclasses import replace
from math import sqrt
from typing import NamedTuple

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray, distinct_rows
from statlearn._core.precision import EPSILON
from statlearn.loess._local import LocalRegression

#: One predictor gets this many bins, if that at least halves its rows.
LINE_BINS = 2048
#: Several get 8 sqrt(n_rows) bins, within these limits.
MIN_BINS, MAX_BINS = 729, 4096


class Bins(NamedTuple):
    """The bins' means as training data, and the sums of squares that they leave out."""

    local: LocalRegression
    #: The sum of squares among rows with equal predictors, which is all noise.
    replicate_ss: float = 0
    #: That among the distinct points of each bin, which includes the trend across it.
    within_ss: float = 0
    within_df: int = 0


def bin_rows(local: LocalRegression) -> Bins:
    """Return the bins; if there are few rows, each is its own bin."""
    points, weights = local.points, local.weights
    n_rows, n_axes = points.shape
    n_bins = int(np.clip(8 * sqrt(n_rows), MIN_BINS, MAX_BINS))
    if n_rows <= (2 * LINE_BINS if n_axes == 1 else 1.3 * n_bins):
        return Bins(local)

    if n_axes == 1:
        response, starts = local.response, _split_evenly(n_rows, LINE_BINS)
        tie_starts = np.flatnonzero(np.append(True, points[1:, 0] != points[:-1, 0]))
        order: IntArray | slice = slice(None)
    else:
        by_value, tie_starts = distinct_rows(points)
        points, weights = points[by_value], weights[by_value]
        response = local.response[by_value]
        order, starts = _tile_points(points, round(n_bins ** (1 / n_axes)))
    # Replicates may fall in several bins. Their mean keeps row order out of the result.
    replicate_ss = 0.0
    if len(tie_starts) < n_rows:
        counts = np.diff(tie_starts, append=n_rows)
        totals, means, replicate_ss = _summarize_runs(response, weights, tie_starts)
        response, weights = means.repeat(counts), (totals / counts).repeat(counts)

    weights = weights[order]
    totals, means, within_ss = _summarize_runs(response[order], weights, starts)
    # A bin of weight 0 still counts towards neighbourhoods, so it needs a position.
    positive = weights + EPSILON * weights.max()
    centres = np.array([_average_runs(x[order], positive, starts) for x in points.T]).T
    if n_axes == 1:
        centres = np.maximum.accumulate(centres)  # Rounding must not unsort them.
    binned = replace(local, points=centres, response=means, weights=totals)
    n_distinct = np.count_nonzero(local.weights) * len(tie_starts) // n_rows
    return Bins(binned, replicate_ss, within_ss, max(n_distinct - len(starts), 0))


def _split_evenly(n_rows: int, n_parts: int) -> IntArray:
    """Return the first row of each of ``n_parts`` runs of nearly equal length."""
    return np.arange(n_parts) * n_rows // n_parts


def _tile_points(points: FloatArray, n_slices: int) -> tuple[IntArray, IntArray]:
    """Return an order of the points, and the index in it at which each tile starts.

    The points, already sorted by the first axis, are cut into ``n_slices`` slices. Each
    slice is sorted and cut by the next axis, and so on (sort-tile-recursive packing).
    """
    n_rows, n_axes = points.shape
    order = np.arange(n_rows)
    for axis in range(1, n_axes):
        for rows in np.split(order, _split_evenly(n_rows, n_slices**axis)[1:]):
            rows[:] = rows[points[rows, axis].argsort(kind="stable")]
    return order, _split_evenly(n_rows, n_slices**n_axes)


def _average_runs(
    values: FloatArray, weights: FloatArray, starts: IntArray
) -> FloatArray:
    """Return each run's weighted mean, which is exact for a run of equal values."""
    counts, first = np.diff(starts, append=len(values)), values[starts]
    sums = np.add.reduceat(weights * (values - first.repeat(counts)), starts)
    totals = np.add.reduceat(weights, starts)
    return first + sums / np.where(totals > 0, totals, 1)


def _summarize_runs(
    values: FloatArray, weights: FloatArray, starts: IntArray
) -> tuple[FloatArray, FloatArray, float]:
    """Return each run's weight and mean, and the sum of squares about those means."""
    means = _average_runs(values, weights, starts)
    deviations = values - means.repeat(np.diff(starts, append=len(values)))
    return np.add.reduceat(weights, starts), means, float(weights @ deviations**2)
