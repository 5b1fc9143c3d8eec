"""The one policy for factors whose levels mostly identify rows, such as names."""

from typing import Any

import numpy as np

from statlearn._core.arrays import IntArray
from statlearn._core.messages import warn_caller

#: Up to this many levels, a factor is an identifier only if no level repeats.
MAX_ORDINARY_LEVEL_COUNT = 20
#: An identifier has fewer rows than this for each level, or one row for most levels.
MIN_MEAN_LEVEL_SIZE = 5
#: The rows that a level of an identifier needs to be estimated separately.
MIN_RETAINED_LEVEL_SIZE = 10


def is_identifier(level_sizes: IntArray) -> bool:
    """Tell if a coefficient for each level would mostly memorise the training rows."""
    sizes = level_sizes[level_sizes > 0]
    if len(sizes) <= MAX_ORDINARY_LEVEL_COUNT:
        return bool(len(sizes) == sizes.sum() > 2)
    return bool(sizes.mean() < MIN_MEAN_LEVEL_SIZE or np.median(sizes) == 1)


def select_frequent_levels(level_sizes: IntArray, name: Any, advice: str) -> IntArray:
    """Return the indices of an identifier's levels to retain, and warn of the others.

    The caller pools the other levels into one, or omits the column if none is retained.
    """
    retained = np.flatnonzero(level_sizes >= MIN_RETAINED_LEVEL_SIZE)
    action = (
        f"keeps only its {len(retained):,} level(s) with at least "
        f"{MIN_RETAINED_LEVEL_SIZE} rows, and pools the others"
        if len(retained)
        else "is left out"
    )
    warn_caller(
        f"Column {name!r} {action}, because it has {np.count_nonzero(level_sizes):,} "
        f"levels in only {level_sizes.sum():,} rows, as names and identifiers do. {advice}"
    )
    return retained
