"""Predict many rows from a model that is a plane in the columns of X."""

import numpy as np

from statlearn._core.arrays import FloatArray, row_blocks


@np.errstate(invalid="ignore")
def rise_from(centre: FloatArray, slopes: FloatArray, X: FloatArray) -> FloatArray:
    """Return ``(X - centre) @ slopes``, without the copy of X that a design would make.

    Subtracting first keeps the digits of a column that lies far from zero.
    """
    blocks, rise = row_blocks(*X.shape), np.empty(len(X))
    # NumPy is slow to broadcast a short row, so the centre is laid out like a block.
    centres, offsets = np.empty_like(X[blocks[0]]), np.empty_like(X[blocks[0]])
    centres[:] = centre
    for rows in blocks:
        size = rows.stop - rows.start
        np.subtract(X[rows], centres[:size], out=offsets[:size])
        np.matmul(offsets[:size], slopes, out=rise[rows])
    return rise
