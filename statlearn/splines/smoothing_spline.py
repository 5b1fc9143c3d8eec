"""The cubic smoothing spline."""

from typing import Any

from statlearn._core.precision import varies
from statlearn.splines import _knots
from statlearn.splines._base import MAX_BASIS_SIZE, PenalizedSpline
from statlearn.splines._solver import Basis, PenalizedSolver
from statlearn.splines._thin_plate_basis import Coordinates, ThinPlateBasis

# For a given df, these numbers of knots match a knot at every x.
_ALL_KNOTS_UP_TO = 400
_KNOTS_PER_DF = 3
_FEWEST_KNOTS = 80


class SmoothingSpline(PenalizedSpline):
    r"""A smooth curve through one predictor, like R's `smooth.spline`.

    Parameters
    ----------
    df : float, optional
        The degrees of freedom, from 2 (the least-squares line) up to the number of
        distinct x (interpolation), and at most 4,000. By default `criterion` chooses.
    criterion : {"reml", "gcv"}, default="reml"
        How to choose the smoothness: by restricted maximum likelihood, or by generalised
        cross-validation, which varies more from sample to sample.

    Attributes
    ----------
    df_ : float
        The trace of the smoother matrix, the intercept included.
    smoothing_ : float
        The penalty's weight $\lambda$, in the units of x: infinite for the line and 0
        for interpolation.
    sigma_ : float
        The estimated standard deviation of the noise in a row of weight 1, from
        RSS / (n - df). It is NaN if the curve passes through every row.
    gcv_ : float
        The score n RSS / (n - df)^2, an estimate of the test mean squared error.
    n_basis_ : int
        The number of knots used.
    n_features_in_ : int
        Always 1.
    feature_names_in_ : ndarray of shape (1,)
        The predictor's name, if `X` was a DataFrame with a text column name.

    See Also
    --------
    ThinPlateSpline : The same idea for up to three predictors.
    textbook.smoothing_spline, textbook.reml, textbook.gcv

    Notes
    -----
    The curve minimises

    $$\sum_i w_i (y_i - f(x_i))^2 + \lambda \int f''(x)^2 \, dx.$$

    The solution is a natural cubic spline: cubic between its knots, and straight beyond
    them. With a given `df`, the fit is that of `all.knots = TRUE` in R.

    When the criterion chooses, the knots are 50 to 200 quantiles of the distinct x, as
    in R. They are doubled, up to 2,000, while that catches finer detail in the residuals.
    A warning says if neighbouring residuals are still correlated. A cycle of under seven
    rows may pass for noise.

    The chosen df is below 0.9 n. REML takes its lowest score there, unless that fit
    misses a short cycle and another has under half its GCV score. GCV takes its lowest
    local minimum, or REML's choice if it has none.

    Across wide gaps and far beyond the data, a chosen curve is shrunk towards the
    least-squares line. Where its standard error $s$ exceeds a limit $\tau$, its departure
    from the line is multiplied by $\tau^2 / s^2$. The limit is the line's residual
    standard deviation within the range of x, and rises to six times that at one range
    width beyond it. A significant departure is kept up to 1.5 times its largest at the
    knots. The standard error of a shrunk prediction is that of a weighted average of the
    two fits, and includes their disagreement. For the spline alone, give `df=model.df_`.

    Standard errors are Bayesian (Wahba, 1983), and assume independent noise. Confidence
    intervals cover f at about their level on average over the data: less at sharp peaks,
    and more elsewhere.

    A pickle or copy holds no training rows, so it must be refitted before it can give a
    path. It does hold the curve, whose knots are values of x. If every x is a knot, as
    with up to 50 distinct x or a given `df` on up to 400, the curve and $\lambda$ also
    determine the mean y at each: don't share such a model if the rows are confidential.

    Examples
    --------
    >>> import statlearn as sl
    >>> wage = sl.datasets.load_wage()
    >>> model = sl.SmoothingSpline().fit(wage[["age"]], wage["wage"])
    >>> round(model.df_, 1)
    7.0
    >>> model.predict_path(wage[["age"]].head(3), "df", [2, 16]).round()
    array([[ 94.,  99., 114.],
           [ 59.,  83., 121.]])
    """

    def __init__(self, df: float | None = None, criterion: str = "reml") -> None:
        self.df = df
        self.criterion = criterion

    def _prepare(self) -> tuple[int, int, str]:
        n_distinct, n_columns = self._rows.X.shape
        if n_columns > 1:
            raise ValueError(
                f"SmoothingSpline takes one predictor, but X has {n_columns} columns. "
                "ThinPlateSpline takes up to three, and Loess up to four."
            )
        if not varies(self._rows.X[0, 0], self._rows.X[-1, 0], self._epsilon[0]):
            return 1, 1, "x is constant"
        if n_distinct > MAX_BASIS_SIZE:
            return 2, MAX_BASIS_SIZE, "the limit on the number of knots"
        return 2, n_distinct, "the number of distinct x"

    def _solver_for(self, df: float | None) -> PenalizedSolver:
        rows, n_distinct = self._rows, len(self._rows.X)
        if self._df_limits[1] == 1:
            return self._solver(None)
        if df is not None:
            return self._solver(
                (_knots.knots_like_all, _number_of_knots(df, n_distinct))
            )
        count = _knots.usual_number_of_knots(n_distinct)
        solver = self._solver((_knots.quantile_knots, count))
        if self._has_correlated_residuals(solver, rows.X):
            count = _knots.number_of_knots_for_detail(rows, count, MAX_BASIS_SIZE // 2)
            solver = self._solver((_knots.quantile_knots, count))
            if self._has_correlated_residuals(solver, rows.X):
                self._warn_of_residual_correlation(solver.size, "set a larger df")
        return solver

    def _build_basis(self, key: Any) -> Basis:
        rows = self._rows
        if key is None:  # Only the mean is left, which this basis can hold.
            no_columns = Coordinates(
                rows.X, rows.counts, self._epsilon, standardize=True
            )
            return ThinPlateBasis(rows.X, no_columns, size=1, order=2)
        place_knots, count = key
        return self._cubic_basis(place_knots(rows.X[:, 0], count))


def _number_of_knots(df: float, n_distinct: int) -> int:
    """Return enough knots for a given df, from a few sizes that a path can share."""
    count = _FEWEST_KNOTS
    if n_distinct <= _ALL_KNOTS_UP_TO:
        return count if df <= 10 and n_distinct > 1.5 * count else n_distinct
    while count < _KNOTS_PER_DF * df:
        count *= 2
    return min(count, n_distinct, MAX_BASIS_SIZE)
