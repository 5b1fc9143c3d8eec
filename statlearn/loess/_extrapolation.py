"""Fall back to a local line wherever the data are too far away to support the surface.

The share of the line depends on variances only, so the prediction is still linear in y,
and its standard error is exact.
"""

from dataclasses import dataclass, replace

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray
from statlearn.loess._interpolated import InterpolatedSurface
from statlearn.loess._local import LocalRegression
from statlearn.loess._surfaces import DirectSurface, Operator

#: The variance, over the noise's, beyond which the fallback gets a share. A direct fit
#: at a training row never exceeds 1.
MAX_VARIANCE = 1.0
#: The same for a given span. R's surface can exceed 2 among ordinary rows.
MAX_COMPATIBLE_VARIANCE = 4.0


@dataclass(frozen=True)
class GuardedSurface:
    """An interpolated surface, mixed with its fallback beyond the data."""

    surface: InterpolatedSurface
    #: The same surface without robustness weights, which gives the standard errors.
    linear_surface: InterpolatedSurface
    max_variance: float

    def predict(self, queries: FloatArray) -> FloatArray:
        """Return the fit at each query."""
        fit, (mixed, shares) = self.surface.predict(queries), self._find_mixed(queries)
        if len(mixed):
            fallback = _build_fallback(self.surface.local).predict(queries[mixed])
            fit[mixed] = (1 - shares) * fit[mixed] + shares * fallback
        return fit

    def unit_variance(self, queries: FloatArray) -> FloatArray:
        """Return the variance of the fit at each query, if sigma were 1."""
        surface = self.linear_surface
        variance = surface.unit_variance(queries)
        if len(mixed := self._find_mixed(queries)[0]):
            variance[mixed] = surface.compute_variance(
                queries[mixed], self._build_operator
            )
        return variance

    def _build_operator(self, queries: FloatArray) -> Operator:
        mixed, mixed_shares = self._find_mixed(queries)
        shares = np.zeros((len(queries), 1))
        shares[mixed, 0] = mixed_shares
        blend = self.linear_surface.build_operator(queries)
        fallback = _build_fallback(self.linear_surface.local).build_operator(queries)
        return lambda *rows: (1 - shares) * blend(*rows) + shares * fallback(*rows)

    def _find_mixed(self, queries: FloatArray) -> tuple[IntArray, FloatArray]:
        """Return the queries at which the fallback has a share, and those shares."""
        limit = self.max_variance * self.linear_surface.mean_noise_variance
        rows = np.flatnonzero(self.surface.find_uncertain(queries, np.sqrt(limit)))
        if not len(rows):
            return rows, np.empty(0)
        variance = self.surface.unit_variance(queries[rows])
        return rows[variance > limit], 1 - limit / variance[variance > limit]


def _build_fallback(local: LocalRegression) -> DirectSurface:
    return DirectSurface(replace(local, degree=min(local.degree, 1)))
