"""Interpolation of whole local polynomials that are fitted at some of the rows.

This is the modified Shepard method of Franke and Nielson (1980). Its vertices are never
far from the data, as a box's corners can be, and it is continuous in any dimension.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from statlearn._core.arrays import FloatArray
from statlearn._core.polynomials import monomials
from statlearn._core.precision import TIE_TOLERANCE
from statlearn.loess._blending import Weights
from statlearn.loess._interpolated import InterpolatedSurface
from statlearn.loess._local import LocalRegression
from statlearn.loess._sampling import sample_rows

#: A variance is summed over about this many rows of each neighbourhood.
SAMPLED_NEIGHBORS = 3_000


@dataclass(frozen=True)
class ShepardSurface(InterpolatedSurface):
    """An inverse-distance average of the nearest vertices' polynomials."""

    max_dense_rows = 1_000

    @classmethod
    def fit(cls, local: LocalRegression, vertices: FloatArray) -> Self:
        """Fit at each distinct row of ``vertices``."""
        return cls(local, local.fit(np.unique(vertices, axis=0), local.n_terms))

    @cached_property
    def _vertex_index(self) -> KDTree:
        return KDTree(self.vertex_fits.queries)

    def _compute_weights(self, queries: FloatArray) -> Weights:
        centres = self.vertex_fits.queries
        n_used = min(2 * queries.shape[1] + 2, len(centres))
        distances, vertices = self._vertex_index.query(queries, n_used + 1)
        distances, vertices = distances.T, vertices.T[:-1]
        # Weights fall to zero at the nearest unused vertex, if any, so they never jump.
        ratios = (distances[:-1] / distances[-1]).clip(max=1 - TIE_TOLERANCE)
        nearest = distances[0] + np.finfo(float).tiny
        weights = np.square(
            (1 - ratios) * nearest / np.maximum(distances[:-1], nearest)
        )
        offsets = queries.T[:, None] - centres.T.take(vertices, axis=1)
        terms = monomials(offsets, self.local.degree, weights / weights.sum(axis=0))
        return vertices, terms.transpose(1, 0, 2)

    @cached_property
    def _variance_rows(self) -> tuple[FloatArray, FloatArray]:
        """A sample of the rows that favours high leverage, or all if they are few."""
        points, weights = self._weighted_rows
        sample_size = int(SAMPLED_NEIGHBORS / min(self.local.span, 1))
        if len(points) <= sample_size:
            return points, weights
        # A row's part of a variance is proportional to its weight.
        rows, multipliers = sample_rows(np.abs(self._leverages), sample_size)
        return points[rows], weights[rows] * multipliers
