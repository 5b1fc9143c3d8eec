"""Metric how well any model predicts, and why."""

from statlearn.assessment._fitting import FitError
from statlearn.assessment.comparison import compare
from statlearn.assessment.decomposition import bias_variance
from statlearn.assessment.flexibility import flexibility_curve
from statlearn.assessment.learning import learning_curve
from statlearn.assessment.results import (
    BiasVariance,
    Comparison,
    FlexibilityCurve,
    LearningCurve,
    RepeatedFits,
)
from statlearn.assessment.sampling import repeated_fits

__all__ = [
    "BiasVariance",
    "Comparison",
    "FitError",
    "FlexibilityCurve",
    "LearningCurve",
    "RepeatedFits",
    "bias_variance",
    "compare",
    "flexibility_curve",
    "learning_curve",
    "repeated_fits",
]
