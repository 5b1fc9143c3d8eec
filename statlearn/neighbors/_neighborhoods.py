"""The tie rule of K-nearest neighbours: which rows vote for a query, and how much.

Line up the training rows by distance; the first K places have a vote each. Rows at the
same distance could stand in any order, so each of their places gets their mean. That is
the average over every way of breaking the tie.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from statlearn._core.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    distinct_rows,
    row_blocks,
)
from statlearn._core.precision import EPSILON, TIE_TOLERANCE
from statlearn.neighbors._search import Search

#: The rounding of float32 or float16 ties distances only within this relative difference.
#: Otherwise a column of large values would hide the differences in a column of small ones.
_MAX_RELATIVE_ROUNDING = 0.01


class Queries(NamedTuple):
    """The points to find neighbours for."""

    points: FloatArray  # (n_queries, n_columns)
    epsilon: FloatArray  # (n_columns,): the precision with which each was stored.


@dataclass(frozen=True)
class Neighborhoods:
    """The nearest points of some queries; arrays are (n_queries, width), nearest first."""

    queries: IntArray  # (n_queries,): their positions in X
    points: IntArray
    distances: FloatArray
    counts: IntArray  # The training rows at each point.
    starts_tie: np.ndarray  # False where a point is as far as the one before it.
    largest_k: int

    def means(self, totals: np.ndarray, k: IntArray) -> FloatArray:
        """Average a quantity over the K nearest rows, given its total at each point.

        ``totals`` is (..., n_queries, width), and the result (..., n_queries, len(k)).
        """
        if not (self.starts_tie.all() and (self.counts == 1).all()):
            starts, n_rows, n_places = self._ties
            flat = totals.reshape(*totals.shape[:-2], -1)
            tie_means = np.add.reduceat(flat, starts, axis=-1) / n_rows
            totals = tie_means.repeat(n_places, axis=-1).reshape(*totals.shape[:-1], -1)
        return totals.cumsum(axis=-1, dtype=float)[..., k - 1] / k

    def weights(self) -> FloatArray:
        """Return the share of the vote of a row at each point, for the largest K."""
        starts, n_rows, n_places = self._ties
        n_points = np.diff(starts, append=self.points.size)
        shares = n_places / n_rows / self.largest_k
        return shares.repeat(n_points).reshape(self.points.shape)

    @cached_property
    def _ties(self) -> tuple[IntArray, IntArray, IntArray]:
        """Each tie's start in the flattened lists, its rows, and its places of the K."""
        starts = np.flatnonzero(self.starts_tie)
        n_rows = np.add.reduceat(self.counts.ravel(), starts)
        n_nearer = (self.counts.cumsum(axis=1) - self.counts).take(starts)
        n_places = np.clip(self.largest_k - n_nearer, 0, n_rows)
        return starts, np.maximum(n_rows, 1), n_places


