"""Fit each default model to 80% of each real table, and score it on the other 20%.

A fit's `ratio` is its test error over the larger of two reference errors, and over 3 it
is catastrophic. The goal is at most 3% of tables for each model, and no ratio over 100.

- Regressors are scored by MSE, against the training mean and least squares on the same
  predictors.
- Classifiers are scored by log loss, against the class shares and ridge-penalised
  logistic regression (C = 1, on standardised columns). Probabilities are clipped to
  [1e-15, 1 - 1e-15], so one row's loss is at most 34.5.
- KNN's share of k votes is a binomial proportion, whose log loss at 0 would measure
  only the clipping. It is scored as (votes + 1/2) / (k + 1), the posterior mean under
  Jeffreys' prior. The row "KNNClassifier, raw shares" has the unadjusted score.

A `ValueError` counts as a refusal, and any other exception as a fault.
"""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import statlearn as sl
from benchmarks.accuracy.real_tables import RealTable

CATASTROPHIC_RATIO = 3
MIN_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Candidate:
    """A default model, and the kind of response and predictors that it is given."""

    build_model: Callable[[], Any]
    response_kind: str = "continuous"
    #: The number of continuous predictors, or None for columns of any type.
    predictor_count: int | None = None
    adjusts_votes: bool = False


def _add_preprocessing(model_class: Callable[[], Any]) -> Callable[[], Any]:
    return lambda: sl.with_preprocessing(model_class())


CANDIDATES = {
    "LeastSquares": Candidate(sl.LeastSquares),
    "AdditiveRegressor": Candidate(sl.AdditiveRegressor),
    **{
        f"AdditiveRegressor, {family}": Candidate(
            partial(sl.AdditiveRegressor, family=family), "count"
        )
        for family in ("poisson", "quasipoisson")
    },
    "Loess, 1 predictor": Candidate(sl.Loess, predictor_count=1),
    "Loess, 2 predictors": Candidate(sl.Loess, predictor_count=2),
    "Loess, 3 or 4 predictors": Candidate(sl.Loess, predictor_count=4),
    "SmoothingSpline": Candidate(sl.SmoothingSpline, predictor_count=1),
    "ThinPlateSpline, 2 predictors": Candidate(sl.ThinPlateSpline, predictor_count=2),
    "ThinPlateSpline, 3 predictors": Candidate(sl.ThinPlateSpline, predictor_count=3),
    "KNNRegressor": Candidate(_add_preprocessing(sl.KNNRegressor)),
    "LogisticRegression": Candidate(sl.LogisticRegression, "binary"),
    "AdditiveClassifier": Candidate(sl.AdditiveClassifier, "binary"),
    "LDA": Candidate(_add_preprocessing(sl.LDA), "binary"),
    "QDA": Candidate(_add_preprocessing(sl.QDA), "binary"),
    "NaiveBayes": Candidate(sl.NaiveBayes, "binary"),
    "KNNClassifier": Candidate(
        _add_preprocessing(sl.KNNClassifier), "binary", adjusts_votes=True
    ),
    "KNNClassifier, raw shares": Candidate(
        _add_preprocessing(sl.KNNClassifier), "binary"
    ),
}


@dataclass(frozen=True)
class Split:
    """Training and test rows. A boolean y makes it a classification task."""

    X_train: pd.DataFrame
    X_test: pd.DataFrame
    y_train: pd.Series
    y_test: pd.Series

    def compute_test_error(self, model: Any, adjusts_votes: bool = False) -> float:
        """Fit the model, and return its MSE or log loss on the test rows."""
        model.fit(self.X_train, self.y_train)
        if self.y_test.dtype != bool:
            return float(np.mean((model.predict(self.X_test) - self.y_test.array) ** 2))
        probabilities = model.predict_proba(self.X_test)
        observed = np.where(self.y_test, probabilities[:, 1], probabilities[:, 0])
        if adjusts_votes:
            k = model[-1].n_neighbors
            observed = (k * observed + 0.5) / (k + 1)
        return float(-np.log(observed.clip(MIN_PROBABILITY)).mean())

    def compute_reference_errors(self) -> tuple[float, float]:
        """Return the test errors of the constant model and of the linear model."""
        constant, linear = (
            (DummyClassifier(), LogisticRegression(max_iter=1_000))
            if self.y_test.dtype == bool
            else (DummyRegressor(), LinearRegression())
        )
        encoder = make_column_transformer(
            (StandardScaler(), make_column_selector(dtype_include="number")),
            remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
        )
        return (
            self.compute_test_error(constant),
            self.compute_test_error(make_pipeline(encoder, linear)),
        )


