"""Validate the data to assess on, and take rows from it by position, whatever its type."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import indexable

from statlearn._core.arrays import IntArray
from statlearn._core.inputs import Table, check_row_alignment, row_name, to_pandas
from statlearn._core.responses import check_labels, check_response
from statlearn._core.training import find_response_columns


@dataclass(frozen=True)
class Data:
    """``X`` as the user gave it, and ``y`` as an array."""

    X: Any
    y: NDArray[Any]
    #: The positions of these rows in the whole data, if they are a subset.
    rows: IntArray | None = None
    y_name: Any = None
    #: The categories of y, if they matter to a classifier.
    y_dtype: pd.CategoricalDtype | None = None
    #: The name of the column of X that is y itself, if any.
    response_column: Any = None

    @classmethod
    def from_input(
        cls, X: Any, y: Any, is_classification: bool, groups: Any = None
    ) -> Data:
        """Validate ``y`` and the order of the rows. The model validates ``X``."""
        n_rows, y = count_rows(X, "X"), to_pandas(y)
        check_row_alignment(X=X, y=y, groups=groups)
        if np.ndim(y) == 2 and np.shape(y)[1] == 1:
            y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else np.asarray(y)[:, 0]
        if np.ndim(y) != 1:
            raise ValueError(f"y must hold one value a row; got shape {np.shape(y)}.")
        y_dtype = None
        if is_classification:
            classes, codes = check_labels(y, n_rows)
            values = classes[codes]
            if isinstance(dtype := getattr(y, "dtype", None), pd.CategoricalDtype):
                order = np.argsort(dtype.categories.get_indexer(pd.Index(classes)))
                y_dtype = pd.CategoricalDtype(classes[order], dtype.ordered)
        else:
            values = check_response(y, n_rows)
        y_name, response_column = getattr(y, "name", None), _find_response_column(X, y)
        return cls(indexable(X)[0], values, None, y_name, y_dtype, response_column)

    def __len__(self) -> int:
        return len(self.y)

    def take_rows(self, rows: IntArray) -> Data:
        """Return the rows at these positions."""
        return replace(self, X=_take_rows(self.X, rows), y=self.y[rows], rows=rows)

    def get_row_label(self, position: int) -> Any:
        """Return a row's index label, or else its position in the whole data."""
        if self.rows is None or hasattr(self.X, "iloc"):
            return row_name(self.X, position)
        return int(self.rows[position])

    def build_target(self, model: Any, X: Any) -> Any:
        """Return a copy of y for ``model.fit(X, y)``, with its name and categories."""
        name = self.y_name
        is_ours = type(model).__module__.startswith("statlearn.")
        if name is None and self.response_column is None and is_ours:
            # Otherwise a column that equals y in one fold would be taken for y's own.
            name = "(response)"
        if self.y_dtype is None and (name is None or not hasattr(X, "columns")):
            return self.y.copy()
        index = X.index if isinstance(X, pd.DataFrame | pd.Series) else None
        return pd.Series(self.y, index, self.y_dtype or self.y.dtype, name, copy=True)


def _find_response_column(X: Any, y: Any) -> Any:
    if not hasattr(X, "columns") or not isinstance(table := to_pandas(X), pd.DataFrame):
        return None
    # Its warning says that the column is not a predictor, which depends on the model.
    with warnings.catch_warnings(action="ignore"):
        names = find_response_columns(Table(table, table.columns.tolist()), y)
    return next(iter(names), None)


def find_classes(*parts: Data) -> NDArray[Any]:
    """Return every label that occurs, in sorted order."""
    return np.unique(np.concatenate([pd.unique(part.y) for part in parts]))


def count_rows(X: Any, name: str) -> int:
    """Return the number of rows, which must be at least one."""
    shape = getattr(X, "shape", (len(X),) if isinstance(X, Sequence) else ())
    if not shape or shape[0] == 0:
        raise ValueError(f"{name} must be a table or array with at least one row.")
    return int(shape[0])


def copy_input(X: Any) -> Any:
    """Copy the data, because some estimators (``copy=False``) write to their input."""
    return X.copy() if hasattr(X, "copy") else X


def _take_rows(X: Any, rows: IntArray) -> Any:
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    if isinstance(X, Sequence):
        return [X[i] for i in rows]
    table = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    return nw.to_native(table[rows], pass_through=True)
