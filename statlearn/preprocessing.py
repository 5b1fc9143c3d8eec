"""Make a table with text and gaps fit for a model that needs numbers."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import BoolArray, FloatArray
from statlearn._core.encodings import Encoding, fit_encoding
from statlearn._core.estimator import all_or_nothing
from statlearn._core.inputs import Table, check_row_alignment, new_table
from statlearn._core.limits import check_size
from statlearn._core.linalg import make_collinearity_exact
from statlearn._core.training import read_predictors
from statlearn._model.terms.tokens import TokenStream


def with_preprocessing(estimator: BaseEstimator) -> Pipeline:
    """Put imputation, one-hot encoding and standardisation in front of a model.

    Everything is learnt in `fit`, so under cross-validation nothing leaks from a test
    fold. `NaiveBayes` needs none of this, and does better on the table as it is.

    The pipeline is for prediction. Its model sees standardised columns and takes the
    filled gaps for data, so its coefficients and tests don't describe your table. For
    those, fit `LeastSquares` or `LogisticRegression` to the table itself.

    Parameters
    ----------
    estimator : scikit-learn estimator
        Any model that needs numbers without gaps. Any `terms` see the encoded
        columns, so those that depend on the units, such as `log(x)`, are refused.

    Returns
    -------
    Pipeline
        The steps `"encode"`, `"scale"` and `"model"`. The model's parameters are named
        like `"model__n_neighbors"`. `fit(X, y, sample_weight=w)` passes the weights to
        the model; the other steps count each row once. The pipeline has
        `predict_interval` if the model does.

    Notes
    -----
    The pipeline takes any table or array. A gap may be `None`, `NaN`, `pd.NA` or
    `NaT`.

    - A numeric column keeps its name, and its gaps take the training median. Dates and
      durations count as numbers of days.
    - A text, boolean or category column becomes an indicator for each level but the
      first, named like `student_Yes`. Levels are sorted, or in a category's own order.
      A gap or an unseen level takes each indicator's training mean, so it favours no
      level. An unseen level also gets a warning.
    - In a column of names, identifiers or free text, an indicator for each level would
      only memorise the training rows. That is a column in which no level repeats, or one
      of over 20 levels that average under 5 rows or mostly occur once. It gets a warning,
      and only its levels with 10 rows or more get an indicator. The rest, and unseen
      ones, count together as the first level.
    - A column that is empty or constant in training, or has only such rare levels, is
      left out.
    - Indicators, and numeric columns of 0 and 1, stay as they are: standardising would
      make a rare level count for more than any other column. The rest get mean 0 and
      standard deviation 1.

    Where a value was imputed, `predict_interval` adds the variance of the prediction
    over that column's training distribution, so the interval covers the values that the
    row might have had. For an unseen level it adds the sample variance of the levels'
    predictions.

    The indicators may hold up to 60 million numbers, such as 60 levels for a million
    rows. Beyond that the pipeline names the column with the most levels.

    Examples
    --------
    >>> import statlearn as sl
    >>> default = sl.datasets.load_default()
    >>> X, y = default[["balance", "student"]], default["default"]
    >>> pipeline = sl.with_preprocessing(sl.LDA()).fit(X, y)
    >>> pipeline["encode"].get_feature_names_out().tolist()
    ['balance', 'student_Yes']
    >>> pipeline.score(X, y)
    0.9725
    """
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise TypeError(
            "with_preprocessing needs a model, as in with_preprocessing(LDA()); "
            f"got {estimator!r}."
        )
    _check_unit_free_terms(estimator)
    scaler = QuantityScaler().set_output(transform="pandas")
    encoder = TableEncoder().set_output(transform="pandas")
    return TablePipeline([("encode", encoder), ("scale", scaler), ("model", estimator)])


def _check_unit_free_terms(estimator: Any) -> None:
    if not isinstance(terms := getattr(estimator, "terms", None), str):
        return
    if TokenStream(terms).list_functions() - {"s", "poly", "center", "scale", "C"}:
        raise ValueError(
            f"with_preprocessing standardises the columns, so terms={terms!r} would not "
            "compute from the values in X. Fit the model to X directly: it encodes text "
            "and categories itself. If X has missing values, drop those rows or impute "
            "them, as in X.fillna({'column': value})."
        )


class TablePipeline(Pipeline):
    """A Pipeline that passes weights to its last step, and intervals back from it."""

    # Naming sample_weight in these signatures would tell an ensemble, such as
    # BaggingRegressor, that every model takes weights.
    def fit(self, X: ArrayLike, y: Any = None, **params: Any) -> Self:
        """Fit every step; `sample_weight` goes to the last."""
        return super().fit(X, y, **self._prepare_fit(X, y, params))

    @available_if(lambda self: hasattr(self[-1], "transform"))
    def fit_transform(self, X: ArrayLike, y: Any = None, **params: Any) -> Any:
        """Fit every step and transform X; `sample_weight` goes to the last."""
        return super().fit_transform(X, y, **self._prepare_fit(X, y, params))

    @available_if(lambda self: hasattr(self[-1], "score"))
    def score(
        self, X: ArrayLike, y: Any = None, sample_weight: Any = None, **params: Any
    ) -> float:
        """Return the last step's score on the transformed rows."""
        check_row_alignment(X=X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight, **params)

    @available_if(lambda self: hasattr(self[-1], "predict_interval"))
    def predict_interval(
        self, X: ArrayLike, level: float = 0.95, *args: Any, **kwargs: Any
    ) -> pd.DataFrame:
        """Return the last step's intervals, widened for the values that were imputed."""
        check_is_fitted(self)
        if len(self) == 1:
            return self[0].predict_interval(X, level, *args, **kwargs)
        first, rest = self[0], self[1:]
        if not isinstance(first, TableEncoder):
            return rest.predict_interval(first.transform(X), level, *args, **kwargs)
        encoded, imputations = first.encode_with_imputations(X)
        intervals = rest.predict_interval(encoded, level, *args, **kwargs)
        if not imputations:
            return intervals
        variance = np.zeros(len(encoded))
        with warnings.catch_warnings(action="ignore"):  # Any would be a repetition.
            for rows, is_missing, alternatives, shares in imputations:
                fits = np.array([rest.predict_interval(x)["fit"] for x in alternatives])
                # A missing value is like that of a training row; an unseen level is like
                # another of the levels, however many rows each had.
                between_rows = shares @ (fits - shares @ fits) ** 2
                between_levels = fits.var(axis=0, ddof=1)
                variance[rows] += np.where(is_missing, between_rows, between_levels)
        return _widen_intervals(intervals, variance, level, self[-1])

    def _prepare_fit(self, X: Any, y: Any, params: dict[str, Any]) -> dict[str, Any]:
        """Check the arguments of a fit, and return ``params`` addressed to the steps."""
        check_row_alignment(X=X, y=y, sample_weight=params.get("sample_weight"))
        if isinstance(self[0], TableEncoder):
            _check_unit_free_terms(self[-1])
        # With metadata routing on, scikit-learn delivers the weights itself.
        if "sample_weight" not in params or get_config()["enable_metadata_routing"]:
            return params
        weights, name = params.pop("sample_weight"), self.steps[-1][0]
        return (
            params if weights is None else params | {f"{name}__sample_weight": weights}
        )


