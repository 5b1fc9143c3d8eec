"""The one route in for X, which every estimator, population and plot takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from statlearn._core.arrays import BoolArray, FloatArray, row_blocks
from statlearn._core.columns import (
    TIMES,
    as_levels,
    as_numbers,
    check_no_marker,
    get_time_zone,
    kind_of,
)
from statlearn._core.conversion import convert_arrow_dtypes, convert_foreign_data
from statlearn._core.precision import EPSILON

_GAP_ADVICE = (
    "Wrap the model in statlearn.with_preprocessing(...) to impute NaN, "
    "or drop the rows."
)
_INFINITY_ADVICE = "Drop such rows, or use NaN to mark a gap."
_EPSILON_BY_BYTES = {2: 2.0**-10, 4: 2.0**-23}


class RowError(ValueError):
    """Some rows can't be used. The message counts them, and names the first."""

    #: The first bad row's position, for a caller that knows it by another name.
    position = 0


def reject_rows(
    is_bad: BoolArray, source: Any, owner: str, fault: str, advice: str
) -> None:
    """Raise if any row is bad, naming the first by the index of its ``source``."""
    if count := np.count_nonzero(is_bad):
        first = int(is_bad.argmax())
        faults = f"{fault}, in" if count == 1 else f"{fault}s, the first in"
        row = row_name(source, first)
        error = RowError(f"{owner} has {count:,} {faults} row {row!r}. {advice}")
        error.position = first
        raise error


def row_name(source: Any, position: int) -> Any:
    """Return a row's label in a pandas index, or else its position."""
    has_index = isinstance(source, pd.DataFrame | pd.Series)
    return source.index[[position]].tolist()[0] if has_index else position


def check_row_alignment(**named_inputs: Any) -> None:
    """Raise if two pandas inputs have the same index labels in different orders.

    Rows are paired by position, which would then pair rows with different labels.
    Inputs without an index, and indexes with different labels, are not compared.
    """
    indexes = {
        name: values.index
        for name, values in named_inputs.items()
        if isinstance(values, pd.DataFrame | pd.Series)
    }
    for (name, index), (other_name, other_index) in combinations(indexes.items(), 2):
        if len(index) != len(other_index) or index.equals(other_index):
            continue
        codes = index.append(other_index).factorize(use_na_sentinel=False)[0]
        codes, other_codes = np.split(codes, 2)
        differs = codes != other_codes
        if differs.any() and np.array_equal(np.sort(codes), np.sort(other_codes)):
            position = int(differs.argmax())
            advice = (
                f"To pair them by label, pass {other_name}.reindex({name}.index)."
                if index.is_unique
                else "The labels repeat, so take both from the same sorted table."
            )
            raise ValueError(
                f"{name} and {other_name} have the same index labels in different "
                f"orders: at position {position}, {name} has row "
                f"{row_name(named_inputs[name], position)!r} and {other_name} has row "
                f"{row_name(named_inputs[other_name], position)!r}. {advice} To pair "
                f"them by position, pass {other_name}.set_axis({name}.index)."
            )


def unmask(values: Any) -> Any:
    """Turn a masked array's hidden entries, which NumPy would expose, into NaN."""
    if isinstance(values, np.ma.MaskedArray):
        return values.astype(object).filled(np.nan)
    return values


def to_pandas(data: Any) -> Any:
    """Turn a polars or Arrow table or column into pandas'; leave all else as it is."""
    if isinstance(data, np.ndarray | list | tuple):
        return data
    if isinstance(data, pd.DataFrame | pd.Series):
        return convert_arrow_dtypes(data)
    return convert_foreign_data(data)


