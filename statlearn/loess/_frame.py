"""The coordinates in which loess measures distances and builds its tree."""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

from statlearn._core.arrays import FloatArray
from statlearn._core.precision import EPSILON


@dataclass(frozen=True)
class Frame:
    """Each predictor's origin and unit."""

    origin: FloatArray
    unit: FloatArray

    @classmethod
    def of(cls, columns: FloatArray, standardize: bool) -> Self:
        """Centre several predictors, given as rows, and perhaps scale them."""
        ordered = np.sort(columns)
        unit = _trimmed_sd(ordered) if standardize else np.ones(1)
        return cls(ordered[:, columns.shape[1] // 2].copy(), unit)

    def points(self, columns: FloatArray) -> FloatArray:
        """Return (n_rows, n_predictors) from predictors that are given as rows."""
        scaled = columns - self.origin[:, None]
        scaled /= self.unit[:, None]
        return scaled.T

    def rounding(self, points: FloatArray) -> float:
        """Return the difference between two coordinates that rounding can explain."""
        largest = np.abs([points.min(axis=0), points.max(axis=0)])
        return 4 * EPSILON * float((largest + abs(self.origin / self.unit)).max())


def _trimmed_sd(ordered: FloatArray) -> FloatArray:
    """Return each sorted row's SD without its outer tenths, unless that leaves none."""
    trim = ceil(0.1 * ordered.shape[1])
    sds = []
    for row in ordered:
        kept = row[trim:-trim] if row[trim] < row[-trim - 1] else row
        # Squares of values in extreme units would overflow or vanish.
        width = kept[-1] - kept[0]
        sds.append(width * ((kept - kept[0]) / width).std(ddof=1))
    return np.array(sds)