def _widen_intervals(
    intervals: pd.DataFrame, variance: FloatArray, level: float, model: Any
) -> pd.DataFrame:
    """Add an independent normal error to each interval, within the response's range."""
    fit, margin = intervals["fit"], ndtri((1 + level) / 2) * np.sqrt(variance)
    is_probability = is_classifier(model)
    is_bounded = is_probability or "poisson" in str(getattr(model, "family", ""))
    lower = fit - np.hypot(fit - intervals["lower"], margin)
    upper = fit + np.hypot(intervals["upper"] - fit, margin)
    widened = intervals.assign(
        se=np.sqrt(intervals["se"] ** 2 + variance),
        lower=lower.clip(lower=0 if is_bounded else None),
        upper=upper.clip(upper=1 if is_probability else None),
    )
    return widened.where(
        np.broadcast_to(variance[:, None] > 0, widened.shape), intervals
    )


class Imputation(NamedTuple):
    """Where one column was imputed, and the values that it might have had there."""

    rows: BoolArray
    is_missing: BoolArray  # For each of those rows; otherwise its level is unseen.
    alternatives: Iterator[pd.DataFrame]  # Those rows, encoded with each value.
    shares: FloatArray  # The probability of each value.


class TableEncoder(TransformerMixin, BaseEstimator):
    """The first step of `with_preprocessing`: fill gaps and encode levels.

    scikit-learn's own encoder can drop the first level or ignore unseen ones, but asked
    for both it warns and mistakes an unseen level for the first.
    """

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn each numeric column's median and each other column's levels."""
        table = read_predictors(self, X, y)
        encodings = [fit_encoding(table, j) for j in range(self.n_features_in_)]
        if not any(encoding.get_output_names() for encoding in encodings):
            raise ValueError(
                "Every column of X is empty or constant, or is an identifier "
                f"(n_samples = {len(table)})."
            )
        self._encodings = encodings
        self._widths = [len(encoding.get_output_names()) for encoding in encodings]
        self._epsilon = table.epsilon.repeat(self._widths)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> FloatArray:
        """Fit, and return the training rows as numbers."""
        encoded = self.fit(X, y)._encode(new_table(self, X))[0]
        # The model gets float64, and so can't tell which digits are only rounding.
        make_collinearity_exact(encoded, self._epsilon)
        return encoded

    def transform(self, X: ArrayLike) -> FloatArray:
        """Return the table as numbers without gaps."""
        return self._encode(new_table(self, X))[0]

    def encode_with_imputations(
        self, X: ArrayLike
    ) -> tuple[pd.DataFrame, list[Imputation]]:
        """Return `transform`'s table, and the alternatives to each column's imputation."""
        table = new_table(self, X)
        values, imputed_rows = self._encode(table)
        names, ends = self.get_feature_names_out(), np.cumsum(self._widths)

        def generate_alternatives(j: int, encoding: Encoding) -> Iterator[pd.DataFrame]:
            rows, outputs = (
                values[imputed_rows[j]],
                slice(ends[j] - self._widths[j], ends[j]),
            )
            for index in range(len(encoding.shares)):
                rows[:, outputs] = encoding.encode_alternative(index)
                yield pd.DataFrame(rows, columns=names)

        return pd.DataFrame(values, table.index, names), [
            Imputation(
                imputed_rows[j],
                np.asarray(pd.isna(table.column(j)))[imputed_rows[j]],
                generate_alternatives(j, encoding),
                encoding.shares,
            )
            for j, encoding in enumerate(self._encodings)
            if j in imputed_rows and imputed_rows[j].any()
        ]

    def _encode(self, table: Table) -> tuple[FloatArray, dict[int, BoolArray]]:
        """Return the encoded table, and each column's imputed rows, by its position."""
        widths = self._widths
        widest = self._encodings[np.argmax(widths)].name
        advice = (
            f"Column {widest!r} has {max(widths) + 1:,} levels: drop it or group them."
        )
        # The scaler and the model each hold a copy or two.
        n_more = sum(widths) - sum(map(bool, widths))
        check_size(advice, copies=4, rows=len(table), indicators=n_more)
        encoded = np.empty((sum(widths), len(table)))
        imputed_rows = {
            j: self._encodings[j].encode(table, j, out)
            for j, out in enumerate(np.split(encoded, np.cumsum(widths)[:-1]))
            if len(out)
        }
        return encoded.T, imputed_rows

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of the columns that `transform` makes."""
        check_is_fitted(self)
        encodings = self._encodings
        if input_features is not None:
            if len(input_features) != len(encodings):
                raise ValueError(
                    f"input_features should have length equal to the {len(encodings)} "
                    f"columns of X; got {len(input_features)}."
                )
            pairs = zip(encodings, input_features, strict=True)
            encodings = [replace(encoding, name=name) for encoding, name in pairs]
        names: dict[str, None] = {}
        for encoding in encodings:
            for name in encoding.get_output_names():
                while name in names:  # an indicator can clash with another column
                    name += "_"
                names[name] = None
        return np.array(list(names), dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class QuantityScaler(StandardScaler):
    """The second step of `with_preprocessing`: standardise all but the indicators."""

    def fit(self, X: ArrayLike, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn each column's mean and standard deviation; 0 and 1 for an indicator."""
        super().fit(X, y, sample_weight)
        for j, x in enumerate(np.asarray(X).T):
            # Besides 0 and 1, an indicator may hold the one value that fills its gaps.
            if x.min() == 0 and x.max() == 1 and len(np.unique(x[x % 1 > 0])) <= 1:
                self.mean_[j], self.scale_[j] = 0, 1
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the columns' names, which the encoder may have been told to change."""
        names = (
            super().get_feature_names_out()
            if input_features is None
            else input_features
        )
        return np.asarray(names, dtype=object)
