"""The shortcuts for scikit-learn's models must equal plain refits."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import ensemble, linear_model
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import (
    KFold,
    cross_val_predict,
    cross_validate,
    validation_curve,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import statlearn as sl

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(150, 4)) * [1, 2, 30, 0.1] + 5, columns=list("abcd"))
RESPONSE = (X["a"] + np.sin(X["b"]) + rng.normal(size=150)).to_numpy()
FOLDS = KFold(3, shuffle=True, random_state=0)
TREES, ALPHAS = [7, 1, 12, 7], [3.0, 0.01, 0.3, 3.0]
SEED = {"random_state": 0}

SHORTCUTS = [
    (ensemble.GradientBoostingRegressor(subsample=0.7, **SEED), "n_estimators", TREES),
    (
        ensemble.GradientBoostingClassifier(max_features=2, **SEED),
        "n_estimators",
        TREES,
    ),
    (ensemble.HistGradientBoostingRegressor(**SEED), "max_iter", TREES),
    (ensemble.HistGradientBoostingClassifier(**SEED), "max_iter", TREES),
    (ensemble.RandomForestRegressor(**SEED), "n_estimators", TREES),
    (
        ensemble.RandomForestClassifier(class_weight="balanced_subsample", **SEED),
        "n_estimators",
        TREES,
    ),
    (ensemble.ExtraTreesRegressor(**SEED), "n_estimators", TREES),
    (ensemble.ExtraTreesClassifier(**SEED), "n_estimators", TREES),
    (linear_model.Ridge(), "alpha", ALPHAS),
    (linear_model.Ridge(fit_intercept=False), "alpha", ALPHAS),
    (linear_model.RidgeClassifier(), "alpha", ALPHAS),
    (linear_model.Lasso(), "alpha", ALPHAS),
    (linear_model.ElasticNet(l1_ratio=0.3, positive=True), "alpha", ALPHAS),
]


class Subclass(linear_model.Ridge):
    def predict(self, X):
        return 2 * super().predict(X)


REFITS = [
    (
        ensemble.GradientBoostingRegressor(n_iter_no_change=1, **SEED),
        "n_estimators",
        TREES,
    ),
    (
        ensemble.HistGradientBoostingClassifier(early_stopping=True, **SEED),
        "max_iter",
        TREES,
    ),
    (linear_model.Ridge(positive=True), "alpha", ALPHAS),
    (linear_model.Ridge(), "alpha", [0, 1]),
    (linear_model.RidgeClassifier(class_weight="balanced"), "alpha", ALPHAS),
    (linear_model.Lasso(selection="random", **SEED), "alpha", ALPHAS),
    (Subclass(), "alpha", ALPHAS),
]


def count_fits(monkeypatch, model):
    fits, original = [], type(model).fit

    def fit(self, X, y, **options):
        fits.append(self)
        return original(self, X, y, **options)

    monkeypatch.setattr(type(model), "fit", fit)
    return fits


@pytest.mark.parametrize(("model", "param", "values"), SHORTCUTS + REFITS, ids=repr)
@pytest.mark.parametrize(("cuts", "in_pipeline"), [([5], False), ([4.5, 5.5], True)])
def test_equals_refitting(monkeypatch, model, param, values, cuts, in_pipeline):
    y, scoring = RESPONSE, "r2"
    if is_classifier(model):
        y = np.array(["z", "a", "m"])[np.digitize(y, cuts)]
        scoring = "roc_auc" if len(cuts) == 1 else "accuracy"

    def wrap_model(model):
        return make_pipeline(StandardScaler(), model) if in_pipeline else model

    fits = count_fits(monkeypatch, model)
    curve = sl.flexibility_curve(
        wrap_model(model),
        X,
        y,
        param=param,
        values=values,
        cv=FOLDS,
        scoring=scoring,
        train_error=False,
    )
    has_shortcut = any(model is listed for listed, *_ in SHORTCUTS)
    assert len(fits) == 3 * (1 if has_shortcut else len(values))
    monkeypatch.undo()
    for i, value in enumerate(values):
        refit = wrap_model(clone(model).set_params(**{param: value}))
        rows, expected = (
            curve.predictions[150 * i : 150 * (i + 1)],
            cross_val_predict(refit, X, y, cv=FOLDS),
        )
        if is_classifier(model):
            assert rows["predicted"].tolist() == expected.tolist()
        else:
            assert_allclose(rows["predicted"], expected, atol=1e-8)
        if hasattr(model, "predict_proba"):
            expected = cross_val_predict(refit, X, y, cv=FOLDS, method="predict_proba")
            assert_allclose(rows.filter(like="probability"), expected, atol=1e-12)
        expected = cross_validate(refit, X, y, cv=FOLDS, scoring=scoring)["test_score"]
        assert_allclose(curve.split_scores[scoring].iloc[:, i], expected, atol=1e-8)


@pytest.mark.parametrize(
    ("model", "param", "values", "data"),
    [
        (*SHORTCUTS[4], X.mask(X > 50)),
        (*SHORTCUTS[4], sparse.csr_array(X.to_numpy())),
        (*SHORTCUTS[8], sparse.csr_array(X.to_numpy())),
        (*SHORTCUTS[8], rng.normal(size=(150, 300))),
        (*SHORTCUTS[8], X.assign(copy=X["a"], constant=1, large=1e6 * X["c"] ** 2)),
    ],
)
@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
def test_missing_sparse_wide_and_collinear_data(model, param, values, data):
    curve = sl.flexibility_curve(
        model, data, RESPONSE, param=param, values=values[:2], cv=FOLDS
    )
    for value in values[:2]:
        expected = cross_val_predict(curve.estimator(value), data, RESPONSE, cv=FOLDS)
        assert_allclose(curve.predictions.loc[value, "predicted"], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("model", "param", "values"), [SHORTCUTS[0], SHORTCUTS[5], SHORTCUTS[8]]
)
def test_bias_variance_takes_the_shortcut_too(monkeypatch, model, param, values):
    truth = (
        sl.populations.two_class_mixture()
        if is_classifier(model)
        else sl.populations.moderate()
    )
    fits = count_fits(monkeypatch, model)
    table = sl.bias_variance(
        model, truth, param=param, values=values, n_repeats=3
    ).table
    assert len(fits) == 3
    alone = sl.bias_variance(
        clone(model).set_params(**{param: values[1]}), truth, n_repeats=3
    )
    assert_allclose(table.iloc[1], alone.table.iloc[0])


def assert_equals_validation_curve(model, X, y, param, values):
    curve = sl.flexibility_curve(model, X, y, param=param, values=values, cv=FOLDS)
    _, test_scores = validation_curve(
        model,
        X,
        y,
        param_name=param,
        param_range=values,
        cv=FOLDS,
        scoring="neg_mean_squared_error",
        error_score="raise",
    )
    assert_allclose(curve.split_errors, -test_scores.T, rtol=1e-8)


@pytest.mark.parametrize("model", [linear_model.Lasso(), linear_model.ElasticNet()])
@pytest.mark.parametrize("in_pipeline", [False, True])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_unconverged_descent_equals_its_refit(model, in_pipeline):
    rng = np.random.default_rng(0)
    X = 3 * rng.normal(size=(45, 200))
    y = X[:, :5].sum(axis=1) + rng.normal(size=45)
    model = (
        Pipeline([("scale", StandardScaler()), ("m", model)]) if in_pipeline else model
    )
    param = "m__alpha" if in_pipeline else "alpha"
    assert_equals_validation_curve(model, X, y, param, np.logspace(-2, 0, 6))


def test_an_unconverged_descent_on_compressed_rows_equals_its_refit():
    collinear = X.assign(e=X["a"] + 0.01 * X["d"] ** 2)
    with pytest.warns(ConvergenceWarning):
        model = linear_model.Lasso(max_iter=20)
        assert_equals_validation_curve(model, collinear, RESPONSE, "alpha", [1e-4, 0.1])


LEVELS = pd.Categorical(np.array(list("pqrs"))[np.arange(150) % 4])
DUMMIES = pd.get_dummies(LEVELS, sparse=True, dtype=float)
KERNEL = np.tanh(X - 5).to_numpy() @ np.tanh(X - 5).to_numpy().T


@pytest.mark.parametrize(
    ("model", "data", "param", "values"),
    [
        *(
            (
                ensemble.RandomForestRegressor(categorical_features=features, **SEED),
                X.assign(level=LEVELS),
                "n_estimators",
                [4, 2],
            )
            for features in ("from_dtype", ["level"])
        ),
        (linear_model.Ridge(), DUMMIES, "alpha", [0.01, 1]),
        (linear_model.Lasso(), DUMMIES, "alpha", [0.01, 1]),
        (SVR(), KERNEL, "kernel", ["precomputed", "rbf"]),
        (Pipeline([("m", SVR())]), KERNEL, "m__kernel", ["precomputed"]),
    ],
)
# scikit-learn 1.10 gives this warning in any fit of a forest with categorical features.
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_categories_sparse_columns_and_kernels(model, data, param, values):
    assert_equals_validation_curve(model, data, RESPONSE, param, values)


def test_an_unknown_parameter_rules_out_the_shortcut(monkeypatch):
    model = linear_model.Ridge()
    params = model.get_params()

    def initialize_with_new_parameter(self, *, alpha=1.0, new_parameter=None):
        vars(self).update(params, alpha=alpha, new_parameter=new_parameter)

    monkeypatch.setattr(linear_model.Ridge, "__init__", initialize_with_new_parameter)
    fits = count_fits(monkeypatch, model)
    options = {"param": "alpha", "values": [1, 2], "cv": 3, "train_error": False}
    sl.flexibility_curve(linear_model.Ridge(), X, RESPONSE, **options)
    assert len(fits) == 6


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (linear_model.Lasso(max_iter=0), X, "'max_iter' parameter"),
        (linear_model.Lasso(), X.mask(X > 50), "Lasso does not accept missing values"),
    ],
)
def test_the_shortcut_validates_what_a_refit_would(model, data, message):
    with pytest.raises(ValueError, match=message):
        sl.flexibility_curve(model, data, RESPONSE, param="alpha", values=[1, 2])
