"""KNN, error curves and the bias-variance split beside scikit-learn and mlxtend."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import identity
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    NearestNeighbors,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
lazy from mlxtend.evaluate import bias_variance_decomp

import statlearn as sl
from benchmarks.harness import Job, Peer, Python
from benchmarks.inputs import N_QUERIES, Regression, classes, real, simulated
from statlearn._core.arrays import FloatArray

FOLDS = KFold(5, shuffle=True, random_state=0)
SIZES = range(1, 101)
TREES, PENALTIES = range(5, 101, 5), np.geomspace(1e-4, 1, 50).tolist()
#: Each of scikit-learn's models with a path: its parameter, the values and the goal.
SWEEPS: dict[str, tuple[Any, str, Any, float]] = {
    "boosting": (
        GradientBoostingRegressor(max_features=2, random_state=0),
        "n_estimators",
        TREES,
        8,
    ),
    "forest": (
        RandomForestRegressor(max_features=1, max_depth=6, random_state=0),
        "n_estimators",
        TREES,
        8,
    ),
    "ridge": (Ridge(), "alpha", PENALTIES, 20),
    "lasso": (Lasso(), "alpha", PENALTIES, 10),
}


def jobs() -> Iterator[Job]:
    """Yield the jobs of KNN, least squares and the assessment functions."""
    for n_rows in (2_000, 20_000):
        for n_columns in (2, 20):
            yield knn_curve(simulated(n_rows, n_columns))
    yield knn_curve(simulated(2_000, 2, "skewed"))
    yield knn_curve_in_pipeline(2_000)
    for model in ("polynomials", "KNN"):
        yield bias_variance(model)

    for n_rows in (1_000, 10_000):
        for name in SWEEPS:
            yield sweep(name, simulated(n_rows, 10))

    knn = sl.KNNRegressor, KNeighborsRegressor
    line = sl.LeastSquares, LinearRegression
    for task, (ours, theirs) in {"KNN": knn, "Least squares": line}.items():
        for kind in ("even", "DataFrame"):
            yield single_fit(task, ours, theirs, simulated(200, 2, kind))
        for n_rows in (100_000, 1_000_000):
            yield single_fit(task, ours, theirs, simulated(n_rows, 3))
        yield single_fit(task, ours, theirs, simulated(100_000, 20))
        yield single_fit(task, ours, theirs, simulated(10_000, 2, n_queries=1_000_000))
    yield single_fit("Least squares", *line, simulated(10_000, 20, n_queries=1_000_000))
    for n_columns in (4, 20):
        data = simulated(100_000, n_columns)
        X = np.column_stack([np.floor(50 * data.X[:, 0]), data.X[:, 1:]])
        rounded = replace(
            data, label="one whole-number column", X=X, queries=X[:N_QUERIES]
        )
        yield single_fit("KNN", *knn, rounded)
    bikes = sl.datasets.load_bikeshare().select_dtypes("number").drop(columns="bikers")
    yield single_fit("KNN", *knn, real("Bikeshare", list(bikes), "bikers"))
    yield knn_with_ties(simulated(10_000, 16), n_levels=2)
    yield knn_with_ties(simulated(100_000, 2, n_queries=100_000), n_levels=20)


def single_fit(
    task: str, ours: Callable[[], Any], theirs: Callable[[], Any], data: Regression
) -> Job:
    """Fit once and predict."""
    # Off the training rows, as real queries would be.
    jitter = np.random.default_rng(0).normal(0, 0.01, data.queries.shape)
    X, y, queries = replace(data, queries=data.queries + jitter).for_statlearn()
    # Both sides spend their time in one search, or in one matrix product.
    is_at_parity = task == "KNN" or len(queries) > N_QUERIES
    peer = Python(lambda: theirs().fit(X, y).predict(queries))
    return Job(
        task,
        f"p = {data.X.shape[1]}, {data.label}",
        len(y),
        Python(lambda: ours().fit(X, y).predict(queries)),
        [Peer("scikit-learn", peer, 1 if is_at_parity else 2)],
        is_single_fit=True,
    )


def knn_with_ties(data: Regression, n_levels: int) -> Job:
    """Fit KNN to columns of a few levels, where nearly every distance is tied."""
    X, queries = (np.floor(n_levels * a) for a in (data.X, data.queries))
    # scikit-learn settles ties by row order, so only the predictions' mean can agree.
    peer = Python(lambda: KNeighborsRegressor().fit(X, data.y).predict(queries))
    return Job(
        "KNN",
        f"p = {X.shape[1]}, {n_levels} levels, {len(queries):,} predictions",
        len(X),
        Python(lambda: sl.KNNRegressor().fit(X, data.y).predict(queries)),
        [Peer("scikit-learn", peer, 1, tolerance=0.05)],
        gap=lambda ours, theirs: float(abs(np.mean(ours - theirs))),
    )


def _our_curve(
    model: Any, X: Any, y: Any, param: str = "n_neighbors", values: Any = SIZES
) -> Python:
    def errors() -> FloatArray:
        curve = sl.flexibility_curve(
            model, X, y, param=param, values=values, cv=FOLDS, train_error=False
        )
        return curve.table["test_error"].to_numpy()

    return Python(errors)


def _grid_search(
    model: Any, param: str, scoring: str, X: Any, y: Any, values: Any = SIZES
) -> FloatArray:
    search = GridSearchCV(
        model, {param: values}, cv=FOLDS, scoring=scoring, refit=False
    )
    return -search.fit(X, y).cv_results_["mean_test_score"]


def sweep(name: str, data: Regression) -> Job:
    """Cross-validate one of scikit-learn's own models along its path."""
    model, param, values, goal = SWEEPS[name]
    X, y, mse = data.X, data.y, "neg_mean_squared_error"
    grid = Python(lambda: _grid_search(model, param, mse, X, y, values))
    peer = Peer("GridSearchCV", grid, goal, 1e-9)
    inputs = f"p = {X.shape[1]}, {name}, {len(values)} values"
    return Job("Sweep", inputs, len(y), _our_curve(model, X, y, param, values), [peer])


