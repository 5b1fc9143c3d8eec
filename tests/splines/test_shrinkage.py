"""Where the data don't determine a chosen spline, it is shrunk towards the plane."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import statlearn as sl

pytestmark = pytest.mark.filterwarnings("ignore:Extrapolation")
every_spline = pytest.mark.parametrize(
    ("Spline", "column_count"),
    [(sl.SmoothingSpline, 1), *((sl.ThinPlateSpline, count) for count in (1, 2, 3))],
)


def simulate_curved_rows(row_count, column_count, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((row_count, column_count))
    return X, np.sin(5 * X[:, 0]) + rng.normal(0, 0.3, row_count)


def test_skewed_predictors_do_not_give_catastrophic_errors():
    ratios = {None: [], 3: []}
    for seed in range(40):
        rng = np.random.default_rng(seed)
        X = rng.lognormal(0, 1.5, (125, 3))
        y = np.tanh(X).sum(axis=1) + rng.normal(0, 0.5, 125)
        plane = sl.LeastSquares().fit(X[:100], y[:100]).predict(X[100:])
        reference = max(
            np.mean((y[100:] - fit) ** 2) for fit in (plane, y[:100].mean())
        )
        for order, values in ratios.items():
            model = sl.ThinPlateSpline(order=order).fit(X[:100], y[:100])
            values.append(np.mean((model.predict(X[100:]) - y[100:]) ** 2) / reference)
    assert max(ratios[3]) > 100
    assert max(ratios[None]) < 10
    assert np.mean(np.array(ratios[None]) > 3) <= 0.03


@pytest.mark.parametrize("Spline", [sl.SmoothingSpline, sl.ThinPlateSpline])
def test_the_gap_before_an_outlier_stays_on_the_scale_of_y(Spline):
    rng = np.random.default_rng(0)
    x = np.append(rng.random(30), 300)
    y = np.append(50 * x[:-1] + rng.normal(0, 9, 30), 14)
    model, gap = Spline().fit(x, y), np.linspace(1, 300, 50)
    assert Spline(df=model.df_).fit(x, y).predict(gap).max() > 1000
    distances = np.abs(model.predict(gap) - y.mean())
    assert np.median(distances) < np.ptp(y)
    # Next to the data, the curve follows their slope while that is well determined.
    assert distances.max() < 3 * np.ptp(y)


@every_spline
def test_the_fit_at_the_training_rows_is_the_spline(Spline, column_count):
    X, y = simulate_curved_rows(45, column_count)
    X[0] = 8
    model = Spline().fit(X, y)
    spline = Spline(df=model.df_).fit(X, y)
    assert_allclose(model.predict_interval(X), spline.predict_interval(X), atol=1e-6)
    assert_allclose(model.diagnostics(), spline.diagnostics(), rtol=1e-3, atol=1e-6)


@every_spline
def test_the_far_slope_is_that_of_least_squares(Spline, column_count):
    X, y = simulate_curved_rows(100, column_count)
    far = np.outer([-2e3, -1e3, 1e3, 2e3], np.ones(column_count))
    difference = Spline().fit(X, y).predict(far) - sl.LeastSquares().fit(X, y).predict(
        far
    )
    assert np.abs(difference).max() < np.ptp(y)


@every_spline
def test_the_fit_and_its_standard_error_are_continuous(Spline, column_count):
    model = Spline().fit(*simulate_curved_rows(100, column_count))
    largest_steps = []
    for point_count in 2_000, 20_000:
        line = np.outer(np.linspace(-6, 7, point_count), np.ones(column_count))
        largest_steps.append(model.predict_interval(line).diff().abs().max())
    # The ratio tends to 10 for a continuous function, and to 1 at a jump.
    assert (largest_steps[0] / largest_steps[1] > 5).all()


def test_the_standard_error_is_that_of_the_model_average():
    X, y = simulate_curved_rows(45, 1)
    queries = [-9, -5, 5, 9]
    model, line = sl.SmoothingSpline().fit(X, y), sl.LeastSquares().fit(X, y)
    actual, plane = model.predict_interval(queries), line.predict_interval(queries)
    spline = sl.SmoothingSpline(df=model.df_).fit(X, y).predict_interval(queries)
    weight = (actual["fit"] - plane["fit"]) / (spline["fit"] - plane["fit"])
    assert weight.between(line.sigma_**2 / spline["se"] ** 2 - 1e-9, 0.99).all()
    plane["se"] *= model.sigma_ / line.sigma_
    expected = sum(
        share * (part["se"] ** 2 + (part["fit"] - actual["fit"]) ** 2)
        for share, part in [(weight, spline), (1 - weight, plane)]
    )
    assert_allclose(actual["se"] ** 2, expected, rtol=1e-6)


@pytest.mark.parametrize("noise", [0.005, 0.05, 0.2])
def test_ordinary_data_are_extrapolated_as_the_natural_spline(noise):
    x = np.linspace(0, 1, 45)
    y = x**2 + np.random.default_rng(0).normal(0, noise, 45)
    model = sl.SmoothingSpline().fit(x, y)
    expected = sl.SmoothingSpline(df=model.df_).fit(x, y).predict([-1, -0.3, 1.3, 2])
    assert_allclose(model.predict([-1, -0.3, 1.3, 2]), expected)


@pytest.mark.parametrize("precise_share", [0.01, 0.6])
def test_precise_rows_do_not_shrink_the_fit_among_the_others(precise_share):
    x = np.linspace(0, 1, 100)
    weights = np.where(x < precise_share, 1e6, 1)
    truth = np.sin(15 * np.maximum(x - 0.6, 0)) ** 3
    y = truth + np.random.default_rng(0).normal(0, 0.1 / np.sqrt(weights))
    fit = sl.SmoothingSpline().fit(x, y, weights).predict(x)
    assert np.std(fit - truth) < 0.1


@every_spline
def test_paths_are_shrunk_as_refits_are(Spline, column_count):
    X, y = simulate_curved_rows(250, column_count)
    X[0] = 12
    refit = Spline().fit(X[1:], y[1:])
    path = Spline(df=12).fit(X[1:], y[1:]).predict_path(X, "df", [12, None])
    assert_allclose(path[1], refit.predict(X))
    model = Spline().fit(X, y)
    shrunk, unshrunk = model.leave_one_out_path("df", [None, model.df_])[:, 0]
    # Lambda and the limits are those of all the rows, so it only approximates the refit.
    assert abs(shrunk - path[1, 0]) < abs(unshrunk - path[1, 0])
