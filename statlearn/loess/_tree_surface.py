"""R's surface: cubic interpolation of values and slopes at a k-d tree's vertices."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, sqrt
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from statlearn._core.arrays import BoolArray, FloatArray, IntArray
from statlearn.loess._blending import Weights, compute_tree_weights
from statlearn.loess._interpolated import InterpolatedSurface
from statlearn.loess._local import LocalRegression
from statlearn.loess._patches import evaluate_by_patches, is_worth_tabulating
from statlearn.loess._tree import Tree, build_tree

#: A cell may hold this fraction of a neighbourhood's points.
CELL = 0.2
#: The low-rank form takes seven square arrays of this side: 1.4 GB.
MAX_RANK = 5_000


class _Factors(NamedTuple):
    """Products of B and V."""

    vb: FloatArray
    bb: FloatArray
    vv: FloatArray
    #: V diag(1 / weights) V': the covariance of the vertices' estimates if sigma is 1.
    covariance: FloatArray


@dataclass(frozen=True)
class TreeSurface(InterpolatedSurface):
    """Local fits at a tree's vertices, blended in between; linear outside its box."""

    tree: Tree
    # Vertices in the box's margin lie just off a predictor's few distinct values. Their
    # pseudo-inverse is kept, as in R, since its error cancels where the data are.
    slack = 0.01

    @classmethod
    def fit(cls, local: LocalRegression) -> Self:
        """Build the tree and fit at its vertices."""
        n_rows, n_axes = local.points.shape
        leaf_size = int(n_rows * (local.span * CELL))
        tree = build_tree(local.points, leaf_size, local.rounding)
        return cls(local, local.fit(tree.vertices, 1 + n_axes, slack=cls.slack), tree)

    def predict(self, queries: FloatArray) -> FloatArray:
        """Return the fit at each query."""
        is_cubic = not self.vertex_fits.is_shrunk
        if not (is_cubic and is_worth_tabulating(self.tree, len(queries))):
            return super().predict(queries)
        fit = evaluate_by_patches(super().predict, self.tree.grid, queries)
        if len(outside := self.tree.find_outside(queries)):
            fit[outside] = super().predict(queries[outside])
        return fit

    def find_uncertain(self, queries: FloatArray, max_se: float) -> BoolArray:
        """Mark the same queries, but first try to clear the whole box at once."""
        if self.box_se_bound > max_se:
            return super().find_uncertain(queries, max_se)
        is_uncertain = np.zeros(len(queries), dtype=bool)
        if len(outside := self.tree.find_outside(queries)):
            is_uncertain[outside] = super().find_uncertain(queries[outside], max_se)
        return is_uncertain

    def unit_variance(self, queries: FloatArray) -> FloatArray:
        """Return the variance of the fit at each query, if sigma were 1."""
        # For a few queries, their rows of L take less time than the factors would.
        is_few = len(queries) < self.vertex_fits.estimates.size
        if (is_few and "_factors" not in vars(self)) or self._factors is None:
            return super().unit_variance(queries)
        variance = np.empty(len(queries))
        for rows, vertices, b in self._blending_blocks(queries):
            used = self._estimates_of(vertices)
            covariance = self._factors.covariance[np.ix_(used, used)]
            variance[rows] = np.vecdot(b, b @ covariance)
        return variance.clip(0)

    @cached_property
    def deltas(self) -> tuple[float, float]:
        """The traces of (I - L)(I - L)' and of its square."""
        if self._factors is None:
            return super().deltas
        n_rows = len(self._weighted_rows[1])
        # (I - L)(I - L)' = I - N with N = L + L' - L L'. Factors may be rotated within
        # a trace, which turns every n x n product into a small one.
        vb, bb, vv, _ = self._factors
        vvbb = vv @ csr_array(bb)  # Only vertices of one cell meet in bb.
        trace_n = 2 * vb.trace() - vvbb.trace()
        trace_n_squared = (
            2 * np.vdot(vb.T, vb)
            + 2 * vvbb.trace()
            - 4 * np.vdot(vb.T, vvbb)
            + np.vdot(vvbb.T, vvbb)
        )
        return float(n_rows - trace_n), float(n_rows - 2 * trace_n + trace_n_squared)

    @cached_property
    def box_se_bound(self) -> float:
        """An upper bound on the unit standard error anywhere in the box."""
        tree, is_leaf = self.tree, np.isinf(self.tree.cut)
        variances = self.vertex_fits.compute_covariance_bounds().diagonal(0, 1, 2)
        bounds = np.sqrt(np.abs(variances))[tree.corners[is_leaf]].max(axis=1)
        # The weights of the slopes along an axis sum to at most a quarter of the width.
        slope_weights = (tree.upper - tree.lower)[is_leaf] / 4
        return float((bounds[:, 0] + np.vecdot(bounds[:, 1:], slope_weights)).max())

    @cached_property
    def _data_limits(self) -> tuple[FloatArray, FloatArray]:
        return self.local.points.min(axis=0), self.local.points.max(axis=0)

    def _compute_weights(self, queries: FloatArray) -> Weights:
        if self.vertex_fits.is_shrunk:  # Its error doesn't cancel beyond the data.
            queries = queries.clip(*self._data_limits)
        return compute_tree_weights(self.tree, queries)

    @cached_property
    def _factors(self) -> _Factors | None:
        """The small products, or None if they are too large, or larger than L."""
        points, weights = self._weighted_rows
        rank = self.vertex_fits.estimates.size
        if rank >= min(len(points), MAX_RANK):
            return None
        vb, bb, vv = np.zeros((3, rank, rank))
        covariance = vv if (weights == 1).all() else np.zeros((rank, rank))
        vertices, radius = self.vertex_fits.queries, self.vertex_fits.radius
        for rows, blended, b in self._blending_blocks(points):
            some = points[rows]
            gaps = vertices - vertices.clip(some.min(axis=0), some.max(axis=0))
            nearby = np.flatnonzero(np.linalg.norm(gaps, axis=1) < radius)
            v = self._vertex_operator(nearby, some, weights[rows])
            in_v, in_b = self._estimates_of(nearby), self._estimates_of(blended)
            vb[np.ix_(in_v, in_b)] += v @ b
            bb[np.ix_(in_b, in_b)] += b.T @ b
            vv[np.ix_(in_v, in_v)] += v @ v.T
            if covariance is not vv:
                v /= np.sqrt(weights[rows])
                covariance[np.ix_(in_v, in_v)] += v @ v.T
        return _Factors(vb, bb, vv, covariance)

    def _blending_blocks(
        self, points: FloatArray
    ) -> Iterator[tuple[IntArray, IntArray, FloatArray]]:
        """Yield a few neighbouring rows, the vertices that they use, and B for those."""
        by_cell = self.tree.find_leaves(points).argsort(kind="stable")
        # A larger block needs fewer calls, but spans more cells and so holds more zeros.
        size = min(ceil(64 * sqrt(len(points) / len(self.vertex_fits.queries))), 1024)
        for rows in np.array_split(by_cell, range(size, len(points), size)):
            vertices, b = self._build_blending_matrix(points[rows])
            yield rows, vertices, b.toarray()
