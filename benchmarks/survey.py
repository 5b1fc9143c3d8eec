"""Time every public function at a usual size and at ten times that, to find slow corners.

There are no peers here. A job is suspect if it is slow, if its time or memory grows faster
than its rows, or if one way of passing the data is much slower than another.
"""

import argparse
import gc
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier

import statlearn as sl
from benchmarks.__main__ import RESULTS
from benchmarks.harness import NotRunError, Python

SIZES = (3_000, 30_000)
INTERFACES = ("array", "DataFrame", "Pipeline")
NUMBERS = ["income", "age", "score", "share"]
#: Each estimator with its number of columns, and a parameter to vary.
MODELS: dict[str, tuple[Any, int, str | None, Any]] = {
    "LeastSquares": (sl.LeastSquares(), 4, "degree", range(1, 5)),
    "LogisticRegression": (sl.LogisticRegression(), 4, None, None),
    "AdditiveRegressor": (sl.AdditiveRegressor(), 4, None, None),
    "AdditiveClassifier": (sl.AdditiveClassifier(), 4, None, None),
    "Loess, p = 1": (sl.Loess(0.75), 1, "span", [0.2, 0.4, 0.8]),
    "Loess, p = 2": (sl.Loess(0.75), 2, None, None),
    "Loess, p = 4": (sl.Loess(0.75), 4, None, None),
    "Loess, span 0.05": (sl.Loess(0.05), 1, None, None),
    "Loess, span chosen": (sl.Loess("auto"), 1, None, None),
    "SmoothingSpline": (sl.SmoothingSpline(), 1, "df", range(2, 21)),
    "ThinPlateSpline": (sl.ThinPlateSpline(), 2, "df", range(3, 21)),
    "KNNRegressor": (sl.KNNRegressor(), 4, "n_neighbors", range(1, 51)),
    "KNNClassifier": (sl.KNNClassifier(), 4, "n_neighbors", range(1, 51)),
    "LDA": (sl.LDA(), 4, None, None),
    "QDA": (sl.QDA(), 4, None, None),
    "NaiveBayes": (sl.NaiveBayes(), 4, None, None),
    "NaiveBayes, kernel": (sl.NaiveBayes("kde"), 4, None, None),
}
OF_ROWS = ["predict", "predict_proba", "predict_log_proba", "predict_interval"]
OF_ROWS += ["effects", "transform", "discriminants", "explain", "neighbors"]
OF_THE_FIT = ["summary", "diagnostics", "coefficients"]

Calls = Iterator[tuple[str, Callable[[], Any]]]


def customers(n_rows: int) -> pd.DataFrame:
    """Draw a table with a long tail, ties, outliers and a bounded column."""
    rng = np.random.default_rng(n_rows)
    table = pd.DataFrame(
        {
            "income": rng.lognormal(3.5, 0.6, n_rows).round(2),
            "age": rng.integers(18, 80, n_rows),
            "score": rng.standard_t(5, n_rows),
            "share": rng.beta(2, 5, n_rows),
        }
    )
    f = np.log(table["income"]) + np.sin(table["age"] / 12) + table["share"]
    table["spend"] = f + rng.normal(size=n_rows)
    table["renews"] = np.where(table["spend"] > 4, "yes", "no")
    table["segment"] = table["age"] // 8 * 10 + pd.qcut(
        table["income"], 10, labels=False
    )
    return table


