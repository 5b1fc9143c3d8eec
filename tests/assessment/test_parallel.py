"""The same results wherever the work runs; progress bars; interrupts."""

import os
import signal
import sys
import time

import joblib
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn import config_context
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import ExtraTreeRegressor

import statlearn as sl
from statlearn.assessment import FitError, _parallel


def compute_tables(n_jobs, step=None):
    """Run every function on a user's own population and an unseeded model."""
    population = sl.populations.RegressionPopulation(
        lambda X: np.sin(6 * X["x"]), noise_sd=0.5, bounds={"x": (0, 1)}
    )
    X, y = population.sample(400, 0)
    tree = make_pipeline(FunctionTransformer(step), ExtraTreeRegressor())
    tuned = GridSearchCV(
        ExtraTreeRegressor(), {"max_depth": [4, 5]}, cv=KFold(2, shuffle=True)
    )
    depths = {"param": "max_depth", "values": [2, None, 5], "n_jobs": n_jobs}
    results = [
        sl.bias_variance(tree, population, n_repeats=4, **depths),
        sl.bias_variance(tree, (X, y), n_repeats=4, **depths),
        sl.flexibility_curve(tree, X, y, cv=KFold(3, shuffle=True), **depths),
        sl.flexibility_curve(tree, X, y, test=(X[:50], y[:50]), **depths),
        sl.flexibility_curve(tree, X[:4], y[:4], cv="loo", **depths),
        sl.learning_curve(tree, population, sizes=[9, 30], n_repeats=2, n_jobs=n_jobs),
        sl.learning_curve(tree, X, y, sizes=[30], cv=2, scoring="r2", n_jobs=n_jobs),
        forests := sl.flexibility_curve(
            ExtraTreesRegressor(),
            X,
            y,
            param="n_estimators",
            values=[3, 0.5, 1],
            cv=2,
            scoring=["r2", lambda model, X, y: model.score(X, y)],
            errors="report",
            n_jobs=n_jobs,
        ),
        sl.flexibility_curve(
            ExtraTreesRegressor(),
            X,
            y,
            param="n_estimators",
            values=[3, 1],
            cv=2,
            n_jobs=n_jobs,
        ),
        sl.compare(
            {"tuned": tuned, "KNN": sl.KNNRegressor()}, X, y, cv=2, n_jobs=n_jobs
        ),
    ]
    return [result.table for result in results] + [forests.predictions]


@pytest.fixture(scope="module")
def serial():
    return compute_tables(None)


def assert_identical(tables, expected):
    for table, other in zip(tables, expected, strict=True):
        assert_frame_equal(table, other, check_exact=True)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_results_do_not_depend_on_n_jobs(backend, serial):
    with joblib.parallel_config(backend=backend):
        assert_identical(compute_tables(2), serial)


def test_workers_report_failures_and_share_scikit_learns_settings():
    X, y = sl.populations.wiggly().sample(30, 0)
    needs_frame = FunctionTransformer(lambda frame: frame.iloc[:, :1])
    model = make_pipeline(StandardScaler(), needs_frame, sl.KNNRegressor())
    # Threads don't inherit the settings either, and start much sooner than processes.
    with joblib.parallel_config(backend="threading"):
        with config_context(transform_output="pandas"):
            assert sl.compare({"KNN": model}, X, y, n_jobs=2).best == "KNN"
        with pytest.raises(FitError, match=r"KNN failed on fold .*iloc"):
            sl.compare({"KNN": model}, X, y, n_jobs=2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_run_in_the_middle_of_a_fit(n_jobs, tmp_path, request):
    # A shell starts background jobs with Ctrl-C ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    main_process, busy, finished = os.getpid(), tmp_path / "busy", tmp_path / "finished"

    def send_interrupt_when_all_are_busy(X):
        with busy.open("ab", buffering=0) as file:
            file.write(b".")  # appending is atomic, so each caller has its own position
            if file.tell() == n_jobs:
                os.kill(main_process, signal.SIGINT)
        time.sleep(120)
        finished.touch()
        raise RuntimeError("The interrupt was lost.")

    step = FunctionTransformer(send_interrupt_when_all_are_busy)
    model = make_pipeline(step, sl.KNNRegressor())
    with pytest.raises(KeyboardInterrupt):
        sl.bias_variance(model, sl.populations.wiggly(), n_jobs=n_jobs)
    assert not finished.exists()
    assert busy.stat().st_size == n_jobs


def test_dask_gives_the_same_results_though_a_worker_is_killed(serial, tmp_path):
    distributed = pytest.importorskip("distributed", reason="Dask is optional")
    main_process, calls, killed = os.getpid(), tmp_path / "calls", tmp_path / "killed"

    def stop_worker_once(X):
        with calls.open("ab", buffering=0) as file:
            file.write(b".")
            if file.tell() == 10 and os.getpid() != main_process:
                killed.touch()
                os._exit(1)
        return X

    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        results = compute_tables(None, stop_worker_once)
        # Closing the cluster while the replacement starts would race with it.
        client.wait_for_workers(2, timeout=120)
    assert killed.exists()
    assert_identical(results, serial)


@pytest.mark.parametrize(
    ("delay", "disabled", "is_shown"),
    [(0, False, True), (0, True, False), (1e9, False, False)],
)
def test_only_long_runs_show_progress(delay, disabled, is_shown, monkeypatch, capsys):
    monkeypatch.setattr(_parallel, "PROGRESS_BAR_DELAY_SECONDS", delay)
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    if disabled:
        monkeypatch.setenv("TQDM_DISABLE", "1")
    sl.bias_variance(sl.KNNRegressor(), sl.populations.wiggly(), n_repeats=4)
    assert bool(capsys.readouterr().err) == is_shown


def test_in_jupyter_the_bar_uses_stdout(monkeypatch, capsys):
    monkeypatch.setattr(_parallel, "PROGRESS_BAR_DELAY_SECONDS", 0)
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    sl.bias_variance(sl.KNNRegressor(), sl.populations.wiggly(), n_repeats=4)
    printed = capsys.readouterr()
    assert "Sampling" in printed.out and not printed.err
