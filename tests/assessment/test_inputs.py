"""What X, y and groups must satisfy, and the form in which they reach the models."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import statlearn as sl

rng = np.random.default_rng(0)
TABLE = pd.DataFrame({"x": rng.normal(size=40), "y": rng.normal(size=40)})
X, y = TABLE[["x"]], TABLE["y"]
GROUPS = pd.Series(np.arange(40) // 4)


@pytest.fixture(params=["compare", "flexibility", "learning", "bias_variance"])
def assess(request):
    def get_table(model, X, y, **options):
        if request.param == "compare":
            return sl.compare({"model": model}, X, y, **options).table
        if request.param == "learning":
            return sl.learning_curve(model, X, y, sizes=[20], **options).table
        if request.param == "bias_variance":
            return sl.bias_variance(model, X, y, n_repeats=3, **options).table
        param, value = list(model.get_params(deep=False).items())[-1]
        options |= {"param": param, "values": [value]}
        return sl.flexibility_curve(model, X, y, **options).table

    return get_table


def test_misaligned_rows_are_refused(assess):
    with pytest.raises(ValueError, match="X and y have the same index labels"):
        assess(Ridge(), X.sort_values("x"), y)
    with pytest.raises(ValueError, match="X and groups have the same index labels"):
        assess(Ridge(), X, y, groups=GROUPS[::-1])
    with pytest.raises(ValueError, match="y and groups have the same index labels"):
        assess(Ridge(), X.to_numpy(), y, groups=GROUPS[::-1])


def test_misaligned_test_rows_are_refused():
    with pytest.raises(ValueError, match="In test: X and y have the same index labels"):
        sl.compare({"ridge": Ridge()}, X, y, test=(X, y[::-1]))


@pytest.mark.parametrize("convert", [lambda a: a, lambda a: pa.chunked_array([a])])
def test_arrow_nulls_are_missing_values(assess, convert):
    labels = convert(pa.array([*"abcdefghijklm" * 3, None]).dictionary_encode())
    with pytest.raises(ValueError, match=r"y has 1 missing.*row 39"):
        assess(sl.KNNClassifier(), X, labels)
    with pytest.raises(ValueError, match=r"groups has .*missing.*row 39"):
        assess(Ridge(), X, y, groups=labels)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "model", [Ridge(), make_pipeline(StandardScaler(), sl.KNNRegressor())]
)
def test_a_model_that_predicts_from_the_response_is_refused(assess, model, convert):
    table = convert(TABLE)
    for response in table["y"], y.to_numpy():
        with pytest.raises(ValueError, match="Column 'y' of X is the response"):
            assess(model, table, response)


def test_a_failing_value_does_not_hide_that_the_response_is_a_predictor():
    options = {"param": "n_neighbors", "values": [1, 99], "errors": "report"}
    with pytest.raises(ValueError, match="Column 'y' of X is the response"):
        sl.flexibility_curve(KNeighborsRegressor(), TABLE, y, **options)


@pytest.mark.parametrize(
    "model",
    [
        sl.LeastSquares(terms="x"),
        sl.LeastSquares(terms="."),
        sl.LeastSquares(),
        sl.AdditiveRegressor(),
        sl.with_preprocessing(sl.KNNRegressor()),
        make_pipeline(make_column_transformer(("passthrough", [0])), Ridge()),
    ],
)
def test_a_model_may_leave_the_response_out_itself(assess, model):
    found, expected = (assess(model, table, y) for table in (TABLE, X))
    assert_frame_equal(found.reset_index(drop=True), expected.reset_index(drop=True))


def test_folds_keep_the_name_and_categories_of_y(assess):
    targets = []

    class Recorder(DummyClassifier):
        def fit(self, X, y):
            targets.append((y.name, y.cat.categories.tolist(), y.cat.ordered))
            assert y.index.equals(X.index)
            return super().fit(X, y)

    dtype = pd.CategoricalDtype(["low", "unused", "high"], ordered=True)
    assess(Recorder(), X, pd.Series(["high", "low"] * 20, dtype=dtype, name="dose"))
    assert targets
    assert all(target == ("dose", ["low", "high"], True) for target in targets)


@pytest.mark.parametrize("cv", [KFold(8), "loo"])
def test_a_predictor_that_equals_y_in_one_fold_stays_a_predictor(cv):
    X = pd.DataFrame({"x": np.arange(8.0), "z": [0, 1] * 4})
    y = np.array([0, 1, 2, 3, 4, 5, 6, 10.0])
    result = sl.compare({"plane": sl.LeastSquares()}, X, y, cv=cv)
    assert result.split_errors["plane"].iloc[-1] == pytest.approx(9)


@pytest.mark.parametrize("terms", ["I(center(x)**2)", "x + I(scale(x)**3)"])
def test_leave_one_out_refits_transforms_that_learn_from_the_rows(terms):
    X, y = pd.DataFrame({"x": np.arange(1.0, 7)}), [6, 2, 0, 0, 2, 6]
    found, expected = (
        sl.compare({"model": sl.LeastSquares(terms=terms)}, X, y, cv=cv).split_errors
        for cv in ("loo", KFold(6))
    )
    assert_frame_equal(found, expected)
