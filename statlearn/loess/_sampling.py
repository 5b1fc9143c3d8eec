"""Estimate a sum over many rows from a sample of them."""

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray


def sample_rows(
    sizes: FloatArray, sample_size: int, *, is_sorted: bool = False
) -> tuple[IntArray, FloatArray]:
    """Return a systematic sample, half uniform and half in proportion to ``sizes``.

    The second array has the number of rows that each sampled row stands for. Unless the
    rows are sorted already, they are sorted by size, so that their order has no effect.
    """
    if len(sizes) <= sample_size:
        return np.arange(len(sizes)), np.ones(len(sizes))
    order = np.arange(len(sizes)) if is_sorted else sizes.argsort()
    shares = sizes[order] + (sizes.mean() or 1)
    step = shares.sum() / sample_size
    chosen = shares.cumsum().searchsorted(step * (np.arange(sample_size) + 0.5))
    return order[chosen], step / shares[chosen]
