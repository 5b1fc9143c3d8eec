"""Pickles hold no training rows, and y's own column is not a predictor."""

import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.base import clone, is_classifier

import statlearn as sl
from statlearn._core.extrapolation import ExtrapolationWarning

TERM_MODELS = [
    sl.LeastSquares(),
    sl.LeastSquares(3),
    sl.LeastSquares(terms="poly(a, 2) + b * g"),
    sl.LogisticRegression(),
    sl.AdditiveRegressor(),
    sl.AdditiveRegressor("s(a, by=g) + b", "quasipoisson"),
    sl.AdditiveClassifier(),
]


def simulate_rows(model, row_count=500):
    rng = np.random.default_rng(0)
    index = [f"patient {i}" for i in range(row_count)]
    X = pd.DataFrame(rng.random((row_count, 2)), index, ["a", "b"])
    X["g"] = rng.choice(["u", "v"], row_count)
    y = pd.Series(X["a"].to_numpy() + rng.random(row_count), index, name="y")
    return X, y > 1 if is_classifier(model) else y, 1 + rng.random(row_count)


@pytest.mark.parametrize("model", TERM_MODELS, ids=repr)
def test_pickle_holds_no_rows_and_gives_the_same_results(model):
    X, y, weights = simulate_rows(model)
    model = clone(model).fit(X, y, weights)
    saved = pickle.dumps(model)
    assert b"patient" not in saved
    for values in X["a"], X["b"], weights:
        # Only extremes, medians and knots are values of the training rows.
        assert sum(value.tobytes() in saved for value in np.asarray(values)) <= 6
    large = pickle.dumps(clone(model).fit(*simulate_rows(model, 5000)))
    assert len(large) < len(saved) + 100

    copy = pickle.loads(pickle.dumps(pickle.loads(saved)))
    assert_frame_equal(copy.predict_interval(X), model.predict_interval(X))
    assert_frame_equal(copy.effects(X), model.effects(X))
    assert_frame_equal(copy.diagnostics(X, y, weights), model.diagnostics())
    assert str(copy.summary()) == str(model.summary())
    many_rows = X.sample(40_000, replace=True, random_state=0)
    assert (copy.predict(many_rows) == model.predict(many_rows)).all()
    smaller = clone(model).set_params(
        terms="1", **{"degree": 1} if "degree" in model.get_params() else {}
    )
    smaller.fit(X, y, weights)
    assert_frame_equal(sl.anova(deepcopy(smaller), copy), sl.anova(smaller, model))


def test_copy_asks_for_the_rows_and_the_advice_works():
    X, y, weights = simulate_rows(sl.LeastSquares())
    model = sl.LeastSquares().fit(X, y, weights)
    copy = deepcopy(model)
    for function in sl.LeastSquares.diagnostics, sl.plots.diagnostics, sl.plots.effects:
        with pytest.raises(ValueError, match="Pass the training X and y"):
            function(copy)
        with pytest.raises(ValueError, match="fitted with sample_weight"):
            function(copy, X=X, y=y)
        assert len(function(copy, X=X, y=y, sample_weight=weights)) == len(
            function(model)
        )
    with pytest.raises(ValueError, match="both"):
        copy.diagnostics(X)


def test_refit_discards_cached_results():
    model = sl.LeastSquares().fit([1, 2, 3, 4], [1, 3, 2, 4])
    assert model.summary().statistics["r2"] == pytest.approx(0.64)
    assert model.fit([1, 2, 3], [1, 2, 3]).summary().statistics["r2"] == pytest.approx(
        1
    )


def test_pickle_after_a_failed_refit_holds_no_rows():
    X, y, _ = simulate_rows(sl.LeastSquares())
    model = sl.LeastSquares().fit(X, y)
    with pytest.raises(ValueError, match="missing value"):
        model.fit(X.assign(a=np.nan), y)
    assert b"patient" not in pickle.dumps(model)


