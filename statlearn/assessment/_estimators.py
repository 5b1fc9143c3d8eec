"""Clone, seed and take apart scikit-learn estimators."""

from copy import copy
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from statlearn.preprocessing import TablePipeline


def is_from_sklearn(item: Any) -> bool:
    """Return whether scikit-learn defines this function, or this object's class."""
    return str(getattr(item, "__module__", "")).startswith("sklearn.")


def clone_with_value(model: BaseEstimator, param: str | None, value: Any) -> Any:
    """Return an unfitted copy of the model, with ``param`` (if any) set to ``value``."""
    if param is None:
        return clone(model)
    return clone(model).set_params(**{param: clone(value, safe=False)})


def seed_estimator(estimator: BaseEstimator, seed: int) -> Any:
    """Set every ``random_state=None``, so that no fit depends on where it runs."""
    changes: dict[str, Any] = {}
    for name, value in estimator.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            # The seeds differ, or the members of an ensemble would be identical.
            changes[name] = (seed + len(changes)) % 2**32
        elif hasattr(value, "get_n_splits"):
            changes[name] = seed_splitter(value, seed)
    return estimator.set_params(**changes) if changes else estimator


def seed_splitter(splitter: Any, seed: int) -> Any:
    """Return the splitter, or a seeded copy if it has ``random_state=None``."""
    if getattr(splitter, "random_state", seed) is None:
        splitter = copy(splitter)
        splitter.random_state = seed
    return splitter


def split_pipeline(estimator: BaseEstimator) -> tuple[Pipeline | None, Any, str]:
    """Return a Pipeline's transformers, its last step, and that step's param prefix."""
    steps, prefix = [], ""
    # A subclass with its own fit, such as one that resamples rows, can't be split.
    while getattr(type(estimator), "fit", None) in (Pipeline.fit, TablePipeline.fit):
        *earlier, (name, estimator) = estimator.steps
        steps += [(prefix.replace("__", ".") + key, step) for key, step in earlier]
        prefix += f"{name}__"
    steps = [(key, step) for key, step in steps if step not in (None, "passthrough")]
    return Pipeline(steps) if steps else None, estimator, prefix


def get_last_step(estimator: BaseEstimator) -> tuple[Any, str]:
    """Return the model at the end of any Pipeline, and the prefix of its parameters."""
    if not isinstance(estimator, Pipeline):
        return estimator, ""
    name, step = estimator.steps[-1]
    model, prefix = get_last_step(step)
    return model, f"{name}__{prefix}"
