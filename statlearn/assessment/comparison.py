"""Several models, and a baseline, scored on the same splits."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier, DummyRegressor

from statlearn._core.arrays import FloatArray
from statlearn._core.responses import check_labels
from statlearn.assessment._data import Data
from statlearn.assessment._evaluation import Evaluation, Evaluator
from statlearn.assessment._metrics import LossFunction, Metric
from statlearn.assessment._predictions import Predictions
from statlearn.assessment._splits import Splits
from statlearn.assessment._summary import (
    Summary,
)
from statlearn.assessment._sweep import Sweep, validate_estimators
from statlearn.assessment._validation import validate_data
from statlearn.assessment._warnings import deduplicate_warnings
from statlearn.assessment.results import Comparison, make_value_index


@deduplicate_warnings
def compare(
    estimators: Mapping[str, BaseEstimator],
    X: Any,
    y: ArrayLike,
    *,
    cv: Any = 5,
    groups: ArrayLike | None = None,
    test: tuple[Any, ArrayLike] | None = None,
    loss: str | LossFunction | None = None,
    scoring: Any = None,
    errors: str = "raise",
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Comparison:
    r"""Score several models on the same splits, with a baseline that ignores X.

    Parameters
    ----------
    estimators : dict of name to estimator
        Any scikit-learn estimators or Pipelines: all regressors, or all classifiers.
    X : DataFrame, array, sparse matrix or list with n_rows rows
        The predictors. Rows are taken by position, and reach the models in this type.
    y : array of shape (n_rows,)
        The response or the labels. If `X`, `y` or `groups` are pandas objects with the
        same index labels, those must be in the same order.
    cv : int, "loo", splitter or list of (train, test) positions, default 5
        A number gives that many shuffled folds, stratified for classifiers.
    groups : array of shape (n_rows,), optional
        Rows with the same label stay on one side of each split.
    test : (X_test, y_test), optional
        Score on these rows, in place of cross-validation.
    loss : {"log", "brier"} or callable, optional
        By default, squared error or the error rate. See `flexibility_curve`.
    scoring : str, scorer, or list or dict of them, optional
        scikit-learn's scorers, such as `"roc_auc"`, for which higher is better. Each adds
        a column, and the first ranks the candidates instead of the loss.
    errors : {"raise", "report"}, default "raise"
        With `"report"`, a candidate that fails gets NaN, and its cause in a column
        `failure`; the other candidates are still evaluated.
    random_state : int, Generator or None, default 0
        Seeds the folds, and any part of an estimator that has `random_state=None`.
    n_jobs : int, optional
        The number of joblib workers; -1 uses all. The result doesn't depend on it.

    Returns
    -------
    Comparison
        With `.table`, `.best`, `.predictions` and `.plot()`.

    Raises
    ------
    FitError
        If any fit fails. It is a `ValueError` that names the model and the fold.

    See Also
    --------
    textbook.cross_validation

    Notes
    -----
    The row `"baseline"` predicts the training mean, or the majority class and the
    training proportions. With `cv="loo"` the majority class is that of all the rows:
    among balanced classes, that of the other rows would always be wrong.

    Models are compared split by split. If $d_1, \dots, d_V$ are a model's differences
    from the best one, the standard error of their mean is

    $$\mathrm{sd}(d_v) \sqrt{\frac{1}{V} + \frac{m}{n - m}},$$

    where $m$ of the $n$ rows are on the smaller side of a split. The second term allows
    for the rows that splits share (Nadeau and Bengio 2003). With one test set, the
    differences are paired by row and need no such term. A difference of less than about
    two standard errors is not statistically significant.

    The Notes of `flexibility_curve` cover leave-one-out, a response among the predictors,
    warnings and the limits on size.

    Examples
    --------
    >>> import statlearn as sl
    >>> auto = sl.datasets.load_auto()
    >>> models = {"line": sl.LeastSquares(1), "parabola": sl.LeastSquares(2)}
    >>> result = sl.compare(models, auto[["horsepower"]], auto["mpg"], cv="loo")
    >>> result.table["test_error"].round(1).to_dict()
    {'parabola': 19.2, 'line': 24.2, 'baseline': 61.1}
    """
    sweeps = validate_estimators(estimators)
    data = validate_data(sweeps, X, y, groups)
    splits = Splits(sweeps, data, cv, groups, test, random_state)
    evaluator = Evaluator.from_input(loss, scoring, errors, splits.classes)
    baseline = "baseline"
    while baseline in estimators:
        baseline += " (no predictors)"
    by_split = zip(
        evaluator.evaluate_splits(sweeps, splits, n_jobs),
        _evaluate_baseline(baseline, evaluator, splits),
        strict=True,
    )

    summary = Summary(
        evaluator, splits, list(map(Evaluation.join_candidates, by_split))
    )
    columns = list(summary.compute_columns().items())
    difference, se = summary.compute_differences(overlap=True)
    columns[2:2] = [("difference", difference), ("difference_se", se)]
    index = make_value_index((*estimators, baseline), "model")
    fields = summary.build_fields(dict(columns), index)
    order = np.argsort(np.abs(difference), kind="stable")
    return Comparison(
        **fields | {"table": fields["table"].iloc[order]}, baseline=baseline
    )


def _evaluate_baseline(
    name: str, evaluator: Evaluator, splits: Splits
) -> list[Evaluation]:
    """Evaluate a model that ignores X. A score that it lacks is NaN, with no warning."""
    model = DummyRegressor() if splits.classes is None else _MajorityClassifier()
    sweep = Sweep(name, model, None, (None,), is_baseline=True)
    metrics = [
        replace(m, evaluate=partial(_score_or_nan, m)) if m.needs_model else m
        for m in evaluator.metrics
    ]
    with warnings.catch_warnings(action="ignore"):
        # Serially, because threads would share the filter.
        return replace(evaluator, metrics=metrics).evaluate_splits([sweep], splits, 1)


def _score_or_nan(metric: Metric, data: Data, predictions: Predictions) -> FloatArray:
    try:
        return metric.evaluate(data, predictions)
    except AttributeError, ValueError:  # As when the scorer reads model.coef_.
        return np.full((1, 1), np.nan)


class _MajorityClassifier(DummyClassifier):
    """Finds the classes by hashing: sorting text labels takes longer than many a fit."""

    def fit(self, X: Any, y: Any) -> Self:
        classes, codes = check_labels(y, len(y))
        super().fit(X, codes).classes_ = classes
        return self
