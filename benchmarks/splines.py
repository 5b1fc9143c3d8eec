"""The splines beside mgcv, gamfit, R's smooth.spline and scatter-smooth."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
lazy from gamfit import fit as fit_gamfit
lazy from scatter_smooth import SplineSmoother

import statlearn as sl
from benchmarks.harness import Job, Peer, Python, R, root_mean_square
from benchmarks.inputs import N_QUERIES, Regression, real, simulated
from statlearn._core.arrays import FloatArray

Gap = Callable[[FloatArray, FloatArray], float]

#: Each library picks its own knots, so errors are compared: see `_excess_error`.
ERROR_TOLERANCE = 0.05
#: gamfit's fit is not mgcv's, and where the basis is too small its error against the
#: true f can be the lower by a third. So the two fits are only checked to be this close,
#: as a root mean square in SDs of y.
GAMFIT_TOLERANCE = 0.05


def jobs() -> Iterator[Job]:
    """Yield the splines' jobs."""
    for n_basis in (30, 100):
        for n_rows in (200, 10_000, 100_000):
            data = simulated(n_rows, 2)
            # gam only falls further behind bam as the rows grow.
            yield beside_mgcv(data, n_basis, with_gam=n_rows <= 10_000)
            yield beside_gamfit(data, n_basis)
    yield beside_mgcv(simulated(1_000_000, 2), 100)
    for kind in ("DataFrame", "skewed", "tied", "weighted"):
        yield beside_mgcv(simulated(10_000, 2, kind), 100)
    for n_rows in (10_000, 100_000):
        yield beside_mgcv(simulated(n_rows, 3), 100)
    yield beside_gamfit(simulated(10_000, 2, "skewed"), 100)
    yield beside_gamfit(simulated(10_000, 3), 100)
    yield beside_mgcv(real("Wage", ["age", "year"], "wage"), 30, with_gam=True)
    yield beside_mgcv(simulated(10_000, 2, n_queries=1_000_000), 30)

    for n_rows in (200, 10_000, 100_000, 1_000_000):
        yield smoothing_spline(simulated(n_rows, 1))
    yield smoothing_spline(simulated(200, 1), df=20)
    for kind in ("DataFrame", "skewed", "tied", "weighted"):
        yield smoothing_spline(simulated(100_000, 1, kind))
    yield smoothing_spline(real("Default", ["income"], "balance"))
    yield smoothing_spline(simulated(10_000, 1, n_queries=1_000_000))

    for n_rows in (1_000, 10_000, 100_000):
        yield leave_one_out(sl.SmoothingSpline(), simulated(n_rows, 1), range(2, 21))
        yield leave_one_out(sl.SmoothingSpline(), simulated(n_rows, 1), [None])
        yield leave_one_out(sl.ThinPlateSpline(), simulated(n_rows, 2), range(3, 22))


def _excess_error(data: Regression) -> Gap:
    """Measure how much larger our root mean squared error is, relatively.

    The error is against the true f where that is known, and otherwise against y.
    """
    target = data.y[: len(data.queries)] if data.truth is None else data.truth

    def gap(ours: FloatArray, theirs: FloatArray) -> float:
        return float(
            np.linalg.norm(ours - target) / np.linalg.norm(theirs - target) - 1
        )

    return gap


def _job(task: str, model: Any, data: Regression, peers: list[Peer], gap: Gap) -> Job:
    X, y, queries = data.for_statlearn()
    ours = Python(lambda: model.fit(X, y, data.weights).predict(queries))
    inputs = f"p = {data.X.shape[1]}, {data.label}"
    return Job(task, inputs, len(y), ours, peers, gap, is_single_fit=True)


def _thin_plate(data: Regression, n_basis: int, peers: list[Peer], gap: Gap) -> Job:
    """Choose the smoothness by REML, as gamfit and bam do, and predict."""
    model = sl.ThinPlateSpline(criterion="reml", n_basis=n_basis)
    return _job(f"Thin-plate, {n_basis} functions", model, data, peers, gap)


