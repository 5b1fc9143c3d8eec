"""The base of the surfaces that interpolate local fits made at a few vertices.

Their smoother matrix is L = B V, where V fits the vertices and the sparse B blends them.
Estimate ``e`` of vertex ``v`` is column ``v * n_estimates + e`` of B.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from statlearn._core.arrays import BoolArray, FloatArray, IntArray, row_blocks
from statlearn.loess._blending import Weights
from statlearn.loess._local import SLACK, LocalFits
from statlearn.loess._surfaces import MAX_DENSE_ROWS, DirectSurface, Operator


@dataclass(frozen=True)
class InterpolatedSurface(DirectSurface, ABC):
    """A weighted sum of the estimates at nearby vertices."""

    vertex_fits: LocalFits
    #: The ``slack`` of `LocalRegression.fit` at the vertices.
    slack: ClassVar[float] = SLACK
    #: Up to this many rows, `deltas` come from L itself.
    max_dense_rows: ClassVar[int] = MAX_DENSE_ROWS

    @abstractmethod
    def _compute_weights(self, queries: FloatArray) -> Weights:
        """Return the vertices that each query uses, and their estimates' weights."""

    def reweighted(self, weights: FloatArray) -> Self:
        """Return the same surface, fitted with other weights."""
        local, old = replace(self.local, weights=weights), self.vertex_fits
        fits = local.fit(old.queries, self._n_estimates, old.radius, self.slack)
        return replace(self, local=local, vertex_fits=fits)

    def predict(self, queries: FloatArray) -> FloatArray:
        """Return the fit at each query."""
        fit, estimates = np.empty(len(queries)), self.vertex_fits.estimates.T
        for batch in row_blocks(len(queries), 8 * self._n_estimates):
            vertices, b = self._compute_weights(queries[batch])
            fit[batch] = np.einsum("eup,uep->p", estimates.take(vertices, axis=1), b)
        return fit

    def find_uncertain(self, queries: FloatArray, max_se: float) -> BoolArray:
        """Mark the queries whose unit standard error may exceed ``max_se``.

        It is at most the sum of each vertex's part, which takes no pass over the rows.
        """
        covariances = self.vertex_fits.compute_covariance_bounds()
        is_uncertain = np.empty(len(queries), dtype=bool)
        for batch in row_blocks(len(queries), 4 * self._n_estimates**2):
            vertices, b = self._compute_weights(queries[batch])
            b = b.transpose(0, 2, 1)
            parts = np.vecdot(b, np.matvec(covariances.take(vertices, axis=0), b))
            is_uncertain[batch] = np.sqrt(np.abs(parts)).sum(axis=0) > max_se
        return is_uncertain

    def build_operator(self, queries: FloatArray) -> Operator:
        """Return the rows of L at the queries."""
        vertices, b = self._build_blending_matrix(queries)
        return lambda *rows: b @ self._vertex_operator(vertices, *rows)

    def leverage(self, points: FloatArray, weights: FloatArray) -> FloatArray:
        """Return the diagonal of L at some training rows."""
        fits, diagonal = self.vertex_fits, np.empty(len(points))
        for rows in row_blocks(len(points), fits.inverse_rows[0].size * 4):
            vertices, b = self._compute_weights(points[rows])
            offsets = points[rows].T[:, None] - fits.queries.T.take(vertices, axis=1)
            terms = fits.weigh_terms(
                offsets / fits.radius.take(vertices), weights[rows]
            )
            inverse_rows = fits.inverse_rows.take(vertices, axis=0)
            v = np.einsum("upet,tup->uep", inverse_rows, terms)
            diagonal[rows] = np.einsum("uep,uep->p", b, v)
        return diagonal

    @cached_property
    def deltas(self) -> tuple[float, float]:
        """The traces of (I - L)(I - L)' and of its square."""
        n_rows = len(self._weighted_rows[1])
        if n_rows <= self.max_dense_rows:
            return super().deltas
        # The approximation of Hastie and Tibshirani (1990).
        residual_df = n_rows - (1.25 * self.trace - 0.5)
        return residual_df, residual_df

    @property
    def _n_estimates(self) -> int:
        return self.vertex_fits.estimates.shape[1]

    def _build_blending_matrix(self, points: FloatArray) -> tuple[IntArray, csr_array]:
        """Return the vertices that the points use, and B for those vertices only."""
        vertices, weights = self._compute_weights(points)
        is_used = np.bincount(vertices.ravel()) > 0
        columns = self._estimates_of((is_used.cumsum() - 1)[vertices.T.ravel()])
        row_starts = np.arange(len(points) + 1) * len(vertices) * self._n_estimates
        entries = weights.transpose(2, 0, 1).ravel()
        return np.flatnonzero(is_used), csr_array((entries, columns, row_starts))

    def _vertex_operator(
        self, vertices: IntArray, points: FloatArray, weights: FloatArray
    ) -> FloatArray:
        """Return the part of V that takes these rows' responses to these vertices."""
        v = self.vertex_fits.take(vertices).operator(points, weights)
        return v.reshape(-1, len(points))

    def _estimates_of(self, vertices: IntArray) -> IntArray:
        """Return the indices of these vertices' estimates."""
        n_estimates = self._n_estimates
        return (n_estimates * vertices[:, None] + np.arange(n_estimates)).ravel()