TABLE = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 1, 4, 3, 5]})


@pytest.mark.parametrize("terms", [".", None])
@pytest.mark.parametrize("table", [TABLE, pl.from_pandas(TABLE)], ids=type)
def test_response_column_is_not_a_predictor(terms, table):
    model = sl.LeastSquares(terms=terms).fit(table, table["y"])
    assert model.coef_ == pytest.approx([0.8])
    assert model.predict(table[["x"]])[2] == pytest.approx(3)
    with pytest.warns(UserWarning, match="'y' of X equals y"):
        assert model.fit(table, table["y"].to_list()).coef_ == pytest.approx([0.8])


def test_response_column_in_other_models():
    X, y, _ = simulate_rows(sl.LeastSquares())
    labelled = X.assign(y=pd.Categorical(np.where(y > 1, "high", "low")))
    for model, table in [
        (sl.LogisticRegression(), labelled),
        (sl.AdditiveClassifier("."), labelled),
        (sl.AdditiveRegressor(), X.assign(y=y)),
        (sl.Loess(), X[["a"]].assign(y=y)),
        (sl.SmoothingSpline(), X[["a"]].assign(y=y)),
    ]:
        expected = clone(model).fit(table.drop(columns="y"), table["y"])
        actual = model.fit(table, table["y"])
        assert_frame_equal(
            actual.predict_interval(table), expected.predict_interval(table)
        )


@pytest.mark.parametrize(
    "model",
    [
        sl.KNNClassifier(),
        sl.LDA(),
        sl.QDA(),
        sl.NaiveBayes(),
        sl.with_preprocessing(sl.LDA()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_response_column_in_the_other_classifiers(model):
    X, y, _ = simulate_rows(model)
    X = X[["a", "b"]]
    expected = clone(model).fit(X, y).predict_proba(X)
    assert_allclose(clone(model).fit(X.assign(y=y), y).predict_proba(X), expected)


def test_predictor_that_matches_two_unnamed_classes_is_used():
    X = TABLE.assign(flag=[0, 0, 1, 0, 1])
    assert sl.NaiveBayes().fit(X, [0, 0, 1, 0, 1]).n_features_in_ == 3


def test_response_named_in_terms_is_refused():
    with pytest.raises(ValueError, match="the response, 'y', as a predictor"):
        sl.LeastSquares(terms="x + y").fit(TABLE, TABLE["y"])


def test_column_that_only_shares_the_name_of_y_is_a_predictor():
    y = 2 * TABLE["x"] + 1  # pandas keeps the name "x".
    assert_allclose(sl.LeastSquares().fit(TABLE, y).coef_, [2, 0], atol=1e-12)


@pytest.mark.parametrize(
    "model",
    [sl.LeastSquares(), sl.LogisticRegression(), sl.AdditiveRegressor(), sl.Loess()],
    ids=repr,
)
def test_rows_in_different_orders_are_refused(model):
    X, y, _ = simulate_rows(model)
    X = X[["a"]]
    for method in clone(model).fit, clone(model).fit(X, y).score:
        with pytest.raises(ValueError, match="same index labels in different orders"):
            method(X.sort_values("a"), y)


@pytest.mark.parametrize(
    "model",
    [sl.Loess(), sl.SmoothingSpline(), sl.ThinPlateSpline(), sl.AdditiveRegressor()],
    ids=repr,
)
def test_smooths_warn_beyond_one_range_width(model):
    x = pd.Series(np.linspace(10, 20, 50), name="dose")
    model = clone(model).fit(x, np.random.default_rng(0).normal(size=50))
    model.predict([0, 30])
    for method in model.predict, model.predict_interval:
        with pytest.warns(
            ExtrapolationWarning, match="'dose' was 10 to 20.* -0.1"
        ) as caught:
            method([-0.1, 15])
        assert [warning.filename for warning in caught] == [__file__]
