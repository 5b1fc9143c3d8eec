"""What the smoothing spline and the thin-plate spline must both do."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import minimum_filter1d
from sklearn.utils.estimator_checks import parametrize_with_checks

import statlearn as sl
from tests.estimator_checks import WAIVED_FOR_SMOOTHERS, FirstColumns

pytestmark = pytest.mark.filterwarnings("ignore:Extrapolation")

# With this penalty, three predictors leave just a plane unpenalised, as fewer do.
SecondOrder = partial(sl.ThinPlateSpline, order=2)
SPLINES = [
    (sl.SmoothingSpline, 1),
    (sl.ThinPlateSpline, 1),
    (sl.ThinPlateSpline, 2),
    (SecondOrder, 3),
]
every_spline = pytest.mark.parametrize(("Spline", "p"), SPLINES)
both_curves = pytest.mark.parametrize(
    "Spline", [sl.SmoothingSpline, sl.ThinPlateSpline]
)
seeds = st.integers(0, 2**32 - 1)
quick = settings(derandomize=True, deadline=None, max_examples=10)


def truth(X):
    return np.sin(5 * X[:, 0]) + (X[:, 1:] ** 2).sum(axis=1)


def sample(n, p, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((n, p))
    return X, truth(X) + rng.normal(0, 0.2, n)


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


class NarrowSmoothingSpline(FirstColumns, sl.SmoothingSpline):
    pass


class NarrowThinPlateSpline(FirstColumns, sl.ThinPlateSpline):
    n_kept = 2


@parametrize_with_checks(
    [NarrowSmoothingSpline(), NarrowThinPlateSpline()],
    expected_failed_checks=lambda _: WAIVED_FOR_SMOOTHERS,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@every_spline
def test_df_runs_from_the_plane_to_interpolation(Spline, p):
    X, y = sample(50, p)
    weights = np.linspace(0.2, 5, 50)
    flat = Spline(df=p + 1).fit(X, y, weights)
    plane = sl.LeastSquares().fit(X, y, weights)
    assert_allclose(flat.predict_interval(2 * X), plane.predict_interval(2 * X))
    assert flat.smoothing_ == np.inf

    rough = Spline(df=50).fit(X, y, weights)
    assert_allclose(rough.predict(X), y, atol=1e-7)
    assert (rough.df_, rough.smoothing_) == (50, 0)
    assert np.isnan(rough.sigma_)
    with pytest.raises(ValueError, match="passes through every training row"):
        rough.predict_interval(X)


@every_spline
@pytest.mark.parametrize("df", [4.001, 9.5, 24.99])
def test_reported_numbers_follow_from_the_smoother_matrix(Spline, p, df):
    X, y = sample(25, p)
    X, y = np.vstack([X, X[:5]]), np.append(y, y[:5] + 0.3)
    weights = np.linspace(0.5, 3, 30)
    model = Spline(df=df).fit(X, y, weights)
    leverages = [
        Spline(df=df).fit(X, unit, weights).predict(X)[i]
        for i, unit in enumerate(np.eye(30))
    ]
    assert (sum(leverages), model.df_) == pytest.approx((df, df))
    rss = weights @ (y - model.predict(X)) ** 2
    assert model.sigma_**2 == pytest.approx(rss / (30 - df))
    assert model.gcv_ == pytest.approx(30 * rss / (30 - df) ** 2)
    variance = model.predict_interval(X)["se"] ** 2
    assert_allclose(
        variance, model.sigma_**2 * np.array(leverages) / weights, rtol=1e-6
    )


@pytest.mark.parametrize(("Spline", "p"), [SPLINES[0], SPLINES[2]])
def test_gcv_takes_the_best_local_minimum_short_of_interpolation(Spline, p):
    dfs = np.linspace(p + 1, 29.9, 60)
    outcomes = set()
    for seed in range(60):
        X, y = sample(30, p, seed)
        model = Spline(criterion="gcv").fit(X, y)
        rss = np.sum((model.predict_path(X, "df", dfs) - y) ** 2, axis=1)
        gcv = 30 * rss / (30 - dfs) ** 2
        # Dips narrower than a few df are inflections, which the search may pass over.
        is_minimum = gcv == minimum_filter1d(gcv, size=7)
        is_minimum[0] &= gcv[0] == gcv[dfs < 27].min()
        allowed = gcv[is_minimum & (dfs < 26.5)]
        if len(allowed):
            assert model.df_ < 27
            assert model.gcv_ <= allowed.min() * (1 + 1e-9)
            outcomes.add("lowest" if allowed.min() == gcv.min() else "not lowest")
        elif (np.diff(gcv) < 0).all():
            assert model.df_ == Spline(criterion="reml").fit(X, y).df_
            outcomes.add("no minimum")
    assert outcomes >= {"lowest", "not lowest"}
    assert "no minimum" in outcomes or p == 1  # Curves nearly always have one.


@every_spline
@pytest.mark.parametrize("n", [80, 2500])
def test_units_and_offsets(Spline, p, n):
    X, y = sample(n, p)
    model = Spline().fit(X, y)
    for scale, shift in [(1e-3, 0), (0.1, 0), (1e4, 0), (1, 1e9), (1e-200, 0)]:
        moved = X.copy()
        moved[:, 0] = X[:, 0] * scale + shift
        refit = Spline().fit(moved, y * scale + shift)
        fit = (refit.predict(moved) - shift) / scale
        assert_allclose(fit, model.predict(X), atol=1e-4)
        assert refit.df_ == pytest.approx(model.df_, abs=1e-2)


@both_curves
def test_noise_is_measured_beside_a_steep_trend(Spline):
    X, y = sample(2500, 1)
    steep, level = Spline().fit(X, y + 1e9 * X[:, 0]), Spline().fit(X, y)
    assert (steep.df_, steep.sigma_) == pytest.approx((level.df_, level.sigma_), 1e-3)


@both_curves
def test_repeated_points_shrink_the_basis(Spline):
    X = np.repeat(np.arange(5.0), 4)[:, None]
    means = np.array([0.0, 3, 1, 4, 2])
    y = np.repeat(means, 4) + np.tile([-0.3, -0.1, 0.1, 0.3], 5)
    model = Spline().fit(X, y)
    assert model.n_basis_ == 5
    assert_allclose(model.predict(X[::4]), means, atol=0.1)
    assert_allclose(model.predict_path(X[::4], "df", [5])[0], means, atol=1e-10)
    with pytest.raises(ValueError, match=r"from 2 .* to 5 \(the number of distinct"):
        Spline(df=6).fit(X, y)


@every_spline
@pytest.mark.parametrize("jitter", [1e-13, 1e-9, 1e-7])
def test_nearly_tied_points_fit_like_tied_ones(Spline, p, jitter):
    X, y = sample(300, p)
    X = np.round(3 * X) / 3
    near = X + jitter * np.random.default_rng(1).normal(size=X.shape)
    expected = Spline().fit(X, y).predict(X)
    assert_allclose(Spline().fit(near, y).predict(near), expected, atol=0.02)


@both_curves
def test_tight_clusters_fit_like_ties_at_equal_df(Spline):
    X, y = sample(300, 1)
    X = np.round(5 * X) / 5
    near = X + 1e-5 * np.random.default_rng(1).normal(size=X.shape)
    expected = Spline(df=5).fit(X, y).predict(X + 0.1)
    assert_allclose(Spline(df=5).fit(near, y).predict(X + 0.1), expected, atol=1e-3)


@pytest.mark.parametrize(("Spline", "p"), SPLINES[:3])
@pytest.mark.parametrize("n_clusters", [3, 6])
def test_the_chosen_fit_does_not_swing_between_tight_clusters(Spline, p, n_clusters):
    model = Spline()
    for seed in range(15):
        rng = np.random.default_rng(seed)
        tied = np.tile(rng.random((n_clusters, p)), (60 // n_clusters, 1))
        y = truth(tied) + rng.normal(0, 0.2, 60)
        between = (2 * tied[1:] + tied[:-1]) / 3
        # Near ties add variance, which may shrink the fit of exact ties to the plane.
        limits = [m.fit(tied, y).predict(between) for m in (model, sl.LeastSquares())]
        fit = model.fit(tied + rng.normal(0, 1e-5, tied.shape), y).predict(between)
        expected = fit.clip(*np.sort(limits, axis=0))
        assert_allclose(fit, expected, atol=0.2)  # One noise SD.


@both_curves
@pytest.mark.parametrize("width", [1e-5, 1e-3])
def test_two_tight_clusters_are_joined_by_a_line(Spline, width):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = np.arange(60) % 2 + rng.normal(0, width, 60)
        model = Spline().fit(x, x + rng.normal(0, 0.2, 60))
        assert_allclose(model.predict([0.25, 0.75]), [0.25, 0.75], atol=0.2)


@both_curves
def test_real_detail_within_tight_clusters_is_kept(Spline):
    rng = np.random.default_rng(0)
    within = rng.random(90)
    X, f = (np.arange(90) % 3 + 1e-4 * within)[:, None], np.sin(5 * within)
    assert rmse(Spline().fit(X, f + rng.normal(0, 0.1, 90)).predict(X), f) < 0.1


@both_curves
@pytest.mark.parametrize("df", [10, 40])
@pytest.mark.parametrize("strays", [[-1e9, 1e9], [1e9, 2e9], [-1e10, 1e6, 1e8]])
def test_each_stray_value_takes_one_df_and_nothing_else(Spline, df, strays):
    X, y = sample(60, 1)
    n_strays = len(strays)
    X[:n_strays, 0] = strays
    rest = X[n_strays:]
    expected = Spline(df=df).fit(rest, y[n_strays:]).predict(rest)
    fit = Spline(df=df + n_strays).fit(X, y).predict(rest)
    assert_allclose(fit, expected, atol=2e-3 * y.std())


@pytest.mark.parametrize("criterion", ["gcv", "reml"])
@pytest.mark.parametrize("n", [30, 60])
def test_small_samples_in_three_predictors_leave_room_for_noise(criterion, n):
    covered = []
    for seed in range(60):
        X, y = sample(n, 3, seed)
        model = sl.ThinPlateSpline(criterion=criterion).fit(X, y)
        assert model.df_ < 0.9 * n
        band = model.predict_interval(X)
        covered.append(np.mean((band.lower < truth(X)) & (truth(X) < band.upper)))
    assert np.mean(covered) > 0.85


@every_spline
@pytest.mark.parametrize("n", [200, 2500])
@pytest.mark.parametrize("strays", [[99], [999], [-999, 999]])
def test_stray_values_leave_the_rest_of_the_fit_alone(Spline, p, n, strays):
    X, y = sample(n, p)
    rest, dirty = X[len(strays) :], X.copy()
    dirty[: len(strays), 0] = strays
    clean_error = rmse(Spline().fit(X, y).predict(rest), truth(rest))
    assert rmse(Spline().fit(dirty, y).predict(rest), truth(rest)) < 1.2 * clean_error


@every_spline
def test_a_value_that_leaves_the_rest_no_digits_is_refused(Spline, p):
    X, y = sample(200, p)
    X[7, 0] = 1e30
    with pytest.raises(ValueError, match=r"'x0' of X has a value, 1e\+30, too far"):
        Spline().fit(X, y)


@both_curves
def test_heavy_skew(Spline):
    rng = np.random.default_rng(0)
    X = rng.lognormal(0, 2.5, (3000, 1))
    f = np.log1p(X[:, 0])
    assert rmse(Spline().fit(X, f + rng.normal(0, 0.2, 3000)).predict(X), f) < 0.05


@every_spline
def test_extrapolation_is_linear(Spline, p):
    X, y = sample(300, p)
    distances = np.array([1e4, 1e6, 1e8, -1e4, -1e6, -1e8])
    slopes = Spline().fit(X, y).predict(np.outer(distances, np.ones(p))) / distances
    assert_allclose(slopes, np.repeat(slopes[[1, 4]], 3), rtol=1e-2)


@every_spline
@pytest.mark.parametrize("criterion", ["gcv", "reml"])
def test_no_spread(Spline, p, criterion):
    X, y = sample(40, p)
    level = Spline(criterion=criterion).fit(X, np.full(40, 0.1))
    assert_array_equal(level.predict(X), 0.1)
    assert (level.df_, level.sigma_) == (p + 1, 0)
    for constant in np.ones((40, p)), np.where(X > 0.5, 0.3, 0.1 + 0.2):
        model = Spline(criterion=criterion).fit(constant, y)
        assert_allclose(model.predict(X), y.mean())
        assert (model.df_, model.sigma_) == pytest.approx((1, y.std(ddof=1)))


@every_spline
@pytest.mark.parametrize("criterion", ["gcv", "reml"])
def test_too_few_rows_to_choose_gives_the_plane(Spline, p, criterion):
    for n in range(1, p + 3):
        X, y = sample(n, p)
        fit = Spline(criterion=criterion).fit(X, y).predict(2 * X)
        assert_allclose(fit, sl.LeastSquares().fit(X, y).predict(2 * X))


@every_spline
@pytest.mark.parametrize("nothing", [0, 1e-30])
def test_weightless_rows_are_left_out(Spline, p, nothing):
    X, y = sample(100, p)
    weights = np.where(np.arange(100) < 50, nothing, 2.0)
    y[:50] += 100
    full = Spline(df=9).fit(X, y, weights)
    part = Spline(df=9).fit(X[50:], y[50:], weights[50:])
    assert_allclose(full.predict_interval(X), part.predict_interval(X))


def test_one_overwhelming_weight_does_not_remove_the_other_rows():
    x = np.arange(50.0)
    model = sl.SmoothingSpline().fit(x, 3 * x, np.append(1e18, np.ones(49)))
    assert model.predict([10]) == pytest.approx(30)


@every_spline
def test_a_huge_weight_pins_the_fit(Spline, p):
    X, y = sample(100, p)
    model = Spline(df=10).fit(X, y, np.append(1e10, np.ones(99)))
    assert model.predict(X[:1])[0] == pytest.approx(y[0], abs=1e-6)
    unpinned = Spline(df=9).fit(X, y)  # The pinned row takes one df to itself.
    assert rmse(model.predict(X), unpinned.predict(X)) < 0.1


@every_spline
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"df": 1.5}, "df must be from"),
        ({"df": 31}, "to 30"),
        ({"df": "auto"}, "df must be a number"),
        ({"df": np.nan}, "df must be a number"),
        ({"criterion": "aic"}, "criterion must be one of 'gcv', 'reml'"),
    ],
)
def test_refuses_bad_settings(Spline, p, settings, message):
    with pytest.raises(ValueError, match=message):
        Spline(**settings).fit(*sample(30, p))


@every_spline
def test_memory_does_not_grow_with_rows_times_basis(Spline, p):
    X, y = sample(100_000, p)
    tracemalloc.start()
    Spline().fit(X, y).predict_interval(X[:50_000])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40e6  # The basis at every row would take 64 MB or more.


@pytest.mark.parametrize(("Spline", "p"), [SPLINES[0], SPLINES[2]])
@pytest.mark.parametrize("criterion", ["gcv", "reml"])
def test_intervals_cover_at_about_their_level_on_average(Spline, p, criterion):
    confidence, prediction = [], []
    for seed in range(100):
        X, y = sample(200, p, seed)
        model = Spline(criterion=criterion).fit(X[:100], y[:100])
        band = model.predict_interval(X[:100])
        confidence.append(
            np.mean(abs(band.fit - truth(X[:100])) < band.upper - band.fit)
        )
        band = model.predict_interval(X[100:], kind="prediction")
        prediction.append(np.mean(abs(band.fit - y[100:]) < band.upper - band.fit))
    assert np.mean(confidence) == pytest.approx(0.95, abs=0.04)
    assert np.mean(prediction) == pytest.approx(0.95, abs=0.02)


@every_spline
@quick
@given(seed=seeds, n=st.sampled_from([60, 150, 450]), digits=st.sampled_from([2, 9]))
def test_paths_equal_refits_in_any_row_order(Spline, p, seed, n, digits):
    rng = np.random.default_rng(seed)
    X, y = sample(n, p, seed)
    X, weights, order = X.round(digits), rng.gamma(2, size=n), rng.permutation(n)
    most = min(len(np.unique(X, axis=0)), 100)
    values = [most, None, p + 1, *rng.uniform(p + 1, [12, most])]
    model = Spline(df=6).fit(X[order], y[order], weights[order])
    refits = [Spline(df=value).fit(X, y, weights) for value in values]
    expected = [refit.predict(X) for refit in refits]
    assert_allclose(model.predict_path(X, "df", values), expected, atol=1e-6)
    assert_allclose(model.df_path("df", values), [refit.df_ for refit in refits], 1e-6)


@every_spline
@quick
@given(seed=seeds, df=st.none() | st.floats(4, 40))
def test_planes_are_reproduced(Spline, p, seed, df):
    rng = np.random.default_rng(seed)
    X, slopes = rng.lognormal(size=(130, p)), rng.normal(size=p)
    model = Spline(df=df).fit(X, 3 + X @ slopes, rng.gamma(2, size=130))
    assert_allclose(model.predict(X + 0.1), 3 + (X + 0.1) @ slopes, atol=1e-8)
    assert model.df_ == pytest.approx(df or p + 1)


@every_spline
@quick
@given(seed=seeds, scale=st.floats(1e-12, 1e12))
def test_only_relative_weights_shape_the_fit(Spline, p, seed, scale):
    X, y = sample(60, p, seed)
    weights = np.random.default_rng(seed).gamma(2, size=60)
    model, scaled = (Spline(df=8).fit(X, y, w) for w in (weights, scale * weights))
    assert_allclose(scaled.predict_interval(X), model.predict_interval(X), atol=1e-8)
    assert scaled.smoothing_ == pytest.approx(scale * model.smoothing_)


@every_spline
def test_inputs_are_neither_changed_nor_shared(Spline, p):
    inputs = (*sample(150, p), np.ones(150))
    copies = [array.copy() for array in inputs]
    model = Spline().fit(*inputs)
    before = Spline().fit(*copies).predict_path(copies[0], "df", [5, 50])
    for array, copy in zip(inputs, copies, strict=True):
        assert_array_equal(array, copy)
        array[:] = 2
    assert_allclose(model.predict_path(copies[0], "df", [5, 50]), before)


@both_curves
def test_noise_with_long_tailed_x_is_not_taken_for_signal(Spline):
    # mgcv: gam(Today ~ s(Lag5, k = 100), method = "REML") has 5.5 df.
    market = sl.datasets.load_smarket()
    assert Spline().fit(market["Lag5"], market["Today"]).df_ == pytest.approx(
        5.5, abs=0.1
    )
