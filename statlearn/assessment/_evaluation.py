"""Score the predictions of every candidate on every split."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from statlearn._core.arrays import FloatArray
from statlearn._core.limits import MAX_NUMBERS
from statlearn._core.settings import check_option
from statlearn.assessment._data import Data
from statlearn.assessment._fitting import (
    FitError,
    Request,
    fit_and_predict,
    wrap_failures,
)
from statlearn.assessment._leave_one_out import predict_leave_one_out
from statlearn.assessment._metrics import Metric, as_loss
from statlearn.assessment._parallel import derive_seed, run_tasks
from statlearn.assessment._predictions import MethodResults, Predictions
from statlearn.assessment._scorers import as_scorers
from statlearn.assessment._splits import Split, Splits
from statlearn.assessment._sweep import Sweep

#: The most out-of-fold predictions and probabilities that a result stores.
MAX_STORED_PREDICTIONS = MAX_NUMBERS // 10


@dataclass(frozen=True)
class Evaluation:
    """The scores of some candidates (models or values) on one set of rows."""

    scores: FloatArray  # (n_metrics, n_candidates); NaN where a fit failed.
    df: FloatArray  # (n_candidates,)
    failures: list[str | None]
    has_df: bool = False
    #: For each metric, if requested: (n_terms, n_candidates), from `compute_terms`.
    terms: list[FloatArray] = field(default_factory=list)
    #: For each candidate, if requested.
    predictions: list[MethodResults] = field(default_factory=list)

    @classmethod
    def join_candidates(cls, parts: Sequence[Evaluation]) -> Evaluation:
        """Concatenate the evaluations of different candidates on the same rows."""
        return cls(
            np.hstack([part.scores for part in parts]),
            np.hstack([part.df for part in parts]),
            [failure for part in parts for failure in part.failures],
            any(part.has_df for part in parts),
            [_stack_terms(t) for t in zip(*(p.terms for p in parts), strict=True)],
            [results for part in parts for results in part.predictions],
        )


def _stack_terms(terms: Sequence[FloatArray]) -> FloatArray:
    # A candidate without terms has a single row of NaN.
    n_terms = max(map(len, terms))
    return np.hstack([np.broadcast_to(t, (n_terms, t.shape[1])) for t in terms])


@dataclass(frozen=True)
class Evaluator:
    """The metrics, and the policy for failures. Every task holds a copy."""

    metrics: list[Metric]  # The loss, then any scorers.
    request: Request
    reports_failures: bool
    computes_terms: bool = False
    stores_predictions: bool = False

    @classmethod
    def from_input(
        cls, loss: Any, scoring: Any, errors: str, classes: Any
    ) -> Evaluator:
        """Validate ``loss``, ``scoring`` and ``errors``."""
        check_option("errors", errors, ("raise", "report"))
        scorers = as_scorers(scoring, classes)
        needs_model = any(scorer.needs_model for scorer in scorers)
        request = Request(classes, bool(scorers), model=needs_model)
        return cls([as_loss(loss, classes), *scorers], request, errors == "report")

    def evaluate_splits(
        self, sweeps: Sequence[Sweep], splits: Splits, n_jobs: int | None
    ) -> list[Evaluation]:
        """Evaluate all the candidates on each split; leave-one-out is pooled into one."""
        n_candidates = sum(len(sweep.values) for sweep in sweeps)
        n_predictions = n_candidates * sum(map(len, splits.test_rows))
        evaluator = replace(
            self,
            computes_terms=len(splits) == 1,
            stores_predictions=n_predictions * (splits.n_outputs + 1)
            <= MAX_STORED_PREDICTIONS,
        )
        if splits.is_leave_one_out:
            pooled = Split(
                splits.data, [splits.data], splits.seed, "the leave-one-out folds"
            )
            predict = partial(predict_leave_one_out, splits, n_jobs)
            # Pooled predictions have no one model, so the values can share their fits.
            evaluator = replace(evaluator, request=replace(self.request, model=False))
            parts = [evaluator.evaluate_split(s, pooled, predict)[0] for s in sweeps]
            return [Evaluation.join_candidates(parts)]
        each_split = map(splits.get_split, range(len(splits)))
        return evaluator._run_splits(sweeps, each_split, len(splits), n_jobs, "Testing")

    def evaluate_training_fit(
        self, sweep: Sweep, splits: Splits, n_jobs: int | None, *, computes_scores: bool
    ) -> Evaluation:
        """Fit to all the rows, for the degrees of freedom and the training scores."""
        evaluator, test = (
            replace(self, request=replace(self.request, df=True)),
            splits.data,
        )
        if not computes_scores:
            evaluator, test = (
                replace(evaluator, metrics=[]),
                test.take_rows(np.arange(1)),
            )
        seed = derive_seed(splits.seed, 0)
        split = Split(splits.data, [test], seed, "the whole training data")
        return evaluator._run_splits([sweep], [split], 1, n_jobs, "Training")[0]

    def _run_splits(
        self,
        sweeps: Sequence[Sweep],
        splits: Iterable[Split],
        n_splits: int,
        n_jobs: int | None,
        label: str,
    ) -> list[Evaluation]:
        n_parts = -(-effective_n_jobs(n_jobs) // n_splits)
        parts = [part for sweep in sweeps for part in sweep.partition_values(n_parts)]
        tasks = (
            partial(self.evaluate_split, p, split) for split in splits for p in parts
        )
        results = [r for [r] in run_tasks(tasks, n_splits * len(parts), n_jobs, label)]
        return list(
            map(Evaluation.join_candidates, batched(results, len(parts), strict=True))
        )

    def evaluate_split(
        self,
        sweep: Sweep,
        split: Split,
        predict: Callable[[Sweep, Split, Request], list[Predictions]] = fit_and_predict,
    ) -> list[Evaluation]:
        """Fit to ``split.train``, and return an evaluation on each of ``split.tests``."""
        if len(sweep.values) == 1 or not self.request.model:
            try:
                pairs = zip(
                    split.tests, predict(sweep, split, self.request), strict=True
                )
                return [self._score_predictions(sweep, split, *pair) for pair in pairs]
            except FitError as error:
                if not self.reports_failures:
                    raise
                if len(sweep.values) == 1:
                    return [self._record_failure(str(error))] * len(split.tests)
        # One value at a time, to give each its own model or to find those that fail.
        parts = [
            self.evaluate_split(one, split, predict) for one in sweep.split_values()
        ]
        return list(map(Evaluation.join_candidates, zip(*parts, strict=True)))

    def _score_predictions(
        self, sweep: Sweep, split: Split, data: Data, predictions: Predictions
    ) -> Evaluation:
        metrics, n_values = self.metrics, len(sweep.values)
        with wrap_failures(sweep, split, data):
            scores = np.array([m.compute_mean(data, predictions) for m in metrics])
            scores = scores.reshape(len(metrics), n_values)  # There may be no metrics.
            for metric, row in zip(metrics, scores, strict=True):
                if np.isnan(row).any() and not sweep.is_baseline:
                    raise ValueError(
                        f"{metric.name} is not defined for these {len(data)} rows."
                    )
            terms = [
                m.compute_terms(data, predictions)
                for m in metrics
                if self.computes_terms
            ]
        stored = list(
            map(predictions.get_results, range(n_values * self.stores_predictions))
        )
        failures: list[str | None] = [None] * n_values
        return Evaluation(
            scores, predictions.df, failures, predictions.has_df, terms, stored
        )

    def _record_failure(self, cause: str) -> Evaluation:
        scores = np.full((len(self.metrics), 1), np.nan)
        terms = list(scores[:, None]) if self.computes_terms else []
        stored: list[MethodResults] = [{}] * self.stores_predictions
        return Evaluation(scores, np.full(1, np.nan), [cause], False, terms, stored)
