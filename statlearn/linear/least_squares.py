"""Linear and polynomial regression."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc

from statlearn._core.arrays import BoolArray, FloatArray
from statlearn._core.inference import Regressor, left_out_predictions
from statlearn._core.inputs import Table, new_table
from statlearn._core.paths import LeaveOneOutPathModel
from statlearn._core.responses import check_response
from statlearn._core.settings import check_integer
from statlearn._model.terms.formula import Formula
from statlearn._model.terms.model_terms import Terms
from statlearn._model.terms.polynomial_basis import MAX_DEGREE
from statlearn._model.terms.polynomial_terms import PolynomialTerms, learn_polynomial
from statlearn._model.terms.variables import Values
from statlearn.linear._model import TermModel


class LeastSquares(LeaveOneOutPathModel, Regressor, TermModel):
    r"""Linear regression with factors, interactions and polynomials, like R's `lm`.

    Parameters
    ----------
    degree : int, default=1
        Without `terms`, the model holds every product of the numeric columns up to this
        total degree: 0 is the mean, 1 the line or plane, and 2 adds squares and pairwise
        interactions. The limits are degree 100 and 10,000 terms.
    terms : str, optional
        The right-hand side of a formula, such as `"TV * radio + region"`. By default every
        column enters, with text, booleans and categories as factors.

    Attributes
    ----------
    coef_ : ndarray of shape (n_coefficients,)
        The coefficients after the intercept, in the order of `coefficients()`.
    intercept_ : float
        The intercept.
    df_ : float
        The number of independent coefficients, the intercept included.
    sigma_ : float
        The estimated standard deviation of the noise in a row of weight 1. It is NaN
        if there are as many coefficients as rows.
    n_features_in_ : int
        The number of columns that the model uses.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a DataFrame with text column names.

    See Also
    --------
    anova : Test a group of terms.
    textbook.least_squares, textbook.leverage

    Notes
    -----
    The coefficients minimise $\sum_i w_i (y_i - b(x_i)^\top \beta)^2$, where $b(x)$
    holds the terms, and $\hat\sigma^2$ is that minimum over $n - \mathrm{df}$. If the
    model is right and the noise is normal, the intervals cover at exactly their level.

    A formula is made of these parts:

    - `a + b` adds terms, `a:b` is their product, and `a * b` is all three. `a / b` is
      `a + a:b`, `b %in% a` is `b:a`, and `(a + b + c)**2` has all interactions up to
      order 2. `.` is every column but y's own, `- a` removes a term, and `- 1` the
      intercept.
    - `log(x)`, `log(x, 2)`, `sqrt(x)` and NumPy's other elementwise functions, with or
      without `np.`. They include `maximum`, `round`, `clip`, `where`, `select`, `isin`,
      `digitize` and `interp`; `mean([a, b], axis=0)` and the like combine columns.
    - Arithmetic (`+ - * / // % **`), comparisons and logic (`& | ~`) go inside `I()` or
      another function, as in `I(x**2)` or `I(x > 0 & region == "West")`. As in R, booleans
      count as 0 and 1, and an ordered category compares in its own order.
    - `poly(x, 3)`, `center(x)` and `scale(x)` remember the training rows. Other functions
      of several rows, such as `np.mean(x)`, are refused.
    - `C(x)` makes a factor of numbers, and `C(x, "West")` also picks its first level.
    - `offset(x)` is a term whose coefficient is fixed at 1.
    - A name with spaces or signs goes in backquotes; put a backslash before a backquote
      within it.

    A formula is parsed, and never run as Python: it has no attributes, subscripts or other
    functions. Its limits are 100,000 characters, 20,000 tokens, 50 levels of nesting, 300
    operations or columns in one expression, 2,000 operations in all, and degree 100 in
    `poly`. It may expand to 5,000 terms (500,000 before repeats are merged), each of up
    to 32 variables. Factors and formulas may make up to 5,000 columns, and transforms and
    interactions 400, or five for each row if that is more.

    A factor has a coefficient for each level but the first (in sorted order, or in a
    category's own), which it compares that level with. A boolean's coefficient has its
    column's plain name. Dates count as days. A term that is constant, or collinear with
    earlier ones to the precision in which the columns are stored, is left out.

    Three cases come with a warning:

    - A level that the training rows lacked is predicted as their average level, and its
      interval includes the variance between the levels.
    - An empty cell of an interaction is predicted with the undetermined interactions as
      small as possible, and its interval is NaN.
    - Without `terms`, an identifier is left out: a factor in which no level repeats, or
      one of over 20 levels with under five rows each on average, or one row for most.
      Any of its levels with 10 rows are kept, and the rest are pooled as `(other)`.

    The fitted object keeps a copy of the columns that it uses, for `diagnostics`. Its
    pickles and copies hold none of the rows.

    Examples
    --------
    >>> import statlearn as sl
    >>> auto = sl.datasets.load_auto()
    >>> model = sl.LeastSquares(degree=2).fit(auto[["horsepower"]], auto["mpg"])
    >>> model.coefficients()[["estimate", "se", "t"]].round(4)
                  estimate      se        t
    term
    intercept      56.9001  1.8004  31.6037
    horsepower     -0.4662  0.0311 -14.9782
    horsepower^2    0.0012  0.0001  10.0801
    >>> wage = sl.datasets.load_wage()
    >>> model = sl.LeastSquares(terms="age * jobclass").fit(wage, wage["wage"])
    >>> model.coefficients().index.tolist()[2:]
    ['jobclass[2. Information]', 'age:jobclass[2. Information]']
    """

    path_params = ("degree",)

    def __init__(self, degree: int = 1, terms: str | None = None) -> None:
        self.degree = degree
        self.terms = terms

    def _read_response(self, y: ArrayLike, weights: FloatArray) -> FloatArray:
        return check_response(y, len(weights))

    def _learn_terms(self, formula: Formula | None, values: Values) -> Terms:
        self._degree = self._check_degree(self.degree)
        if formula is None and any(values.table.are_quantities):
            return learn_polynomial(
                values, self._degree, self._select_default_columns(values)
            )
        return super()._learn_terms(formula, values)

    def _check_degree(self, value: Any) -> int:
        if isinstance(value, str):
            raise ValueError(f"degree must be a whole number. Write terms={value!r}.")
        degree = check_integer("degree", value, 0, MAX_DEGREE)
        if degree != 1 and self._formula is not None:
            raise ValueError(
                f"degree={degree} applies only without terms. Write the powers in terms "
                f"instead, as in poly(x, {degree}) or I(x**{degree})."
            )
        return degree

    def _statistics(self) -> dict[str, float]:
        found = super()._statistics()
        extra_df = self.df_ - self._terms.has_intercept
        if extra_df and self.sigma_ > 0:
            explained = max(self._null_model()[0] - found["deviance"], 0)
            f = explained / extra_df / self.sigma_**2
            found |= {"f": f, "f_p": fdtrc(extra_df, self._residual_df, f)}
        return found

    # One fit serves every lower degree, because its columns are in order of degree.

    def _path_input(self, X: ArrayLike) -> Table:
        return new_table(self, X)

    def _predict_path(self, X: Table, values: list[Any], method: str) -> FloatArray:
        def predict(model: Self, in_fit: BoolArray) -> FloatArray:
            coefficients = model._fit.root @ (in_fit * model._fit.effects).T
            rows, _ = model._read_query_rows(X)
            return model._terms.linear_predictor(rows, coefficients)

        return self._along_path(values, predict)

    def _df_path(self, values: list[Any]) -> FloatArray:
        return self._along_path(values, lambda _, in_fit: 1.0 * in_fit.sum(axis=1))

    def _leave_one_out_path(self, values: list[Any], method: str) -> FloatArray | None:
        table, y, weights, _ = self._training
        if self._terms.depends_on_training_rows:
            return None

        def unit_variance(model: Self, in_fit: BoolArray) -> FloatArray:
            blocks = model._terms.design(Values(table)).products(model._fit.root)
            return np.hstack([in_fit @ block.T**2 for _, block in blocks])

        leverage = weights * self._along_path(values, unit_variance)
        fitted = self._predict_path(table, values, method)
        return left_out_predictions(y, fitted, leverage)

    def _along_path(
        self, values: list[Any], compute: Callable[[Self, BoolArray], FloatArray]
    ) -> FloatArray:
        """Call ``compute`` with a model, and with its columns that each degree has."""
        degrees = np.array([self._check_degree(value) for value in values])
        model = self._refit_with_degree(max(int(degrees.max()), self._degree))
        in_fit = np.ones((len(degrees), len(model._fit.kept)), dtype=bool)
        if isinstance(model._terms, PolynomialTerms) and model._degree > 0:
            in_fit = model._terms.degrees[model._fit.kept] <= degrees[:, None]
        results = compute(model, in_fit)
        # Factors stand among the columns of degree 1, but belong to degree 0 too. And the
        # predictions that aren't estimable differ from one degree to the next.
        needs_refit = (degrees == 0) & model._terms.has_factors | bool(
            model._estimability
        )
        for degree in set(degrees[needs_refit].tolist()) - {model._degree}:
            refit = self._refit_with_degree(degree)
            every_column = np.ones((1, len(refit._fit.kept)), dtype=bool)
            results[degrees == degree] = compute(refit, every_column)
        return results

    def _refit_with_degree(self, degree: int) -> Self:
        if degree == self._degree:
            return self
        table, y, weights, _ = self._training
        return type(self)(degree).fit(table.data, y, weights)
