"""Estimate and test how much more counts vary than Poisson counts would."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from statlearn._core.arrays import FloatArray

#: Overdispersion is reported if it is significant at this level, and above this ratio.
_SIGNIFICANCE_LEVEL, _MIN_REPORTED_RATIO = 0.001, 1.1
#: Without a smooth, Pearson's estimate is used unless it is below this share of Fletcher's.
_MIN_PEARSON_SHARE = 0.8


class CountFit(NamedTuple):
    """Counts, their fitted means and weights, and the model's degrees of freedom."""

    y: FloatArray
    means: FloatArray
    weights: FloatArray
    df: float

    def estimate_dispersion(self, has_smooths: bool) -> float:
        """Return Fletcher's (2012) estimate, as `gam` does, or Pearson's, as `glm` does.

        Where the mean is near zero nearly every count is 0, which adds almost nothing to
        Pearson's statistic but a full degree of freedom. Fletcher's divisor corrects that.
        """
        pearson = self._compute_pearson_statistic() / (len(self.y) - self.df)
        divisor = max(1 + float(self._relative_residuals.mean()), 0.1)  # as in mgcv
        return (
            pearson / divisor
            if has_smooths or divisor < _MIN_PEARSON_SHARE
            else pearson
        )

    def detect_overdispersion(self) -> float | None:
        """Return the ratio of the variance to the mean, if it is clearly above 1.

        This is the score test of Dean (1992). Unlike Pearson's statistic, its terms have
        a variance of 2 however small the mean is.
        """
        # Weights on whole counts are frequencies; on rates, they are exposures.
        is_rate = (self.y % 1).any()
        frequencies = np.ones(len(self.y)) if is_rate else self.weights
        if (residual_df := frequencies.sum() - self.df) <= 0:
            return None
        statistic = self._compute_pearson_statistic()
        statistic -= frequencies @ self._relative_residuals
        ratio = float(statistic / residual_df)
        is_significant = chdtrc(residual_df, max(statistic, 0)) < _SIGNIFICANCE_LEVEL
        return ratio if is_significant and ratio > _MIN_REPORTED_RATIO else None

    def _compute_pearson_statistic(self) -> float:
        return float(self.weights @ ((self.y - self.means) * self._relative_residuals))

    @property
    def _relative_residuals(self) -> FloatArray:
        return self.y / (self.means + np.finfo(float).tiny) - 1