def _standardized(data: Regression) -> tuple[FloatArray, FloatArray, list[str]]:
    """Scale X and the queries for the peers, off their clock, and name the columns."""
    scale = data.X.std(axis=0)
    names = [f"X{j + 1}" for j in range(len(scale))]
    return data.X / scale, data.queries / scale, names


def beside_mgcv(data: Regression, n_basis: int, with_gam: bool = False) -> Job:
    """Fit a thin-plate spline beside bam, and perhaps gam."""
    X, queries, names = _standardized(data)
    formula = f"y ~ s({', '.join(names)}, k = {n_basis})"
    weights = "" if data.weights is None else ", weights = w"
    goal = 4 if len(queries) <= N_QUERIES else 2

    def peer(function: str, options: str) -> Peer:
        fit = f"mgcv::{function}({formula}, data = data.frame(X){weights}, {options})"
        code = R(
            f"predict({fit}, data.frame(Q))", data.for_r() | {"X": X, "Q": queries}
        )
        return Peer(f"mgcv {function}", code, goal, ERROR_TOLERANCE)

    peers = [peer("bam", "discrete = TRUE")]
    if with_gam:
        peers.append(peer("gam", "method = 'REML'"))
    return _thin_plate(data, n_basis, peers, _excess_error(data))


def beside_gamfit(data: Regression, n_basis: int) -> Job:
    """Fit a thin-plate spline to unweighted rows beside gamfit."""
    X, queries, names = _standardized(data)
    table = pd.DataFrame(X, columns=names).assign(y=data.y)
    new_rows = pd.DataFrame(queries, columns=names)
    formula = f"y ~ thinplate({', '.join(names)}, k={n_basis})"

    def gamfit() -> Any:
        return fit_gamfit(table, formula, family="gaussian").predict(new_rows)

    peer = Peer("gamfit", Python(gamfit, "gamfit"), 2, GAMFIT_TOLERANCE)
    return _thin_plate(data, n_basis, [peer], root_mean_square)


def smoothing_spline(data: Regression, df: int | None = None) -> Job:
    """Fit with ``df``, or else by GCV as the peers do, and predict."""

    def scatter_smooth() -> Any:
        model = SplineSmoother(data.X[:, 0], w=data.weights, df=df)
        (model.solve_gcv if df is None else model.smooth)(data.y)
        return model.predict(data.queries[:, 0])

    options = "keep.data = FALSE" + ("" if data.weights is None else ", w = w")
    options += "" if df is None else f", df = {df}"
    in_r = R(f"predict(smooth.spline(X, y, {options}), Q)$y", data.for_r())
    in_python = Python(scatter_smooth, "scatter_smooth")
    goal = 10 if len(data.queries) <= N_QUERIES else 2
    peers = [
        Peer("R", in_r, goal, ERROR_TOLERANCE),
        Peer("scatter-smooth", in_python, goal, ERROR_TOLERANCE),
    ]
    task = "Smoothing spline" + ("" if df is None else f", {df} df")
    return _job(task, sl.SmoothingSpline(df, "gcv"), data, peers, _excess_error(data))


def leave_one_out(model: Any, data: Regression, values: Sequence[int | None]) -> Job:
    """Leave out each row in turn, in at most 5 times as long as five folds take."""

    def errors(cv: int | str) -> Python:
        options: dict[str, Any] = {"param": "df", "values": values, "cv": cv}
        return Python(
            lambda: (
                sl.flexibility_curve(model, data.X, data.y, **options).table.test_error
            )
        )

    kind = "df chosen" if None in values else f"{len(values)} values of df"
    # Both estimate the same test error, of a y whose variance is 1.
    peer = Peer("five folds", errors(5), 1 / 5, tolerance=0.02)
    inputs = f"p = {data.X.shape[1]}, {kind}"
    return Job("Leave-one-out", inputs, len(data.y), errors("loo"), [peer])
