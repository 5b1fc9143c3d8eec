"""Choose the kind of density that naive Bayes fits to each column."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from statlearn._core.arrays import FloatArray
from statlearn._core.columns import as_numbers
from statlearn._core.inputs import Table
from statlearn._core.precision import merge_sorted_ties, varies
from statlearn._core.settings import check_option
from statlearn.generative._kernel_density import LONG_TAIL
from statlearn.generative._moments import Membership
from statlearn.generative._sample import Sample

_KINDS = ("auto", "gaussian", "histogram", "kde", "categorical")
#: The p-value below which the classes of a long-tailed column are not normal.
_NORMALITY_LEVEL = 1e-3


def choose_kinds(
    requested: list[Any], table: Table, members: Membership, by_column: bool
) -> list[str]:
    """Return the kind of density for each column."""
    kinds, sample = [], cache(partial(table.draw_sample, 1024))
    for j, (kind, is_quantity) in enumerate(
        zip(requested, table.are_quantities, strict=True)
    ):
        kind = "auto" if kind is None and by_column else kind
        check_option("density", kind, _KINDS)
        if not is_quantity and (kind == "auto" or not by_column):
            kind = "categorical"
        elif kind == "auto":
            is_regular = members.counts is None and _is_clearly_regular(sample(), j)
            kind = "gaussian" if is_regular else _choose_numeric_kind(table, j, members)
        kinds.append(kind)
    return kinds


def _choose_numeric_kind(table: Table, j: int, members: Membership) -> str:
    """Keep the normal density from a column with a majority value or with long tails.

    In either, the variance depends on a few rows, and so differs wildly between classes
    by chance.
    """
    x, epsilon = table.numbers([j])[:, 0], table.epsilon[j]
    whole = Sample.of(x, members.counts)
    ordered = whole.values
    if not len(ordered) or not varies(ordered[0], ordered[-1], epsilon):
        # Integers above 2**53 can differ although their floats don't.
        column = pd.Series(table.column(j))
        is_binary = column.dtype.kind in "iu" and column.nunique() == 2
        return "categorical" if is_binary else "gaussian"  # which leaves a constant out
    if np.count_nonzero(np.diff(ordered)) == 1:
        return "categorical"
    merged = Sample(merge_sorted_ties(ordered, epsilon), whole.counts)
    if merged.has_tie_above(int(whole.size // 2)):
        return "histogram"
    low, lower, upper, high = whole.quantiles(0.02, 0.25, 0.75, 0.98)
    # Normal classes with different variances also have long tails when they are pooled.
    if high - low > LONG_TAIL * (upper - lower):
        is_normal = _compute_normality_p_value(x, members, epsilon) >= _NORMALITY_LEVEL
        return "gaussian" if is_normal else "kde"
    return "gaussian"


def _is_clearly_regular(table: Table, j: int) -> bool:
    """Rule out a majority value and long tails, given a sample; that spares a full sort.

    Either is all but sure to show in a sample, as a quarter of it or as 0.8 of the tails.
    """
    sample = as_numbers(table.column(j), table.names[j])
    sample = np.sort(sample[np.isfinite(sample)])
    quarter, tail = len(sample) // 4, len(sample) // 50
    return bool(
        quarter >= 25
        and sample[-1 - tail] - sample[tail]
        < 0.8 * LONG_TAIL * (sample[-1 - quarter] - sample[quarter])
        and varies(sample[:-quarter:8], sample[quarter::8], table.epsilon[j]).all()
    )


def _compute_normality_p_value(
    x: FloatArray, members: Membership, epsilon: float
) -> float:
    """Return the p-value of the Jarque-Bera statistics, summed over the classes."""
    statistics = []
    for rows, counts in members.by_class:
        sample = Sample.of(x[rows], counts)
        values, weights = sample.values, sample.counts
        if len(values) and varies(values[0], values[-1], epsilon):
            scaled = (values - values[0]) / (
                values[-1] - values[0]
            )  # Against overflow.
            deviations = scaled - np.average(scaled, weights=weights)
            m2, m3, m4 = (np.average(deviations**k, weights=weights) for k in (2, 3, 4))
            statistics.append(
                sample.size / 6 * (m3**2 / m2**3 + (m4 / m2**2 - 3) ** 2 / 4)
            )
    return float(chdtrc(2 * len(statistics), sum(statistics))) if statistics else 1.0
