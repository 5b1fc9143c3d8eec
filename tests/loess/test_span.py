import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statlearn as sl
from statlearn.loess._span import compute_aicc
from tests.reference import load_reference

R = load_reference("loess_span")
GRID = np.linspace(0.05, 0.95, 200)


@pytest.mark.parametrize("case", R["cases"], ids="{0[data]}-{0[degree]}".format)
def test_the_span_has_the_lowest_aicc_of_r(case):
    X = pd.DataFrame(R["datasets"][case["data"]])
    y = X.pop("y")
    model = sl.Loess("auto", case["degree"]).fit(X, y, case["w"])
    scores = np.array(case["aicc"], dtype=float)
    assert model.span_ == pytest.approx(R["spans"][np.nanargmin(scores)])
    given = sl.Loess(model.span_, case["degree"]).fit(X, y, case["w"])
    rss = case["w"] @ (y - given.predict(X)) ** 2
    aicc = compute_aicc(rss, given.df_, len(y))
    assert aicc == pytest.approx(np.nanmin(scores), abs=1e-6)
    if X.shape[1] == 1:
        band, given_band = model.predict_interval(X), given.predict_interval(X)
        assert_allclose(band.fit, given_band.fit)
        assert_allclose(band.se**2, 1.25 * given_band.se**2)
    assert (model.span, given.span_) == ("auto", model.span_)


@pytest.mark.parametrize("frequency", [3, 30])
@pytest.mark.parametrize(("family", "outliers"), [("gaussian", 0), ("symmetric", 0.07)])
def test_it_comes_near_the_best_fixed_span(frequency, family, outliers):
    spans, errors = ["auto", 1, 0.5, 0.25, 0.12], []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x, sd = rng.random(300), np.where(rng.random(300) < outliers, 8, 0.3)
        y = rng.normal(np.sin(frequency * x), sd)
        fits = [sl.Loess(s, family=family).fit(x, y).predict(GRID) for s in spans]
        errors.append(np.mean((fits - np.sin(frequency * GRID)) ** 2, axis=1))
    chosen, *fixed = np.median(errors, axis=0)
    assert chosen < 1.5 * min(fixed)


def test_a_short_cycle_on_a_trend_is_found():
    x = np.linspace(0, 1, 5000)
    truth = 3 * x + np.sin(2 * np.pi * 60 * x)
    y = np.random.default_rng(0).normal(truth, 0.3)
    assert np.std(sl.Loess("auto").fit(x, y).predict(x) - truth) < 0.15


@pytest.mark.parametrize("family", ["gaussian", "symmetric"])
@pytest.mark.parametrize("n_rows", [3, 5, 100])
@pytest.mark.parametrize("size", [0, 1e6])
def test_an_exact_parabola_uses_every_row(family, n_rows, size):
    x = np.linspace(0, 1, n_rows)
    model = sl.Loess("auto", family=family).fit(x, size * x**2)
    assert model.span_ > 1
    assert_allclose(model.predict(GRID), size * GRID**2)


def test_nonsense_is_named():
    with pytest.raises(ValueError, match="'auto'; got 'aicc'"):
        sl.Loess("aicc").fit(GRID, GRID)
    with pytest.raises(ValueError, match="needs at least 3 rows"):
        sl.Loess("auto").fit([0, 1], [0, 1])


@pytest.mark.parametrize(
    ("n_rows", "n_axes", "n_samples"),
    [(50, 1, 80), (500, 1, 40), (5_000, 1, 30), (50_000, 1, 15), (300, 3, 15)],
)
def test_the_default_band_covers_the_truth(n_rows, n_axes, n_samples):
    rng, covered = np.random.default_rng(0), []
    for _ in range(n_samples):
        X = rng.random((n_rows + 100, n_axes))
        truth = np.sin(2 * np.pi * X.mean(axis=1))
        model = sl.Loess().fit(X[100:], rng.normal(truth[100:], 0.3))
        band = model.predict_interval(X[:100])
        covered.append((band.lower < truth[:100]) & (truth[:100] < band.upper))
    assert 0.9 < np.mean(covered) < 0.99


@pytest.mark.parametrize("n_axes", [1, 2, 3])
@pytest.mark.parametrize("decimals", [1, 8])
@pytest.mark.parametrize("noise_sd", [0.02, 1])
def test_a_span_chosen_on_bins_is_near_the_best(n_axes, decimals, noise_sd):
    rng = np.random.default_rng(0)
    X = rng.random((6_000, n_axes)).round(decimals)
    truth = np.sin(8 * X.mean(axis=1))
    y = rng.normal(truth, noise_sd)
    order = y.argsort()  # Bins must not mistake this order of tied rows for a signal.
    X, y, truth = X[order], y[order], truth[order]
    errors = [
        np.mean((sl.Loess(span).fit(X, y).predict(X) - truth) ** 2)
        for span in ("auto", 1, 0.5, 0.25, 0.12)
    ]
    assert errors[0] < 2 * min(errors[1:])


@pytest.mark.parametrize("family", ["gaussian", "symmetric"])
@pytest.mark.parametrize("n_axes", [1, 2, 3])
@pytest.mark.parametrize("n_rows", [20, 6_000])
def test_the_default_gives_the_means_of_binary_predictors(family, n_axes, n_rows):
    X = np.arange(n_rows)[:, None] // 2 ** np.arange(1, n_axes + 1) % 2
    means = X @ np.arange(1, n_axes + 1)
    y = means + np.resize([-0.1, 0.1], n_rows)
    band = sl.Loess(family=family).fit(X, y).predict_interval(X[:20])
    assert_allclose(band.fit, means[:20], atol=1e-3)
    assert (band.se < 0.2).all()
