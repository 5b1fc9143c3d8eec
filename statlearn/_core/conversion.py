"""Convert polars and Arrow data to pandas, with their nulls, levels and time zones."""

import re
from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

#: The columns in which pandas saves an unnamed index to Arrow or Parquet.
_SAVED_INDEX_NAME = re.compile(r"__index_level_\d+__")


def convert_foreign_data(data: Any) -> Any:
    """Return a polars or Arrow table or column as pandas; other data is unchanged."""
    if pa := nw.dependencies.get_pyarrow():
        if isinstance(data, pa.Array):
            data = pa.chunked_array([data])
        elif isinstance(data, pa.RecordBatch):
            data = pa.table(data)
    other = nw.from_native(data, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(other, nw.DataFrame):
        return pd.DataFrame(
            {
                column.name: _convert_column(column)
                for column in other.iter_columns()
                if not _SAVED_INDEX_NAME.fullmatch(column.name)
            }
        )
    return _convert_column(other) if isinstance(other, nw.Series) else data


def convert_arrow_dtypes(data: pd.DataFrame | pd.Series) -> Any:
    """Convert the columns of `pd.ArrowDtype` as if they had come from an Arrow table."""
    if isinstance(data, pd.Series):
        if not isinstance(data.dtype, pd.ArrowDtype):
            return data
        converted = convert_foreign_data(data.array.__arrow_array__())
        return converted.set_axis(data.index).rename(data.name)
    # A repeated name is left for the caller to refuse.
    if data.columns.has_duplicates or pd.ArrowDtype not in map(type, data.dtypes):
        return data
    columns = [convert_arrow_dtypes(column) for _, column in data.items()]
    return pd.concat(columns, axis="columns").set_axis(data.columns, axis="columns")


def _convert_column(column: Any) -> pd.Series:
    dtype, name = column.dtype, column.name or None
    if dtype == nw.String and nw.dependencies.get_pyarrow():
        # pandas can keep text in Arrow, which spares making an object of each value.
        return column.to_arrow().to_pandas().rename(name)
    if dtype == nw.Categorical and column.implementation.is_pyarrow():
        return pd.Series(_convert_dictionary(column.to_native()), name=name)
    if dtype.is_integer() and column.null_count():
        # NumPy would use floats, which merge integers above 2**53.
        integers, is_null = column.fill_null(0).to_numpy(), column.is_null().to_numpy()
        return pd.Series(pd.arrays.IntegerArray(integers, is_null), name=name)
    # By way of NumPy, because polars' own conversion needs pyarrow.
    series = pd.Series(column.to_numpy(), name=name)
    if dtype == nw.Datetime and dtype.time_zone:
        return series.dt.tz_localize("UTC").dt.tz_convert(dtype.time_zone)
    if dtype == nw.Enum:
        return series.astype(pd.CategoricalDtype(dtype.categories, ordered=True))
    return series.astype("category") if dtype == nw.Categorical else series


def _convert_dictionary(chunks: Any) -> pd.Categorical:
    """Convert an Arrow dictionary column, whose nulls may be in the dictionary itself."""
    if any(chunk.dictionary.null_count for chunk in chunks.chunks):
        chunks = chunks.cast(chunks.type.value_type).dictionary_encode()
    return chunks.to_pandas().array
