"""Classes made of normal components, and the best possible classifier for them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import solve_triangular
from scipy.special import logsumexp, softmax
from scipy.stats import qmc

from statlearn._core.arrays import FloatArray
from statlearn._core.estimator import Classifier
from statlearn._core.inputs import check_row_alignment
from statlearn._core.responses import check_labels, check_response
from statlearn._core.settings import check_integer
from statlearn.populations._inputs import Seed, as_frame


class GaussianMixturePopulation:
    r"""A population of classes, each made of one or more normal components.

    Parameters
    ----------
    means : array-like of shape (n_components, n_features)
        The centre of each component.
    covariances : array-like
        One positive-definite matrix of shape (n_features, n_features) for all the
        components, or one each, of shape (n_components, n_features, n_features).
    labels : array-like of shape (n_components,)
        The class that each component belongs to.
    weights : array-like of shape (n_components,), optional
        The positive share of each component, rescaled to sum to one. Equal by default.
    columns : list, optional
        The names of the features; ``x1``, ``x2``, ... by default.
    response : str, default="y"
        The name of the class label.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    priors : ndarray of shape (n_classes,)
        The share of each class.
    bounds : dict
        For each feature, the range within three standard deviations of a component.

    Notes
    -----
    With weights $w_j$ and normal densities $\phi_j$, Bayes' theorem gives

    $$\Pr(Y = k \mid X = x) =
    \frac{\sum_{j \in \text{class } k} w_j \phi_j(x)}{\sum_j w_j \phi_j(x)}.$$

    Examples
    --------
    >>> import statlearn as sl
    >>> two_bells = sl.populations.GaussianMixturePopulation(
    ...     means=[[-1], [1]], covariances=[[1]], labels=["left", "right"]
    ... )
    >>> two_bells.posterior([[0], [1]]).round(3)
    array([[0.5  , 0.5  ],
           [0.119, 0.881]])
    >>> round(two_bells.bayes_error(), 3)
    0.159
    """

    def __init__(
        self,
        means: ArrayLike,
        covariances: ArrayLike,
        labels: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        columns: Sequence[Any] | None = None,
        response: str = "y",
    ) -> None:
        self.means = np.array(means, dtype=float)
        if self.means.ndim != 2 or not self.means.size:
            raise ValueError(
                "means must have shape (n_components, n_features), such as "
                f"[[-1], [1]] for one feature; got {self.means.shape}."
            )
        if not np.isfinite(self.means).all():
            raise ValueError("means must be finite.")
        n_components, n_features = self.means.shape
        self.covariances = _check_covariances(covariances, n_components, n_features)
        self.weights = _check_shares(weights, n_components)
        self.labels = np.array(labels)
        if self.labels.shape != (n_components,):
            raise ValueError(
                f"labels needs one label for each of the {n_components} components; "
                f"got shape {self.labels.shape}."
            )
        if columns is None:
            columns = [f"x{j + 1}" for j in range(n_features)]
        self.columns = list(columns)
        if not len(self.columns) == len(set(self.columns)) == n_features:
            raise ValueError(f"columns needs {n_features} distinct names: {columns}.")
        self.response = response

        self.classes, self._class_of = check_labels(self.labels, n_components)
        self.priors = np.bincount(self._class_of, self.weights)
        self._roots = np.linalg.cholesky(self.covariances)
        self._bayes_error: float | None = None

    @property
    def bounds(self) -> dict[Any, tuple[float, float]]:
        """The range of each feature that holds nearly all of the population."""
        margin = 3 * np.sqrt(np.diagonal(self.covariances, axis1=1, axis2=2))
        lows = (self.means - margin).min(axis=0).tolist()
        highs = (self.means + margin).max(axis=0).tolist()
        return dict(zip(self.columns, zip(lows, highs, strict=True), strict=True))

    def sample(
        self, n: int, random_state: Seed = None
    ) -> tuple[pd.DataFrame, pd.Series]:
        """Draw independent observations; the size of each class is random too.

        Parameters
        ----------
        n : int
            The number of rows.
        random_state : int, Generator or SeedSequence, optional
            The same seed gives the same sample.

        Returns
        -------
        X : DataFrame of shape (n, n_features)
            The features.
        y : Series of shape (n,)
            The class labels.
        """
        n = check_integer("n", n, 1)
        rng = np.random.default_rng(random_state)
        components = rng.choice(len(self.weights), n, p=self.weights)
        points = rng.standard_normal((n, len(self.columns)))
        for j, (mean, root) in enumerate(zip(self.means, self._roots, strict=True)):
            rows = components == j
            points[rows] = mean + points[rows] @ root.T
        return (
            pd.DataFrame(points, columns=self.columns),
            pd.Series(self.labels[components], name=self.response),
        )

    def density(self, X: ArrayLike) -> FloatArray:
        """Evaluate the density of the features within each class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            A DataFrame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            A column for each of ``classes``, not weighted by ``priors``.
        """
        scores = self._log_weighted_densities(self._points(X))
        by_class = [
            logsumexp(scores[self._class_of == k], axis=0)
            for k in range(len(self.classes))
        ]
        return np.exp(np.column_stack(by_class)) / self.priors

    def posterior(self, X: ArrayLike) -> FloatArray:
        """Evaluate the true probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            A DataFrame's columns are matched by name, and an array's by position.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            A column for each of ``classes``. Each row sums to one.
        """
        return self._posterior(self._points(X))

    def bayes_classifier(self) -> BayesClassifier:
        """Return the classifier that picks the truly most probable class.

        Returns
        -------
        BayesClassifier
            Ready to predict. Fitting or cloning it changes nothing.
        """
        return BayesClassifier(self)

    def bayes_error(self) -> float:
        r"""Return the lowest expected error rate that any classifier can have.

        Returns
        -------
        float
            The Bayes error rate, to within 0.001. Every call gives the same number.

        Notes
        -----
        The rate is $1 - E[\max_k \Pr(Y = k \mid X)]$. The expectation is taken by
        randomised quasi-Monte Carlo, which works in any dimension: each replicate
        averages over 4,096 scrambled Sobol' points in every component. Independent
        replicates (at least eight) are added until the standard error of their mean
        is below 0.0001.
        """
        if self._bayes_error is None:
            rng = np.random.default_rng(0)
            estimates = [self._estimate_bayes_error(rng) for _ in range(8)]
            while np.var(estimates, ddof=1) / len(estimates) > 1e-4**2:
                estimates.append(self._estimate_bayes_error(rng))
            self._bayes_error = float(np.mean(estimates))
        return self._bayes_error

    def _estimate_bayes_error(self, rng: np.random.Generator) -> float:
        origin = np.zeros(len(self.columns))
        standard = qmc.MultivariateNormalQMC(origin, seed=rng).random(4096)
        errors = [
            np.mean(1 - self._posterior(mean + standard @ root.T).max(axis=1))
            for mean, root in zip(self.means, self._roots, strict=True)
        ]
        return float(self.weights @ errors)

    def _points(self, X: ArrayLike) -> FloatArray:
        frame = as_frame(X, self.columns)
        return np.column_stack(
            [
                check_response(column, len(frame), f"Column {name!r} of X")
                for name, column in frame.items()
            ]
        )

    def _posterior(self, points: FloatArray) -> FloatArray:
        by_component = softmax(self._log_weighted_densities(points), axis=0)
        membership = np.eye(len(self.classes))[self._class_of]
        return by_component.T @ membership

    def _log_weighted_densities(self, points: FloatArray) -> FloatArray:
        """Return log(weight x density), of shape (n_components, n_rows)."""
        scores = np.empty((len(self.weights), len(points)))
        for j, (mean, root) in enumerate(zip(self.means, self._roots, strict=True)):
            whitened = solve_triangular(root, (points - mean).T, lower=True)
            log_scale = np.log(np.sqrt(2 * np.pi) * root.diagonal()).sum()
            scores[j] = -0.5 * (whitened**2).sum(axis=0) - log_scale
        return scores + np.log(self.weights)[:, None]

    def __repr__(self) -> str:
        return (
            f"<GaussianMixturePopulation: classes {self.classes.tolist()}, from "
            f"{len(self.weights)} components in {len(self.columns)} dimensions>"
        )


class BayesClassifier(Classifier):
    """The classifier that knows the population, and so has nothing to learn.

    Parameters
    ----------
    population : GaussianMixturePopulation
        The source of the true class probabilities.

    Examples
    --------
    >>> import statlearn as sl
    >>> population = sl.populations.two_class_mixture()
    >>> X, y = population.sample(20_000, random_state=0)
    >>> error = 1 - population.bayes_classifier().score(X, y)
    >>> abs(error - population.bayes_error()) < 0.01
    True
    """

    def __init__(self, population: GaussianMixturePopulation) -> None:
        self.population = population

    @property
    def classes_(self) -> NDArray[Any]:
        """The population's classes, sorted."""
        return self.population.classes

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Check that the data could come from the population, and return ``self``."""
        check_row_alignment(X=X, y=y)
        labels, _ = check_labels(y, len(as_frame(X, self.population.columns)))
        if not set(labels) <= set(self.classes_):
            raise ValueError(
                f"y has the labels {labels.tolist()}, but the population's classes "
                f"are {self.classes_.tolist()}."
            )
        return self

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return the true class probabilities, of shape (n_rows, n_classes)."""
        return self.population.posterior(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable class of each row."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def __sklearn_is_fitted__(self) -> bool:
        return True


def _check_covariances(
    covariances: ArrayLike, n_components: int, n_features: int
) -> FloatArray:
    matrices = np.asarray(covariances, dtype=float)
    shape = (n_components, n_features, n_features)
    if matrices.shape not in (shape, shape[1:]):
        raise ValueError(
            f"covariances must have shape {shape[1:]}, or {shape} for one matrix a "
            f"component; got {matrices.shape}."
        )
    matrices = np.broadcast_to(matrices, shape).copy()
    for j, matrix in enumerate(matrices):
        if not _is_positive_definite(matrix):
            raise ValueError(
                f"The covariance of component {j} must be symmetric and positive "
                f"definite; got {matrix.tolist()}."
            )
    return matrices


def _is_positive_definite(matrix: FloatArray) -> bool:
    if not np.isfinite(matrix).all() or matrix.diagonal().min() <= 0:
        return False
    # Judged on the correlations, so that units don't matter.
    sd = np.sqrt(matrix.diagonal())
    correlation = matrix / np.outer(sd, sd)
    is_symmetric = np.allclose(correlation, correlation.T)
    return is_symmetric and bool(np.linalg.eigvalsh(correlation)[0] > 1e-12)


def _check_shares(weights: ArrayLike | None, n_components: int) -> FloatArray:
    shares = np.ones(n_components) if weights is None else np.array(weights, float)
    if shares.shape != (n_components,) or not np.all((shares > 0) & (shares < np.inf)):
        raise ValueError(
            f"weights needs a positive number for each of the {n_components} "
            f"components; got {weights!r}."
        )
    return shares / shares.sum()
