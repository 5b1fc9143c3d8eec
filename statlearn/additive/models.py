"""The additive regressor and classifier."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import BoolArray, FloatArray
from statlearn._core.families import GAUSSIAN, POISSON, QUASI_POISSON
from statlearn._core.inference import Regressor
from statlearn._core.inputs import Table, reject_rows
from statlearn._core.responses import check_response
from statlearn._core.settings import check_integer, check_option
from statlearn._core.summary import ModelSummary
from statlearn._model.terms.formula import Expression, Formula, SmoothCall
from statlearn._model.terms.model_terms import Terms, learn_products, learn_terms
from statlearn._model.terms.variables import Values
from statlearn.additive._smooth_tests import smooth_table
from statlearn.additive._smooths import MAX_K, SmoothTerm
from statlearn.linear._model import TermModel
from statlearn.linear.logistic import BinaryModel
from statlearn.splines._selection import MAX_DF_SHARE

_FAMILIES = {"gaussian": GAUSSIAN, "poisson": POISSON, "quasipoisson": QUASI_POISSON}
#: As for `smooth.spline`, a cubic needs this many distinct values.
_ENOUGH_FOR_A_CURVE = 4


class AdditiveModel(TermModel):
    """Base of the models that may have smooth terms."""

    n_basis: int

    def _learn_terms(self, formula: Formula | None, values: Values) -> Terms:
        n_basis = check_integer("n_basis", self.n_basis, 4, MAX_K)
        formula = formula or self._default_formula(values)
        # Each group's curve sums to zero, so its height needs a term of its own.
        heights = dict.fromkeys((s.by,) for s in formula.smooths if s.by is not None)
        missing = [term for term in heights if term not in formula.products]
        products = sorted([*formula.products, *missing], key=len)
        formula = replace(formula, products=products)
        n_basis = min(n_basis, _affordable_k(formula, values))
        smooths = [SmoothTerm(call, values, n_basis) for call in formula.smooths]
        return learn_terms(formula, values, [*smooths])

    def _default_formula(self, values: Values) -> Formula:
        products, smooths = [], []
        for name in self._select_default_columns(values):
            column = Expression.of_column(name)
            variable = values.learn(column)
            if variable.levels is None and _has_enough_values(values[variable][0]):
                smooths.append(SmoothCall(f"s({name})", (column,)))
            else:
                products.append((column,))
        return Formula([*products], smooths, [])

    def _read_query_rows(self, table: Table) -> tuple[Values, BoolArray]:
        values, is_inestimable = super()._read_query_rows(table)
        for part in self._terms.parts:
            if isinstance(part, SmoothTerm):
                part.warn_of_extrapolation(values)
        return values, is_inestimable

    @property
    def smoothing_(self) -> pd.Series:
        """Each smooth's lambda, in the units of its columns."""
        check_is_fitted(self)
        terms, fit = self._terms, self._fit
        lambdas = np.full(len(terms.curves), np.inf)
        if fit.ridge is not None:
            lambdas[np.unique(terms.penalties[terms.penalties >= 0])] = np.exp(
                fit.ridge.log_lambdas
            )
        smooths = [part for part in terms.parts if isinstance(part, SmoothTerm)]
        lambdas *= [smooth.lambda_unit for smooth in smooths for _ in smooth.names]
        if self._family == GAUSSIAN:  # That fit measures weights from the largest.
            lambdas *= self._max_weight
        return pd.Series(lambdas, [curve.label for curve in terms.curves])

    @cached_property
    def _max_weight(self) -> float:
        return self._training.weights.max()

    def _aic_df(self) -> float:
        fit = self._fit
        if fit.reml is None or fit.ridge is None:
            return self.df_
        return min(self.df_ + fit.reml.df_for_choosing(fit.ridge), fit.test_df.sum())

    def _summarize(self) -> ModelSummary:
        return replace(super()._summarize(), smooths=self._smooth_table.copy())

    @cached_property
    def _smooth_table(self) -> pd.DataFrame:
        fit = self._tabulated_fit
        values, y, weights = self._used_rows()
        design = self._terms.design(values)
        if self._family != GAUSSIAN:
            eta = design.dot(fit.coefficients) + self._terms.offset(values)
            weights = weights * self._family.variance(eta)
        gram = design.gram(np.sqrt(weights), 0 * y)
        curves = self._terms.curves
        return smooth_table(curves, fit, gram, self.sigma_, self._error_df())

    def _check_fit(self) -> None:
        super()._check_fit()
        if self._family != POISSON:
            return
        if ratio := self._compute_count_fit().detect_overdispersion():
            self._warn(
                f"Overdispersion: the counts' variance is {ratio:,.1f} times their mean, "
                "and family='poisson' assumes 1. So the intervals are too narrow, the "
                "p-values too small, and any curves too rough. Use family='quasipoisson'."
            )


