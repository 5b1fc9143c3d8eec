"""The one route in for y and for weights."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import column_or_1d

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.identifiers import MAX_ORDINARY_LEVEL_COUNT
from statlearn._core.inputs import reject_rows, to_pandas, unmask


def _one_value_a_row(values: Any, name: str, n_rows: int) -> NDArray[Any]:
    if values is None:
        raise ValueError(f"fit requires {name} to be passed, but the target y is None.")
    is_series = isinstance(values, pd.Series)
    array = values.to_numpy() if is_series else np.asarray(unmask(values))
    if array.ndim != 1:
        array = column_or_1d(array, warn=True)
    if len(array) != n_rows:
        raise ValueError(f"X has {n_rows} rows but {name} has {len(array)} values.")
    return array


def check_response(y: ArrayLike, n_rows: int, name: str = "y") -> FloatArray:
    """Return a new array of one finite float for each row."""
    array = _one_value_a_row(to_pandas(y), name, n_rows)
    if array.dtype.kind in "cmM":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}.")
    if array.dtype.kind == "O":
        array = np.where(pd.isna(array), np.nan, array)
    try:
        response = array.astype(np.float64)
    except ValueError as error:
        raise ValueError(
            f"{name} must be numeric ({error}). To predict labels, use a classifier."
        ) from None
    reject_rows(
        ~np.isfinite(response), y, name, "NaN or infinite value", "Drop such rows."
    )
    return response


def check_labels(y: ArrayLike, n_rows: int) -> tuple[NDArray[Any], IntArray]:
    """Return the sorted class labels, and each row's position among them."""
    y = to_pandas(y)
    # Hashing finds the classes without sorting every row.
    codes, classes = pd.factorize(_one_value_a_row(y, "y", n_rows), sort=True)
    reject_rows(codes < 0, y, "y", "missing (NaN) label", "Drop such rows.")
    if classes.dtype.kind == "O":
        # NumPy's scalars would print as np.str_('a') in errors and tables.
        plain = (c.item() if isinstance(c, np.generic) else c for c in classes)
        classes = np.fromiter(plain, dtype=object)
    if classes.dtype.kind == "O" and not all(isinstance(c, str) for c in classes):
        # Booleans and integers stay objects in a column whose gaps were dropped.
        classes = pd.Index(classes).infer_objects().to_numpy()
        if classes.dtype.kind == "O":
            raise ValueError(
                f"Unknown label type in y, such as {classes[0]!r}. Labels must be all "
                "text, all whole numbers or all booleans; y.astype(str) makes them text."
            )
    if classes.dtype.kind == "f" and np.isinf(classes).any():
        raise ValueError("y contains infinity, which cannot be a class label.")
    is_category = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    if are_fractions(classes) and not is_category:
        raise ValueError(_describe_fractional_labels(classes, codes))
    return classes, codes


def _describe_fractional_labels(classes: FloatArray, codes: IntArray) -> str:
    """Return the error message for a y of fractions, with the advice that applies."""
    message = (
        "y holds fractions, which suggests a continuous response. To predict a "
        "quantity, use a regressor, such as AdditiveRegressor."
    )
    are_proportions = classes[0] >= 0 and classes[-1] <= 1
    if are_proportions:
        message += (
            " If y is successes / trials, give each row of X twice, with y = 1 and "
            "y = 0, and pass the counts of successes and failures as sample_weight "
            "(or repeat each row that many times)."
        )
    max_class_count = 2 if are_proportions else MAX_ORDINARY_LEVEL_COUNT
    if len(classes) <= min(max_class_count, len(codes) // 2):
        message += (
            f" If its {len(classes)} values are class labels, make them categories: "
            "pd.Series(y).astype('category')."
        )
    return message


def are_fractions(labels: NDArray[Any]) -> bool:
    """Say whether these labels pass for quantities, unless they are a category."""
    return labels.dtype.kind == "f" and bool((labels % 1).any())


def check_weights(sample_weight: ArrayLike | None, n_rows: int) -> FloatArray:
    """Return one non-negative weight for each row; all ones if none are given."""
    if sample_weight is None:
        return np.ones(n_rows)
    if np.ndim(np.asarray(sample_weight)) != 1:
        raise ValueError("sample_weight must be one-dimensional: one weight a row.")
    weights = check_response(sample_weight, n_rows, "sample_weight")
    advice = "Use 0 to leave a row out."
    reject_rows(weights < 0, sample_weight, "sample_weight", "negative value", advice)
    if weights.max() == 0:
        raise ValueError("Every weight is zero; at least one must be positive.")
    return weights
