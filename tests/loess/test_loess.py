import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.utils.estimator_checks import parametrize_with_checks

import statlearn as sl
from tests.estimator_checks import WAIVED_FOR_SMOOTHERS, FirstColumns
from tests.reference import load_reference

REFERENCE = load_reference("loess")
both_surfaces = pytest.mark.parametrize("surface", ["interpolate", "direct"])


def column(values):
    return np.asarray(values, dtype=float).reshape(-1, 1)


def noisy_sine(n_rows, n_axes=1, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(n_rows, n_axes))
    return X, np.sin(5 * X.sum(axis=1)) + rng.normal(0, 0.3, n_rows)


class LoessOnOneColumn(FirstColumns, sl.Loess):
    pass


@parametrize_with_checks(
    [LoessOnOneColumn(), LoessOnOneColumn(surface="direct", family="symmetric")],
    expected_failed_checks=lambda _: WAIVED_FOR_SMOOTHERS,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "case",
    REFERENCE["cases"],
    ids=lambda case: "{data}-{span}-{degree}-{family}-{surface}".format(**case),
)
def test_agrees_with_r(case):
    data = REFERENCE["datasets"][case["data"]]
    train, new = pd.DataFrame(data["train"]), pd.DataFrame(data["new"])
    X, y = train[new.columns], train.y
    model = sl.Loess(
        case["span"], case["degree"], case["family"], case["surface"], case["normalize"]
    ).fit(X, y, sample_weight=train.w if case["weighted"] else None)

    robust = case["family"] == "symmetric"
    close = {"rtol": 0, "atol": (1e-3 if robust else 1e-6) * y.std()}
    assert_allclose(model.predict(X[:20]), case["fitted"], **close)
    mean_residual = (y - model.predict(X)).abs().mean()
    assert_allclose(mean_residual, case["residual_sum"] / len(y), **close)
    if case["consistent"]:
        assert_allclose(model.predict(new), case["fit"], **close)
    if case["consistent"] and not robust:
        interval = model.predict_interval(new, level=0.9)
        margin = stats.t.ppf(0.95, case["t_df"]) * np.array(case["se"])
        assert_allclose(interval.se, case["se"], **close)
        assert_allclose(interval.upper, case["fit"] + margin, **close)
    if not robust:
        assert_allclose(model.sigma_, case["sigma"], **close)
        assert model.df_ == pytest.approx(case["trace"], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "trace"), [("Income1", 4.844266), ("Income2", 11.16131)]
)
def test_income_traces(original, name, trace):  # R: loess(Income ~ .)$trace.hat
    data = original(name)
    model = sl.Loess(0.75).fit(data.iloc[:, :-1], data.iloc[:, -1])
    assert model.df_ == pytest.approx(trace, abs=5e-6)


@pytest.mark.parametrize("span", [0.005, 0.05, 0.75])
@pytest.mark.parametrize("draw", ["uniform", "lognormal", "standard_cauchy"])
def test_running_totals_equal_the_definition(draw, span):
    rng = np.random.default_rng(1)
    X = column(getattr(rng, draw)(size=5_000))
    y = np.sin(X[:, 0]) + rng.normal(size=len(X))
    fitted = sl.Loess(span, surface="direct").fit(X, y).predict(X)
    rows = [*range(30), X.argmin(), X.argmax()]
    expected = [sl.textbook.loess(X[:, 0], y, X[row, 0], span) for row in rows]
    assert_allclose(fitted[rows], expected, rtol=0, atol=1e-6 * y.std())


@pytest.mark.parametrize("n_axes", [1, 2])
@pytest.mark.parametrize("stray", [0.5, 1e12])
def test_many_points_at_once_equal_a_few_at_a_time(n_axes, stray):
    X, y = noisy_sine(20_000, n_axes)
    X[0] = stray
    model = sl.Loess(span=0.2).fit(X, y)
    assert_allclose(model.predict(X)[:500], model.predict(X[:500]), atol=1e-10)


