"""Linear and quadratic discriminant analysis: a normal density for each class."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import FloatArray
from statlearn._core.estimator import all_or_nothing
from statlearn._core.inputs import Table, new_table
from statlearn._core.limits import check_size
from statlearn._core.precision import ROUNDING
from statlearn._core.settings import check_number
from statlearn._core.training import read_predictors
from statlearn.generative._classifier import GenerativeClassifier, Priors
from statlearn.generative._covariance import Covariance
from statlearn.generative._moments import (
    ClassMoments,
    Scatter,
    centred_blocks,
    class_scatters,
)

# What varies between classes but within none gets this share of its overall SD.
_SD_FLOOR = 1e-3
# A discriminant coordinate with this share of the first one's spread is only rounding.
_NO_SEPARATION = 1e-8
_SHRINKAGE_HINT = "Set shrinkage above 0, as in QDA(shrinkage=0.1)"


class _DiscriminantAnalysis(GenerativeClassifier):
    """What LDA and QDA share: their parameters, class means and pooled scale."""

    def __init__(self, priors: Priors = None, shrinkage: float = 0.0) -> None:
        self.priors = priors
        self.shrinkage = shrinkage

    def _fit_means(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[ClassMoments, list[Scatter]]:
        """Record the priors and means; return each class's moments and scatter."""
        table = read_predictors(self, X, y, sample_weight)
        values, self._names = table.points(), table.names
        members = self._fit_priors(y, len(values), sample_weight)
        if self.class_counts_.max() <= 1 + ROUNDING:
            raise ValueError(
                f"Each class, such as {self.classes_.tolist()[0]!r}, has only one row, "
                "so there is no spread within classes to estimate a covariance from."
            )
        moments, scatters = class_scatters(values, members, table.names, table.epsilon)
        self.means_ = moments.means
        return moments, scatters

    def _matrices(self, covariances: list[Covariance]) -> FloatArray:
        """Spell out covariance matrices, unless they would be enormous."""
        p = self.n_features_in_
        advice = "Predictions don't need the covariance."
        check_size(advice, classes=len(covariances), rows=p, columns=p)
        return np.array([covariance.matrix() for covariance in covariances])


