"""One fit that predicts for many values: by the path protocol, or by a known shortcut.

Each scikit-learn shortcut uses public methods only, and equals a refit. It applies to
an exact class whose parameters are all on an allow-list, so a subclass or a parameter
that scikit-learn adds later means refits. It returns None if the data rule it out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from inspect import signature
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import validate_data
lazy from sklearn.linear_model import enet_path

from statlearn._core.arrays import FloatArray
from statlearn._core.linalg import triangular_factor
from statlearn.assessment._data import copy_input
from statlearn.assessment._estimators import is_from_sklearn

#: Takes X and the name of a method, and gives that method's result for each value.
PathPredictor = Callable[[Any, str], NDArray[Any]]


@dataclass(frozen=True)
class FittedPath:
    """A fitted model, and the function that predicts for all the values from it."""

    model: BaseEstimator
    predict: PathPredictor
    compute_df: Callable[[Any], FloatArray] = lambda model: np.array([model.df_], float)
    #: If so, the probabilities give the labels without a second pass.
    predicts_most_probable: bool = False


def get_path_params(model: BaseEstimator) -> tuple[str, ...]:
    """Return the parameters along which the model has a path of its own.

    A user's subclass may override ``fit`` or ``predict``, so it must declare them again.
    """
    model_class = type(model)
    if model_class.__module__.startswith("statlearn."):
        return getattr(model_class, "path_params", ())
    return tuple(vars(model_class).get("path_params", ()))


def has_path(model: BaseEstimator, param: str | None) -> bool:
    """Return whether one fit may predict for many values of ``param``."""
    return param in get_path_params(model) or _find_shortcut(model, param) is not None


def fit_path(
    model: BaseEstimator, param: str | None, values: list[Any], X: Any, y: Any
) -> FittedPath | None:
    """Fit a model that is set to the largest value; None if each needs its own fit."""
    if len(values) == 1:
        model.fit(X, y)
        return FittedPath(
            model, lambda X, method: np.asarray(getattr(model, method)(X))[None]
        )
    if (shortcut := _find_shortcut(model, param)) is not None:
        predict = shortcut(model, values, X, y)
        return None if predict is None else FittedPath(model, predict)
    model.fit(X, y)
    df_path = getattr(model, "df_path", lambda *_: np.full(len(values), np.nan))
    return FittedPath(
        model,
        lambda X, method: model.predict_path(X, param, values, method=method),
        lambda _: np.asarray(df_path(param, values)),
        predicts_most_probable=True,
    )


def _are_counts(values: list[Any]) -> bool:
    return all(type(value) is int and value >= 1 for value in values)


def _select_stages(stages: Any, values: list[int]) -> NDArray[Any]:
    """Select results from a sequence that adds one tree at a time."""
    requested = set(values)
    selected = {
        n: np.array(stage) for n, stage in enumerate(stages, 1) if n in requested
    }
    return np.array([selected[n] for n in values])


def _fit_boosting(
    model: Any, values: list[Any], X: Any, y: Any
) -> PathPredictor | None:
    """Take each number of trees from the stages of the largest ensemble."""
    stops_early = getattr(model, "early_stopping", False) == "auto" and len(y) > 10_000
    if stops_early or not _are_counts(values):
        return None
    model.fit(X, y)

    def predict(X: Any, method: str) -> NDArray[Any]:
        results = _select_stages(getattr(model, f"staged_{method}")(X), values)
        return results[..., 0] if results.shape[2:] == (1,) else results

    return predict


def _fit_forest(model: Any, values: list[Any], X: Any, y: Any) -> PathPredictor | None:
    """Average the first trees of the largest forest, which are a smaller forest's."""
    # The trees of a forest with categorical features take X in a private encoding.
    if not _are_counts(values) or model.fit(X, y).is_categorical_ is not None:
        return None

    def predict(X: Any, method: str) -> NDArray[Any]:
        X = validate_data(
            model,
            X,
            reset=False,
            dtype=np.float32,
            accept_sparse="csr",
            ensure_all_finite=False,
        )
        by_tree = "predict_proba" if is_classifier(model) else "predict"
        sums = accumulate(getattr(tree, by_tree)(X) for tree in model.estimators_)
        means = (_select_stages(sums, values).T / values).T
        return means if method == by_tree else model.classes_[means.argmax(axis=2)]

    return predict


def _is_sparse(X: Any) -> bool:
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else ()
    return issparse(X) or any(isinstance(dtype, pd.SparseDtype) for dtype in dtypes)


def _fit_penalized(
    model: Any, values: list[Any], X: Any, y: Any, solve: Callable[..., Any]
) -> PathPredictor | None:
    """Centre the data, and let ``solve`` find slopes: (n_values, n_columns, n_outputs)."""
    if _is_sparse(X) or not 0 < min(values) <= max(values) < np.inf:
        return None
    # This validates the settings and the data, and records the columns and classes.
    if hasattr(model, "l1_ratio"):  # Without the cost of a descent.
        model.fit(np.zeros((1, 1)), np.zeros(1), check_input=False)
        X = validate_data(model, X, dtype=float)
    else:
        model.fit(copy_input(X), y)
    X, Y = np.asarray(X, dtype=float), np.asarray(y)[:, None]
    if is_classifier(model):  # Each class is regressed on as +1 against -1.
        Y = 2.0 * (model.classes_[int(len(model.classes_) == 2) :] == Y) - 1
    x_mean, y_mean = (A.mean(axis=0) * model.fit_intercept for A in (X, Y))
    slopes = solve(X - x_mean, Y - y_mean, np.array(values, float))

    def predict(X: Any, method: str) -> NDArray[Any]:
        centred = validate_data(model, X, reset=False, dtype=float) - x_mean
        scores = np.tensordot(slopes, centred, (1, 1)).mT + y_mean
        if method == "predict" and is_classifier(model):
            best = (
                scores.argmax(axis=2) if len(y_mean) > 1 else 1 * (scores[..., 0] > 0)
            )
            return model.classes_[best]
        return scores if len(y_mean) > 1 else scores[..., 0]

    return predict


