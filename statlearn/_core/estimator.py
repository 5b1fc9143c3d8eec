"""What every estimator does, whatever its method."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from statlearn._core.inputs import check_row_alignment
from statlearn._core.responses import check_labels, check_weights


def all_or_nothing[Fit: Callable[..., Any]](fit: Fit) -> Fit:
    """Make a ``fit`` that fails leave the model unfitted, not half old and half new.

    Keeping the old fit would not do: a Pipeline's earlier steps may have been refitted.
    """

    @wraps(fit)
    def guarded(estimator: BaseEstimator, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return fit(estimator, *args, **kwargs)
        except BaseException:
            # Without its public results, a model counts as not fitted.
            for name in [name for name in vars(estimator) if name.endswith("_")]:
                delattr(estimator, name)
            raise

    return cast(Fit, guarded)


class PicklesWithoutCaches:
    """Leave out of a pickle whatever a `cached_property` can work out again."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }


class AlignedRegressorMixin(RegressorMixin):
    """Gives a regressor a `score` that refuses inputs in different row orders."""

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return $R^2$: one minus the squared error, as a share of that of y's mean.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            Where to predict.
        y : array-like of shape (n_rows,)
            The true responses.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts.

        Returns
        -------
        float
            It is 1 for perfect predictions, and negative for worse ones than the mean.
        """
        check_row_alignment(X=X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight)


class Classifier(ClassifierMixin, BaseEstimator):
    """Base of the classifiers."""

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the accuracy: the share of the rows that are classified correctly.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify.
        y : array-like of shape (n_rows,)
            Their true labels.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts.

        Returns
        -------
        float
            One minus the error rate.
        """
        check_row_alignment(X=X, y=y, sample_weight=sample_weight)
        # scikit-learn's own would refuse a category whose labels are fractions.
        predicted = self.predict(X)
        classes, codes = check_labels(y, len(predicted))
        if isinstance(classes[0], str) != isinstance(self.classes_[0], str):
            raise ValueError(
                f"y has labels such as {classes.tolist()[0]!r}, but the model's classes "
                f"are {self.classes_.tolist()}. Code them in the same way."
            )
        weights = check_weights(sample_weight, len(predicted))
        return float(np.average(predicted == classes[codes], weights=weights))