def _affordable_k(formula: Formula, values: Values) -> int:
    """Return the k at which the model could spend nearly all the rows' df.

    With more coefficients than rows, REML often passes through every one of them.
    """
    spare = MAX_DF_SHARE * len(values.table)
    spare -= sum(part.width for part in learn_products(formula, values))
    n_curves = sum(
        1 if call.by is None else len(values.learn(call.by).suffixes)
        for call in formula.smooths
    )
    return int(spare / max(n_curves, 1)) + 1


def _has_enough_values(x: FloatArray) -> bool:
    # The first rows nearly always settle it, which saves sorting them all.
    return any(len(np.unique(some)) >= _ENOUGH_FOR_A_CURVE for some in (x[:100], x))


class AdditiveRegressor(Regressor, AdditiveModel):
    r"""A sum of smooth curves, lines and factors, like mgcv's `gam` with REML.

    Parameters
    ----------
    terms : str, optional
        The right-hand side of a formula, as for `LeastSquares`, which may also hold smooth
        terms: `s(age)` is a curve, `s(age, k=8)` one of 8 basis functions, `s(lon, lat)` a
        surface, and `s(age, by=sex)` a curve for each level, with its own height and
        smoothness. By default a numeric column with four or more distinct values is a
        curve, one with fewer is a line, and the rest are factors. An identifier, such
        as a name, is then left out with a warning, as in `LeastSquares`.
    family : {"gaussian", "poisson", "quasipoisson"}, default="gaussian"
        With `"poisson"`, y is a count, and the terms add up to the logarithm of its mean.
        `"quasipoisson"` is for counts that vary more than Poisson's, as most real ones do:
        it estimates the factor $\sigma^2$ between their variance and their mean, by
        Fletcher's method. `"poisson"` warns if the counts need it.
    n_basis : int, default=20
        The `k` of each smooth that doesn't give its own. It is lowered if the model would
        otherwise have over 0.9 coefficients a row, and any `k` is capped at the number of
        distinct values. It only limits how wiggly a curve can be, so raise it if a smooth's
        df in `summary()` comes close to it. Surfaces often need 50 or more. Smooths with
        their own `k` may have 400 columns together, or five for each row if that is more.

    Attributes
    ----------
    coef_ : ndarray of shape (n_coefficients,)
        The coefficients of the lines and factors, in the order of `coefficients()`.
    intercept_ : float
        The intercept.
    df_ : float
        The trace of the smoother matrix, the intercept included.
    smoothing_ : Series
        The weight of each smooth's penalty, by the smooth's name.
    sigma_ : float
        The estimated standard deviation of the noise in a row of weight 1. For counts it
        is the factor by which theirs exceeds Poisson's, which is 1 for `"poisson"`.
    n_features_in_ : int
        The number of columns that the model uses.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a DataFrame with text column names.

    See Also
    --------
    plots.effects : Draw each term.
    textbook.backfit, textbook.reml

    Notes
    -----
    The curves minimise the deviance plus a penalty on each one's roughness. For normal
    noise that is

    $$\sum_i w_i \Big(y_i - \beta_0 - \sum_j f_j(x_{ij})\Big)^2
    + \sum_j \lambda_j \int f_j''(x)^2 \, dx.$$

    A curve is a natural cubic spline with `k` knots at quantiles of the distinct values
    (mgcv's `bs = "cr"`), and goes on as a straight line beyond them. A surface is a
    thin-plate spline in standardised columns. Each sums to zero over the training rows, and
    warns if it is evaluated more than the training range's width outside that range. A
    pickle holds no training rows, but a surface's knots are up to 2,000 distinct pairs of
    its two columns' values.

    All the $\lambda_j$ are chosen together by REML (Wood, 2011); for counts, on the working
    data of each reweighted step, as mgcv's `bam` does. Standard errors are the Bayesian
    ones, so a band covers at about its level on average along the curve, not at each point;
    for a classifier with only a few hundred rows, a 95% band covers about 90%.
    They and the p-values take the $\lambda_j$ as known. The AIC, as mgcv's, pays for
    choosing them.

    Examples
    --------
    >>> import statlearn as sl
    >>> wage = sl.datasets.load_wage()
    >>> model = sl.AdditiveRegressor("s(age) + s(year) + education")
    >>> model.fit(wage, wage["wage"]).summary().smooths["df"].round(1)
    term
    s(age)     5.3
    s(year)    1.2
    Name: df, dtype: float64
    """

    def __init__(
        self, terms: str | None = None, family: str = "gaussian", n_basis: int = 20
    ) -> None:
        self.terms = terms
        self.family = family
        self.n_basis = n_basis

    def _read_response(self, y: ArrayLike, weights: FloatArray) -> FloatArray:
        if self.family == "binomial":
            raise ValueError("For family='binomial', use AdditiveClassifier.")
        check_option("family", self.family, list(_FAMILIES))
        self._family = _FAMILIES[self.family]
        response = check_response(y, len(weights))
        if self._family != GAUSSIAN:
            advice = "A count can't be below zero; for such a y use family='gaussian'."
            reject_rows(response < 0, y, "y", "negative count", advice)
            if not weights @ response:
                raise ValueError(
                    "Every count in y is zero, so there is no rate to fit."
                )
        return response

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.family != "gaussian"
        return tags


