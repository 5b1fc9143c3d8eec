"""What LDA or QDA would predict for each training row without it, from one fit.

A row at d from the mean of its class of n_k rows adds c d d' to the sums of squares and
products, where c = n_k / (n_k - 1). Without it, the class's mean moves to c d from it, and
the Sherman-Morrison formula gives the new inverse. Both need only Mahalanobis distances.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.inference import MAX_LEVERAGE
from statlearn._core.inputs import Table, new_table
from statlearn._core.responses import check_labels
from statlearn.generative._covariance import Covariance
from statlearn.generative._moments import centred_blocks
from statlearn.generative.discriminant import LDA, QDA


def left_out_probabilities(
    model: LDA | QDA, X: ArrayLike, y: ArrayLike
) -> FloatArray | None:
    """Fit the model, and return (n_rows, n_classes); None if only refits can tell."""
    model.fit(X, y)
    if model.shrinkage or model.class_counts_.min() < 3:
        return None
    points = new_table(model, X).points()
    _, codes = check_labels(y, len(points))
    if isinstance(model, LDA):
        scores = _lda_log_densities(model, points, codes)
    else:
        scores = _qda_log_densities(model, points, codes)
    if scores is None:
        return None
    if model.priors is None:
        is_own = codes == np.arange(len(scores))[:, None]
        scores += np.log(model.class_counts_[:, None] - is_own)
    else:
        scores += model._log_priors()
    return softmax(scores, axis=0).T


def _lda_log_densities(model: LDA, X: FloatArray, codes: IntArray) -> FloatArray | None:
    if model._is_singular:
        return None
    covariance, counts, rows = model._covariance, model.class_counts_, np.arange(len(X))
    divisor, c = len(X) - len(counts), (counts / (counts - 1))[codes]
    # Squared distances, in the metric of the sums of squares and products.
    to_means = _squared_distances(covariance, X, model.means_) / divisor
    between = _squared_distances(covariance, model.means_, model.means_) / divisor
    to_own = to_means[codes, rows]
    leverage = c * to_own
    if _would_be_singular(covariance, leverage):
        return None
    # The law of cosines gives the product of d with the offset from each other mean.
    products = (to_means + to_own - between[:, codes]) / 2
    distances = to_means + c * products**2 / (1 - leverage)
    distances[codes, rows] *= c**2
    return -0.5 * (divisor - 1) * distances


def _qda_log_densities(model: QDA, X: FloatArray, codes: IntArray) -> FloatArray | None:
    scores = model._log_densities(Table(X))
    # Only the density of the row's own class changes.
    for k, covariance in enumerate(model._covariances):
        own, divisor = codes == k, model.class_counts_[k] - 1
        c = (divisor + 1) / divisor
        [to_own] = _squared_distances(covariance, X[own], model.means_[[k]]) / divisor
        leverage = c * to_own
        if _would_be_singular(covariance, leverage):
            return None
        distances = (divisor - 1) * c * leverage / (1 - leverage)
        log_determinant = covariance.log_determinant() + np.log1p(-leverage)
        log_determinant += len(covariance.variances) * np.log(divisor / (divisor - 1))
        scores[k, own] = -0.5 * (distances + log_determinant)
    return scores


def _squared_distances(
    covariance: Covariance, X: FloatArray, means: FloatArray
) -> FloatArray:
    return np.array([covariance.squared_distances(centred_blocks(X, m)) for m in means])


def _would_be_singular(covariance: Covariance, leverage: FloatArray) -> bool:
    """Tell if some row holds nearly all of the variance in some direction."""
    least = covariance.variances.min(initial=1)
    return bool((1 - leverage.max()) * least < 1 - MAX_LEVERAGE)
