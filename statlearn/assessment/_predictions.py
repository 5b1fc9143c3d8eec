"""The predictions of every value of a sweep for one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from statlearn._core.arrays import FloatArray, IntArray

#: The results of "predict", "predict_proba" and "decision_function", where available.
type MethodResults = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Predictions:
    """Each method's results, of shape (n_values, n_rows, ...)."""

    by_method: MethodResults
    df: FloatArray  # (n_values,); NaN unless it was requested and is known.
    has_df: bool = False
    #: The fitted model, if it was requested.
    model: Any = None
    #: The class of the models, if the rows were predicted by different fits.
    pooled_model_class: Any = None

    @classmethod
    def join_values(cls, parts: Sequence[Predictions], order: IntArray) -> Predictions:
        """Concatenate the predictions of different values, in this order."""
        if len(parts) == 1:
            return parts[0]
        joined = concatenate_results([part.by_method for part in parts])
        by_method = {method: results[order] for method, results in joined.items()}
        df = np.concatenate([part.df for part in parts])[order]
        return cls(by_method, df, any(part.has_df for part in parts))

    def take_rows(self, rows: IntArray) -> Predictions:
        """Return the predictions for the rows at these positions."""
        by_method = {name: results[:, rows] for name, results in self.by_method.items()}
        return replace(self, by_method=by_method)

    def get_results(self, index: int) -> MethodResults:
        """Return each method's results for the value at ``index``."""
        return {method: results[index] for method, results in self.by_method.items()}

    @property
    def predicted(self) -> NDArray[Any]:
        """The predicted responses or labels: (n_values, n_rows)."""
        return self.by_method["predict"]

    def to_outputs(self, classes: NDArray[Any] | None) -> FloatArray:
        """Return (n_values, n_rows, n_outputs): a response, or class probabilities.

        A classifier without ``predict_proba`` gives its predicted class probability 1.
        """
        if "predict_proba" in self.by_method:
            return self.by_method["predict_proba"]
        return encode_response(self.predicted, classes)


def encode_response(y: NDArray[Any], classes: NDArray[Any] | None) -> FloatArray:
    """Add a last axis to y: of length 1, or with an indicator for each class."""
    return y[..., None] if classes is None else (y[..., None] == classes).astype(float)


def concatenate_results(parts: Sequence[MethodResults], axis: int = 0) -> MethodResults:
    """Concatenate the results of each method that all the parts have."""
    return {
        method: np.concatenate([part[method] for part in parts], axis=axis)
        for method in parts[0]
        if all(method in part for part in parts)
    }
