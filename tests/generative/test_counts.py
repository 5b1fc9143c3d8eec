"""Weights are counts: the same as repeating the rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statlearn as sl
from tests.reference import load_reference

DENSITIES = ["auto", "gaussian", "histogram", "kde", "categorical"]


def assert_same_as_repeating(model, X, y, counts):
    repeated = np.arange(len(y)).repeat(counts)
    expected = model.fit(X.iloc[repeated], y[repeated]).predict_proba(X)
    classes, totals = model.classes_, model.class_counts_
    model.fit(X, y, sample_weight=counts)
    assert_allclose(model.predict_proba(X), expected, atol=1e-7)
    assert model.classes_.tolist() == classes.tolist()
    assert model.class_counts_.tolist() == totals.tolist()


@pytest.mark.parametrize("kind", [sl.LDA, sl.QDA])
@pytest.mark.parametrize(
    ("n_rows", "n_columns", "shrinkage"),
    [(80, 3, 0), (80, 3, 0.2), (24, 40, 0.2), (30_000, 12, 0)],
)
def test_discriminant_analysis(kind, n_rows, n_columns, shrinkage):
    rng, y = np.random.default_rng(0), np.arange(n_rows) % 4
    X = pd.DataFrame(rng.normal(size=(n_rows, n_columns)) + 0.3 * y[:, None])
    counts = rng.integers(5, size=n_rows) * (y != 0)
    assert_same_as_repeating(kind(shrinkage=shrinkage), X, y, counts)


@pytest.mark.filterwarnings("ignore:.*training rows lacked")
@pytest.mark.parametrize("density", DENSITIES)
@pytest.mark.parametrize("n_rows", [15, 60, 2000])
@pytest.mark.parametrize("seed", range(4))
def test_naive_bayes(density, n_rows, seed):
    rng, y = np.random.default_rng(seed), np.arange(n_rows) % 4
    counts = rng.integers(6, size=n_rows) * (y != seed)
    counts[5] = 3 * n_rows * (seed == 0)  # One row holds most of the sample.
    X = pd.DataFrame(
        {
            "normal": rng.normal(y),
            "skewed": rng.lognormal(y / 3, 2),
            "zeros": rng.exponential(size=n_rows) * (rng.random(n_rows) < 0.2),
            "whole": rng.poisson(2 + y),
            "two_that_count": np.where(counts, rng.integers(2, size=n_rows), 7),
            "one_that_counts": np.where(counts, 1.0, 2.0),
            "absent_in_a_class": np.where(y == 2, np.nan, rng.normal(size=n_rows)),
            "text": np.where(counts, rng.choice([*"abc"], n_rows), "never"),
        }
    )
    X = X.mask(rng.random(X.shape) < 0.1)
    assert_same_as_repeating(sl.NaiveBayes(density), X, y, counts)


def test_a_frequency_table_agrees_with_e1071():
    titanic = load_reference("classifiers")["titanic"]
    X = pd.DataFrame(titanic["data"])
    y, counts = X.pop("Survived"), X.pop("Freq")
    model = sl.NaiveBayes(alpha=0).fit(X, y, sample_weight=counts)
    assert_allclose(model.predict_proba(X), titanic["posterior"], rtol=1e-9)


MODELS = [sl.LDA(), sl.QDA(), *map(sl.NaiveBayes, DENSITIES)]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_two_halves_make_a_row(model):
    X, y = sl.populations.qda_scenario().sample(60, random_state=0)
    expected = model.fit(X, y).predict_proba(X)
    model.fit(pd.concat([X, X]), pd.concat([y, y]), np.full(120, 0.5))
    assert_allclose(model.predict_proba(X), expected, atol=1e-9)


@pytest.mark.parametrize("model", MODELS[:3], ids=repr)
@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([1 / 6] * 6, "counts observations, but class 'a' has only 0.5"),
        ([1, 1, 1, 0, 0, 0], "only one class"),
        ([1, 1, 1, 1, 1, -1], "negative"),
    ],
)
def test_weights_that_are_not_counts_are_refused(model, counts, message):
    with pytest.raises(ValueError, match=message):
        model.fit([0, 1, 3, 4, 6, 9], list("aaabbb"), sample_weight=counts)
