"""The tricube-weighted sums that local polynomial fits need, for many fits at once."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import comb

from statlearn._core.arrays import FloatArray, IntArray, row_blocks
from statlearn._core.polynomials import monomials, polynomial_terms

#: A query shares an anchor that lies within this fraction of its radius.
ANCHOR_DISTANCE = 0.7
#: Summing each window is faster than running totals up to this many rows in a window,
#: and this many windows over a row.
MAX_WINDOW, MAX_OVERLAP = 2048, 20


class Moments(NamedTuple):
    """The normal equations of each fit, in the coordinates (x - query) / radius."""

    gram: FloatArray  # (n_queries, n_terms, n_terms)
    right_side: FloatArray  # (n_queries, n_terms)
    #: Rounding has moved gram[a, b] by about eps * magnitude[a] * magnitude[b].
    magnitude: FloatArray


def tricube(squared_distance: FloatArray) -> FloatArray:
    """Return (1 - u^3)^3 for u < 1 and 0 beyond, given u^2, which is overwritten."""
    squared = squared_distance.clip(0, 1, out=squared_distance)
    complement = np.sqrt(squared)
    complement *= squared
    np.subtract(1, complement, out=complement)
    weight = np.square(complement, out=squared)
    weight *= complement
    return weight


def line_radii(x: FloatArray, queries: FloatArray, n_neighbors: int) -> FloatArray:
    """Return each query's distance to its ``n_neighbors``-th nearest of sorted ``x``."""
    # The neighbours are consecutive, and their window slides one place to the right
    # whenever the query passes the midpoint of the leaving and the entering point.
    midpoints_doubled = x[: len(x) - n_neighbors] + x[n_neighbors:]
    first = midpoints_doubled.searchsorted(2 * queries)
    return np.maximum(queries - x[first], x[first + n_neighbors - 1] - queries)


def line_moments(
    x: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    queries: FloatArray,
    radius: FloatArray,
    degree: int,
) -> Moments:
    """Sum the moments for one sorted predictor and sorted queries."""
    edges = x.searchsorted([queries - radius, queries, queries + radius])
    window = max(int((edges[2] - edges[0]).max()), 1)
    is_small = window <= MAX_WINDOW and window * len(queries) <= MAX_OVERLAP * len(x)
    add_up = _sum_each_window if is_small else _sum_by_running_totals
    moments = add_up(x, y, weights, queries, radius, edges, degree)
    # Running totals cancel terms up to about a hundred times the window's weight.
    magnitude = np.sqrt(100 * np.abs(moments[0, 0]))
    return Moments(
        gram=moments[:, 0].T[:, _product_positions(1, degree)],
        right_side=moments[: degree + 1, 1].T,
        magnitude=np.repeat(magnitude[:, None], degree + 1, axis=1),
    )


def _sum_each_window(
    x: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    queries: FloatArray,
    radius: FloatArray,
    edges: IntArray,
    degree: int,
) -> FloatArray:
    """Return the weighted sums of u^j and u^j y, of shape (n_powers, 2, n_queries)."""
    window = max(int((edges[2] - edges[0]).max()), 1)
    first_rows = np.minimum(edges[0], len(x) - window)
    moments = np.zeros((2 * degree + 1, 2, len(queries)))
    for batch in row_blocks(len(queries), 4 * window, min_rows=1):
        rows = first_rows[batch, None] + np.arange(window)
        u = (x.take(rows) - queries[batch, None]) / radius[batch, None]
        powers = monomials(u[None], degree, tricube(u * u) * weights.take(rows))
        moments[: degree + 1, 0, batch] = np.einsum("jqw->jq", powers)
        moments[: degree + 1, 1, batch] = np.vecdot(powers, y.take(rows))
        for power in range(1, degree + 1):
            moments[degree + power, 0, batch] = np.vecdot(powers[-1], u**power)
    return moments


