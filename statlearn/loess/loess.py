"""The loess estimator."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import FloatArray
from statlearn._core.linalg import make_collinearity_exact
from statlearn._core.precision import merge_sorted_ties, merge_ties, varies
from statlearn._core.settings import check_integer, check_number, check_option
from statlearn._core.smoother import LinearSmoother
from statlearn.loess._extrapolation import (
    MAX_COMPATIBLE_VARIANCE,
    MAX_VARIANCE,
    GuardedSurface,
)
from statlearn.loess._frame import Frame
from statlearn.loess._interpolated import InterpolatedSurface
from statlearn.loess._local import LocalRegression
from statlearn.loess._span import WIDEST, check_span, choose_span
from statlearn.loess._surface_choice import (
    fit_accurate_surface,
    fit_compatible_surface,
    is_tree_suitable,
)
from statlearn.loess._surfaces import DirectSurface

MAX_PREDICTORS = 4
ROBUST_REFITS = 3
#: How often the robust family chooses its span again, with its residuals limited to
#: PULL_IN times their median size (two standard deviations of normal noise).
ROBUST_CHOICES, PULL_IN = 2, 3

Fitter = Callable[[LocalRegression], DirectSurface]


class Loess(LinearSmoother):
    r"""Local polynomial regression that agrees with R's ``loess``.

    To predict at a point, loess fits a low-degree polynomial to the training rows
    nearest to it, giving the closest rows the most weight. It takes one to four
    numeric predictors.

    Parameters
    ----------
    span : float or "auto", default="auto"
        The fraction of the rows in each neighbourhood. Smaller is more flexible. Above
        1, every row is used and the weights flatten further. `"auto"` chooses the span by
        AICc. R's default is 0.75.
    degree : {0, 1, 2}, default=2
        The degree of the local polynomial.
    family : {"gaussian", "symmetric"}, default="gaussian"
        ``"symmetric"`` resists outliers in ``y``: it refits three times, each time
        giving less weight to rows with large residuals.
    surface : {"interpolate", "direct"}, default="interpolate"
        ``"interpolate"`` fits only at a few vertices and blends those fits, so its cost
        is linear in the rows. It also predicts beyond the data, where R gives ``NA``.
        ``"direct"`` fits at every point asked for, as R's does, however far from the
        data; with several predictors, each such fit passes over all the rows.
    standardize : bool, default=True
        Divide each of several predictors by its 10% trimmed standard deviation before
        measuring distances. Turn it off when they share a unit, as map coordinates do.

    Attributes
    ----------
    span_ : float
        The span that was given or chosen.
    df_ : float
        The degrees of freedom: the trace of the smoother matrix (R's ``trace.hat``).
    sigma_ : float
        The estimated standard deviation of the noise in a row of weight 1.
    n_features_in_ : int
        The number of predictors.

    See Also
    --------
    textbook.loess

    Notes
    -----
    With $h$ the distance from $x_0$ to its $\lfloor n \cdot \text{span} \rfloor$-th
    nearest row, the fit at $x_0$ is $p(x_0)$ for the polynomial $p$ that minimises

    $$\sum_i w_i \, T\!\left(\lVert x_i - x_0 \rVert / h\right) (y_i - p(x_i))^2,
    \qquad T(u) = (1 - u^3)^3 \text{ for } u < 1, \text{ else } 0.$$

    As in R, rows of weight 0 count towards a neighbourhood, and a pseudo-inverse is used
    where the neighbours don't determine $p$. Where they don't even determine $p(x_0)$,
    the degree of that fit is lowered. A constant column is ignored.

    **The span.** `span="auto"` minimises the corrected AIC, with $d$ the trace of the
    smoother matrix:

    $$\text{AIC}_c = \log(\text{RSS} / n) + 1 + \frac{2 (d + 1)}{n - d - 2}.$$

    It tries each halving from 2 down to 1/256 (1/64 for several predictors), and then
    steps of $2^{1/4}$ around the best. Above 4,096 rows (about 1,000 for several
    predictors) it fits the means of bins of equal count. It takes the errors to be
    independent, and so follows autocorrelated noise. The robust family chooses up to
    twice more, with each outlier pulled in towards its robust fit.

    **Interpolation.** R blends the fits at the vertices of a k-d tree. With skewed or
    correlated predictors many of those are far from any row, and the blend is poor. So
    it is compared with direct fits at a sample of rows. A given span keeps R's surface
    unless that multiplies the RSS by more than 1.25 (2 for three predictors, 3 for four).
    Otherwise the vertices are rows, whose polynomials are blended by inverse distance,
    and more are added until the surface matches the direct fits. `span="auto"` always
    does that for three or four predictors, so its fit can be closer to the direct one
    than that of `Loess(span=model.span_)`.

    **Beyond the data.** Outside its box R's surface continues linearly. Wherever the
    interpolated fit has $v > 1$ times the variance of the noise, inside the box or out,
    it gets weight $1 / v$ and a direct local line gets the rest. For a given span, $v$
    is in units of four times that variance.

    **Intervals.** For a given span, standard errors are those of R's
    ``statistics="exact"``, which ignore bias. For `span="auto"` the variance is
    multiplied by $1 + p / 4$ for $p$ predictors, which allows for the mean squared bias
    at the best span. The robust family's prediction intervals are for ordinary rows, not
    for outliers.

    As in R, the robust family starts from the plain fit. With a dozen rows or so in a
    neighbourhood, it can follow an outlier at the edge of a gap and reject the neighbours.

    ``df_`` and ``sigma_`` are computed on first use. For the direct surface, ``sigma_``
    and intervals are limited to 10,000 rows. Where the vertices are rows, standard
    errors are estimated from a sample of 3,000 rows in each neighbourhood, if it has more.
    A pickle holds the training rows, because they are the model.

    References
    ----------
    Cleveland, Devlin and Grosse (1988), Regression by local fitting, *Journal of
    Econometrics* 37. Cleveland and Grosse (1991), Computational methods for local
    regression, *Statistics and Computing* 1. Hurvich, Simonoff and Tsai (1998),
    Smoothing parameter selection in nonparametric regression using an improved Akaike
    information criterion, *Journal of the Royal Statistical Society B* 60. Franke and
    Nielson (1980), Smooth interpolation of large sets of scattered data, *International
    Journal for Numerical Methods in Engineering* 15.

    Examples
    --------
    >>> import numpy as np
    >>> import statlearn as sl
    >>> x = np.arange(1.0, 11.0)
    >>> model = sl.Loess(span=0.75).fit(x, np.sin(x))
    >>> model.predict([5]).round(4)
    array([-0.8962])

    The default chooses the span.

    >>> x = np.linspace(0, 20, 500)
    >>> y = np.random.default_rng(0).normal(np.sin(x), 0.3)
    >>> round(sl.Loess().fit(x, y).span_, 2)
    0.21
    """

    _computed_on_use = ("df_", "sigma_", "_residual_df")
    _pickles_training_rows = True

    def __init__(
        self,
        span: float | str = "auto",
        degree: int = 2,
        family: str = "gaussian",
        surface: str = "interpolate",
        standardize: bool = True,
    ) -> None:
        self.span = span
        self.degree = degree
        self.family = family
        self.surface = surface
        self.standardize = standardize

    def _fit(self, X: FloatArray, y: FloatArray, weights: FloatArray) -> None:
        if is_auto := isinstance(self.span, str):
            check_option("span, if not a number,", self.span, ("auto",))
        span = WIDEST if is_auto else check_number("span", self.span, 0, strict=True)
        degree = check_integer("degree", self.degree, 0, 2)
        check_option("family", self.family, ("gaussian", "symmetric"))
        check_option("surface", self.surface, ("interpolate", "direct"))
        check_option("standardize", self.standardize, (True, False))

        columns = self._varying_columns(np.asfortranarray(X))
        epsilon = self._epsilon[self._varying]
        if len(columns) == 1:
            order = columns[0].argsort()
            points = merge_sorted_ties(columns[0, order], epsilon[0])[:, None]
            y, weights = y[order], weights[order]
            self._frame = Frame(np.zeros(1), np.ones(1))
        else:
            columns[:] = list(map(merge_ties, columns, epsilon, strict=True))
            make_collinearity_exact(columns.T, epsilon)
            self._frame = Frame.of(columns, self.standardize)
            points = self._frame.points(columns)
        check_span(points, span, degree)
        rounding = self._frame.rounding(points)
        local = LocalRegression(points, y, weights, span, degree, rounding)

        use_tree = self.surface == "interpolate" and (
            not is_auto or is_tree_suitable(local)
        )
        fit: Fitter = DirectSurface
        if self.surface == "interpolate":
            fit = fit_compatible_surface if use_tree else fit_accurate_surface
        self._max_variance = MAX_VARIANCE if is_auto else MAX_COMPATIBLE_VARIANCE
        # At the best span, the mean squared bias is p / 4 of the variance, or less.
        self._bias_factor = 1 + len(columns) / 4 if is_auto else 1.0
        self._is_robust = self.family == "symmetric"
        if is_auto:
            local = replace(local, span=choose_span(local, use_tree))
            if self._is_robust:
                local = replace(local, span=_choose_robust_span(local, fit, use_tree))
        self.span_ = local.span
        # The robust fit is not linear in y, so its standard errors use this one's L.
        self._linear_surface = surface = fit(local)
        self._surface = _made_robust(surface) if self._is_robust else surface

    def _predict(self, X: FloatArray) -> FloatArray:
        return (self._guard_surface() or self._surface).predict(self._coordinates(X))

    def _unit_variance(self, X: FloatArray) -> FloatArray:
        surface = self._guard_surface() or self._linear_surface
        return self._bias_factor * surface.unit_variance(self._coordinates(X))

    def _guard_surface(self) -> GuardedSurface | None:
        """Add the fallback beyond the data, except to the direct surface, which is R's."""
        match self._surface, self._linear_surface:
            case InterpolatedSurface() as surface, InterpolatedSurface() as linear:
                return GuardedSurface(surface, linear, self._max_variance)
        return None

    def _compute_leverage(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        return self._linear_surface.leverage(self._coordinates(X), weights)

    def _residual_traces(self) -> tuple[float, float]:
        if self._is_robust:
            raise ValueError(
                "A robust loess fit doesn't minimise a sum of squares, so it has no F "
                "test. Use family='gaussian'."
            )
        return self._linear_surface.deltas

    @property
    def df_(self) -> float:
        """The trace of the smoother matrix."""
        check_is_fitted(self)
        return self._linear_surface.trace

    @property
    def sigma_(self) -> float:
        """The estimated standard deviation of the noise."""
        check_is_fitted(self)
        delta_1, _ = self._linear_surface.deltas
        if delta_1 < 1e-8:
            return np.nan
        local = self._linear_surface.local
        residuals = self._surface.residuals
        if self._is_robust:
            # An M-estimate has the variance of least squares on psi(r) / mean(psi'(r)).
            u_squared = _relative_size(residuals, local) ** 2
            slope = ((1 - u_squared) * (1 - 5 * u_squared))[local.weights > 0].mean()
            residuals = residuals * np.square(1 - u_squared) / slope
        return float(np.sqrt(local.weights @ residuals**2 / delta_1))

    @property
    def _residual_df(self) -> float:
        delta_1, delta_2 = self._linear_surface.deltas
        return delta_1**2 / delta_2

    def _varying_columns(self, X: FloatArray) -> FloatArray:
        """Choose the columns to use, and return a copy of them as rows."""
        if X.shape[1] > MAX_PREDICTORS:
            raise ValueError(
                f"Loess takes at most {MAX_PREDICTORS} predictors, but X has "
                f"{X.shape[1]}. Select fewer columns, or use KNNRegressor."
            )
        self._varying = np.flatnonzero(
            varies(X.min(axis=0), X.max(axis=0), self._epsilon)
        )
        if len(self._varying) == 0:
            raise ValueError(
                f"Loess needs a predictor that varies, but {self._names} "
                f"take(s) one value in all {len(X)} sample(s)."
            )
        return X.T[self._varying]

    def _coordinates(self, X: FloatArray) -> FloatArray:
        return self._frame.points(X.T[self._varying])


def _made_robust(surface: DirectSurface) -> DirectSurface:
    """Refit a few times, with less weight on the rows that have large residuals."""
    local = surface.local
    for _ in range(ROBUST_REFITS):
        size = _relative_size(surface.residuals, local)
        surface = surface.reweighted(local.weights * np.square(1 - size**2))
    return surface


def _choose_robust_span(local: LocalRegression, fit: Fitter, use_tree: bool) -> float:
    """Choose the span again, for responses whose outliers are pulled in to the robust fit.

    Left alone, outliers inflate the RSS and so widen the span. Each span's own robust
    RSS won't do either: a narrow one calls whatever it misses an outlier.
    """
    span = local.span
    for _ in range(ROBUST_CHOICES):
        residuals = _made_robust(fit(replace(local, span=span))).residuals
        limit = PULL_IN * np.median(np.abs(residuals[local.weights > 0]))
        pulled_in = local.response - residuals + residuals.clip(-limit, limit)
        previous, span = span, choose_span(replace(local, response=pulled_in), use_tree)
        if span == previous:
            break
    return span


def _relative_size(residuals: FloatArray, local: LocalRegression) -> FloatArray:
    """Return |residual| over six median absolute residuals, capped at 1."""
    size = np.abs(residuals)
    # If most rows are fitted exactly, their rounding errors must not look like outliers.
    floor = 1e-9 * np.median(np.abs(local.response)) + np.finfo(float).tiny
    cutoff = max(6 * np.median(size[local.weights > 0]), floor)
    return np.minimum(size, cutoff) / cutoff
