"""Natural cubic splines in one predictor, written in B-splines."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PPoly
from scipy.linalg import lapack

from statlearn._core.arrays import FloatArray, IntArray, row_blocks
from statlearn._core.linalg import cholesky_factor
from statlearn.splines._pooling import PooledRows

#: The normal equations square the condition number; up to here 7 digits are left.
MAX_CONDITION = 3e4


class CubicBasis:
    """The natural cubic splines on these knots, as functions of one column of X.

    On m knots there are m + 2 B-splines. Their coefficients, plotted against the
    averages of three successive knots, form the control polygon, which the curve
    follows. The spline is natural (straight beyond its ends) if that polygon has no
    corner at its second and its last but one vertex, which leaves m free coefficients.
    """

    plane_size = 2

    def __init__(self, knots: FloatArray, column: int = 0, unit: float = 1) -> None:
        m = len(knots)
        self._column, self._origin = column, float(knots[m // 2])
        self._scale = float(knots[3 * m // 4] - knots[(m - 1) // 4])
        length = self._scale / float(unit)
        self.lambda_unit = length * length * length
        self._knots = knots = (knots - self._origin) / self._scale
        self._padded = t = np.concatenate([knots[[0, 0]], knots, knots[[-1, -1]]])
        self.n_bsplines = m + 2
        self._free = np.r_[0, 2:m, m + 1]
        self._corners = corners = ((t[:-2] + t[1:-1] + t[2:]) / 3)[self._free]
        self._end_shares = (
            (knots[1] - knots[0]) / 3 / (corners[1] - corners[0]),
            (knots[-1] - knots[-2]) / 3 / (corners[-1] - corners[-2]),
        )

    def null_space(self) -> FloatArray:
        """Return the coefficients of 1 and x."""
        return np.column_stack([np.ones(len(self._knots)), self._corners])

    def penalized(self) -> FloatArray:
        """Return the coefficients of splines whose second derivatives are orthonormal."""
        corners, gaps = self._corners, np.diff(self._knots)
        if len(corners) == 2:
            return np.empty((2, 0))
        # A second derivative of 1 at one knot, and 0 at the rest, is one corner of the
        # polygon. Each is hinged outwards, so that far knots don't swamp the middle ones.
        spans = gaps[:-1] + gaps[1:]
        turns = np.where(corners[1:-1] < 0, -0.5, 0.5) * spans
        hinges = np.maximum((corners - corners[1:-1, None]) * turns[:, None], 0)
        # The second derivative is linear between knots, so its integrated square is a
        # tridiagonal form, which its Cholesky factor turns into a plain sum of squares.
        factor, _ = lapack.dpbtrf([spans / 3, gaps[1:] / 6], lower=1)
        return lapack.dtbtrs(factor, hinges, uplo="L")[0].T

    def function(self, coefficients: FloatArray) -> _Curves:
        """Return the splines with these columns of coefficients."""
        # Differencing a spline's coefficients gives those of its derivative.
        t, c = self._padded[:, None], self.bspline_coefficients(coefficients)
        sides = 3 * (c[1:] - c[:-1]) / (t[3:] - t[:-3])
        before, after = t[2:-2] - t[1:-3], t[3:-1] - t[2:-2]  # The gaps by each knot.
        slopes = (after * sides[:-1] + before * sides[1:]) / (before + after)
        curvatures = 2 * (sides[1:] - sides[:-1]) / (before + after)
        values = c[1:-1] - slopes * (after - before) / 3
        values += curvatures * before * after / 6

        # Taylor's expansion at each knot, with a straight piece beyond each end.
        pieces = np.zeros((4, len(values) + 1, c.shape[1]))
        pieces[0, 1:-1] = (curvatures[1:] - curvatures[:-1]) / (6 * after[:-1])
        pieces[1, 1:-1] = curvatures[:-1] / 2
        pieces[2, 1:], pieces[2, 0] = slopes, slopes[0]
        pieces[3, 1:], pieces[3, 0] = values, values[0]
        return _Curves(self, pieces)

    def evaluate_at_knots(self, coefficients: FloatArray) -> FloatArray:
        """Return the values of `function` at the knots."""
        return self.function(coefficients).pieces[3, 1:]

    def build_plane(self, coefficients: FloatArray) -> _Lines:
        """Return the lines with these columns of coefficients."""
        # A line is its own control polygon. Central vertices have the least rounding.
        vertices = [(len(self._corners) - 1) // 4, len(self._corners) // 2]
        corners, (first, second) = self._corners[vertices], coefficients[vertices]
        slopes = (second - first) / (corners[1] - corners[0])
        return _Lines(self, second - slopes * corners[1], slopes)

    def build_norm_equivalent(self, coefficients: FloatArray) -> _Curves:
        """Return four piecewise cubics with the sum of squares of these splines."""
        # Cubics span four dimensions, so QR rotates all the others away in each interval.
        by_interval = self.function(coefficients).pieces.transpose(1, 2, 0)
        blocks = row_blocks(len(by_interval), by_interval[0].size)
        factors = np.vstack([np.linalg.qr(by_interval[b], mode="r") for b in blocks])
        return _Curves(self, np.ascontiguousarray(factors.transpose(2, 0, 1)))

    def coordinate(self, X: FloatArray) -> FloatArray:
        """Return the predictor on the scale of the knots."""
        return (X[:, self._column] - self._origin) / self._scale

    def triangle(self, rows: PooledRows) -> FloatArray:
        """Return R of the QR decomposition of ``sqrt(W) [B, y]``."""
        m = len(self._knots)
        gram, moments = self._normal_equations(rows)
        R = cholesky_factor(gram, MAX_CONDITION)
        if R is None:  # As with several stray x, or very unequal weights.
            return rows.triangle(self.function(np.eye(m)), m)
        triangle = np.zeros((m + 1, m + 1))
        triangle[:m, :m] = R
        triangle[:m, m], _ = lapack.dtrtrs(R, moments, trans=1)
        if len(rows.y) > m:
            # y'Wy - z'z would be quicker, but loses small residuals to cancellation.
            fit = self.function(lapack.dtrtrs(R, triangle[:m, m:])[0])
            triangle[m, m] = np.linalg.norm(rows.residuals(fit))
        return triangle

    def _normal_equations(self, pooled: PooledRows) -> tuple[FloatArray, FloatArray]:
        """Return B'WB and B'Wy. Each x touches only four B-splines."""
        x, n_intervals = self.coordinate(pooled.X), len(self._knots) - 1
        # For each interval, the products of its four B-splines, then of each with y.
        sums = np.zeros((4, 5, n_intervals))
        for rows in row_blocks(len(x), 6):
            # Sorted x fall in runs, one for each interval between knots.
            edges = np.searchsorted(x[rows], self._knots)
            edges[-1] = len(x[rows])
            counts = edges[1:] - edges[:-1]
            used = np.flatnonzero(counts)
            starts, interval = edges[used], np.repeat(used, counts[used])
            values = [*self._bsplines(x[rows], interval), pooled.y[rows]]
            block_sums = np.zeros((4, 5, len(used)))
            for a in range(4):
                weighted = pooled.weights[rows] * values[a]
                for b in range(a, 5):
                    np.add.reduceat(weighted * values[b], starts, out=block_sums[a, b])
            sums[:, :, used] += block_sums

        size = n_intervals + 3
        index = np.arange(4)[:, None] + np.arange(n_intervals)
        moments = np.bincount(index.ravel(), sums[:, 4].ravel())
        cells = index[:, None] * size + index
        upper = np.bincount(cells.ravel(), sums[:, :4].ravel()).reshape(size, size)
        gram = upper + upper.T - np.diag(upper.diagonal())
        return self._contract(self._contract(gram).T), self._contract(moments)

    def bsplines(self, x: FloatArray) -> tuple[IntArray, FloatArray]:
        """Return the first of the four B-splines at each x, and their values there."""
        knots, x = self._knots, (x - self._origin) / self._scale
        inside = x.clip(knots[0], knots[-1])
        # Among unsorted x, counting knots is several times as fast as searching them.
        passed = (inside >= knots[1:-1, None]).view(np.uint8)
        interval = passed.sum(axis=0, dtype=np.min_scalar_type(len(knots))).astype(
            np.intp
        )
        values = np.array(self._bsplines(inside, interval))
        if (
            beyond := x - inside
        ).any():  # There the two outer B-splines go straight on.
            below = 3 * np.minimum(beyond, 0) / (knots[1] - knots[0])
            above = 3 * np.maximum(beyond, 0) / (knots[-1] - knots[-2])
            values += [-below, below, -above, above]
        return interval, values

    def bspline_means(self, ordered: FloatArray) -> FloatArray:
        """Return each B-spline's mean over sorted values."""
        x, gaps = (ordered - self._origin) / self._scale, np.diff(self._knots)
        starts = np.append(0, x.searchsorted(self._knots[1:-1]))
        counts = np.diff(starts, append=len(x))
        u = (x - self._knots[:-1].repeat(counts)) / gaps.repeat(counts)
        powers = [np.add.reduceat(power, starts) for power in (u, u * u, u * u * u)]
        moments = np.array([counts, *powers]) * (counts > 0) / len(x)
        # To any cubic, an interval's values are the same as four with the right weights.
        nodes = np.linspace(0, 1, 4)
        weights = np.linalg.solve(np.vander(nodes, increasing=True).T, moments).ravel()
        interval = np.tile(np.arange(len(gaps)), 4)
        at = (self._knots[:-1] + nodes[:, None] * gaps).ravel()
        values = np.array(self._bsplines(at, interval)) * weights
        return np.bincount((interval + np.arange(4)[:, None]).ravel(), values.ravel())

    def _bsplines(self, x: FloatArray, interval: IntArray) -> list[FloatArray]:
        """Return the four B-splines that aren't zero at each x (de Boor's recurrence)."""
        left = [x - self._padded[2 - k :].take(interval) for k in range(3)]
        right = [self._padded[3 + k :].take(interval) - x for k in range(3)]
        values = [np.ones(len(x))]
        for degree in range(3):
            shares = [v / (right[k] + left[degree - k]) for k, v in enumerate(values)]
            values = [share * right[k] for k, share in enumerate(shares)]
            values.append(shares[-1] * left[0])
            for k in range(degree):
                values[k + 1] += shares[k] * left[degree - k]
        return values

    def bspline_coefficients(self, free: FloatArray) -> FloatArray:
        """Return all m + 2 coefficients from the m free ones."""
        first, last = self._end_shares
        second = (1 - first) * free[:1] + first * free[1:2]
        penultimate = (1 - last) * free[-1:] + last * free[-2:-1]
        return np.concatenate([free[:1], second, free[1:-1], penultimate, free[-1:]])

    def _contract(self, full: FloatArray) -> FloatArray:
        """Apply the transpose of `bspline_coefficients`."""
        first, last = self._end_shares
        free = full[self._free]
        free[:2] += np.multiply.outer([1 - first, first], full[1])
        free[-2:] += np.multiply.outer([last, 1 - last], full[-2])
        return free


@dataclass(frozen=True)
class _Lines:
    """Straight lines in the basis's coordinate."""

    basis: CubicBasis
    intercepts: FloatArray
    slopes: FloatArray

    def __call__(self, X: FloatArray) -> FloatArray:
        return self.basis.coordinate(X)[:, None] * self.slopes + self.intercepts


@dataclass(frozen=True)
class _Curves:
    """Splines as a cubic for each interval, which SciPy evaluates."""

    basis: CubicBasis
    pieces: FloatArray

    def __call__(self, X: FloatArray) -> FloatArray:
        curves = PPoly.construct_fast(self.pieces, self.basis._padded[1:-1])
        return curves(self.basis.coordinate(X))
