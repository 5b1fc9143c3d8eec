"""Decompose expected test error into squared bias, variance and noise."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from statlearn._core.arrays import FloatArray
from statlearn._core.limits import MAX_NUMBERS, check_size
from statlearn._core.precision import ROUNDING
from statlearn._core.settings import check_integer
from statlearn.assessment._data import Data, find_classes
from statlearn.assessment._fitting import Request, fit_and_predict
from statlearn.assessment._parallel import as_seed, derive_seed, run_tasks
from statlearn.assessment._predictions import encode_response
from statlearn.assessment._splits import Split, encode_groups
from statlearn.assessment._sweep import Sweep
from statlearn.assessment._validation import validate_data
from statlearn.assessment._warnings import deduplicate_warnings
from statlearn.assessment.results import BiasVariance, make_value_index
from statlearn.assessment.sampling import (
    FITS,
    SAMPLES,
    Simulation,
    multiply_errors,
)

MAX_REPEATS = 1_000_000
#: On real data, the fraction of the rows in each of the two training sets.
TRAINING_FRACTION = 0.4

#: The table's columns, the test error of each repeat, and the rows in a training sample.
type Decomposition = tuple[dict[str, FloatArray], FloatArray, int]


@deduplicate_warnings
def bias_variance(
    estimator: BaseEstimator,
    population: Any,
    y: ArrayLike | None = None,
    *,
    param: str | None = None,
    values: Iterable[Any] | None = None,
    n_train: int | None = None,
    n_repeats: int = 200,
    X_train: Any = None,
    X_test: Any = None,
    groups: ArrayLike | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> BiasVariance:
    r"""Decompose a model's expected test error into squared bias, variance and noise.

    Parameters
    ----------
    estimator : estimator
        Any scikit-learn regressor, classifier or Pipeline. It is cloned, not changed.
    population : population, X or (X, y)
        A known truth from `statlearn.populations`, or any object that has
        `sample(n, random_state)` and either `f(X)` and `noise_variance` or
        `posterior(X)` and `classes`. Or real data: the predictors, or the pair.
    y : array of shape (n_rows,), optional
        The response or the labels of real data.
    param : str, optional
        A parameter to vary. For a Pipeline, give the full name or the bare name of a
        parameter of its last step.
    values : sequence, optional
        Up to 100,000 values, of any type and in any order. All see the same samples.
    n_train : int, optional
        The rows in each training sample: by default 100 from a population, and 40% of
        real data, where it must be under half.
    n_repeats : int, default 200
        The number of training samples, or for real data of pairs, from 3 to a million.
    X_train : DataFrame or array, optional
        A fixed design: every sample has these predictors, and only y is resampled,
        with normal noise or from the posterior. For populations only.
    X_test : DataFrame or array, optional
        The points to average over. By default, 1,000 drawn from the population. For
        populations only.
    groups : array of shape (n_rows,), optional
        For real data: rows with the same label stay together.
    random_state : int, Generator or None, default 0
        Seeds the samples, and any part of the estimator that has `random_state=None`.
    n_jobs : int, optional
        The number of joblib workers; -1 uses all. The result doesn't depend on it.

    Returns
    -------
    BiasVariance
        With `.table` and `.plot()`.

    Raises
    ------
    FitError
        If any fit fails. It is a `ValueError` that names the model, value and sample.

    See Also
    --------
    textbook.bias_variance, textbook.bias_variance_from_pairs

    Notes
    -----
    At a test point $x_0$, averaging over training samples and over the noise in $y_0$,

    $$E\big(y_0 - \hat f(x_0)\big)^2 = \big(E \hat f(x_0) - f(x_0)\big)^2
    + \mathrm{Var}\, \hat f(x_0) + \mathrm{Var}\, \epsilon.$$

    The table averages each term over the test points. The mean of R fits still varies,
    which inflates its squared distance from f by the variance over R. That is
    subtracted, so a squared bias that is truly zero can come out just below zero.

    Real data have no known f. Each repeat splits the rows at random into two training
    sets and a test set. With the two fits $f$ and $g$, the mean of $(f - g)^2 / 2$ is
    unbiased for the variance at that training size, and the mean of $(y - f)(y - g)$ for
    `bias2_plus_noise`.

    Error rate has no such decomposition. For a classifier it is the Brier score's, with
    the posterior in place of f (halved for two classes, as in scikit-learn), and the
    error rate is reported beside the Bayes rate. A classifier without `predict_proba`
    is taken to give probability one to the class that it chooses.

    The standard errors say how much a result would change with `random_state`. For a
    bias near zero they are conservative. Values times test points times classes may
    be at most 20 million.

    Examples
    --------
    >>> import statlearn as sl
    >>> line = sl.populations.RegressionPopulation(
    ...     lambda X: 2 * X["x"], noise_sd=1, bounds={"x": (0, 1)}
    ... )
    >>> result = sl.bias_variance(
    ...     sl.KNNRegressor(), line, param="n_neighbors", values=[1, 10, 100]
    ... )
    >>> result.table[["bias2", "variance", "noise"]].abs().round(1)
    mean squared error  bias2  variance  noise
    n_neighbors
    1              0.0       1.0    1.0
    10             0.0       0.1    1.0
    100            0.3       0.0    1.0
    """
    sweep = Sweep.from_input(estimator, param, values)
    n_repeats = check_integer("n_repeats", n_repeats, 3, MAX_REPEATS)
    check_size(
        "Use fewer of them.", copies=10, values=len(sweep.values), repeats=n_repeats
    )
    if y is None and isinstance(population, tuple | list) and len(population) == 2:
        population, y = population
    if y is None:
        if groups is not None:
            raise ValueError("groups is for real data; give X and y.")
        source = Simulation(population, sweep, n_train, X_train, X_test, random_state)
        columns, errors, n_train = _decompose_by_simulation(
            source, sweep, n_repeats, n_jobs
        )
    elif X_train is not None or X_test is not None:
        raise ValueError(
            "Real data are split into training and test rows, so give them without "
            "X_train or X_test."
        )
    else:
        data = validate_data([sweep], population, y, groups)
        pairs = _PairedSamples(data, sweep, n_train, groups, as_seed(random_state))
        columns, errors, n_train = pairs.decompose_error(n_repeats, n_jobs)
    if np.isnan(columns["df"]).any():
        del columns["df"]

    index = make_value_index(
        *(((sweep.name,), "model") if param is None else (sweep.values, param))
    )
    loss = "Brier score" if sweep.is_classifier else "mean squared error"
    return BiasVariance(
        table=pd.DataFrame(columns, index=index).rename_axis(columns=loss),
        model=sweep.name,
        param=param,
        values=None if param is None else sweep.values,
        loss=loss,
        repeat_errors=pd.DataFrame(errors, columns=index).rename_axis("repeat"),
        n_train=n_train,
    )


def _decompose_by_simulation(
    source: Simulation, sweep: Sweep, n_repeats: int, n_jobs: int | None
) -> Decomposition:
    """Keep running sums at each test point, in a few groups for a jackknife."""
    n_values, (n_test, n_outputs) = len(sweep.values), source.truth.shape
    check_size(
        "Use fewer of them.",
        copies=12,
        values=n_values,
        test_points=n_test,
        classes=n_outputs,
    )
    max_groups = MAX_NUMBERS // 12 // (n_values * n_test * n_outputs)
    n_groups = min(20, n_repeats, max(5, max_groups))
    counts = np.bincount(np.arange(n_repeats) % n_groups)
    errors = np.zeros((n_groups, n_values, n_test, n_outputs))
    squares, excess = np.zeros((2, n_groups, n_values, n_test))
    noise = source.compute_noise()
    bayes_rate = None if source.classes is None else source.compute_bayes_rate()
    test_errors, df = np.empty((2, n_repeats, n_values))
    for i, predictions in enumerate(source.run_repeats(sweep, n_repeats, n_jobs)):
        error = source.compute_errors(predictions)
        square = multiply_errors(error, error)
        errors[i % n_groups] += error
        squares[i % n_groups] += square
        if bayes_rate is not None:
            excess[i % n_groups] += source.compute_excess_error_rate(predictions)
        test_errors[i], df[i] = square.mean(axis=1) + noise.mean(), predictions.df

    def compute_terms(
        n: Any, errors: Any, squares: Any, excess: Any
    ) -> dict[str, FloatArray]:
        """Return each term at each test point, as (n_values, n_test), from the sums."""
        square_of_mean = multiply_errors(errors, errors) / n**2
        variance = np.maximum(squares / n - square_of_mean, 0) * (n / (n - 1))
        bias2, zeros = square_of_mean - variance / n, np.zeros_like(variance)
        result = {"bias2": bias2, "variance": variance, "noise": zeros + noise}
        result["total"] = squares / n + noise
        if bayes_rate is not None:
            result |= {
                "error_rate": excess / n + bayes_rate,
                "bayes_rate": zeros + bayes_rate,
            }
        return result

    by_group = counts, errors, squares, excess
    totals = [sums.sum(axis=0) for sums in by_group]
    replicates = []
    for g in range(n_groups):
        rest = [total - sums[g] for total, sums in zip(totals, by_group, strict=True)]
        replicates.append([term.mean(axis=1) for term in compute_terms(*rest).values()])
    variances = (n_groups - 1) * np.var(replicates, axis=0)

    point_terms = compute_terms(*totals)
    columns = {name: term.mean(axis=1) for name, term in point_terms.items()}
    for (name, term), variance in zip(point_terms.items(), variances, strict=True):
        test_point_variance = (
            term.var(axis=1, ddof=1) / n_test if source.is_test_sampled else 0
        )
        se = np.sqrt(variance + test_point_variance)
        # Averaging a constant leaves rounding error, which is not sampling error.
        columns[f"{name}_se"] = np.where(se > ROUNDING * abs(columns[name]), se, 0)
    return columns | {"df": df.mean(axis=0)}, test_errors, source.n_train


class _PairedSamples:
    """Real data, split again and again into two training sets and a test set."""

    def __init__(
        self, data: Data, sweep: Sweep, n_train: int | None, groups: Any, seed: int
    ) -> None:
        n = len(data)
        self.data, self.sweep, self.seed = data, sweep, seed
        self.classes = find_classes(data) if sweep.is_classifier else None
        self.groups = np.arange(n) if groups is None else encode_groups(groups, n)
        if self.groups.max() < 2:
            raise ValueError(
                "Two training sets and a test set need three rows or groups."
            )
        n_train = int(TRAINING_FRACTION * n) if n_train is None else n_train
        name = f"For two separate training sets from {n:,} rows, n_train"
        self.n_train = check_integer(name, n_train, 1, (n - 1) // 2)
        n_outputs = 1 if self.classes is None else len(self.classes)
        check_size(
            "Use fewer of them.",
            copies=6,
            values=len(sweep.values),
            rows=n - 2 * self.n_train,
            classes=n_outputs,
        )

    def decompose_error(self, n_repeats: int, n_jobs: int | None) -> Decomposition:
        """Average the terms over the repeats, which are independent given the data."""
        tasks = (partial(self._run_repeat, i, n_repeats) for i in range(n_repeats))
        repeats = list(run_tasks(tasks, n_repeats, n_jobs, "Sampling"))
        terms = {name: np.array([r[name] for r in repeats]) for name in repeats[0]}
        df, n_train = terms.pop("df").mean(axis=0), round(terms.pop("n_train").mean())
        columns = {name: term.mean(axis=0) for name, term in terms.items()}
        for name, term in terms.items():
            columns[f"{name}_se"] = term.std(axis=0, ddof=1) / np.sqrt(n_repeats)
        return columns | {"df": df}, terms["total"], n_train

    def _run_repeat(self, i: int, n_repeats: int) -> dict[str, Any]:
        *training_rows, test_rows = self._draw_rows(i)
        request, name = Request(self.classes, df=True), f"pair {i + 1} of {n_repeats}"
        test, predictions = self.data.take_rows(test_rows), []
        for side, rows in enumerate(training_rows):
            seed = derive_seed(self.seed, FITS, i, side)
            split = Split(self.data.take_rows(rows), [test], seed, name)
            predictions += fit_and_predict(self.sweep, split, request)
        y = encode_response(test.y, self.classes)
        f, g = (fit.to_outputs(self.classes) for fit in predictions)
        terms = {
            "bias2_plus_noise": multiply_errors(y - f, y - g).mean(axis=1),
            "variance": multiply_errors(f - g, f - g).mean(axis=1) / 2,
        }
        terms["total"] = terms["bias2_plus_noise"] + terms["variance"]
        if self.classes is not None:
            terms["error_rate"] = np.mean(
                [p.predicted != test.y for p in predictions], (0, 2)
            )
        df, n_train = [p.df for p in predictions], list(map(len, training_rows))
        return terms | {"df": np.mean(df, axis=0), "n_train": np.mean(n_train)}

    def _draw_rows(self, i: int) -> list[Any]:
        """Shuffle the groups, and cut where the first two parts are nearest to n_train."""
        rng = np.random.default_rng(derive_seed(self.seed, SAMPLES, i))
        group_ranks = rng.permutation(self.groups.max() + 1)[self.groups]
        ends = np.bincount(group_ranks).cumsum()[:-1]
        first = np.abs(ends[:-1] - self.n_train).argmin()
        second = first + 1 + np.abs(ends[first + 1 :] - 2 * self.n_train).argmin()
        return np.split(group_ranks.argsort(kind="stable"), ends[[first, second]])
