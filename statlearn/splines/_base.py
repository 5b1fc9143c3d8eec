"""What the smoothing spline and the thin-plate spline share: all but the basis."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from statlearn._core.arrays import FloatArray
from statlearn._core.inference import left_out_predictions
from statlearn._core.messages import warn_caller
from statlearn._core.paths import LeaveOneOutPathModel
from statlearn._core.precision import ROUNDING, merge_ties
from statlearn._core.settings import check_number, check_option
from statlearn._core.smoother import LinearSmoother
from statlearn.splines._cubic_basis import CubicBasis
from statlearn.splines._fitted_spline import FittedSpline
from statlearn.splines._knots import are_correlated
from statlearn.splines._pooling import pool_rows
from statlearn.splines._selection import choose_lambda
from statlearn.splines._solver import Basis, PenalizedSolver

#: The decomposition's time grows with the cube of the number of basis functions.
MAX_BASIS_SIZE = 4000
#: A lambda that was chosen with every row flatters leave-one-out: by 8% at 20 rows, and by
#: about 1% at this many.
FEWEST_ROWS_TO_HOLD_LAMBDA = 200


class PenalizedSpline(LeaveOneOutPathModel, LinearSmoother):
    """Base of the splines: least squares plus a penalty on roughness."""

    path_params = ("df",)
    df: float | None
    criterion: str
    #: Whether a fit that chooses its own df is shrunk where it is poorly determined.
    _shrinks_to_plane = True

    @abstractmethod
    def _prepare(self) -> tuple[int, int, str]:
        """Check the pooled rows; return the least and most df, and why it is the most."""

    @abstractmethod
    def _solver_for(self, df: float | None) -> PenalizedSolver:
        """Return a solver on a basis that suits this df, or a choice of df."""

    @abstractmethod
    def _build_basis(self, key: Any) -> Basis:
        """Return the basis that `_solver` asks for by this key."""

    def _fit(self, X: FloatArray, y: FloatArray, weights: FloatArray) -> None:
        check_option("criterion", self.criterion, ("gcv", "reml"))
        self._criterion = self.criterion
        X = np.column_stack(list(map(merge_ties, X.T, self._epsilon, strict=True)))
        self._rows = rows = pool_rows(X, y, weights)
        self._solvers: dict[Hashable, PenalizedSolver] = {}
        self._df_limits = self._prepare()

        [(_, solver, lambdas)] = self._solve([self.df])
        self._spline = spline = self._build_spline(self.df, solver, lambdas)
        self._residual_df = spline.residual_df
        self._y_offset, self._y_scale = rows.y_offset, rows.y_scale
        self._weight_scale = rows.weight_scale
        y_unit = float(rows.y_scale * np.sqrt(rows.weight_scale))
        self.df_ = float(solver.df(lambdas)[0])
        self.sigma_ = y_unit * float(np.sqrt(spline.noise_variance))
        self.gcv_ = y_unit * y_unit * float(solver.gcv(lambdas)[0])
        self.smoothing_ = float(lambdas[0])
        if 0 < self.smoothing_ < np.inf:
            self.smoothing_ *= float(rows.weight_scale) * solver.basis.lambda_unit
        self.n_basis_ = solver.size

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {
            name: state[name] for name in state if name not in {"_rows", "_solvers"}
        }

    def _build_spline(
        self, df: float | None, solver: PenalizedSolver, lambdas: FloatArray
    ) -> FittedSpline:
        shrinks_to_plane = df is None and self._shrinks_to_plane
        return FittedSpline(solver, self._rows, lambdas, shrinks_to_plane)

    def _predict(self, X: FloatArray) -> FloatArray:
        return self._in_units_of_y(self._spline.predict(X))

    def _unit_variance(self, X: FloatArray) -> FloatArray:
        return self._spline.compute_variance(X) / self._weight_scale

    def _compute_leverage(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        return weights / self._weight_scale * self._spline.compute_spline_variance(X)

    def _residual_traces(self) -> tuple[float, float]:
        return self._spline.residual_trace, self._spline.residual_trace

    def _check_path(
        self, param: str, values: Any, method: str = "predict"
    ) -> list[Any]:
        checked = super()._check_path(param, values, method)
        _ = self._training  # On a copy, this raises the error that says to refit.
        return checked

    def _predict_path(
        self, X: FloatArray, values: list[Any], method: str
    ) -> FloatArray:
        predictions = np.empty((len(values), len(X)))
        for positions, solver, lambdas in self._solve(values):
            if values[positions[0]] is None:
                spline = self._build_spline(None, solver, lambdas)
                predictions[positions] = spline.predict(X)
            else:
                predictions[positions] = solver.function(lambdas)(X).T
        return self._in_units_of_y(predictions)

    def _leave_one_out_path(self, values: list[Any], method: str) -> FloatArray | None:
        if None in values and self._rows.n_rows < FEWEST_ROWS_TO_HOLD_LAMBDA:
            return None
        table, y, weights, _ = self._training
        X, y = table.data, (y - self._y_offset) / self._y_scale
        weights = weights / self._weight_scale
        predictions = np.empty((len(values), len(y)))
        for positions, solver, lambdas in self._solve(values):
            fitted = solver.function(lambdas)(X).T
            variance = solver.unit_variance(X, lambdas).T
            left_out = left_out_predictions(y, fitted, weights * variance)
            if left_out is None:
                return None
            if values[positions[0]] is None and (
                shrinkage := self._build_spline(None, solver, lambdas).shrinkage
            ):
                shrinkage.shrink_left_out_predictions(
                    X, y, weights, left_out[0], variance[0]
                )
            predictions[positions] = left_out
        return self._in_units_of_y(predictions)

    def _df_path(self, values: list[Any]) -> FloatArray:
        df = np.empty(len(values))
        for positions, solver, lambdas in self._solve(values):
            df[positions] = solver.df(lambdas)
        return df

    def _in_units_of_y(self, values: FloatArray) -> FloatArray:
        return values * self._y_scale + self._y_offset

    def _solve(
        self, values: list[Any]
    ) -> list[tuple[list[int], PenalizedSolver, FloatArray]]:
        """Group values of df by solver, as (positions, solver, lambdas)."""
        groups: dict[PenalizedSolver, dict[int, float]] = {}
        solved = []
        for position, value in enumerate(values):
            if value is None:
                choice = choose_lambda(self._solver_for(None), self._criterion)
                solved.append(([position], *choice))
            else:
                df = self._check_df(value)
                groups.setdefault(self._solver_for(df).accurate_at(df), {})[
                    position
                ] = df
        for solver, group in groups.items():
            lambdas = solver.lambdas_for(np.array(list(group.values())))
            solved.append((list(group), solver, lambdas))
        return solved

    def _solver(self, key: Hashable) -> PenalizedSolver:
        if key not in self._solvers:
            self._solvers[key] = PenalizedSolver(self._build_basis(key), self._rows)
        return self._solvers[key]

    def _cubic_basis(
        self, knots: FloatArray, column: int = 0, unit: float = 1
    ) -> Basis:
        offsets = np.abs(knots - knots[len(knots) // 2])
        if (
            len(knots) > 2
            and np.sort(offsets)[len(knots) // 2] < ROUNDING * offsets.max()
        ):
            raise self._stray_error(column, knots[offsets.argmax()])
        return CubicBasis(knots, column, unit)

    def _stray_error(self, column: int, value: float) -> ValueError:
        return ValueError(
            f"Column {self._names[column]!r} of X has a value, {value:g}, too far from the "
            "rest to fit them together. Drop such rows if they mark gaps, or else take "
            "the column's logarithm."
        )

    def _has_correlated_residuals(
        self, solver: PenalizedSolver, points: FloatArray
    ) -> bool:
        """Tell if, even without a penalty, neighbouring residuals are correlated."""
        rows, fit = self._rows, solver.unpenalized_function()
        if len(points) <= solver.size or not points.size:
            return False
        if points.shape[1] == 1:
            residuals = rows.residuals(fit)
            first, second = residuals[:-1], residuals[1:]
        else:
            # As mgcv's k.check does, pair some of the points with their nearest.
            some = np.random.default_rng(0).permutation(len(points))[:500]
            residuals = rows.residuals(fit, some)
            _, pairs = KDTree(points[some]).query(points[some], k=2)
            first, second = residuals[np.unique(np.sort(pairs), axis=0).T]
        return are_correlated(first, second, rows.weights @ rows.y**2 / len(rows.y))

    def _warn_of_residual_correlation(self, size: int, advice: str) -> None:
        warn_caller(
            "Neighbouring residuals are correlated. Either the data have detail that "
            f"is too fine for {size:,} basis functions ({advice}), or the noise is "
            "autocorrelated, which makes the fit too rough and its intervals too narrow "
            "(set df yourself)."
        )

    def _check_df(self, value: Any) -> float:
        least, most, reason = self._df_limits
        df = check_number("df", value, 1)
        # The slack lets through the ends of a range that was computed, as by geomspace.
        if not least - 1e-9 <= df <= most + 1e-9:
            hint = " With order=2, fewer are possible." if df < least > 4 else ""
            raise ValueError(
                f"df must be from {least} (no bending) to {most} ({reason}), "
                f"or None to choose it from the data; got {value}.{hint}"
            )
        return round(df) if abs(df - round(df)) < 1e-9 else df
