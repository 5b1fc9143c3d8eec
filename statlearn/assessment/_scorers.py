"""Apply scikit-learn's scorers, for which higher is better, to recorded predictions."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import ClassifierTags, Tags

from statlearn._core.arrays import FloatArray
from statlearn.assessment._data import Data, find_classes
from statlearn.assessment._estimators import is_from_sklearn
from statlearn.assessment._metrics import Metric
from statlearn.assessment._predictions import Predictions


def as_scorers(scoring: Any, classes: NDArray[Any] | None) -> list[Metric]:
    """Interpret ``scoring``: a name, a scorer, or a list or dict of them."""
    if scoring is None:
        return []
    if not isinstance(scoring, Mapping):
        listed = scoring if isinstance(scoring, list | tuple | set) else [scoring]
        names = [
            s if isinstance(s, str) else getattr(s, "__name__", "score") for s in listed
        ]
        scoring = dict(zip((n.strip("<>") for n in names), listed, strict=True))
        if len(scoring) < len(listed):
            raise ValueError(
                "Two scorers have one name; give scoring as a dict by name."
            )
    return [_as_scorer(name, scorer, classes) for name, scorer in scoring.items()]


def _as_scorer(name: str, scorer: Any, classes: NDArray[Any] | None) -> Metric:
    if is_from_sklearn(scorer) and hasattr(scorer, "__name__"):
        raise ValueError(f"{name} is a metric; for scoring, wrap it in make_scorer.")
    if isinstance(scorer, str) and scorer not in get_scorer_names():
        nearest = get_close_matches(scorer, get_scorer_names(), cutoff=0)
        raise ValueError(
            f"There is no scorer {scorer!r}; the nearest are {nearest}. "
            "sklearn.metrics.get_scorer_names() lists them all."
        )
    if not callable(scorer := get_scorer(scorer)):
        raise ValueError(f"scoring must be names or scorers; got {scorer!r}.")
    # Only make_scorer's scorers are known to need nothing but predictions.
    needs_model = type(scorer) is not type(get_scorer("r2"))
    return Metric(name, partial(_apply_scorer, name, scorer, classes), needs_model)


def _apply_scorer(
    name: str, scorer: Any, classes: Any, data: Data, predictions: Predictions
) -> FloatArray:
    models = [predictions.model]
    if predictions.model is None:
        indices = range(len(predictions.df))
        models = [_RecordedModel(predictions, i, data.X, classes) for i in indices]
    try:
        scores = np.array([[float(scorer(model, data.X, data.y))] for model in models])
    except (AttributeError, ValueError, UndefinedMetricWarning) as error:
        if advice := _suggest_fix(name, error, classes, data, predictions):
            raise ValueError(f"{advice} The scorer raised: {error}") from error
        raise
    if np.isnan(scores).any() and (
        advice := _describe_absent_classes(name, classes, data)
    ):
        raise ValueError(advice)
    return scores


def _suggest_fix(
    name: str, error: Exception, classes: Any, data: Data, predictions: Predictions
) -> str | None:
    """Return advice for a scorer's failure, if its input has a likely cause."""
    if isinstance(error, AttributeError):
        if classes is not None and "predict_proba" not in predictions.by_method:
            return f"If {name} needs probabilities, use a model with predict_proba."
        if predictions.pooled_model_class is not None:
            return (
                "With cv='loo', a scorer gets the pooled predictions for X, not a fitted "
                "model. Use a scorer of predictions, such as scoring='r2', or k-fold "
                "splits, such as cv=10."
            )
    elif advice := _describe_absent_classes(name, classes, data):
        return advice
    elif classes is not None and len(classes) == 2 and 1 not in classes.tolist():
        return (
            f"{name} may need a positive class. Pass y == {classes.tolist()[-1]!r} as "
            "y, or give make_scorer a pos_label."
        )
    return None


def _describe_absent_classes(name: str, classes: Any, data: Data) -> str | None:
    if classes is None or len(present := find_classes(data)) == len(classes):
        return None
    return (
        f"{name} is not defined for rows that hold only {present.tolist()} of the "
        "classes. Use fewer folds, or stratified ones."
    )


class _RecordedModel(BaseEstimator):
    """A substitute for a fitted model, which returns its recorded predictions for X."""

    def __init__(
        self, predictions: Predictions, index: int, X: Any, classes: Any
    ) -> None:
        self.predictions, self.index = predictions, index
        self.X, self.classes = X, classes
        if classes is not None:
            self.classes_ = classes
        for method in predictions.by_method:
            recorded_method: Any = partial(self._get_results, method)
            recorded_method.__name__ = method
            setattr(self, method, recorded_method)

    def _get_results(self, method: str, X: Any) -> NDArray[Any]:
        if X is not self.X and not _to_frame(X).equals(_to_frame(self.X)):
            raise AttributeError(f"{method} was called on rows other than X.")
        return self.predictions.by_method[method][self.index]

    def score(self, X: Any, y: Any) -> float:
        """Apply the model's own ``score`` method to the recorded predictions."""
        model_class = self.predictions.pooled_model_class
        # These classes only wrap the mixin's method, in a way that needs an instance.
        if model_class.__module__.startswith(("statlearn.", "sklearn.dummy")):
            model_class = RegressorMixin if self.classes is None else ClassifierMixin
        return float(model_class.score(self, X, y))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.classes is None else "classifier"
        tags.classifier_tags = None if self.classes is None else ClassifierTags()
        return tags


def _to_frame(X: Any) -> pd.DataFrame:
    return pd.DataFrame(np.asarray(X))
