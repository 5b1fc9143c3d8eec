"""Warn when a smooth is evaluated far outside the range of its training rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from statlearn._core.arrays import FloatArray
from statlearn._core.messages import warn_caller


class ExtrapolationWarning(UserWarning):
    """A smooth was evaluated more than the training range's width outside that range."""


@dataclass(frozen=True)
class TrainingRange:
    """The minimum and maximum of one predictor over the training rows."""

    name: Any
    minimum: float
    maximum: float

    @classmethod
    def from_values(cls, name: Any, values: FloatArray) -> Self:
        """Record the range of a predictor's training values."""
        return cls(name, float(values.min()), float(values.max()))

    def warn_of_extrapolation(self, values: FloatArray) -> None:
        """Warn if any value lies more than the range's width outside the range."""
        width = self.maximum - self.minimum
        lower, upper = self.minimum - width, self.maximum + width
        # A constant predictor is not in the fit, so nothing is extrapolated.
        if width == 0 or (lower <= values.min() and values.max() <= upper):
            return
        distant = values[(values < lower) | (values > upper)]
        farthest = distant[np.abs(distant - self.minimum - width / 2).argmax()]
        warn_caller(
            f"Extrapolation: {self.name!r} was {self.minimum:g} to {self.maximum:g} in "
            f"training, but is more than that range's width outside it in {len(distant):,} "
            f"of {len(values):,} rows, as far as {farthest:g}. The data don't support a "
            "smooth's prediction there; check the column's units.",
            ExtrapolationWarning,
        )
