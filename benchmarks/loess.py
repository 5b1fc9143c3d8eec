"""Loess beside R, scikit-misc, fastloess and scatter-smooth."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import statlearn as sl
from benchmarks.harness import Job, Peer, Python, R, root_mean_square
from benchmarks.inputs import Regression, real, simulated


def jobs() -> Iterator[Job]:
    """Yield the loess jobs."""
    for n_axes in (1, 2):
        for n_rows in (200, 10_000, 100_000, 1_000_000):
            yield interpolated(simulated(n_rows, n_axes))
        for kind in ("DataFrame", "skewed", "tied", "weighted"):
            job = interpolated(simulated(100_000, n_axes, kind))
            # Here R's surface has four times the direct one's RSS, and ours replaces it.
            yield replace(job, peers=[]) if (n_axes, kind) == (2, "skewed") else job
        yield interpolated(simulated(100_000, n_axes), family="symmetric")
        yield interpolated(simulated(10_000, n_axes, n_queries=1_000_000))
        for n_rows in (10_000, 100_000):
            data = simulated(n_rows, n_axes)
            yield interpolated(replace(data, label="all fitted values", queries=data.X))
            yield direct(data)
        for n_rows in (10_000, 100_000, 1_000_000):
            yield standard_errors(simulated(n_rows, n_axes))
        yield narrow_intervals(simulated(100_000, n_axes))
    for n_rows in (100_000, 150_000, 1_000_000):
        yield choose_span(simulated(n_rows, 1))
    yield standard_errors(simulated(10_000, 4))
    # R doesn't finish this one within the harness's patience.
    yield replace(standard_errors(simulated(100_000, 4)), peers=[])
    yield interpolated(simulated(200, 1, "DataFrame"))
    yield interpolated(simulated(100_000, 3))
    yield interpolated(real("Wage", ["age"], "wage"))
    yield interpolated(real("Default", ["income"], "balance"))


def _job(task: str, data: Regression, peers: list[Peer], **options: str) -> Job:
    X, y, queries = data.for_statlearn()

    def ours() -> Any:
        model = sl.Loess(0.75, **options).fit(X, y, data.weights)  # type: ignore[arg-type]
        if task.endswith("errors"):
            return model.predict_interval(queries).se
        return model.predict(queries)

    n_axes = data.X.shape[1]
    inputs = f"p = {n_axes}, {data.label}" + ", robust" * (
        "symmetric" in options.values()
    )
    return Job(task, inputs, len(y), Python(ours), peers, is_single_fit=True)


def interpolated(data: Regression, family: str = "gaussian") -> Job:
    """Fit the interpolated surface at span 0.75, and predict."""
    one_axis = data.X.shape[1] == 1
    fitted_only = data.queries is data.X
    tolerance = 1e-6 if family == "gaussian" else 1e-3

    def scikit_misc() -> Any:
        from skmisc.loess import loess

        model = loess(
            data.X, data.y, data.weights, family=family, trace_hat="approximate"
        )
        model.fit()
        if fitted_only:
            return model.outputs.fitted_values
        return model.predict(data.queries).values

    def fastloess() -> Any:
        from fastloess import Loess

        model = Loess(
            0.75,
            iterations=0 if family == "gaussian" else 3,
            scaling_method="mar",
            degree="quadratic",
            dimensions=data.X.shape[1],
            boundary_policy="noboundary",
            boundary_degree_fallback=False,
            parallel=False,
            retain_model=not fitted_only,
        ).fit(data.X.ravel(), data.y, data.weights)
        return model.y if fitted_only else model.predict(data.queries.ravel()).y

    fit = f"loess(y ~ X, weights = w, family = '{family}', statistics = 'none')"
    in_r = R(f"fitted({fit})" if fitted_only else f"predict({fit}, Q)", data.for_r())
    # The goals for a fit and 1,000 predictions are higher than the general 2x.
    main_job = one_axis and len(data.queries) <= 1_000
    goal, r_goal = (3, 5) if main_job else (2, 3 if len(data.queries) <= 1_000 else 2)
    peers = [
        Peer("fastloess", Python(fastloess, "fastloess"), goal, tolerance),
        Peer("R", in_r, r_goal, tolerance),
    ]
    # With several predictors scikit-misc 0.5.3 gives wrong answers.
    if one_axis:
        misc = Python(scikit_misc, "skmisc.loess")
        peers.insert(0, Peer("scikit-misc", misc, goal, tolerance))
    return _job("Loess", data, peers, family=family)


def choose_span(data: Regression) -> Job:
    """Fit with the default span, as fast as R's one fit and as three of our own."""

    def build_fit(span: float | str) -> Python:
        return Python(lambda: sl.Loess(span).fit(data.X, data.y).predict(data.queries))

    in_r = R("predict(loess(y ~ X, statistics = 'none'), Q)", data.for_r())
    # Two spans make two fits, which need only both be near the truth.
    peers = [
        Peer("R", in_r, 1, tolerance=0.1),
        Peer("span 0.75", build_fit(0.75), 1 / 3, tolerance=0.1),
    ]
    inputs = f"p = 1, {data.label}"
    ours = build_fit("auto")
    return Job("Loess, span chosen", inputs, len(data.y), ours, peers, root_mean_square)


def direct(data: Regression) -> Job:
    """Fit at each query."""

    def scatter_smooth() -> Any:
        from scatter_smooth import LoessSmoother

        model = LoessSmoother(x=data.X[:, 0], span=0.75, degree=2)
        model.smooth(data.y)
        return model.predict(data.queries[:, 0])

    # loess() itself would fit at all n rows, so R is given only the part that predicts.
    code = """
        X <- as.matrix(X); Q <- as.matrix(Q); n <- nrow(X); trim <- ceiling(n / 10)
        trimmed_sd <- function(x) sd(sort(x)[(trim + 1):(n - trim)])
        unit <- if (ncol(X) == 1) 1 else apply(X, 2, trimmed_sd)
        fit <- loess(y ~ X, subset = 1:50, surface = "direct", statistics = "none")
        fit[c("x", "y", "weights", "robust", "divisor")] <- list(X, y, w, w, unit)
        predict(fit, Q)
    """
    peers = [Peer("R", R(code, data.for_r()), 3)]
    if data.X.shape[1] == 1:
        peers.insert(
            0, Peer("scatter-smooth", Python(scatter_smooth, "scatter_smooth"), 3)
        )
    return _job("Loess, direct surface", data, peers, surface="direct")


def standard_errors(data: Regression) -> Job:
    """Fit, and give each prediction a standard error."""
    # R's default approximates sigma's divisor; its exact one takes n^3 operations.
    in_r = R("predict(loess(y ~ X), Q, se = TRUE)$se.fit", data.for_r())
    peers = [Peer("R", in_r, 50, tolerance=1e-5)] if len(data.y) < 1_000_000 else []
    return _job("Loess, standard errors", data, peers)


def narrow_intervals(data: Regression) -> Job:
    """Give intervals at span 0.015, in at most 20 times as long as at 0.75."""

    def intervals(span: float) -> Python:
        model = sl.Loess(span)
        return Python(
            lambda: model.fit(data.X, data.y).predict_interval(data.queries).fit
        )

    # Two spans make two fits, which need only both be near the truth.
    return Job(
        "Loess, standard errors",
        f"p = {data.X.shape[1]}, span 0.015",
        len(data.y),
        intervals(0.015),
        [Peer("span 0.75", intervals(0.75), 1 / 20, tolerance=0.1)],
        root_mean_square,
    )
