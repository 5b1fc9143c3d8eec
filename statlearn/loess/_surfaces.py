"""The direct surface, and the properties of its smoother matrix L.

The fitted values are L y. Intervals need the trace of L, the traces delta_1 and delta_2
of (I - L)(I - L)' and of its square, and the rows of L at new points.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statlearn._core.arrays import FloatArray, distinct_rows, row_blocks
from statlearn._core.estimator import PicklesWithoutCaches
from statlearn._core.limits import SizeError
from statlearn.loess._local import LocalFits, LocalRegression

#: Intervals that need L itself take two square arrays of this side: 1.6 GB.
MAX_DENSE_ROWS = 10_000

#: Given some training points and their weights, returns those columns of L's rows.
Operator = Callable[[FloatArray, FloatArray], FloatArray]


@dataclass(frozen=True)
class DirectSurface(PicklesWithoutCaches):
    """A separate local fit at every point that is asked for."""

    local: LocalRegression

    def reweighted(self, weights: FloatArray) -> Self:
        """Return the same surface, fitted with other weights."""
        return replace(self, local=replace(self.local, weights=weights))

    def predict(self, queries: FloatArray) -> FloatArray:
        """Return the fit at each query."""
        return self._from_direct_fits(queries, lambda fits: fits.estimates[:, 0])

    def unit_variance(self, queries: FloatArray) -> FloatArray:
        """Return the variance of the fit at each query, if sigma were 1."""
        return self.compute_variance(queries, self.build_operator)

    def build_operator(self, queries: FloatArray) -> Operator:
        """Return the rows of L at sorted queries."""
        fits = self.local.fit(queries)
        return lambda points, weights: fits.operator(points, weights)[:, 0]

    def compute_variance(
        self, queries: FloatArray, build_operator: Callable[[FloatArray], Operator]
    ) -> FloatArray:
        """Return the unit variance of any linear fit to this surface's responses."""
        points, weights = self._variance_rows

        def sum_squares(batch: FloatArray) -> FloatArray:
            operator, variance = build_operator(batch), np.zeros(len(batch))
            for rows in row_blocks(len(points), 8 * len(batch)):
                block = operator(points[rows], weights[rows])
                variance += np.square(block) @ (1 / weights[rows])
            return variance

        return _map_distinct_rows(sum_squares, queries)

    @cached_property
    def residuals(self) -> FloatArray:
        """The responses minus the fit."""
        return self.local.response - self.predict(self.local.points)

    @cached_property
    def mean_noise_variance(self) -> float:
        """The mean variance of the rows' noise, if sigma were 1."""
        weights = self.local.weights
        return float(np.mean(1 / (weights if weights.all() else weights[weights > 0])))

    @cached_property
    def trace(self) -> float:
        """The trace of L: the sum of each row's weight in its own fit."""
        return float(self._leverages.sum())

    def leverage(self, points: FloatArray, weights: FloatArray) -> FloatArray:
        """Return the diagonal of L at some training rows."""
        own = self._from_direct_fits(points, lambda fits: fits.inverse_rows[:, 0, 0])
        return own * weights

    @cached_property
    def deltas(self) -> tuple[float, float]:
        """The traces of (I - L)(I - L)' and of its square."""
        points, weights = self._weighted_rows
        if len(points) > MAX_DENSE_ROWS:
            raise SizeError(
                f"sigma_ and intervals for surface='direct' are limited to "
                f"{MAX_DENSE_ROWS:,} rows; got {len(points):,}. surface='interpolate' "
                "has no such limit."
            )
        operator, residual_maker = self.build_operator(points), np.eye(len(points))
        for rows in row_blocks(len(points), len(points)):
            residual_maker[:, rows] -= operator(points[rows], weights[rows])
        product = residual_maker @ residual_maker.T
        return float(product.trace()), float(np.vdot(product, product))

    @cached_property
    def _weighted_rows(self) -> tuple[FloatArray, FloatArray]:
        """The points and weights of L's rows; a weight of zero is no observation."""
        observed = self.local.weights > 0
        return self.local.points[observed], self.local.weights[observed]

    @cached_property
    def _variance_rows(self) -> tuple[FloatArray, FloatArray]:
        """The points and weights over which a variance is summed."""
        return self._weighted_rows

    @cached_property
    def _leverages(self) -> FloatArray:
        return self.leverage(*self._weighted_rows)

    def _from_direct_fits(
        self, queries: FloatArray, summary: Callable[[LocalFits], FloatArray]
    ) -> FloatArray:
        return _map_distinct_rows(lambda batch: summary(self.local.fit(batch)), queries)


def _map_distinct_rows(
    function: Callable[[FloatArray], FloatArray], queries: FloatArray
) -> FloatArray:
    """Return ``function(queries)``, calling it on sorted batches of distinct queries."""
    groups = distinct_rows(queries)
    distinct = queries[groups.representatives]
    results = [function(distinct[batch]) for batch in row_blocks(len(distinct), 8)]
    return np.concatenate(results)[groups.group_of_row]
