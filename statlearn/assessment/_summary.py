"""Summarise the evaluations on each split as the columns of a result's table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from statlearn._core.arrays import FloatArray
from statlearn.assessment._evaluation import Evaluation, Evaluator
from statlearn.assessment._fitting import FitError
from statlearn.assessment._out_of_fold import OutOfFold
from statlearn.assessment._splits import Splits


class Summary:
    """Means over the splits. The first scorer ranks the candidates, or else the loss."""

    def __init__(
        self, evaluator: Evaluator, splits: Splits, evaluations: list[Evaluation]
    ) -> None:
        self.evaluator, self.splits, self.evaluations = evaluator, splits, evaluations
        self.names = ["test_error", *(metric.name for metric in evaluator.metrics[1:])]
        self.rank_index = int(len(self.names) > 1)
        by_split = np.array([evaluation.scores for evaluation in evaluations])
        self.means = by_split.mean(axis=0)
        self.by_split = list(by_split.transpose(1, 0, 2))
        self.terms = evaluations[0].terms or self.by_split
        if splits.is_leave_one_out:
            # Each row is a split, if the metric is a mean over rows.
            for j, terms in enumerate(self.terms):
                is_mean = np.allclose(terms.mean(axis=0), self.means[j], equal_nan=True)
                if is_mean and len(terms) == len(splits.data):
                    self.by_split[j] = terms
        self.failures = find_first_failures(evaluations)
        ranked = self.means[self.rank_index]
        if np.isnan(ranked).all():
            raise FitError(f"Every candidate failed. The first: {self.failures[0]}")
        self.best = int(np.nanargmin(-ranked if self.rank_index else ranked))

    def compute_columns(self) -> dict[str, FloatArray]:
        """Return each scorer's mean, then the loss's; the first of each with its se."""
        columns = {}
        for j in [*range(1, len(self.names)), 0]:
            columns[self.names[j]] = self.means[j]
            if j <= 1:
                columns[f"{self.names[j]}_se"] = compute_standard_error(
                    self.terms[j], self.splits
                )
        return columns

    def compute_differences(self, *, overlap: bool) -> tuple[FloatArray, FloatArray]:
        """Return each difference from the best, and its paired standard error."""
        means, terms = self.means[self.rank_index], self.terms[self.rank_index]
        paired = terms - terms[:, [self.best]]
        se = compute_standard_error(paired, self.splits, overlap=overlap)
        return means - means[self.best], se

    def build_fields(self, columns: dict[str, Any], index: pd.Index) -> dict[str, Any]:
        """Return the fields that `FlexibilityCurve` and `Comparison` share."""
        errors, *scores = (
            pd.DataFrame(values, columns=index).rename_axis("split")
            for values in self.by_split
        )
        stored = [evaluation.predictions for evaluation in self.evaluations]
        return {
            "table": make_table(columns, index, self.evaluator, self.failures),
            "loss": self.evaluator.metrics[0].name,
            "measure": self.names[self.rank_index],
            "split_errors": errors,
            "split_scores": dict(zip(self.names[1:], scores, strict=True)),
            "_out_of_fold": OutOfFold.from_splits(self.splits, stored)
            if len(stored[0]) == len(index)
            else None,
        }


def compute_standard_error(
    terms: FloatArray, splits: Splits, *, overlap: bool = False
) -> FloatArray:
    """Return the standard error of the mean of each column of ``terms``.

    ``overlap`` adds Nadeau and Bengio's correction for the rows that splits share.
    """
    if len(terms) < 2:
        return np.full(terms.shape[1], np.nan)
    factor, n = 1 / len(terms), len(splits.data)
    if len(splits) > 1:
        # Scores vary with the smaller side of a split, which is drawn from n rows.
        m = np.mean([list(map(len, fold)) for fold in splits.folds], axis=0).min()
        # Repeating the splits adds no rows, so it can't be more precise than one pass.
        factor = factor + m / (n - m) if overlap else max(factor, m / n)
    elif splits.is_leave_one_out and overlap:
        factor *= 1 + n / (n - 1)
    return np.sqrt(factor * terms.var(axis=0, ddof=1))


def find_first_failures(evaluations: Sequence[Evaluation]) -> list[str | None]:
    """Return the cause of each candidate's first failure, if it had one."""
    by_candidate = zip(
        *(evaluation.failures for evaluation in evaluations), strict=True
    )
    return [next(filter(None, causes), None) for causes in by_candidate]


def make_table(
    columns: Any, index: pd.Index, evaluator: Evaluator, failures: list[str | None]
) -> pd.DataFrame:
    """Name the columns' axis after the loss, and add a column for reported failures."""
    table = pd.DataFrame(columns, index)
    if evaluator.reports_failures:
        table.iloc[np.flatnonzero([bool(cause) for cause in failures])] = np.nan
        table["failure"] = [cause or "" for cause in failures]
    loss, *scorers = evaluator.metrics
    return table.rename_axis(columns=f"error: {loss.name}" if scorers else loss.name)
