"""Logistic regression."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from statlearn._core.arrays import FloatArray
from statlearn._core.estimator import Classifier
from statlearn._core.families import BINOMIAL
from statlearn._core.inputs import reject_rows, to_pandas
from statlearn._core.responses import check_labels
from statlearn._core.summary import ModelSummary
from statlearn.linear._model import TermModel


class BinaryModel(Classifier, TermModel):
    """Base of the models whose terms add up to the log odds of `modeled_class_`."""

    _family = BINOMIAL

    def _read_response(self, y: ArrayLike, weights: FloatArray) -> FloatArray:
        self.classes_, codes = check_labels(y, len(weights))
        name, labels = type(self).__name__, self.classes_.tolist()
        if len(labels) > 2:
            raise ValueError(
                f"Only binary classification is supported by {name}, but y has "
                f"{len(labels)} classes. Compare one with the rest, as in "
                f"y == {labels[0]!r}, or use LDA, QDA or NaiveBayes."
            )
        if np.ptp(used := codes[weights > 0]) == 0:
            raise ValueError(
                f"{name} needs two classes, but the rows hold one class: "
                f"{labels[used[0]]!r}."
            )
        # As in glm, the first of y's categories is the reference.
        dtype = getattr(to_pandas(y), "dtype", None)
        order = (
            dtype.categories.tolist()
            if isinstance(dtype, pd.CategoricalDtype)
            else labels
        )
        self.modeled_class_ = max(labels, key=order.index)
        return 1.0 * (codes == labels.index(self.modeled_class_))

    def _encode_response(self, y: ArrayLike, row_count: int) -> FloatArray:
        classes, codes = check_labels(y, row_count)
        labels, known = classes.tolist(), self.classes_.tolist()
        is_unknown = np.array([label not in known for label in labels])[codes]
        reject_rows(is_unknown, y, "y", "unknown label", f"The classes are {known}.")
        return np.array([float(label == self.modeled_class_) for label in labels])[
            codes
        ]

    def _get_sign(self) -> int:
        return 1 if self.modeled_class_ == self.classes_[1] else -1

    def _get_class_label(self) -> str:
        return f"class {self.modeled_class_!r}"

    def _summarize(self) -> ModelSummary:
        reference = self.classes_.tolist()[self._get_sign() < 0]
        response = f"Log odds of {self._get_class_label()} against {reference!r}"
        return replace(super()._summarize(), response=response)

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Give the log odds of `classes_[1]`, as scikit-learn does.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The rows to classify. A table's columns are taken by name.

        Returns
        -------
        ndarray of shape (n_rows,)
            The linear predictor, which is positive where `classes_[1]` is the likelier.
        """
        log_odds = self._linear_predictor(X)
        return log_odds if self._get_sign() > 0 else -log_odds

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Give the probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_rows, 2)
            The probabilities, in the order of `classes_`.
        """
        log_odds = self.decision_function(X)
        # Infinite odds against a class give it a probability of 0.
        with np.errstate(over="ignore"):
            against = np.exp([log_odds, -log_odds])
        against += 1
        return np.reciprocal(against, out=against).T

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Give the more probable class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_rows,)
            A label for each row.
        """
        is_second = self.decision_function(X) > 0
        return self.classes_.take(is_second)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LogisticRegression(BinaryModel):
    r"""Logistic regression for two classes, with factors, tests and no penalty, like `glm`.

    Parameters
    ----------
    terms : str, optional
        The right-hand side of a formula, as for `LeastSquares`. By default every column
        enters, with text, booleans and categories as factors.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The sorted labels. As in scikit-learn, `decision_function`, `coef_` and
        `intercept_` are for the log odds of the second.
    modeled_class_ : label
        The class that `coefficients`, `summary`, `effects`, `predict_interval`,
        `diagnostics` and the plots describe, and name. As in `glm`, it is the later of
        y's categories if y is categorical, and otherwise `classes_[1]`.
    coef_ : ndarray of shape (n_coefficients,)
        The coefficients after the intercept, in the order of `coefficients()`.
    intercept_ : float
        The intercept.
    df_ : float
        The number of independent coefficients, the intercept included.
    n_features_in_ : int
        The number of columns that the model uses.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` was a DataFrame with text column names.

    See Also
    --------
    AdditiveClassifier : The same with curves for lines.
    textbook.logistic_regression

    Notes
    -----
    The coefficients maximise the likelihood of
    $\log\{p(x) / (1 - p(x))\} = b(x)^\top \beta$, by iteratively reweighted least
    squares. scikit-learn's class of this name shrinks them by default; this one doesn't.
    Tests and intervals are Wald's, as in R's `summary` and `confint.default`. For a term
    with several coefficients, or in a small sample, use `anova`.

    If some terms predict some rows perfectly, the likelihood has no maximum. The model
    then warns, names those terms, and gives the posterior mode under a weak normal prior,
    after Gelman and others (2008): standard deviation 2.5 for the slope of a standardised
    column, for a level's effect, and for the height of a curve. The prior acts only in the
    directions that the data leave unbounded, so one separated level hardly changes the
    estimates for the others. Counts that are all zero in a level are treated likewise.

    Examples
    --------
    >>> import statlearn as sl
    >>> default = sl.datasets.load_default()
    >>> model = sl.LogisticRegression("balance + student")
    >>> model.fit(default, default["default"]).coefficients().iloc[:, :3].round(4)
    class 'Yes'   estimate      se        z
    term
    intercept     -10.7495  0.3692 -29.1149
    balance         0.0057  0.0002  24.7485
    student[Yes]   -0.7149  0.1475  -4.8459
    """

    def __init__(self, terms: str | None = None) -> None:
        self.terms = terms
