"""What additive models must do, by mathematics and by simulation."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import statlearn as sl
from statlearn import textbook
from tests.estimator_checks import WAIVED

FAMILIES = ["gaussian", "poisson", "binomial"]


def model_for(family, terms=None):
    if family == "binomial":
        return sl.AdditiveClassifier(terms)
    return sl.AdditiveRegressor(terms, family)


def simulate(rng, n, family="gaussian"):
    """Return a table, a response that depends on a and b, and its mean."""
    X = pd.DataFrame(rng.random((n, 3)), columns=["a", "b", "noise"])
    eta = (np.sin(6 * X["a"]) + X["b"] ** 2).to_numpy()
    if family == "gaussian":
        return X, rng.normal(eta, 0.5), eta
    if family == "poisson":
        return X, rng.poisson(np.exp(eta)), np.exp(eta)
    return X, rng.random(n) < expit(eta), expit(eta)


@pytest.fixture
def data():
    return simulate(np.random.default_rng(0), 200)[:2]


# The checks' classes are mostly far apart.
@pytest.mark.filterwarnings("ignore:Separation", "ignore:Overdispersion")
@parametrize_with_checks(
    [model_for(family) for family in FAMILIES],
    expected_failed_checks=lambda _: WAIVED,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:Overdispersion")
@pytest.mark.parametrize("family", FAMILIES)
def test_bands_cover_and_a_useless_smooth_is_rejected_at_about_its_level(family):
    rng, covered, p_values, notes = np.random.default_rng(0), [], [], []
    for _ in range(400):
        X, y, mean = simulate(rng, 300, family)
        model = model_for(family).set_params(n_basis=10).fit(X, y)
        band = model.predict_interval(X)
        covered.append(np.mean((band["lower"] < mean) & (mean < band["upper"])))
        summary = model.summary()
        p_values.append(summary.smooths["p"])
        notes += summary.notes
    assert len(notes) <= 3  # The test for overdispersion has a level of 0.001.
    # In R, gam's bands cover 90% of this binomial model, with a standard error of 1%.
    assert (0.89 if family == "binomial" else 0.93) < np.mean(covered) < 0.98
    rejected = (pd.DataFrame(p_values) < 0.05).mean()
    assert 0.02 <= rejected["s(noise)"] <= 0.08
    assert rejected["s(a)"] > 0.9


@pytest.mark.parametrize("family", ["gaussian", "poisson", "quasipoisson"])
def test_prediction_intervals_cover(family):
    rng = np.random.default_rng(0)
    X, y, eta = simulate(rng, 8000)
    if family != "gaussian":  # Large counts, or whole numbers would make it cautious.
        mean = 100 * np.exp(eta)
        y = rng.poisson(mean if family == "poisson" else rng.gamma(mean / 5, 5))
    model = sl.AdditiveRegressor(family=family).fit(X[:4000], y[:4000])
    band = model.predict_interval(X[4000:], 0.9, "prediction")
    covered = (band["lower"] <= y[4000:]) & (y[4000:] <= band["upper"])
    assert covered.mean() == pytest.approx(0.9, abs=0.025)
    if family == "quasipoisson":
        assert model.sigma_**2 == pytest.approx(6, rel=0.1)
        with pytest.warns(UserWarning, match="Overdispersion"):
            plain = sl.AdditiveRegressor(family="poisson").fit(X, y)
        assert "quasipoisson" in plain.summary().notes[0]
    assert model.summary().notes == []


def test_one_curve_with_a_knot_at_every_value_is_the_smoothing_spline(data):
    X, y = data[0]["a"].round(1), data[1]
    weights = 1 + 9 * data[0]["noise"]
    model = sl.AdditiveRegressor().fit(X, y, weights)
    spline = sl.SmoothingSpline().fit(X, y, weights)
    assert model.smoothing_["s(a)"] == pytest.approx(spline.smoothing_, rel=1e-3)
    beyond = np.linspace(-1, 2, 31)
    assert_allclose(
        model.predict_interval(beyond), spline.predict_interval(beyond), 1e-3, 1e-3
    )


def test_backfitting_reaches_the_same_curves(data):
    X, y = data[0][["a", "b"]].round(1), data[1]
    model = sl.AdditiveRegressor().fit(X, y)

    def smooth(x, residuals):
        lam = model.smoothing_["s(a)" if np.array_equal(x, X["a"]) else "s(b)"]
        knots = np.unique(x)
        B, Omega = textbook.spline_basis(x, knots), textbook.spline_penalty(knots)
        return textbook.smoother_matrix(B, Omega, lam) @ residuals

    curves = textbook.backfit(X.to_numpy(), y, smooth)
    assert_allclose(model.effects(X)["effect"][["s(a)", "s(b)"]], curves, atol=1e-7)


def test_a_mixed_table_needs_no_settings():
    auto = sl.datasets.load_auto()
    X = auto.drop(columns="mpg").assign(
        heavy=auto["weight"] > 3000,
        sold=pd.to_datetime("19" + auto["year"].astype(str)),
        one=1,
    )
    with pytest.warns(UserWarning, match="'name' is left out"):
        summary = (
            sl.AdditiveRegressor().fit(X.drop(columns="year"), auto["mpg"]).summary()
        )
    assert summary.coefficients.index.tolist() == [
        "intercept",
        "origin",
        "heavy",
        "one",
    ]
    assert summary.smooths.index[[0, -1]].tolist() == ["s(cylinders)", "s(sold)"]
    assert "earlier terms: one." in summary.notes[1]


def test_identifiers_that_repeat_are_left_out_unless_asked_for():
    birds = sl.datasets.load_penguins()[
        ["individual", "species", "body_mass_g"]
    ].dropna()
    y = birds.pop("body_mass_g")
    with pytest.warns(UserWarning, match="'individual' is left out"):
        assert sl.AdditiveRegressor().fit(birds, y).df_ == 3
    model = sl.AdditiveRegressor("individual").fit(birds, y)
    assert model.df_ == birds["individual"].nunique()


@pytest.mark.parametrize("family", FAMILIES)
def test_units_row_order_and_rows_of_weight_zero_change_nothing(family):
    X, y, _ = simulate(np.random.default_rng(1), 300, family)
    terms = "s(a) + s(b, noise)"
    expected = model_for(family, terms).fit(X[10:], y[10:]).predict_interval(X)
    moved, weights = X * [1e-9, 1e9, 1] + [0, 0, 1e5], np.arange(300) >= 10
    model = model_for(family, terms).fit(moved[::-1], y[::-1], weights[::-1])
    assert_allclose(model.predict_interval(moved), expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("stray", [9999, 1e9])
def test_a_stray_value_does_not_flatten_a_curve(stray):
    X, y, mean = simulate(np.random.default_rng(0), 400)
    X.loc[0, "a"] = stray
    errors = sl.AdditiveRegressor().fit(X, y).predict(X) - mean
    assert np.sqrt(np.mean(errors[1:] ** 2)) < 0.15  # A flat curve would err by 0.7.


def test_few_rows_are_not_interpolated():
    rng = np.random.default_rng(0)
    for _ in range(30):
        X = rng.random((40, 10))
        assert sl.AdditiveRegressor().fit(X, X[:, 0] + rng.normal(size=40)).df_ <= 36


def test_an_exact_plane_stays_a_plane(data):
    X = data[0]
    model = sl.AdditiveRegressor().fit(X, X @ [1, 2, 3])
    assert model.df_ == pytest.approx(4, abs=1e-3)
    with pytest.warns(UserWarning, match="Extrapolation"):
        assert_allclose(model.predict(X + 5), (X + 5) @ [1, 2, 3])


def test_each_group_has_its_own_height_and_smoothness():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.random(600), "g": ["wavy", "flat", "flat"] * 200})
    y = np.where(X["g"] == "wavy", np.sin(12 * X["x"]), 5) + rng.normal(0, 0.1, 600)
    model = sl.AdditiveRegressor("s(x, by=g)").fit(X, y)
    df = model.summary().smooths["df"]
    assert df["s(x):g[flat]"] < 4 < 10 < df["s(x):g[wavy]"]
    assert model.sigma_ == pytest.approx(0.1, rel=0.1)
    flat, wavy = model.predict(pd.DataFrame({"x": 0.3, "g": ["flat", "wavy"]}))
    with pytest.warns(UserWarning, match="'new'"):
        unseen = model.predict(pd.DataFrame({"x": [0.3], "g": "new"}))
    assert unseen == pytest.approx((2 * flat + wavy) / 3)


def test_small_counts_beside_huge_ones_are_not_separated():
    model = sl.AdditiveRegressor(family="poisson").fit([*"aabb"], [1e12, 1e12, 1, 2])
    assert model.coef_ == pytest.approx([np.log(1.5e-12)], abs=1e-3)


@pytest.mark.filterwarnings("ignore:Separation")
def test_classifiers_with_little_information_converge():
    rng = np.random.default_rng(0)
    for _ in range(40):
        Z = rng.normal(size=(100, 4))
        y = rng.random(100) < expit(2 + 1.5 * np.sin(2 * Z).sum(axis=1))
        assert "converge" not in str(
            sl.AdditiveClassifier().fit(np.exp(2 * Z), y).summary()
        )


def test_a_fit_that_does_not_converge_says_so(monkeypatch):
    X, y, _ = simulate(np.random.default_rng(0), 300, "poisson")
    monkeypatch.setattr("statlearn._model.fitting.irls.MAX_STEPS", 1)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        model = sl.AdditiveRegressor(family="poisson").fit(X, y)
    assert "did not converge" in str(model.summary())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"terms": "s(g)"}, r"s\(g\) needs numbers.*s\(x, by=g\)"),
        ({"terms": "s(a, by=b)"}, r"by=C\(b\)"),
        ({"terms": "s(a):g"}, r"s\(x, by=group\)"),
        ({"terms": "s(a, b, noise)"}, "one or two columns"),
        ({"terms": "s(a, 4)"}, "k=8"),
        ({"terms": "s(a, bs='cr')"}, "options k"),
        ({"terms": "s(a, k=2)"}, r"For s\(a\), k must be"),
        ({"terms": "s(a, k=1000000)"}, "from 3 to 2000"),
        ({"terms": "s(a, k=200, by=g)"}, r"memory limits.*s\(a\):g alone"),
        ({"n_basis": 1}, "n_basis must be"),
        ({"family": "gamma"}, "family must be one of"),
        ({"family": "binomial"}, "use AdditiveClassifier"),
        ({"family": "poisson"}, "negative counts, the first in row"),
    ],
)
def test_bad_settings_are_explained(data, settings, message):
    X = data[0].assign(g=[f"level {i % 50}" for i in range(200)])
    with pytest.raises(ValueError, match=message):
        sl.AdditiveRegressor(**settings).fit(X, data[1])


def test_a_pickle_gives_the_same_answers(data):
    X, y = data[0].assign(g=["u", "v"] * 100), data[1]
    model = sl.AdditiveRegressor("s(a, by=g) + s(b, noise) + poly(b, 2)").fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.predict_interval(X).equals(model.predict_interval(X))
    assert str(copy.summary()) == str(model.summary())


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_ten_smooths_take_under_a_kilobyte_a_row(family):
    rng = np.random.default_rng(0)
    X, y = rng.random((100_000, 10)), rng.random(100_000) < 0.5
    tracemalloc.start()
    model_for(family).fit(X, y).summary()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1000 * len(X)
