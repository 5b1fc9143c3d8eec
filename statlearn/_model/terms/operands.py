"""The values that expressions compute with, and the conversions between them.

A constant is a Python scalar or a list. Numbers and booleans that vary by row are arrays
whose last axis is the rows: (n_rows,) or (n_columns, n_rows). Text and factors are Series.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from statlearn._core.arrays import FloatArray

#: From this magnitude on, float64 can't tell consecutive integers apart.
MAX_EXACT_INTEGER = 2**53


def is_text(value: Any) -> bool:
    """Tell if a value is a string, or a column of text or of a factor."""
    return isinstance(value, str | pd.Series)


def has_large_integers(value: Any) -> bool:
    """Tell if a value holds integers that a conversion to float64 would round."""
    array = np.asarray(value)
    if array.dtype.kind not in "iu":
        return False
    return max(int(array.max()), -int(array.min())) >= MAX_EXACT_INTEGER


def to_numbers(value: Any) -> NDArray[Any]:
    """Return an array of booleans, integers or floats, or raise for any other value."""
    if is_text(value):
        name = value if isinstance(value, str) else value.name
        subject = "an operand" if name is None else repr(name)
        raise ValueError(f"{subject} is text or a factor, where numbers are needed")
    if value is None or isinstance(value, list):
        raise ValueError("expected a number or a column, but got a list or None")
    array = np.asarray(value)
    return array.astype(float) if array.dtype.kind == "O" else array


def to_floats(value: Any) -> FloatArray:
    """Return a value as floats, in which booleans are 0 and 1."""
    return to_numbers(value).astype(float, copy=False)


def to_series(value: Any) -> pd.Series:
    """Return one column of any type as a Series, and a constant as a Series of one."""
    if isinstance(value, pd.Series):
        return value
    array = np.array(value, object) if isinstance(value, str) else to_numbers(value)
    if array.ndim > 1:
        raise ValueError(f"expected one column, but got {len(array)}")
    return pd.Series(np.atleast_1d(array), dtype=array.dtype, copy=False)


def check_constant(name: str, value: Any) -> Any:
    """Return the argument ``name`` if it is a scalar that is the same in every row."""
    if isinstance(value, np.ndarray | pd.Series | list):
        raise ValueError(f"{name} must be a single constant, not a column or a list")
    return value


def check_flag(name: str, value: Any) -> bool:
    """Return the argument ``name`` if it is True or False."""
    if check_constant(name, value) not in (True, False):
        raise ValueError(f"{name} must be True or False; got {value!r}")
    return bool(value)


def check_list(name: str, value: Any) -> list[Any]:
    """Return the argument ``name`` if it is a list."""
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list in square brackets")
    return value


def check_constants(name: str, value: Any) -> list[Any]:
    """Return the argument ``name`` as a list of constants."""
    items = value if isinstance(value, list) else [value]
    return [check_constant(f"each element of {name}", item) for item in items]
