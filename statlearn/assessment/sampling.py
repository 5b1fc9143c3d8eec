"""Fit one model to many training samples: the experiment behind bias and variance."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from statlearn._core.arrays import FloatArray
from statlearn._core.limits import check_size
from statlearn._core.settings import check_integer
from statlearn.assessment._data import Data, count_rows
from statlearn.assessment._fitting import Request, fit_and_predict
from statlearn.assessment._metrics import get_brier_scale
from statlearn.assessment._parallel import as_seed, derive_seed, run_tasks
from statlearn.assessment._predictions import Predictions
from statlearn.assessment._splits import Split
from statlearn.assessment._sweep import Sweep
from statlearn.assessment._warnings import deduplicate_warnings
from statlearn.assessment.results import RepeatedFits
from statlearn.populations._inputs import as_frame

DEFAULT_N_TRAIN = 100
DEFAULT_N_TEST = 1000
MAX_N_TRAIN = 100_000_000

# Independent streams of random numbers.
TEST_POINTS, SAMPLES, FITS = range(3)


def multiply_errors(a: FloatArray, b: FloatArray) -> FloatArray:
    """Multiply errors of `to_outputs`, on the scale of squared error or the Brier score."""
    if a.shape[-1] == 1:
        return a[..., 0] * b[..., 0]
    return get_brier_scale(a.shape[-1]) * np.einsum("...c,...c->...", a, b)


class Simulation:
    """Fresh samples from a population, measured against its true f or posterior.

    ``truth`` is (n_test, n_outputs), and ``classes`` is None for regression.
    """

    def __init__(
        self,
        population: Any,
        sweep: Sweep,
        n_train: int | None,
        X_train: Any,
        X_test: Any,
        random_state: Any,
    ) -> None:
        _check_population(population, sweep)
        self.population, self.seed = population, as_seed(random_state)
        self.classes = np.asarray(population.classes) if sweep.is_classifier else None
        if X_train is not None and n_train is not None:
            raise ValueError("X_train fixes the training rows, so leave n_train out.")
        n_train = DEFAULT_N_TRAIN if n_train is None else n_train
        self.n_train = check_integer("n_train", n_train, 1, MAX_N_TRAIN)
        self.X_train = None
        if X_train is not None:
            self.X_train, self._design_truth = self._compute_truth(X_train, "X_train")
            self.n_train = len(self._design_truth)
        self.is_test_sampled = X_test is None
        if X_test is None:
            seed = derive_seed(self.seed, TEST_POINTS)
            X_test, _ = population.sample(DEFAULT_N_TEST, seed)
        X_test, self.truth = self._compute_truth(X_test, "X_test")
        self.test = Data(X_test, self.truth)

    def draw_sample(self, i: int) -> tuple[Any, Any]:
        """Return training sample ``i``, as the population gives it."""
        seed = derive_seed(self.seed, SAMPLES, i)
        if self.X_train is None:
            return self.population.sample(self.n_train, seed)
        rng, truth = np.random.default_rng(seed), self._design_truth
        if self.classes is None:
            noise_sd = np.sqrt(self.population.noise_variance)
            return self.X_train, rng.normal(truth[:, 0], noise_sd)
        return self.X_train, self.classes[rng.multinomial(1, truth).argmax(axis=1)]

    def run_repeats(
        self, sweep: Sweep, n_repeats: int, n_jobs: int | None
    ) -> Iterator[Predictions]:
        """Fit the sweep to each sample, and yield its predictions at the test points."""
        tasks = (
            partial(self._run_repeat, sweep, i, n_repeats) for i in range(n_repeats)
        )
        return run_tasks(tasks, n_repeats, n_jobs, "Sampling")

    def compute_noise(self) -> FloatArray:
        """Return the lowest possible squared error or Brier score at each test point."""
        if self.classes is None:
            return np.full(len(self.truth), self.population.noise_variance)
        return multiply_errors(self.truth, 1 - self.truth)

    def compute_bayes_rate(self) -> FloatArray:
        """Return the lowest possible error rate at each test point."""
        if self.is_test_sampled and hasattr(self.population, "bayes_error"):
            # The rate is known for the whole population, so only the excess is sampled.
            return np.full(len(self.truth), self.population.bayes_error())
        return 1 - self.truth.max(axis=1)

    def compute_excess_error_rate(self, predictions: Predictions) -> FloatArray:
        """Return how much more likely the best class is than the one chosen."""
        chosen = predictions.predicted[..., None] == self.classes
        return self.truth.max(axis=1) - np.einsum("vtc,tc->vt", chosen, self.truth)

    def compute_errors(self, predictions: Predictions) -> FloatArray:
        """Return the outputs less the truth: (n_values, n_test, n_outputs)."""
        return predictions.to_outputs(self.classes) - self.truth

    def _run_repeat(self, sweep: Sweep, i: int, n_repeats: int) -> Predictions:
        X, y = self.draw_sample(i)
        seed, name = (
            derive_seed(self.seed, FITS, i),
            f"training sample {i + 1} of {n_repeats}",
        )
        split = Split(Data(X, np.asarray(y)), [self.test], seed, name)
        return fit_and_predict(sweep, split, Request(self.classes, df=True))[0]

    def _compute_truth(self, X: Any, name: str) -> tuple[Any, FloatArray]:
        """Return the points in the form that samples have, and the truth at them."""
        n_rows = count_rows(X, name)
        if hasattr(self.population, "columns"):
            X = as_frame(X, self.population.columns).copy()
        if self.classes is None:
            truth = np.asarray(self.population.f(X), dtype=float)
        else:
            truth = np.asarray(self.population.posterior(X), dtype=float)
        if not np.isfinite(truth).all():
            raise ValueError(f"The population's truth is not finite at all of {name}.")
        return X, truth.reshape(n_rows, -1)


@deduplicate_warnings
def repeated_fits(
    estimator: BaseEstimator,
    population: Any,
    *,
    param: str | None = None,
    values: Iterable[Any] | None = None,
    n_train: int | None = None,
    n_repeats: int = 200,
    X_train: Any = None,
    X_test: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> RepeatedFits:
    """Fit a model to many samples from a population, and keep every prediction.

    Given the same arguments, these are the same fits that `bias_variance` summarises.

    Parameters
    ----------
    estimator : estimator
        Any scikit-learn regressor, classifier or Pipeline.
    population : population
        The known truth to sample, as for `bias_variance`.
    param : str, optional
        A parameter to vary.
    values : sequence, optional
        Its values. All see the same samples.
    n_train : int, default 100
        The rows in each training sample.
    n_repeats : int, default 200
        The number of training samples.
    X_train : DataFrame or array, optional
        A fixed design: every sample has these predictors, and only y is resampled.
    X_test : DataFrame or array, optional
        Where to predict. By default, 1,000 points drawn from the population.
    random_state : int, Generator or None, default 0
        Seeds the samples, and any part of the estimator that has `random_state=None`.
    n_jobs : int, optional
        The number of joblib workers; -1 uses all. The result doesn't depend on it.

    Returns
    -------
    RepeatedFits
        With `.predictions`, `.truth`, `.X_test` and `.sample(i)`. More than 125 million
        predictions are refused; `bias_variance` doesn't keep them.

    Examples
    --------
    >>> import pandas as pd
    >>> import statlearn as sl
    >>> line = sl.populations.RegressionPopulation(
    ...     lambda X: 2 * X["x"], noise_sd=1, bounds={"x": (0, 1)}
    ... )
    >>> fits = sl.assessment.repeated_fits(
    ...     sl.KNNRegressor(10), line, X_test=pd.DataFrame({"x": [0.0, 0.5]})
    ... )
    >>> fits.predictions.shape
    (200, 2)
    >>> fits.predictions.var(axis=0).round(1)  # the noise variance over K
    array([0.1, 0.1])
    """
    sweep = Sweep.from_input(estimator, param, values)
    n_repeats = check_integer("n_repeats", n_repeats, 1)
    source = Simulation(population, sweep, n_train, X_train, X_test, random_state)
    n_test, n_outputs = source.truth.shape
    check_size(
        "Use fewer of them, or bias_variance, which keeps only sums.",
        copies=2,
        repeats=n_repeats,
        values=len(sweep.values),
        test_points=n_test,
        classes=n_outputs,
    )
    predictions = np.empty((n_repeats, len(sweep.values), n_test, n_outputs))
    for i, repeat in enumerate(source.run_repeats(sweep, n_repeats, n_jobs)):
        predictions[i] = repeat.to_outputs(source.classes)

    output_index = slice(None) if sweep.is_classifier else 0
    return RepeatedFits(
        predictions=predictions[
            :, 0 if param is None else slice(None), :, output_index
        ],
        truth=source.truth[:, output_index],
        X_test=source.test.X,
        param=param,
        values=None if param is None else sweep.values,
        sample=source.draw_sample,
    )


def _check_population(population: Any, sweep: Sweep) -> None:
    if sweep.is_classifier:
        kind, required = "classifier", ["sample", "posterior", "classes"]
    else:
        kind, required = "regressor", ["sample", "f", "noise_variance"]
    missing = [name for name in required if not hasattr(population, name)]
    if missing:
        raise ValueError(
            f"{sweep.name} is a {kind}, so population needs {', '.join(required)}; "
            f"{type(population).__name__} lacks {', '.join(missing)}. "
            "For real data, give y as well as X."
        )
