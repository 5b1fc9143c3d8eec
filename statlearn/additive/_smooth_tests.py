"""Test whether a smooth term is zero everywhere (Wood, 2013)."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc

from statlearn._core.arrays import FloatArray
from statlearn._core.messages import make_labels_unique
from statlearn._model.fitting.irls import Fit
from statlearn._model.terms.model_terms import Term


def smooth_table(
    curves: list[Term], fit: Fit, gram: FloatArray, sigma: float, error_df: float
) -> pd.DataFrame:
    """Return each curve's df, statistic and p-value, given the design's B'WB."""
    rows = []
    for curve in curves:
        own = np.intersect1d(curve.columns, fit.kept)
        statistic = p = np.nan
        if len(own) and sigma > 0:
            wald, rank = _wald(fit, own, gram[np.ix_(own, own)])
            statistic, p = wald, chdtrc(rank, wald)
            if np.isfinite(error_df):
                statistic = wald / sigma**2 / rank
                p = fdtrc(rank, error_df, statistic)
        rows.append((fit.df[own].sum(), statistic, p))
    index = pd.Index(make_labels_unique(curve.label for curve in curves), name="term")
    return pd.DataFrame(rows, index, ["df", "statistic", "p"], dtype=float)


def _wald(fit: Fit, own: np.ndarray, gram: FloatArray) -> tuple[float, float]:
    """Return the Wald statistic of the curve's values at the rows, and its df.

    The penalty has all but removed most directions in which the curve could vary, and to
    count those would waste the test's power. So it counts only as many as the curve's df,
    the last of them in part.
    """
    sizes = np.sqrt(gram.diagonal()) + np.finfo(float).tiny
    spread, directions = np.linalg.eigh(gram / sizes / sizes[:, None])
    R = np.sqrt(spread.clip(0))[:, None] * directions.T * sizes
    U, errors, _ = np.linalg.svd(R @ fit.root[own], full_matrices=False)
    rank = float(np.clip(fit.test_df[own].sum(), 1, len(errors)))
    shares = np.clip(rank - np.arange(len(errors)), 0, 1)
    counted = shares > 0
    z = (R @ fit.coefficients[own] @ U)[counted] / errors[counted]
    return shares[counted] @ z**2, rank
