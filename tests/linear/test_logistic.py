import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.utils.estimator_checks import parametrize_with_checks

import statlearn as sl
from statlearn import textbook
from tests.estimator_checks import WAIVED


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "c"])
    return X, rng.random(200) < expit(X["a"])


# The checks' classes are mostly far apart.
@pytest.mark.filterwarnings("ignore:Separation")
@parametrize_with_checks(
    [sl.LogisticRegression()], expected_failed_checks=lambda _: WAIVED
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_equals_the_textbook(table):
    X, y = table
    model = sl.LogisticRegression().fit(X, y)
    expected = textbook.logistic_regression(np.c_[np.ones(200), X], y.to_numpy())
    assert_allclose([model.intercept_, *model.coef_], expected)
    assert_allclose(model.decision_function(X), X @ model.coef_ + model.intercept_)


@pytest.mark.parametrize("scale", [1, 10**6])
def test_a_frequency_table_gives_its_odds_ratio(scale):
    counts = scale * np.array([30, 10, 5, 20])
    model = sl.LogisticRegression().fit(["u", "u", "v", "v"], ["no", "yes"] * 2, counts)
    row = model.coefficients().iloc[1]
    assert row["estimate"] == pytest.approx(np.log(30 * 20 / (10 * 5)))
    assert row["se"] == pytest.approx(np.sqrt(np.sum(1 / counts)))  # Woolf's formula.


def test_intervals_cover_at_their_level(table):
    rng, X, hits = np.random.default_rng(1), table[0][["a"]], []
    for _ in range(1000):
        model = sl.LogisticRegression().fit(X, rng.random(200) < expit(X["a"]))
        _, _, lower, upper = model.predict_interval([1.5], 0.9).iloc[0]
        hits.append(lower < expit(1.5) < upper)
    assert np.mean(hits) == pytest.approx(0.9, abs=3 * np.sqrt(0.09 / 1000))


@pytest.mark.parametrize("overlap", [1e-1, 1e-3])
def test_classes_that_barely_overlap_are_not_separated(overlap):
    x = np.r_[np.linspace(-5, overlap, 50), np.linspace(-overlap, 5, 50)]
    y = np.arange(100) >= 50
    model = sl.LogisticRegression().fit(x, y)
    # By symmetry the intercept is 0, and the slope solves the score equation.
    slope = brentq(lambda b: x @ (y - expit(b * x)), 0, 1000)
    assert_allclose([model.intercept_, *model.coef_], [0, slope], rtol=1e-6, atol=1e-8)


def test_a_far_row_on_the_wrong_side_still_converges(table):
    X, y = table
    X.loc[0, "a"], y[0] = 9999, False
    p = sl.LogisticRegression().fit(X, y).predict_proba(X)[:, 1]
    assert_allclose((y - p) @ X, 0, atol=1e-6)  # The likelihood's slope.


@pytest.mark.parametrize("model", [sl.LogisticRegression(), sl.AdditiveClassifier()])
def test_other_than_two_classes_are_explained(table, model):
    X, y = table
    with pytest.raises(ValueError, match=r"3 classes.*LDA"):
        model.fit(X, np.arange(200) % 3)
    with pytest.raises(ValueError, match="one class: True"):
        model.fit(X, y, sample_weight=y)
    with pytest.raises(ValueError, match="kind='confidence'"):
        model.fit(X, y).predict_interval(X, kind="prediction")


@pytest.mark.parametrize("model", [sl.LogisticRegression(), sl.AdditiveClassifier("x")])
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_first_category_is_the_reference_class(model, library):
    X, order = pd.DataFrame({"x": range(1, 7)}), ["control", "case"]
    labels = [order[i] for i in (0, 0, 1, 0, 1, 1)]
    y = pd.Series(pd.Categorical(labels, order))
    model.fit(X, y if library == "pandas" else pl.Series(labels, dtype=pl.Enum(order)))
    # R: coef(glm(factor(y, c("control", "case")) ~ x, binomial))
    assert_allclose(model.coefficients()["estimate"], [-4.249097, 1.214028], rtol=1e-6)
    assert_allclose([model.intercept_, *model.coef_], [4.249097, -1.214028], rtol=1e-6)
    assert model.classes_.tolist() == ["case", "control"]
    assert model.predict(X).tolist() == ["control"] * 3 + ["case"] * 3

    log_odds = -4.249097 + 1.214028 * X["x"]
    assert_allclose(model.decision_function(X), -log_odds, atol=1e-5)
    assert_allclose(model.effects(X)["effect"].sum(axis=1), log_odds, atol=1e-5)
    for probability in (
        model.predict_proba(X)[:, 0],
        model.predict_interval(X)["fit"],
        model.diagnostics()["fitted"],
        model.diagnostics(X, labels)["fitted"],
    ):
        assert_allclose(probability, expit(log_odds), atol=1e-5)
    for output in (
        model.coefficients(),
        model.summary(),
        model.summary()._repr_html_().replace("&#x27;", "'"),
        model.effects(X),
        model.predict_interval(X),
        model.diagnostics(),
        sl.plots.effects(model)[0].get_ylabel(),
        sl.plots.diagnostics(model)[0].get_xlabel(),
    ):
        assert "class 'case'" in str(output)
