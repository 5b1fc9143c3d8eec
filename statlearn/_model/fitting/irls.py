"""The one fitter: penalised least squares, reweighted and repeated if the family needs it.

Each step makes one pass over the rows, fits the unpenalised columns, and leaves REML a
small problem in the others (Wood, 2017, section 6.6).
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.families import BINOMIAL, Family
from statlearn._core.linalg import (
    cholesky_factor,
    independent_columns,
    triangular_factor,
)
from statlearn._core.precision import ROUNDING
from statlearn._model.design.matrix import Design
from statlearn._model.fitting.reml import Reml, Ridge
from statlearn._model.terms.model_terms import Terms

MAX_STEPS = 100
#: With little information, lambda and the weights can chase each other in a circle. After
#: this many steps a lambda may only rise, so the fit settles on the smoother side.
#: Separation, under which lambda must fall with the weights, shows in about 30.
_FREE_STEPS = 50
#: A row whose variance is below this has no weight in a step.
_MIN_VARIANCE = 1e-30


@dataclass(frozen=True)
class Fit:
    """The coefficients of a model's columns, and what inference needs to know of them."""

    coefficients: FloatArray
    #: The coefficients' covariance is sigma^2 times ``root @ root.T``.
    root: FloatArray
    #: The columns that are in the fit: all but the collinear ones.
    kept: IntArray
    #: Each column's share of the trace of the smoother matrix S, and of 2S - S^2.
    df: FloatArray
    test_df: FloatArray
    #: The root of the deviance, which itself may overflow.
    residual_norm: float
    #: Without a penalty, ``root[:, :k] @ effects[:k]`` is the fit of the first k columns.
    effects: FloatArray
    #: With a penalty, the problem of choosing its lambdas, and the solution.
    reml: Reml | None = None
    ridge: Ridge | None = None
    converged: bool = True
    #: If the likelihood has no maximum, the rows that are being fitted perfectly.
    separated: IntArray = field(default_factory=lambda: np.empty(0, int))
    #: In a model with factors, a vector of the null space for each collinear column.
    aliases: FloatArray = field(default_factory=lambda: np.empty((0, 0)))


class Problem(NamedTuple):
    """A model and its training rows."""

    terms: Terms
    design: Design
    family: Family
    y: FloatArray
    weights: FloatArray
    offset: FloatArray | float


class Prior(NamedTuple):
    """A normal prior, which adds ``|root @ coefficients|^2`` to the deviance."""

    #: Its columns are those of the design, and are zero where a smooth's penalty acts.
    root: FloatArray
    #: A lower bound on each smooth's lambda. With these, every direction has a prior.
    min_lambdas: FloatArray | None = None


def fit_gaussian(
    terms: Terms, design: Design, y: FloatArray, weights: FloatArray
) -> Fit:
    """Minimise the weighted sum of squares, with any penalties."""
    # On this scale no choice of units costs accuracy.
    centre = y[weights.argmax()] if terms.has_intercept else 0.0
    y_unit = max(y.max() - centre, centre - y.min()) or 1.0
    root_unit = np.sqrt(weights.max())
    is_weighted = weights.min() < weights.max()
    root_weights = np.sqrt(weights) / root_unit if is_weighted else None
    columns = np.arange(design.width)
    fit = _step(terms, design, columns, root_weights, (y - centre) / y_unit, True)

    coefficients, root = fit.coefficients * y_unit, fit.root / root_unit
    effects = fit.effects * (y_unit * root_unit)
    if terms.has_intercept:
        coefficients[0] += centre
        effects[0] += centre / root[0, 0]
    norm = float(fit.residual_norm * y_unit * root_unit)
    return replace(
        fit, coefficients=coefficients, root=root, effects=effects, residual_norm=norm
    )


