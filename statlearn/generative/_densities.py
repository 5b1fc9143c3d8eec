"""The densities that naive Bayes multiplies: Gaussian, categorical and histogram.

Each holds one feature's distribution in every class, and gives arrays of shape
(n_classes, n_values). ``density`` is the estimate itself. ``log_factor`` is what a
value adds to a class's log score: the log density, or 0 where the value is left out.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from statlearn._core.arrays import FloatArray, IntArray, row_blocks
from statlearn._core.identifiers import is_identifier, select_frequent_levels
from statlearn._core.limits import check_size
from statlearn._core.precision import ROUNDING, strays
from statlearn.generative._moments import ClassMoments, Membership
from statlearn.generative._sample import Sample


class Density(Protocol):
    """One feature's distribution in every class."""

    def density(self, values: Any) -> FloatArray:
        """Return the density or probability of each value in each class."""

    def log_factor(self, values: Any) -> FloatArray:
        """Return each value's contribution to each class's log score."""

    def estimates(self) -> tuple[FloatArray, Any]:
        """Return the estimates, with a row a class, and a label for each column."""


@dataclass(frozen=True)
class Gaussians:
    """Independent normal densities, for any number of columns at once."""

    means: FloatArray  # (n_classes, n_columns)
    variances: FloatArray  # the same shape; 0 in a constant column, which is left out

    @classmethod
    def fit(cls, moments: ClassMoments) -> Self:
        """Use each class's sample mean and variance, where it has them."""
        mean, variance = moments.overall()
        counts = np.maximum(moments.counts, 1)
        own = moments.squares / np.maximum(counts - 1, 1)
        # A class without spread is treated as if one more row had strayed by the
        # column's SD: the more rows agree, the narrower its density.
        variances = np.where(own > 0, own, variance / counts)
        return cls(np.where(moments.counts > 0, moments.means, mean), variances)

    @classmethod
    def constant(cls, value: float, n_classes: int) -> Self:
        """Return the densities of a column whose values, if any, are all equal."""
        return cls(np.full((n_classes, 1), value), np.zeros((n_classes, 1)))

    def column(self, j: int) -> Self:
        """Return the densities of one of the columns."""
        return type(self)(self.means[:, [j]], self.variances[:, [j]])

    def density(self, values: FloatArray) -> FloatArray:
        """Return one column's densities; a constant has probability 1 at its value."""
        if not self.variances.any():
            return np.isclose(values, self.means, rtol=ROUNDING, atol=0).astype(float)
        return np.exp(self.log_factor(values))

    def log_factor(self, values: FloatArray) -> FloatArray:
        """Return the sum over the columns of the log densities."""
        X = values.reshape(len(values), -1)
        varies = self.variances.all(axis=0)
        means, variances = self.means[:, varies], self.variances[:, varies]
        log_heights, curvatures = -0.5 * np.log(2 * np.pi * variances), -0.5 / variances
        columns = slice(None) if varies.all() else varies

        scores = np.empty((len(means), len(X)))
        for rows in row_blocks(*X.shape):
            block = X[rows, columns].T
            missing = np.isnan(block)
            has_gaps = missing.any()
            heights = log_heights @ ~missing if has_gaps else log_heights.sum(axis=1)
            for k, mean in enumerate(means):
                squares = block - mean[:, None]
                np.square(squares, out=squares)
                if has_gaps:
                    np.fmax(squares, 0, out=squares)  # turns NaN into 0
                scores[k, rows] = heights[k] + curvatures[k] @ squares
        return scores

    def estimates(self) -> tuple[FloatArray, Any]:
        """Return one column's mean and standard deviation."""
        return np.hstack([self.means, np.sqrt(self.variances)]), ["mean", "sd"]


@dataclass(frozen=True)
class Categorical:
    """The probability of each level. Values are positions among ``levels``, or -1.

    If ``is_pooled``, the last level stands for all those that aren't listed.
    """

    levels: list[Any]
    probabilities: FloatArray  # (n_classes, n_levels)
    is_pooled: bool = False

    @classmethod
    def fit(
        cls,
        codes: IntArray,
        levels: list[Any],
        name: Any,
        members: Membership,
        n_classes: int,
        alpha: float,
        *,
        identifier_advice: str | None,
    ) -> Self:
        """Count the levels in each class.

        With an ``identifier_advice`` to warn with, an identifier's rare levels are pooled.
        """
        advice = f"Drop the column {name!r}, or group its rare levels."
        check_size(advice, copies=10, levels=len(levels), classes=n_classes)
        # One bincount fills the whole table; the gaps land in a first row of their own.
        cells = np.multiply(codes, n_classes, dtype=np.intp)
        cells += members.codes
        cells += n_classes
        tally = np.bincount(
            cells, members.counts, minlength=(len(levels) + 1) * n_classes
        )
        counts = tally.reshape(-1, n_classes)[1:].T
        sizes = np.ceil(counts.sum(axis=0)).astype(
            np.intp
        )  # Weights may be fractional.
        if identifier_advice is None or not is_identifier(sizes):
            seen = np.flatnonzero(sizes)
            return cls([levels[i] for i in seen], _smoothed(counts[:, seen], alpha))
        retained = select_frequent_levels(sizes, name, identifier_advice)
        pooled = np.delete(counts, retained, axis=1).sum(axis=1)
        counts = np.column_stack([counts[:, retained], pooled])
        levels = [*(levels[i] for i in retained), "(other)"]
        return cls(levels, _smoothed(counts, alpha), is_pooled=True)

    def density(self, values: IntArray) -> FloatArray:
        """Return the probabilities; an unseen level has 0."""
        return _with_zeros(self.probabilities).take(values, axis=1)

    def log_factor(self, values: IntArray) -> FloatArray:
        """Return the log probabilities, leaving out gaps and unseen levels."""
        return self._log_probabilities.take(values, axis=1)

    @cached_property
    def _log_probabilities(self) -> FloatArray:
        return _with_zeros(_log(self.probabilities))

    def estimates(self) -> tuple[FloatArray, Any]:
        """Return the probability of each level."""
        return self.probabilities, self.levels


