"""A pickle holds no index labels and, except for KNN, no training values."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import statlearn as sl

RNG = np.random.default_rng(0)
# An even number of rows, so that no median is a training value.
INDEX = pd.Index([f"patient {i}" for i in range(200)])
Y = pd.Series(np.arange(200) % 2, INDEX)
X = pd.DataFrame(
    {
        "normal": RNG.normal(Y),
        "skewed": RNG.lognormal(Y, 2),
        "flag": RNG.random(200) < 0.5,
    },
    INDEX,
)
WEIGHTS = pd.Series(1 + RNG.random(200), INDEX)
MODELS = [
    *(sl.LDA(), sl.QDA(), sl.QDA(shrinkage=0.1)),
    *map(sl.NaiveBayes, ["auto", "gaussian", "histogram", "kde"]),
    sl.NaiveBayes("kde", bandwidth=0.05),
    sl.with_preprocessing(sl.LDA()),
]


def count_stored_values(content, values):
    return sum(value.tobytes() in content for value in np.ravel(values))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: repr(model)[:40])
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
def test_no_training_rows_are_stored(model, weights):
    expected = model.fit(X, Y, sample_weight=weights).predict_proba(X)
    content = pickle.dumps(model)
    assert b"patient" not in content
    assert count_stored_values(content, X[["normal", "skewed"]].assign(w=WEIGHTS)) == 0
    assert_array_equal(pickle.loads(content).predict_proba(X), expected)


@pytest.mark.parametrize("model", [sl.NaiveBayes(), sl.with_preprocessing(sl.LDA())])
def test_no_identifiers_are_stored(model):
    with pytest.warns(UserWarning, match="left out"):
        model.fit(X.assign(name=INDEX), Y)
    assert b"patient" not in pickle.dumps(model)


@pytest.mark.parametrize("model", [sl.KNNRegressor(), sl.KNNClassifier()], ids=repr)
def test_knn_stores_its_rows_without_their_labels(model):
    content = pickle.dumps(model.fit(X, Y))
    assert b"patient" not in content
    assert count_stored_values(content, X["normal"]) == len(X)
