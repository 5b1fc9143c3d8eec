"""The summary, diagnostics and anova that every model with a noise shares."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import statlearn as sl
from tests.terms_reference import REFERENCE, table_named

SMOOTHERS = [
    sl.LeastSquares(3),
    sl.Loess(span=0.75),
    sl.Loess(span=0.75, surface="direct"),
    sl.SmoothingSpline(df=5),
    sl.ThinPlateSpline(df=5),
]
smoothers = pytest.mark.parametrize("model", SMOOTHERS, ids=repr)


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    x = pd.Series(rng.random(40).round(2), index=[f"r{i}" for i in range(40)], name="x")
    weights = rng.gamma(3, size=40)
    weights[5] = 0
    return x, np.sin(5 * x) + rng.normal(0, 0.3, 40), weights


@smoothers
def test_diagnostics_come_from_the_smoother_matrix(model, rows):
    x, y, weights = rows
    S = np.array([clone(model).fit(x, e, weights).predict(x) for e in np.eye(40)]).T
    model = clone(model).fit(x, y, weights)
    found = model.diagnostics()
    assert found.index.equals(x.index)
    assert_allclose(found["leverage"], S.diagonal(), atol=1e-8)
    assert_allclose(found["residual"], y - S @ y, atol=1e-8)
    assert_allclose(model.diagnostics(x[::-2], y[::-2], weights[::-2]), found[::-2])
    sd = model.sigma_ * np.sqrt(1 - S.diagonal())
    assert_allclose(
        found["standardized"], np.sqrt(weights) * (y - S @ y) / sd, atol=1e-7
    )
    statistics = model.summary().statistics
    rss = weights @ (y - S @ y) ** 2
    r2 = 1 - rss / (weights @ (y - np.average(y, weights=weights)) ** 2)
    assert_allclose(statistics[["n", "df", "deviance", "r2"]], [39, S.trace(), rss, r2])


def test_a_thin_plate_s_leverages_are_mgcv_s():
    table = table_named("simulated")
    model = sl.ThinPlateSpline(n_basis=30).fit(table[["a", "c"]], table["y"])
    leverage = model.diagnostics()["leverage"][:25]
    assert_allclose(leverage, REFERENCE["spline_leverage"], rtol=1e-3)


def test_two_loess_fits_are_compared_as_in_r():
    auto = table_named("auto")
    fits = [sl.Loess(span).fit(auto["horsepower"], auto["mpg"]) for span in (0.9, 0.3)]
    found = sl.anova(*fits).iloc[1][["statistic", "p"]]
    assert_allclose(found, REFERENCE["anova"]["loess"], rtol=1e-5)


@pytest.mark.parametrize("model", [sl.Loess(), sl.SmoothingSpline(df=5)], ids=repr)
def test_a_true_line_is_rejected_at_about_the_level(model):
    rng, x, p = np.random.default_rng(0), np.linspace(0, 1, 60), []
    for y in x + rng.normal(size=(600, 60)):
        p.append(sl.anova(sl.LeastSquares().fit(x, y), model.fit(x, y))["p"].iloc[1])
    assert 0.02 <= np.mean(np.array(p) < 0.05) <= 0.08


def test_anova_refuses_what_it_cannot_compare(rows):
    x, y, weights = rows
    line, curve = sl.LeastSquares().fit(x, y), sl.LeastSquares(2)
    for other, message in [
        (clone(curve).fit(x[1:], y[1:]), r"different rows \(40 and 39\)"),
        (clone(curve).fit(x[::-1], y[::-1]), "different rows"),
        (clone(curve).fit(x, y, weights), "or weights"),
        (sl.AdditiveRegressor(family="poisson").fit(x, y.abs()), "different families"),
        (sl.Loess(family="symmetric").fit(x, y), "robust"),
    ]:
        with pytest.raises(ValueError, match=message):
            sl.anova(line, other)
    with pytest.raises(ValueError, match="two or more"):
        sl.anova(line)
    with pytest.raises(TypeError, match="got KNNRegressor"):
        sl.anova(line, sl.KNNRegressor().fit(x, y))
    with pytest.raises(NotFittedError):
        sl.anova(line, curve)
    assert sl.anova(line, line)["p"].isna().all()


@smoothers
@pytest.mark.parametrize("method", ["summary", "diagnostics"])
def test_a_constant_response_and_an_unfitted_model(model, method, rows):
    with pytest.raises(NotFittedError):
        getattr(clone(model), method)()
    assert str(getattr(clone(model).fit(rows[0], np.ones(40)), method)())


def test_a_summary_prints_as_text_and_as_safe_html():
    auto = table_named("auto").rename(columns={"horsepower": "<b>hp"})
    summary = sl.LeastSquares().fit(auto["<b>hp"], auto["mpg"]).summary()
    # R: summary(lm(mpg ~ horsepower, Auto))
    assert "<b>hp -0.1578 0.006446 -24.49 < 0.0001" in " ".join(str(summary).split())
    assert "sigma = 4.906, r2 = 0.6059" in str(summary)
    html = summary._repr_html_()
    assert "&lt;b&gt;hp" in html
    assert "<b>" not in html
