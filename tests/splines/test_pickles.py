"""A spline's pickle holds the fit, and no training rows."""

import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone

import statlearn as sl

every_spline = pytest.mark.parametrize(
    ("model", "column_count"),
    [
        (sl.SmoothingSpline(), 1),
        (sl.SmoothingSpline(df=9), 1),
        (sl.ThinPlateSpline(n_basis=30), 2),
        (sl.ThinPlateSpline(n_basis=30), 3),
    ],
    ids=repr,
)


def simulate_rows(row_count, column_count):
    rng = np.random.default_rng(0)
    index = [f"patient {i}" for i in range(row_count)]
    X = pd.DataFrame(rng.random((row_count, column_count)), index).add_prefix("x")
    y = np.sin(4 * X["x0"].rename("y")) + rng.normal(0, 0.3, row_count)
    return X, y, 1 + rng.random(row_count)


@every_spline
@pytest.mark.filterwarnings("ignore:Extrapolation")
def test_copy_gives_identical_results(model, column_count):
    X, y, weights = simulate_rows(300, column_count)
    model = clone(model).fit(X, y, weights)
    copy = pickle.loads(pickle.dumps(deepcopy(model)))
    queries = pd.concat([X, 9 * X])
    assert (copy.predict(queries) == model.predict(queries)).all()
    assert copy.predict_interval(queries).equals(model.predict_interval(queries))
    assert_frame_equal(copy.diagnostics(X, y, weights), model.diagnostics())
    assert str(copy.summary()) == str(model.summary())
    assert (copy.df_, copy.sigma_, copy.gcv_) == (model.df_, model.sigma_, model.gcv_)


@every_spline
def test_pickle_holds_no_rows_and_does_not_grow_with_them(model, column_count):
    sizes = []
    for row_count in 4_000, 12_000:
        X, y, weights = simulate_rows(row_count, column_count)
        model = clone(model).fit(X, y, weights)
        model.leave_one_out_path("df", [12, None])
        saved = pickle.dumps(model)
        for name in b"patient", b"PooledRows", b"PenalizedSolver":
            assert name not in saved
        sizes.append(len(saved))
    assert sizes[1] < sizes[0] + 1_000 < 200_000


@every_spline
def test_copy_must_be_refitted_for_results_that_need_the_rows(model, column_count):
    X, y, _ = simulate_rows(100, column_count)
    copy = deepcopy(clone(model).fit(X, y))
    calls = [
        copy.diagnostics,
        lambda: copy.predict_path(X, "df", [12]),
        lambda: copy.df_path("df", [12]),
        lambda: copy.leave_one_out_path("df", [12]),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=r"no training rows.*refit"):
            call()
    copy.fit(X, y)
    assert [len(call()) for call in calls] == [100, 1, 1, 1]


def test_pickle_after_a_failed_refit_holds_no_rows():
    X, y, _ = simulate_rows(100, 1)
    model = sl.SmoothingSpline().fit(X, y)
    with pytest.raises(ValueError, match="df must be"):
        model.set_params(df=500).fit(X, y)
    saved = pickle.dumps(model)
    assert b"patient" not in saved
    assert b"PooledRows" not in saved
