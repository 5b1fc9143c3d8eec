"""Metrics of predictions, and the losses among them, for which lower is better."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statlearn._core.arrays import FloatArray
from statlearn._core.precision import EPSILON
from statlearn.assessment._data import Data
from statlearn.assessment._estimators import is_from_sklearn
from statlearn.assessment._predictions import Predictions

LossFunction = Callable[[NDArray[Any], NDArray[Any]], Any]

_JACKKNIFE_GROUP_COUNT = 20
_SCORING_ADVICE = (
    "loss must be a function loss(y, prediction) that is lower for better predictions. "
    "For a score, use scoring=, as in scoring='roc_auc' or scoring='f1_macro'."
)


def get_brier_scale(n_classes: int) -> float:
    """Return 1/2 for two classes, whose squared errors are the same number twice."""
    return 0.5 if n_classes == 2 else 1.0


@dataclass(frozen=True)
class Metric:
    """A loss or scorer, which gives one result for each row or one for all the rows."""

    name: str
    evaluate: Callable[[Data, Predictions], FloatArray]  # (n_values, n_rows or 1)
    #: Whether it may inspect the fitted model, as a user's own scorer can.
    needs_model: bool = False

    def compute_mean(self, data: Data, predictions: Predictions) -> FloatArray:
        """Return each value's result: (n_values,)."""
        return self.evaluate(data, predictions).mean(axis=1)

    def compute_terms(self, data: Data, predictions: Predictions) -> FloatArray:
        """Return terms (n_terms, n_values) whose spread gives the standard errors.

        They are the rows' own results. A metric of all the rows together has none, so
        its terms are jackknife pseudo-values.
        """
        results = self.evaluate(data, predictions)
        if results.shape[1] == len(data):
            return results.T
        n_groups = min(_JACKKNIFE_GROUP_COUNT, len(data))
        group = np.random.default_rng(0).permutation(len(data)) % n_groups
        retained = (np.flatnonzero(group != g) for g in range(n_groups))
        try:
            replicates = [
                self.compute_mean(data.take_rows(rows), predictions.take_rows(rows))
                for rows in retained
            ]
        except ValueError:  # As when a group holds the only row of a class.
            return np.full((1, len(results)), np.nan)
        return n_groups * results[:, 0] - (n_groups - 1) * np.array(replicates)


def as_loss(loss: str | LossFunction | None, classes: NDArray[Any] | None) -> Metric:
    """Interpret the user's ``loss``; ``classes`` is None for regression."""
    if callable(loss):
        return Metric(_get_loss_name(loss), partial(_apply_loss, loss))
    if loss is None:
        if classes is None:
            return Metric("mean squared error", _compute_squared_error)
        return Metric("error rate", _flag_misclassified)
    if loss not in ("log", "brier"):
        raise ValueError(
            "loss must be None (squared error or error rate), 'log', 'brier' or a "
            f"function loss(y, prediction); got {loss!r}. For a scorer, use scoring=."
        )
    if classes is None:
        raise ValueError(f"loss={loss!r} scores probabilities; use a classifier.")
    if loss == "log":
        return Metric("log loss", partial(_compute_log_loss, classes))
    return Metric("Brier score", partial(_compute_brier_score, classes))


def _compute_squared_error(data: Data, predictions: Predictions) -> FloatArray:
    return (data.y - predictions.predicted) ** 2


def _flag_misclassified(data: Data, predictions: Predictions) -> FloatArray:
    return (data.y != predictions.predicted).astype(float)


def _compute_log_loss(
    classes: NDArray[Any], data: Data, predictions: Predictions
) -> FloatArray:
    of_true_class = _get_probabilities(predictions)[:, data.y[:, None] == classes]
    return -np.log(np.maximum(of_true_class, EPSILON))


def _compute_brier_score(
    classes: NDArray[Any], data: Data, predictions: Predictions
) -> FloatArray:
    errors = (data.y[:, None] == classes) - _get_probabilities(predictions)
    return get_brier_scale(len(classes)) * (errors**2).sum(axis=2)


def _get_probabilities(predictions: Predictions) -> FloatArray:
    if "predict_proba" not in predictions.by_method:
        raise ValueError(
            "This loss scores probabilities, but there is no predict_proba."
        )
    return predictions.by_method["predict_proba"]


def _get_loss_name(function: Any) -> str:
    """Return the function's name; refuse scikit-learn's metrics that are not losses."""
    while isinstance(function, partial):
        function = function.func
    name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "loss")
    if is_from_sklearn(function):
        if name in ("log_loss", "brier_score_loss", "hinge_loss"):
            raise ValueError(
                f"A loss function is given predicted labels, which {name} cannot score. "
                "To score probabilities, use loss='log' or loss='brier'."
            )
        if not name.endswith(("_error", "_loss", "_deviance")):
            raise ValueError(_SCORING_ADVICE)
    return name.replace("_", " ").strip()


def _apply_loss(
    function: LossFunction, data: Data, predictions: Predictions
) -> FloatArray:
    losses = np.array(
        [_call_loss(function, data.y, p) for p in predictions.predicted], float
    )
    if losses.shape[1:] not in ((), data.y.shape) or not np.isfinite(losses).all():
        raise ValueError(
            "loss(y, prediction) must return one finite number, or one for each row."
        )
    if _is_score(function, data.y, predictions.predicted[0]):
        raise ValueError(_SCORING_ADVICE)
    return losses.reshape(len(losses), -1)


def _is_score(function: LossFunction, *responses: NDArray[Any]) -> bool:
    """Return whether the function ranks a perfect prediction above a permuted one.

    The first of ``responses`` that is a valid prediction decides: for Poisson deviance,
    a count of zero is not.
    """
    for y in responses:
        with suppress(ValueError, ArithmeticError), np.errstate(all="ignore"):
            perfect, permuted = (
                np.mean(_call_loss(function, y, predicted))
                for predicted in (y, np.random.default_rng(0).permutation(y))
            )
            return bool(perfect > permuted and not np.isclose(perfect, permuted))
    return False


def _call_loss(function: LossFunction, *arrays: NDArray[Any]) -> Any:
    # Arithmetic on narrow or unsigned integer labels would overflow.
    y, predicted = (
        a.astype(np.int64 if a.dtype.kind in "iu" else a.dtype) for a in arrays
    )
    return function(y, predicted)
