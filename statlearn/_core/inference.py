"""Intervals, diagnostics and the summary, for every model that has a noise to estimate."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import FloatArray
from statlearn._core.estimator import AlignedRegressorMixin
from statlearn._core.families import BINOMIAL, GAUSSIAN, Family
from statlearn._core.inputs import Table, check_row_alignment, new_table
from statlearn._core.responses import check_response, check_weights
from statlearn._core.settings import check_number, check_option
from statlearn._core.summary import ModelSummary
from statlearn._core.training import TrainedEstimator, Training

#: Nearer to 1 than this, dividing by 1 - leverage magnifies rounding too much.
MAX_LEVERAGE = 1 - 1e-7


class Comparison(NamedTuple):
    """What `anova` needs of a fit."""

    deviance: float
    #: The traces of M and M^2, where the deviance is y'My.
    residual_traces: tuple[float, float]
    row_count: int
    #: Of y and the weights, to tell if two models were fitted to the same rows.
    checksum: int


class InferenceModel(TrainedEstimator, ABC):
    """Base of the models with standard errors.

    A fit provides ``_training``, ``df_``, ``sigma_`` (1 if the family has no scale, and
    NaN if no residual degrees of freedom are left) and ``_residual_df``, the degrees of
    freedom of the t intervals.
    """

    _family: Family = GAUSSIAN
    _computed_on_use: tuple[str, ...] = ()

    def __dir__(self) -> list[str]:
        # Notebooks evaluate every attribute that is listed, and these can take time.
        hidden = {*self._computed_on_use, *self._list_cached_properties()}
        return [name for name in object.__dir__(self) if name not in hidden]

    @abstractmethod
    def _linear_predictor(self, X: ArrayLike) -> FloatArray:
        """Read X, and return the fit before the family's link turns it into a mean."""

    @abstractmethod
    def _estimate(self, table: Table) -> tuple[FloatArray, FloatArray]:
        """Return the linear predictor, and its standard error."""

    @abstractmethod
    def _influence(self, rows: Training) -> tuple[FloatArray, FloatArray]:
        """Return the linear predictor and the leverage of each of these training rows."""

    @abstractmethod
    def _deviance(self) -> float:
        """Return the deviance: for normal noise, the weighted sum of squared residuals."""

    @abstractmethod
    def _residual_traces(self) -> tuple[float, float]:
        """Return the traces of M and M^2, where the deviance is y'My.

        They give the F test its degrees of freedom. For least squares both are n - df. As
        in mgcv, a spline gives the first for both, which holds the test's level better.
        """

    def _encode_response(self, y: ArrayLike, row_count: int) -> FloatArray:
        """Validate y for a fitted model, and return it as numbers."""
        return check_response(y, row_count)

    def _get_class_label(self) -> str | None:
        """Return the heading that names the class of a classifier's tables."""
        return None

    def predict_interval(
        self, X: ArrayLike, level: float = 0.95, kind: str = "confidence"
    ) -> pd.DataFrame:
        """Predict with a standard error and an interval for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Where to predict.
        level : float, default=0.95
            The probability that each interval aims to have of covering its target.
        kind : {"confidence", "prediction"}, default="confidence"
            A confidence interval is for the mean response f(x): for a classifier, the
            probability of `modeled_class_`. A prediction interval is for one new
            observation of weight 1, so it adds the noise; for a count, it comes from the
            negative binomial distribution with that mean and variance.

        Returns
        -------
        DataFrame
            Columns ``fit``, ``se``, ``lower`` and ``upper``, on the scale of the
            response and with the index of ``X``. For a prediction interval, ``se``
            includes the noise.

        Examples
        --------
        >>> import statlearn as sl
        >>> model = sl.Loess(span=2, degree=1).fit([[0], [0], [1], [1]], [1, 3, 5, 7])
        >>> model.predict_interval([[0]]).round(2)
           fit   se  lower  upper
        0  2.0  1.0   -2.3    6.3
        """
        level = check_number("level", level, 0, 1, strict=True)
        check_option("kind", kind, ("confidence", "prediction"))
        table, family = new_table(self, X), self._family
        if kind == "prediction" and family == BINOMIAL:
            raise ValueError(
                "A class has no prediction interval. kind='confidence' gives one for its "
                "probability."
            )
        if np.isnan(self.sigma_):
            raise ValueError(
                "This fit passes through every training row, which leaves nothing to "
                "estimate the noise from. Intervals need a less flexible fit."
            )
        eta, se = self._estimate(table)
        if kind == "prediction" and family == GAUSSIAN:
            se = np.hypot(se, self.sigma_)
        margin = self._quantile(level) * se
        fit, lower, upper = (family.mean(x) for x in (eta, eta - margin, eta + margin))
        se *= family.variance(eta)  # That is the slope of the mean against eta.
        if kind == "prediction" and family != GAUSSIAN:
            se = np.hypot(se, self.sigma_ * np.sqrt(fit))
            lower, upper = _count_interval(fit, se, level)
        columns = {"fit": fit, "se": se, "lower": lower, "upper": upper}
        return self._tabulate(columns, table.index)

    def _tabulate(
        self, columns: dict[str, FloatArray], index: pd.Index
    ) -> pd.DataFrame:
        table = pd.DataFrame(columns, index=index)
        table.columns.name = self._get_class_label()
        return table

    def diagnostics(
        self,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """Tell how well each training row is fitted, and how much it influences the fit.

        Parameters
        ----------
        X, y, sample_weight : array-like, optional
            The training rows, or some of them, as they were passed to `fit`. The object
            that was fitted has its own, but a pickled or copied model doesn't.

        Returns
        -------
        DataFrame
            A row for each training row, under its own label, with the columns:

            - `fitted`: the fitted mean, or the probability of `modeled_class_`.
            - `residual`: y minus that; for a class or a count, the deviance residual.
            - `standardized`: the residual over its standard deviation, as R's
              `rstandard`. It is NaN for a row that the fit must pass through.
            - `leverage`: the weight of the row's own response in its fit.
            - `cooks`: Cook's distance, how far the fit would move without the row.

        Examples
        --------
        >>> import statlearn as sl
        >>> model = sl.LeastSquares().fit([0, 1, 2, 9], [1, 3, 2, 4])
        >>> model.diagnostics()["leverage"].round(2).tolist()
        [0.43, 0.33, 0.27, 0.97]
        """
        return self._compute_diagnostics(self._resolve_rows(X, y, sample_weight))

    def _resolve_rows(
        self, X: ArrayLike | None, y: ArrayLike | None, sample_weight: ArrayLike | None
    ) -> Training:
        """Return the training rows that the caller passed, or else the model's own."""
        check_is_fitted(self)
        if X is None and y is None and sample_weight is None:
            return self._training
        if X is None or y is None:
            raise ValueError("Pass both the training X and y, or neither.")
        if sample_weight is None and self._is_weighted:
            raise ValueError(
                "The model was fitted with sample_weight, so pass that with X and y."
            )
        check_row_alignment(X=X, y=y, sample_weight=sample_weight)
        table = new_table(self, X)
        weights = check_weights(sample_weight, len(table))
        return Training(
            table, self._encode_response(y, len(table)), weights, table.index
        )

    def _compute_diagnostics(self, rows: Training) -> pd.DataFrame:
        family, (_, y, weights, index) = self._family, rows
        eta, leverage = self._influence(rows)
        fitted = family.mean(eta)
        residual, root_weights = y - fitted, np.sqrt(weights)
        deviance_residual = pearson = root_weights * residual
        if family != GAUSSIAN:
            deviances = np.maximum(weights * family.deviances(y, eta), 0)
            residual = deviance_residual = np.sign(residual) * np.sqrt(deviances)
            pearson = pearson / np.sqrt(family.variance(eta) + np.finfo(float).tiny)
        left = np.where(leverage < MAX_LEVERAGE, 1 - leverage, np.nan)
        sigma = self.sigma_ or np.nan
        columns = {
            "fitted": fitted,
            "residual": residual,
            "standardized": deviance_residual / (sigma * np.sqrt(left)),
            "leverage": leverage,
            "cooks": (pearson / (sigma * left)) ** 2 * leverage / self.df_,
        }
        return self._tabulate(columns, index)

    def summary(self) -> ModelSummary:
        """Describe the fit: its terms, its noise, and how much it explains.

        Returns
        -------
        ModelSummary
            It prints as tables, which are also its attributes `coefficients`, `smooths`
            and `statistics`.

        Examples
        --------
        >>> import statlearn as sl
        >>> auto = sl.datasets.load_auto()
        >>> model = sl.Loess(span=0.75).fit(auto["horsepower"], auto["mpg"])
        >>> print(model.summary().statistics[["n", "r2"]].round(2).tolist())
        [392.0, 0.7]
        """
        check_is_fitted(self)
        return self._summarize()

    def _summarize(self) -> ModelSummary:
        statistics = pd.Series(self._summary_statistics, dtype=float).dropna()
        return ModelSummary(" ".join(repr(self).split()), statistics)

    @cached_property
    def _summary_statistics(self) -> dict[str, float]:
        return self._statistics()

    @cached_property
    def _comparison(self) -> Comparison:
        _, y, weights, _ = self._training
        checksum = crc32(np.array([y, weights]) + 0.0)  # Adding 0 turns -0.0 into 0.0.
        return Comparison(self._deviance(), self._residual_traces(), len(y), checksum)

    def _statistics(self) -> dict[str, float]:
        _, y, weights, _ = self._training
        used = slice(None) if weights.all() else weights > 0
        y, weights, deviance = y[used], weights[used], self._deviance()
        null_deviance, null_df = self._null_model()
        unexplained = deviance / (null_deviance or np.nan)
        found = {"n": len(y), "df": self.df_}
        if self._family.has_scale:
            found["sigma"] = self.sigma_
        if self._family == GAUSSIAN:
            penalty = (len(y) - null_df) / (len(y) - self.df_ or np.nan)
            found |= {"r2": 1 - unexplained, "adjusted_r2": 1 - unexplained * penalty}
        found |= {"deviance": deviance, "deviance_explained": 1 - unexplained}
        found["aic"] = self._family.aic(y, weights, deviance, self._aic_df())
        return found

    def _null_model(self) -> tuple[float, int]:
        """Return the deviance and the df of the model without any predictor."""
        _, y, weights, _ = self._training
        centred = y - y[weights.argmax()]  # So that a constant y gives exactly 0.
        return weights @ (centred - np.average(centred, weights=weights)) ** 2, 1

    def _aic_df(self) -> float:
        return self.df_

    def _error_df(self) -> float:
        """Return the df of the estimate of sigma: infinite if it is known."""
        return self._residual_df if self._family.has_scale else np.inf

    def _quantile(self, level: float) -> float:
        return stdtrit(self._error_df() or np.nan, (1 + level) / 2)


class Regressor(AlignedRegressorMixin, InferenceModel):
    """Base of those whose response is a number."""

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the mean response.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Where to predict. A table's columns are taken by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            The fit at each row.
        """
        return self._family.mean(self._linear_predictor(X))


def left_out_predictions(
    y: FloatArray, fitted: FloatArray, leverage: FloatArray
) -> FloatArray | None:
    """Return each row's prediction from the others, or None if only a refit can tell."""
    if leverage.max() > MAX_LEVERAGE:
        return None
    return y - (y - fitted) / (1 - leverage)


def _count_interval(
    mean: FloatArray, sd: FloatArray, level: float
) -> tuple[FloatArray, FloatArray]:
    """Return quantiles of the count whose mean is gamma-distributed to give this sd."""
    from scipy.stats import nbinom

    mean = np.maximum(mean, 1e-100)
    # A count that varies no more than Poisson's is taken as Poisson.
    p = mean / np.maximum(sd**2, mean * (1 + 1e-9))
    return nbinom.interval(level, mean * p / (1 - p), p)
