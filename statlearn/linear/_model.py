"""What least squares, logistic regression and the additive models share."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import stdtr
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import BLOCK_SIZE, BoolArray, FloatArray
from statlearn._core.estimator import all_or_nothing
from statlearn._core.families import GAUSSIAN
from statlearn._core.inference import InferenceModel
from statlearn._core.inputs import (
    Table,
    check_row_alignment,
    keep_columns,
    new_table,
    training_table,
)
from statlearn._core.messages import first_few, make_labels_unique, warn_caller
from statlearn._core.responses import check_weights
from statlearn._core.settings import check_number
from statlearn._core.summary import ModelSummary
from statlearn._core.training import Training, find_response_columns
from statlearn._model.design.plane import rise_from
from statlearn._model.fitting.irls import (
    MAX_STEPS,
    Problem,
    fit_gaussian,
    fit_reweighted,
)
from statlearn._model.fitting.separation import fit_separated
from statlearn._model.inference.dispersion import CountFit
from statlearn._model.inference.effects import Effects
from statlearn._model.inference.estimability import Aliasing
from statlearn._model.inference.unseen_levels import compute_unseen_variance
from statlearn._model.terms.formula import Expression, Formula, parse
from statlearn._model.terms.model_terms import Terms, learn_terms
from statlearn._model.terms.variables import Values


class TermModel(InferenceModel):
    """Base of the models whose linear predictor is a sum of terms."""

    terms: str | None
    _notes: list[str]
    _computed_on_use = ("coef_", "intercept_")

    @abstractmethod
    def _read_response(self, y: ArrayLike, weights: FloatArray) -> FloatArray:
        """Check y, and return it as numbers."""

    def _select_default_columns(self, values: Values) -> list[Any]:
        """Return the names of the columns that a model without terms uses."""
        table = values.table
        is_used = {
            name: is_quantity or values.learn_default(name) is not None
            for name, is_quantity in zip(table.names, table.are_quantities, strict=True)
        }
        if omitted := [str(name) for name in table.names if not is_used[name]]:
            self._notes.append(f"Left out as identifiers: {first_few(omitted, 10)}.")
        return [name for name in table.names if is_used[name]]

    def _learn_terms(self, formula: Formula | None, values: Values) -> Terms:
        if formula is None:
            names = self._select_default_columns(values)
            columns = [(Expression.of_column(name),) for name in names]
            formula = Formula([*columns], [], [])
        if formula.smooths:
            raise ValueError(
                f"{type(self).__name__} has no smooth terms, such as "
                f"{formula.smooths[0].label}. Use AdditiveRegressor or "
                "AdditiveClassifier, or write poly(x, 3) for a polynomial."
            )
        return learn_terms(formula, values, [])

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_features) or (n_rows,)
            Numbers, dates and factors, without gaps. With `terms`, columns that it doesn't
            name are ignored, and those of an array are called `x0`, `x1` and so on.
            If X holds y's own column, that is not a predictor.
        y : array-like of shape (n_rows,)
            The response.
        sample_weight : array-like of shape (n_rows,), optional
            As R's `weights`. With normal noise they are precisions: a row of weight w has
            variance sigma^2 / w. For classes and counts, it counts as w rows. A row of
            weight 0 is left out.

        Returns
        -------
        self
            The fitted model.
        """
        check_row_alignment(X=X, y=y, sample_weight=sample_weight)
        table = training_table(self, X)
        formula, used_names = self._parse_terms(table, y)
        if used_names and table.given_names:
            table = keep_columns(self, table, used_names)
        weights = check_weights(sample_weight, len(table))
        response = self._read_response(y, weights)
        self._set_training(Training(table.copy(), response, weights, table.index))
        self._response_name = getattr(y, "name", None)
        self._formula, self._notes = formula, []
        self._fit_terms()

        fit = self._fit
        self.df_ = float(fit.df.sum())
        self._residual_df = np.count_nonzero(weights) - self.df_
        self.sigma_ = self._estimate_sigma()
        self._check_fit()
        return self

    def _check_fit(self) -> None:
        fit = self._fit
        if not fit.converged:
            self._warn(
                f"The fit did not converge in {MAX_STEPS} steps, so don't rely on it. Try "
                "fewer terms, or smooths with a lower k.",
                ConvergenceWarning,
            )

    def _parse_terms(
        self, table: Table, y: ArrayLike
    ) -> tuple[Formula | None, set[Any]]:
        """Return the formula, if there is one, and the names of the columns to use."""
        if self.terms is None:
            return None, set(table.names) - set(find_response_columns(table, y))
        formula = parse(self.terms, table.names)
        # Only a column that is a main effect could be the response.
        main_effects = {p[0].label for p in formula.products if len(p) == 1}
        candidates = [name for name in table.names if str(name) in main_effects]
        if len(candidates) > 1 and (
            excluded := find_response_columns(table.select(candidates), y)
        ):
            formula = parse(self.terms, table.names, excluded)
            if (Expression.of_column(excluded[0]),) in formula.products:
                raise ValueError(
                    f"terms has the response, {excluded[0]!r}, as a predictor, which would "
                    "fit it exactly. Remove it from terms."
                )
        return formula, formula.names

    def _used_rows(
        self, rows: Training | None = None
    ) -> tuple[Values, FloatArray, FloatArray]:
        """Return the training rows of positive weight."""
        table, y, weights, _ = rows or self._training
        if not weights.all():
            used = np.flatnonzero(weights)
            table, y, weights = table.take(used), y[used], weights[used]
        return Values(table), y, weights

    def _fit_terms(self) -> None:
        values, y, weights = self._used_rows()
        self._terms = terms = self._learn_terms(self._formula, values)
        design, offset = terms.design(values), terms.offset(values)
        if self._family == GAUSSIAN:
            fit = fit_gaussian(
                terms, design, y - offset if terms.offsets else y, weights
            )
        else:
            problem = Problem(terms, design.stored(), self._family, y, weights, offset)
            fit = fit_reweighted(problem, np.arange(design.width))
        aliasing = Aliasing.find(terms, fit.aliases, values, weights)
        self._estimability = None if aliasing is None else aliasing.build_check()
        if len(fit.separated):
            fit, message = fit_separated(problem, fit, aliasing)
            self._warn(message)
        # The table of coefficients omits collinear columns, as R's does. The two fits
        # agree wherever a prediction is estimable.
        self._tabulated_fit = self._fit = fit = replace(fit, aliases=np.empty((0, 0)))
        if aliasing is not None:
            matrix = aliasing.minimize_interactions(np.c_[fit.coefficients, fit.root])
            self._fit = replace(fit, coefficients=matrix[:, 0], root=matrix[:, 1:])

    def _warn(self, message: str, category: type[Warning] = UserWarning) -> None:
        """Warn now, and again in the summary."""
        self._notes.append(message)
        warn_caller(message, category)

    def _estimate_sigma(self) -> float:
        if not self._family.has_scale:
            return 1.0
        if self._residual_df <= 0:
            return np.nan
        if self._family == GAUSSIAN:
            return float(self._fit.residual_norm / np.sqrt(self._residual_df))
        counts, has_smooths = self._compute_count_fit(), bool(self._terms.curves)
        return float(np.sqrt(counts.estimate_dispersion(has_smooths)))

    def _compute_count_fit(self) -> CountFit:
        values, y, weights = self._used_rows()
        eta = self._terms.linear_predictor(values, self._fit.coefficients)
        return CountFit(y, self._family.mean(eta), weights, self.df_)

    def _linear_predictor(self, X: ArrayLike) -> FloatArray:
        table, coefficients = new_table(self, X), self._fit.coefficients
        if table.data.size > BLOCK_SIZE and (centre := self._plane_centre) is not None:
            slopes = self._user_estimates()[1:]
            eta = rise_from(centre, slopes, table.floats(range(len(centre))))
            if np.isfinite(eta).all():  # Otherwise the terms will name the bad row.
                eta += self._terms.linear_predictor(
                    Values(Table(centre[None])), coefficients
                )
                return eta
        values, _ = self._read_query_rows(table)
        return self._terms.linear_predictor(values, coefficients)

    def _read_query_rows(self, table: Table) -> tuple[Values, BoolArray]:
        """Return the variables at the rows to predict, and which rows aren't estimable."""
        values = Values(table)
        if self._estimability is None:
            return values, np.zeros(len(table), dtype=bool)
        return values, self._estimability.flag_inestimable_rows(self._terms, values)

    @cached_property
    def _plane_centre(self) -> FloatArray | None:
        """The columns' medians, if each is a quantity with one slope and no other term."""
        table = self._training.table
        is_plane = (
            self._formula is None
            and all(table.are_quantities)
            and len(self._fit.coefficients) - 1 == len(table.names) == len(self.coef_)
        )
        return np.median(table.sample.points(), axis=0) if is_plane else None

    def _estimate(self, table: Table) -> tuple[FloatArray, FloatArray]:
        values, is_inestimable = self._read_query_rows(table)
        eta, variance = self._compute_unit_variance(values)
        se = self.sigma_ * np.sqrt(variance)
        between_levels = compute_unseen_variance(
            self._terms, values, self._fit.coefficients, self.sigma_ * self._fit.root
        )
        if between_levels.any():
            se = np.hypot(se, np.sqrt(between_levels))
        se[is_inestimable] = np.nan
        return eta, se

    def _compute_unit_variance(self, values: Values) -> tuple[FloatArray, FloatArray]:
        """Return the linear predictor, and the variance that it would have at sigma 1."""
        design = self._terms.design(values)
        eta = design.dot(self._fit.coefficients) + self._terms.offset(values)
        return eta, design.squared_norms(self._fit.root)

    def _influence(self, rows: Training) -> tuple[FloatArray, FloatArray]:
        eta, variance = self._compute_unit_variance(Values(rows.table))
        return eta, rows.weights * self._family.variance(eta) * variance

    def _deviance(self) -> float:
        return self._fit.residual_norm * self._fit.residual_norm

    def _residual_traces(self) -> tuple[float, float]:
        left = np.count_nonzero(self._training.weights) - self._fit.test_df.sum()
        return left, left

    def _null_model(self) -> tuple[float, int]:
        family, terms = self._family, self._terms
        if family == GAUSSIAN and terms.has_intercept and not terms.offsets:
            return super()._null_model()
        values, y, weights = self._used_rows()
        eta = terms.offset(values) + np.zeros(len(y))
        if terms.has_intercept:
            level = family.link(np.average(y, weights=weights, keepdims=True))[0]
            if terms.offsets:  # The intercept makes the residuals sum to zero.
                ends = level - eta.max() - 1, level - eta.min() + 1
                level = brentq(lambda a: weights @ (y - family.mean(eta + a)), *ends)
            eta += level
        return weights @ family.deviances(y, eta), int(terms.has_intercept)

    def _summarize(self) -> ModelSummary:
        plain, table = super()._summarize(), self.coefficients()
        notes = list(self._notes)
        names, own, _ = self._terms.user_coefficients()
        if left_out := np.array(names)[~np.isin(own, self._fit.kept)].tolist():
            listed = first_few(left_out, 10)
            notes.append(
                f"Left out as constant or collinear with earlier terms: {listed}."
            )
        return ModelSummary(plain.title, plain.statistics, table, notes=notes)

    def coefficients(self, level: float = 0.95) -> pd.DataFrame:
        """Tabulate the unpenalised coefficients, in the columns and units of the data.

        Parameters
        ----------
        level : float, default=0.95
            The level of the confidence intervals.

        Returns
        -------
        DataFrame
            A row for each coefficient (`intercept`, `TV`, `TV^2`, `TV:radio`,
            `region[West]`), with columns `estimate`, `se`, `t`, `p`, `lower` and `upper`.
            Where the noise's scale is known, `z` takes the place of `t`. A row is NaN if
            its term is collinear with earlier ones. If the fit passes through every row,
            there are only estimates. A name that would repeat is put in backquotes.
        """
        check_is_fitted(self)
        level = check_number("level", level, 0, 1, strict=True)
        fit, (names, own, matrix) = self._tabulated_fit, self._terms.user_coefficients()
        is_missing = ~np.isin(own, fit.kept)
        estimate = np.where(is_missing, np.nan, matrix @ fit.coefficients)
        # hypot keeps the variances from overflowing.
        se = self.sigma_ * np.hypot.reduce(matrix @ fit.root, axis=1)
        se[is_missing] = np.nan
        statistic, margin = (
            estimate / np.where(se, se, np.nan),
            self._quantile(level) * se,
        )
        columns = {
            "estimate": estimate,
            "se": se,
            "t" if self._family.has_scale else "z": statistic,
            "p": 2 * stdtr(self._error_df(), -np.abs(statistic)),
            "lower": estimate - margin,
            "upper": estimate + margin,
        }
        return self._tabulate(columns, pd.Index(make_labels_unique(names), name="term"))

    @property
    def coef_(self) -> FloatArray:
        """The coefficients after the intercept, as `predict` uses them: 0 if left out."""
        estimates = self._user_estimates()
        return self._get_sign() * estimates[int(self._terms.has_intercept) :]

    @property
    def intercept_(self) -> float:
        """The intercept, or 0 if the model has none."""
        estimates = self._user_estimates()
        return (
            self._get_sign() * float(estimates[0]) if self._terms.has_intercept else 0.0
        )

    def _get_sign(self) -> int:
        """Return -1 if scikit-learn's convention reverses the linear predictor, else 1."""
        return 1

    def _user_estimates(self) -> FloatArray:
        check_is_fitted(self)
        _, own, matrix = self._terms.user_coefficients()
        fit = self._tabulated_fit
        return np.where(np.isin(own, fit.kept), matrix @ fit.coefficients, 0)

    def effects(self, X: ArrayLike) -> pd.DataFrame:
        """Split the linear predictor into what each term contributes.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Where to evaluate the terms.

        Returns
        -------
        DataFrame
            Two tables side by side, `["effect"]` and `["se"]`, each with a column for
            every term and with the index of `X`. As in R's `predict(type = "terms")`, a
            term is measured from its average over the training rows. The columns
            `constant` and any `offset` hold the rest, so each row of effects adds up to the
            linear predictor: the mean, the log odds, or the logarithm of a mean count.

        Examples
        --------
        >>> import statlearn as sl
        >>> auto = sl.datasets.load_auto()
        >>> model = sl.LeastSquares(terms="weight + year").fit(auto, auto["mpg"])
        >>> model.effects(auto.head(2))["effect"].round(2)
        term  constant  weight  year
        0        23.45   -3.49 -4.53
        1        23.45   -4.74 -4.53
        """
        values, is_inestimable = self._read_query_rows(new_table(self, X))
        effects = self._effects.tabulate(values)
        if is_inestimable.any():
            effects.loc[is_inestimable, "se"] = np.nan
        return effects.rename_axis(columns=[self._get_class_label(), "term"])

    @cached_property
    def _effects(self) -> Effects:
        return Effects.of(self._terms, self._fit, self.sigma_, self._used_rows()[0])