def model_calls(name: str, table: pd.DataFrame, interface: str) -> Calls:
    """Yield a fit followed by each method, and each assessment of the model."""
    model, n_columns, param, values = MODELS[name]
    X, y = (
        table[NUMBERS[:n_columns]],
        table["renews" if is_classifier(model) else "spend"],
    )
    if interface == "array":
        X, y = X.to_numpy(float), y.to_numpy(str if is_classifier(model) else float)
    elif interface == "Pipeline":
        model = sl.with_preprocessing(model)

    def after_fit(method: str, *arguments: Any) -> Any:
        return getattr(clone(model).fit(X, y), method)(*arguments)

    yield "fit", lambda: clone(model).fit(X, y)
    for method in OF_ROWS + OF_THE_FIT:
        if hasattr(model, method):
            yield method, partial(after_fit, method, *[X] * (method in OF_ROWS))
    if interface != "array":
        yield "compare", lambda: sl.compare({name: model}, X, y)
    if param:
        curve = partial(sl.flexibility_curve, model, X, y, param=param, values=values)
        yield "flexibility_curve", curve
        if hasattr(model, "leave_one_out_path"):
            yield "flexibility_curve, leave-one-out", partial(curve, cv="loo")
        sizes = [len(y) // 10, len(y) // 2]
        yield "learning_curve", partial(sl.learning_curve, model, X, y, sizes=sizes)
        if not is_classifier(model):
            yield "bias_variance", partial(sl.bias_variance, model, X, y, n_repeats=10)


def plot_calls(table: pd.DataFrame) -> Calls:
    """Yield each plot whose cost depends on the data."""
    x, pair, y = table[["income"]], table[["income", "age"]], table["spend"]
    labels, segments, plots = table["renews"], table["segment"], sl.plots
    spline, surface = sl.SmoothingSpline().fit(x, y), sl.Loess(0.75).fit(pair, y)
    additive = sl.AdditiveRegressor().fit(table[NUMBERS], y)
    lda, knn = sl.LDA().fit(pair, labels), sl.KNNClassifier().fit(pair, labels)
    bayes = sl.NaiveBayes("kde").fit(pair, labels)
    yield "fit", lambda: plots.fit(spline, x, y, band=True, residuals=True)
    yield "many_fits", lambda: plots.many_fits([spline] * 20, x)
    yield "smooth", lambda: plots.smooth(table, x="income", y="spend", hue="renews")
    yield "surface", lambda: plots.surface(surface, pair, y)
    yield "rotatable_surface", lambda: plots.rotatable_surface(surface, pair, y)
    yield "effects", lambda: plots.effects(additive, residuals=True)
    yield "diagnostics", lambda: plots.diagnostics(additive)
    yield "class_densities", lambda: plots.class_densities(bayes, pair)
    yield "ellipses", lambda: plots.ellipses(lda, pair, labels)
    yield "discriminants", lambda: plots.discriminants(lda, pair, labels)
    yield "neighborhood", lambda: plots.neighborhood(knn, pair, labels, (30, 40))
    yield "decision_regions", lambda: plots.decision_regions(knn, pair, labels)
    for model in sl.LDA().fit(pair, segments), sl.KNNClassifier().fit(pair, segments):
        name = f"decision_regions, 80 classes, {type(model).__name__}"
        yield name, partial(plots.decision_regions, model, pair, segments)


def other_calls(table: pd.DataFrame) -> Calls:
    """Yield the tests of nested models, a large factor, and the populations."""
    X, y, n = table[NUMBERS], table["spend"], len(table)
    line, curves = sl.LeastSquares().fit(X, y), sl.AdditiveRegressor().fit(X, y)
    yield "anova", lambda: sl.anova(line, curves)
    shops = table.assign(shop=(table.index % 300).astype(str))
    by_shop = sl.LeastSquares(terms="income + shop").fit(shops, y)
    for method in ("predict_interval", "effects"):
        yield (
            f"LeastSquares, 300 levels: {method}",
            partial(getattr(by_shop, method), shops),
        )
    truth, mixture = sl.populations.income2(), sl.populations.two_class_mixture()
    yield "a population's sample", lambda: truth.sample(n, random_state=0)
    yield "a mixture's posterior", lambda: mixture.posterior(mixture.sample(n)[0])
    yield (
        "bias_variance of a population",
        lambda: sl.bias_variance(sl.LeastSquares(), truth, n_train=n, n_repeats=20),
    )


def drawn(plot: Callable[[], Any]) -> None:
    """Make a plot and render it, which is where matplotlib does most of its work."""
    plot()
    plt.gcf().canvas.draw()
    plt.close("all")


def jobs(n_rows: int) -> Iterator[tuple[str, str, Callable[[], Any]]]:
    """Yield each job's name, its interface and its call."""
    table = customers(n_rows)
    for name in MODELS:
        for interface in INTERFACES:
            for method, call in model_calls(name, table, interface):
                yield f"{name}: {method}", interface, call
    for name, plot in plot_calls(table):
        yield f"plots.{name}", "DataFrame", partial(drawn, plot)
    for name, call in other_calls(table):
        yield name, "DataFrame", call


def measure(call: Callable[[], Any]) -> tuple[float, float]:
    """Return a call's seconds and megabytes, or NaN if it can't finish."""
    gc.freeze()  # Or the forked child may stop to sweep through every imported module.
    try:
        return Python(lambda: call() is None, seconds=0.05).measure()[:2]
    except NotRunError as reason:
        print(f"    not run: {reason}")
        return np.nan, np.nan


def main() -> None:
    """Print each result as it arrives. A full run saves them."""
    parser = argparse.ArgumentParser(prog="./run survey", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="such as 'Loess.*array'")
    pattern = parser.parse_args().pattern
    plt.switch_backend("agg")
    # The first fit to a DataFrame imports modules, which no forked job should be timed for.
    sl.LeastSquares().fit(customers(100)[NUMBERS], np.arange(100))
    rows = []
    for small, large in zip(*map(jobs, SIZES), strict=True):
        job, interface, _ = small
        if re.search(pattern, f"{job}, {interface}"):
            costs = [measure(call) for _, _, call in (small, large)]
            rows += [(job, interface, n, *c) for n, c in zip(SIZES, costs, strict=True)]
            shown = " then ".join(
                f"{1000 * s:,.1f} ms, {mb:,.0f} MB" for s, mb in costs
            )
            print(f"{job}, {interface}: {shown}", flush=True)
    if not pattern:
        columns = ["job", "interface", "rows", "seconds", "megabytes"]
        results = pd.DataFrame(rows, columns=columns)
        results.to_csv(RESULTS / "survey.csv", index=False, float_format="%.3g")


if __name__ == "__main__":
    main()
