"""What the assessment functions return: a table, the numbers behind it and a plot."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

import statlearn
from statlearn._core.arrays import FloatArray
from statlearn._core.limits import SizeError
from statlearn._core.settings import check_option
from statlearn.assessment._estimators import clone_with_value
from statlearn.assessment._out_of_fold import OutOfFold
from statlearn.assessment._sweep import Sweep


def measure_name(result: Any) -> str:
    """Return the name of the loss, or of the scorer if one ranks the result's rows."""
    return result.loss if result.measure == "test_error" else result.measure


def make_value_index(values: tuple[Any, ...], name: str) -> pd.Index:
    """Label rows with the values as given: None stays None, and a tuple is one label."""
    are_numbers = all(type(value) in (int, float) for value in values)
    dtype = None if are_numbers else object
    return pd.Index(list(values), dtype=dtype, name=name, tupleize_cols=False)


@dataclass(frozen=True, eq=False, repr=False)
class _Result:
    """A table that prints under a one-line heading."""

    table: pd.DataFrame

    def _format_heading(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        table = self.table.to_string(
            float_format="{:.4g}".format, max_rows=pd.get_option("display.max_rows")
        )
        return f"{self._format_heading()}\n{table}"

    def _repr_html_(self) -> str:
        table = self.table.to_html(
            float_format="{:.4g}".format, max_rows=pd.get_option("display.max_rows")
        )
        return f"<div><p>{escape(self._format_heading())}</p>{table}</div>"


@dataclass(frozen=True, eq=False, repr=False)
class _Scored(_Result):
    """Candidates that were scored on the same splits."""

    loss: str
    measure: str
    split_errors: pd.DataFrame
    split_scores: dict[str, pd.DataFrame]
    _out_of_fold: OutOfFold | None

    @property
    def predictions(self) -> pd.DataFrame:
        """The out-of-fold predictions, indexed by model or value, and then by row.

        The columns are `split`, `observed` and `predicted`. Classifiers add one for each
        class, such as `probability_Yes`. With `scoring`, one of two classes that has no
        probabilities adds its `decision` function. Rows are in the order of the data, and
        appear once for each split that tested them. Above 25 million numbers, they are
        not kept.

        Examples
        --------
        >>> import statlearn as sl
        >>> from sklearn.metrics import RocCurveDisplay
        >>> default = sl.datasets.load_default()
        >>> result = sl.compare({"LDA": sl.LDA()}, default["balance"], default["default"])
        >>> lda = result.predictions.loc["LDA"]
        >>> roc = RocCurveDisplay.from_predictions(
        ...     lda["observed"], lda["probability_Yes"], pos_label="Yes"
        ... )
        >>> print(f"{roc.roc_auc:.2f}")
        0.95
        """
        if self._out_of_fold is None:
            raise SizeError(
                "The predictions were not kept: with their probabilities they are over 25 "
                "million numbers. Repeat the call with fewer models, values or splits."
            )
        return self._out_of_fold.build_table(self.split_errors.columns)

    @property
    def _distances_from_best(self) -> FloatArray:
        """How far each row is from the best, in the measure that ranks them."""
        values = self.table[self.measure].to_numpy()
        return np.abs(
            values - (np.nanmax(values) if self.split_scores else np.nanmin(values))
        )


@dataclass(frozen=True, eq=False, repr=False)
class FlexibilityCurve(_Scored):
    """Training and test error along one parameter, from `flexibility_curve`.

    Attributes
    ----------
    table : DataFrame
        A row for each value, in the order given, indexed by the values. The columns
        are `train_error` (unless `train_error=False`), `test_error`, `test_error_se`
        and, where the fitted model knows its degrees of freedom, `df`. Each scorer adds
        a column; the first, say `r2`, also has `r2_se` and `train_r2`.
    model : str
        The estimator's class name; for a Pipeline, that of its last step.
    param : str
        The parameter that was varied.
    values : tuple
        Its values, as given.
    loss : str
        The name of the error measure, such as "mean squared error" or "error rate".
    split_errors : DataFrame of shape (n_splits, n_values)
        The test error on each split. Leave-one-out with a `loss` that scores all the
        rows together, such as RMSE, has a single row.
    measure : str
        The column that ranks the rows: the first scorer's name, or else `"test_error"`.
    split_scores : dict of DataFrame
        For each scorer, its result on each split, laid out as `split_errors` is.
    """

    model: str
    param: str
    values: tuple[Any, ...]
    _sweep: Sweep
    _paired_se: FloatArray

    @property
    def best(self) -> Any:
        """The value with the lowest test error, or highest score; the first, of a tie."""
        return self.values[int(np.nanargmin(self._distances_from_best))]

    def estimator(self, value: Any = ...) -> Any:
        """Return an unfitted copy of the model, with its parameter set.

        Parameters
        ----------
        value : object, optional
            The parameter's value, such as `curve.simplest()`. The default is `best`.

        Returns
        -------
        estimator
        """
        if value is ... or (value is None and None not in self.values):
            value = self.best
        return clone_with_value(self._sweep.estimator, self._sweep.param, value)

    def simplest(self, simpler: str | None = None, *, paired: bool = True) -> Any:
        """Return the simplest value within one standard error of the best.

        Parameters
        ----------
        simpler : {"lower", "higher"}, optional
            Which values of the parameter give simpler models. Needed only where the
            table has no `df`. `None` among the values counts as the highest, as it
            does in `max_depth=None`.
        paired : bool, default=True
            Use the standard error of each value's difference from the best, split by
            split. False uses that of the best value's own error, as textbooks do; it
            mostly measures how hard each fold is, and can select a value that is worse
            in every fold.

        Returns
        -------
        object
            One of `values`.
        """
        check_option("simpler", simpler, (None, "lower", "higher"))
        check_option("paired", paired, (True, False))
        own_se = self.table[f"{self.measure}_se"].iloc[
            np.nanargmin(self._distances_from_best)
        ]
        tolerance = np.nan_to_num(self._paired_se if paired else own_se)
        if simpler is not None:
            size = pd.Series([np.inf if v is None else v for v in self.values])
            if size.dtype.kind not in "biuf":
                raise ValueError(
                    f"The values of {self.param} are not numbers, so none is lower or "
                    "higher. Choose from the table instead."
                )
            flexibility = size.to_numpy(float) * (1 if simpler == "lower" else -1)
        elif "df" in self.table:
            flexibility = self.table["df"].to_numpy()
        else:
            raise ValueError(
                f"{self.model} does not report degrees of freedom, so say which values "
                f"of {self.param} are simpler: simpler='lower' or simpler='higher'."
            )
        eligible = np.flatnonzero(self._distances_from_best <= tolerance)
        return self.values[eligible[np.argmin(flexibility[eligible])]]

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the curves with `plots.error_curves`, and return the axes."""
        return statlearn.plots.error_curves(self, ax=ax, **options)

    def _format_heading(self) -> str:
        return (
            f"{self.model}: {measure_name(self)} against {self.param} "
            f"({'highest' if self.split_scores else 'lowest'} at {self.param}={self.best})"
        )


@dataclass(frozen=True, eq=False, repr=False)
class BiasVariance(_Result):
    """Expected test error decomposed into its sources, from `bias_variance`.

    Attributes
    ----------
    table : DataFrame
        A row for each value, in the order given, indexed by the values; without a
        parameter, one row indexed by the model's name. For a population the columns
        are `bias2`, `variance`, `noise` and `total`; for real data, `bias2_plus_noise`,
        `variance` and `total`. Classifiers add `error_rate`, and for a population
        `bayes_rate`. Each has its Monte Carlo standard error in a column ending in
        `_se`. `df` is there where the fitted model knows its degrees of freedom.
    model : str
        The estimator's class name; for a Pipeline, that of its last step.
    param : str or None
        The parameter that was varied, if any.
    values : tuple or None
        Its values, as given.
    loss : str
        What was decomposed: "mean squared error" or "Brier score".
    repeat_errors : DataFrame of shape (n_repeats, n_values)
        The test error of the fit to each training sample; for real data, the mean of
        the pair.
    n_train : int
        The number of rows in each training sample, for which the decomposition holds.
    """

    model: str
    param: str | None
    values: tuple[Any, ...] | None
    loss: str
    repeat_errors: pd.DataFrame
    n_train: int

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the terms with `plots.bias_variance`, and return the axes."""
        return statlearn.plots.bias_variance(self, ax=ax, **options)

    def _format_heading(self) -> str:
        samples = (
            "training samples" if "noise" in self.table else "pairs of training sets"
        )
        return (
            f"{self.model}: {self.loss} split over {len(self.repeat_errors)} {samples} "
            f"of {self.n_train:,} rows"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(_Scored):
    """Several models' test errors on the same splits, from `compare`.

    Attributes
    ----------
    table : DataFrame
        A row for each model and one for the baseline, lowest error first, indexed by
        name. The columns are `test_error`, `test_error_se`, `difference` (from the
        first row, paired by split) and `difference_se`. Each scorer adds a column. The
        first then orders the rows, highest first, and the differences are its own.
    loss : str
        The name of the error measure, such as "mean squared error" or "error rate".
    baseline : str
        The name of the row for the model that ignores the predictors.
    split_errors : DataFrame of shape (n_splits, n_models + 1)
        The test error on each split, with the models in the order given.
    measure : str
        The column that ranks the rows: the first scorer's name, or else `"test_error"`.
    split_scores : dict of DataFrame
        For each scorer, its result on each split, laid out as `split_errors` is.
    """

    baseline: str

    @property
    def best(self) -> Any:
        """The name of the model with the lowest test error, or highest score."""
        return self.table.index[0]

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the errors with `plots.comparison`, and return the axes."""
        return statlearn.plots.comparison(self, ax=ax, **options)

    def _format_heading(self) -> str:
        return (
            f"Test {measure_name(self)}, and each model's difference from {self.best}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve(_Result):
    """Training and test error against the number of rows, from `learning_curve`.

    Attributes
    ----------
    table : DataFrame
        Indexed by `model` and `size`, with the columns `train_error`, `test_error` and
        `test_error_se`. Each scorer adds columns, as in `FlexibilityCurve`.
    loss : str
        The name of the error measure, such as "mean squared error" or "error rate".
    measure : str
        The column that is drawn: the first scorer's name, or else `"test_error"`.
    """

    loss: str
    measure: str

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the curves with `plots.learning_curves`, and return the axes."""
        return statlearn.plots.learning_curves(self, ax=ax, **options)

    def _format_heading(self) -> str:
        measured = measure_name(self)
        return f"Training and test {measured} against the number of training rows"


@dataclass(frozen=True, eq=False, repr=False)
class RepeatedFits:
    """The predictions of one model fitted to many samples, from `repeated_fits`.

    Attributes
    ----------
    predictions : ndarray of shape (n_repeats, n_test) or (n_repeats, n_values, n_test)
        The second shape is for a varied parameter. For a classifier these are
        probabilities, with a last axis for the population's classes.
    truth : ndarray of shape (n_test,) or (n_test, n_classes)
        The true f, or the true posterior, at the test points.
    X_test : DataFrame
        The test points.
    param : str or None
        The parameter that was varied, if any.
    values : tuple or None
        Its values, as given.
    sample : callable
        `sample(i)` gives the training data `(X, y)` behind `predictions[i]`.
    """

    predictions: FloatArray
    truth: FloatArray
    X_test: Any
    param: str | None
    values: tuple[Any, ...] | None
    sample: Callable[[int], tuple[Any, Any]]

    def __repr__(self) -> str:
        return f"RepeatedFits(predictions of shape {self.predictions.shape})"
