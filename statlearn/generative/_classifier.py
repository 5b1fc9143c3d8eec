"""Bayes' theorem: the one route from class densities and priors to predictions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from statlearn._core.arrays import FloatArray
from statlearn._core.estimator import Classifier
from statlearn._core.inputs import Table, new_table
from statlearn._core.precision import ROUNDING
from statlearn._core.responses import check_labels, check_weights
from statlearn.generative._moments import Membership

Priors = ArrayLike | Mapping[Any, float] | None

MAX_CLASSES = 10_000


class GenerativeClassifier(Classifier, ABC):
    """A classifier that estimates a prior and a density for each class.

    A subclass calls ``_fit_priors`` in ``fit`` and supplies ``_log_densities``. Scores
    are held with a row a class, as NumPy is slow to reduce along a short last axis.
    """

    priors: Priors

    @abstractmethod
    def _log_densities(self, table: Table) -> FloatArray:
        """Return log f_k(x), up to a term that classes share: (n_classes, n_rows)."""

    def _fit_priors(
        self, y: ArrayLike, n_rows: int, sample_weight: ArrayLike | None
    ) -> Membership:
        """Record the classes and their priors, and return the rows' places in them."""
        classes, codes = check_labels(y, n_rows)
        counts = None if sample_weight is None else check_weights(sample_weight, n_rows)
        totals = np.bincount(codes, counts)
        if not totals.all():  # A class whose rows all count 0 was never seen.
            seen = totals > 0
            classes, totals = classes[seen], totals[seen]
            codes = (seen.cumsum() - 1).clip(0)[codes]
        if len(classes) == 1:
            raise ValueError(
                f"y has only one class, {classes.tolist()[0]!r}; it needs two or more."
            )
        if len(classes) > MAX_CLASSES:
            raise ValueError(
                f"y has {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. "
                "If y is a quantity, use a regression method."
            )
        if totals.min() < 1 - ROUNDING:
            raise ValueError(
                "sample_weight counts observations, but class "
                f"{classes.tolist()[totals.argmin()]!r} has only {totals.min():.3g} in "
                "all. Scale the weights to sum to the size of the sample; to change "
                "the classes' shares, set priors."
            )
        self.classes_, self.class_counts_ = classes, totals
        if self.priors is None:
            self.priors_ = totals / totals.sum()
        else:
            self.priors_ = _check_priors(self.priors, classes.tolist())
        return Membership(codes, counts)

    def _log_priors(self) -> FloatArray:
        """Return the log priors as a column."""
        with np.errstate(divide="ignore"):
            return np.log(self.priors_)[:, None]

    def _relative_scores(self, X: ArrayLike) -> FloatArray:
        """Return log(prior x density), less its largest value in each row of ``X``."""
        table = new_table(self, X)
        # An absurdly distant row can overflow; such rows are mended below.
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self._log_densities(table)
            scores += self._log_priors()
            best = scores.max(axis=0)
            scores -= best
        # Where every class scores zero the row tells us nothing, so the priors stand.
        log_priors = self._log_priors()
        scores[:, ~np.isfinite(best)] = log_priors - log_priors.max()
        return scores

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        r"""Return the posterior probability of each class.

        By Bayes' theorem it is $\pi_k f_k(x) / \sum_l \pi_l f_l(x)$. A row to which
        every class gives zero density gets the priors.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            Probabilities in the order of `classes_`. Each row sums to one.
        """
        scores = self._relative_scores(X)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=0)
        return scores.T

    def predict_log_proba(self, X: ArrayLike) -> FloatArray:
        """Return the logarithm of `predict_proba`, accurate even for tiny values.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            Log probabilities in the order of `classes_`.
        """
        scores = self._relative_scores(X)
        scores -= np.log(np.exp(scores).sum(axis=0))
        return scores.T

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable class of each row.

        An exact tie goes to the class with more training rows, then by label order.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_rows,)
            Labels from `classes_`.
        """
        is_best = self._relative_scores(X) == 0
        commonest_first = np.argsort(-self.class_counts_, kind="stable")
        return self.classes_[commonest_first][is_best[commonest_first].argmax(axis=0)]

    def _by_class(self, values: FloatArray, index: Any) -> pd.DataFrame:
        """Turn an array with a row a class into a table with a column a class."""
        return pd.DataFrame(values.T, index=index, columns=self.classes_)


def _check_priors(priors: Any, labels: list[Any]) -> FloatArray:
    """Return the priors in the order of ``labels``."""
    by_label = isinstance(priors, Mapping | pd.Series)
    if by_label and (missing := [label for label in labels if label not in priors]):
        raise ValueError(
            f"priors lacks the class {missing[0]!r}; the classes are {labels}. Inside an "
            "ensemble such as VotingClassifier, which recodes the labels, give a list "
            "in the order of the sorted labels."
        )
    expected = (
        f"priors must hold one probability for each of the classes {labels}, and they "
        f"must sum to 1; got {priors!r}."
    )
    try:
        given = np.array(list(dict(priors).values()) if by_label else priors, float)
    except TypeError, ValueError:
        raise ValueError(expected) from None
    if given.ndim != 1 or (given < 0).any() or not abs(given.sum() - 1) < 1e-5:
        raise ValueError(expected)
    # A dict may name more classes than y has: a training fold can lack a rare one.
    chosen = np.array([priors[label] for label in labels], float) if by_label else given
    if len(chosen) != len(labels) or not chosen.any():
        raise ValueError(expected)
    return chosen / chosen.sum()
