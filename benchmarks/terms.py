"""Models with terms beside mgcv, mgcv-rust, gamfit, statsmodels, lm and glm."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
lazy from gamfit import fit as fit_gamfit
lazy from statsmodels.formula.api import logit, ols

import statlearn as sl
from benchmarks.harness import Job, Peer, Python, R, root_mean_square
from benchmarks.inputs import N_QUERIES
from benchmarks.mgcv_rust_peer import MgcvRust
from statlearn._core.arrays import FloatArray

#: Root mean square gaps, in SDs of y. Only gam fits the same model by the same method.
GAM_TOLERANCE, OTHER_TOLERANCE = 0.01, 0.05


@dataclass(frozen=True)
class MixedTable:
    """Numeric columns X1, X2, ..., a factor g, and a response of some family."""

    label: str
    family: str
    X: pd.DataFrame
    y: FloatArray

    @property
    def numeric(self) -> list[str]:
        """The names of the numeric columns."""
        return self.X.columns[:-1].tolist()

    def in_r(self, code: str, n_queries: int = N_QUERIES) -> R:
        """Return R code that sees the table as d and the queries as new, off the clock."""
        arrays = {"X": self.X[self.numeric].to_numpy(float), "y": self.y}
        arrays["g"] = self.X["g"].cat.codes.to_numpy(float)
        setup = "d <- data.frame(X, g = factor(g), y); "
        setup += f"new <- data.frame(lapply(d, rep, length.out = {n_queries}))"
        return R(code, arrays, setup)


def simulated(n_rows: int, n_columns: int, family: str, label: str) -> MixedTable:
    """Draw curves of varied shapes, every fourth of them flat, and five levels."""
    rng = np.random.default_rng(n_rows + n_columns)
    level, g = rng.uniform(size=(n_rows, n_columns)), rng.integers(5, size=n_rows)
    j = np.arange(n_columns)
    eta = np.sin(level * (2 + j) + j) @ (j % 4 < 3) / np.sqrt(n_columns) + g / 5 - 0.4
    y = {
        "gaussian": lambda: rng.normal(eta, 0.7),
        "binomial": lambda: 1.0 * (rng.uniform(size=n_rows) < expit(2 * eta)),
        "poisson": lambda: 1.0 * rng.poisson(np.exp(eta)),
    }[family]()
    X = pd.DataFrame(-np.log1p(-level) if label == "skewed" else level)
    return _table(label, family, X, pd.Series([*"abcde"]).take(g), y)


def real(name: str, columns: list[str], response: str, family: str) -> MixedTable:
    """Use one of the package's data sets; the last of the columns is the factor."""
    table = getattr(sl.datasets, f"load_{name.lower()}")()
    y = table[response] == "Yes" if family == "binomial" else table[response]
    return _table(f"{name} data", family, table[columns[:-1]], table[columns[-1]], y)


def _table(label: str, family: str, X: Any, g: Any, y: Any) -> MixedTable:
    X = X.set_axis([f"X{j + 1}" for j in range(X.shape[1])], axis=1)
    return MixedTable(
        label, family, X.assign(g=pd.Categorical(g)), np.asarray(y, float)
    )


def jobs() -> Iterator[Job]:
    """Yield the jobs of the additive models, least squares and logistic regression."""
    for family in ("gaussian", "binomial", "poisson"):
        for n_columns in (4, 10):
            for n_rows in (10_000, 100_000, 1_000_000):
                yield additive(simulated(n_rows, n_columns, family, "even"))
        yield additive(simulated(100_000, 4, family, "skewed"))
        yield additive(simulated(10_000, 4, family, "even"), n_queries=1_000_000)
    yield additive(real("Wage", ["age", "year", "education"], "wage", "gaussian"))
    yield additive(
        real("Default", ["balance", "income", "student"], "default", "binomial")
    )
    columns = ["hr", "temp", "hum", "windspeed", "mnth"]
    yield additive(real("Bikeshare", columns, "bikers", "poisson"))

    for family in ("gaussian", "binomial"):
        for n_rows in (10_000, 100_000, 1_000_000):
            yield with_factors(simulated(n_rows, 8, family, "even"))
        yield with_factors(simulated(100_000, 8, family, "skewed"))
    yield with_factors(real("Wage", ["age", "year", "education"], "wage", "gaussian"))
    columns = ["balance", "income", "student"]
    yield with_factors(real("Default", columns, "default", "binomial"))
    yield logistic_predictions(simulated(10_000, 8, "binomial", "even"))