@both_surfaces
@pytest.mark.parametrize(
    "container", [pd.DataFrame, np.ndarray.tolist, np.array, np.asfortranarray]
)
def test_plane_on_a_grid(surface, container):
    grid = np.array([(a, b) for a in range(6) for b in range(6)], dtype=float)
    y = grid @ [1, 2]
    model = sl.Loess(0.75, surface=surface).fit(container(grid), y)
    assert_allclose(model.predict(container(grid)), y, atol=1e-10)


def test_the_direct_surface_extrapolates_as_r_does():
    x = np.arange(1, 11)
    model = sl.Loess(0.75, surface="direct").fit(column(x), np.sin(x))
    # R: loess(sin(x) ~ x, surface = "direct") at 11.
    assert_allclose(model.predict([[11]]), -2.1664908, atol=1e-7)


@both_surfaces
@pytest.mark.parametrize("span", [0.75, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_few_distinct_values(surface, span, seed):
    order = np.random.default_rng(seed).permutation(12)
    x, y = np.repeat([0, 1, 2], 4), np.r_[1:5, 11:15, 5:9]
    model = sl.Loess(span, surface=surface).fit(column(x[order]), y[order])
    assert_allclose(model.predict(column([0, 1, 2])), [2.5, 12.5, 6.5])
    # Three group means leave the pooled within-group variance.
    assert model.df_ == pytest.approx(3)
    assert model.sigma_ == pytest.approx(np.std([1, 2, 3, 4], ddof=1))


@both_surfaces
def test_undetermined_fits_are_not_shrunk_towards_zero(surface):
    x = column(np.repeat([0, 1, 2], 4))
    model = sl.Loess(0.75, surface=surface).fit(x, np.full(12, 1000.0))
    assert_allclose(model.predict(column([-1, 0.5, 1.2, 3])), 1000)


def test_tiny_neighbourhoods_name_a_span_that_works():
    x = np.arange(12)
    with pytest.raises(ValueError, match=r"span=0\.42 or more would work"):
        sl.Loess(span=0.3).fit(column(x), 2 * x)
    between = np.linspace(0, 11, 45)
    model = sl.Loess(span=0.42).fit(column(x), 2 * x)
    assert_allclose(model.predict(column(between)), 2 * between, atol=1e-8)


@both_surfaces
@pytest.mark.parametrize("n_axes", [1, 2])
@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-3, 0), (0.1, 0), (1e4, 0), (1e-100, 0), (1, 1e9)]
)
def test_units_and_offsets(surface, n_axes, scale, shift):
    X, y = noisy_sine(200, n_axes)
    X = np.round(X * 2**20) / 2**20  # so that adding 1e9 loses no digits
    moved = X.copy()
    moved[:, 0] = X[:, 0] * scale + shift
    first = sl.Loess(0.75, surface=surface).fit(X, y)
    second = sl.Loess(0.75, surface=surface).fit(moved, y)
    assert_allclose(second.predict(moved), first.predict(X), atol=1e-6)
    assert second.df_ == pytest.approx(first.df_, abs=1e-5)


@pytest.mark.parametrize("scale", [0.1, 0.3, 7e5])
def test_units_do_not_choose_the_axis_on_a_grid(scale):
    grid = np.array([(a, b) for a in range(9) for b in range(9)], dtype=float)
    y = np.random.default_rng(0).normal(size=81)
    moved = grid * [1, scale]
    expected = sl.Loess(0.75).fit(grid, y).predict(grid)
    assert_allclose(sl.Loess(0.75).fit(moved, y).predict(moved), expected, atol=1e-8)


@both_surfaces
def test_a_constant_column_has_no_effect(surface):
    X, y = noisy_sine(80)
    padded = sl.Loess(0.75, surface=surface).fit(np.c_[np.full(80, 7.0), X], y)
    expected = sl.Loess(0.75, surface=surface).fit(X, y).predict(X)
    assert_allclose(padded.predict(np.c_[np.zeros(80), X]), expected)


