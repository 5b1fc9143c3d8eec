"""Choose all the penalties' weights at once, by restricted maximum likelihood.

With the unpenalised columns projected out, an additive model is a ridge regression that
has a lambda for each smooth. Its coefficients u minimise

    D = rss - 2 b'u + u'Gu + sum_j lambda_j |u_j|^2,

and with H = G + diag(lambda), minus twice the log restricted likelihood is

    D + log|H| - sum_j k_j log(lambda_j),

where smooth j has k_j columns (Wood, 2011). If the noise's scale is unknown, the first
term becomes n log(D). Nothing here touches the rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from statlearn._core.arrays import FloatArray, IntArray

_MAX_STEPS = 200
#: The longest step in log(lambda), and how far it may go beyond the columns' own scales.
_MAX_STEP, _MARGIN = 5, 15
#: The score's slope at convergence. At this slope a smooth's df is within about as much.
_FLAT = 1e-4


class Ridge(NamedTuple):
    """The fit at some lambdas."""

    log_lambdas: FloatArray
    coefficients: FloatArray
    #: The upper triangular U with U'U = H.
    factor: FloatArray
    penalized_rss: float
    score: float


@dataclass(frozen=True)
class Reml:
    """The problem above. ``penalties`` gives each column's smooth, numbered from 0."""

    G: FloatArray
    b: FloatArray
    rss: float
    penalties: IntArray
    #: The rows less the unpenalised columns, or None if the scale is known to be 1.
    n: int | None

    def solve(
        self,
        earlier: Ridge | None = None,
        may_fall: bool = True,
        min_lambdas: FloatArray | None = None,
    ) -> tuple[Ridge, bool]:
        """Minimise the score by Newton's method; also say whether that converged.

        Unless they ``may_fall``, the lambdas stay at least as large as the earlier ones.
        """
        scales = np.log(self.G.diagonal())
        each = [scales[self.penalties == j] for j in range(self.penalties.max() + 1)]
        low, middle, high = np.array([[s.min(), np.median(s), s.max()] for s in each]).T
        # Far out the score is flat, and a search that started there could not leave.
        start = middle if earlier is None else earlier.log_lambdas
        floor = -np.inf if min_lambdas is None else np.log(min_lambdas)
        if may_fall:
            start = np.maximum(np.clip(start, low - 2, high + 2), floor)
        ridge = self.at(start)
        low = np.maximum(low - _MARGIN, floor) if may_fall else start
        high = np.maximum(high + _MARGIN, low)
        for _ in range(_MAX_STEPS):
            gradient, hessian = self._derivatives(ridge)
            at = ridge.log_lambdas
            free = np.where(gradient > 0, at > low, at < high)
            if np.abs(gradient[free]).max(initial=0) < _FLAT:
                return ridge, True
            free &= np.abs(gradient) > _FLAT / 10
            step = np.zeros(len(at))
            step[free] = _downhill(gradient[free], hessian[np.ix_(free, free)])
            for _ in range(12):
                trial = self.at(np.clip(at + step, low, high))
                if trial.score < ridge.score:
                    break
                step /= 2
            else:
                return ridge, True  # What is left of the slope is rounding.
            ridge = trial
        return ridge, False

    def at(self, log_lambdas: FloatArray) -> Ridge:
        """Return the fit, and its score, at these lambdas."""
        logs = log_lambdas[self.penalties]
        factor, failed = lapack.dpotrf(self.G + np.diag(np.exp(logs)))
        if failed:  # The penalty is lost in G's rounding error.
            return self.at(log_lambdas + _MAX_STEP)
        coefficients, _ = lapack.dpotrs(factor, self.b)
        D = self.rss - self.b @ coefficients
        if self.n is not None:
            D = max(D, 1e-14 * self.rss, 1e-100)  # An exact fit leaves only rounding.
        misfit = D if self.n is None else self.n * np.log(D)
        score = misfit + 2 * np.log(factor.diagonal()).sum() - logs.sum()
        return Ridge(log_lambdas, coefficients, factor, D, score)

    def df_for_choosing(self, ridge: Ridge) -> float:
        """Return the df that estimating the lambdas costs (Wood, Pya and Saefken, 2016).

        Their errors move the coefficients, and also the root of their covariance.
        """
        precision = self._derivatives(ridge)[1] / 2
        root, _ = lapack.dtrtri(ridge.factor)
        information = root.T @ self.G @ root
        lambdas = (self._members(ridge) * np.exp(ridge.log_lambdas)).T
        shifts = lambdas * ridge.coefficients @ root
        scale = 1 if self.n is None else ridge.penalized_rss / self.n
        first = (
            np.sum(shifts @ information @ shifts.T * np.linalg.pinv(precision)) / scale
        )
        halves = np.triu(np.ones(root.shape)) - np.eye(len(root)) / 2
        turns = np.array([root.T * own @ root * halves for own in lambdas])
        products = np.tensordot(turns, information @ turns, ([1, 2], [1, 2]))
        # Where the score is flat, a weak prior keeps a lambda's variance finite.
        second = np.sum(products * np.linalg.inv(precision + np.eye(len(lambdas)) / 10))
        return max(float(first + second), 0)

    def _derivatives(self, ridge: Ridge) -> tuple[FloatArray, FloatArray]:
        """Return the score's gradient and Hessian with respect to log(lambda)."""
        upper, _ = lapack.dpotri(ridge.factor)
        inverse = upper + upper.T - np.diag(upper.diagonal())
        u, members = ridge.coefficients, self._members(ridge)
        lambdas = members * np.exp(ridge.log_lambdas)
        pulls = lambdas * u[:, None]  # Column j is the slope of penalty j, halved.

        slope = u @ pulls
        curvature = np.diag(slope) - 2 * pulls.T @ inverse @ pulls
        if self.n is not None:
            D = ridge.penalized_rss
            curvature = self.n * (curvature / D - np.outer(slope, slope) / D**2)
            slope = self.n * slope / D
        traces = inverse.diagonal() @ lambdas
        gradient = slope + traces - members.sum(axis=0)
        return gradient, curvature + np.diag(traces) - lambdas.T @ inverse**2 @ lambdas

    def _members(self, ridge: Ridge) -> FloatArray:
        return np.eye(len(ridge.log_lambdas))[self.penalties]


def _downhill(gradient: FloatArray, hessian: FloatArray) -> FloatArray:
    """Return Newton's step, turned downhill wherever the score curves the wrong way."""
    curvatures, directions = np.linalg.eigh(hessian)
    lengths = -(gradient @ directions) / np.maximum(np.abs(curvatures), 1e-12)
    return directions @ np.clip(lengths, -_MAX_STEP, _MAX_STEP)
