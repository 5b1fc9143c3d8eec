"""Fit every value of a sweep to one split's training rows, and predict its test rows.

A Pipeline's transformers are fitted once if its last step owns the parameter. That step
is fitted once if it has a path, and otherwise once for each value.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from statlearn._core.inputs import RowError
from statlearn.assessment._data import Data, copy_input
from statlearn.assessment._estimators import (
    clone_with_value,
    get_last_step,
    seed_estimator,
)
from statlearn.assessment._paths import FittedPath, fit_path, has_path
from statlearn.assessment._predictions import Predictions
from statlearn.assessment._splits import Split
from statlearn.assessment._sweep import Sweep


class FitError(ValueError):
    """A model failed to fit or predict. The message names the model, value and split."""


@dataclass(frozen=True)
class Request:
    """What every fit must return, besides the result of ``predict``."""

    #: For classifiers, the labels to give probabilities for.
    classes: NDArray[Any] | None = None
    decision_function: bool = False
    df: bool = False
    #: Whether each value needs a fitted model of its own, for a scorer to inspect.
    model: bool = False


@contextmanager
def wrap_failures(
    sweep: Sweep, split: Split, data: Data, values: Iterable[Any] | None = None
) -> Iterator[None]:
    """Re-raise a failure on ``data`` as a FitError that names the values and split."""
    try:
        yield
    except Exception as error:
        model, cause = sweep.name, f"{type(error).__name__}: {error}"
        if sweep.param is not None:
            shown = [repr(value) for value in values or sweep.values]
            shown = shown if len(shown) < 5 else [*shown[:2], "...", shown[-1]]
            model += f" with {sweep.param}={', '.join(shown)}"
        if isinstance(error, RowError):
            label = data.get_row_label(error.position)
            cause = str(error).replace(f"row {error.position}.", f"row {label!r}.")
        raise FitError(f"{model} failed on {split.name}. {cause}") from error


def fit_and_predict(sweep: Sweep, split: Split, request: Request) -> list[Predictions]:
    """Fit to ``split.train``, and return the predictions for each of ``split.tests``."""
    transformers, model, param = sweep.split_estimator()
    if transformers is not None:
        transformers = seed_estimator(clone(transformers), split.seed)
        transformed = _fit_transformers(transformers, sweep, split)

    parts: list[list[Predictions]] = [[] for _ in split.tests]
    pending = _group_values(sweep.values, not request.model and has_path(model, param))
    order = []
    while pending:
        indices = pending.pop(0)
        values = [sweep.values[i] for i in indices]
        with wrap_failures(sweep, split, split.train, [max(values)]):
            candidate = seed_estimator(
                clone_with_value(model, param, max(values)), split.seed
            )
            X, *X_tests = transformed if transformers else _get_inputs(candidate, split)
            y = split.train.build_target(candidate, X)
            path = fit_path(candidate, param, values, copy_input(X), y)
        if path is None:  # The data rule out the shortcut.
            pending += [[i] for i in indices]
            continue
        order += indices
        for part, test, X_test in zip(parts, split.tests, X_tests, strict=True):
            with wrap_failures(sweep, split, test, values):
                part.append(_collect_predictions(path, X_test, request, transformers))
    return [Predictions.join_values(part, np.argsort(order)) for part in parts]


def _get_inputs(model: Any, split: Split) -> list[Any]:
    """Return the training X, then each test X, in the form that the model takes."""
    inputs, rows = [data.X for data in (split.train, *split.tests)], split.train.rows
    if rows is None or not get_tags(model).input_tags.pairwise:
        return inputs
    # A precomputed kernel has one column for each training row.
    return [(X if issparse(X) else np.asarray(X))[:, rows] for X in inputs]


def _fit_transformers(transformers: Pipeline, sweep: Sweep, split: Split) -> list[Any]:
    """Fit the transformers, and return the transformed `_get_inputs`."""
    with wrap_failures(sweep, split, split.train):
        X, *X_tests = _get_inputs(transformers, split)
        y = split.train.build_target(transformers, X)
        transformed = [transformers.fit_transform(copy_input(X), y)]
    for test, X in zip(split.tests, X_tests, strict=True):
        with wrap_failures(sweep, split, test):
            # Pipeline.transform would treat a stateless step as unfitted.
            for _, step in transformers.steps:
                X = step.transform(copy_input(X))
        transformed.append(X)
    return transformed


def _group_values(values: tuple[Any, ...], uses_path: bool) -> list[list[int]]:
    """Return the indices of the values that each fit is to predict for."""
    # A value that is not a number, such as df=None, asks the model to choose.
    is_on_path = [uses_path and isinstance(value, Real) for value in values]
    shared = [i for i, is_shared in enumerate(is_on_path) if is_shared]
    separate = [[i] for i, is_shared in enumerate(is_on_path) if not is_shared]
    return [shared, *separate] if shared else separate


def _collect_predictions(
    path: FittedPath, X: Any, request: Request, transformers: Pipeline | None
) -> Predictions:
    model, by_method = path.model, {}
    if request.classes is not None and hasattr(model, "predict_proba"):
        by_method["predict_proba"] = path.predict(copy_input(X), "predict_proba")
    if by_method and path.predicts_most_probable:
        by_method["predict"] = model.classes_[by_method["predict_proba"].argmax(axis=2)]
    else:
        predicted = path.predict(copy_input(X), "predict")
        by_method["predict"] = predicted[..., 0] if predicted.ndim == 3 else predicted
    for results in by_method.values():
        if results.dtype.kind == "f" and not np.isfinite(results).all():
            raise ValueError("The predictions contain NaN or infinity.")

    if request.classes is not None:
        has_all = np.array_equal(getattr(model, "classes_", ()), request.classes)
        method = "decision_function"
        if request.decision_function and has_all and hasattr(model, method):
            by_method[method] = path.predict(copy_input(X), method)
        if "predict_proba" in by_method and not has_all:
            # A class that the training rows lacked has probability zero.
            is_class = model.classes_[:, None] == request.classes
            by_method["predict_proba"] = by_method["predict_proba"] @ is_class

    last_step = get_last_step(model)[0]
    has_df = "df_" in vars(last_step) or hasattr(type(last_step), "df_")
    df = np.full(len(by_method["predict"]), np.nan)
    if request.df and has_df:
        df = path.compute_df(last_step)
    if request.model and transformers is not None:
        model = Pipeline([*transformers.steps, ("last step", model)])
    return Predictions(by_method, df, has_df, model if request.model else None)