def _sum_by_running_totals(
    x: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    queries: FloatArray,
    radius: FloatArray,
    edges: IntArray,
    degree: int,
) -> FloatArray:
    """Return the same sums, in time that doesn't grow with the windows' overlap.

    On each side of a query the tricube is a polynomial, 1 - 3|u|^3 + 3u^6 - |u|^9, so
    every moment is a combination of plain power sums over a run of consecutive points.
    Running totals then serve all the windows in one pass.
    """
    top_power = 2 * degree + 9
    totals = np.empty((top_power + 1, 2, *edges.shape))
    anchors, units = np.empty((2, len(queries)))

    # High powers about a distant origin would cancel, so each group of queries takes
    # its totals about an anchor that lies well inside all of their windows.
    leftmost_anchors = np.maximum.accumulate(queries - ANCHOR_DISTANCE * radius)
    start = 0
    while start < len(queries):
        anchor, unit = queries[start] + ANCHOR_DISTANCE * radius[start], radius[start]
        stop = max(start + 1, int(leftmost_anchors.searchsorted(anchor, side="right")))
        totals[..., start:stop] = _running_totals(
            x, y, weights, edges[:, start:stop], anchor, unit, top_power
        )
        anchors[start:stop], units[start:stop] = anchor, unit
        start = stop

    # Each pass turns one more factor (x - anchor) / unit into (x - query) / unit.
    sums = np.diff(totals, axis=2)
    shift = (queries - anchors) / units
    for power in range(top_power):
        sums[power + 1 :] -= shift * sums[power:-1]
    sums *= monomials((units / radius)[None], top_power)[:, None, None]

    left, right = sums[:, :, 0], sums[:, :, 1]
    even, odd = right + left, right - left
    return even[:-9] - 3 * odd[3:-6] + 3 * even[6:-3] - odd[9:]


def _running_totals(
    x: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    edges: IntArray,
    anchor: float,
    unit: float,
    top_power: int,
) -> FloatArray:
    """Total w t^j and w y t^j from the anchor to each edge; t = (x - anchor) / unit."""
    origin = x.searchsorted(anchor)
    first, last = min(edges.min(), origin), max(edges.max(), origin)
    blocks = row_blocks(int(last - first), top_power + 1)
    block_edges = np.array([first, *(first + block.stop for block in blocks)])
    breaks = np.unique(np.concatenate([edges.ravel(), block_edges, [origin]]))

    pieces = np.empty((top_power + 1, 2, len(breaks) - 1))
    block_breaks = breaks.searchsorted(block_edges)
    for low, high in pairwise(block_breaks):
        rows = slice(breaks[low], breaks[high])
        starts = breaks[low:high] - breaks[low]
        powers = monomials(((x[rows] - anchor) / unit)[None], top_power, weights[rows])
        np.add.reduceat(powers, starts, axis=1, out=pieces[:, 0, low:high])
        powers *= y[rows]
        np.add.reduceat(powers, starts, axis=1, out=pieces[:, 1, low:high])

    # Accumulating outwards keeps points beyond a window out of that window's totals.
    middle = breaks.searchsorted(origin)
    totals = np.zeros((top_power + 1, 2, len(breaks)))
    totals[..., middle + 1 :] = pieces[..., middle:].cumsum(axis=-1)
    totals[..., :middle] = -pieces[..., :middle][..., ::-1].cumsum(axis=-1)[..., ::-1]
    return totals[..., breaks.searchsorted(edges)]


def cloud_radii(
    points: FloatArray, queries: FloatArray, n_neighbors: int
) -> FloatArray:
    """Return each query's distance to its ``n_neighbors``-th nearest point."""
    query_factors, point_factors = _query_factors(queries), _point_factors(points)
    squared_radius = np.empty(len(queries))
    for batch in row_blocks(len(queries), len(points), min_rows=4):
        squared = query_factors[batch] @ point_factors
        squared.partition(n_neighbors - 1, axis=1)
        squared_radius[batch] = squared[:, n_neighbors - 1]
    return np.sqrt(squared_radius.clip(0))


