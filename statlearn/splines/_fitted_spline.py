"""One fit of a spline, which predicts and gives variances without the training rows."""

from functools import cached_property
from typing import Any

import numpy as np

from statlearn._core.arrays import FloatArray, row_blocks
from statlearn.splines._pooling import PooledRows
from statlearn.splines._shrinkage import PlaneShrinkage
from statlearn.splines._solver import Function, PenalizedSolver


class FittedSpline:
    """The fit at one lambda (an array of one), in the units of `PooledRows`."""

    def __init__(
        self,
        solver: PenalizedSolver,
        rows: PooledRows,
        lambdas: FloatArray,
        shrinks_to_plane: bool,
    ) -> None:
        self._solver, self._lambdas, self._size = solver, lambdas, solver.size
        coefficients = solver.coefficients(lambdas)
        self._function = solver.basis.function(coefficients)
        self.residual_df = solver.residual_df(lambdas)[0]
        self.residual_trace = solver.residual_trace(lambdas[0])
        rss = solver.rss(coefficients[:, 0])
        self.noise_variance = rss / (self.residual_df or np.nan)
        self.shrinkage = None
        is_curved = solver.df(lambdas)[0] > solver.basis.plane_size
        if shrinks_to_plane and is_curved and self.noise_variance > 0:
            self.shrinkage = PlaneShrinkage.from_fit(
                solver, rows, coefficients[:, 0], self.noise_variance
            )

    def __getstate__(self) -> dict[str, Any]:
        # The solver holds a rotation of y, which with a knot at every x is all of y.
        state = vars(self) | {"_variance_components": self._variance_components}
        return state | {"_solver": None}

    def predict(self, X: FloatArray) -> FloatArray:
        """Return the prediction at each row."""
        fit = self._function(X)[:, 0]
        if self.shrinkage:
            for rows in row_blocks(len(X), X.shape[1] + 3):
                self.shrinkage.shrink_predictions(
                    X[rows], fit[rows], self.compute_spline_variance
                )
        return fit

    def compute_variance(self, X: FloatArray) -> FloatArray:
        """Return the variance of each prediction, relative to the noise's."""
        variance = self.compute_spline_variance(X)
        if self.shrinkage:
            self.shrinkage.adjust_variance(X, variance, self._function)
        return variance

    def compute_spline_variance(self, X: FloatArray) -> FloatArray:
        """Return the relative Bayesian variance of the spline, before any shrinkage."""
        variance = np.empty(len(X))
        for rows in row_blocks(len(X), self._size, min_rows=1024):
            components = self._variance_components(X[rows])
            variance[rows] = np.vecdot(components, components)
        return variance

    @cached_property
    def _variance_components(self) -> Function:
        return self._solver.build_variance_components(self._lambdas)
