"""Distances that tie in float64 also tie in float32."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsRegressor

import statlearn as sl

DTYPES = [(np.float32, np.float32), (np.float32, np.float64), (np.float64, np.float32)]


@pytest.mark.parametrize(("fit_dtype", "query_dtype"), [*DTYPES, (np.float16,) * 2])
@pytest.mark.parametrize("wrap", [lambda model: model, sl.with_preprocessing])
def test_a_midpoint_shares_the_vote(wrap, fit_dtype, query_dtype):
    x, query = np.array([0.1, 0.3], fit_dtype), np.array([0.2], query_dtype)
    assert_allclose(wrap(sl.KNNRegressor(1)).fit(x, [0, 10]).predict(query), 5)
    assert_allclose(wrap(sl.KNNClassifier(1)).fit(x, [0, 1]).predict_proba(query), 0.5)


def sample_grid(column_count):
    """Return whole numbers, whose distances are exact, as X and queries, and a y."""
    rng = np.random.default_rng(0)
    X, queries = rng.integers(-3, 9, size=(2, 200, column_count))
    return X, queries, rng.integers(3, size=200)


@pytest.mark.parametrize(("fit_dtype", "query_dtype"), DTYPES)
@pytest.mark.parametrize("column_count", [1, 3, 10])
@pytest.mark.parametrize(("offset", "step"), [(0, 0.1), (0, 1 / 3), (36.6, 0.1)])
def test_paths_on_a_grid(fit_dtype, query_dtype, column_count, offset, step):
    X, queries, y = sample_grid(column_count)
    path = "n_neighbors", [1, 2, 7, 30]
    for model_class in sl.KNNRegressor, sl.KNNClassifier:
        exact = model_class().fit(X, y)
        model = model_class().fit((offset + step * X).astype(fit_dtype), y)
        assert_allclose(
            model.predict_path((offset + step * queries).astype(query_dtype), *path),
            exact.predict_path(queries, *path),
        )
        assert_allclose(
            model.leave_one_out_path(*path), exact.leave_one_out_path(*path)
        )


@pytest.mark.parametrize("offset", [0, 1000])
def test_standardising_does_not_magnify_the_rounding_of_decimals(offset):
    X, queries, y = sample_grid(2)
    pipeline = sl.with_preprocessing(sl.KNNRegressor())
    expected = pipeline.fit(X, y).predict(queries)
    X, queries = (np.float32(offset + values / 10) for values in (X, queries))
    assert_allclose(pipeline.fit(X, y).predict(queries), expected)


def test_dense_points_do_not_form_one_long_tie():
    rng = np.random.default_rng(0)
    X = np.float32(40.7 + 1e-3 * rng.random((5000, 2)))
    model = sl.KNNRegressor(200).fit(X, np.zeros(len(X)))
    assert model.neighbors(X[:50]).groupby("query").size().max() < 220


def test_large_values_do_not_hide_a_column_of_small_ones():
    X = np.float32([[100_000.5 + i % 2, i / 1000] for i in range(20)])
    y = np.arange(20.0)
    assert_array_equal(sl.KNNRegressor(1).fit(X, y).predict(X), y)
    expected = (
        KNeighborsRegressor(1).fit(np.float64(X), y).predict(X + np.array([0, 0.0004]))
    )
    assert_array_equal(
        sl.KNNRegressor(1).fit(X, y).predict(X + np.array([0, 0.0004])), expected
    )
