"""The path protocol: one fit that predicts for many values of a parameter.

The assessment functions fit such a model once, with the largest of the values, and then
call `predict_path`. They also use `df_path` and `leave_one_out_path` where they exist.
A subclass outside statlearn is refitted, unless it declares ``path_params`` again.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import FloatArray
from statlearn._core.inputs import new_table
from statlearn._core.settings import check_option


class PathModel(ABC):
    """A model with a path along the parameters that ``path_params`` names."""

    path_params: ClassVar[tuple[str, ...]]

    @abstractmethod
    def _predict_path(self, X: Any, values: list[Any], method: str) -> NDArray[Any]: ...

    @abstractmethod
    def _df_path(self, values: list[Any]) -> FloatArray: ...

    def _path_input(self, X: ArrayLike) -> Any:
        """Read X in the form that ``_predict_path`` takes."""
        return new_table(self, X).points()

    def predict_path(
        self, X: ArrayLike, param: str, values: ArrayLike, *, method: str = "predict"
    ) -> NDArray[Any]:
        """Predict with many values of a parameter, for about the cost of one.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Where to predict.
        param : str
            The parameter to vary: `"degree"`, `"df"` or `"n_neighbors"`.
        values : array-like of shape (n_values,)
            Its values, in any order.
        method : {"predict", "predict_proba"}, default="predict"
            The prediction method to evaluate.

        Returns
        -------
        ndarray of shape (n_values, n_rows) or (n_values, n_rows, n_classes)
            Entry i is what a refit with `values[i]` gives.
        """
        rows = self._path_input(X)
        return self._predict_path(rows, self._check_path(param, values, method), method)

    def df_path(self, param: str, values: ArrayLike) -> FloatArray:
        """Give the degrees of freedom that each value of a parameter leads to.

        Parameters
        ----------
        param : str
            The parameter to vary, as in `predict_path`.
        values : array-like of shape (n_values,)
            Its values, in any order.

        Returns
        -------
        ndarray of shape (n_values,)
            The `df_` of a refit with each value.
        """
        return self._df_path(self._check_path(param, values))

    def _check_path(
        self, param: str, values: Any, method: str = "predict"
    ) -> list[Any]:
        check_is_fitted(self)
        check_option("param", param, self.path_params)
        methods = [name for name in ("predict", "predict_proba") if hasattr(self, name)]
        check_option("method", method, methods)
        if np.ndim(values) != 1 or len(values) == 0:
            raise ValueError(f"values must list at least one {param}; got {values!r}.")
        return list(values)


class LeaveOneOutPathModel(PathModel):
    """A model whose one fit also tells what it would predict without each row."""

    @abstractmethod
    def _leave_one_out_path(
        self, values: list[Any], method: str
    ) -> NDArray[Any] | None: ...

    def leave_one_out_path(
        self, param: str, values: ArrayLike, *, method: str = "predict"
    ) -> NDArray[Any] | None:
        """Predict each training row from all the others, with no refitting.

        Parameters
        ----------
        param : str
            The parameter to vary, as in `predict_path`.
        values : array-like of shape (n_values,)
            Its values, in any order.
        method : {"predict", "predict_proba"}, default="predict"
            The prediction method to evaluate.

        Returns
        -------
        ndarray of shape (n_values, n_train) or (n_values, n_train, n_classes), or None
            What a refit without each row predicts for that row. A spline keeps the lambda
            of its fit to all the rows, as R's `smooth.spline` does. It is None where only
            refits are exact: if some row has a leverage of 1, if the terms have a transform
            that is fitted to the rows, or if a spline is to choose its own smoothness from
            under 200 rows.
        """
        return self._leave_one_out_path(self._check_path(param, values, method), method)