class TrainingPoints:
    """Training rows, with identical ones pooled so that a crowd costs what one does.

    Rows are pooled only within a class, if ``classes`` are given.
    """

    def __init__(
        self, X: FloatArray, epsilon: FloatArray, classes: IntArray | None = None
    ) -> None:
        rows = X if classes is None else np.column_stack([X, classes])
        groups = distinct_rows(rows, any_order=True)
        self.point_of_row, self.counts = groups.group_of_row, groups.counts
        self.row_of_point = groups.representatives
        # A constant column adds the same to every distance, and only drowns the rest.
        self._varies = (X[0] != X).any(axis=0)
        self._varies[0] |= not self._varies.any()
        self._constants = X[0, ~self._varies]
        points = self._searched_columns(X.take(self.row_of_point, axis=0))
        # Whole numbers, such as timestamps, are stored without rounding.
        has_fractions = (points != np.rint(points)).any(axis=0)
        self._epsilon = epsilon[self._varies] * has_fractions
        self._are_coarse = len(np.unique(points[:: 1 + len(points) // 100])) < 10
        self._search = Search(points)

    def constant_distance(self, X: FloatArray) -> FloatArray:
        """Return each query's distance in the columns that the search leaves out."""
        return np.linalg.norm(X[:, ~self._varies] - self._constants, axis=1)

    def neighborhoods(
        self, X: Queries | None, largest_k: int, n_quantities: int = 1
    ) -> Iterator[Neighborhoods]:
        """Yield the neighbourhoods of all the rows of ``X``, a block at a time.

        With ``X=None`` the queries are the training rows, each with itself left out.
        Blocks are smaller if the caller will average ``n_quantities`` things at once.
        """
        if X is None:
            queries = Queries(self._search.points[self.point_of_row], self._epsilon)
        else:
            queries = Queries(self._searched_columns(X.points), X.epsilon[self._varies])
        # One point beyond the K-th shows whether the K-th is tied. Where the tie may
        # run past the end of the list, the query waits for a longer list.
        width = largest_k + 1 + (X is None)
        if self._are_coarse:  # Ties are then the rule, and a second search costs more.
            width = 2 * width + 16
        # A tree is quicker if each query is near the last.
        waiting = queries.points[:, 0].argsort()
        while len(waiting):
            unfinished = []
            for block in row_blocks(len(waiting), width * n_quantities, min_rows=1):
                rows = waiting[block]
                near, incomplete = self._list(
                    queries, rows, width, largest_k, X is None
                )
                unfinished.append(incomplete)
                if len(near.queries):
                    yield near
            waiting, width = np.concatenate(unfinished), 2 * width + 16

    def _searched_columns(self, X: FloatArray) -> FloatArray:
        return X if self._varies.all() else X.compress(self._varies, axis=1)

    def _list(
        self, X: Queries, rows: IntArray, width: int, k: int, leave_out: bool
    ) -> tuple[Neighborhoods, IntArray]:
        """Return the lists that hold every tie at the K-th distance, and the other rows."""
        queries = X.points.take(rows, axis=0)
        points, distances, radius = self._search.nearest(queries, width)
        counts = self.counts.take(points)
        if leave_out:
            counts -= points == self.point_of_row[rows, None]

        epsilon = np.maximum(self._epsilon, X.epsilon * (queries != np.rint(queries)))
        starts_tie, tied_up_to = _find_ties(queries, epsilon, distances)

        kth = (counts.cumsum(axis=1) >= k).argmax(axis=1)
        is_complete = tied_up_to[np.arange(len(rows)), kth] < radius
        kept = slice(None) if is_complete.all() else is_complete
        near = Neighborhoods(
            rows[kept], points[kept], distances[kept], counts[kept], starts_tie[kept], k
        )
        return near, rows[~is_complete]


def _find_ties(
    queries: FloatArray, epsilon: FloatArray, distances: FloatArray
) -> tuple[BoolArray, FloatArray]:
    """Return where each tie starts, and the largest distance that can tie with each.

    ``epsilon`` is the relative error of each coordinate of ``queries`` and of the points
    near it. Far from zero it matters even in float64: 1e9 + 0.1 is not exact.
    """

    def find_starts(limits: FloatArray) -> BoolArray:
        starts = np.ones(distances.shape, dtype=bool)
        starts[:, 1:] = distances[:, 1:] > limits[:, :-1]
        return starts

    def compute_rounding(errors: FloatArray) -> FloatArray:
        return 2 * np.sqrt(np.einsum("ij,ij->i", errors, errors))[:, None]

    rounding = compute_rounding(queries * np.minimum(epsilon, EPSILON))
    limits = distances * (1 + TIE_TOLERANCE) + rounding
    starts = find_starts(limits)
    if epsilon.max() <= EPSILON:
        return starts, limits
    rounding = compute_rounding(queries * epsilon)
    rounding = rounding + 2 * epsilon.max(axis=1, keepdims=True) * distances
    limits += np.minimum(rounding, _MAX_RELATIVE_ROUNDING * distances)
    # Dense points form long chains of such differences, so measure from a chain's start.
    chain_starts = find_starts(limits)
    chain_limits = np.maximum.accumulate(limits * chain_starts, axis=1)
    return chain_starts | (starts & (distances > chain_limits)), limits
