"""Penalised least squares at every lambda, from one decomposition.

Both splines are ridge regressions in disguise: the coefficients are
``null_space @ a + penalized @ u``, and the roughness penalty is ``lambda |u|^2``. Once the
null space is projected out, the principal components of the penalised basis are fitted
separately (Demmler and Reinsch, 1975). A component of eigenvalue s keeps the share
``s / (s + lambda)`` of its least-squares fit, so the degrees of freedom, GCV and REML
are all sums over components.
"""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from scipy.linalg import lapack, svd

from statlearn._core.arrays import FloatArray, row_blocks
from statlearn._core.precision import ROUNDING
from statlearn.splines._pooling import PooledRows

# Shares of the largest eigenvalue. The fast decomposition's error is 1e-16 of it.
_GOOD_ENOUGH_TO_FIT = 1e-9
_UNRESOLVED = 1e-14
# Past this ratio between the lengths of the design's columns, the usual SVD fails too.
_LOPSIDED = 1e3

#: Takes rows of X to the values of one or more splines, a column for each.
Function = Callable[[FloatArray], FloatArray]


class Basis(Protocol):
    """Basis functions B and their penalty, built from X alone."""

    #: The penalty's unit, in the units that the user sees.
    lambda_unit: float
    #: The null space starts with this many functions: 1, and each coordinate.
    plane_size: int

    def null_space(self) -> FloatArray:
        """Return the coefficients of the functions that have no penalty."""

    def penalized(self) -> FloatArray:
        """Return the coefficients of functions whose penalty matrix is the identity."""

    def function(self, coefficients: FloatArray) -> Function:
        """Return the function ``B(X) @ coefficients``."""

    def evaluate_at_knots(self, coefficients: FloatArray) -> FloatArray:
        """Return the values of `function` at the knots."""

    def build_plane(self, coefficients: FloatArray) -> Function:
        """Return the same as `function` but faster, given coefficients of planes."""

    def build_norm_equivalent(self, coefficients: FloatArray) -> Function:
        """Return as few functions as give the sum of squares of those of `function`."""

    def triangle(self, rows: PooledRows) -> FloatArray:
        """Return R of the QR decomposition of ``sqrt(W) [B, y]``."""


