"""Warnings from the fits reach the caller once, on any backend."""

import warnings
from functools import partial

import joblib
import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

import statlearn as sl
from statlearn._core.extrapolation import ExtrapolationWarning
from statlearn.assessment import FitError

POPULATION = sl.populations.moderate()
X, y = POPULATION.sample(30, 0)


def make_warning_model(*, category=RuntimeWarning):
    # A local class is pickled by value, so that workers need not import this file.
    class WarningModel(DummyRegressor):
        def fit(self, X, y):
            for column in "x1", "x2":
                message = (
                    f"Column {column!r} has a mean of {np.mean(y)} in {len(y)} rows."
                )
                warnings.warn(message, category, stacklevel=1)
            warnings.warn("Extrapolation", ExtrapolationWarning, stacklevel=1)
            return super().fit(X, y)

    return WarningModel()


def run_assessment(name, model, **options):
    sweep = {"param": "strategy", "values": ["mean", "median"]}
    return {
        "compare": partial(sl.compare, {"model": model}, X, y),
        "loo": partial(sl.flexibility_curve, model, X, y, cv="loo", **sweep),
        "learning": partial(sl.learning_curve, model, X, y, sizes=[5, 9]),
        "pairs": partial(sl.bias_variance, model, X, y, n_repeats=4),
        "fits": partial(sl.assessment.repeated_fits, model, POPULATION, n_repeats=4),
    }[name](**options)


def assert_warnings_arrive_once(n_jobs):
    for name in "compare", "loo", "learning", "pairs", "fits":
        with warnings.catch_warnings(record=True, action="always") as caught:
            run_assessment(name, make_warning_model(), n_jobs=n_jobs)
        assert [(w.category, str(w.message)[:11], w.filename) for w in caught] == [
            (RuntimeWarning, "Column 'x1'", __file__),
            (RuntimeWarning, "Column 'x2'", __file__),
        ]


@pytest.mark.parametrize("backend", ["sequential", "threading", "loky"])
def test_each_distinct_warning_arrives_once(backend):
    show_warning, filters = warnings.showwarning, list(warnings.filters)
    with joblib.parallel_config(backend=backend):
        assert_warnings_arrive_once(n_jobs=2)
    assert (warnings.showwarning, warnings.filters) == (show_warning, filters)


def test_warnings_arrive_from_the_threads_of_a_dask_worker(tmp_path):
    distributed = pytest.importorskip("distributed", reason="Dask is optional")
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=3,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        assert_warnings_arrive_once(n_jobs=3)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_callers_filters_apply_to_the_fits(n_jobs):
    model = make_warning_model()
    with warnings.catch_warnings(record=True, action="error") as caught:
        with pytest.raises(FitError, match=r"failed on fold .*RuntimeWarning"):
            run_assessment("compare", model, n_jobs=n_jobs)
        warnings.filterwarnings("ignore", "Column")
        run_assessment("compare", model, n_jobs=n_jobs)
    assert not caught


def test_warnings_arrive_though_the_call_fails():
    models = {"noisy": make_warning_model(), "bad": sl.KNNRegressor(99)}
    with pytest.warns(RuntimeWarning, match="Column"), pytest.raises(FitError):
        sl.compare(models, X, y)


def test_unseen_levels_give_one_warning_for_each_column():
    levels = np.r_[["a", "b"] * 10, list("cdefghijk"), ["l'm"]]
    table = X.assign(first=levels, second=np.roll(levels, 7))
    model = sl.LeastSquares(terms="first + second")
    with warnings.catch_warnings(record=True, action="always") as caught:
        sl.compare({"model": model}, table, y, cv=10)
    messages = [str(w.message) for w in caught if "rows lacked" in str(w.message)]
    assert sorted(message.split()[0] for message in messages) == ["'first'", "'second'"]


def test_a_smooth_does_not_warn_of_extrapolation():
    table = X.copy()
    table.iloc[0] = 1000
    result = sl.compare({"spline": sl.SmoothingSpline(df=3)}, table, y)
    assert np.isfinite(result.table).all(axis=None)