def additive(data: MixedTable, n_queries: int = N_QUERIES) -> Job:
    """Fit a smooth of each numeric column, and the factor, and predict."""
    X, y, family = data.X, data.y, data.family
    new = X.iloc[np.arange(n_queries) % len(X)].reset_index(drop=True)
    sizes = {name: min(20, X[name].nunique()) for name in data.numeric}
    model: Any = sl.AdditiveRegressor(family=family)
    ours = Python(lambda: model.fit(X, y).predict(new))
    if family == "binomial":
        model = sl.AdditiveClassifier()
        ours = Python(lambda: model.fit(X, y).predict_proba(new)[:, 1])

    def mgcv(function: str, options: str) -> R:
        smooths = " + ".join(f"s({x}, bs = 'cr', k = {k})" for x, k in sizes.items())
        fit = f"mgcv::{function}(y ~ g + {smooths}, {family}, d, {options})"
        return data.in_r(f"predict({fit}, new, type = 'response')", n_queries)

    dummies, new_dummies = (
        pd.get_dummies(table, drop_first=True, dtype=float).astype(float)
        for table in (X, new)
    )

    def mgcv_rust() -> MgcvRust:
        lines = dict.fromkeys(dummies.columns[len(sizes) :], "parametric")
        options: dict[str, Any] = {
            "family": family,
            "discrete": True,
            "method": "fREML",
        }
        options |= {"term_k_mapping": sizes, "predictor_basis_map": lines}
        return MgcvRust(options, dummies, y, new_dummies)

    def gamfit() -> Any:
        smooths = " + ".join(f"s({x}, k={k})" for x, k in sizes.items())
        fitted = fit_gamfit(X.assign(y=y), f"y ~ g + {smooths}", family=family)
        return fitted.predict(new)

    goal, gam_goal = (3, 50) if family == "gaussian" else (2, 30)
    if n_queries > N_QUERIES:
        goal = 2
    peers = [Peer("mgcv bam", mgcv("bam", "discrete = TRUE"), goal, OTHER_TOLERANCE)]
    # The slower peers only fall further behind as the rows grow, and would take minutes.
    if len(y) <= 100_000:
        peers.append(Peer("mgcv-rust", mgcv_rust(), goal, OTHER_TOLERANCE))
    if max(len(y), n_queries) <= 10_000:
        peers.append(
            Peer("mgcv gam", mgcv("gam", "method = 'REML'"), gam_goal, GAM_TOLERANCE)
        )

    if max(len(y), n_queries) * len(sizes) <= 40_000:
        peers.append(Peer("gamfit", Python(gamfit, "gamfit"), goal, OTHER_TOLERANCE))

    def gap(ours: FloatArray, theirs: FloatArray) -> float:
        return root_mean_square(ours, theirs) / float(y.std())

    inputs = f"{len(sizes)} smooths and a factor, {data.label}"
    inputs += f", {n_queries:,} predictions" * (n_queries > N_QUERIES)
    task = f"Additive, {family.replace('g', 'G').replace('p', 'P')}"
    return Job(task, inputs, len(y), ours, peers, gap, is_single_fit=True)


def with_factors(data: MixedTable) -> Job:
    """Fit lines, the factor and an interaction, and make the summary's tables."""
    terms = " + ".join(["X1 * g", *data.numeric[1:]])
    is_gaussian, table = data.family == "gaussian", data.X.assign(y=data.y)
    model = (
        sl.LeastSquares(terms=terms) if is_gaussian else sl.LogisticRegression(terms)
    )
    ours = Python(
        lambda: np.sort(model.fit(table, data.y).summary().coefficients.iloc[:, 2])
    )

    def statsmodels() -> Any:
        fit = (ols if is_gaussian else logit)(f"y ~ {terms}", table).fit(disp=False)
        fit.summary()
        return np.sort(fit.tvalues)

    fit = f"lm(y ~ {terms}, d)" if is_gaussian else f"glm(y ~ {terms}, binomial, d)"
    # glm stops early, which shows in the fourth digit of its statistics.
    in_r = Peer(
        "R",
        data.in_r(f"sort(coef(summary({fit}))[, 3])"),
        3,
        1e-6 if is_gaussian else 1e-2,
    )
    peers = [
        Peer("statsmodels", Python(statsmodels, "statsmodels.formula.api"), 3, 1e-5),
        in_r,
    ]
    task = "Least squares" if is_gaussian else "Logistic regression"
    inputs = f"p = {len(data.numeric)} and a factor, with its tables, {data.label}"
    return Job(task, inputs, len(data.y), ours, peers, is_single_fit=True)


def logistic_predictions(data: MixedTable) -> Job:
    """Fit to numbers alone, and give a million probabilities: one matrix product."""
    X = data.X[data.numeric].to_numpy()
    queries = np.resize(X, (1_000_000, X.shape[1]))

    def contender(model: Any) -> Python:
        return Python(lambda: model.fit(X, data.y).predict_proba(queries))

    theirs = contender(LogisticRegression(C=np.inf, solver="newton-cholesky"))
    inputs = f"p = {X.shape[1]}, 1,000,000 predictions"
    ours, peer = (
        contender(sl.LogisticRegression()),
        Peer("scikit-learn", theirs, 1, 1e-3),
    )
    return Job("Logistic regression", inputs, len(X), ours, [peer])
