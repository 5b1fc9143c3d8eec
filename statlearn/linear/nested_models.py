"""Test whether a larger model fits better than a smaller one."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc
from sklearn.utils.validation import check_is_fitted

from statlearn._core.inference import InferenceModel


def anova(*models: InferenceModel) -> pd.DataFrame:
    """Compare nested models by F tests or likelihood-ratio tests, like R's `anova`.

    Parameters
    ----------
    *models : fitted models
        Two or more of `LeastSquares`, `LogisticRegression`, the additive models, `Loess`
        and the splines, from the smallest to the largest, fitted to the same rows. Each
        should be a special case of the next, which is not checked.

    Returns
    -------
    DataFrame
        A row for each model, with its `residual_df` and `deviance` (for normal noise, the
        residual sum of squares). Each row after the first tests that model against the
        one before it: `df` is how many more it spends, `statistic` is F, or the fall in
        deviance if the noise's scale is known, and `p` is the p-value. They are NaN if
        the larger model fits no better.

    Notes
    -----
    As in R, every F test takes its estimate of the noise from the largest model. For a
    smoother the test is approximate (Cleveland and Devlin, 1988), and its p-value is too
    small if the smoothness was chosen from the same data. To test whether one smooth term
    is needed at all, prefer the p-value in `summary()`.

    Examples
    --------
    >>> import statlearn as sl
    >>> wage = sl.datasets.load_wage()
    >>> fits = [sl.LeastSquares(d).fit(wage["age"], wage["wage"]) for d in (2, 3, 4)]
    >>> sl.anova(*fits)[["statistic", "p"]].round(4)
                            statistic       p
    model
    LeastSquares(degree=2)        NaN     NaN
    LeastSquares(degree=3)     9.8894  0.0017
    LeastSquares(degree=4)     3.8101  0.0510
    """
    _check_comparable(models)
    fits = [model._comparison for model in models]
    deviance = np.array([fit.deviance for fit in fits])
    residual_df, second_traces = np.array([fit.residual_traces for fit in fits]).T
    df, gain = -np.diff(residual_df, prepend=np.nan), -np.diff(deviance, prepend=np.nan)
    # Two smoothers can come out as the same line, which leaves nothing to test.
    is_test = (np.abs(df) > 1e-3) & (df * gain >= 0)
    extra, gain = np.abs(np.where(is_test, [df, gain], np.nan))
    if models[0]._family.has_scale:
        largest = models[residual_df.argmin()]
        statistic = gain / extra / (largest.sigma_**2 or np.nan)
        # Satterthwaite's approximation; for least squares it is just the extra df.
        shape = extra**2 / np.abs(np.diff(second_traces, prepend=np.nan))
        p = fdtrc(shape, largest._residual_df, statistic)
    else:
        statistic, p = gain, chdtrc(extra, gain)
    labels = [getattr(m, "terms", None) or " ".join(repr(m).split()) for m in models]
    return pd.DataFrame(
        {"residual_df": residual_df, "deviance": deviance, "df": df}
        | {"statistic": statistic, "p": p},
        index=pd.Index(labels, name="model"),
    )


def _check_comparable(models: tuple[InferenceModel, ...]) -> None:
    if len(models) < 2:
        raise ValueError(
            "anova compares two or more fitted models, as in anova(smaller, larger). To "
            "test a term, fit the model with it and without it."
        )
    for model in models:
        if not isinstance(model, InferenceModel):
            raise TypeError(
                "anova takes LeastSquares, LogisticRegression, additive models, Loess "
                f"and splines; got {type(model).__name__}. Use compare for other models."
            )
        check_is_fitted(model)
    first = models[0]._comparison
    for number, model in enumerate(models[1:], start=2):
        if model._family != models[0]._family:
            raise ValueError(
                f"Models 1 and {number} are of different families, so their deviances "
                "can't be compared."
            )
        other = model._comparison
        if first.checksum != other.checksum:
            raise ValueError(
                f"Models 1 and {number} were fitted to different rows ({first.row_count:,} "
                f"and {other.row_count:,}), responses or weights. Fit every model to the "
                "same rows in the same order, dropping incomplete rows first."
            )
