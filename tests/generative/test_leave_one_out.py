"""Leave-one-out for LDA and QDA from one fit, which must equal a refit for each row."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import statlearn as sl
from statlearn.generative._leave_one_out import left_out_probabilities

rng = np.random.default_rng(0)
CODES = np.repeat([0, 1, 2], [20, 12, 7])
X = rng.normal(size=(len(CODES), 3)) @ rng.normal(size=(3, 3)) + CODES[:, None]
y = np.array(["b", "c", "a"])[CODES]


def refits(model, X, y):
    return np.vstack(
        [
            clone(model)
            .fit(np.delete(X, i, axis=0), np.delete(y, i))
            .predict_proba(X[[i]])
            for i in range(len(y))
        ]
    )


def with_column(values):
    return np.column_stack([X, values])


@pytest.mark.parametrize("method", [sl.LDA, sl.QDA])
@pytest.mark.parametrize("priors", [None, {"a": 0.6, "b": 0.4, "c": 0}])
@pytest.mark.parametrize(
    "X",
    [X, X[:, :1], X * [1e-6, 1, 1e6] + [0, 1e6, 0], with_column(np.full(len(y), 0.3))],
    ids=["plain", "one column", "units and an offset", "a constant column"],
)
def test_one_fit_equals_the_refits(method, priors, X):
    model = method(priors=priors)
    assert_allclose(left_out_probabilities(model, X, y), refits(model, X, y), atol=1e-8)


@pytest.mark.parametrize(
    ("model", "X", "y"),
    [
        (sl.LDA(), X, y),
        (sl.QDA(), X, y),
        (sl.LDA(shrinkage=0.3), X, y),
        (sl.QDA(shrinkage=0.3), X, y),
        (sl.LDA(), with_column(X[:, 0] - X[:, 1]), y),
        (sl.LDA(), with_column(np.array([0, 0.001, 1])[CODES]), y),
        (sl.LDA(), with_column(np.arange(len(y)) == 4), y),
        (sl.LDA(), with_column(rng.normal(size=(len(y), 33))), y),
    ],
    ids=[
        "LDA",
        "QDA",
        "shrunk LDA",
        "shrunk QDA",
        "collinear",
        "separating",
        "one row varies",
        "no spare row",
    ],
)
def test_compare_equals_the_refits_also_where_updates_would_not(model, X, y):
    result = sl.compare({"model": model}, pd.DataFrame(X), y, cv="loo", loss="brier")
    is_class = y[:, None] == np.unique(y)
    expected = ((is_class - refits(model, X, y)) ** 2).sum(axis=1)
    assert_allclose(result.split_errors["model"], expected, atol=1e-8)


def test_a_class_that_has_no_row_to_spare_is_named():
    with pytest.raises(ValueError, match=r"fold 33 of 36.*Class 'a' has too few rows"):
        sl.compare({"QDA": sl.QDA()}, X[:36], y[:36], cv="loo")


def test_a_curve_fits_once_for_each_value(monkeypatch):
    fits, fit = [], sl.LDA.fit
    monkeypatch.setattr(sl.LDA, "fit", lambda *given: fits.append(1) or fit(*given))
    options = {"param": "priors", "values": [None, [0.2, 0.3, 0.5]], "cv": "loo"}
    curve = sl.flexibility_curve(sl.LDA(), X, y, train_error=False, **options)
    assert len(fits) == 2
    for priors, error in zip(options["values"], curve.table["test_error"], strict=True):
        chosen = np.unique(y)[refits(sl.LDA(priors), X, y).argmax(axis=1)]
        assert error == pytest.approx(np.mean(chosen != y))


@pytest.mark.parametrize("model", [sl.LDA(), sl.QDA()], ids=repr)
def test_named_columns_give_the_same_answer_without_a_warning(model):
    X, y = sl.populations.qda_scenario().sample(40, random_state=0)
    named, unnamed = (
        sl.compare({"model": model}, table, y, cv="loo", loss="brier").table
        for table in (X, X.to_numpy())
    )
    assert_allclose(named["test_error"], unnamed["test_error"])
