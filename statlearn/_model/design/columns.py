"""Columns that are mostly zeros, and their products, which skip those zeros."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy.sparse import coo_array

from statlearn._core.arrays import FloatArray, IntArray

#: Up to this many columns, a dense product is the faster.
_NARROW = 32


@dataclass(frozen=True)
class Columns:
    """Some columns of the design, without their zeros.

    Row i has ``values[k, i]`` in column ``first[i] + steps[k]``. A factor has one value
    in a row, and a spline four. Without ``first`` the columns are ``values`` itself.
    """

    values: FloatArray
    width: int
    steps: IntArray
    first: IntArray | None = None

    @classmethod
    def dense(cls, values: FloatArray) -> Columns:
        """Return the columns that are the rows of ``values``."""
        return cls(values, len(values), np.arange(len(values)))

    def times(self, other: Columns) -> Columns:
        """Return the product of every pair of columns, with ours changing fastest."""
        values = (other.values[:, None] * self.values).reshape(-1, self.values.shape[1])
        steps = (self.width * other.steps[:, None] + self.steps).ravel()
        first = self.first
        if other.first is not None:
            first = self.width * other.first + (0 if first is None else first)
        return Columns(values, self.width * other.width, steps, first)

    def dot(self, coefficients: FloatArray) -> FloatArray:
        """Return the sum of the columns, each times its coefficient."""
        if self.first is None:
            return coefficients @ self.values
        total = np.zeros(len(self.first))
        for step, values in zip(self.steps, self.values, strict=True):
            total += coefficients[step:].take(self.first) * values
        return total

    def to_array(self) -> FloatArray:
        """Return the columns, zeros and all, as the rows of an array."""
        if self.first is None:
            return self.values
        n_rows = len(self.first)
        array, cells = (
            np.zeros((self.width, n_rows)),
            self.first * n_rows + np.arange(n_rows),
        )
        for step, values in zip(self.steps, self.values, strict=True):
            array[step:].ravel()[cells] = values
        return array


def side_by_side(parts: list[Columns]) -> FloatArray:
    """Return several parts' columns as the rows of one array."""
    arrays = [part.to_array() for part in parts]
    return arrays[0] if len(arrays) == 1 else np.vstack(arrays)


def product(parts: list[Columns], matrix: FloatArray) -> FloatArray:
    """Return the parts, side by side, times a matrix; a wide part's zeros are skipped."""
    narrow, total = [], np.zeros(1)
    is_narrow = np.ones(len(matrix), dtype=bool)
    for part, end in zip(parts, accumulate(part.width for part in parts), strict=True):
        if part.first is None or part.width <= _NARROW:
            narrow.append(part)
            continue
        own, n_rows = slice(end - part.width, end), len(part.first)
        cells = np.arange(n_rows), part.first + part.steps[:, None]
        rows, columns = (axis.ravel() for axis in np.broadcast_arrays(*cells))
        sparse = coo_array((part.values.ravel(), (rows, columns)), (n_rows, part.width))
        total, is_narrow[own] = total + sparse @ matrix[own], False
    return total + side_by_side(narrow).T @ matrix[is_narrow] if narrow else total


def merged_if_narrow(parts: list[Columns]) -> list[Columns]:
    """Return the parts as one dense part, if their zeros aren't worth skipping."""
    if sum(part.width for part in parts) > _NARROW:
        return parts
    return [Columns.dense(side_by_side(parts))]


def gram_matrix(
    blocks: Iterable[tuple[list[Columns], FloatArray | None]],
) -> FloatArray:
    """Return A'A, given each block of A's rows as parts, and any scale for each row.

    Dense columns multiply each other as usual. A sparse part's few values multiply those
    of the parts before it, and the products are summed separately for each value of its
    ``first``. So two splines cost 4 x 4 products a row, however many knots they have.
    """
    dense_products = np.zeros(1)
    sums: dict[int, FloatArray] = {}
    for parts, scale in blocks:
        *starts, size = accumulate((part.width for part in parts), initial=0)
        dense = [i for i, part in enumerate(parts) if part.first is None]
        sparse = [i for i, part in enumerate(parts) if part.first is not None]
        values = np.vstack([parts[i].values for i in dense + sparse])
        if scale is not None:
            values *= scale
        dense_columns = np.concatenate([starts[i] + parts[i].steps for i in dense])
        end, n_rows = len(dense_columns), values.shape[1]
        dense_products = dense_products + values[:end] @ values[:end].T
        if not sparse:
            continue

        columns, rows = np.empty((2, *values.shape), dtype=np.int32)
        columns[:end], rows[:] = dense_columns[:, None], np.arange(n_rows)
        for i in sparse:
            part, begin, end = parts[i], end, end + len(parts[i].steps)
            first = np.asarray(part.first, dtype=np.int32)
            columns[begin:end] = first + (starts[i] + part.steps[:, None]).astype(
                np.int32
            )
            cells = (columns[:end] + size * first).ravel(), rows[:end].ravel()
            spread = coo_array(
                (values[:end].ravel(), cells), (size * part.width, n_rows)
            )
            sums[i] = sums.get(i, 0) + spread @ values[begin:end].T

    if not sums:
        return dense_products
    half = np.zeros((size, size))
    for i, products in sums.items():
        part, own = parts[i], slice(starts[i], starts[i] + parts[i].width)
        by_step = products.reshape(part.width, size, -1).transpose(2, 0, 1)
        for step, by_first in zip(part.steps, by_step, strict=True):
            half[own][step:] += by_first[: part.width - step]
        half[own, own] /= 2
    half[np.ix_(dense_columns, dense_columns)] = dense_products / 2
    return half + half.T
