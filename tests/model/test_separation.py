"""Separated data get finite estimates, under a prior on the unbounded directions alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import expit
from statsmodels.datasets import anes96, randhie

import statlearn as sl

PRIOR_VARIANCE = 2.5**2


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "c"])
    return X, rng.random(200) < expit(X["a"].to_numpy())


def compute_posterior_mode(B, y, precision):
    """Return the mode, and the standard errors from the curvature there."""

    def compute_hessian(beta):
        p = expit(B @ beta)
        return B.T * (p * (1 - p)) @ B + precision

    def compute_gradient(beta):
        return B.T @ (expit(B @ beta) - y) + precision @ beta

    mode = np.zeros(B.shape[1])
    for _ in range(50):
        mode -= np.linalg.solve(compute_hessian(mode), compute_gradient(mode))
    return np.c_[mode, np.sqrt(np.linalg.inv(compute_hessian(mode)).diagonal())]


@pytest.mark.parametrize(
    ("rule", "named"),
    [("b > 0", "b predicts"), ("a + c > 0", "a and c together predict")],
)
def test_complete_separation_gives_the_posterior_mode(table, rule, named):
    X, y = table[0] * [1, 1000, 1] + [0, 0, 2000], table[0].eval(rule).to_numpy()
    with pytest.warns(UserWarning, match=f"Separation: {named} all 200 .* prior"):
        model = sl.LogisticRegression().fit(X, y)
    precision = np.diag([0, *X.var(ddof=0)]) / PRIOR_VARIANCE
    expected = compute_posterior_mode(np.c_[np.ones(200), X], y, precision)
    assert_allclose(model.coefficients()[["estimate", "se"]], expected, rtol=1e-5)
    assert named in str(model.summary())


def test_separated_level_has_the_only_prior(table):
    X, y = table
    X["site"] = np.where(X.index < 12, "rare", np.where(X.index % 2, "east", "north"))
    y[:12] = True
    with pytest.warns(UserWarning, match="site predicts 12 .*'rare'"):
        actual = sl.LogisticRegression().fit(X, y).coefficients()[["estimate", "se"]]
    B = np.c_[np.ones(200), pd.get_dummies(X, drop_first=True, dtype=float)]
    # Of three independent effects, one less the mean of the others has 1.5 variances.
    contrast = np.array([0, 0, 0, 0, -0.5, 1])
    precision = np.outer(contrast, contrast) / (1.5 * PRIOR_VARIANCE)
    assert_allclose(actual, compute_posterior_mode(B, y, precision), rtol=1e-5)
    # In the limit, the separated rows say nothing about the other coefficients.
    limit = sl.LogisticRegression().fit(X[12:], y[12:]).coefficients()
    assert (abs(actual["estimate"] - limit["estimate"]) / limit["se"]).max() < 0.2
    assert_allclose(actual["se"][:-1], limit["se"], rtol=0.02)


@pytest.mark.filterwarnings("ignore:Separation")
@pytest.mark.parametrize("is_complete", [False, True])
def test_predictions_do_not_depend_on_the_coding(table, is_complete):
    X, y = table
    X["site"] = np.where(X.index < 12, "rare", np.where(X.index % 2, "east", "north"))
    y = (X.index < 12) | (X["a"].to_numpy() > 0 if is_complete else y)
    expected = sl.LogisticRegression("a * site").fit(X, y).predict_interval(X)
    for terms in (
        "C(site, 'rare') * a",
        "site / I(1000 * a + 5000)",
        "site + site:a - 1",
    ):
        actual = sl.LogisticRegression(terms).fit(X, y).predict_interval(X)
        assert_allclose(actual, expected, atol=1e-6)


def test_other_levels_keep_their_effects_and_errors():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"carrier": np.arange(8000) % 16, "hour": rng.random(8000)})
    y = (rng.random(8000) < expit(np.sin(5 * X["hour"]) - 1)) & (X["carrier"] > 0)
    X, y = (
        X[(X["carrier"] > 0) | (X.index < 300)],
        y[(X["carrier"] > 0) | (X.index < 300)],
    )
    model = sl.AdditiveClassifier("s(hour) + C(carrier)")
    others = X[X["carrier"] > 0]
    expected = model.fit(others, y[others.index]).effects(others)
    with pytest.warns(UserWarning, match=r"C\(carrier\) predicts 19 "):
        actual = model.fit(X, y).effects(others)
    assert_allclose(actual["se"], expected["se"], rtol=0.02)
    centred = [e["effect"] - e["effect"].mean() for e in (actual, expected)]
    assert_allclose(*centred, atol=0.01)
    carrier, _ = sl.plots.effects(model)
    assert np.isfinite(carrier.lines[0].get_ydata().astype(float)).sum() == 16


def test_level_of_zero_counts():
    X = pd.DataFrame({"site": ["north", "south"] * 100})
    with pytest.warns(UserWarning, match="site predicts 100 .*'south'"):
        model = sl.AdditiveRegressor("site", "poisson").fit(X, [4, 0] * 100)
    # The 400 events are shared as 1 : e^b, and b has twice a level's prior variance.
    expected = brentq(lambda b: 400 * expit(b) + b / (2 * PRIOR_VARIANCE), -20, 0)
    assert model.coef_ == pytest.approx([expected])


def test_offset_that_classifies_every_row_is_not_separation(table):
    X, y = table
    X["known"] = np.where(y, 1.0, -1.0)
    p = sl.LogisticRegression("b + offset(known)").fit(X, y).predict_proba(X)[:, 1]
    assert_allclose([np.sum(y - p), (y - p) @ X["b"]], 0, atol=1e-7)


def test_separation_is_found_after_a_step_that_overshoots():
    # 25 rows of LaLonde's (1986) earnings data. No married man was treated.
    X = pd.DataFrame(
        {
            "married": [
                0,
                0,
                1,
                1,
                0,
                0,
                0,
                0,
                0,
                0,
                1,
                0,
                0,
                0,
                0,
                1,
                0,
                1,
                0,
                0,
                0,
                0,
                1,
                0,
                1,
            ],
            "re75": [
                1679.3,
                0.0,
                11146.6,
                327.6,
                0.0,
                868.3,
                0.0,
                6871.9,
                8853.7,
                0.0,
                14265.3,
                0.0,
                0.0,
                0.0,
                0.0,
                7709.1,
                0.0,
                0.0,
                2413.4,
                3287.4,
                0.0,
                0.0,
                1378.5,
                0.0,
                4978.9,
            ],
            "re74": [
                10137.2,
                0.0,
                14769.0,
                9051.8,
                0.0,
                96.0,
                2564.7,
                1929.0,
                0.0,
                0.0,
                21787.0,
                0.0,
                0.0,
                0.0,
                1500.8,
                12270.9,
                0.0,
                0.0,
                9784.6,
                0.0,
                0.0,
                0.0,
                0.0,
                0.0,
                22606.0,
            ],
        }
    )
    y = [0, 1, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 1, 0]
    with pytest.warns(UserWarning, match="Separation: married predicts 7 "):
        model = sl.AdditiveClassifier().fit(X, y)
    assert model.coefficients().loc["married", "se"] < np.sqrt(PRIOR_VARIANCE) / X[
        "married"
    ].std(ddof=0)


def test_separation_by_a_curve_is_named():
    X = pd.DataFrame({"a": np.random.default_rng(0).random(200)})
    y = (X["a"] - 0.5).abs().round(1) > 0.25
    with pytest.warns(UserWarning, match=r"Separation: s\(a\) predicts all 200 "):
        model = sl.AdditiveClassifier("s(a)").fit(X, y)
    band = model.predict_interval([0.05, 0.5, 0.95])
    assert (band["lower"][[0, 2]] > 0.5).all()
    assert band["upper"][1] < 0.5
    assert model.summary().smooths["p"].item() < 0.001


def test_small_separated_samples_predict_better_than_the_class_shares():
    rng, losses = np.random.default_rng(0), []
    for _ in range(30):
        X = rng.normal(size=(520, 4))
        y = X[:, 0] > X[:, 1]
        with pytest.warns(UserWarning, match=r"Separation: s\(x\d\).* all 20 "):
            model = sl.AdditiveClassifier().fit(X[:20], y[:20])
        assert np.isfinite(model.coefficients()).all(axis=None)
        is_near = (np.abs(X) < 2).all(axis=1)
        margins = model.decision_function(X[is_near]) * (2 * y[is_near] - 1)
        losses.append(np.logaddexp(0, -margins).mean())
    assert max(losses) < np.log(2)


@pytest.mark.parametrize(
    ("table", "n_rows", "seed", "response", "columns"),
    [
        (anes96, 27, 1322, "logpopul", ["vote", "popul", "selfLR"]),
        (randhie, 37, 50, "hlthp", ["fmde", "hlthg", "lpi", "idp"]),
    ],
)
def test_separation_survives_weights_that_vanish(
    table, n_rows, seed, response, columns
):
    rows = table.load_pandas().data
    rows = rows.sample(min(len(rows), 1500), random_state=0)
    rows = rows.sample(n_rows, random_state=seed)
    X, y = rows[columns], rows[response] > rows[response].median()
    with pytest.warns(UserWarning, match=f"Separation: .*s\\(.* all {n_rows} "):
        model = sl.AdditiveClassifier().fit(X, y)
    assert np.isfinite(model.predict_interval(X)).all(axis=None)
    assert 0 < model.summary().statistics["deviance_explained"] < 1