@dataclass(frozen=True)
class Histogram:
    """The share of each class in each bin, divided by the bin's width."""

    edges: FloatArray  # (n_bins + 1,), shared by the classes
    heights: FloatArray  # (n_classes, n_bins)

    @classmethod
    def fit(
        cls, samples: list[Sample], bins: int | FloatArray | None, alpha: float
    ) -> Self:
        """Count each class's sorted values in ``bins``: edges, a number or None."""
        edges = bins if isinstance(bins, np.ndarray) else _choose_edges(samples, bins)
        cuts = np.concatenate([[-np.inf], edges[1:-1], [np.inf]])
        counts = np.diff([s.count_before(s.values.searchsorted(cuts)) for s in samples])
        return cls(edges, _smoothed(counts, alpha) / np.diff(edges))

    def density(self, values: FloatArray) -> FloatArray:
        """Return the heights; outside the bins they are 0."""
        inside = (self.edges[0] <= values) & (values <= self.edges[-1])
        bins = np.where(inside, self._nearest_bin(values), -1)
        return _with_zeros(self.heights).take(bins, axis=1)

    def log_factor(self, values: FloatArray) -> FloatArray:
        """Return the log heights; a value outside the bins counts in the nearest."""
        bins = np.where(np.isnan(values), -1, self._nearest_bin(values))
        log_heights = _log(self.heights)
        log_heights[:, ~self.heights.any(axis=0)] = 0  # like an unseen level
        return _with_zeros(log_heights).take(bins, axis=1)

    def estimates(self) -> tuple[FloatArray, Any]:
        """Return the height of each bin."""
        return self.heights, pd.IntervalIndex.from_breaks(self.edges, closed="left")

    def _nearest_bin(self, values: FloatArray) -> IntArray:
        return self.edges[1:-1].searchsorted(values, side="right")


def _choose_edges(samples: list[Sample], n_bins: int | None) -> FloatArray:
    """Return bins that hold about equal shares of the data and never split a tie.

    Such bins are narrow where the data are dense, whatever the skew. Every class has
    the same say in them, so a rare class out in a tail gets bins of its own.
    """
    distinct = np.unique(np.concatenate([sample.values for sample in samples]))
    # A class of a few rows has no shape to resolve, and would cost the others bins.
    enough = min(5, max(sample.size for sample in samples))
    samples = [sample for sample in samples if sample.size >= enough]
    if n_bins is None:
        # The Rice rule, for a class of typical size.
        typical_size = np.exp(np.mean(np.log([sample.size for sample in samples])))
        n_bins = max(round(2 * typical_size ** (1 / 3)), len(samples))

    # A boundary can lie in each gap between values. It is just short of half-way, so
    # that rounding never decides the bin of a value that is exactly half-way.
    gaps = np.diff(distinct)
    boundaries = distinct[:-1] + 0.4999 * gaps
    if len(distinct) > n_bins:
        # Each class is represented by the same number of its quantiles, 8 for each bin.
        shares = (np.arange(8 * n_bins) + 0.5) / (8 * n_bins)
        mixture = np.sort([s.at(shares * s.size) for s in samples], axis=None)
        step = len(mixture) // n_bins
        below, above = mixture[step - 1 : -1 : step], mixture[step::step]
        lower, upper = distinct.searchsorted([below, above])
        # A value that spans two cuts gets a bin to itself.
        spanning = lower[:-1][lower[:-1] == lower[1:]]
        cuts = np.concatenate([(lower + upper) // 2, spanning - 1])
        boundaries = boundaries[cuts[(cuts >= 0) & (cuts < len(boundaries))]]

    # Stray values get bins of their own, or they would flatten the outermost ones.
    ends = np.array([distinct[[0, -1]], distinct[~strays(distinct)][[0, -1]]])
    return np.union1d(boundaries, ends + np.median(gaps) * np.array([-0.5, 0.5]))


def _smoothed(counts: IntArray | FloatArray, alpha: float) -> FloatArray:
    """Turn counts into probabilities; a class with none takes everyone's counts."""
    counts = np.where(counts.any(axis=1, keepdims=True), counts, counts.sum(axis=0))
    return (counts + alpha) / (counts + alpha).sum(axis=1, keepdims=True)


def _log(probabilities: FloatArray) -> FloatArray:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def _with_zeros(table: FloatArray) -> FloatArray:
    """Add a last column of zeros, for the position -1 to look up."""
    return np.hstack([table, np.zeros((len(table), 1))])
