"""Arithmetic, comparisons and conditionals, with R's meaning where NumPy's differs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from statlearn._core.columns import as_levels, spelling
from statlearn._core.messages import first_few
from statlearn._model.terms.operands import (
    check_constants,
    check_flag,
    check_list,
    has_large_integers,
    is_text,
    to_floats,
    to_numbers,
    to_series,
)


def apply_arithmetic(function: np.ufunc, *operands: Any) -> Any:
    """Apply a ufunc that maps integers to integers.

    It computes in floats, so booleans add and nothing wraps around. Integers that floats
    would round, such as 64-bit identifiers, stay exact if the result fits in 64 bits.
    """
    arrays = [to_numbers(operand) for operand in operands]
    result = function(*map(to_floats, arrays))
    if (
        (np.ndim(result) == 0 or any(map(has_large_integers, arrays)))
        and all(np.all(array % 1 == 0) for array in (*arrays, result))
        and np.all(np.abs(result) <= 2.0**64)
    ):
        to_integers = np.frompyfunc(int, 1, 1)
        exact = function(
            *(np.array(to_integers(a), object) for a in arrays), dtype=object
        )
        for dtype in np.int64, np.uint64:
            with suppress(OverflowError):
                return np.array(exact, object).astype(dtype)
    return result


def add_operands(left: Any, right: Any, /) -> Any:
    """Add numbers, or concatenate text."""
    if is_text(left) and is_text(right):
        return _wrap_text(_format_rows(left) + _format_rows(right))
    return apply_arithmetic(np.add, left, right)


def compare_operands(
    function: np.ufunc, state: dict[str, Any], left: Any, right: Any, /
) -> Any:
    """Compare numbers exactly, and ordered factors in their order during training."""
    is_ordering = function not in (np.equal, np.not_equal)
    if not state:
        state["order"] = _learn_order(left, right, is_ordering)
    order = state["order"]
    if order is None and not (is_text(left) or is_text(right)):
        return function(to_numbers(left), to_numbers(right))
    if order is None and is_ordering and not (is_text(left) and is_text(right)):
        raise ValueError("it compares text with numbers")
    ranks = {level: rank for rank, level in enumerate(order or [])}

    def get_rank(level: Any) -> int:
        if (key := _format_key(level)) not in ranks:
            raise ValueError(
                f"{level!r} is not among the ordered levels {first_few(order, 10)}"
            )
        return ranks[key]

    convert = _format_key if order is None else get_rank
    if isinstance(left, pd.Series) and np.isscalar(right):
        key = convert(right)  # One comparison for each level is enough.
        return _map_levels(
            left, lambda x: function(convert(x), key, dtype=object), bool
        )
    return function(_map_levels(left, convert), _map_levels(right, convert))


def _learn_order(left: Any, right: Any, is_ordering: bool) -> list[str] | None:
    """Check a comparison's training operands, and return an ordered factor's levels."""
    for text, other in (left, right), (right, left):
        if isinstance(text, str) and isinstance(other, np.ndarray):
            raise ValueError(
                f"it compares numbers with the text {text!r}; dates count as days "
                "since 1970"
            )
    dtypes = [getattr(operand, "dtype", None) for operand in (left, right)]
    factors = [dtype for dtype in dtypes if isinstance(dtype, pd.CategoricalDtype)]
    if not (is_ordering and factors):
        return None
    if not factors[0].ordered or factors[0] != factors[-1]:
        raise ValueError(
            "< and > need factors with one order; set it with "
            "pd.Categorical(values, categories, ordered=True)"
        )
    return [_format_key(level) for level in factors[0].categories]


def flag_members(element: Any, test_elements: Any, *, invert: Any = False) -> Any:
    """Tell for each row if ``element`` is one of the constants ``test_elements``."""
    members = check_constants("test_elements", test_elements)
    if is_text(element) or any(map(is_text, members)) or has_large_integers(element):
        keys = set(map(_format_key, members))
        is_member = _map_levels(element, lambda x: _format_key(x) in keys, bool)
    else:
        is_member = np.isin(to_floats(element), list(map(to_floats, members)))
    return is_member != check_flag("invert", invert)


def choose_branch(condition: Any, x: Any, y: Any, /) -> Any:
    """Return ``x`` in the rows where ``condition`` holds, and ``y`` in the others."""
    return select_branch([condition], [x], y)


def select_branch(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    """Return in each row the choice of the first condition that holds."""
    conditions = [to_floats(c) != 0 for c in check_list("condlist", condlist)]
    choices = [*check_list("choicelist", choicelist), default]
    has_text = any(map(is_text, choices))
    *arrays, fallback = map(_format_rows if has_text else to_numbers, choices)
    result = np.select(conditions, arrays, fallback)
    return _wrap_text(result) if has_text else result


def _map_levels(
    value: Any, function: Callable[[Any], Any], dtype: type = object
) -> NDArray[Any]:
    """Call ``function`` once for each level that occurs, and return results by row."""
    if np.isscalar(value):
        return np.array(function(value), dtype)
    codes, levels = as_levels(to_series(value), "an operand")
    if codes.min() < 0:
        raise ValueError("an operand is NaN")
    results: NDArray[Any] = np.empty(len(levels), dtype)
    for code in np.flatnonzero(np.bincount(codes)):
        results[code] = function(levels[code])
    return results.take(codes)


def _format_key(level: Any) -> str:
    """Return text that is the same for equal levels, such as True, 1, 1.0 and "1"."""
    return spelling(int(level) if isinstance(level, bool) else level)


def _format_rows(value: Any) -> NDArray[Any]:
    return _map_levels(value, spelling)


def _wrap_text(text: Any) -> Any:
    return str(text) if np.ndim(text) == 0 else pd.Series(text, dtype=object)