@dataclass(frozen=True)
class Table:
    """Rows and columns, whatever they came in.

    ``data`` is an array if they came as an array of numbers, and otherwise a DataFrame.
    It may share memory with the user's X, as may what the methods return, so never
    write to them, and copy what a fitted model keeps.
    """

    data: Any
    given_names: list[Any] | None = None
    was_one_dimensional: bool = False

    @classmethod
    def of(cls, X: Any) -> Table:
        """Read a table, an array or a list. A Series or a 1-D array is one column."""
        X = to_pandas(X)
        if isinstance(X, pd.DataFrame):
            table = cls(X, X.columns.tolist())
            if X.columns.has_duplicates:
                repeated = X.columns[X.columns.duplicated()][0]
                raise ValueError(f"X has two columns called {repeated!r}; rename one.")
        elif isinstance(X, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
            column = to_pandas(pd.Series(X))
            names = None if column.name is None else [column.name]
            table = cls(column.to_frame(), names, was_one_dimensional=True)
        else:
            array = _as_array(X)
            columns = array[:, None] if array.ndim == 1 else array
            data = columns if array.dtype.kind in "biuf" else pd.DataFrame(columns)
            table = cls(data, None, was_one_dimensional=array.ndim == 1)
        if 0 in table.data.shape:
            raise ValueError(
                f"X needs at least one row and column; got {table.data.shape}."
            )
        return table

    def __len__(self) -> int:
        return len(self.data)

    @cached_property
    def names(self) -> list[Any]:
        """The names of the columns: x0, x1, ... for an array."""
        return self.given_names or [f"x{j}" for j in range(self.data.shape[1])]

    @property
    def index(self) -> pd.Index:
        """The labels of the rows: their positions, unless X has an index."""
        return getattr(self.data, "index", pd.RangeIndex(len(self)))

    @cached_property
    def _dtypes(self) -> list[Any]:
        if isinstance(self.data, pd.DataFrame):
            return self.data.dtypes.tolist()
        return [self.data.dtype] * self.data.shape[1]

    @cached_property
    def kinds(self) -> list[str]:
        """What each column holds; see `kind_of`."""
        return [
            "numbers" if dtype.kind in "iuf" else kind_of(self.column(j))
            for j, dtype in enumerate(self._dtypes)
        ]

    @cached_property
    def time_zones(self) -> dict[int, str]:
        """The name of the time zone of each column that has one, by position."""
        return {
            j: str(zone)
            for j, kind in enumerate(self.kinds)
            if kind == "dates" and (zone := get_time_zone(self.column(j)))
        }

    @cached_property
    def are_quantities(self) -> list[bool]:
        """Whether each column holds numbers or times, as opposed to levels."""
        return [kind in ("numbers", *TIMES) for kind in self.kinds]

    @cached_property
    def epsilon(self) -> FloatArray:
        """The relative precision with which each column was stored."""
        sizes = [d.itemsize if d.kind == "f" else 8 for d in self._dtypes]
        return np.array([_EPSILON_BY_BYTES.get(size, EPSILON) for size in sizes])

    @cached_property
    def sample(self) -> Table:
        """Up to 256 of the rows, for a quick look."""
        return self.draw_sample(256)

    def draw_sample(self, row_count: int) -> Table:
        """Return up to ``row_count`` of the rows, at random but always the same."""
        if len(self) <= row_count:
            return self
        return self.take(np.random.default_rng(0).integers(len(self), size=row_count))

    def take(self, rows: Any) -> Table:
        """Return the rows at these positions."""
        return Table(getattr(self.data, "iloc", self.data)[rows], self.given_names)

    def copy(self) -> Table:
        """Return a table that shares no memory with this one."""
        if isinstance(self.data, pd.DataFrame):
            return Table(self.data.copy(), self.given_names)
        # An array is copied column by column, as the models read it.
        is_view = self.data.flags.f_contiguous
        return Table(self.data.copy("F") if is_view else self._by_column.T)

    def select(self, names: list[Any]) -> Table:
        """Return these columns, by name if the table has names."""
        if self.was_one_dimensional and len(names) > 1:
            raise ValueError(
                f"X is one-dimensional, which means one predictor, but {len(names)} are "
                "needed. Reshape your data with [X] if it is a single row."
            )
        if self.given_names in (None, names):
            return self
        if missing := [name for name in names if name not in self.data.columns]:
            raise ValueError(
                f"X needs the columns {names}, but lacks {missing[0]!r}; "
                f"it has {self.given_names}."
            )
        return Table(self.data[names], names)

    def to_frame(self, names: Sequence[Any] = ()) -> pd.DataFrame:
        """Return a DataFrame; a table without names of its own takes these."""
        if self.given_names:
            return self.data
        if names and len(names) != len(self.names):
            raise ValueError(
                f"X must have shape (n_rows, {len(names)}), for the columns {names}; "
                f"got {self.data.shape}."
            )
        return pd.DataFrame(self.data).set_axis(names or self.names, axis="columns")

    def column(self, position: int) -> Any:
        """Return one column as it is: a Series or a 1-D array."""
        if isinstance(self.data, pd.DataFrame):
            return self.data[self.data.columns[position]]
        return self._by_column[position]

    @cached_property
    def _by_column(self) -> NDArray[Any]:
        if self.data.flags.f_contiguous:
            return self.data.T
        # Transposing in blocks reads memory once, not once for every column.
        columns = np.empty(self.data.shape[::-1], self.data.dtype)
        for rows in row_blocks(*self.data.shape):
            columns[:, rows] = self.data[rows].T
        return columns

    def floats(self, positions: Sequence[int]) -> FloatArray:
        """Return columns as floats, which may not be finite: (n_rows, len(positions))."""
        is_all = len(positions) == len(self.names)
        if isinstance(self.data, np.ndarray):
            chosen = self.data if is_all else self._by_column[list(positions)].T
            return np.asarray(chosen, dtype=np.float64)
        if is_all and all(dtype.kind in "biuf" for dtype in self._dtypes):
            return self.data.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.array(
            [as_numbers(self.column(j), self.names[j]) for j in positions]
        ).T

    def numbers(
        self, positions: Sequence[int], *, gaps: bool = True, advice: str = _GAP_ADVICE
    ) -> FloatArray:
        """Return `floats` that are finite, or NaN if ``gaps`` are allowed."""
        values = self.floats(positions)
        if np.isinf(values).any() if gaps else not np.isfinite(values).all():
            for j, x in zip(positions, values.T, strict=True):
                where = self.data, f"Column {self.names[j]!r} of X"
                reject_rows(np.isinf(x), *where, "infinite value", _INFINITY_ADVICE)
                if not gaps:
                    reject_rows(np.isnan(x), *where, "missing value", advice)
        return values

    def points(self) -> FloatArray:
        """Return all the columns as finite floats, for a model that takes nothing else."""
        if "levels" in self.kinds:
            j = self.kinds.index("levels")
            column, name = self.column(j), self.names[j]
            levels = as_levels(column, name)[1]
            check_no_marker(column, levels, name)
            raise ValueError(
                f"Column {name!r} of X is not numeric (dtype {column.dtype}). Convert it "
                "if it holds numbers or dates. Otherwise use a model that takes text, such "
                "as AdditiveRegressor or NaiveBayes, or, if this model can take "
                f"{len(levels) - 1:,} indicator column(s) in its place, wrap it in "
                "statlearn.with_preprocessing(...)."
            )
        return self.numbers(range(len(self.names)), gaps=False)


def _as_array(X: Any) -> NDArray[Any]:
    array = X if issparse(X) else np.asarray(unmask(X))
    if array.ndim == 0:
        raise ValueError(
            f"X must be a table in memory, an array or a list; got {type(X).__name__}. "
            "Put a single value in a list, a dict in a DataFrame, and collect a lazy table."
        )
    is_table = array.ndim in (1, 2) and array.shape[1:] != (0,)
    if issparse(X) or not is_table or array.dtype.kind == "c":
        check_array(X)  # scikit-learn says what is wrong.
    # In a list, numbers beside text would become text, and integers beside floats
    # would be rounded above 2**53.
    is_lossy = array.dtype.kind == "U" or (
        array.dtype.kind == "f"
        and isinstance(X, list | tuple)
        and (np.abs(array) >= np.float64(2**53)).any()
    )
    return np.array(X, dtype=object) if is_lossy else array


def training_table(estimator: BaseEstimator, X: Any) -> Table:
    """Read X in ``fit``, and record its columns in the estimator."""
    table = Table.of(X)
    validate_data(estimator, table.data, skip_check_array=True)
    estimator._given_names, estimator._column_kinds = table.given_names, table.kinds
    estimator._time_zones = table.time_zones
    return table


def keep_columns(estimator: BaseEstimator, table: Table, names: set[Any]) -> Table:
    """Narrow a training table to some of its columns, so that no others are asked for."""
    if len(names) == len(table.names):
        return table
    return training_table(estimator, table.data[[n for n in table.names if n in names]])


def new_table(estimator: BaseEstimator, X: Any) -> Table:
    """Read X after ``fit``: the same columns, by name where both sides have names."""
    check_is_fitted(estimator)
    table, names = Table.of(X), estimator._given_names
    if names or (table.was_one_dimensional and estimator.n_features_in_ > 1):
        table = table.select(names or [None] * estimator.n_features_in_)
    is_only_column = len(table.names) == estimator.n_features_in_ == 1
    if not (names and table.given_names) and not is_only_column:
        validate_data(estimator, table.data, reset=False, skip_check_array=True)
    if (
        table.kinds != estimator._column_kinds
        or table.time_zones.keys() != estimator._time_zones.keys()
    ):
        for j, name in enumerate(names or table.names):
            check_same_kind(estimator, j, table.column(j), name)
    return table


def check_same_kind(
    estimator: BaseEstimator, position: int, column: Any, name: Any
) -> None:
    """Refuse a column whose times are not comparable with those of the training column.

    Times are not comparable with numbers, nor times in a zone with times in none.
    """
    kind, fitted_kind = kind_of(column), estimator._column_kinds[position]
    kinds = {kind, fitted_kind}
    if kinds.isdisjoint(TIMES) or "gaps" in kinds or pd.isna(column).all():
        return
    if kind != fitted_kind:
        raise ValueError(
            f"Column {name!r} held {fitted_kind} when the model was fitted, but now "
            f"holds {kind.replace('levels', 'text')}. Convert it to {fitted_kind}."
        )
    zone, fitted_zone = get_time_zone(column), estimator._time_zones.get(position)
    if fitted_zone and not zone:
        raise ValueError(
            f"Column {name!r} had the time zone {fitted_zone} when the model was fitted, "
            "but now has none. If these are local times in that zone, use "
            f"pd.to_datetime(column).dt.tz_localize({fitted_zone!r})."
        )
    if zone and not fitted_zone:
        raise ValueError(
            f"Column {name!r} had no time zone when the model was fitted, but now has "
            f"the time zone {zone}. If the training times were local times in that "
            f"zone, use pd.to_datetime(column, utc=True).dt.tz_convert({str(zone)!r})"
            ".dt.tz_localize(None); otherwise name their zone in tz_convert."
        )
