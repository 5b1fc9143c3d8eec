"""One weighted polynomial fit around each query point."""

from dataclasses import dataclass

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.linalg import triangular_factor
from statlearn._core.polynomials import monomials, polynomial_terms
from statlearn._core.precision import EPSILON
from statlearn.loess import _moments as moments
from statlearn.loess._moments import tricube

#: Normal equations are trusted while their estimated relative error stays below this.
MOMENT_TOLERANCE = 1e-8
#: A direction this much weaker than the strongest is not determined by the neighbours.
RANK_TOLERANCE = 1e-7
#: A pseudo-inverse that shrinks a value by less than this fraction leaves it exact.
SLACK = 1e-10
#: A ridge penalty may change a fitted value by this fraction.
RIDGE_TOLERANCE = 1e-3


def count_neighbors(n_rows: int, span: float) -> int:
    """Return how many rows a neighbourhood holds, its farthest one included."""
    return min(n_rows, int(n_rows * span + 1e-5))


@dataclass(frozen=True)
class LocalFits:
    """The leading coefficients of the polynomial in x - query, at each query."""

    queries: FloatArray
    radius: FloatArray
    degree: int
    estimates: FloatArray  # (n_queries, n_estimates): the value, the slopes...
    #: The rows of the inverse Gram matrix that give those estimates.
    inverse_rows: FloatArray  # (n_queries, n_estimates, n_terms)
    #: Whether the normal equations of every fit were well conditioned.
    is_regular: bool = True
    #: Whether a pseudo-inverse, within its slack, has shrunk some value towards zero.
    is_shrunk: bool = False

    def take(self, positions: IntArray) -> LocalFits:
        """Return some of the fits."""
        return LocalFits(
            self.queries[positions],
            self.radius[positions],
            self.degree,
            self.estimates[positions],
            self.inverse_rows[positions],
        )

    def operator(self, points: FloatArray, weights: FloatArray) -> FloatArray:
        """Return what each point's response is multiplied by in each estimate.

        The shape is (n_queries, n_estimates, n_points); the value is estimate 0.
        """
        offsets = points.T[:, None] - self.queries.T[:, :, None]
        terms = self.weigh_terms(offsets / self.radius[:, None], weights)
        return self.inverse_rows @ terms.transpose(1, 0, 2)

    def weigh_terms(self, offsets: FloatArray, weights: FloatArray) -> FloatArray:
        """Return each term times its row's local weight, given offsets in radii."""
        local_weights = weights * tricube(np.square(offsets).sum(axis=0))
        return monomials(offsets, self.degree, local_weights)

    def compute_covariance_bounds(self) -> FloatArray:
        """Return an upper bound on the covariance of each fit's estimates, if sigma is 1.

        The tricube is at most 1, so the inverse Gram matrix exceeds the covariance.
        """
        n_queries, n_estimates, n_terms = self.inverse_rows.shape
        n_fitted = min(n_estimates, n_terms)
        units = _compute_units(self.radius, self.queries.shape[1], n_fitted)
        bounds = np.zeros((n_queries, n_estimates, n_estimates))
        bounds[..., :n_fitted] = self.inverse_rows[..., :n_fitted] / units[:, None]
        return bounds


