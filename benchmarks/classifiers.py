"""LDA, QDA, naive Bayes and KNN beside scikit-learn and KDEpy."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler
lazy from KDEpy import FFTKDE

import statlearn as sl
from benchmarks.harness import Job, Peer, Python, R
from benchmarks.inputs import N_QUERIES, classes
from statlearn._core.arrays import FloatArray

LABELS = np.array(["high", "low", "middle"])

#: Each task: our model, scikit-learn's fastest, and the goal.
GAUSSIAN: dict[str, tuple[Callable[[], Any], Callable[[], Any], float]] = {
    "Naive Bayes, Gaussian": (sl.NaiveBayes, GaussianNB, 3),
    "LDA": (sl.LDA, lambda: LinearDiscriminantAnalysis(solver="lsqr"), 2),
    "QDA": (sl.QDA, lambda: QuadraticDiscriminantAnalysis(solver="eigen"), 2),
}


def jobs() -> Iterator[Job]:
    """Yield the classifiers' jobs."""
    for task in GAUSSIAN:
        for n_rows in (200, 100_000, 1_000_000):
            yield gaussian(task, n_rows, "array")
        for n_rows in (200, 1_000_000):
            yield gaussian(task, n_rows, "DataFrame, text labels")
        yield gaussian(task, 1_000_000, "Pipeline")
        yield gaussian(task, 10_000, "1,000,000 predictions")
    for task in ("LDA", "QDA"):
        for n_rows in (10_000, 100_000):
            yield leave_one_out(task, n_rows)
    for n_rows in (200, 100_000, 1_000_000):
        yield categorical(n_rows, "integer codes")
    yield categorical(100_000, "text")
    yield categorical(10_000, "integer codes, 1,000,000 predictions")
    for n_rows in (200, 100_000, 1_000_000):
        yield kernel(n_rows, "automatic bandwidth")
    yield kernel(100_000, "given bandwidth", bandwidth=0.15)
    yield kernel(100_000, "given bandwidth, skewed", bandwidth=0.15)
    yield kernel(10_000, "automatic bandwidth, 1,000,000 predictions")
    yield nearest_neighbors(10_000)


def _posteriors(model: Callable[[], Any], X: Any, y: Any, queries: Any) -> Python:
    return Python(lambda: model().fit(X, y).predict_proba(queries))


def gaussian(task: str, n_rows: int, kind: str) -> Job:
    """Fit a Gaussian classifier and give posteriors."""
    n_columns = 20 if n_rows > 200 else 4
    X, y = classes(n_rows, n_columns)
    queries = np.tile(X, (100, 1)) if "predictions" in kind else X[:N_QUERIES]
    if "DataFrame" in kind:
        X, queries = (pd.DataFrame(a).add_prefix("x") for a in (X, queries))
        y = pd.Series(LABELS[y])

    def contender(model: Callable[[], Any]) -> Python:
        if kind == "Pipeline":
            return _posteriors(
                lambda: make_pipeline(StandardScaler(), model()), X, y, queries
            )
        return _posteriors(model, X, y, queries)

    ours, theirs, goal = GAUSSIAN[task]
    if task == "LDA" and len(queries) > N_QUERIES:
        goal = 1  # The job is one matrix product.
    elif len(queries) > N_QUERIES or kind == "Pipeline":
        goal = 2
    # scikit-learn divides by n where we follow the textbook, which matters as 1 / n.
    peer = Peer(
        "scikit-learn",
        contender(theirs),
        goal,
        tolerance=20 / n_rows,
    )
    inputs = f"p = {n_columns}, {kind}"
    return Job(task, inputs, n_rows, contender(ours), [peer], is_single_fit=True)


