"""The dispersion of counts: its estimate, and the warning when Poisson's is too small."""

import numpy as np
import pytest

import statlearn as sl


def draw_counts(rng, mean, dispersion):
    return rng.poisson(rng.gamma(mean / (dispersion - 1), dispersion - 1))


@pytest.mark.parametrize(("terms", "expected"), [("s(x0)", 2.22), ("x0", 2.48)])
def test_band_covers_when_most_means_are_near_zero(terms, expected):
    rng, coverages, dispersions = np.random.default_rng(0), [], []
    for _ in range(100):
        x = rng.random(200)
        mean = 50 * np.exp(-25 * x)
        model = sl.AdditiveRegressor(terms, "quasipoisson")
        band = model.fit(x, draw_counts(rng, mean, 3)).predict_interval(x)
        coverages.append(np.mean((band["lower"] <= mean) & (mean <= band["upper"])))
        dispersions.append(model.sigma_**2)
    assert np.mean(coverages) > 0.9
    # Expected is the median of gam's sig2 over the first 40 of these samples.
    assert np.median(dispersions[:40]) == pytest.approx(expected, rel=0.1)


def test_overdispersed_counts_warn_and_the_advice_works():
    rng, p_values = np.random.default_rng(0), []
    for _ in range(60):
        x, y = rng.random(300), rng.negative_binomial(2, 0.2, 300)
        with pytest.warns(UserWarning, match="Overdispersion.*'quasipoisson'"):
            sl.AdditiveRegressor(family="poisson").fit(x, y)
        model = sl.AdditiveRegressor(family="quasipoisson").fit(x, y)
        p_values.append(model.summary().smooths["p"].item())
    assert np.mean(np.array(p_values) < 0.05) < 0.15


@pytest.mark.parametrize("layout", ["small means", "frequencies", "rates"])
def test_poisson_counts_do_not_warn(layout):
    rng = np.random.default_rng(0)
    for _ in range(30):
        x, weights = rng.integers(10, size=500), None
        y = rng.poisson(np.exp(2 - x * (1.5 if layout == "small means" else 0.1)))
        if layout == "frequencies":
            (x, y), weights = np.unique([x, y], axis=1, return_counts=True)
        if layout == "rates":
            weights = rng.uniform(1, 100, 500)
            y = rng.poisson(weights * np.exp(-0.1 * x)) / weights
        model = sl.AdditiveRegressor("x0", "poisson").fit(x, y, weights)
        assert model.summary().notes == []
