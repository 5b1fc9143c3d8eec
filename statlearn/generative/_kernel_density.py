"""Gaussian kernel density estimates of one feature, in time linear in the rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from statlearn._core.arrays import FloatArray
from statlearn._core.limits import MAX_NUMBERS
from statlearn.generative._sample import Sample

_STEPS = 16  # grid points in a bandwidth, which keeps errors below 0.1% of the peak
_RADIUS = 7 * _STEPS  # grid points from a kernel's centre to where it is cut off
_KERNEL = np.exp(-0.5 * (np.arange(-_RADIUS, _RADIUS + 1) / _STEPS) ** 2)
_KERNEL /= np.sqrt(2 * np.pi)
_MAX_GRID = MAX_NUMBERS // 10
#: The middle 96% of a normal sample spans 3 interquartile ranges; of a long tail, more.
LONG_TAIL = 4.5


@dataclass(frozen=True)
class _GriddedDensity:
    """One class's density, tabulated on an even grid with its empty stretches cut out.

    The values fall into runs that are too far apart for their kernels to meet. Each run
    has its own piece of grid, so a stray value costs the others no resolution.
    """

    step: float
    borders: FloatArray  # (n_runs - 1,), half-way between neighbouring runs
    starts: FloatArray  # (n_runs,), a grid point just below each run
    offsets: FloatArray  # (n_runs + 1,), where each run's piece begins
    heights: FloatArray

    @classmethod
    def fit(cls, sample: Sample, bandwidth: float, name: Any) -> Self:
        values, step, margin = sample.values, bandwidth / _STEPS, _RADIUS + 2
        last = np.flatnonzero(np.diff(values) > 2 * margin * step)
        bounds = np.concatenate([[0], last + 1, [len(values)]])
        # The grid is offset from the values, so that the model stores none of them.
        starts, ends = values[bounds[:-1]] - step / 2, values[bounds[1:] - 1]
        lengths = np.ceil((ends - starts) / step) + 2 * margin + 1
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        if offsets[-1] > _MAX_GRID:
            raise ValueError(
                f"A bandwidth of {bandwidth:g} is too narrow for column {name!r}: its "
                f"grid would exceed {_MAX_GRID:,} points. Use a larger bandwidth."
            )

        # Each value is split between the two nearest grid points. One convolution then
        # replaces a sum over all rows; unlike an FFT, it stays accurate in the tails.
        sizes, n_points = np.diff(bounds), int(offsets[-1])
        positions = (values - starts.repeat(sizes)) / step
        positions += (offsets[:-1] + margin).repeat(sizes)
        # The positions are sorted, so those between two grid points form a slice.
        cuts = positions.searchsorted(np.arange(n_points + 1.0))
        masses = np.diff(sample.count_before(cuts)).astype(float)
        left = np.flatnonzero(np.diff(cuts))
        if sample.counts is not None:
            positions *= sample.counts
        to_right = np.add.reduceat(positions, cuts[left]) - left * masses[left]
        masses[left] -= to_right
        masses[left + 1] += to_right
        heights = np.convolve(masses, _KERNEL, "same") / (sample.size * bandwidth)
        return cls(step, ends[:-1] / 2 + starts[1:] / 2, starts, offsets, heights)

    def __call__(self, values: FloatArray) -> FloatArray:
        """Interpolate the grid; a missing value gets 0."""
        run = self.borders.searchsorted(values) if len(self.borders) else 0
        first, last = self.offsets[run], self.offsets[run + 1] - 1
        positions = (values - self.starts[run]) / self.step + (first + _RADIUS + 2)
        positions = np.fmin(np.fmax(positions, first), last)
        left = positions.astype(np.intp)
        below = self.heights.take(left)
        above = self.heights.take(left + 1, mode="clip")
        return below + (positions - left) * (above - below)


@dataclass(frozen=True)
class _Scale:
    """The scale on which a column is smoothed: its own, or asinh((x - centre) / unit).

    No single bandwidth suits a long-tailed column: it blurs the peak and leaves holes in
    the tail. The asinh is linear near the centre and logarithmic far from it, so on that
    scale the kernels widen along the tails.
    """

    centre: float = 0.0
    unit: float | None = None

    @classmethod
    def choose(cls, samples: list[Sample]) -> Self:
        """Keep the column's own scale unless its tails are much longer than a normal's."""
        step = sum(s.size for s in samples) // 2000 + 1
        thinned = [
            s.at(np.arange(min(step, s.size) // 2, s.size, step)) for s in samples
        ]
        distinct = np.unique(np.concatenate(thinned))
        low, lower, upper, high = Sample(distinct).quantiles(0.02, 0.25, 0.75, 0.98)
        if high - low <= LONG_TAIL * (upper - lower):
            return cls()
        # The scale is linear over the narrowest tenth of the values, around their peak.
        tenth = max(len(distinct) // 10, 1)
        widths = distinct[tenth:] - distinct[:-tenth]
        peak = np.argmax(widths <= widths.min() * (1 + 1e-6))
        return cls(distinct[peak] + widths[peak] / 2, widths[peak] / 2)

    def __call__(self, values: FloatArray) -> FloatArray:
        if self.unit is None:
            return values
        return np.arcsinh((values - self.centre) / self.unit)

    def slope(self, values: FloatArray) -> FloatArray | float:
        """Return the derivative, which turns a density on this scale into one of x."""
        return (
            1.0 if self.unit is None else 1 / np.hypot(values - self.centre, self.unit)
        )


@dataclass(frozen=True)
class KernelDensity:
    """A Gaussian kernel density estimate for each class."""

    scale: _Scale
    bandwidths: FloatArray
    grids: list[_GriddedDensity]
    n_rows: float
    floor: float

    @classmethod
    def fit(cls, samples: list[Sample], bandwidth: float | None, name: Any) -> Self:
        """Smooth each class's sorted values; a class with none takes everyone's."""
        samples = [s if s.size else Sample.pooled(samples) for s in samples]
        scale = _Scale()
        if bandwidth is None:
            scale = _Scale.choose(samples)
            samples = [replace(s, values=scale(s.values)) for s in samples]
            bandwidths = _choose_bandwidths(samples)
        else:
            bandwidths = np.full(len(samples), bandwidth)
        pairs = list(zip(samples, bandwidths, strict=True))
        grids = [_GriddedDensity.fit(sample, h, name) for sample, h in pairs]
        # What a lone value gives six bandwidths away. Classes share this floor, so a
        # value far from all of them favours none.
        floor = _KERNEL[_RADIUS + 6 * _STEPS] / max(s.size * h for s, h in pairs)
        return cls(scale, bandwidths, grids, sum(s.size for s in samples), floor)

    def density(self, values: FloatArray) -> FloatArray:
        """Return the density of each value in each class."""
        return self._on_scale(values) * self.scale.slope(values)

    def log_factor(self, values: FloatArray) -> FloatArray:
        """Return the log densities, leaving out gaps."""
        heights = self._on_scale(values)
        # n rows can't show that a value is over n times rarer in one class than in
        # another. Without this cap, a chance hole in a tail would overrule every other
        # feature.
        floor = np.maximum(heights.max(axis=0) / self.n_rows, self.floor)
        factors = np.log(np.maximum(heights, floor))
        factors += np.log(self.scale.slope(values))
        factors[:, np.isnan(values)] = 0
        return factors

    def estimates(self) -> tuple[FloatArray, Any]:
        """Return the bandwidths, and the scale if it isn't the column's own."""
        if self.scale.unit is None:
            return self.bandwidths[:, None], ["bandwidth"]
        rows = [[h, self.scale.centre, self.scale.unit] for h in self.bandwidths]
        return np.array(rows), ["bandwidth", "asinh centre", "asinh unit"]

    def _on_scale(self, values: FloatArray) -> FloatArray:
        rescaled = self.scale(values)
        return np.array([grid(rescaled) for grid in self.grids])


def _choose_bandwidths(samples: list[Sample]) -> FloatArray:
    bandwidths = np.array([_silverman(sample) for sample in samples])
    if not bandwidths.any():
        return np.full(len(samples), _silverman(Sample.pooled(samples)))
    # A much repeated value is a spike whose height depends on the bandwidth, so the
    # classes can be compared there only if they share one.
    borrows = (bandwidths == 0) | any(map(_has_spike, samples))
    return np.where(borrows, np.median(bandwidths[bandwidths > 0]), bandwidths)


def _silverman(sample: Sample) -> float:
    """Return Silverman's rule of thumb; 0 if the values are all equal."""
    if sample.values[0] == sample.values[-1]:
        return 0.0
    lower, median, upper = sample.quantiles(0.25, 0.5, 0.75)
    if not (spread := upper - lower):  # Most are tied, so see how far off the rest are.
        rest = sample.without(median)
        (spread,) = Sample.of(np.abs(rest.values - median), rest.counts).quantiles(0.5)
    with np.errstate(over="ignore"):
        sd = spread * replace(sample, values=(sample.values - median) / spread).sd()
    return 0.9 * min(sd, spread / 1.34) * sample.size**-0.2


def _has_spike(sample: Sample) -> bool:
    """Say whether some value is repeated often enough to outweigh its neighbours."""
    # A kernel of Silverman's width spans about n^0.8 rows.
    return sample.has_tie_above(int(sample.size**0.8 / 2) + 1)