@pytest.mark.parametrize("jitter", [0, 1e-3])
def test_collinear_columns_still_follow_the_curve(jitter):
    X, y = noisy_sine(300)
    both = np.c_[X, 2 * X + jitter * np.random.default_rng(1).normal(size=X.shape)]
    fitted = sl.Loess(span=0.5).fit(both, y).predict(both)
    assert np.std(fitted - np.sin(5 * X[:, 0])) < 0.3 / 2


@pytest.mark.parametrize(
    ("table", "columns", "response"),
    [
        ("hitters", ["CAtBat", "CRuns"], "Salary"),
        ("hitters", ["Years", "CAtBat", "CHits"], "Salary"),
        ("hitters", ["Hits", "AtBat", "CAtBat", "CHits"], "Salary"),
        ("bikeshare", ["temp", "atemp", "windspeed"], "bikers"),
    ],
)
def test_the_blend_follows_the_local_fits_of_correlated_columns(
    table, columns, response
):
    # R's blend fits each of these worse than the mean of y does.
    rows = getattr(sl.datasets, f"load_{table}")().dropna()
    X, y = rows[columns], rows[response]
    blend, direct = (
        sl.Loess(0.75, surface=s).fit(X, y) for s in ("interpolate", "direct")
    )
    some = slice(None, None, 1 + len(y) // 500)
    assert blend.score(X[some], y[some]) > direct.score(X[some], y[some]) - 0.1
    assert_allclose(
        sl.Loess(0.75).fit(X[columns[::-1]], y).predict(X), blend.predict(X)
    )
    if len(y) < 500:
        assert blend.diagnostics()["leverage"].sum() == pytest.approx(blend.df_)


@pytest.mark.parametrize("n_axes", [2, 3, 4])
def test_rounding_does_not_take_a_tied_row_across_a_cut(n_axes):
    rng = np.random.default_rng(0)
    X = rng.integers(1, 12, size=(400, n_axes)) / 10
    model = sl.Loess(span=0.3).fit(X, rng.normal(np.sin(3 * X.sum(axis=1))))
    assert_allclose(model.predict(np.nextafter(X, 2)), model.predict(X), atol=1e-9)


@both_surfaces
@pytest.mark.parametrize("n_axes", [1, 2])
def test_one_stray_row_leaves_the_rest_alone(surface, n_axes):
    X, _ = noisy_sine(200, n_axes)
    X += 50
    y = X.sum(axis=1)
    X[0, 0] = 1e9
    model = sl.Loess(0.75, surface=surface).fit(X, y)
    assert_allclose(model.predict(X[1:]), y[1:], atol=1e-3)
    assert np.isfinite(model.predict_interval(X).to_numpy()).all()


@both_surfaces
def test_zero_weights_ignore_those_responses(surface):
    X, y = noisy_sine(200)
    weights = ((X[:, 0] < 0.3) | (X[:, 0] > 0.7)).astype(float)
    first, second = (
        sl.Loess(0.2, surface=surface).fit(X, response, weights).predict_interval(X)
        for response in (y, np.where(weights, y, 1e3))
    )
    assert_allclose(first, second, atol=1e-5, equal_nan=False)


@both_surfaces
def test_robust_fit_recovers_an_exact_line_from_outliers(surface):
    x = np.arange(60.0)
    y = 3 * x
    y[[10, 40]] += 500
    model = sl.Loess(0.75, family="symmetric", surface=surface).fit(column(x), y)
    assert_allclose(model.predict(column(x)), 3 * x, atol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    seed=st.integers(0, 1000),
    n_axes=st.integers(1, 4),
    span=st.floats(0.4, 2),
    surface=st.sampled_from(["interpolate", "direct"]),
    family=st.sampled_from(["gaussian", "symmetric"]),
)
def test_row_order_is_irrelevant_and_inputs_are_kept(
    seed, n_axes, span, surface, family
):
    X, y = noisy_sine(150, n_axes, seed)
    X = X.round(1)
    order = np.random.default_rng(seed).permutation(150)
    expected = sl.Loess(span, 2, family, surface).fit(X, y).predict(X)
    shuffled_X, shuffled_y = X[order], y[order]
    model = sl.Loess(span, 2, family, surface).fit(shuffled_X, shuffled_y)
    assert_array_equal(shuffled_X, X[order])
    assert_array_equal(shuffled_y, y[order])
    shuffled_X[:], shuffled_y[:] = 0, 0
    assert_allclose(model.predict(X), expected, atol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    seed=st.integers(0, 1000),
    n_axes=st.integers(1, 4),
    degree=st.integers(0, 2),
    surface=st.sampled_from(["interpolate", "direct"]),
)
def test_polynomials_are_reproduced(seed, n_axes, degree, surface):
    rng = np.random.default_rng(seed)
    X, new = rng.normal(size=(150, n_axes)), rng.normal(size=(30, n_axes))
    direction = rng.normal(size=n_axes)
    if surface == "interpolate" and degree == 2:  # It is linear beyond the data.
        new = X[:30] / 2 + X[30:60] / 2

    def polynomial(X):
        # Blending knows no mixed derivatives, so only direct fits reproduce x1 * x2.
        mixed = (X @ direction) ** degree if surface == "direct" else 0
        return (1 + X) ** degree @ direction + mixed

    model = sl.Loess(0.6, degree, surface=surface).fit(X, polynomial(X))
    assert_allclose(model.predict(new), polynomial(new), atol=1e-8)


@pytest.mark.parametrize(
    ("family", "noise", "kinds"),
    [
        ("gaussian", stats.norm(), ["confidence", "prediction"]),
        ("symmetric", stats.norm(), ["confidence", "prediction"]),
        ("symmetric", stats.t(2), ["confidence"]),
    ],
)
def test_intervals_cover_an_unbiased_fit(family, noise, kinds):
    rng = np.random.default_rng(0)
    covered = {kind: [] for kind in kinds}
    for _ in range(300):
        X, new = rng.uniform(size=(200, 1)), rng.uniform(size=(20, 1))
        y = X[:, 0] ** 2 + noise.rvs(200, rng)
        model = sl.Loess(0.5, family=family).fit(X, y)
        for kind in kinds:
            target = new[:, 0] ** 2 + (kind == "prediction") * noise.rvs(20, rng)
            band = model.predict_interval(new, kind=kind)
            covered[kind].append(np.mean((band.lower < target) & (target < band.upper)))
    for shares in covered.values():
        assert np.mean(shares) == pytest.approx(0.95, abs=0.02)


def test_standard_errors_need_no_n_by_n_array():
    X, y = noisy_sine(100_000)
    tracemalloc.start()
    band = sl.Loess(span=0.3).fit(X, y).predict_interval(X[:100], kind="prediction")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40 * X.nbytes
    assert_allclose(band.se, 0.3, rtol=0.01)


def test_direct_intervals_have_a_limit_but_df_does_not():
    X, y = noisy_sine(10_001)
    model = sl.Loess(0.75, surface="direct").fit(X, y)
    assert model.df_ == pytest.approx(sl.Loess(0.75).fit(X, y).df_, abs=0.1)
    with pytest.raises(ValueError, match=r"10,000 rows.*interpolate"):
        model.predict_interval(X[:1])


def test_refitting_and_pickling_keep_statistics_current():
    X, y = noisy_sine(100)
    model = sl.Loess(0.75).fit(X, y)
    sigma = model.sigma_
    copy = pickle.loads(pickle.dumps(model.fit(X, 2 * y)))
    assert copy.sigma_ == pytest.approx(2 * sigma)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, np.eye(30)[:, :5], "at most 4 predictors"),
        ({}, np.ones((30, 1)), "predictor that varies"),
        ({}, column([1, 2]), "at least 3 rows"),
        ({"span": 0}, column(range(30)), "span must be a number above 0"),
        ({"degree": 3}, column(range(30)), "degree must be a whole number from 0 to 2"),
        ({"family": "robust"}, column(range(30)), "'gaussian', 'symmetric'"),
    ],
)
def test_nonsense_is_named(options, X, message):
    with pytest.raises(ValueError, match=message):
        sl.Loess(**options).fit(X, np.arange(len(X)))
