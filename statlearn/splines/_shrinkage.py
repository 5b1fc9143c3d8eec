"""Shrink a spline towards the least-squares plane where the data don't determine it.

Beyond the data and across wide gaps, a spline continues the slope or curvature of the
nearest rows, noise included, and can be orders of magnitude off. There the prediction
is a weighted average of the spline and the plane (a line, with one predictor).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statlearn._core.arrays import FloatArray
from statlearn.splines._pooling import PooledRows
from statlearn.splines._solver import Function, PenalizedSolver

#: A departure from the plane is kept up to this many times the largest at the knots. So
#: most predictions need no variance, which costs more than the fit.
MAX_DEPARTURE_RATIO = 1.5
#: That is void if its sum of squares is under this many noise variances, as between
#: tight clusters of x, and above that it is discounted as in James and Stein's estimator.
INSIGNIFICANT_CHI_SQUARE = 9
#: In any case, a departure of this many of the plane's residual SDs is kept.
NEGLIGIBLE_DEPARTURE = 0.5
#: Over one range width beyond the data, the limit on the standard error rises by this
#: many times itself. On ordinary data, that leaves a linear extrapolation as it is.
LINEAR_EXTRAPOLATION_TOLERANCE = 5


@dataclass(frozen=True)
class PlaneShrinkage:
    """The plane, and the limits beyond which a spline is shrunk towards it.

    Values are in the units of `PooledRows`, and variances are relative to the noise's.
    """

    plane: Function
    #: Functions whose sum of squares is the plane's variance.
    plane_components: Function
    max_departure: float
    #: The variance of y about the plane, which is the limit within the range of X.
    max_variance: float
    noise_variance: float
    #: The centre and the width of the range of each column of X.
    centres: FloatArray
    widths: FloatArray
    extrapolation_tolerance: float

    @classmethod
    def from_fit(
        cls,
        solver: PenalizedSolver,
        rows: PooledRows,
        coefficients: FloatArray,
        noise_variance: float,
    ) -> Self:
        """Derive the limits from a fit that is more flexible than the plane."""
        components, effects = solver.fit_plane()
        plane, size = components @ effects, len(effects)
        # A row's mean variance keeps the limits from depending on the largest weights.
        row_variance = rows.counts @ (rows.counts / rows.weights) / rows.n_rows
        # A quadratic null space soon diverges, so it gets neither allowance.
        max_departure = tolerance = 0.0
        if solver.min_df == size:
            departure = coefficients - plane
            max_departure = _compute_max_departure(solver, departure, noise_variance)
            tolerance = LINEAR_EXTRAPOLATION_TOLERANCE
        plane_variance = solver.rss(plane) / (rows.n_rows - size)
        negligible = NEGLIGIBLE_DEPARTURE * np.sqrt(plane_variance * row_variance)
        lower, upper = np.array([(x.min(), x.max()) for x in rows.X.T]).T
        return cls(
            solver.basis.build_plane(plane[:, None]),
            solver.basis.build_plane(components),
            max(max_departure, negligible),
            row_variance * max(plane_variance / noise_variance, 1),
            noise_variance,
            (lower + upper) / 2,
            np.where(upper > lower, upper - lower, np.inf),
            tolerance,
        )

    def shrink_predictions(
        self, X: FloatArray, fit: FloatArray, compute_variance: Function
    ) -> None:
        """Shrink the spline's values at X, in place."""
        departure = fit - self.plane(X)[:, 0]
        rows = np.flatnonzero(np.abs(departure) > self.max_departure)
        if len(rows):
            weight = self._compute_weight(
                X[rows], departure[rows], compute_variance(X[rows])
            )
            fit[rows] -= (1 - weight) * departure[rows]

    def adjust_variance(
        self, X: FloatArray, variance: FloatArray, spline: Function
    ) -> None:
        """Replace the spline's variance at X by that of the average, in place.

        As in model averaging, it is the weighted mean of the two fits' variances plus
        the variance between the fits.
        """
        rows = np.flatnonzero(variance > self.max_variance)
        X = X[rows]
        departure = (spline(X) - self.plane(X))[:, 0]
        weight = self._compute_weight(X, departure, variance[rows])
        between = weight * departure**2 / self.noise_variance
        variance[rows] *= weight
        variance[rows] += (1 - weight) * (self._compute_plane_variance(X) + between)

    def shrink_left_out_predictions(
        self,
        X: FloatArray,
        y: FloatArray,
        weights: FloatArray,
        left_out: FloatArray,
        variance: FloatArray,
    ) -> None:
        """Shrink leave-one-out predictions in place, given the full fit's variance.

        The limits stay those of the full fit, as lambda does.
        """
        variance = variance / (1 - weights * variance)
        rows = np.flatnonzero(variance > self.max_variance)
        X, y = X[rows], y[rows]
        plane_leverage = weights[rows] * self._compute_plane_variance(X)
        plane = y - (y - self.plane(X)[:, 0]) / (1 - plane_leverage)
        departure = left_out[rows] - plane
        weight = self._compute_weight(X, departure, variance[rows])
        left_out[rows] -= (1 - weight) * departure

    def _compute_plane_variance(self, X: FloatArray) -> FloatArray:
        return np.square(self.plane_components(X)).sum(axis=1)

    def _compute_weight(
        self, X: FloatArray, departure: FloatArray, variance: FloatArray
    ) -> FloatArray:
        """Return the spline's weight in the average, which is continuous in X."""
        widths_beyond = (
            (np.abs(X - self.centres) / self.widths - 0.5).max(axis=1).clip(0, 1)
        )
        limit = (
            self.max_variance * (1 + self.extrapolation_tolerance * widths_beyond) ** 2
        )
        return np.maximum(
            limit / np.maximum(variance, limit),
            self.max_departure / np.maximum(np.abs(departure), self.max_departure),
        )


def _compute_max_departure(
    solver: PenalizedSolver, departure: FloatArray, noise_variance: float
) -> float:
    """Return how much to keep at any variance, given the departure's coefficients."""
    chi_square = solver.compute_sum_of_squares(departure) / noise_variance
    discount = INSIGNIFICANT_CHI_SQUARE / max(chi_square, INSIGNIFICANT_CHI_SQUARE)
    largest = np.abs(solver.basis.evaluate_at_knots(departure[:, None])).max()
    return MAX_DEPARTURE_RATIO * (1 - discount) * largest