def fit_reweighted(
    problem: Problem, columns: IntArray, prior: Prior | None = None
) -> Fit:
    """Maximise the penalised likelihood of these columns by Newton's method.

    It stops as soon as it finds that there is no maximum, and sets `Fit.separated`.
    """
    terms, design, family, y, weights, offset = problem
    can_diverge = prior is None or prior.min_lambdas is None

    def deviance(eta: FloatArray) -> float:
        return weights @ family.deviances(y, eta)

    def penalty(coefficients: FloatArray, fit: Fit) -> float:
        total = 0 if prior is None else np.sum((prior.root @ coefficients) ** 2)
        if fit.reml is None or fit.ridge is None:
            return total
        lambdas = np.exp(fit.ridge.log_lambdas)[fit.reml.penalties]
        return total + lambdas @ coefficients[fit.kept[-len(lambdas) :]] ** 2

    eta = family.link((y + np.average(y, weights=weights)) / 2)
    unit = weights @ family.variance(eta)
    fit, current = None, np.inf
    for number in range(MAX_STEPS):
        residuals = family.residuals(y, eta)
        # The floor bounds the working residuals, and doesn't move the solution.
        variance = np.maximum(
            family.variance(eta), 1e-10 * np.abs(residuals) + _MIN_VARIANCE
        )
        working_weights, response = weights * variance, residuals / variance
        if fit is None:  # The first step starts from the data, not from coefficients.
            response += eta - offset
        earlier, root_weights = fit, np.sqrt(working_weights)
        rows = root_weights, response, family.has_scale
        fit = _step(terms, design, columns, *rows, fit, number < _FREE_STEPS, prior)
        columns, move = fit.kept, design.dot(fit.coefficients) + offset - eta
        size, longest = working_weights @ move**2 / unit, np.abs(move).max()

        reached = deviance(eta + move)
        if earlier is not None:
            # Far from the solution Newton's method can overshoot.
            limit = current * (1 + 1e-10) + 1e-12 * unit
            limit += penalty(earlier.coefficients, fit)
            for _ in range(50):
                if reached + penalty(fit.coefficients, fit) <= limit:
                    break
                halfway = (fit.coefficients + earlier.coefficients) / 2
                fit, move = replace(fit, coefficients=halfway), move / 2
                reached = deviance(eta + move)
        eta, current = eta + move, reached
        fit = replace(fit, residual_norm=float(np.sqrt(max(current, 0))))

        if (
            can_diverge
            and family == BINOMIAL
            and (((eta > offset) == (y > 0)) & (eta != offset)).all()
        ):
            # The terms divide the classes, and any multiple of them fits better.
            return replace(fit, separated=np.arange(len(y)))
        if can_diverge and earlier is not None and size < 1e-10 and longest > 0.5:
            moving = np.flatnonzero(np.abs(move) > 0.1)
            # These rows still approach a perfect fit, though the deviance has converged.
            if np.abs(residuals[moving]).max() < 1e-3:
                return replace(fit, separated=moving)
        # The choice of lambda is itself approximate, so a smooth needs fewer digits.
        if longest < 0.01 and (size < 1e-15 or fit.ridge is not None):
            if not can_diverge:
                return fit
            return replace(fit, separated=_find_saturated_rows(problem, fit, eta))
    assert fit is not None
    return replace(fit, converged=False)


def _find_saturated_rows(problem: Problem, fit: Fit, eta: FloatArray) -> IntArray:
    """Return any separated rows that a long step has fitted exactly, so they can't move."""
    terms, design, family, _, weights, _ = problem
    # The variance is symmetric in eta or rises with it, so it is least at an end.
    if family.variance(np.array([eta.min(), eta.max()])).min() > _MIN_VARIANCE:
        return np.empty(0, int)
    root_weights = np.sqrt(weights) * (family.variance(eta) > _MIN_VARIANCE)
    unpenalized = fit.kept[terms.penalties[fit.kept] < 0]
    directions = find_aliases(terms, design, unpenalized, root_weights)
    changes = np.abs(design.dot(directions)).sum(axis=0)
    return np.flatnonzero(changes > 1e-7 * changes.max())


def _step(
    terms: Terms,
    design: Design,
    columns: IntArray,
    root_weights: FloatArray | None,
    response: FloatArray,
    has_scale: bool,
    earlier: Fit | None = None,
    may_roughen: bool = True,
    prior: Prior | None = None,
) -> Fit:
    """Fit the response by penalised least squares, on top of any earlier fit."""
    plain, penalized = np.split(columns, [columns.searchsorted(len(terms.rounding))])
    coefficients = (
        np.zeros(design.width) if earlier is None else earlier.coefficients.copy()
    )
    # A normal prior is the same as more rows, whose responses are zero.
    prior_rows = None
    if prior is not None:
        prior_rows = np.c_[prior.root[:, columns], -prior.root @ coefficients]
    projection = _project(terms, design, columns, root_weights, response, prior_rows)
    kept, inverse, cross, rest, _, _ = projection
    if not len(kept):
        raise ValueError(
            "Every column that terms makes is zero, so there is nothing to fit."
        )
    rank, effects, rss = len(kept), cross[:, -1], rest[-1, -1]
    root = np.zeros((design.width, rank + len(penalized)))
    df, test_df = np.zeros((2, design.width))
    root[plain, :rank], df[plain[kept]], test_df[plain[kept]] = inverse, 1, 1
    reml, ridge, converged = None, None, True

    if len(penalized):
        G, b, overlap = rest[:-1, :-1], rest[:-1, -1], cross[:, :-1]
        # Rounding must not make G indefinite where the rows say nothing.
        sizes = G.diagonal() + np.sum(overlap**2, axis=0)
        rounding = np.maximum(1e-12 * sizes, -2 * G.diagonal())
        G = G + np.diag(rounding + 1e-20 * (sizes.max() or 1))
        if has_scale and earlier is None and rss < ROUNDING**2 * (effects @ effects):
            b, rss = 0 * b, 0  # The fit is exact already.
        before = coefficients[penalized]
        b, rss = b + G @ before, rss + 2 * b @ before + before @ G @ before
        numbers = np.unique(terms.penalties[penalized], return_inverse=True)[1]
        reml = Reml(G, b, rss, numbers, len(design) - rank if has_scale else None)
        start = None if earlier is None else earlier.ridge
        min_lambdas = None if prior is None else prior.min_lambdas
        ridge, converged = reml.solve(start, may_roughen, min_lambdas)
        u, lambdas = ridge.coefficients, np.exp(ridge.log_lambdas)[numbers]

        coefficients[penalized], effects = u, effects - overlap @ (u - before)
        rss = ridge.penalized_rss - lambdas @ u**2 if rss > 0 else 0
        spread, _ = lapack.dtrtri(ridge.factor)
        root[penalized, rank:], root[plain, rank:] = spread, -inverse @ overlap @ spread
        shrinkage = spread @ spread.T * lambdas
        df[penalized] = 1 - shrinkage.diagonal()
        test_df[penalized] = 1 - np.sum(shrinkage * shrinkage.T, axis=1)

    coefficients[plain] += inverse @ effects
    in_fit, norm = np.concatenate([plain[kept], penalized]), np.sqrt(max(rss, 0))
    fit = Fit(
        coefficients, root, in_fit, df, test_df, norm, effects, reml, ridge, converged
    )
    if earlier is not None:  # Later steps are given only the independent columns.
        return replace(fit, aliases=earlier.aliases)
    if rank < len(plain) and terms.has_factors:
        return replace(fit, aliases=projection.compute_aliases(plain, design.width))
    return fit


