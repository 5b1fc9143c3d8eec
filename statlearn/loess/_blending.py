"""Interpolate the values and slopes at a tree's vertices, and extend them linearly.

The result is linear in those estimates, so it is described by weights.
"""

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray
from statlearn.loess._tree import Tree, corner_sides

#: The vertices that each point uses, of shape (n_used, n_points), and the weights of
#: their estimates, of shape (n_used, n_estimates, n_points).
Weights = tuple[IntArray, FloatArray]


def _hermite(
    x: FloatArray, lower: FloatArray, upper: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the cubics that weight the values, and the slopes, at the two ends."""
    from_lower, to_upper = x - lower, upper - x
    u = from_lower / (upper - lower)
    u_squared = np.square(u)
    upper_value = u_squared * (3 - 2 * u)
    for_values = np.array([1 - upper_value, upper_value])
    for_slopes = np.array([from_lower * np.square(1 - u), -to_upper * u_squared])
    return for_values, for_slopes


def compute_tree_weights(tree: Tree, queries: FloatArray) -> Weights:
    """Return the weights of the vertices' values (estimate 0) and slopes (1 + axis)."""
    n_points, n_axes = queries.shape
    leaf = tree.find_leaves(queries)
    lower, upper = tree.lower.T.take(leaf, axis=1), tree.upper.T.take(leaf, axis=1)
    points = queries.T.clip(lower, upper)
    for_values, for_slopes = _hermite(points, lower, upper)

    # A corner's weight is a product of one cubic from each axis.
    weights = np.ones((2**n_axes, 1 + n_axes, n_points))
    for axis, sides in enumerate(corner_sides(n_axes).T):
        is_slope = (np.arange(1 + n_axes) == 1 + axis).astype(np.intp)
        cubics = np.array([for_values[:, axis], for_slopes[:, axis]])
        weights *= cubics[is_slope, sides[:, None]]
    corners = tree.corners.T.take(leaf, axis=1)
    # Outside the box, the surface continues from the nearest face with its slopes.
    extension = weights[:, :1] * (queries.T - points)
    if n_axes != 2:
        weights[:, 1:] += extension
        return corners, weights

    # A smaller neighbour puts extra vertices on a cell's edge. To meet it without a
    # step, blend between each pair of opposite edges, and subtract the corners' own
    # surface, which the two blends would count twice (a Coons patch).
    weights[:, 1:] -= extension
    vertices, parts = [corners], [-weights]
    for along, across in ((0, 1), (1, 0)):
        for side, ends in enumerate(_edge_ends(tree, points[along], corners, along)):
            end_at = tree.vertices[:, along].take(ends)
            end_values, end_slopes = _hermite(points[along], *end_at)
            part = np.empty((2, 3, n_points))
            part[:, 0] = for_values[side, across] * end_values
            part[:, 1 + along] = for_values[side, across] * end_slopes
            part[:, 1 + across] = for_slopes[side, across] * end_values
            vertices.append(ends)
            parts.append(part)
    return np.vstack(vertices), np.vstack(parts)


def _edge_ends(tree: Tree, x: FloatArray, corners: IntArray, along: int) -> IntArray:
    """Find the vertices just before and after ``x`` on a leaf's two edges along an axis.

    The shape is (2 edges, 2 ends, n_points).
    """
    # Number the vertices line by line, so that one search finds the place on any line.
    stops, lines = tree.grid[along], tree.grid[1 - along]
    line = lines.searchsorted(tree.vertices[:, 1 - along])
    keys = line * len(stops) + stops.searchsorted(tree.vertices[:, along])
    order = keys.argsort()
    edge_starts = corners[corner_sides(2)[:, along] == 0]
    next_stop = stops.searchsorted(x).clip(1)
    after = keys[order].searchsorted(line[edge_starts] * len(stops) + next_stop)
    return np.stack([order[after - 1], order[after]], axis=1)
