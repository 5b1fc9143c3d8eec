"""Statistical learning: smoothers, classifiers and the tools to assess them.

Each name is imported when it is first used, so a program pays only for what it calls,
and `statlearn.textbook` needs nothing but NumPy. Type checkers read ``__init__.pyi``.
This file also runs in the browser, on Python 3.14, which has no ``lazy import``.
"""

from importlib import import_module
from typing import Any

# A literal, because the browser has no package metadata. A test compares it with
# pyproject.toml and CHANGELOG.md.
__version__ = "0.3.0"

_SUBMODULES = ("assessment", "datasets", "plots", "populations", "textbook")
_HOMES = {
    "AdditiveClassifier": "additive",
    "AdditiveRegressor": "additive",
    "KNNClassifier": "neighbors",
    "KNNRegressor": "neighbors",
    "LDA": "generative",
    "LeastSquares": "linear",
    "Loess": "loess",
    "LogisticRegression": "linear",
    "ModelSummary": "linear",
    "NaiveBayes": "generative",
    "QDA": "generative",
    "SmoothingSpline": "splines",
    "ThinPlateSpline": "splines",
    "anova": "linear",
    "bias_variance": "assessment",
    "compare": "assessment",
    "flexibility_curve": "assessment",
    "learning_curve": "assessment",
    "with_preprocessing": "preprocessing",
}
__all__ = [*_HOMES, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"statlearn.{name}")
    if name in _HOMES:
        return getattr(import_module(f"statlearn.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'statlearn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