def _compress_rows(X: FloatArray, Y: FloatArray) -> list[FloatArray]:
    """Return at most one row for each column, with the same sums of products."""
    A = R = np.hstack([X, Y])
    if len(A) > (n_columns := A.shape[1]):
        R = triangular_factor(
            lambda rows: A[rows].T, len(A), n_columns, max_condition=1e3
        )
    return np.hsplit(R, [X.shape[1]])


def _fit_ridge(model: Any, values: list[Any], X: Any, y: Any) -> PathPredictor | None:
    """Shrink each principal component of one decomposition by d^2 / (d^2 + alpha)."""

    def solve_slopes(X: FloatArray, Y: FloatArray, alphas: FloatArray) -> FloatArray:
        X, Y = _compress_rows(X, Y)
        U, d, Vt = np.linalg.svd(X, full_matrices=False)
        return Vt.T @ ((d / (d**2 + alphas[:, None]))[..., None] * (U.T @ Y))

    return _fit_penalized(model, values, X, y, solve_slopes)


def _fit_elastic_net(
    model: Any, values: list[Any], X: Any, y: Any
) -> PathPredictor | None:
    """Run coordinate descent for each alpha, on rows that are compressed once.

    Each run starts from zero, as a refit does. A warm start would give another result
    wherever descent stops short of the solution.
    """

    def solve_slopes(X: FloatArray, Y: FloatArray, alphas: FloatArray) -> FloatArray:
        names = ("l1_ratio", "max_iter", "tol", "positive")
        settings = {name: getattr(model, name) for name in names}
        n_rows = len(X)
        X, Y = map(np.asfortranarray, _compress_rows(X, Y))
        settings |= {"precompute": False, "check_input": False}
        with config_context(skip_parameter_validation=True):
            # The objective divides the squared error by the number of rows.
            paths = [
                enet_path(X, Y[:, 0], alphas=[alpha], **settings)
                for alpha in alphas * (n_rows / len(X))
            ]
        return np.array([slopes for _, slopes, _ in paths])

    return _fit_penalized(model, values, X, y, solve_slopes)


@dataclass(frozen=True)
class _Shortcut:
    """A way to fit all the values of ``param`` at once, and the settings that allow it."""

    param: str
    fit: Callable[..., PathPredictor | None]
    #: The parameters that may have any value, separated by spaces.
    free_params: str
    #: The allowed values of every other parameter.
    allowed_values: dict[str, tuple[Any, ...]]

    def supports_model(self, model: BaseEstimator) -> bool:
        free_params = {self.param, "random_state", *self.free_params.split()}
        names = _list_params(type(model).__init__) - free_params
        settings = {name: getattr(model, name) for name in names}
        return all(
            np.ndim(value) == 0 and value in self.allowed_values.get(name, ())
            for name, value in settings.items()
        )


@cache
def _list_params(constructor: Callable[..., None]) -> set[str]:
    """Return the names that ``get_params`` would, without inspecting for every fold."""
    return set(signature(constructor).parameters) - {"self"}


_TREE_PARAMS = """ccp_alpha class_weight criterion max_depth max_features max_leaf_nodes
    min_impurity_decrease min_samples_leaf min_samples_split min_weight_fraction_leaf
    monotonic_cst verbose warm_start"""
_BOOSTING_PARAMS = f"{_TREE_PARAMS} learning_rate loss tol validation_fraction"
_FOREST = _Shortcut(
    "n_estimators",
    _fit_forest,
    f"{_TREE_PARAMS} bootstrap max_samples n_jobs oob_score",
    {"categorical_features": (None, "from_dtype")},
)
_ELASTIC_NET = _Shortcut(
    "alpha",
    _fit_elastic_net,
    "copy_X fit_intercept l1_ratio max_iter positive tol warm_start",
    {"precompute": (False, True), "selection": ("cyclic",)},
)
#: By class name, without the suffix "Regressor" or "Classifier". Names avoid the import
#: of every module that holds one of these classes.
_SHORTCUTS = {
    "GradientBoosting": _Shortcut(
        "n_estimators",
        _fit_boosting,
        f"{_BOOSTING_PARAMS} alpha init subsample",
        {"n_iter_no_change": (None,)},
    ),
    "HistGradientBoosting": _Shortcut(
        "max_iter",
        _fit_boosting,
        f"""{_BOOSTING_PARAMS} categorical_features interaction_cst l2_regularization
        max_bins n_iter_no_change quantile scoring""",
        {"early_stopping": ("auto", False)},
    ),
    "RandomForest": _FOREST,
    "ExtraTrees": _FOREST,
    "Ridge": _Shortcut(
        "alpha",
        _fit_ridge,
        "copy_X fit_intercept max_iter tol",
        {
            "class_weight": (None,),
            "positive": (False,),
            "solver": ("auto", "cholesky", "svd"),
        },
    ),
    "Lasso": _ELASTIC_NET,
    "ElasticNet": _ELASTIC_NET,
}


def _find_shortcut(
    model: BaseEstimator, param: str | None
) -> Callable[..., PathPredictor | None] | None:
    name = type(model).__name__.removesuffix("Regressor").removesuffix("Classifier")
    if not is_from_sklearn(model) or (shortcut := _SHORTCUTS.get(name)) is None:
        return None
    is_safe = shortcut.param == param and shortcut.supports_model(model)
    return shortcut.fit if is_safe else None