def knn_curve(data: Regression) -> Job:
    """Cross-validate K = 1 to 100."""
    X, y = data.X, data.y

    def by_hand(predict: Callable[[Any, FloatArray, FloatArray], Any]) -> Python:
        def errors() -> FloatArray:
            by_fold = []
            for train, test in FOLDS.split(X):
                search = NearestNeighbors(n_neighbors=max(SIZES)).fit(X[train])
                predictions = predict(search, y[train], X[test])
                by_fold.append(np.mean((predictions - y[test]) ** 2, axis=1))
            return np.mean(by_fold, axis=0)

        return Python(errors)

    def from_sums(search: Any, known: FloatArray, queries: FloatArray) -> FloatArray:
        neighbors = search.kneighbors(queries, return_distance=False)
        return (known[neighbors].cumsum(axis=1) / SIZES).T

    def from_graph(search: Any, known: FloatArray, queries: FloatArray) -> Any:
        graph = search.kneighbors_graph(queries, mode="distance")
        # Fitting only stores the training graph, so a stand-in saves that search.
        stand_in = identity(len(known), format="csr")
        model = KNeighborsRegressor(metric="precomputed").fit(stand_in, known)
        return [model.set_params(n_neighbors=k).predict(graph) for k in SIZES]

    mse = "neg_mean_squared_error"
    grid = Python(lambda: _grid_search(KNeighborsRegressor(), "n_neighbors", mse, X, y))
    return Job(
        "KNN curve, K = 1 to 100",
        f"p = {X.shape[1]}, {data.label}",
        len(y),
        _our_curve(sl.KNNRegressor(), X, y),
        [
            Peer("NumPy on one search", by_hand(from_sums), 1),
            Peer("reused graph", by_hand(from_graph), 3),
            Peer("GridSearchCV", grid, 30),
        ],
    )


def knn_curve_in_pipeline(n_rows: int) -> Job:
    """Cross-validate a scaled classifier on a DataFrame with text labels."""
    numbers, codes = classes(n_rows, 5)
    X, y = (
        pd.DataFrame(numbers).add_prefix("x"),
        pd.Series(np.where(codes, "yes", "no")),
    )
    theirs = make_pipeline(StandardScaler(), KNeighborsClassifier())
    param = "kneighborsclassifier__n_neighbors"
    grid = Python(lambda: 1 + _grid_search(theirs, param, "accuracy", X, y))
    return Job(
        "KNN curve, K = 1 to 100",
        "p = 5, Pipeline, DataFrame, text labels",
        n_rows,
        _our_curve(make_pipeline(StandardScaler(), sl.KNNClassifier()), X, y),
        [Peer("GridSearchCV", grid, 30)],
        # An even K can tie the vote, which the two settle differently.
        gap=lambda ours, theirs: float(np.abs(ours - theirs)[::2].max()),
    )


@dataclass
class _Resampling:
    """mlxtend's experiment as a population: resample the rows, score on a test set."""

    train: Regression
    y_test: FloatArray
    #: Seeded as mlxtend is below, so that both draw the same rows.
    rng: np.random.RandomState
    noise_variance: float = 0

    def f(self, X: Any) -> FloatArray:
        return self.y_test

    def sample(self, n: int, random_state: int) -> tuple[FloatArray, FloatArray]:
        rows = self.rng.choice(n, size=n)
        return self.train.X[rows], self.train.y[rows]


def bias_variance(model: str) -> Job:
    """Split the error of 20 models over 200 resamples, at 1,000 test points."""
    everything = simulated(200 + N_QUERIES, 1)
    X_test, y_test = everything.X[200:], everything.y[200:]
    train = Regression("", everything.X[:200], everything.y[:200], X_test)
    is_knn = model == "KNN"
    values = range(1, 21)

    def ours() -> FloatArray:
        split = sl.bias_variance(
            sl.KNNRegressor() if is_knn else sl.LeastSquares(),
            _Resampling(train, y_test, np.random.RandomState(0)),
            param="n_neighbors" if is_knn else "degree",
            values=values,
            n_train=200,
            X_test=X_test,
        )
        return split.table["total"].to_numpy()

    def mlxtend() -> list[float]:
        models = [
            KNeighborsRegressor(value)
            if is_knn
            else make_pipeline(
                StandardScaler(), PolynomialFeatures(value), LinearRegression()
            )
            for value in values
        ]
        data = train.X, train.y, X_test, y_test
        return [bias_variance_decomp(m, *data, "mse", 200, 0)[0] for m in models]

    return Job(
        "Bias-variance, 200 x 20",
        f"p = 1, {model}",
        200,
        Python(ours),
        [Peer("mlxtend", Python(mlxtend, "mlxtend.evaluate"), 30)],
        # The median, because scikit-learn's plain powers lose rank at high degrees.
        gap=lambda ours, theirs: float(np.median(np.abs(ours / theirs - 1))),
    )
