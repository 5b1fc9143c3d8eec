"""Training and test error as a model grows more flexible."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from statlearn.assessment._evaluation import Evaluator
from statlearn.assessment._metrics import LossFunction
from statlearn.assessment._splits import Splits
from statlearn.assessment._summary import (
    Summary,
    find_first_failures,
)
from statlearn.assessment._sweep import Sweep
from statlearn.assessment._validation import validate_data
from statlearn.assessment._warnings import deduplicate_warnings
from statlearn.assessment.results import FlexibilityCurve, make_value_index


@deduplicate_warnings
def flexibility_curve(
    estimator: BaseEstimator,
    X: Any,
    y: ArrayLike,
    *,
    param: str,
    values: Iterable[Any],
    cv: Any = 5,
    groups: ArrayLike | None = None,
    test: tuple[Any, ArrayLike] | None = None,
    loss: str | LossFunction | None = None,
    scoring: Any = None,
    errors: str = "raise",
    train_error: bool = True,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> FlexibilityCurve:
    r"""Metric training and test error at each value of one parameter.

    Parameters
    ----------
    estimator : estimator
        Any scikit-learn regressor, classifier or Pipeline. It is cloned, not changed.
    X : DataFrame, array, sparse matrix or list with n_rows rows
        The predictors. Rows are taken by position, and reach the model in this type.
    y : array of shape (n_rows,)
        The response or the labels. If `X`, `y` or `groups` are pandas objects with the
        same index labels, those must be in the same order.
    param : str
        The parameter to vary. For a Pipeline, give the full name (`"pca__n_components"`)
        or the bare name of a parameter of its last step.
    values : sequence
        Up to 100,000 values, of any type and in any order. All see the same splits.
    cv : int, "loo", splitter or list of (train, test) positions, default 5
        A number gives that many shuffled folds, stratified for classifiers. `"loo"`
        leaves out one row at a time.
    groups : array of shape (n_rows,), optional
        Rows with the same label stay on one side of each split; with `"loo"`, one group
        is left out at a time. A splitter that ignores the groups is refused.
    test : (X_test, y_test), optional
        Score on these rows, in place of cross-validation.
    loss : {"log", "brier"} or callable, optional
        By default, squared error for a regressor and the error rate for a classifier.
        `"log"` and `"brier"` score probabilities as scikit-learn does: the first treats
        a probability of zero as 2.2e-16, and the second is halved for two classes.
        A function `loss(y, prediction)` gets two arrays, and returns one number or one
        for each row. Lower must be better.
    scoring : str, scorer, or list or dict of them, optional
        scikit-learn's scorers, such as `"roc_auc"`, for which higher is better. Each adds
        a column, and the first ranks the candidates instead of the loss.
    errors : {"raise", "report"}, default "raise"
        With `"report"`, a candidate that fails gets NaN, and its cause in a column
        `failure`; the other candidates are still evaluated.
    train_error : bool, default True
        Whether to report the error of a fit to all of `X` on those same rows.
    random_state : int, Generator or None, default 0
        Seeds the folds, and any part of the estimator that has `random_state=None`.
    n_jobs : int, optional
        The number of joblib workers; -1 uses all. The result doesn't depend on it.

    Returns
    -------
    FlexibilityCurve
        With `.table`, `.best`, `.simplest()`, `.estimator()`, `.predictions` and
        `.plot()`. Its `df` column is that of the fit to all of `X`.

    Raises
    ------
    FitError
        If any fit fails. It is a `ValueError` that names the model, value and fold.

    See Also
    --------
    textbook.cross_validation

    Notes
    -----
    With V folds whose errors are $E_1, \dots, E_V$, the test error is their mean and
    its standard error is $\mathrm{sd}(E_v) / \sqrt{V}$. Repeating the folds doesn't
    raise V, because it brings no new rows. With one test set, or leave-one-out, the
    standard error comes from the losses of the single rows.

    Leave-one-out pools its predictions before scoring, so that AUC or RMSE is defined.
    A scorer then gets no fitted model, only `predict`, `predict_proba`,
    `decision_function` and `score` for the rows of `X`. Outside a Pipeline it takes one
    fit for `LeastSquares`, KNN and the splines (see their `leave_one_out_path`), and for
    `LDA` and `QDA` without shrinkage.

    One fit for each split gives every value for `LeastSquares`, the splines and KNN; for
    the number of trees in scikit-learn's boosting and forests; and for `alpha` in its
    ridge, lasso and elastic net. The result equals that of refitting. Other models and
    subclasses are refitted, as are these with a setting that the shortcut is not known
    to support, such as early stopping or sparse data.

    If a column of `X` is `y` itself, a model that predicts from it is refused. Warnings
    from the fits are issued at the end of the call, once each, also from workers; those
    that differ only in numbers or in a list of levels count as one.
    `ExtrapolationWarning` is not issued.

    Values times rows times classes may be at most 125 million, and splits times rows 250
    million (rows left out singly are exempt).

    Examples
    --------
    >>> import statlearn as sl
    >>> auto = sl.datasets.load_auto()
    >>> curve = sl.flexibility_curve(
    ...     sl.LeastSquares(), auto[["horsepower"]], auto["mpg"],
    ...     param="degree", values=[1, 2, 3], cv="loo",
    ... )
    >>> curve.table["test_error"].round(2).tolist()
    [24.23, 19.25, 19.33]
    >>> curve.best
    2
    """
    if param is None:
        raise ValueError("param must name the parameter to vary, such as 'degree'.")
    sweep = Sweep.from_input(estimator, param, values)
    data = validate_data([sweep], X, y, groups)
    splits = Splits([sweep], data, cv, groups, test, random_state)
    evaluator = Evaluator.from_input(loss, scoring, errors, splits.classes)
    evaluations = evaluator.evaluate_splits([sweep], splits, n_jobs)

    summary = Summary(evaluator, splits, evaluations)
    columns = summary.compute_columns()
    if train_error or evaluations[0].has_df:
        training = evaluator.evaluate_training_fit(
            sweep, splits, n_jobs, computes_scores=train_error
        )
        summary.failures = find_first_failures([*evaluations, training])
        if train_error:
            names = ["train_error", *(f"train_{name}" for name in summary.names[1:2])]
            columns = dict(zip(names, training.scores, strict=False)) | columns
        if (np.isnan(training.df) == [bool(f) for f in training.failures]).all():
            columns["df"] = training.df
    return FlexibilityCurve(
        **summary.build_fields(columns, make_value_index(sweep.values, param)),
        model=sweep.name,
        param=param,
        values=sweep.values,
        _sweep=sweep,
        _paired_se=summary.compute_differences(overlap=False)[1],
    )
