"""Choose lambda, by restricted maximum likelihood or generalised cross-validation."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import chdtri

from statlearn._core.arrays import FloatArray
from statlearn.splines._solver import PenalizedSolver

#: In small samples both scores can favour a fit through the noise, so a chosen fit
#: stays below this share of the rows in df.
MAX_DF_SHARE = 0.9
#: REML has taken signal for noise if another fit's error is surely this many times lower.
MISSED_SIGNAL = 2

_STEP = 0.25  # Of the grid of log(lambda).
_GOOD_ENOUGH_TO_SEARCH = 1e-13  # An eigenvalue's share of the largest.


def choose_lambda(
    solver: PenalizedSolver, criterion: str
) -> tuple[PenalizedSolver, FloatArray]:
    """Return a solver that is accurate at the chosen lambda, and it as an array of one."""
    if solver.needs_no_penalized_part:
        return solver, np.array([np.inf])
    choose = _by_gcv if criterion == "gcv" else _by_reml
    searched = solver.accurate_at(MAX_DF_SHARE * solver.size, _GOOD_ENOUGH_TO_SEARCH)
    lambda_ = choose(searched)
    if searched is solver:
        searched = solver.accurate_at(solver.df(lambda_)[0])
        lambda_ = lambda_ if searched is solver else choose(searched)
    return searched, lambda_


def _by_reml(solver: PenalizedSolver) -> FloatArray:
    """Return the lambda of the lowest REML score, unless that fit is plainly wrong."""
    best = next(_local_minima(lambda x: solver.reml(x) / solver.n_rows, solver))
    least = _least_lambda(solver)
    best = np.maximum(best, least)
    # REML expects short waves to be faint, so it can miss a cycle of under eight rows.
    others = np.maximum(np.exp(solver.log_grid(1)), least)
    residual_df = solver.residual_df(others)
    upper_bounds = solver.gcv(others) * residual_df / chdtri(residual_df, 1 - 1e-6)
    is_missed = solver.gcv(best) > MISSED_SIGNAL * upper_bounds.min()
    return others[[upper_bounds.argmin()]] if is_missed else best


def _by_gcv(solver: PenalizedSolver) -> FloatArray:
    """Return the lambda of the lowest local minimum of GCV; without one, REML's."""
    least = _least_lambda(solver)
    for lambda_ in _local_minima(lambda x: np.log(solver.gcv(x)), solver):
        # The line is a minimum only if GCV doesn't fall below it on the way to the limit.
        if np.isinf(lambda_) and solver.gcv(least) < solver.gcv(lambda_) * (1 - 1e-9):
            continue
        if lambda_ >= least:
            return lambda_
    return _by_reml(solver)


def _least_lambda(solver: PenalizedSolver) -> FloatArray:
    return solver.lambdas_for(np.array([MAX_DF_SHARE * solver.n_rows - 1e-6]))


def _local_minima(
    score: Callable[[FloatArray], FloatArray], solver: PenalizedSolver
) -> Iterator[FloatArray]:
    """Yield the lambda at each minimum, lowest first; 0 and infinity can be minima."""

    def tilted(log_lambdas: FloatArray) -> FloatArray:
        # Where the score is flat, this prefers the smoother fit to chance rounding.
        return score(np.exp(log_lambdas)) - 1e-13 * log_lambdas

    grid = solver.log_grid(_STEP)
    scores = tilted(grid)
    falls = np.diff(scores, prepend=np.inf, append=np.inf) <= 0
    minima = np.flatnonzero(falls[:-1] & ~falls[1:])
    for i in minima[scores[minima].argsort()]:
        if i in (0, len(grid) - 1):
            yield np.array([np.inf if i else 0.0])
            continue
        # Look closer, then move to the bottom of the parabola through three points.
        near = grid[i] + _STEP / 10 * np.arange(-10, 11)
        near_scores = tilted(near)
        lowest = 1 + near_scores[1:-1].argmin()
        below, at, above = near_scores[lowest - 1 : lowest + 2]
        curvature = below - 2 * at + above
        shift = (below - above) / (2 * curvature) if curvature > 0 else 0
        yield np.exp([near[lowest] + _STEP / 10 * shift])