class AdditiveClassifier(BinaryModel, AdditiveModel):
    """Logistic regression with smooth curves for lines, like mgcv's binomial `gam`.

    Parameters
    ----------
    terms : str, optional
        The right-hand side of a formula, with the smooth terms and the default of
        `AdditiveRegressor`.
    n_basis : int, default=20
        The number of basis functions of each smooth that doesn't give its own `k`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The sorted labels, in the order of `predict_proba`.
    modeled_class_ : label
        The class that the tables and plots describe, as for `LogisticRegression`.
    coef_ : ndarray of shape (n_coefficients,)
        The coefficients of the lines and factors, in the order of `coefficients()`.
    intercept_ : float
        The intercept.
    df_ : float
        The trace of the smoother matrix, the intercept included.
    smoothing_ : Series
        The weight of each smooth's penalty, by the smooth's name.
    n_features_in_ : int
        The number of columns that the model uses.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a DataFrame with text column names.

    See Also
    --------
    AdditiveRegressor : The smooths, and how their smoothness is chosen.
    LogisticRegression : What happens under separation.
    textbook.logistic_regression, textbook.backfit

    Examples
    --------
    >>> import statlearn as sl
    >>> wage = sl.datasets.load_wage()
    >>> model = sl.AdditiveClassifier("s(age) + jobclass").fit(wage, wage["wage"] > 150)
    >>> model.predict_interval(wage.head(2)).round(2)
    class True   fit    se  lower  upper
    0           0.00  0.00   0.00   0.01
    1           0.02  0.01   0.01   0.04
    """

    def __init__(self, terms: str | None = None, n_basis: int = 20) -> None:
        self.terms = terms
        self.n_basis = n_basis
