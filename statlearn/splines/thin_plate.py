"""The thin-plate regression spline."""

from math import comb
from typing import Any

from statlearn._core.settings import check_integer, check_option
from statlearn.splines._base import MAX_BASIS_SIZE, PenalizedSpline
from statlearn.splines._knots import knots_like_all
from statlearn.splines._selection import MAX_DF_SHARE
from statlearn.splines._solver import Basis, PenalizedSolver
from statlearn.splines._thin_plate_basis import Coordinates, ThinPlateBasis


class ThinPlateSpline(PenalizedSpline):
    r"""A smooth curve or surface in one to three predictors, like mgcv's `s()`.

    Parameters
    ----------
    df : float, optional
        The degrees of freedom, from those of the unpenalised polynomial (3 for a plane)
        up to the size of the basis. By default `criterion` chooses.
    criterion : {"reml", "gcv"}, default="reml"
        How to choose the smoothness: by restricted maximum likelihood, or by generalised
        cross-validation, which varies more from sample to sample.
    n_basis : int, default=100
        The number of basis functions, capped at the number of distinct points; the
        limit is 4,000. Raise it if `df_` comes close to it. To interpolate, set both
        `n_basis` and `df` to the number of distinct points.
    standardize : bool, default=True
        Divide each predictor by its standard deviation, so that units don't matter.
        Turn it off when the predictors share a unit, as map coordinates do.
    order : {2, 3}, optional
        The order of the derivatives that are penalised. Order 2 leaves a plane
        unpenalised, and order 3 a quadratic. As in mgcv, the default is 2, or 3 for three
        predictors, unless they have too few points to spare a quadratic's 10 df. A given
        order also turns off the shrinkage towards the plane (see Notes).

    Attributes
    ----------
    df_ : float
        The trace of the smoother matrix, the intercept included.
    smoothing_ : float
        The penalty's weight $\lambda$, for the predictors as standardised: infinite for
        the polynomial and 0 for no penalty.
    sigma_ : float
        The estimated standard deviation of the noise in a row of weight 1, from
        RSS / (n - df). It is NaN if the surface passes through every row.
    gcv_ : float
        The score n RSS / (n - df)^2, an estimate of the test mean squared error.
    n_basis_ : int
        The number of basis functions used. It is a little above `n_basis` where a
        grid's symmetry ties the last with the next, and below it where points are too
        close to tell apart, which then also caps `df_`.
    order_ : int
        The order used.
    n_features_in_ : int
        The number of predictors.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a DataFrame with text column names.

    See Also
    --------
    SmoothingSpline : Faster for one predictor, and sizes its own basis.
    textbook.thin_plate_spline, textbook.reml, textbook.gcv

    Notes
    -----
    The surface minimises $\sum_i w_i (y_i - f(x_i))^2 + \lambda J(f)$, where $J$ is the
    energy of bending a thin plate. With two predictors,

    $$J(f) = \iint f_{11}^2 + 2 f_{12}^2 + f_{22}^2 \, dx_1 \, dx_2.$$

    The solution is a polynomial plus $\sum_j \delta_j \, \eta(\lVert x - x_j \rVert)$,
    here with $\eta(r) = r^2 \log r$. Following Wood (2003), $\delta$ is confined to the
    `n_basis` leading eigenvectors of the matrix of $\eta$. The fit is that of mgcv's
    `gam(y ~ s(..., k = n_basis), method = "REML")` on standardised predictors. Above 2,000
    distinct points the eigenvectors come from a few hundred representative knots.

    The smoothness is chosen, and standard errors are found, as in `SmoothingSpline`. A
    warning says if the residuals show detail that is too fine for `n_basis`. Unless
    `df` or `order` is given, the surface is likewise shrunk towards the least-squares
    plane where its standard error is large. With order 3 that is wherever it exceeds the
    plane's residual standard deviation, so beyond the data the surface returns to the
    plane, where mgcv's grows quadratically.

    A constant or collinear predictor is left out. A stray value, over 20 times the width
    of its column's middle 90% beyond it, doesn't count towards the standard deviation.
    One so far out that the rest lose their digits is refused.

    A pickle or copy holds no training rows, so it must be refitted before it can give a
    path. It does hold the surface, with about `8 * n_basis` bytes for each knot. Up to
    2,000 distinct points, the knots are those points of X. With no more of them than
    `n_basis`, the surface and $\lambda$ also determine the mean y at each: don't share
    such a model if the rows are confidential.

    Examples
    --------
    >>> import statlearn as sl
    >>> auto = sl.datasets.load_auto()
    >>> X, y = auto[["horsepower", "weight"]], auto["mpg"]
    >>> model = sl.ThinPlateSpline(df=10).fit(X, y)
    >>> model.predict_interval(X.head(2)).round(1)
        fit   se  lower  upper
    0  17.6  0.6   16.4   18.9
    1  15.4  0.8   13.9   17.0
    """

    def __init__(
        self,
        df: float | None = None,
        criterion: str = "reml",
        n_basis: int = 100,
        standardize: bool = True,
        order: int | None = None,
    ) -> None:
        self.df = df
        self.criterion = criterion
        self.n_basis = n_basis
        self.standardize = standardize
        self.order = order

    def _prepare(self) -> tuple[int, int, str]:
        rows = self._rows
        n_distinct, n_columns = rows.X.shape
        if n_columns > 3:
            raise ValueError(
                f"ThinPlateSpline takes one to three predictors, but X has {n_columns} "
                "columns. Loess takes up to four, and LeastSquares any number."
            )
        check_option("standardize", self.standardize, (True, False))
        check_option("order", self.order, (None, 2, 3))
        size = min(check_integer("n_basis", self.n_basis, n_columns + 1), n_distinct)
        if size > MAX_BASIS_SIZE:
            raise ValueError(
                f"n_basis={self.n_basis} is above the limit of {MAX_BASIS_SIZE:,}, as "
                "time grows with its cube. A few hundred suit almost any surface."
            )
        self._coordinates = Coordinates(
            rows.X, rows.counts, self._epsilon, self.standardize
        )
        n_axes = len(self._coordinates.columns)
        has_room = comb(n_axes + 2, 2) < MAX_DF_SHARE * size
        self.order_ = int(self.order or (3 if n_axes == 3 and has_room else 2))
        n_terms = comb(n_axes + self.order_ - 1, n_axes)
        check_integer(f"With order={self.order_}, n_basis", self.n_basis, n_terms)
        self._size, self._shrinks_to_plane = size, self.order is None
        reason = "n_basis" if size < n_distinct else "the number of distinct points"
        return self._solver(None).min_df, size, reason

    def _solver_for(self, df: float | None) -> PenalizedSolver:
        solver = self._solver(None)
        if df is None and self._has_correlated_residuals(
            solver, self._coordinates(self._rows.X)
        ):
            self._warn_of_residual_correlation(solver.size, "raise n_basis")
        return solver

    def _build_basis(self, key: Any) -> Basis:
        X, coordinates, size = self._rows.X, self._coordinates, self._size
        is_cubic = len(coordinates.columns) == 1 and self.order_ == 2 and size > 2
        if is_cubic and (size == len(X) or coordinates.strays):
            # B-splines have the same penalty, and cope with far closer or farther points.
            [column], [unit] = coordinates.columns, coordinates.scale
            return self._cubic_basis(knots_like_all(X[:, column], size), column, unit)
        basis = ThinPlateBasis(X, coordinates, size, self.order_)
        if basis.size < size and coordinates.strays:
            raise self._stray_error(
                *max(coordinates.strays.items(), key=lambda s: abs(s[1]))
            )
        return basis
