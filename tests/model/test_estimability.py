"""Predictions at empty cells and unseen levels, and the labels of the tables."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import KFold

import statlearn as sl

CELLS = pd.DataFrame({"a": [*"ppppqq"], "b": [*"uuvvuu"]})
Y = np.array([11, 12, 15, 16, 13, 14])
NEW = pd.DataFrame({"a": ["q", "p"], "b": ["v", "v"]})


@pytest.mark.parametrize(
    "terms", ["a:b - 1", "a:b", "a * b", "b * a", "a / b", "C(a, 'q') * C(b, 'v')"]
)
def test_empty_cell_gets_its_row_and_column_effects(terms):
    model = pickle.loads(pickle.dumps(sl.LeastSquares(terms=terms).fit(CELLS, Y)))
    with pytest.warns(
        UserWarning, match="1 of 2 rows, at .*='[qv]', .*='[qv]'"
    ) as caught:
        band, fit, effects = (
            model.predict_interval(NEW),
            model.predict(NEW),
            model.effects(NEW),
        )
    assert len(caught) == 3
    for actual in band["fit"], fit, effects["effect"].sum(axis=1):
        assert_allclose(actual, [13.5 + 15.5 - 11.5, 15.5])
    assert band.iloc[0, 1:].isna().all()
    assert effects["se"].iloc[0].isna().all()
    assert band["se"][1] == pytest.approx(0.5)  # The variance is 1/2, in two rows.
    assert_allclose(model.predict(CELLS), np.repeat([11.5, 15.5, 13.5], 2))


def test_interactions_with_far_more_columns_than_rows_are_refused():
    X = pd.DataFrame({name: np.arange(22) % 11 for name in "abc"}).astype("category")
    with pytest.raises(ValueError, match="1,331 columns, and the limit for 22 rows"):
        sl.LeastSquares(terms="a:b:c").fit(X, np.arange(22))


@pytest.mark.parametrize("scale", ["1e100", "1e-100", "1e-139"])
def test_interaction_beyond_floating_point_is_refused(scale):
    terms = ":".join(f"I(x{j} * {scale})" for j in range(3))
    with pytest.raises(ValueError, match="too large or too small"):
        sl.LeastSquares(terms=terms).fit(np.arange(18).reshape(6, 3), Y)


@pytest.mark.parametrize("family", ["gaussian", "quasipoisson"])
def test_model_whose_only_column_is_zero(family):
    with pytest.raises(ValueError, match="nothing to fit"):
        sl.AdditiveRegressor("I(0 * x0) - 1", family).fit(np.arange(6), Y)


def test_empty_cell_in_other_families():
    counts = sl.AdditiveRegressor("a * b", "quasipoisson").fit(CELLS, Y)
    classes = sl.LogisticRegression("a:b - 1").fit(CELLS, [0, 1] * 3, Y)
    with pytest.warns(UserWarning, match="not estimable"):
        mean, log_odds = counts.predict(NEW)[0], classes.decision_function(NEW)[0]
    assert mean == pytest.approx(13.5 * 15.5 / 11.5)
    assert log_odds == pytest.approx(np.log(14 / 13 * 16 / 15 / (12 / 11)))


def test_empty_cell_is_not_drawn():
    [ax] = sl.plots.effects(sl.LeastSquares(terms="a * b").fit(CELLS, Y))
    drawn = [container[0].get_ydata().astype(float) for container in ax.containers]
    assert_allclose(drawn, np.array([[11.5, 13.5], [15.5, np.nan]]) - Y.mean())


@pytest.mark.parametrize("terms", ["g * x", "x * C(g, 'w')", "g / I(1000 * x + 7)"])
def test_level_with_one_row_gets_the_mean_slope(terms):
    X = pd.DataFrame({"g": [*"uuuvvvw"], "x": [0, 1, 2, 0, 1, 2, 1]})
    model = sl.LeastSquares(terms=terms).fit(X, [0, 1, 2, 0, 3, 6, 10])
    assert model.predict(X[-1:]) == pytest.approx(10)
    with pytest.warns(UserWarning, match="not estimable.*='w'"):
        assert model.predict(X[-1:].assign(x=2)) == pytest.approx(12)


@pytest.mark.parametrize(
    "model", [sl.LeastSquares(), sl.LeastSquares(2), sl.AdditiveRegressor()]
)
def test_nested_factors_do_not_depend_on_the_column_order(model):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"city": [*"aabbccdd"] * 5, "state": [*"ssssttuu"] * 5})
    X["x"], y = rng.random((2, 40))
    new = X[:1].assign(state="t")
    with pytest.warns(UserWarning, match="not estimable"):
        first, second = (
            clone(model).fit(T, y).predict(new) for T in (X, X.iloc[:, ::-1])
        )
    assert first == pytest.approx(second)


def test_degree_path_equals_refits_where_nothing_is_estimable():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"g": [*"abcd"] * 5, "size": [1.0, 2, 4, 8] * 5})
    y, new = rng.random(20), X[:4].assign(size=3.0)
    with pytest.warns(UserWarning, match="not estimable"):
        path = sl.LeastSquares(2).fit(X, y).predict_path(new, "degree", [0, 1, 2, 3])
        expected = [sl.LeastSquares(d).fit(X, y).predict(new) for d in range(4)]
    assert_allclose(path, expected)


@pytest.mark.parametrize("terms", [None, "education"])
def test_unseen_level_adds_the_variance_between_levels(terms):
    wage = sl.datasets.load_wage()
    model = sl.LeastSquares(terms=terms).fit(wage[["education"]], wage["wage"])
    new = pd.DataFrame({"education": ["6. Doctorate", "2. HS Grad"]})
    with pytest.warns(UserWarning, match="6. Doctorate") as caught:
        band, effects = model.predict_interval(new), model.effects(new)
    assert len(caught) == 2
    levels = wage.groupby("education")["wage"].agg(["mean", "size"])
    variance, n = model.sigma_**2, len(wage)
    errors = variance * (1 / levels["size"] - 1 / n)
    between = ((levels["mean"] - wage["wage"].mean()) ** 2 + errors).sum() / 4
    assert_allclose(
        band["se"] ** 2, [between + variance / n, variance / levels["size"].iloc[1]]
    )
    assert effects["se", "education"][0] ** 2 == pytest.approx(between)
    assert band["upper"][0] - band["lower"][0] > np.ptp(levels["mean"])


@pytest.mark.parametrize("terms", ["g * x", "s(x, by=g)"])
def test_intervals_cover_the_means_of_unseen_levels(terms):
    rng, is_covered = np.random.default_rng(0), []
    X = pd.DataFrame({"g": np.arange(300).astype(str), "x": rng.normal(size=300)})
    X = X.iloc[np.r_[np.arange(200) // 10, 20:220]].assign(x=rng.uniform(-2, 2, 400))
    for _ in range(20):
        intercepts, slopes = rng.normal(size=(2, 300))[:, X.index]
        mean = intercepts + slopes * X["x"].to_numpy()
        model = sl.AdditiveRegressor(terms, n_basis=4)
        model.fit(X[:200], mean[:200] + rng.normal(0, 0.2, 200))
        with pytest.warns(UserWarning, match="training rows lacked"):
            band = model.predict_interval(X[200:])
        is_covered.append((band["lower"] < mean[200:]) & (mean[200:] < band["upper"]))
    assert 0.92 < np.mean(is_covered) < 0.98


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("I(center(x)**2)", 3.378),
        ("center(x) - 1", None),
        ("x + offset(scale(x))", None),
        ("poly(x, 2):z", None),
        ("poly(x, 1) + scale(z)", None),
    ],
)
def test_leave_one_out_refits_the_transforms(terms, expected):
    X = pd.DataFrame({"x": range(1, 7), "z": [3, 1, 4, 1, 5, 9]})
    models, y = {"model": sl.LeastSquares(terms=terms)}, [6, 2, 0, 0, 2, 6]
    actual, refitted = (
        sl.compare(models, X, y, cv=cv).table.loc["model", "test_error"]
        for cv in ("loo", KFold(6))
    )
    assert actual == pytest.approx(refitted)
    assert expected is None or actual == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    "model",
    [
        sl.LeastSquares(),
        sl.LeastSquares(2),
        sl.LogisticRegression(),
        sl.AdditiveRegressor(),
    ],
    ids=repr,
)
@pytest.mark.parametrize("rows_per_name", [1, 3])
def test_identifiers_are_left_out_of_default_models(model, rows_per_name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"name": (np.arange(90) // rows_per_name).astype(str), "x": rng.random(90)}
    )
    y = rng.random(90) < 0.5
    with pytest.warns(UserWarning, match="'name' is left out"):
        actual = clone(model).fit(X, y)
    expected = clone(model).fit(X[["x"]], y)
    assert_allclose(
        actual.predict_interval(X.assign(name="new")), expected.predict_interval(X)
    )
    assert "Left out as identifiers: name." in actual.summary().notes


@pytest.mark.parametrize(
    "model", [sl.LeastSquares(), sl.LeastSquares(terms=". + offset(w)")]
)
def test_labels_stay_unique(model):
    rng = np.random.default_rng(0)
    names = ["intercept", "constant", "offset", "g[v]", "w"]
    X = pd.DataFrame(rng.random((30, 5)), columns=names).assign(g=["u", "v"] * 15)
    model.fit(X, 2 + 3 * X["intercept"].to_numpy() + X["w"].to_numpy())
    estimates = model.coefficients()["estimate"]
    assert estimates.index.is_unique
    assert estimates[["intercept", "`intercept`"]].tolist() == pytest.approx([2, 3])
    assert model.effects(X).columns.is_unique
