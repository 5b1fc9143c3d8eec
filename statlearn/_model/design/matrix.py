"""The design matrix, which is built a block of rows at a time and never held whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from statlearn._core.arrays import FloatArray, row_blocks
from statlearn._core.limits import MAX_NUMBERS
from statlearn._model.design.columns import (
    Columns,
    gram_matrix,
    merged_if_narrow,
    product,
    side_by_side,
)
from statlearn._model.terms.variables import Values


class Part(Protocol):
    """A term, or several, as the design sees it."""

    @property
    def width(self) -> int:
        """The number of its columns."""

    def columns(self, values: Values, rows: slice) -> Columns:
        """Return its columns at some of the rows."""


@dataclass(frozen=True)
class Design:
    """The matrix B, whose columns are those of the parts, side by side, times ``mixing``.

    Parts give whatever is quickest to compute, such as B-splines. Mixing them into the
    model's columns is left until the rows have been summed over.
    """

    parts: Sequence[Part]
    values: Values
    mixing: FloatArray | None = None
    _stored: list[tuple[slice, list[Columns]]] | None = None

    def __len__(self) -> int:
        return len(self.values.table)

    @cached_property
    def _raw_width(self) -> int:
        return sum(part.width for part in self.parts)

    @property
    def width(self) -> int:
        """The number of columns of B."""
        return self._raw_width if self.mixing is None else self.mixing.shape[1]

    def stored(self) -> Design:
        """Return the same design with its entries kept, if there is room for them."""
        one_row = [part.columns(self.values, slice(1)) for part in self.parts]
        if (
            len(self) * sum(len(c.steps) for c in merged_if_narrow(one_row))
            > MAX_NUMBERS
        ):
            return self
        blocks = [(rows, merged_if_narrow(columns)) for rows, columns in self._blocks()]
        return replace(self, _stored=blocks)

    def rows(self, rows: slice) -> FloatArray:
        """Return ``B[rows].T``."""
        raw = side_by_side([part.columns(self.values, rows) for part in self.parts])
        return raw if self.mixing is None else self.mixing.T @ raw

    def dot(self, coefficients: FloatArray) -> FloatArray:
        """Return ``(B @ coefficients).T``, for a vector or for columns of them."""
        raw = self._unmixed(coefficients)
        result = np.empty((*raw.shape[1:], len(self)))
        for rows, columns in self._blocks():
            if raw.ndim == 2:
                result[:, rows] = raw.T @ side_by_side(columns)
                continue
            total, start = columns[0].dot(raw[: columns[0].width]), columns[0].width
            for part in columns[1:]:
                total += part.dot(raw[start : start + part.width])
                start += part.width
            result[rows] = total
        return result

    def products(self, matrix: FloatArray) -> Iterator[tuple[slice, FloatArray]]:
        """Yield blocks of rows, each with ``B[rows] @ matrix``."""
        raw = self._unmixed(matrix)
        for rows, columns in self._blocks():
            yield rows, product(columns, raw)

    def squared_norms(self, matrix: FloatArray) -> FloatArray:
        """Return the squared length of each row of ``B @ matrix``."""
        result = np.empty(len(self))
        for rows, block in self.products(matrix):
            result[rows] = np.einsum("ij,ij->i", block, block)
        return result

    def gram(self, root_weights: FloatArray | None, response: FloatArray) -> FloatArray:
        """Return A'WA, where A is B with the response as one more column."""
        gram = gram_matrix(
            (
                [*merged_if_narrow(columns), Columns.dense(response[None, rows])],
                None if root_weights is None else root_weights[rows],
            )
            for rows, columns in self._blocks()
        )
        if self.mixing is None:
            return gram
        mixing = np.pad(self.mixing, (0, 1))
        mixing[-1, -1] = 1
        return mixing.T @ gram @ mixing

    def _unmixed(self, coefficients: FloatArray) -> FloatArray:
        return coefficients if self.mixing is None else self.mixing @ coefficients

    def _blocks(self) -> Iterator[tuple[slice, list[Columns]]]:
        if self._stored is not None:
            yield from self._stored
            return
        # Each part, and each pair of them, costs some calls to NumPy in every block.
        min_rows = 8192 if len(self.parts) > 1 else 4 * self._raw_width
        for rows in row_blocks(len(self), self._raw_width, min_rows):
            yield rows, [part.columns(self.values, rows) for part in self.parts]
