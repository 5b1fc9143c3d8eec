"""Read one column of a table: tell its kind, and turn it into numbers or levels."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo
from typing import Any

import numpy as np
import pandas as pd

from statlearn._core.arrays import BoolArray, FloatArray, IntArray
from statlearn._core.messages import first_few, warn_caller

TIMES = ("dates", "durations")
#: Kinds of column by NumPy's code for their type, and by pandas' word for their objects.
_KINDS = {
    **dict.fromkeys([*"iufc", "integer", "floating", "decimal"], "numbers"),
    "mixed-integer-float": "numbers",
    **dict.fromkeys(["M", "date", "datetime", "datetime64", "period"], "dates"),
    **dict.fromkeys(["m", "timedelta", "timedelta64"], "durations"),
    **dict.fromkeys(["b", "boolean"], "booleans"),
    "empty": "gaps",
}
#: Text is a spoilt column of numbers if this share of its distinct values are numbers.
#: Real levels, such as 0, 1, 2 and "3+", stay below it.
_NEARLY_ALL = 0.9


def kind_of(column: Any) -> str:
    """Return "numbers", "dates", "durations", "booleans", "levels" or "gaps"."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype | pd.StringDtype):
        return "levels"
    key = pd.api.types.infer_dtype(column.dropna()) if dtype.kind == "O" else dtype.kind
    return _KINDS.get(key, "levels")


def get_time_zone(column: Any) -> tzinfo | None:
    """Return the time zone of a column of dates; for objects, that of the first."""
    if column.dtype.kind != "O":
        return getattr(column.dtype, "tz", None)
    zones = [getattr(value, "tzinfo", None) for value in column.dropna()]
    if None in zones and any(zones):
        raise ValueError(
            f"Column {column.name!r} mixes times that have a time zone, such as "
            f"{next(filter(None, zones))}, with times that have none. Give each a zone."
        )
    return zones[0] if zones else None


def as_numbers(column: Any, name: Any) -> FloatArray:
    """Return a column as floats, with NaN for gaps; dates become days since 1970."""
    if column.dtype.kind == "c":
        raise ValueError(f"Column {name!r} of X holds complex numbers; use real ones.")
    if isinstance(column, np.ndarray):
        return np.asarray(column, dtype=np.float64)
    if column.dtype.kind in "biuf":
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    if (kind := kind_of(column)) in TIMES:
        return _as_days(column, kind)
    try:
        return np.where(column.isna(), np.nan, column.astype(object)).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {name!r} of X must hold numbers ({error}).") from None


def _as_days(column: pd.Series, kind: str) -> FloatArray:
    if kind == "durations":
        return pd.TimedeltaIndex(column).to_numpy() / np.timedelta64(1, "D")
    if pd.api.types.infer_dtype(column) == "period":
        column = pd.PeriodIndex(column).to_timestamp()
    moments = pd.DatetimeIndex(pd.to_datetime(column, utc=True)).tz_localize(None)
    return (moments.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")


def from_numbers(values: Any, like: pd.Series) -> pd.Series:
    """Undo `as_numbers`: give numbers of days the type of a column of times."""
    kind = kind_of(like)
    if kind not in TIMES:
        return pd.Series(values)
    durations = pd.Series((np.asarray(values) * 86_400e6).astype("timedelta64[us]"))
    if kind == "durations":
        return durations
    dates = durations + np.datetime64(0, "us")
    zone = get_time_zone(like)
    return dates if zone is None else dates.dt.tz_localize("UTC").dt.tz_convert(zone)


def as_levels(column: Any, name: Any) -> tuple[IntArray, list[Any]]:
    """Return each row's position among the levels (-1 for a gap), and the levels.

    Levels are sorted, or in a category's own order. Some may not occur in any row.
    """
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories.tolist()
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
        # Small whole numbers are their own positions, which saves hashing them.
        integers = np.asarray(column)
        if integers.min() >= 0 and (largest := integers.max()) < 256:
            return integers, list(range(int(largest) + 1))
    if getattr(column.dtype, "storage", None) == "python":
        column = np.asarray(column)  # pandas hashes the bare strings much faster
    try:
        # A small hash table stays in cache, and grows if it must.
        codes, levels = pd.factorize(column, size_hint=64)
    except TypeError as error:
        raise TypeError(
            f"Column {name!r} of X has an entry that cannot be a level ({error}): "
            "the argument must be a string, a boolean or a number."
        ) from None
    found = levels.tolist()
    order = sorted(range(len(found)), key=lambda i: repr(found[i]))
    with suppress(TypeError):  # text and numbers don't compare, and keep that order
        order = sorted(order, key=found.__getitem__)
    return np.append(np.argsort(order), -1).take(codes), [found[i] for i in order]


def check_no_marker(column: Any, levels: list[Any], name: Any) -> None:
    """Refuse numbers that were read as text because of a marker, such as "?"."""
    are_few = len(levels) - 1 < _NEARLY_ALL * len(levels)
    if are_few or isinstance(column.dtype, pd.CategoricalDtype):
        return
    numbers = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce")
    if _NEARLY_ALL <= numbers.notna().mean() < 1:
        marker = levels[numbers.isna().argmax()]
        raise ValueError(
            f"Column {name!r} of X holds numbers, but also {marker!r}. If that marks a "
            f"gap, use pd.to_numeric(X[{name!r}], errors='coerce'). If the numbers are "
            f"codes, use X[{name!r}].astype('category')."
        )


def match_levels(column: Any, name: Any, known: Sequence[Any]) -> IntArray:
    """Return each row's position among ``known``; -1 for a gap or an unseen level."""
    codes, levels = as_levels(column, name)
    if column.dtype.kind == "f":
        _check_not_rounded(column.dtype.type, levels, known, name)
    position = {level: i for i, level in enumerate(known)}
    if unseen := [level for level in levels if level not in position]:
        # The same codes are read as numbers from one file and as text from another.
        spelt = {spelling(level): i for level, i in position.items()}
        position |= {level: spelt.get(spelling(level), -1) for level in unseen}
    return np.array([*(position[level] for level in levels), -1]).take(codes)


def _check_not_rounded(
    float_type: type, levels: list[Any], known: Sequence[Any], name: Any
) -> None:
    """Refuse floats that may be known integer levels after rounding."""
    limit = 2 ** (np.finfo(float_type).nmant + 1)
    large_floats = {level for level in levels if abs(level) >= limit}
    for level in known if large_floats else ():
        if isinstance(level, int) and float(float_type(level)) in large_floats - {
            level
        }:
            raise ValueError(
                f"Column {name!r} of X holds floats, which cannot represent its level "
                f"{level} exactly. Read the column as integers, with dtype='Int64' if "
                "it has missing values."
            )


def warn_unseen_levels(
    column: Any, is_unmatched: BoolArray, name: Any, treatment: str
) -> None:
    """Warn once if any of the unmatched rows holds a level, and not a missing value."""
    if not is_unmatched.any():
        return
    if unseen := pd.Series(column[is_unmatched]).dropna().unique().tolist():
        warn_caller(
            f"{name!r} has levels that the training rows lacked: "
            f"{first_few(map(repr, unseen), 5)}. {treatment}"
        )


def spelling(level: Any) -> str:
    """Write a level as text, the same for 4 and 4.0, and for 10**16 and 1e16."""
    is_whole = isinstance(level, float) and level.is_integer() and abs(level) < 2**64
    return (
        level
        if isinstance(level, str)
        else str(int(level) if is_whole else level).removesuffix(".0")
    )
