"""The thin-plate regression spline basis (Wood, 2003)."""

from dataclasses import dataclass
from math import factorial, gamma

import numpy as np
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import cdist

from statlearn._core.arrays import FloatArray, IntArray, row_blocks
from statlearn._core.linalg import independent_columns, triangular_factor
from statlearn._core.polynomials import monomials
from statlearn._core.precision import rounding_error, strays
from statlearn.splines._cubic_basis import MAX_CONDITION
from statlearn.splines._knots import cell_centres
from statlearn.splines._pooling import PooledRows

#: As in mgcv, up to this many distinct points every one is a knot.
ALL_KNOTS_UP_TO = 2000
# Above that, with 0 to 3 predictors: knots for each basis function (of at least 100).
_KNOTS_PER_FUNCTION = (0, 2, 3, 6)
# Eigenvalues below this share of the largest are rounding, from all but tied points.
_UNRESOLVED = 1e-13


class Coordinates:
    """The centred and scaled columns in which a thin-plate spline measures distance.

    Constant and collinear columns are left out. One stray value would squash the rest
    of its column to a point, so strays don't count towards the standard deviation.
    """

    def __init__(
        self, X: FloatArray, counts: IntArray, epsilon: FloatArray, standardize: bool
    ) -> None:
        widths = np.ptp(X, axis=0)
        widths[widths == 0] = 1
        errors = rounding_error(epsilon) * np.linalg.norm(X / widths, axis=0)
        self.columns = (
            _independent_terms((X - X[len(X) // 2]) / widths, 1, errors)[1:] - 1
        )
        self._centre, self.scale = np.zeros((2, len(self.columns)))
        #: The farthest stray value of each column that has any.
        self.strays: dict[int, float] = {}
        for j, x in enumerate(X.T[self.columns]):
            is_stray = strays(x)
            usual, n_rows = x[~is_stray], counts[~is_stray]
            self._centre[j] = centre = np.average(usual, weights=n_rows)
            width = np.ptp(usual)
            variance = n_rows @ ((usual - centre) / width) ** 2 / (n_rows.sum() - 1)
            self.scale[j] = width * np.sqrt(variance) if standardize else 1
            if is_stray.any():
                self.strays[self.columns[j]] = x[np.abs(x - centre).argmax()]

    def __call__(self, X: FloatArray) -> FloatArray:
        return (X[:, self.columns] - self._centre) / self.scale


def _independent_terms(points: FloatArray, degree: int, errors: FloatArray) -> IntArray:
    """Find the terms that aren't collinear, given the errors of all but the constant."""
    noise = np.append(0, errors)
    R = triangular_factor(
        lambda rows: monomials(points[rows].T, degree), len(points), len(noise), 100
    )
    return independent_columns(R, noise)[0]


class ThinPlateBasis:
    """``size`` functions: the null space's, and the smoothest that the kernel can make.

    A thin-plate spline is ``polynomial(x) + sum_j delta[j] * kernel(|x - knot[j]|)``,
    where delta is orthogonal to every such polynomial. Its roughness is ``delta' K delta``.
    """

    def __init__(
        self, X: FloatArray, coordinates: Coordinates, size: int, order: int
    ) -> None:
        self._coordinates, self._order = coordinates, order
        knots, counts = coordinates(X), np.ones(len(X))
        n_axes = knots.shape[1]
        n_knots = _KNOTS_PER_FUNCTION[n_axes] * max(size, 100)
        n_knots = min(n_knots, max(ALL_KNOTS_UP_TO, size))
        if n_axes and len(knots) > max(ALL_KNOTS_UP_TO, n_knots):
            # Weighted by their counts, these give nearly the eigenvectors of all points.
            knots, counts = cell_centres(knots, n_knots)
            if n_axes == 3:
                # Most of a volume is thinly filled. With their full weight, the crowded
                # cells leave the error on normal data 7% above mgcv's.
                counts **= 0.75
        self._knots, self._root_counts = knots, np.sqrt(counts / counts.mean())[:, None]
        self.lambda_unit = _kernel_constant(n_axes, order)

        # The square of a column with two values, for one, adds nothing.
        polynomials = monomials(knots.T, order - 1)
        errors = rounding_error(0) * np.linalg.norm(polynomials[1:], axis=1)
        self._terms = _independent_terms(knots, order - 1, errors)
        self.plane_size = int(np.count_nonzero(self._terms <= n_axes))
        self._deltas = np.empty((len(knots), 0))
        if size > len(self._terms):
            self._deltas = self._smoothest_deltas(polynomials[self._terms].T, size)
        self.size = len(self._terms) + self._deltas.shape[1]

    def null_space(self) -> FloatArray:
        """Return the coefficients of the polynomial's terms."""
        return np.eye(self.size, len(self._terms))

    def penalized(self) -> FloatArray:
        """Return the coefficients of the other functions."""
        return np.eye(self.size)[:, len(self._terms) :]

    def function(self, coefficients: FloatArray) -> _Surfaces:
        """Return the splines with these columns of coefficients."""
        polynomial, others = np.vsplit(coefficients, [len(self._terms)])
        n_used = len(self._knots) if others.any() else 0
        knots, deltas = self._knots[:n_used], self._deltas[:n_used] @ others
        return _Surfaces(
            self._coordinates, self._order, self._terms, polynomial, knots, deltas
        )

    def evaluate_at_knots(self, coefficients: FloatArray) -> FloatArray:
        """Return the values of `function` at the knots."""
        return self.function(coefficients).at(self._knots)

    # Without kernel coefficients `function` skips the kernel, and it has no faster form.
    build_plane = build_norm_equivalent = function

    def triangle(self, rows: PooledRows) -> FloatArray:
        """Return R of the QR decomposition of ``sqrt(W) [B, y]``."""
        mixing = unmixing = np.eye(self.size)
        if len(self._knots) < len(rows.y):
            # Mixed to be orthonormal over the knots, the functions are nearly so over
            # the rows, which makes the fast normal equations accurate.
            at_knots = self.evaluate_at_knots(mixing)
            unmixing = np.linalg.qr(self._root_counts * at_knots, mode="r")
            mixing = np.linalg.inv(unmixing)
        R = rows.triangle(self.function(mixing), self.size, MAX_CONDITION)
        return np.column_stack([R[:, :-1] @ unmixing, R[:, -1]])

    def _smoothest_deltas(self, polynomials: FloatArray, size: int) -> FloatArray:
        """Return columns of delta whose roughness matrix is the identity."""
        K = _kernel(self._knots, self._knots, self._order)
        K *= self._root_counts * self._root_counts.T
        eigenvalues, U = _leading_eigenvectors(K, size)
        U *= self._root_counts
        Z = np.linalg.qr(U.T @ polynomials, mode="complete").Q[:, len(self._terms) :]
        roughness, V = np.linalg.eigh(Z.T * eigenvalues @ Z)
        real = roughness > _UNRESOLVED * np.abs(eigenvalues).max()
        return U @ (Z @ (V[:, real] / np.sqrt(roughness[real])))


@dataclass(frozen=True)
class _Surfaces:
    """Thin-plate splines, with a column of coefficients for each."""

    coordinates: Coordinates
    order: int
    terms: IntArray
    polynomial: FloatArray
    knots: FloatArray
    deltas: FloatArray

    def __call__(self, X: FloatArray) -> FloatArray:
        return self.at(self.coordinates(X))

    def at(self, points: FloatArray) -> FloatArray:
        """Evaluate the splines at points that are already centred and scaled."""
        values = monomials(points.T, self.order - 1)[self.terms].T @ self.polynomial
        if len(self.knots):
            for rows in row_blocks(len(points), len(self.knots)):
                values[rows] += (
                    _kernel(points[rows], self.knots, self.order) @ self.deltas
                )
        return values


def _kernel(points: FloatArray, knots: FloatArray, order: int) -> FloatArray:
    """Return r^(2 order - d), times log r^2 if d is 2, with the sign of a roughness."""
    n_axes = points.shape[1]
    power = 2 * order - n_axes
    if (n_axes, order) == (1, 2):
        # Beyond the knots the square and cubic terms cancel in the sum. Leaving them
        # out keeps the extrapolation exactly linear, however far it goes.
        inside = np.clip(points, knots.min(), knots.max())
        r = np.abs(inside - knots.T)
        return (r + 3 * np.abs(points - inside)) * r * r
    squared = cdist(points, knots, "sqeuclidean")
    if n_axes == 2:
        values = squared + np.finfo(np.float64).tiny  # So that 0 log 0 is 0.
        np.log(values, out=values)
    else:
        values = np.sqrt(squared)
    for _ in range(power // 2):
        values *= squared
    return values if power // 2 == 1 else np.negative(values, out=values)


def _kernel_constant(d: int, m: int) -> float:
    """Return the factor that `_kernel` leaves out, for d predictors and order m."""
    if d % 2:
        return abs(gamma(d / 2 - m)) / (4**m * np.pi ** (d / 2) * factorial(m - 1))
    return 1 / (4**m * np.pi ** (d / 2) * factorial(m - 1) * factorial(m - d // 2))


def _leading_eigenvectors(K: FloatArray, size: int) -> tuple[FloatArray, FloatArray]:
    """Return the ``size`` eigenvalues of largest magnitude, and their vectors."""
    if len(K) > max(5 * size, 200):
        # Lanczos iteration finds a few for a fraction of the cost of all.
        start = np.random.default_rng(0).normal(size=len(K))
        eigenvalues, vectors = eigsh(K, size + 5, v0=start)
    else:
        eigenvalues, vectors = np.linalg.eigh(K)
    # A grid's symmetry makes equal eigenvalues. Keep all of a tie, or rounding would
    # decide which way the surface may bend.
    magnitudes = np.abs(eigenvalues)
    kept = magnitudes >= np.sort(magnitudes)[-min(size, len(K))] * (1 - 1e-6)
    return eigenvalues[kept], vectors[:, kept]
