"""Where a spline's knots go, and whether the residuals ask for more of them."""

import heapq

import numpy as np
from scipy.interpolate import make_lsq_spline

from statlearn._core.arrays import FloatArray
from statlearn.splines._pooling import PooledRows

#: As in R, knots closer than this share of the interquartile range count as one.
KNOT_TOLERANCE = 1e-6
#: Neighbouring residuals are correlated if this many standard errors say so.
SIGNIFICANT = 4
#: Residuals below this share of y's variance need no explaining. Those of noiseless data
#: are always correlated.
NEGLIGIBLE = 1e-4
#: Knots have caught real detail if each explains this many times as much as the next
#: ones do. For noise, even a random walk, the ratio is at most 4.
MIN_RSS_GAIN_RATIO = 6


def usual_number_of_knots(n_distinct: int) -> int:
    """Return about as many knots as `smooth.spline` uses."""
    count = np.exp(
        np.interp(n_distinct, [50, 200, 800, 3200], np.log([50, 100, 140, 200]))
    )
    return min(round(count), n_distinct)


def quantile_knots(x: FloatArray, count: int) -> FloatArray:
    """Pick ``count`` of the sorted, distinct x at even steps of rank."""
    return without_near_ties(
        x[np.linspace(0, len(x) - 1, count).round().astype(np.intp)], x
    )


def knots_like_all(x: FloatArray, count: int) -> FloatArray:
    """Pick about ``count`` of the sorted, distinct x to imitate a knot at every one.

    A smoothing spline resolves detail in proportion to the fourth root of the data's
    density (Silverman, 1984), so each x deserves knots as its spacing to the power 3/4.
    """
    if len(x) <= count:
        return without_near_ties(x, x)
    roots = np.sqrt(np.diff(x))
    gap_shares = roots * np.sqrt(roots)
    shares = gap_shares[:-1] + gap_shares[1:]
    # However lonely it is, an x can take only one knot. Capping the largest shares at
    # one knot's worth lowers that worth, so repeat until it settles.
    one_knot = np.inf
    while (
        worth := np.minimum(shares, one_knot).sum() / (count - 2)
    ) < 0.999 * one_knot:
        one_knot = worth
    totals = np.minimum(shares, one_knot).cumsum() / worth
    # An irrational offset keeps rounding from deciding on evenly spaced x.
    chosen = 1 + totals.searchsorted(np.arange(count - 2) + np.pi / 6)
    return without_near_ties(x[np.r_[0, chosen, -1]], x)


def without_near_ties(knots: FloatArray, x: FloatArray) -> FloatArray:
    """Drop the knots that all but tie with the one before, among the distinct x."""
    spread = x[3 * len(x) // 4] - x[(len(x) - 1) // 4]
    knots = knots[np.append(True, np.diff(knots) > KNOT_TOLERANCE * spread)]
    knots[-1] = x[-1]
    return knots


def are_correlated(first: FloatArray, second: FloatArray, variance: float) -> bool:
    """Test whether the residuals of neighbouring points are positively correlated.

    This is Durbin and Watson's idea, with a standard error that allows unequal noise.
    """
    products = first * second
    is_significant = products.sum() > SIGNIFICANT * np.linalg.norm(products)
    return bool(is_significant and products.mean() > NEGLIGIBLE * variance)


def number_of_knots_for_detail(rows: PooledRows, count: int, limit: int) -> int:
    """Double the knots as far as they catch detail, and not just correlated noise."""
    x, y, weights = rows.X[:, 0], rows.y, rows.weights
    counts, rss = [], []
    while count <= min(2 * limit, 3 * len(x) // 4):
        knots = np.pad(quantile_knots(x, count), 3, mode="edge")
        spline = make_lsq_spline(x, y, knots, w=np.sqrt(weights))
        counts.append(count)
        rss.append(weights @ (y - spline(x)) ** 2)
        count *= 2
    # A knot at every x would leave no residual.
    explained = -np.diff([*rss, 0]) / np.diff([*counts, len(x)])
    useful = [
        counts[i + 1]
        for i in range(len(counts) - 1)
        if explained[i] > MIN_RSS_GAIN_RATIO * explained[i + 1]
        and rss[i] > NEGLIGIBLE * (weights @ y**2)
        and counts[i + 1] <= limit
    ]
    return max(useful, default=counts[0] if counts else count)


def cell_centres(points: FloatArray, count: int) -> tuple[FloatArray, FloatArray]:
    """Summarise points by the centres of cells, and the number of points in each.

    The most scattered cell is split again and again, which covers both a dense bulk and
    a long tail.
    """
    # Slight, fixed preferences keep rounding from settling the ties on a grid.
    axis_preference = 1 - 1e-4 * np.arange(points.shape[1])
    cells: list[tuple[float, int, FloatArray, int, FloatArray]] = []

    def add_cell(members: FloatArray, number: int) -> None:
        centre = members.mean(axis=1)
        deviations = members - centre[:, None]
        scatter = np.vecdot(deviations, deviations) * axis_preference
        priority = -scatter.sum() * (1 - 1e-5 * number)
        heapq.heappush(
            cells, (priority, number, centre, int(scatter.argmax()), members)
        )

    add_cell(np.ascontiguousarray(points.T), 0)
    while len(cells) < count:
        number = 2 * len(cells)
        _, _, centre, axis, members = cells[0]
        deviations = members[axis] - centre[axis]
        is_above = deviations > 1e-4 * deviations.max()
        if is_above.all() or not is_above.any():
            break  # What is left differs only by rounding.
        heapq.heappop(cells)
        add_cell(members.compress(is_above, axis=1), number)
        add_cell(members.compress(~is_above, axis=1), number + 1)
    counts = np.array([members.shape[1] for *_, members in cells], dtype=float)
    return np.array([centre for _, _, centre, *_ in cells]), counts
