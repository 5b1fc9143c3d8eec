"""When two numbers differ only by rounding, and when a value lies far from the rest."""

from typing import Any

import numpy as np

from statlearn._core.arrays import BoolArray, FloatArray

EPSILON = float(np.finfo(np.float64).eps)
#: Relative error that a user's arithmetic can leave, as in (x + 0.3) - x.
ROUNDING = 1000 * EPSILON
#: Gaps below this share of the data's spread are ties that arithmetic has blurred.
TIE_TOLERANCE = 1e-10
#: A stray lies this many widths of its column's middle 90% beyond that middle.
STRAY_WIDTHS = 20


def rounding_error(epsilon: Any) -> Any:
    """Return the relative error in a column that was stored with this precision."""
    return np.maximum(ROUNDING, 8 * epsilon)


def varies(low: Any, high: Any, epsilon: Any = EPSILON) -> Any:
    """Say whether columns with these extremes vary by more than rounding."""
    return high - low > rounding_error(epsilon) * np.maximum(-low, high)


def restore_decimals(x: FloatArray, epsilon: float) -> FloatArray:
    """Return the short decimal that each float32 or float16 stands for, or else NaN.

    So float32's 0.1 becomes 0.1, and not 0.10000000149. Whole numbers are unchanged.
    """
    dtype = np.float32 if epsilon == np.finfo(np.float32).eps else np.float16
    restored = np.full_like(x, np.nan)
    with np.errstate(all="ignore"):  # Zero and NaN give NaN, which matches nothing.
        scale = 10.0 ** (np.finfo(dtype).precision - np.floor(np.log10(np.abs(x))))
        for factor in scale, scale / 10:  # The shorter decimal has priority.
            decimals = np.rint(x * factor) / factor
            restored = np.where(decimals.astype(dtype) == x, decimals, restored)
    return np.where(x == np.rint(x), x, restored)


def merge_sorted_ties(ordered: FloatArray, epsilon: float = EPSILON) -> FloatArray:
    """Make sorted values that differ only by rounding, as 0.3 and 0.1 + 0.2, equal."""
    if (n := len(ordered)) < 2:
        return ordered
    trimmed = (n + 17) // 20  # So that stray values don't set the scale.
    blur = TIE_TOLERANCE * (ordered[-1 - trimmed] - ordered[trimmed])
    gaps = np.diff(ordered)
    widest = blur + 4 * epsilon * max(-ordered[0], ordered[-1])
    n_exact = np.count_nonzero(gaps == 0)
    # Among many values a few are this close by chance, and do no harm.
    if 1000 * (np.count_nonzero(gaps <= widest) - n_exact) <= n - 1 - n_exact:
        return ordered
    # Dense values can form a long chain of small gaps, which is no tie.
    tolerance = blur + 4 * epsilon * np.abs(ordered)
    starts = np.flatnonzero(np.append(True, gaps > tolerance[1:]))
    counts = np.diff(starts, append=n)
    is_tie = ordered[starts + counts - 1] - ordered[starts] <= tolerance[starts]
    return np.where(is_tie.repeat(counts), ordered[starts].repeat(counts), ordered)


def merge_ties(x: FloatArray, epsilon: float = EPSILON) -> FloatArray:
    """Do the same for values in any order, among which there may be gaps."""
    ordered = sorted_without_gaps(x)
    if (merged := merge_sorted_ties(ordered, epsilon)) is not ordered:
        x = x.copy()
        x[x.argsort()[: len(merged)]] = merged
    return x


def sorted_without_gaps(x: FloatArray) -> FloatArray:
    """Return the values that aren't NaN, in order."""
    ordered = np.sort(x)
    return ordered[: ordered.searchsorted(np.nan)]  # NaN sorts last.


def strays(x: FloatArray) -> BoolArray:
    """Mark the values that lie far from all the others, as a code like 9999 does."""
    distinct = np.unique(x)
    if len(distinct) < 5:  # Too few to have a middle.
        return np.zeros(len(x), dtype=bool)
    trimmed = -(-len(distinct) // 20)
    low, high = distinct[trimmed], distinct[-1 - trimmed]
    margin = STRAY_WIDTHS * (high - low)
    return (x < low - margin) | (x > high + margin)