class PenalizedSolver:
    """Every penalised fit on one basis. Methods take a 1-D array of lambdas."""

    def __init__(self, basis: Basis, rows: PooledRows) -> None:
        null_space, penalized = basis.null_space(), basis.penalized()
        self.basis, self.n_rows = basis, rows.n_rows
        self.size, self.min_df = size, _ = null_space.shape
        # At coefficients c, the RSS is |z - R c|^2 plus what no coefficients can fit.
        triangle = basis.triangle(rows)
        self._R, self._z = R, z = triangle[:size, :size], triangle[:size, size]
        self._unfittable_rss = np.sum(triangle[size:, size] ** 2) + rows.tied_rss

        Q, null_triangle = np.linalg.qr(R @ null_space)
        self._null_space = null_space @ np.linalg.inv(null_triangle)
        self._null_effects = Q.T @ z
        self._null_fit = self._null_space @ self._null_effects
        self._target = z - Q @ self._null_effects
        self._design, self._penalized = R @ penalized, penalized
        for _ in range(2):  # The second pass removes the first one's rounding.
            overlap = Q.T @ self._design
            self._design -= Q @ overlap
            self._penalized = self._penalized - self._null_space @ overlap

        # Three times as fast as an SVD, but the smallest eigenvalues drown in rounding.
        eigenvalues, vectors = np.linalg.eigh(self._design.T @ self._design)
        floor = _UNRESOLVED * eigenvalues.max(initial=0)
        self._eigenvalues = np.maximum(eigenvalues[::-1], floor)
        self._vectors = np.asfortranarray(vectors[:, ::-1])
        lengths = np.sqrt(self._eigenvalues)
        self._effects = self._target @ self._design @ self._vectors / lengths
        self._effects[self._eigenvalues == floor] = 0
        fit = self._design @ (self._vectors @ (self._effects / lengths))
        self._least_rss = self._unfittable_rss + np.sum((self._target - fit) ** 2)

    @cached_property
    def _precise(self) -> Self:
        """The same solver by the SVD, which resolves twice as many digits."""
        precise = copy(self)
        U, lengths, Vt = accurate_svd(self._design)
        precise._eigenvalues = np.maximum(lengths, 1e-100 * lengths[0]) ** 2
        precise._vectors, precise._effects = Vt.T, self._target @ U
        precise._least_rss = self._unfittable_rss
        return precise

    def accurate_at(self, df: float, share: float = _GOOD_ENOUGH_TO_FIT) -> Self:
        """Return this solver, or its precise twin if ``df`` needs small eigenvalues."""
        needed = self._eigenvalues[: int(df) - self.min_df + 1]
        if len(needed) and needed[-1] < share * needed[0]:
            return self._precise
        return self

    @property
    def needs_no_penalized_part(self) -> bool:
        """Whether the null space alone fits as well as the whole basis, up to rounding."""
        total = self._z @ self._z + self._unfittable_rss
        gain = self._target @ self._target
        return self.size == self.min_df or gain <= ROUNDING**2 * total

    def _kept(self, lambdas: FloatArray) -> FloatArray:
        return self._eigenvalues / (self._eigenvalues + lambdas[:, None])

    def _lost(self, lambdas: FloatArray) -> FloatArray:
        """Return 1 - kept, without the cancellation near interpolation."""
        lambdas = np.minimum(lambdas, 1e300)[:, None]  # inf / inf would be NaN.
        return lambdas / (self._eigenvalues + lambdas)

    def df(self, lambdas: FloatArray) -> FloatArray:
        """Return the trace of the smoother matrix."""
        return self.min_df + self._kept(lambdas).sum(axis=1)

    def residual_df(self, lambdas: FloatArray) -> FloatArray:
        """Return n - df, accurately even where it is tiny."""
        return self.n_rows - self.size + self._lost(lambdas).sum(axis=1)

    def residual_trace(self, lambda_: float) -> float:
        """Return the trace of (I - S)^2, where S is the smoother matrix."""
        return self.n_rows - self.size + np.sum(self._lost(np.array([lambda_])) ** 2)

    def rss(self, coefficients: FloatArray) -> float:
        """Return one fit's RSS, free of the rounding in the smallest eigenvalues."""
        gaps = self._z - self._R @ coefficients
        return self._unfittable_rss + gaps @ gaps

    def compute_sum_of_squares(self, coefficients: FloatArray) -> float:
        """Return the weighted sum of squares of one function over the training rows."""
        return np.sum((self._R @ coefficients) ** 2)

    def fit_plane(self) -> tuple[FloatArray, FloatArray]:
        """Return the coefficients of orthonormal planes, and y's projection on each."""
        size = self.basis.plane_size
        return self._null_space[:, :size], self._null_effects[:size]

    def gcv(self, lambdas: FloatArray) -> FloatArray:
        """Return the generalised cross-validation score, n RSS / (n - df)^2."""
        rss = self._least_rss + self._lost(lambdas) ** 2 @ self._effects**2
        residual_df = self.residual_df(lambdas)
        return self.n_rows * rss / np.where(residual_df > 0, residual_df, np.nan) ** 2

    def reml(self, lambdas: FloatArray) -> FloatArray:
        """Return -2 log restricted likelihood, up to a constant, with sigma profiled."""
        lost = self._lost(lambdas)
        penalized_rss = self._least_rss + lost @ self._effects**2
        log_determinant = -np.log(lost).sum(axis=1)
        return (self.n_rows - self.min_df) * np.log(penalized_rss) + log_determinant

    def coefficients(self, lambdas: FloatArray) -> FloatArray:
        """Return the coefficients of the basis, a column for each lambda."""
        shrunk = self._kept(lambdas) * self._effects / np.sqrt(self._eigenvalues)
        return self._null_fit[:, None] + self._penalized @ (self._vectors @ shrunk.T)

    def function(self, lambdas: FloatArray) -> Function:
        """Return the fitted spline for each lambda."""
        return self.basis.function(self.coefficients(lambdas))

    def unpenalized_function(self) -> Function:
        """Return the least-squares fit of the whole basis."""
        return self.basis.function(lapack.dtrtrs(self._R, self._z[:, None])[0])

    def unit_variance(self, X: FloatArray, lambdas: FloatArray) -> FloatArray:
        """Return b' inv(B'WB + lambda S) b at each row, with a column for each lambda.

        That is the Bayesian variance of the fit. The components are uncorrelated, so
        theirs add up.
        """
        components, variances = self._compute_components(lambdas)
        evaluate, result = (
            self.basis.function(components),
            np.empty((len(X), len(lambdas))),
        )
        for rows in row_blocks(len(X), self.size, min_rows=1024):
            result[rows] = np.square(evaluate(X[rows])) @ variances
        return result

    def build_variance_components(self, lambdas: FloatArray) -> Function:
        """Return functions whose sum of squares is `unit_variance` at a single lambda."""
        components, variances = self._compute_components(lambdas)
        is_used = variances[:, 0] > 0
        scaled = components[:, is_used] * np.sqrt(variances[is_used, 0])
        return self.basis.build_norm_equivalent(scaled)

    def _compute_components(self, lambdas: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the components' coefficients, and their variances at each lambda."""
        variances = np.ones((self.size, len(lambdas)))
        variances[self.min_df :] = 1 / (self._eigenvalues[:, None] + lambdas)
        return np.hstack([self._null_space, self._penalized @ self._vectors]), variances

    def lambdas_for(self, df: FloatArray) -> FloatArray:
        """Return the lambdas that give these degrees of freedom."""
        lambdas = np.where(df <= self.min_df, np.inf, 0.0)
        between = (self.min_df < df) & (df < self.size)
        if not between.any():
            return lambdas

        # Newton's method on log(lost / kept), which is nearly linear in log(lambda).
        def log_odds(log_lambdas: FloatArray) -> tuple[FloatArray, FloatArray]:
            ratio = np.exp(log_lambdas)[:, None] / self._eigenvalues
            kept = 1 / (1 + ratio)
            lost = ratio * kept
            all_kept, all_lost = kept.sum(axis=1), lost.sum(axis=1)
            slope = np.vecdot(kept, lost) * (1 / all_kept + 1 / all_lost)
            return np.log(all_lost / all_kept), slope

        goal = np.log((self.size - df[between]) / (df[between] - self.min_df))
        grid = self.log_grid(step=1)
        grid[[0, -1]] += -40, 40
        guess = np.interp(goal, log_odds(grid)[0], grid)
        for _ in range(3):
            value, slope = log_odds(guess)
            guess += np.clip((goal - value) / slope, -0.5, 0.5)
        lambdas[between] = np.exp(guess)
        return lambdas

    def log_grid(self, step: float) -> FloatArray:
        """Span log(lambda) from all but no penalty to all but the null space alone."""
        largest, smallest = np.log(self._eigenvalues[[0, -1]])
        return np.arange(largest + 9, smallest - 9, -step)[::-1]


def accurate_svd(A: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return U, the singular values and V', however unequal A's columns are."""
    sizes = np.linalg.norm(A, axis=0)
    if sizes.max() < _LOPSIDED * np.median(sizes):
        return svd(A, full_matrices=False)
    # A stray x makes a few columns so long that their rounding would swamp the rest.
    # Jacobi's slower method keeps each column's error in proportion to its length.
    lengths, U, V, (scale, unit, *_), _, _ = lapack.dgejsv(A, joba=0, jobr=0, jobp=0)
    return U, lengths * (scale / unit), V.T
