"""The interpolated surface stays near the direct one, and is tame beyond the data."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

import statlearn as sl
from statlearn.loess import _shepard_surface, _tree_surface

pytestmark = pytest.mark.filterwarnings("ignore:Extrapolation")


def draw_skewed(n_rows, n_axes, log_sd=1.5):
    rng = np.random.default_rng(0)
    X = rng.lognormal(0, log_sd, (n_rows, n_axes))
    return X, rng.normal(np.log(X).sum(axis=1), 0.3)


def compute_mse(model, X, y):
    return np.mean((model.predict(X) - y) ** 2)


@pytest.mark.parametrize(
    ("n_rows", "n_axes", "log_sd"),
    [
        (10_001, 2, 1.5),
        (2_000, 2, 0.7),
        (300, 2, 1.5),
        (20_000, 1, 1.5),
        (2_000, 4, 1.5),
    ],
)
def test_skewed_predictors_fit_as_well_as_direct(n_rows, n_axes, log_sd):
    X, y = draw_skewed(n_rows, n_axes, log_sd)
    model = sl.Loess(0.75).fit(X, y)
    direct = sl.Loess(0.75, surface="direct").fit(X, y)
    assert compute_mse(model, X, y) < 1.1 * compute_mse(direct, X, y)
    assert model.sigma_**2 == pytest.approx(compute_mse(model, X, y), rel=0.1)
    assert np.isfinite(model.predict_interval(X[:50]).to_numpy()).all()


@pytest.mark.parametrize("family", ["gaussian", "symmetric"])
def test_the_default_approaches_the_noise_on_skewed_predictors(family):
    X, y = draw_skewed(3_000, 2, 0.7)
    model = sl.Loess(family=family).fit(X[:2_000], y[:2_000])
    assert compute_mse(model, X[2_000:], y[2_000:]) < 1.25 * 0.3**2


def test_a_stray_row_among_many_has_no_effect_on_the_others():
    rng = np.random.default_rng(0)
    X = rng.random((20_000, 2))
    truth = np.sin(5 * X.sum(axis=1))
    X[0] = 1e12
    model = sl.Loess(0.2).fit(X, rng.normal(truth, 0.3))
    assert compute_mse(model, X[1:], truth[1:]) < 0.1 * 0.3**2


@pytest.mark.parametrize("span", ["auto", 0.75])
def test_row_order_has_no_effect_on_bins_or_samples(span):
    X, y = draw_skewed(3_000, 2)
    X, order = X.round(1), y.argsort()
    expected = sl.Loess(span).fit(X, y).predict(X)
    assert_allclose(sl.Loess(span).fit(X[order], y[order]).predict(X), expected, 1e-6)


@pytest.mark.parametrize("n_axes", [1, 2, 4])
def test_predictions_far_from_the_data_are_bounded_as_a_plane_is(n_axes):
    # A bounded response that depends on none of its long-tailed predictors.
    largest = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X, y = rng.lognormal(0, 1.5, (100, n_axes)), ndtr(rng.normal(size=100))
        queries = np.vstack([np.diag(3 * X.max(axis=0)), X.max(axis=0)])
        largest.append(np.abs(sl.Loess().fit(X, y).predict(queries) - 0.5).max())
    assert np.median(largest) < 3


@pytest.mark.parametrize("span", ["auto", 0.5])
@pytest.mark.parametrize("n_axes", [1, 2, 3])
def test_a_plane_is_extrapolated_exactly(span, n_axes):
    rng = np.random.default_rng(0)
    X, queries = rng.random((100, n_axes)), rng.normal(0, 5, (50, n_axes))
    model = sl.Loess(span).fit(X, 7 + X.sum(axis=1))
    assert_allclose(model.predict(queries), 7 + queries.sum(axis=1), atol=1e-5)


@pytest.mark.parametrize("span", ["auto", 0.5])
@pytest.mark.parametrize(("n_axes", "log_sd"), [(1, 0.2), (2, 0.2), (2, 1.5), (4, 1.5)])
def test_the_surface_is_continuous_into_the_extrapolation(span, n_axes, log_sd):
    X, y = draw_skewed(200, n_axes, log_sd)
    model = sl.Loess(span).fit(X, y)
    start, end = np.median(X, axis=0), 3 * X.max(axis=0)
    # Zoom in on the largest second difference, which a jump would keep from shrinking.
    for _ in range(4):
        path = np.linspace(start, end, 400)
        bends = np.abs(np.diff(model.predict(path), 2))
        start, end = path[bends.argmax()], path[bends.argmax() + 2]
    assert bends.max() < 1e-5


@pytest.mark.parametrize(("n_axes", "log_sd"), [(1, 0.2), (2, 0.2), (2, 1.5)])
def test_standard_errors_describe_the_extrapolated_prediction(n_axes, log_sd):
    X, y = draw_skewed(60, n_axes, log_sd)
    weights = np.random.default_rng(1).uniform(0.5, 2, 60)
    queries = X.max(axis=0) * np.array([[0.5], [1], [1.2], [2], [10]])

    def predict(response):
        return sl.Loess(0.75).fit(X, response, weights).predict(queries)

    # Small changes of y leave the choice of the surface as it is.
    smoother = np.array([predict(y + 1e-3 * e) - predict(y) for e in np.eye(60)]) / 1e-3
    model = sl.Loess(0.75).fit(X, y, weights)
    expected = model.sigma_ * np.sqrt((1 / weights) @ smoother**2)
    assert_allclose(model.predict_interval(queries).se, expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("log_sd", "module", "name", "value", "rtol"),
    [
        (0.1, _tree_surface, "MAX_RANK", 10, 1e-3),
        (1.5, _shepard_surface, "SAMPLED_NEIGHBORS", 10**6, 0.05),
    ],
)
def test_approximate_standard_errors_are_near_the_exact_ones(
    monkeypatch, log_sd, module, name, value, rtol
):
    X, y = draw_skewed(12_000, 2, log_sd)
    model = sl.Loess(0.75).fit(X, y)
    copy, queries = pickle.loads(pickle.dumps(model)), X[X[:, 0].argsort()[::-300]]
    expected = model.predict_interval(queries).se
    monkeypatch.setattr(module, name, value)
    assert_allclose(copy.predict_interval(queries).se, expected, rtol=rtol)
