"""How `with_preprocessing` turns one column into numbers without missing values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statlearn._core.arrays import BoolArray, FloatArray
from statlearn._core.columns import (
    as_levels,
    check_no_marker,
    match_levels,
    warn_unseen_levels,
)
from statlearn._core.identifiers import is_identifier, select_frequent_levels
from statlearn._core.inputs import Table
from statlearn._core.limits import check_magnitude
from statlearn._core.precision import EPSILON, restore_decimals, varies

#: A numeric column's distribution is summarised by the means of this many strata, from
#: a sample of about this many rows.
_STRATUM_COUNT, _SAMPLE_SIZE = 20, 2000


@dataclass(frozen=True)
class NumericEncoding:
    """A numeric column, its median, and the means and shares of its strata."""

    name: Any
    median: float
    stratum_means: FloatArray
    shares: FloatArray
    #: Whether to read float32 as decimals. The model gets standardised float64, in which
    #: it could not tell that 0.1 and 0.3 are equally far from 0.2 but for rounding.
    restores_decimals: bool

    def get_output_names(self) -> list[str]:
        """Return the name of the one output column."""
        return [str(self.name)]

    def encode(self, table: Table, j: int, out: FloatArray) -> BoolArray:
        """Write column ``j`` to ``out``, of shape (1, n_rows); mark the imputed rows."""
        out[:] = table.numbers([j]).T
        if self.restores_decimals and table.epsilon[j] > EPSILON:
            decimals = restore_decimals(out, table.epsilon[j])
            np.copyto(out, decimals, where=~np.isnan(decimals))
        is_imputed = np.isnan(out[0])
        out[0, is_imputed] = self.median
        return is_imputed

    def encode_alternative(self, index: int) -> FloatArray:
        """Return the output for the value whose probability is ``shares[index]``."""
        return self.stratum_means[[index]]


@dataclass(frozen=True)
class IndicatorEncoding:
    """A categorical column, its levels, and the share of the rows that each had.

    The first level has no indicator. If it is ``None``, it stands for all the levels
    that aren't listed. Without levels, the column is left out.
    """

    name: Any
    levels: list[Any]
    shares: FloatArray

    def get_output_names(self) -> list[str]:
        """Return the names of the indicators."""
        return [f"{self.name}_{level}" for level in self.levels[1:]]

    def encode(self, table: Table, j: int, out: FloatArray) -> BoolArray:
        """Write the indicators of column ``j`` to ``out``; mark the imputed rows."""
        column = table.column(j)
        codes = match_levels(column, self.name, self.levels)
        out[:] = codes == np.arange(1, len(self.levels))[:, None]
        is_imputed = np.asarray(
            pd.isna(column) if self.levels[0] is None else codes < 0
        )
        treatment = "They are predicted as the average level."
        warn_unseen_levels(column, is_imputed, self.name, treatment)
        out[:, is_imputed] = self.shares[1:, None]
        return is_imputed

    def encode_alternative(self, index: int) -> FloatArray:
        """Return the output for the level whose probability is ``shares[index]``."""
        return (np.arange(1, len(self.levels)) == index).astype(float)


type Encoding = NumericEncoding | IndicatorEncoding


def fit_encoding(table: Table, j: int) -> Encoding:
    """Learn the encoding of column ``j`` from the training rows."""
    return (_fit_numbers if table.are_quantities[j] else _fit_levels)(table, j)


def _fit_numbers(table: Table, j: int) -> Encoding:
    name, values = table.names[j], table.numbers([j])
    observed = values[~np.isnan(values)]
    check_magnitude(np.abs(observed).max(initial=0), name)
    if not len(observed) or not varies(
        observed.min(), observed.max(), table.epsilon[j]
    ):
        return IndicatorEncoding(name, [], np.empty(0))
    restores_decimals = True
    if table.epsilon[j] > EPSILON:
        decimals = restore_decimals(observed, table.epsilon[j])
        if restores_decimals := not np.isnan(decimals).any():
            observed = decimals
    sample = np.sort(observed[:: 1 + len(observed) // _SAMPLE_SIZE])
    # A stratum of five or more rows stores no training value.
    stratum_count = min(max(len(sample) // 5, 2), _STRATUM_COUNT)
    strata = np.arange(len(sample)) * stratum_count // len(sample)
    sizes = np.bincount(strata)
    median = float(np.median(observed, overwrite_input=True))
    means = np.bincount(strata, sample) / sizes
    return NumericEncoding(name, median, means, sizes / len(sample), restores_decimals)


def _fit_levels(table: Table, j: int) -> Encoding:
    name, column = table.names[j], table.column(j)
    codes, levels = as_levels(column, name)
    check_no_marker(column, levels, name)
    counts = np.bincount(codes[codes >= 0])
    if not is_identifier(counts):
        seen = np.flatnonzero(counts)
        return IndicatorEncoding(
            name, [levels[i] for i in seen], counts[seen] / counts.sum()
        )
    advice = (
        "Drop it from X, or convert it if it holds numbers or dates. To use every level, "
        f"pass pd.get_dummies(X, columns=[{name!r}])."
    )
    retained = select_frequent_levels(counts, name, advice)
    shares = counts[retained] / counts.sum()
    pooled = [None, *(levels[i] for i in retained)]
    return IndicatorEncoding(name, pooled, np.append(1 - shares.sum(), shares))