def find_aliases(
    terms: Terms, design: Design, columns: IntArray, root_weights: FloatArray
) -> FloatArray:
    """Return a basis for the null space of some unpenalised columns, in weighted rows."""
    projection = _project(terms, design, columns, root_weights, np.ones(len(design)))
    return projection.compute_aliases(columns, design.width)


class _Projection(NamedTuple):
    """The QR decomposition of the unpenalised columns, and the other columns beside it."""

    kept: IntArray
    #: The inverse of R, with a row of zeros for each collinear column.
    inverse: FloatArray
    #: Q' times the penalised columns and the response.
    cross: FloatArray
    #: The products of what Q leaves of those.
    rest: FloatArray
    #: A triangle with the products of the unpenalised columns, and Q' in its coordinates.
    triangle: FloatArray
    Qt: FloatArray

    def compute_aliases(self, columns: IntArray, width: int) -> FloatArray:
        """Return each collinear column less its regression on the others, as columns."""
        omitted = np.setdiff1d(np.arange(len(columns)), self.kept)
        vectors = -self.inverse @ (self.Qt @ self.triangle[:, omitted])
        lengths = np.linalg.norm(self.triangle, axis=0)
        sizes = np.abs(vectors) * lengths[:, None]
        vectors[sizes <= 1e-7 * sizes.sum(axis=0)] = 0  # Those are rounding errors.
        vectors[omitted, np.arange(len(omitted))] = 1
        aliases = np.zeros((width, len(omitted)))
        aliases[columns] = vectors
        return aliases


def _project(
    terms: Terms,
    design: Design,
    columns: IntArray,
    root_weights: FloatArray | None,
    response: FloatArray,
    prior_rows: FloatArray | None = None,
) -> _Projection:
    n_plain = int(columns.searchsorted(len(terms.rounding)))
    is_all = len(columns) == design.width
    R = None
    if len(design) > n_plain:
        gram = design.gram(root_weights, response)
        if not is_all:
            chosen = np.append(columns, -1)
            gram = gram[np.ix_(chosen, chosen)]
        if prior_rows is not None:
            gram = gram + prior_rows.T @ prior_rows
        R = cholesky_factor(gram[:n_plain, :n_plain], terms.max_condition)
    if R is not None:
        others, _ = lapack.dtrtrs(R, gram[:n_plain, n_plain:], trans=1)
        rest = gram[n_plain:, n_plain:] - others.T @ others

    # Nearly collinear columns, or a nearly exact fit, need the slower QR decomposition.
    if R is None or rest[-1, -1] * terms.max_condition**2 < gram[-1, -1]:

        def block(rows: slice) -> FloatArray:
            B = design.rows(rows)
            A = np.vstack([B if is_all else B[columns], response[rows]])
            return A if root_weights is None else A * root_weights[rows]

        triangle = triangular_factor(block, len(design), len(columns) + 1)
        if prior_rows is not None:
            triangle = np.linalg.qr(np.vstack([triangle, prior_rows]), mode="r")
        R, others, rest = triangle[:, :n_plain], triangle[:, n_plain:], 0

    lengths = np.sqrt(np.sum(R * R, axis=0))
    shift_rounding = np.broadcast_to(terms.shift_rounding, terms.rounding.shape)
    plain = columns[:n_plain]
    noise = terms.rounding[plain] * lengths + shift_rounding[plain] * lengths[:1]
    kept, Q, inverse = independent_columns(R, noise)
    cross = Q @ others
    left = others - Q.T @ cross
    return _Projection(kept, inverse, cross, rest + left.T @ left, R, Q)
