"""Predict each row from all the others: from one fit if possible, otherwise by refits."""

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statlearn.assessment._data import Data
from statlearn.assessment._estimators import (
    clone_with_value,
    get_last_step,
    seed_estimator,
)
from statlearn.assessment._fitting import Request, fit_and_predict, wrap_failures
from statlearn.assessment._parallel import run_tasks
from statlearn.assessment._paths import get_path_params
from statlearn.assessment._predictions import (
    MethodResults,
    Predictions,
    concatenate_results,
    encode_response,
)
from statlearn.assessment._splits import Split, Splits
from statlearn.assessment._sweep import Sweep
from statlearn.generative import LDA, QDA
from statlearn.generative._leave_one_out import left_out_probabilities


def predict_leave_one_out(
    splits: Splits, n_jobs: int | None, sweep: Sweep, pooled: Split, request: Request
) -> list[Predictions]:
    """Return the pooled predictions, as `fit_and_predict` would for one test set."""
    with wrap_failures(sweep, pooled, splits.data):
        by_method = _predict_without_refits(sweep, pooled, request)
    has_df = bool(get_path_params(sweep.estimator))
    if by_method is None:
        request, n_rows = replace(request, model=False), len(splits.data)
        tasks = (
            partial(fit_and_predict, sweep, splits.get_split(i), request)
            for i in range(n_rows)
        )
        parts = [part for [part] in run_tasks(tasks, n_rows, n_jobs, "Testing")]
        by_method = concatenate_results([part.by_method for part in parts], axis=1)
        has_df = parts[0].has_df
    df, model = np.full(len(sweep.values), np.nan), get_last_step(sweep.estimator)[0]
    return [Predictions(by_method, df, has_df, pooled_model_class=type(model))]


def _predict_without_refits(
    sweep: Sweep, pooled: Split, request: Request
) -> MethodResults | None:
    """Return None if only refits are exact, as for any Pipeline or subclass."""
    data = pooled.train
    if sweep.is_baseline:
        return _predict_baseline(data, request)
    if type(sweep.estimator) in (LDA, QDA):
        results = _predict_by_updates(sweep, data)
    else:
        results = _predict_along_path(sweep, data, pooled.seed)
    if results is None:
        return None
    if request.classes is None:
        return {"predict": results}
    return {
        "predict_proba": results,
        "predict": request.classes[results.argmax(axis=2)],
    }


def _predict_by_updates(sweep: Sweep, data: Data) -> NDArray[Any] | None:
    y = data.build_target(sweep.estimator, data.X)
    models = (clone_with_value(sweep.estimator, sweep.param, v) for v in sweep.values)
    results = [left_out_probabilities(model, data.X, y) for model in models]
    return None if any(result is None for result in results) else np.array(results)


def _predict_along_path(sweep: Sweep, data: Data, seed: int) -> NDArray[Any] | None:
    model, param, values = sweep.estimator, sweep.param, list(sweep.values)
    path_params = get_path_params(model)
    if not (path_params and hasattr(model, "leave_one_out_path")):
        return None
    if param is None:
        param = path_params[0]
        values = [model.get_params()[param]]
    numbers = [value for value in values if value is not None]
    if param not in path_params or not all(isinstance(v, Real) for v in numbers):
        return None
    model = clone_with_value(model, param, max(numbers, default=None))
    seed_estimator(model, seed).fit(data.X, data.build_target(model, data.X))
    method = "predict_proba" if sweep.is_classifier else "predict"
    return model.leave_one_out_path(param, values, method=method)


def _predict_baseline(data: Data, request: Request) -> MethodResults:
    outputs = encode_response(data.y, request.classes)
    totals = outputs.sum(axis=0)
    means = ((totals - outputs) / (len(data) - 1))[None]
    if request.classes is None:
        return {"predict": means[..., 0]}
    if request.decision_function:
        # Scorers may rank the rows, and each row's own class would rank lowest.
        means = np.broadcast_to(totals / len(data), means.shape)
    majority = request.classes[np.full((1, len(data)), totals.argmax())]
    return {"predict": majority, "predict_proba": means}