def cloud_moments(
    points: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    queries: FloatArray,
    radius: FloatArray,
    degree: int,
) -> Moments:
    """Sum the moments for several predictors, which are centred near the origin.

    About a common origin, all queries share the points' monomials, so the sums are one
    matrix product. Each query's sums are moved to its own coordinates afterwards.
    """
    n_axes = points.shape[1]
    n_terms, n_products = (
        len(polynomial_terms(n_axes, degree)),
        len(polynomial_terms(n_axes, 2 * degree)),
    )
    query_factors = _query_factors(queries) / radius[:, None] ** 2
    sums = np.zeros((len(queries), n_products))
    right_side = np.zeros((len(queries), n_terms))
    blocks = row_blocks(len(points), 32)
    query_batches = row_blocks(len(queries), 2 * blocks[0].stop, min_rows=1)
    for rows in blocks:
        products = monomials(points[rows].T, 2 * degree, weights[rows])
        with_response = products[:n_terms] * y[rows]
        point_factors = _point_factors(points[rows])
        for batch in query_batches:
            closeness = tricube(query_factors[batch] @ point_factors)
            sums[batch] += closeness @ products.T
            right_side[batch] += closeness @ with_response.T

    gram = sums[:, _product_positions(n_axes, degree)]
    to_local = _change_of_origin(queries, radius, degree)
    sizes = np.sqrt(gram.diagonal(axis1=1, axis2=2))
    return Moments(
        gram=to_local @ gram @ to_local.mT,
        right_side=np.einsum("qab,qb->qa", to_local, right_side),
        magnitude=np.einsum("qab,qb->qa", np.abs(to_local), sizes),
    )


# Since |q - x|^2 = -2 q.x + |q|^2 + |x|^2, the product of these two factors gives all
# the squared distances.
def _query_factors(queries: FloatArray) -> FloatArray:
    squared_norms = np.square(queries).sum(axis=1)
    return np.column_stack([-2 * queries, squared_norms, np.ones(len(queries))])


def _point_factors(points: FloatArray) -> FloatArray:
    factors = np.ones((points.shape[1] + 2, len(points)))
    factors[:-2] = points.T
    np.einsum("ap,ap->p", factors[:-2], factors[:-2], out=factors[-1])
    return factors


@cache
def _product_positions(n_axes: int, degree: int) -> IntArray:
    """Find the product of each pair of terms among the terms of twice the degree."""
    factors, products = (
        polynomial_terms(n_axes, degree),
        polynomial_terms(n_axes, 2 * degree),
    )
    return np.array(
        [[products.index(tuple(sorted(a + b))) for b in factors] for a in factors]
    )


def _change_of_origin(
    queries: FloatArray, radius: FloatArray, degree: int
) -> FloatArray:
    """Write each term in (x - query) / radius as a combination of the terms in x."""
    binomials, leftover, term_degree = _binomial_expansion(queries.shape[1], degree)
    shifts = monomials(-queries.T, degree).T[:, leftover]
    return binomials * shifts / (radius[:, None] ** term_degree)[:, :, None]


@cache
def _binomial_expansion(
    n_axes: int, degree: int
) -> tuple[FloatArray, IntArray, IntArray]:
    """For (x + s)^a, give the coefficient of x^b, the term s^(a - b), and a's degree."""
    powers = np.array(
        [
            [term.count(axis) for axis in range(n_axes)]
            for term in polynomial_terms(n_axes, degree)
        ]
    )
    binomials = comb(powers[:, None], powers[None]).prod(axis=-1)
    difference = powers[:, None] - powers[None]
    leftover = (difference[:, :, None] == powers).all(axis=-1).argmax(axis=-1)
    return binomials, leftover, powers.sum(axis=1)
