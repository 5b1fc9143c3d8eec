"""Factors: make one with ``C()``, and learn the levels of one from the training rows."""

from typing import Any

import numpy as np
import pandas as pd

from statlearn._core.arrays import IntArray
from statlearn._core.columns import as_levels, match_levels
from statlearn._core.identifiers import select_frequent_levels
from statlearn._core.messages import first_few
from statlearn._model.terms.operands import check_constant, to_series

POOLED_LEVEL = "(other)"


def make_factor(state: dict[str, Any], x: Any, /, reference: Any = None) -> pd.Series:
    """Make a factor, whose first level in training is ``reference`` if that is given."""
    if np.isscalar(x):
        raise ValueError("a factor needs a column, not a constant")
    column = to_series(x).astype("category")
    if check_constant("reference", reference) is None or state:
        return column
    state["reference"] = reference
    column = column.cat.remove_unused_categories()
    levels = as_levels(column, "the factor")[1]
    (index,) = match_levels(to_series(reference), "reference", levels)
    if index < 0:
        listed = first_few(map(repr, levels), 10)
        raise ValueError(f"the first level must be one of {listed}")
    order = [index, *np.delete(np.arange(len(levels)), index)]
    return column.cat.reorder_categories(column.cat.categories[order], ordered=False)


def drop_unused_levels(
    codes: IntArray, levels: list[Any]
) -> tuple[IntArray, list[Any]]:
    """Return the codes and levels without the levels that no row has."""
    is_used = np.bincount(codes) > 0
    if len(is_used) == len(levels) and is_used.all():
        return codes.astype(np.intp, copy=False), levels
    used_levels = [levels[i] for i in np.flatnonzero(is_used)]
    return (np.cumsum(is_used) - 1).take(codes), used_levels


def pool_infrequent_levels(
    codes: IntArray, levels: list[Any], name: Any
) -> tuple[IntArray, list[Any]]:
    """Pool an identifier's infrequent levels into a first level, with a warning."""
    sizes = np.bincount(codes)
    advice = "Drop it from X, or name it in terms to use every level."
    if sizes.max() == 1:
        advice = "Drop it from X; if it holds numbers or dates, convert it."
    retained = select_frequent_levels(sizes, name, advice)
    pooled_codes = np.zeros(len(sizes), dtype=np.intp)
    pooled_codes[retained] = np.arange(1, len(retained) + 1)
    return pooled_codes.take(codes), [POOLED_LEVEL, *(levels[i] for i in retained)]
