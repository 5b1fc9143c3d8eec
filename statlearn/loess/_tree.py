"""The k-d tree at whose vertices the interpolated surface is fitted."""

from collections import deque
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray, distinct_rows
from statlearn._core.precision import TIE_TOLERANCE

#: The box extends beyond the data by this fraction of their range.
MARGIN = 0.005


@cache
def corner_sides(n_axes: int) -> IntArray:
    """List a box's corners by their side, 0 (lower) or 1 (upper), on each axis."""
    return np.array(list(product((0, 1), repeat=n_axes)))


@dataclass(frozen=True)
class Tree:
    """Nested boxes called cells. Cell 0 is the whole box; the leaves tile it."""

    lower: FloatArray  # (n_cells, n_axes)
    upper: FloatArray
    axis: IntArray
    #: A hair past the cut. Tied rows lie on the cuts, where a surface in three or four
    #: predictors jumps, so rounding must not decide their side.
    cut: FloatArray
    #: The right child follows the left. A leaf is its own left child, cut at infinity.
    left_child: IntArray
    depth: int
    #: The distinct corners of all cells, sorted by the first axis, then the second...
    vertices: FloatArray  # (n_vertices, n_axes)
    corners: IntArray  # (n_cells, 2 ** n_axes), in the order of corner_sides

    @cached_property
    def grid(self) -> list[FloatArray]:
        """For each axis, the sorted positions of all its cuts and of the box's ends."""
        return [np.unique(along) for along in self.vertices.T]

    def find_outside(self, points: FloatArray) -> IntArray:
        """Return the indices of the points that lie outside the whole box."""
        lower, upper = self.lower[0], self.upper[0]
        # Usually none does, which the extremes show in a fraction of the time.
        if (points.min(axis=0) >= lower).all() and (points.max(axis=0) <= upper).all():
            return np.empty(0, dtype=np.intp)
        return np.flatnonzero(((points < lower) | (points > upper)).any(axis=1))

    def find_leaves(self, points: FloatArray) -> IntArray:
        """Return the leaf that holds each point; a point on a cut goes left."""
        cell = np.zeros(len(points), dtype=np.intp)
        rows = np.arange(len(points))
        for _ in range(self.depth):
            goes_right = points[rows, self.axis[cell]] > self.cut[cell]
            cell = self.left_child[cell] + goes_right
        return cell


#: The arrays lower, upper, axis and cut of the cells, breadth first, and their depth.
Cells = tuple[FloatArray, FloatArray, IntArray, FloatArray, int]


def build_tree(points: FloatArray, leaf_size: int, rounding: float) -> Tree:
    """Cut cells near their median until none has more than ``leaf_size`` points.

    A single predictor must be sorted.
    """
    n_axes = points.shape[1]
    low, high = points.min(axis=0), points.max(axis=0)
    box = low - MARGIN * (high - low), high + MARGIN * (high - low)
    lower, upper, axes, cuts, depth = (
        _build_intervals(points[:, 0], *box, leaf_size)
        if n_axes == 1
        else _build_boxes(points, *box, leaf_size, rounding)
    )
    cells, is_cut = np.arange(len(cuts)), np.isfinite(cuts)
    left_child = np.where(is_cut, 2 * is_cut.cumsum() - 1, cells)
    clearance = np.minimum(cuts - lower[cells, axes], upper[cells, axes] - cuts)
    limits = cuts + TIE_TOLERANCE * clearance.clip(0)

    all_corners = np.where(corner_sides(n_axes), upper[:, None], lower[:, None])
    all_corners = all_corners.reshape(-1, n_axes)
    groups = distinct_rows(all_corners)
    vertices = all_corners[groups.representatives]
    corners = groups.group_of_row.reshape(len(cuts), -1)
    return Tree(lower, upper, axes, limits, left_child, depth, vertices, corners)


def _build_intervals(
    x: FloatArray, lower: FloatArray, upper: FloatArray, leaf_size: int
) -> Cells:
    """Cut one sorted predictor, with one vectorised step for each level of the tree."""
    start, stop = np.array([[0], [len(x)]])
    levels = []
    while len(start):
        split = _find_split_index(x, start, stop)
        cut = x[split - 1]
        is_cut = (stop - start > leaf_size) & (lower < cut) & (cut < upper)
        levels.append((lower, upper, np.where(is_cut, cut, np.inf)))
        edges = np.array([lower, cut, upper]).T[is_cut]
        indices = np.array([start, split, stop]).T[is_cut]
        lower, upper = edges[:, :2].ravel(), edges[:, 1:].ravel()
        start, stop = indices[:, :2].ravel(), indices[:, 1:].ravel()
    lower, upper, cuts = np.hstack(levels)
    axes = np.zeros(len(cuts), dtype=np.intp)
    return lower[:, None], upper[:, None], axes, cuts, len(levels) - 1


def _build_boxes(
    points: FloatArray,
    lower: FloatArray,
    upper: FloatArray,
    leaf_size: int,
    rounding: float,
) -> Cells:
    """Cut several predictors, one cell at a time."""
    queue = deque([(points.T, lower, upper, 0)])
    cells = []
    while queue:
        coordinates, lower, upper, depth = queue.popleft()
        axis, cut = 0, np.inf
        if coordinates.shape[1] > leaf_size:
            axis, cut, left, right = _split_cell(coordinates, rounding)
        if lower[axis] < cut < upper[axis]:
            cells.append((lower, upper, axis, cut))
            left_upper, right_lower = upper.copy(), lower.copy()
            left_upper[axis] = right_lower[axis] = cut
            queue.append((left, lower, left_upper, depth + 1))
            queue.append((right, right_lower, upper, depth + 1))
        else:
            cells.append((lower, upper, 0, np.inf))
    lowers, uppers, axes, cuts = map(np.array, zip(*cells, strict=True))
    return lowers, uppers, axes, cuts, depth


def _find_split_index(values: FloatArray, start: Any, stop: Any) -> Any:
    """Return the index at which to halve each sorted run ``values[start:stop]``.

    Values that tie with the median stay together, on the side that balances best.
    """
    middle = (start + stop + 1) // 2
    median = values[middle - 1]
    before_ties = values.searchsorted(median, side="left")
    after_ties = np.minimum(values.searchsorted(median, side="right"), stop)
    ties_go_right = (after_ties - middle > middle - before_ties) & (before_ties > start)
    return np.where(
        ties_go_right, before_ties, np.where(after_ties < stop, after_ties, middle)
    )


def _split_cell(
    coordinates: FloatArray, rounding: float
) -> tuple[int, float, FloatArray, FloatArray]:
    """Cut points of shape (n_axes, n_points) across their widest spread.

    Returns the axis, the cut, and the points to its left and right.
    """
    # Spreads that only rounding separates are equal, so units can't pick the axis.
    spread = np.ptp(coordinates, axis=1)
    axis = int(np.argmax(spread >= spread.max() * (1 - TIE_TOLERANCE) - rounding))
    values = np.sort(coordinates[axis])
    n_left = int(_find_split_index(values, 0, len(values)))
    cut = values[n_left - 1]
    if n_left == len(values) or values[n_left] > cut:
        goes_left = coordinates[axis] <= cut
        left = coordinates.compress(goes_left, axis=1)
        return axis, cut, left, coordinates.compress(~goes_left, axis=1)
    # The ties must be divided; sorting them keeps row order out of it.
    coordinates = coordinates[:, np.lexsort([*coordinates, coordinates[axis]])]
    return axis, cut, coordinates[:, :n_left], coordinates[:, n_left:]
