"""The training rows of a fitted model, which stay out of its pickles."""

from functools import cache, cached_property
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from statlearn._core.arrays import FloatArray
from statlearn._core.inputs import (
    Table,
    check_row_alignment,
    keep_columns,
    to_pandas,
    training_table,
)
from statlearn._core.messages import warn_caller


class Training(NamedTuple):
    """A model's own copy of the rows that it was fitted to."""

    table: Table
    y: FloatArray
    weights: FloatArray
    index: pd.Index


class MissingRowsError(ValueError, AttributeError):
    """A copy of a model was asked for a result that needs the training rows."""


class TrainedEstimator(BaseEstimator):
    """An estimator that has its training rows until it is pickled or copied.

    A result that copies must still give is a `cached_property`. Each is evaluated
    before the rows are dropped.
    """

    #: True if the training rows are the model, as they are for loess.
    _pickles_training_rows: ClassVar[bool] = False
    _training_rows: Training | None = None

    @property
    def _training(self) -> Training:
        if self._training_rows is None:
            raise MissingRowsError(
                f"This {type(self).__name__} was unpickled or copied, and copies hold no "
                "training rows. Pass the training X and y to diagnostics, "
                "plots.diagnostics or plots.effects; for anything else, refit the model."
            )
        return self._training_rows

    def _set_training(self, training: Training) -> None:
        for name in self._list_cached_properties():
            self.__dict__.pop(name, None)
        self._training_rows = training
        self._is_weighted = bool((training.weights != 1).any())

    def _list_cached_properties(self) -> list[str]:
        model_class: type = type(self)
        return _find_cached_properties(model_class)

    def __getstate__(self) -> dict[str, Any]:
        if self._pickles_training_rows:
            return super().__getstate__()
        if hasattr(self, "n_features_in_"):  # A fit that fails deletes this.
            for name in self._list_cached_properties():
                getattr(self, name)
        state = super().__getstate__()
        return {
            name: value for name, value in state.items() if name != "_training_rows"
        }


@cache
def _find_cached_properties(model_class: type) -> list[str]:
    members = (item for base in model_class.__mro__ for item in vars(base).items())
    return [name for name, member in members if isinstance(member, cached_property)]


def read_predictors(
    estimator: BaseEstimator, X: Any, y: Any, sample_weight: Any = None
) -> Table:
    """Read X in the ``fit`` of a model that uses every column but y's own."""
    check_row_alignment(X=X, y=y, sample_weight=sample_weight)
    table = training_table(estimator, X)
    if response := find_response_columns(table, y):
        return keep_columns(estimator, table, set(table.names) - set(response))
    return table


def find_response_columns(table: Table, y: ArrayLike) -> list[Any]:
    """Return the name of y's own column in X, if it has one, as a list.

    That column has y's values, and y's name if y has a name. Values alone are not enough
    in an array or in a table of one column, where an exact fit may be intended, or for
    two classes, which a real predictor can match.
    """
    if table.given_names is None or len(table.names) == 1:
        return []
    y = to_pandas(y)
    name, values = getattr(y, "name", None), getattr(y, "array", y)
    if name is not None and name not in table.names:
        return []
    if not isinstance(values, pd.api.extensions.ExtensionArray):
        values = np.asarray(values)
    if values.shape != (len(table),):
        return []
    candidates = [name]
    if name is None:
        # The first row nearly always rules out every column.
        first_row = zip(table.names, table.data.iloc[0].tolist(), strict=True)
        key = _make_key(values[0])
        candidates = [column for column, value in first_row if _make_key(value) == key]
    for candidate in candidates:
        column = table.data[candidate].array
        if all(_are_equal(column[rows], values[rows]) for rows in np.s_[:16, :]):
            if name is None and len(column.unique()) <= 2:
                return []
            if name is None:
                warn_caller(
                    f"Column {candidate!r} of X equals y, so it is taken for the response "
                    "and is not a predictor. Drop it from X to silence this warning."
                )
            return [candidate]
    return []


def _make_key(value: Any) -> float | str:
    return float(value) if isinstance(value, Real | np.bool_) else str(value)


def _are_equal(first: Any, second: Any) -> bool:
    return pd.Index(first).equals(pd.Index(second))
