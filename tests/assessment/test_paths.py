"""The path protocol, and the dispatcher that relies on it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, LeaveOneOut, validation_curve
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import statlearn as sl

#: Every estimator with a path: its predictors, and values that are unsorted and repeat.
PATHS = {
    "LeastSquares": (2, [3, 1, 4, 1]),
    "SmoothingSpline": (1, [7.5, 2, 4, 7.5]),
    "ThinPlateSpline": (2, [12.5, 3, 20, 3]),
    "KNNRegressor": (2, [7, 1, 30, 7]),
    "KNNClassifier": (2, [8, 1, 30, 8]),
}


def make_tied_data(seed, n_columns, n_rows=45):
    rng = np.random.default_rng(seed)
    X = rng.integers(24 // n_columns, size=(n_rows, n_columns)) / 10
    return X, np.sin(3 * X.sum(axis=1)) + rng.normal(0, 0.3, n_rows)


def test_every_path_is_listed():
    public = [getattr(sl, name) for name in dir(sl) if name[0].isupper()]
    assert {c.__name__ for c in public if getattr(c, "path_params", ())} == set(PATHS)


@pytest.mark.parametrize("name", PATHS)
@settings(derandomize=True, max_examples=4, deadline=None, database=None)
@given(seed=st.integers(0, 1000))
def test_paths_equal_refits(name, seed):
    n_columns, values = PATHS[name]
    X, y = make_tied_data(seed, n_columns)
    queries = np.vstack([X[:5], X[5:15] + 0.05])
    estimator = getattr(sl, name)()
    methods = ["predict"]
    if hasattr(estimator, "predict_proba"):
        y = np.digitize(y, [-0.4, 0.4])
        methods.append("predict_proba")
    (param,) = estimator.path_params
    models = [clone(estimator).set_params(**{param: value}) for value in values]
    # The default is not the largest value, so the path has to reach beyond the fit.
    fitted = estimator.fit(X, y)
    assert_allclose(fitted.df_path(param, values), [m.fit(X, y).df_ for m in models])

    for method in methods:
        path = fitted.predict_path(queries, param, values, method=method)
        refits = [getattr(m.fit(X, y), method)(queries) for m in models]
        assert_allclose(path, refits, atol=1e-8)
        if hasattr(fitted, "leave_one_out_path"):
            path = fitted.leave_one_out_path(param, values, method=method)
            for i in range(0, len(X), 9):
                rows = [(np.delete(X, i, axis=0), np.delete(y, i))] * len(models)
                if param == "df":
                    # At a fixed lambda, a row that lies on the fit is as good as absent.
                    is_own = np.arange(len(y)) == i
                    rows = [(X, np.where(is_own, own, y)) for own in path[:, i]]
                refits = [
                    getattr(model.fit(*data), method)(X[[i]])[0]
                    for model, data in zip(models, rows, strict=True)
                ]
                assert_allclose(path[:, i], refits, atol=1e-8)

    with pytest.raises(ValueError, match=param):
        fitted.predict_path(queries, "unknown", values)


class Square(TransformerMixin, BaseEstimator):
    """A step that learns nothing, so that nothing shows it to be fitted."""

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X**2


NESTED = Pipeline(
    [
        ("skip", "passthrough"),
        ("pca", PCA()),
        ("inner", make_pipeline(StandardScaler(), sl.KNNRegressor())),
    ]
)


@pytest.mark.parametrize(
    ("estimator", "param", "values"),
    [
        (sl.KNNRegressor(), "n_neighbors", [9, 1, 4]),
        (KNeighborsRegressor(), "n_neighbors", [9, 1, 4]),
        (sl.LeastSquares(), "degree", [3, 1]),
        (sl.ThinPlateSpline(), "df", [9, None, 4]),
        (sl.with_preprocessing(sl.KNNRegressor()), "model__n_neighbors", [9, 1]),
        (NESTED, "inner__knnregressor__n_neighbors", [9, 1]),
        (make_pipeline(Square(), Ridge()), "ridge__alpha", [9, 1]),
        (NESTED, "pca__n_components", [2, 1]),
        (sl.with_preprocessing(Ridge()), "model", [Ridge(9), sl.LeastSquares()]),
    ],
)
@pytest.mark.parametrize("cv", [KFold(3), LeaveOneOut()])
def test_the_dispatcher_equals_plain_refitting(estimator, param, values, cv):
    X, y = make_tied_data(0, 2, n_rows=24)
    curve = sl.flexibility_curve(estimator, X, y, param=param, values=values, cv=cv)
    _, scores = validation_curve(
        estimator,
        X,
        y,
        param_name=param,
        param_range=values,
        cv=cv,
        scoring="neg_mean_squared_error",
    )
    assert_allclose(curve.split_errors, -scores.T, atol=1e-9)
    models = [
        clone(estimator).set_params(**{param: clone(v, safe=False)}) for v in values
    ]
    training = [np.mean((y - m.fit(X, y).predict(X)) ** 2) for m in models]
    assert_allclose(curve.table["train_error"], training)


def test_shared_steps_and_paths_are_fitted_once_a_fold():
    fits = []

    class Scaler(StandardScaler):
        def fit(self, X, y=None):
            fits.append("scaler")
            return super().fit(X)

    class KNN(sl.KNNRegressor):
        path_params = ("n_neighbors",)

        def fit(self, X, y):
            fits.append(self.n_neighbors)
            return super().fit(X, y)

    X, y = make_tied_data(0, 2)
    options = {"param": "n_neighbors", "values": [3, 20, 1]}
    sl.flexibility_curve(make_pipeline(Scaler(), KNN()), X, y, **options)
    assert fits == ["scaler", 20] * 6  # five folds, then all the rows

    fits.clear()
    model = make_pipeline(Scaler(), KNeighborsRegressor())
    sl.flexibility_curve(model, X, y, train_error=False, **options)
    assert fits == ["scaler"] * 5

    fits.clear()
    sl.flexibility_curve(KNN(), X, y, cv="loo", **options)
    assert fits == [20, 20]


def test_leave_one_out_refits_where_the_shortcut_is_not_exact():
    # The last row alone has a level, so its leverage is one.
    X = pd.DataFrame({"x": np.arange(8.0), "rare": [0] * 7 + [1]})
    y = np.array([0, 1, 2, 3, 4, 5, 6, 10.0])
    result = sl.compare({"line": sl.LeastSquares()}, X, y, cv="loo")
    assert_allclose(result.split_errors["line"], [0] * 7 + [9], atol=1e-12)


@pytest.mark.parametrize(("n_rows", "n_fits"), [(30, 30 + 1), (200, 1)])
def test_a_spline_chooses_again_for_each_row_only_where_rows_are_few(n_rows, n_fits):
    fits = []

    class Spline(sl.SmoothingSpline):
        path_params = ("df",)

        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    X, y = sl.populations.moderate().sample(n_rows, random_state=0)
    sl.compare({"spline": Spline()}, X, y, cv="loo")
    assert len(fits) == n_fits


def test_a_pipeline_with_its_own_fit_is_not_split():
    class Doubling(Pipeline):
        def fit(self, X, y):
            return super().fit(X, 2 * y)

    X, y = np.arange(10.0)[:, None], np.ones(10)
    model = Doubling([("scale", StandardScaler()), ("knn", sl.KNNRegressor())])
    curve = sl.flexibility_curve(model, X, y, param="n_neighbors", values=[1, 2])
    assert_allclose(curve.table["test_error"], 1)


@pytest.mark.parametrize("cv", [KFold(3), LeaveOneOut()])
def test_a_subclass_is_refitted_unless_it_declares_its_path(cv):
    class ShiftedKNN(sl.KNNRegressor):
        def predict(self, X):
            return super().predict(X) + 1

    X, y = np.arange(10.0)[:, None], np.ones(10)
    options = {"param": "n_neighbors", "values": [1, 2], "cv": cv}
    curve = sl.flexibility_curve(ShiftedKNN(), X, y, **options)
    assert_allclose(curve.table["test_error"], 1)