def leave_one_out(task: str, n_rows: int) -> Job:
    """Classify each row without it, with given priors: MASS would keep the sample's."""
    X, y = classes(n_rows, 20)
    model = {task: getattr(sl, task)(priors=[1 / 3] * 3)}
    fit = f"MASS::{task.lower()}(X, y, prior = rep(1 / 3, 3), CV = TRUE)"
    peer = R(f"mean({fit}$class != y)", {"X": X, "y": y}, setup="library(MASS)")
    return Job(
        task,
        "p = 20, leave-one-out",
        n_rows,
        Python(
            lambda: sl.compare(model, X, y, cv="loo").table.loc[[task], "test_error"]
        ),
        # MASS settles near ties at random.
        [Peer("MASS", peer, 2, tolerance=1e-3)],
    )


def categorical(n_rows: int, kind: str) -> Job:
    """Fit naive Bayes to columns of three levels each."""
    n_columns = 20 if n_rows > 200 else 4
    numbers, y = classes(n_rows, n_columns)
    X: Any = np.digitize(numbers, [-0.5, 0.5])
    theirs: Callable[[], Any] = CategoricalNB
    if kind == "text":
        X = pd.DataFrame(LABELS[X]).add_prefix("x")
        theirs = lambda: make_pipeline(OrdinalEncoder(), CategoricalNB())  # noqa: E731
    queries = np.tile(X, (100, 1)) if "predictions" in kind else X[:N_QUERIES]
    goal = 2 if "predictions" in kind else 5
    return Job(
        "Naive Bayes, categorical",
        f"p = {n_columns}, {kind}",
        n_rows,
        _posteriors(lambda: sl.NaiveBayes("categorical"), X, y, queries),
        [Peer("scikit-learn", _posteriors(theirs, X, y, queries), goal)],
        is_single_fit=True,
    )


def _silverman(values: FloatArray) -> float:
    """Apply R's form of the rule of thumb, which is ours; KDEpy's has another factor."""
    lower, upper = np.percentile(values, [25, 75])
    return 0.9 * min(values.std(ddof=1), (upper - lower) / 1.34) * len(values) ** -0.2


def kernel(n_rows: int, kind: str, bandwidth: float | None = None) -> Job:
    """Fit naive Bayes with kernel densities."""
    n_columns = 10 if n_rows > 200 else 4
    X, y = classes(n_rows, n_columns)
    if "skewed" in kind:
        X = np.exp(X / 2)
    queries = np.tile(X, (100, 1)) if "predictions" in kind else X[:N_QUERIES]

    def by_hand() -> FloatArray:
        heights = np.empty((3, n_columns, len(queries)))
        for k in range(3):
            for j, values in enumerate(X[y == k].T):
                smoother = FFTKDE(bw=bandwidth or _silverman(values))
                grid, density = smoother.fit(values).evaluate(1024)
                heights[k, j] = np.interp(queries[:, j], grid, density)
        # The floor that NaiveBayes puts under a class's density.
        heights = np.maximum(heights, heights.max(axis=0) / n_rows)
        return softmax(np.log(heights).sum(axis=1).T + np.log(np.bincount(y)), axis=1)

    return Job(
        "Naive Bayes, kernel",
        f"p = {n_columns}, {kind}",
        n_rows,
        _posteriors(lambda: sl.NaiveBayes("kde", bandwidth=bandwidth), X, y, queries),
        [Peer("KDEpy by hand", Python(by_hand, "KDEpy"), 2, tolerance=1e-3)],
        # Far in the tails each side cuts off its kernels differently.
        gap=lambda ours, theirs: float(np.quantile(np.abs(ours - theirs), 0.9)),
        is_single_fit=True,
    )


def nearest_neighbors(n_rows: int) -> Job:
    """Fit KNN, and give a million posteriors; both sides make the same search."""
    (X, y), (queries, _) = classes(n_rows, 2), classes(1_000_000, 2)
    peer = Peer("scikit-learn", _posteriors(KNeighborsClassifier, X, y, queries), 1)
    ours = _posteriors(sl.KNNClassifier, X, y, queries)
    return Job(
        "KNN", "p = 2, three classes, 1,000,000 predictions", n_rows, ours, [peer]
    )
