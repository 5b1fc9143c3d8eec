"""Give finite estimates where some terms predict some rows perfectly.

The likelihood then rises for ever along some directions of the coefficients. Those
directions get a weak normal prior, after Gelman, Jakulin, Pittau and Su (2008), and the
others get none, so they keep nearly the values that they have in the limit.
"""

from bisect import bisect_left

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.messages import first_few
from statlearn._model.fitting.irls import (
    Fit,
    Prior,
    Problem,
    find_aliases,
    fit_reweighted,
)
from statlearn._model.inference.estimability import Aliasing
from statlearn._model.terms.decomposition import Decomposition
from statlearn._model.terms.model_terms import Term

#: On the scale of the link: for a standardised column, a level, or a curve's height.
PRIOR_SD = 2.5


def fit_separated(
    problem: Problem, divergent_fit: Fit, aliasing: Aliasing | None
) -> tuple[Fit, str]:
    """Return the posterior mode, and a message that names the terms that separate."""
    terms, design, weights = problem.terms, problem.design, problem.weights
    columns, separated_rows = divergent_fit.kept, divergent_fit.separated
    unpenalized = columns[terms.penalties[columns] < 0]
    selection = (np.arange(design.width)[:, None] == unpenalized).astype(float)
    if aliasing is not None:
        selection = aliasing.minimize_interactions(selection)
    decomposition = Decomposition.from_rows(terms, design.values, weights)
    components, _ = decomposition.compute_components(selection)
    prior_root = np.zeros((len(components), design.width))
    prior_root[:, unpenalized] = components / PRIOR_SD

    if len(separated_rows) < len(design):
        # The unbounded directions are those that change no other row's fit.
        root_weights = np.sqrt(weights)
        root_weights[separated_rows] = 0
        directions = find_aliases(terms, design, unpenalized, root_weights)
        if directions.size:
            basis = np.linalg.qr(prior_root @ directions).Q
            fit = fit_reweighted(problem, columns, Prior(basis.T @ prior_root))
            if not len(fit.separated):
                involved = [t for t in terms.terms if directions[t.columns].any()]
                return fit, _format_message(problem, involved, separated_rows)
            separated_rows = np.union1d(separated_rows, fit.separated)

    prior = Prior(np.linalg.qr(prior_root, mode="r"), _compute_min_lambdas(problem))
    fit = fit_reweighted(problem, columns, prior)
    involved = _find_separating_terms(problem, fit, len(separated_rows))
    return fit, _format_message(problem, involved, separated_rows)


def _compute_min_lambdas(problem: Problem) -> FloatArray:
    """Return the lambdas at which each curve's prior root mean square is `PRIOR_SD`."""
    shares, penalties = problem.weights / problem.weights.sum(), problem.terms.penalties
    mean_squares = problem.design.gram(np.sqrt(shares), shares).diagonal()[:-1]
    numbers = np.unique(penalties[penalties >= 0], return_inverse=True)[1]
    return np.bincount(numbers, mean_squares[penalties >= 0]) / PRIOR_SD**2


def _find_separating_terms(problem: Problem, fit: Fit, row_count: int) -> list[Term]:
    """Return the fewest of the strongest terms that separate ``row_count`` rows.

    Where every row is fitted perfectly, no coefficient has a maximum-likelihood estimate,
    not even that of a useless term, so only refits can tell which terms are needed.
    """
    terms = problem.terms

    def measure_effect(term: Term) -> float:
        is_own = np.isin(np.arange(len(fit.coefficients)), term.columns)
        return -float(problem.design.dot(fit.coefficients * is_own).std())

    ranked = sorted(terms.terms, key=measure_effect)

    def is_separating(term_count: int, columns: IntArray) -> bool:
        omitted = [column for term in ranked[term_count:] for column in term.columns]
        if not len(columns := np.setdiff1d(columns, omitted)):
            return False
        return len(fit_reweighted(problem, columns).separated) >= row_count

    # Straight lines are much faster to refit than curves, and are often enough.
    columns = fit.kept[terms.penalties[fit.kept] < 0]
    if len(columns) < len(fit.kept) and not is_separating(len(ranked), columns):
        columns = fit.kept
    counts = range(1, len(ranked))
    count = 1 + bisect_left(counts, True, key=lambda n: is_separating(n, columns))
    return [term for term in terms.terms if any(term is t for t in ranked[:count])]


def _format_message(problem: Problem, terms: list[Term], rows: IntArray) -> str:
    labels = [term.label for term in terms]
    subject = " and ".join(labels) if len(labels) <= 4 else first_few(labels, 4)
    verb = "together predict" if len(labels) > 1 else "predicts"
    which_rows = f"{len(rows):,} of the training rows"
    if len(rows) == len(problem.y):
        which_rows = f"all {len(rows):,} training rows"
    advice = "Check that no predictor gives away y."
    for variable, codes in problem.design.values.items():
        if variable.label == subject and variable.levels is not None:
            levels = [variable.levels[i] for i in np.unique(codes[rows])]
            which_rows += f" (those with {first_few(map(repr, levels), 5)})"
            advice = "To do without it, merge such levels with others."
    return (
        f"Separation: {subject} {verb} {which_rows} perfectly, so the likelihood has no "
        f"maximum. A weak normal prior (SD {PRIOR_SD} for a standardised column or a "
        f"level) keeps the estimates finite, and decides how large they are. {advice}"
    )
