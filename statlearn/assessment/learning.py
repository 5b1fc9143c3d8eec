"""Training and test error as the number of training rows grows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, product, starmap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.settings import check_integer
from statlearn.assessment._data import Data
from statlearn.assessment._evaluation import Evaluation, Evaluator
from statlearn.assessment._metrics import LossFunction, Metric
from statlearn.assessment._parallel import derive_seed, run_tasks
from statlearn.assessment._predictions import Predictions
from statlearn.assessment._splits import Split, Splits
from statlearn.assessment._summary import (
    compute_standard_error,
    find_first_failures,
    make_table,
)
from statlearn.assessment._sweep import Sweep, validate_estimators
from statlearn.assessment._validation import validate_data
from statlearn.assessment._warnings import deduplicate_warnings
from statlearn.assessment.results import LearningCurve
from statlearn.assessment.sampling import (
    FITS,
    MAX_N_TRAIN,
    SAMPLES,
    TEST_POINTS,
    Simulation,
    multiply_errors,
)


@deduplicate_warnings
def learning_curve(
    estimators: BaseEstimator | Mapping[str, BaseEstimator],
    X: Any,
    y: ArrayLike | None = None,
    *,
    sizes: Iterable[int],
    cv: Any = 5,
    groups: ArrayLike | None = None,
    test: tuple[Any, ArrayLike] | None = None,
    n_repeats: int = 50,
    loss: str | LossFunction | None = None,
    scoring: Any = None,
    errors: str = "raise",
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> LearningCurve:
    """Metric training and test error at each of several sizes of training set.

    Parameters
    ----------
    estimators : estimator, or dict of name to estimator
        All regressors, or all classifiers. Every model sees the same samples.
    X : DataFrame, array or population
        The predictors; or, without `y`, a known truth to sample, as in `bias_variance`.
    y : array of shape (n_rows,), optional
        The response or the labels.
    sizes : sequence of int
        The numbers of training rows. For data, at most those of the smallest training fold.
    cv : int, splitter or list of (train, test) positions, default 5
        For data: the splits, as in `compare`. Each size is a random part of each training
        fold, which holds the smaller sizes and keeps the classes' proportions.
    groups : array of shape (n_rows,), optional
        For data: rows with the same label stay on one side of each split.
    test : (X_test, y_test), optional
        For data: score on these rows, in place of cross-validation.
    n_repeats : int, default 50
        For a population: the number of samples of each size.
    loss : {"log", "brier"} or callable, optional
        By default, squared error or the error rate. See `flexibility_curve`.
    scoring : str, scorer, or list or dict of them, optional
        scikit-learn's scorers, such as `"roc_auc"`. Each adds a column.
    errors : {"raise", "report"}, default "raise"
        With `"report"`, a model that fails at some size gets NaN there, with the cause.
    random_state : int, Generator or None, default 0
        Seeds the samples, and any part of an estimator that has `random_state=None`.
    n_jobs : int, optional
        The number of joblib workers; -1 uses all. The result doesn't depend on it.

    Returns
    -------
    LearningCurve
        With `.table` and `.plot()`.

    Raises
    ------
    FitError
        If any fit fails. It is a `ValueError` that names the model, size and sample.

    Notes
    -----
    For a population, `test_error` is the expected error at 1,000 points, computed from
    the truth as `bias_variance` does. Any other loss or scorer is applied to 1,000 fresh
    rows for each sample.

    Examples
    --------
    The mean of n rows of unit noise has an expected error of 1 + 1/n.

    >>> import statlearn as sl
    >>> flat = sl.populations.RegressionPopulation(lambda X: 0, 1, {"x": (0, 1)})
    >>> curve = sl.learning_curve(sl.LeastSquares(0), flat, sizes=[5, 50], n_repeats=400)
    >>> curve.table["test_error"].round(1).tolist()
    [1.2, 1.0]
    """
    if not isinstance(estimators, Mapping):
        estimators = {Sweep.from_input(estimators).name: estimators}
    sweeps = validate_estimators(estimators)
    if not isinstance(sizes, Iterable) or not (sizes := list(sizes)):
        raise ValueError("sizes must list numbers of rows, such as [50, 100, 200].")
    sizes = [check_integer("Each size", size, 1, MAX_N_TRAIN) for size in sizes]
    source: _Subsamples | _PopulationSamples
    if y is not None:
        data = validate_data(sweeps, X, y, groups)
        splits = Splits(sweeps, data, cv, groups, test, random_state)
        evaluator = Evaluator.from_input(loss, scoring, errors, splits.classes)
        source = _Subsamples(evaluator, splits, sweeps, max(sizes))
    elif groups is not None or test is not None:
        raise ValueError("groups and test are for real data; give X and y.")
    else:
        n_repeats = check_integer("n_repeats", n_repeats, 2)
        simulation = Simulation(X, sweeps[0], None, None, None, random_state)
        evaluator = Evaluator.from_input(loss, scoring, errors, simulation.classes)
        source = _PopulationSamples(evaluator, simulation, n_repeats, loss)

    tasks = starmap(source.make_task, product(sweeps, sizes, range(source.n_samples)))
    n_tasks = len(sweeps) * len(sizes) * source.n_samples
    results = run_tasks(tasks, n_tasks, n_jobs, "Learning")
    loss_name, *scorers = (metric.name for metric in evaluator.metrics)
    rows, failures = [], []
    for samples in batched(results, source.n_samples, strict=True):
        training, testing = zip(*samples, strict=True)
        train_scores = np.mean([sample.scores[:, 0] for sample in training], axis=0)
        scores = np.array([sample.scores[:, 0] for sample in testing])
        se = source.compute_standard_errors(testing, scores)
        row = {
            "train_error": train_scores[0],
            "test_error": scores[:, 0].mean(),
            "test_error_se": se[0],
        }
        for j, name in enumerate(scorers, start=1):
            row[name] = scores[:, j].mean()
            if j == 1:
                row |= {f"{name}_se": se[j], f"train_{name}": train_scores[j]}
        rows.append(row)
        failures += find_first_failures(testing)

    index = pd.MultiIndex.from_product(
        [list(estimators), sizes], names=["model", "size"]
    )
    table = make_table(rows, index, evaluator, failures)
    return LearningCurve(table, loss_name, scorers[0] if scorers else "test_error")


class _Subsamples:
    """Nested random subsets of each training fold."""

    def __init__(
        self, evaluator: Evaluator, splits: Splits, sweeps: list[Sweep], max_size: int
    ) -> None:
        if splits.is_leave_one_out:
            raise ValueError(
                "A learning curve needs folds, such as cv=5, not cv='loo'."
            )
        self.splits, self.n_samples = splits, len(splits)
        self.evaluator = replace(evaluator, computes_terms=self.n_samples == 1)
        folds = [train for train, _ in splits.folds] or [np.arange(len(splits.data))]
        if max_size > (limit := min(map(len, folds))):
            names = ", ".join(sweep.name for sweep in sweeps)
            alternative = ", or a cv with larger training sets" if splits.folds else ""
            raise ValueError(
                f"{names} can't be fitted to {max_size:,} rows: the smallest training "
                f"set has {limit:,} of the {len(splits.data):,}. Use sizes of at most "
                f"{limit:,}{alternative}."
            )
        self.orders = [self._shuffle_rows(rows, i) for i, rows in enumerate(folds)]

    def make_task(self, sweep: Sweep, size: int, i: int) -> partial[list[Evaluation]]:
        """Return a task that evaluates one fit on its training rows and its test rows."""
        splits = self.splits
        train = splits.data.take_rows(np.sort(self.orders[i][:size]))
        test = splits.test or splits.data.take_rows(splits.test_rows[i])
        name = f"{size:,} rows of fold {i + 1} of {self.n_samples}"
        split = Split(train, [train, test], derive_seed(splits.seed, i), name)
        return partial(self.evaluator.evaluate_split, sweep, split)

    def compute_standard_errors(
        self, samples: Sequence[Evaluation], scores: Any
    ) -> Any:
        if self.n_samples > 1:
            return compute_standard_error(scores, self.splits)
        return [compute_standard_error(t, self.splits)[0] for t in samples[0].terms]

    def _shuffle_rows(self, rows: IntArray, i: int) -> IntArray:
        """Order the rows at random, with each class spread evenly from the start."""
        rng = np.random.default_rng(derive_seed(self.splits.seed, SAMPLES, i))
        rows = rng.permutation(rows)
        if self.splits.classes is None:
            return rows
        by_class = pd.Series(rows).groupby(self.splits.data.y[rows])
        quantiles = by_class.cumcount() / by_class.transform("size")
        return rows[np.argsort(quantiles, kind="stable")]


class _PopulationSamples:
    """Fresh samples, which for each size are those that `bias_variance` would draw."""

    def __init__(
        self, evaluator: Evaluator, simulation: Simulation, n_samples: int, loss: Any
    ) -> None:
        self.evaluator, self.simulation, self.n_samples = (
            evaluator,
            simulation,
            n_samples,
        )
        self.loss, *scorers = evaluator.metrics
        self.is_error_rate = loss is None and simulation.classes is not None
        self.is_exact = not scorers and loss in (None, "brier")
        if self.is_exact:
            self.irreducible_error = (
                simulation.compute_bayes_rate()
                if self.is_error_rate
                else simulation.compute_noise()
            )
            expected = Metric(self.loss.name, self._compute_expected_loss)
            self.evaluator = replace(evaluator, metrics=[expected], computes_terms=True)

    def make_task(self, sweep: Sweep, size: int, i: int) -> partial[list[Evaluation]]:
        """Return a task that draws its own sample, so that it is small to send."""
        return partial(self._evaluate_sample, sweep, size, i)

    def compute_standard_errors(
        self, samples: Sequence[Evaluation], scores: Any
    ) -> Any:
        variance = scores.var(axis=0, ddof=1) / self.n_samples
        if self.is_exact and np.isfinite(scores).all():
            # All the samples share the test points, which were sampled too.
            point_errors = np.mean([sample.terms[0] for sample in samples], axis=0)
            variance += point_errors.var(ddof=1) / len(point_errors)
        return np.sqrt(variance)

    def _evaluate_sample(self, sweep: Sweep, size: int, i: int) -> list[Evaluation]:
        train, test = self._draw_data(size, SAMPLES, i), self.simulation.test
        if not self.is_exact:
            test = self._draw_data(len(test), TEST_POINTS, i)
        seed = derive_seed(self.simulation.seed, FITS, i)
        name = f"{size:,} rows, sample {i + 1} of {self.n_samples}"
        split = Split(train, [train, test], seed, name)
        training, testing = self.evaluator.evaluate_split(sweep, split)
        return [replace(training, terms=[]), testing]

    def _draw_data(self, size: int, stream: int, i: int) -> Data:
        seed = derive_seed(self.simulation.seed, stream, i)
        X, y = self.simulation.population.sample(size, seed)
        return Data(X, np.asarray(y))

    def _compute_expected_loss(
        self, data: Data, predictions: Predictions
    ) -> FloatArray:
        simulation = self.simulation
        if data is not simulation.test:
            return self.loss.evaluate(data, predictions)
        if self.is_error_rate:
            return self.irreducible_error + simulation.compute_excess_error_rate(
                predictions
            )
        errors = simulation.compute_errors(predictions)
        return self.irreducible_error + multiply_errors(errors, errors)
