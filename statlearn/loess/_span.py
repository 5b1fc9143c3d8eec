"""Which spans the data allow, and the choice among them by AICc."""

from dataclasses import replace
from functools import cache
from math import ceil, inf, log

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from statlearn._core.arrays import FloatArray, distinct_rows
from statlearn._core.polynomials import polynomial_terms
from statlearn._core.precision import ROUNDING
from statlearn.loess._binning import bin_rows
from statlearn.loess._local import LocalRegression, count_neighbors
from statlearn.loess._tree_surface import TreeSurface

#: Wider than this, a local polynomial is all but a global one.
WIDEST = 2.0
#: The narrowest spans to try. Below them, fits and their intervals become slow.
NARROWEST, NARROWEST_OF_SEVERAL = 1 / 256, 1 / 64
#: The spans to try in each halving, around the best of the halvings.
STEPS = 4
#: The tree has from five to ten vertices in each neighbourhood of one predictor.
VERTICES_PER_WINDOW = 5
#: The relative ridge penalty of the direct fits that score a span.
RIDGE = 1e-11


def compute_aicc(rss: float, trace: float, n_rows: int) -> float:
    """Return the corrected AIC of a fit; infinite if it nearly interpolates."""
    if trace >= n_rows - 2:
        return inf
    return log(rss / n_rows) + 1 + 2 * (trace + 1) / (n_rows - trace - 2)


def choose_span(local: LocalRegression, use_tree: bool) -> float:
    """Return the span with the lowest AICc; of equals, the widest.

    The fits that are scored are those of R's tree if ``use_tree``, and otherwise direct.
    AICc can have several minima, as when a cycle rides on a trend, so every halving is
    tried before the search narrows.
    """
    bins = bin_rows(local)
    points = bins.local.points
    narrowest = NARROWEST if points.shape[1] == 1 else NARROWEST_OF_SEVERAL
    n_steps = round(STEPS * log(WIDEST / narrowest, 2))
    spans = [WIDEST * 2 ** (-step / STEPS) for step in range(n_steps + 1)]
    spans = [s for s in spans if _has_enough_neighbors(points, s, local.degree)]
    halvings = range(0, len(spans), STEPS)

    measure_fit = _measure_tree_fit if use_tree else _measure_direct_fit
    if points.shape[1] == 1 and bins.local is not local:
        measure_fit = _measure_binned_curve

    @cache
    def measure_step(step: int) -> tuple[float, float]:
        return measure_fit(replace(bins.local, span=spans[step]))

    # The trend across a bin is no noise, so the bins' own residuals limit its share.
    n_bins = np.count_nonzero(bins.local.weights)
    fits = [fit for fit in map(measure_step, halvings) if fit[1] < n_bins / 2]
    noise_ss = [bins.within_df * rss / (n_bins - trace) for rss, trace in fits]
    omitted_ss = bins.replicate_ss + min([bins.within_ss, *noise_ss])
    # Among exact fits, the degrees of freedom must decide, and not rounding errors.
    floor = ROUNDING**2 * (local.weights @ local.response**2) + np.finfo(float).tiny
    n_rows = int(np.count_nonzero(local.weights))

    def score_step(step: int) -> float:
        rss, trace = measure_step(step)
        score = compute_aicc(max(rss + omitted_ss, floor), trace, n_rows)
        return round(score, 10)  # so that rounding breaks no tie

    best = min(halvings, key=score_step)
    nearby = range(max(best - STEPS + 1, 0), min(best + STEPS, len(spans)))
    return spans[min(nearby, key=score_step)]


def _measure_tree_fit(local: LocalRegression) -> tuple[float, float]:
    """Return the residual sum of squares, and the trace of the smoother matrix."""
    surface = TreeSurface.fit(local)
    return float(local.weights @ surface.residuals**2), surface.trace


def _measure_binned_curve(local: LocalRegression) -> tuple[float, float]:
    """Approximate those of one predictor's tree, from vertices at regular ranks."""
    x = local.points[:, 0]
    stride = ceil(local.n_neighbors / VERTICES_PER_WINDOW)
    vertices = np.unique(np.append(x[::stride], x[-1]))
    fits = local.fit(vertices[:, None], n_estimates=2)
    fitted = CubicHermiteSpline(vertices, *fits.estimates.T)(x)
    trace = local.weights @ np.interp(x, vertices, fits.inverse_rows[:, 0, 0])
    return float(local.weights @ (local.response - fitted) ** 2), float(trace)


def _measure_direct_fit(local: LocalRegression) -> tuple[float, float]:
    """Return those of the direct surface."""
    groups = distinct_rows(local.points)
    fits = local.fit(local.points[groups.representatives], ridge=RIDGE)
    residuals = local.response - fits.estimates[groups.group_of_row, 0]
    trace = local.weights @ fits.inverse_rows[groups.group_of_row, 0, 0]
    return float(local.weights @ residuals**2), float(trace)


def check_span(points: FloatArray, span: float, degree: int) -> None:
    """Refuse neighbourhoods with fewer rows than the polynomial has terms."""
    if _has_enough_neighbors(points, span, degree):
        return
    n_rows, n_terms = len(points), len(polynomial_terms(points.shape[1], degree))
    # Replicates all enter their own neighbourhood, however small the span.
    replicates = distinct_rows(points).counts.min()
    if replicates >= max(n_terms, 2) and count_neighbors(n_rows, span) > 0:
        return
    if n_rows < n_terms:
        raise ValueError(
            f"degree={degree} needs at least {n_terms} rows; got {n_rows} samples."
        )
    # One spare neighbour, because evenly spaced data put two points on the rim.
    enough = ceil(100 * (n_terms + 2) / n_rows) / 100
    raise ValueError(
        f"span={span:g} leaves too few of the {n_rows} rows in each neighbourhood for "
        f"degree={degree}; span={enough:g} or more would work."
    )


def _has_enough_neighbors(points: FloatArray, span: float, degree: int) -> bool:
    n_terms = len(polynomial_terms(points.shape[1], degree))
    # The farthest neighbour gets no weight, unless the span extends beyond it.
    return count_neighbors(len(points), span) - (span <= 1) >= n_terms