def split_table(table: RealTable, candidate: Candidate, seed: int) -> Split | None:
    """Return the candidate's training and test rows, or None without a response."""
    y = table.select_response(candidate.response_kind)
    if y is None:
        return None
    X = table.select_predictors(str(y.name), candidate.predictor_count)
    classes = y if y.dtype == bool else None
    return Split(
        *train_test_split(X, y, test_size=0.2, random_state=seed, stratify=classes)
    )


def evaluate_table(table: RealTable, pattern: str, seed: int) -> list[dict[str, Any]]:
    """Return a row of results for each model whose name matches `pattern`."""
    rows = []
    reference_errors: dict[tuple[str, int | None], tuple[float, float]] = {}
    for name, candidate in CANDIDATES.items():
        if not re.search(pattern, name):
            continue
        if (split := split_table(table, candidate, seed)) is None:
            continue
        task = candidate.response_kind, candidate.predictor_count
        with warnings.catch_warnings(action="ignore"):
            if task not in reference_errors:
                reference_errors[task] = split.compute_reference_errors()
            result = _evaluate_candidate(candidate, split, *reference_errors[task])
        description = {
            "table": table.name,
            "model": name,
            "rows": len(table.data),
            "response": split.y_test.name,
            "predictors": split.X_test.shape[1],
        }
        rows.append(description | result)
    return rows


def _evaluate_candidate(
    candidate: Candidate, split: Split, constant_error: float, linear_error: float
) -> dict[str, Any]:
    result = {"constant_error": constant_error, "linear_error": linear_error}
    try:
        model = candidate.build_model()
        error = split.compute_test_error(model, candidate.adjusts_votes)
    except Exception as exception:
        # NumPy's LinAlgError is a ValueError, but not a deliberate one.
        is_refusal = isinstance(exception, ValueError) and not isinstance(
            exception, np.linalg.LinAlgError
        )
        return result | {
            "error": np.nan,
            "ratio": np.nan,
            "outcome": "refused" if is_refusal else "fault",
            "message": f"{type(exception).__name__}: {exception}"[:160],
        }
    ratio = np.inf if np.isnan(error) else error / max(constant_error, linear_error)
    outcome = "catastrophic" if ratio > CATASTROPHIC_RATIO else "ok"
    return result | {"error": error, "ratio": ratio, "outcome": outcome, "message": ""}


def summarize_results(results: pd.DataFrame) -> pd.DataFrame:
    """Return each model's counts of outcomes, and whether it meets the goal."""
    outcomes = ["catastrophic", "refused", "fault"]
    flags = {outcome: results["outcome"] == outcome for outcome in outcomes}
    summary = (
        results.assign(**flags, to_linear=results["error"] / results["linear_error"])
        .groupby("model", sort=False)
        .agg(
            tables=("table", "size"),
            **{outcome: (outcome, "sum") for outcome in outcomes},
            percent=("catastrophic", lambda flags: 100 * flags.mean()),
            worst_ratio=("ratio", "max"),
            median_to_linear=("to_linear", "median"),
        )
    )
    is_met = summary.eval("percent <= 3 and worst_ratio <= 100 and fault == 0")
    return summary.assign(goal=np.where(is_met, "met", "missed"))
