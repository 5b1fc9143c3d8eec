"""The one least-squares solver: a QR decomposition, and the rank that it reveals.

With the response as the last column of A, the triangle R of A = QR holds the whole
problem: its last column is Q'y, followed by the length of the residual.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from statlearn._core.arrays import FloatArray, IntArray, row_blocks
from statlearn._core.precision import EPSILON, ROUNDING, rounding_error

#: Returns some rows of a tall matrix, transposed.
Block = Callable[[slice], FloatArray]


def triangular_factor(
    block: Block, n_rows: int, n_columns: int, max_condition: float = 0
) -> FloatArray:
    """Return R of A = QR, where ``block(rows)`` is ``A[rows].T``; A is never held whole.

    Below ``max_condition``, R comes from the much faster `cholesky_factor`.
    """
    slices = row_blocks(n_rows, n_columns, min_rows=4 * n_columns)
    if n_rows > n_columns and max_condition > 0:
        gram = sum((A @ A.T for A in map(block, slices)), start=np.zeros(1))
        R = cholesky_factor(gram, max_condition)
        if R is not None:
            return R
    R = np.empty((0, n_columns))
    for A in map(block, slices):
        R = np.linalg.qr(np.hstack([R.T, A]).T, mode="r")
    return R


def cholesky_factor(gram: FloatArray, max_condition: float) -> FloatArray | None:
    """Return R from A'A = R'R, or None if that, by squaring it, loses too many digits."""
    R, failed = lapack.dpotrf(gram)
    if failed:
        return None
    inverse, _ = lapack.dtrtri(R / np.sqrt(gram.diagonal()))
    return R if np.abs(inverse).sum(axis=0).max() < max_condition else None


def independent_columns(
    R: FloatArray, noise: FloatArray
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Orthonormalise a triangle's columns from left to right, skipping collinear ones.

    A column is collinear if what it adds to the earlier ones is within the ``noise``,
    the length of each column's rounding error. A library's pivoted QR would reorder the
    columns, where `lm` keeps the first of any that are collinear.

    Returns the columns kept, Q', and the matrix T for which Q = R T.
    """
    n_rows, n_columns = R.shape
    if n_rows >= n_columns:
        inverse, singular = lapack.dtrtri(R[:n_columns])
        if not singular and (noise @ np.abs(inverse) < 1).all():
            return np.arange(n_columns), np.eye(n_columns, n_rows), inverse

    Q, T = np.zeros((n_rows, n_rows)), np.zeros((n_rows, n_columns))
    kept: list[int] = []
    for j in range(n_columns):
        rank = len(kept)
        if rank == n_rows:
            break
        # Gram-Schmidt. R is upper triangular, so all so far is zero below row j.
        earlier, new = Q[:rank, : j + 1], R[: j + 1, j]
        overlap = earlier @ new
        new = new - overlap @ earlier
        new -= (earlier @ new) @ earlier  # A second pass removes the first's rounding.
        combination = -overlap @ T[:rank, : j + 1]
        combination[j] = 1
        length = np.sqrt(new @ new)
        if np.abs(combination) @ noise[: j + 1] < length:
            Q[rank, : j + 1], T[rank, : j + 1] = new / length, combination / length
            kept.append(j)
    return np.array(kept, dtype=np.intp), Q[: len(kept)], T[: len(kept)].T


def make_collinearity_exact(X: FloatArray, epsilon: FloatArray) -> None:
    """Where a column is a linear function of earlier ones but for rounding, make it so.

    In float32, Fahrenheit differs from 1.8 Celsius + 32 by a noise. Code that no longer
    knows each column's precision, ``epsilon``, would fit that noise with huge slopes.
    This writes to X, whose columns must vary, and moves no value beyond its rounding.
    """
    n_rows, n_columns = X.shape
    if epsilon.max() == EPSILON or n_rows <= n_columns:
        return
    origin, sizes = X[0].copy(), np.maximum(X.max(axis=0), -X.min(axis=0))

    def block(rows: slice) -> FloatArray:
        scaled = ((X[rows] - origin) / sizes).T
        return np.vstack([np.ones(scaled.shape[1]), scaled])

    R = triangular_factor(block, n_rows, n_columns + 1, max_condition=1e3)
    errors = np.append(0, rounding_error(epsilon))
    kept, Q, T = independent_columns(R, errors * np.sqrt(n_rows))
    dependent = np.setdiff1d(np.arange(n_columns + 1), kept)
    if not len(dependent):
        return
    slopes = T @ (Q @ R[:, dependent] * (kept[:, None] < dependent))
    blocks = map(block, row_blocks(n_rows, n_columns))
    gaps = np.hstack([A[dependent] - slopes.T @ A for A in blocks])
    limits = errors[dependent] + errors @ np.abs(slopes)
    for j, gap, limit in zip(dependent - 1, gaps, limits, strict=True):
        # In a column that barely varies, rounding could excuse anything.
        limit = min(limit, np.ptp(X[:, j]) / sizes[j] / 100)
        if ROUNDING < np.abs(gap).max() <= limit:
            X[:, j] -= gap * sizes[j]