class LDA(TransformerMixin, _DiscriminantAnalysis):
    r"""Linear discriminant analysis: normal classes that share one covariance.

    The answers agree with R's `MASS::lda` and don't depend on the columns' units.

    Parameters
    ----------
    priors : sequence, dict or None, default=None
        The probability of each class before seeing `X`, summing to 1: a sequence in
        the order of the sorted labels, or a dict by label. `None` uses the training
        proportions. Priors don't change the estimated means or covariance.
    shrinkage : float, default=0.0
        From 0 to 1: how far to move the covariance towards its own diagonal, which
        shrinks every correlation towards zero. It helps when there are few rows for
        each column.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    class_counts_ : ndarray of shape (n_classes,)
        The number of training rows in each class, or the sum of their weights.
    priors_ : ndarray of shape (n_classes,)
        The priors $\pi_k$.
    means_ : ndarray of shape (n_classes, n_features)
        The class means $\mu_k$.
    covariance_ : ndarray of shape (n_features, n_features)
        The pooled covariance $\Sigma$, after shrinkage.
    coef_ : ndarray of shape (n_classes, n_features) or (1, n_features)
        The slopes of each $\delta_k$. With two classes it has one row, as in
        scikit-learn: the slopes of the second class's log odds.
    intercept_ : ndarray of shape (n_classes,) or (1,)
        The constants that go with `coef_`.
    scalings_ : ndarray of shape (n_features, n_coordinates)
        The columns' weights in each coordinate of `transform` (MASS's `scaling`).
    explained_variance_ratio_ : ndarray of shape (n_coordinates,)
        Each coordinate's share of the variance between the class means (MASS's
        proportion of trace).
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if `X` was a DataFrame with text names.

    See Also
    --------
    QDA : A covariance for each class.
    with_preprocessing : For tables with text or gaps.
    plots.discriminants : Draw the coordinates of `transform`.
    textbook.lda_discriminants

    Notes
    -----
    With $n$ rows in $C$ classes, the pooled covariance is

    $$S = \frac{1}{n - C} \sum_k \sum_{i: y_i = k} (x_i - \mu_k)(x_i - \mu_k)^T,$$

    and a shrinkage of $\gamma$ gives
    $\Sigma = (1 - \gamma) S + \gamma \operatorname{diag}(S)$. A row goes to the class
    with the largest discriminant function,

    $$\delta_k(x) = x^T \Sigma^{-1} \mu_k - \tfrac12 \mu_k^T \Sigma^{-1} \mu_k
    + \log \pi_k.$$

    A constant column has no effect, and nor, without shrinkage, has a column that is a
    linear combination of others. A column, or a combination, that differs between
    classes but is constant within each separates them perfectly: it is given a
    thousandth of its overall standard deviation, and so decides the prediction.

    There may be up to 10,000 classes, and any number of columns. `covariance_` is built
    when you ask for it, for up to 15,000 columns.

    Examples
    --------
    >>> import statlearn as sl
    >>> default = sl.datasets.load_default()
    >>> X, y = default[["balance"]], default["default"]
    >>> model = sl.LDA().fit(X, y)
    >>> model.means_.round()
    array([[ 804.],
           [1748.]])
    >>> model.discriminants(X.head(2)).round(2)
         No   Yes
    0  1.25 -4.63
    1  1.59 -3.89
    """

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Estimate the priors, the class means and the pooled covariance.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            Numeric predictors without gaps.
        y : array-like of shape (n_rows,)
            Class labels.
        sample_weight : array-like of shape (n_rows,), optional
            Counts, as in a frequency table: a weight of 3 is the same as three such
            rows. They need not be whole, but their sum is taken as the sample's size.

        Returns
        -------
        LDA
            The fitted model.
        """
        shrinkage = check_number("shrinkage", self.shrinkage, 0, 1)
        moments, scatters = self._fit_means(X, y, sample_weight)

        divisor = float(self.class_counts_.sum()) - len(self.classes_)
        covariance = Covariance.estimate(scatters, _pooled_sd(moments), divisor)
        self._is_singular = covariance.n_flat > 0
        if shrinkage:
            self._covariance = covariance.shrunk(shrinkage)
        else:
            self._covariance = _with_separating_axes(covariance, moments, divisor)
        self._centre = self.means_.mean(axis=0)
        self._fit_projection()
        self._fit_coefficients()
        return self

    def _fit_projection(self) -> None:
        """Find the principal axes of the class means, once the classes are spheres."""
        means = self._covariance.whiten(self.means_ - self.priors_ @ self.means_)
        weighted = np.sqrt(self.priors_)[:, None] * means
        _, sds, directions = np.linalg.svd(weighted, full_matrices=False)
        rank = np.count_nonzero(sds[: len(means) - 1] > _NO_SEPARATION * sds[0])
        sds, directions = sds[:rank], directions[:rank]
        directions[directions @ means[-1] < 0] *= -1
        self.scalings_ = self._covariance.coefficients(directions).T
        self.explained_variance_ratio_ = sds**2 / np.sum(sds**2)

    def _fit_coefficients(self) -> None:
        """Write the discriminant functions, or the difference of two, as a + b'x."""
        log_priors = self._log_priors()[:, 0]
        if len(self.classes_) == 2:
            self.coef_ = self._covariance.solve(np.diff(self.means_, axis=0))
            self.intercept_ = np.diff(log_priors) - self.coef_ @ self._centre
        else:
            self.coef_ = self._covariance.solve(self.means_)
            self.intercept_ = log_priors - 0.5 * (self.coef_ * self.means_).sum(axis=1)

    def transform(self, X: ArrayLike) -> FloatArray:
        """Project the rows onto the directions that best separate the classes.

        These are Fisher's discriminant coordinates, or canonical variates. Within
        classes they are uncorrelated, with variance 1. Between classes the first varies
        most, with each class weighted by its prior. Their origin is the mean of the
        class means, weighted likewise, and the last class lies on their positive side.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to project.

        Returns
        -------
        ndarray of shape (n_rows, n_coordinates)
            At most `min(n_classes - 1, n_features)` coordinates. After
            `set_output(transform="pandas")` it is a table of `LD1`, `LD2`, ...

        Examples
        --------
        >>> import statlearn as sl
        >>> model = sl.LDA().fit([0, 2, 4, 10, 12, 14], list("aaabbb"))
        >>> model.set_output(transform="pandas").transform([7, 12])
           LD1
        0  0.0
        1  2.5
        """
        points = new_table(self, X).points()
        blocks = centred_blocks(points, self.priors_ @ self.means_)
        return np.vstack([block @ self.scalings_ for block in blocks])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns that `transform` makes.

        Parameters
        ----------
        input_features : array-like of str, optional
            Ignored; scikit-learn's pipelines pass it.

        Returns
        -------
        ndarray of shape (n_coordinates,)
            `"LD1"`, `"LD2"`, ...
        """
        check_is_fitted(self)
        names = [f"LD{j + 1}" for j in range(self.scalings_.shape[1])]
        return np.array(names, dtype=object)

    @property
    def covariance_(self) -> FloatArray:
        """The pooled covariance after shrinkage, (n_features, n_features)."""
        check_is_fitted(self)
        return self._matrices([self._covariance])[0]

    def discriminants(self, X: ArrayLike) -> pd.DataFrame:
        r"""Return each class's linear discriminant function $\delta_k(x)$.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows at which to evaluate the functions.

        Returns
        -------
        DataFrame of shape (n_rows, n_classes)
            A column a class. The difference of two columns is the log odds of one class
            against the other.
        """
        table = new_table(self, X)
        scores = self._linear_scores(table.points(), origin=0.0) + self._log_priors()
        return self._by_class(scores, table.index)

    def _log_densities(self, table: Table) -> FloatArray:
        # Moving the origin changes every class's score alike. At the centre of the data
        # a large offset, as in timestamps, costs no accuracy.
        return self._linear_scores(table.points(), origin=self._centre)

    def _linear_scores(self, X: FloatArray, origin: FloatArray | float) -> FloatArray:
        means = self.means_ - origin
        slopes = self._covariance.solve(means)
        scores = np.hstack([slopes @ block.T for block in centred_blocks(X, origin)])
        scores -= 0.5 * (slopes * means).sum(axis=1, keepdims=True)
        return scores


class QDA(_DiscriminantAnalysis):
    r"""Quadratic discriminant analysis: normal classes, each with its own covariance.

    The answers agree with R's `MASS::qda` and don't depend on the columns' units.

    Parameters
    ----------
    priors : sequence, dict or None, default=None
        The probability of each class before seeing `X`, summing to 1: a sequence in
        the order of the sorted labels, or a dict by label. `None` uses the training
        proportions. Priors don't change the estimated means or covariances.
    shrinkage : float, default=0.0
        From 0 to 1: how far to move each class's covariance towards the diagonal of the
        pooled covariance. Any value above 0 copes with collinear columns, small classes
        and columns that are constant in a class, as one-hot columns often are. Start
        with 0.1. At 1 the model is `LDA(shrinkage=1)`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    class_counts_ : ndarray of shape (n_classes,)
        The number of training rows in each class, or the sum of their weights.
    priors_ : ndarray of shape (n_classes,)
        The priors $\pi_k$.
    means_ : ndarray of shape (n_classes, n_features)
        The class means $\mu_k$.
    covariances_ : ndarray of shape (n_classes, n_features, n_features)
        The class covariances $\Sigma_k$, after shrinkage.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if `X` was a DataFrame with text names.

    See Also
    --------
    LDA : One covariance for all classes.
    NaiveBayes : With Gaussian densities, QDA with diagonal covariances.
    with_preprocessing : For tables with text or gaps.
    textbook.qda_discriminants

    Notes
    -----
    A class of $n_k$ rows has the sample covariance

    $$S_k = \frac{1}{n_k - 1} \sum_{i: y_i = k} (x_i - \mu_k)(x_i - \mu_k)^T,$$

    and a shrinkage of $\gamma$ gives
    $\Sigma_k = (1 - \gamma) S_k + \gamma \operatorname{diag}(S)$, where $S$ is the
    pooled covariance of `LDA`. A row goes to the class with the largest discriminant
    function,

    $$\delta_k(x) = -\tfrac12 (x - \mu_k)^T \Sigma_k^{-1} (x - \mu_k)
    - \tfrac12 \log |\Sigma_k| + \log \pi_k.$$

    A column that is constant over all rows has no effect. If some $\Sigma_k$ has no
    inverse for another reason, `fit` names the class and the columns.

    The limits on size are those of `LDA`.

    Examples
    --------
    >>> import statlearn as sl
    >>> market = sl.datasets.load_smarket()
    >>> X, y = market[["Lag1", "Lag2"]], market["Direction"]
    >>> before = market["Year"] < 2005
    >>> model = sl.QDA().fit(X[before], y[before])
    >>> round(model.score(X[~before], y[~before]), 3)
    0.599
    """

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Estimate the prior, the mean and the covariance of each class.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            Numeric predictors without gaps.
        y : array-like of shape (n_rows,)
            Class labels.
        sample_weight : array-like of shape (n_rows,), optional
            Counts, as in a frequency table: a weight of 3 is the same as three such
            rows. They need not be whole, but their sum is taken as the sample's size.

        Returns
        -------
        QDA
            The fitted model.
        """
        shrinkage = check_number("shrinkage", self.shrinkage, 0, 1)
        moments, scatters = self._fit_means(X, y, sample_weight)

        pooled_sd = _pooled_sd(moments)
        covariances = []
        for k, scatter in enumerate(scatters):
            divisor = max(float(self.class_counts_[k]) - 1, 1)
            if shrinkage:
                covariance = Covariance.estimate([scatter], pooled_sd, divisor)
                covariance = covariance.shrunk(shrinkage)
            else:
                # On the class's own scale, a stray value in another class does no harm.
                sd = np.sqrt(moments.squares[k] / divisor)
                covariance = Covariance.estimate([scatter], sd, divisor)
                self._check_invertible(k, covariance, varies=pooled_sd > 0)
            covariances.append(covariance)
        self._covariances = covariances
        return self

    @property
    def covariances_(self) -> FloatArray:
        """The covariances after shrinkage, (n_classes, n_features, n_features)."""
        check_is_fitted(self)
        return self._matrices(self._covariances)

    def discriminants(self, X: ArrayLike) -> pd.DataFrame:
        r"""Return each class's quadratic discriminant function $\delta_k(x)$.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows at which to evaluate the functions.

        Returns
        -------
        DataFrame of shape (n_rows, n_classes)
            A column a class. The difference of two columns is the log odds of one class
            against the other.
        """
        table = new_table(self, X)
        return self._by_class(
            self._log_densities(table) + self._log_priors(), table.index
        )

    def _log_densities(self, table: Table) -> FloatArray:
        values = table.points()
        scores = np.empty((len(self.classes_), len(values)))
        for k, covariance in enumerate(self._covariances):
            distances = covariance.squared_distances(
                centred_blocks(values, self.means_[k])
            )
            scores[k] = -0.5 * distances - 0.5 * covariance.log_determinant()
        return scores

    def _check_invertible(self, k: int, covariance: Covariance, varies: Any) -> None:
        """Say why class ``k`` has a singular covariance in the columns that vary."""
        label, n_rows = self.classes_.tolist()[k], self.class_counts_[k]
        if n_rows <= varies.sum():
            raise ValueError(
                f"Class {label!r} has too few rows for its own covariance: it has "
                f"{n_rows:g} and needs {varies.sum() + 1}. {_SHRINKAGE_HINT}, or use LDA."
            )
        if (constant := varies & (covariance.scale == 0)).any():
            raise ValueError(
                f"Class {label!r} has no spread in {self._list_columns(constant)}. "
                f"{_SHRINKAGE_HINT}, or use LDA."
            )
        if covariance.n_flat:
            # A column takes part if the axes with variance don't fully span it.
            involved = varies & ((covariance.axes**2).sum(axis=1) < 1 - 1e-8)
            raise ValueError(
                f"In class {label!r}, {self._list_columns(involved)} are collinear. "
                f"{_SHRINKAGE_HINT}, or drop one of them."
            )

    def _list_columns(self, chosen: Any, at_most: int = 10) -> str:
        listed = [repr(self._names[j]) for j in np.flatnonzero(chosen)]
        if len(listed) == 1:
            return f"the column {listed[0]}"
        more = f" and {len(listed) - at_most} more" if len(listed) > at_most else ""
        return f"the columns {', '.join(listed[:at_most])}{more}"


def _pooled_sd(moments: ClassMoments) -> FloatArray:
    """Return each column's SD within classes; 0 only if it is constant throughout."""
    variance = moments.squares.sum(axis=0) / (moments.counts - 1).sum(axis=0)
    _, overall_variance = moments.overall()
    return np.sqrt(np.where(variance > 0, variance, _SD_FLOOR**2 * overall_variance))


def _with_separating_axes(
    covariance: Covariance, moments: ClassMoments, divisor: float
) -> Covariance:
    """Give a little variance to directions that vary between classes but within none.

    Ignoring every direction without variance would be right for a redundant column, but
    would discard one that separates the classes perfectly.
    """
    if not covariance.n_flat:
        return covariance
    mean, _ = moments.overall()
    separation = covariance.off_axes(moments.means - mean)
    if len(covariance.variances) >= divisor:
        # With so few rows some combination always separates the classes, by chance.
        separation[:, moments.squares.any(axis=0)] = 0
    shares = moments.counts / moments.counts.sum(axis=0)
    _, sds, axes = np.linalg.svd(separation * np.sqrt(shares), full_matrices=False)
    separating = sds > _SD_FLOOR
    return covariance.with_axes(axes[separating].T, (_SD_FLOOR * sds[separating]) ** 2)
