"""Naive Bayes and `with_preprocessing` share one policy for identifiers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statlearn as sl

Y = np.arange(60) % 3 == 0
X = pd.DataFrame({"x": np.random.default_rng(0).normal(Y)})


@pytest.mark.parametrize("model", [sl.NaiveBayes(), sl.with_preprocessing(sl.LDA())])
@pytest.mark.parametrize("level_size", [1, 2])
def test_an_identifier_is_left_out_with_one_warning(model, level_size):
    expected = model.fit(X, Y).predict_proba(X)
    named = X.assign(name=[f"name {i // level_size}" for i in range(60)])
    with pytest.warns(UserWarning, match="'name' is left out") as caught:
        model.fit(named, Y)
    assert len(caught) == 1
    assert_allclose(model.predict_proba(named), expected)
    assert_allclose(model.predict_proba(X.assign(name="unseen")), expected)


def test_rare_and_unseen_levels_are_pooled():
    notes = ["none"] * 10 + [f"text {i}" for i in range(30)]
    with pytest.warns(UserWarning, match="keeps only its 1 level"):
        model = sl.NaiveBayes(alpha=0).fit(notes, np.arange(40) >= 20)
    assert model.estimates_[0].index.tolist() == ["none", "(other)"]
    found = model.predict_proba(["none", "text 3", "unseen", None])
    assert_allclose(found[:, 0], [1, 1 / 3, 1 / 3, 1 / 2])


def test_the_advice_and_counts_retain_every_level():
    names = pd.DataFrame({"name": [f"name {i}" for i in range(60)]})
    for model in (
        sl.NaiveBayes({"name": "categorical"}, alpha=0).fit(names, Y),
        sl.NaiveBayes(alpha=0).fit(names, Y, sample_weight=np.full(60, 10)),
        sl.with_preprocessing(sl.KNNClassifier(1)).fit(pd.get_dummies(names), Y),
    ):
        is_pipeline = hasattr(model, "steps")
        assert model.score(pd.get_dummies(names) if is_pipeline else names, Y) == 1
