"""The validated candidates: an estimator, and the values of one of its parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import batched, islice
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline

from statlearn.assessment._estimators import get_last_step, split_pipeline
from statlearn.assessment._paths import has_path

MAX_VALUES = 100_000


@dataclass(frozen=True)
class Sweep:
    """An estimator and the values to try for one of its parameters, if any.

    ``param`` is the name that ``estimator.set_params`` takes. Without one, ``values``
    is ``(None,)`` and the estimator is fitted as it is.
    """

    name: str
    estimator: BaseEstimator
    param: str | None
    values: tuple[Any, ...]
    #: A baseline may lack a score, as a constant has no correlation with anything.
    is_baseline: bool = False

    @classmethod
    def from_input(
        cls,
        estimator: BaseEstimator,
        param: str | None = None,
        values: Iterable[Any] | None = None,
        name: str | None = None,
    ) -> Sweep:
        """Validate ``estimator``, ``param`` and ``values``."""
        estimator = clone(estimator)
        model, prefix = get_last_step(estimator)
        swaps_model = f"{param}__" == prefix
        name = name or type(estimator if swaps_model else model).__name__
        if not hasattr(estimator, "predict"):
            raise ValueError(f"{name} has no predict method, so it cannot be scored.")
        if param is None and values is None:
            return cls(name, estimator, None, (None,))
        if param is None or values is None:
            raise ValueError("param and values go together: give both, or neither.")
        if not isinstance(param, str):
            raise ValueError(
                f"param must be the name of one parameter, as a string; got {param!r}. "
                "To vary several, pass compare a dict with a model for each combination."
            )
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise ValueError(f"values must be a list, such as [{values!r}].")
        values = list(islice(values, MAX_VALUES + 1))
        if len(values) > MAX_VALUES:
            raise ValueError(f"values may list at most {MAX_VALUES:,} values.")
        # NumPy scalars become Python's, which every estimator accepts.
        values = tuple(v.item() if isinstance(v, np.generic) else v for v in values)
        if not values:
            raise ValueError(f"values is empty; give at least one value of {param}.")
        known = estimator.get_params()
        for full_name in (param, f"{prefix}{param}"):
            if full_name in known:
                return cls(name, estimator, full_name, values)
        raise ValueError(
            f"{name} has no parameter {param!r}. Choose from: {', '.join(known)}."
        )

    @property
    def is_classifier(self) -> bool:
        return is_classifier(self.estimator)

    def split_estimator(self) -> tuple[Pipeline | None, BaseEstimator, str | None]:
        """Return the transformers that all values share, the rest, and its ``param``."""
        transformers, model, prefix = split_pipeline(self.estimator)
        if self.param is None:
            return transformers, model, None
        # The pipeline of with_preprocessing checks its model's terms in its own fit.
        if self.param.startswith(prefix) and not self.param.endswith("__terms"):
            return transformers, model, self.param.removeprefix(prefix)
        return None, self.estimator, self.param

    def split_values(self, size: int = 1) -> list[Sweep]:
        """Return a sweep for each batch of ``size`` values."""
        return [
            replace(self, values=v) for v in batched(self.values, size, strict=False)
        ]

    def partition_values(self, n_parts: int) -> list[Sweep]:
        """Return sweeps that can be fitted separately without repeating work.

        Shared transformers are refitted only as often as it takes to get ``n_parts``.
        """
        transformers, model, param = self.split_estimator()
        if has_path(model, param):
            return [self]
        return self.split_values(-(-len(self.values) // n_parts) if transformers else 1)


def validate_estimators(estimators: Any) -> list[Sweep]:
    """Return a sweep for each named model; they must all be of one kind."""
    if not isinstance(estimators, Mapping) or not estimators:
        raise ValueError(
            "estimators must be a dict of names and models, such as {'LDA': sl.LDA()}."
        )
    sweeps = [
        Sweep.from_input(model, name=str(name)) for name, model in estimators.items()
    ]
    classifiers = [sweep.name for sweep in sweeps if sweep.is_classifier]
    regressors = [sweep.name for sweep in sweeps if not sweep.is_classifier]
    if classifiers and regressors:
        raise ValueError(
            f"Classifiers {classifiers} and regressors {regressors} have no error in "
            "common; compare one kind at a time."
        )
    return sweeps