@dataclass(frozen=True)
class LocalRegression:
    """Training data and settings. A single predictor must be sorted."""

    points: FloatArray  # (n_rows, n_axes)
    response: FloatArray
    weights: FloatArray
    span: float
    degree: int
    #: Distances that differ by less than this differ only by rounding.
    rounding: float

    @property
    def n_neighbors(self) -> int:
        """The rank of the neighbour whose distance is the radius."""
        return count_neighbors(len(self.points), self.span)

    @property
    def widening(self) -> float:
        """How far a span above 1 stretches the radius beyond the farthest point."""
        return max(1.0, self.span) ** 0.5

    @property
    def n_terms(self) -> int:
        """The number of coefficients of each local polynomial."""
        return len(polynomial_terms(self.points.shape[1], self.degree))

    def radii(self, queries: FloatArray) -> FloatArray:
        """Return the radius of each query's neighbourhood."""
        if queries.shape[1] == 1:
            x = self.points[:, 0]
            distance = moments.line_radii(x, queries[:, 0], self.n_neighbors)
        else:
            distance = moments.cloud_radii(self.points, queries, self.n_neighbors)
        return self.widening * distance

    def fit(
        self,
        queries: FloatArray,
        n_estimates: int = 1,
        radius: FloatArray | None = None,
        slack: float = SLACK,
        ridge: float = 0,
    ) -> LocalFits:
        """Fit at each query. With one predictor, the queries must be sorted.

        Most fits are solved together from their normal equations. Those square the
        condition number, so any that is in doubt is fitted again from its rows.
        ``slack`` is explained in `_solve_rank_deficient`. A relative ``ridge`` penalty
        spares most of those refits, where approximate values at training rows will do.
        """
        n_queries, n_axes = queries.shape
        radius = self.radii(queries) if radius is None else radius.copy()
        level = self.response.mean()
        # A radius of zero, or overflow, gives NaN here, which the check below catches.
        with np.errstate(all="ignore"):
            sums = self._moments(queries, radius, self.response - level)
            gram, diagonal = sums.gram, np.arange(self.n_terms)
            if ridge:
                gram[:, diagonal, diagonal] += ridge * sums.magnitude**2
            inverse = np.full_like(gram, np.nan)
            invertible = np.linalg.slogdet(gram).sign > 0
            inverse[invertible] = np.linalg.inv(gram[invertible])
            coefficients = np.einsum("qab,qb->qa", inverse, sums.right_side)
            if ridge:
                pull = np.einsum("qa,qa->q", np.abs(inverse[:, 0]), sums.magnitude)
                is_accurate = ridge * pull * sums.magnitude[:, 0] < RIDGE_TOLERANCE
            else:
                error = EPSILON * np.einsum(
                    "qa,qab,qb->q", sums.magnitude, np.abs(inverse), sums.magnitude
                )
                is_accurate = error < MOMENT_TOLERANCE
        coefficients[:, 0] += level
        shrinkage = np.zeros(n_queries)
        for i in np.flatnonzero(~is_accurate):
            refit = self._fit_rows(queries[i], slack)
            radius[i], coefficients[i], inverse[i], shrinkage[i] = refit

        n_fitted = min(n_estimates, self.n_terms)
        units = _compute_units(radius, n_axes, n_fitted)
        estimates = np.zeros((n_queries, n_estimates))
        inverse_rows = np.zeros((n_queries, n_estimates, self.n_terms))
        estimates[:, :n_fitted] = coefficients[:, :n_fitted] / units
        inverse_rows[:, :n_fitted] = inverse[:, :n_fitted] / units[:, :, None]
        flags = bool(is_accurate.all()), bool(shrinkage.max() > SLACK)
        return LocalFits(queries, radius, self.degree, estimates, inverse_rows, *flags)

    def _moments(
        self, queries: FloatArray, radius: FloatArray, response: FloatArray
    ) -> moments.Moments:
        if queries.shape[1] == 1:
            x, x0 = self.points[:, 0], queries[:, 0]
            return moments.line_moments(
                x, response, self.weights, x0, radius, self.degree
            )
        return moments.cloud_moments(
            self.points, response, self.weights, queries, radius, self.degree
        )

    def _fit_rows(
        self, query: FloatArray, slack: float
    ) -> tuple[float, FloatArray, FloatArray, float]:
        """Fit at one query by QR; return the radius and `_solve_rank_deficient`."""
        offsets = self.points.T - query[:, None]
        distance = np.sqrt(np.square(offsets).sum(axis=0))
        radius = self._usable_radius(distance)
        inside = np.flatnonzero(distance < radius)
        closeness = tricube(np.square(distance[inside] / radius))
        root_weights = np.sqrt(self.weights[inside] * closeness)
        design = monomials(offsets[:, inside] / radius, self.degree, root_weights)
        system = np.vstack([design, root_weights * self.response[inside]])
        triangle = triangular_factor(lambda rows: system[:, rows], *system.T.shape)
        sizes = [
            len(polynomial_terms(len(query), power))
            for power in range(self.degree, -1, -1)
        ]
        return radius, *_solve_rank_deficient(triangle, sizes, slack)

    def _usable_radius(self, distance: FloatArray) -> float:
        """Return the radius, widened if ties or zero weights would leave it empty."""
        rank = self.n_neighbors - 1
        radius = self.widening * np.partition(distance, rank)[rank]
        nearest = distance[self.weights > 0].min()
        if nearest >= radius - self.rounding:
            farther = distance[distance > nearest + self.rounding]
            return farther.min() if len(farther) else 2 * nearest + 1
        # Points on the rim get no weight, even if rounding puts them just inside.
        return distance[distance >= radius - self.rounding].min(initial=radius)


def _compute_units(radius: FloatArray, n_axes: int, n_terms: int) -> FloatArray:
    """Return each radius to the degree of each of the first ``n_terms`` terms."""
    degrees = [len(term) for term in polynomial_terms(n_axes, 2)[:n_terms]]
    return radius[:, None] ** degrees


def _solve_rank_deficient(
    triangle: FloatArray, sizes: list[int], slack: float
) -> tuple[FloatArray, FloatArray, float]:
    """Solve by pseudo-inverse, given the QR triangle of [design, response].

    Returns the coefficients, the inverse Gram matrix and the value's shrinkage.

    If the neighbours don't determine the value at the query (a parabola through two
    distinct x, asked about a third), the pseudo-inverse shrinks that value towards
    zero. Where it would lose more than the fraction ``slack``, the degree is lowered:
    ``sizes`` lists the number of terms of each degree to try.
    """
    norms = np.linalg.norm(triangle[:, :-1], axis=0)
    norms[norms == 0] = 1
    for size in sizes:
        design = triangle[:, :size] / norms[:size]
        left, singular, right = np.linalg.svd(design, full_matrices=False)
        kept = singular > RANK_TOLERANCE * singular[0]
        if (shrinkage := 1 - np.square(right[kept, 0]).sum()) <= slack:
            break
    root_inverse = np.zeros((len(norms), kept.sum()))
    root_inverse[:size] = right[kept].T / singular[kept] / norms[:size, None]
    coefficients = root_inverse @ (left[:, kept].T @ triangle[:, -1])
    return coefficients, root_inverse @ root_inverse.T, shrinkage
