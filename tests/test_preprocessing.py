import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import has_fit_parameter

import statlearn as sl
from statlearn.preprocessing import TableEncoder
from tests.estimator_checks import WAIVED
from tests.mixed_table import mixed_table


def preparation(X):
    return sl.with_preprocessing(sl.LDA())[:-1].fit(X)


@parametrize_with_checks([TableEncoder()], expected_failed_checks=lambda _: WAIVED)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "model",
    [sl.LDA(), sl.QDA(shrinkage=0.1), sl.KNNClassifier(), LogisticRegression()],
    ids=repr,
)
def test_any_classifier_takes_a_mixed_table(model):
    X, y = mixed_table()
    original = X.copy()
    pipeline = clone(sl.with_preprocessing(model)).fit(X, y)
    assert pickle.loads(pickle.dumps(pipeline)).score(*mixed_table(seed=1)) > 0.9
    pd.testing.assert_frame_equal(X, original)


def test_the_model_sees_named_standardised_columns_of_full_rank():
    X, _ = mixed_table()
    X.index = np.arange(len(X))[::-1] // 2
    prepared = preparation(X).transform(X)
    assert prepared.columns.tolist() == [
        *("float", "Int64", "Float32", "boxed", "date"),
        *("text_low", "text_mid", "string_low", "string_mid"),
        *("category_mid", "category_high", "bool_True", "boolean_True"),
    ]
    assert prepared.index.equals(X.index)
    quantities, indicators = prepared.iloc[:, :5], prepared.iloc[:, 5:]
    assert_allclose(quantities.mean(), 0, atol=1e-10)
    assert_allclose(quantities.std(ddof=0), 1)
    assert_allclose(indicators.agg(["min", "max"]).T, [[0, 1]] * 8)
    assert np.linalg.matrix_rank(prepared) == prepared.shape[1]


def test_gaps_and_unseen_levels_are_filled_from_the_training_rows():
    X = pd.DataFrame({"x": [1, 2, 90, None, None], "colour": [*"aabc", None]})
    new = pd.DataFrame({"x": [None, pd.NA, 7], "colour": ["green", pd.NA, "c"]})
    with pytest.warns(UserWarning, match=r"'colour' has levels .* lacked: 'green'\."):
        encoded = TableEncoder().fit(X).transform(new)
    assert_allclose(encoded, [[2, 0.25, 0.25], [2, 0.25, 0.25], [7, 0, 1]])
    assert_allclose(preparation(X).transform(new[1:2]).iloc[:, 1:], 0.25, atol=1e-12)


def test_a_row_is_prepared_the_same_alone_and_in_any_container():
    X, _ = mixed_table(40)
    expected = preparation(X).transform(X)
    fitted = preparation(X)
    for row in range(10):
        alone = pd.DataFrame([X.iloc[row].to_dict()])
        assert_allclose(fitted.transform(alone), expected[row : row + 1])
    plain = X.drop(columns="category")
    expected = preparation(plain).transform(plain)
    for same in (plain.to_numpy(), plain.to_numpy().tolist()):
        assert_allclose(preparation(same).transform(same), expected, atol=1e-12)


@pytest.mark.parametrize("note", [np.nan, None, "same", [0.3, 0.1 + 0.2]])
def test_a_column_that_was_empty_or_constant_stays_ignored(note):
    fitted = preparation(pd.DataFrame({"x": [0, 2], "note": note}))
    assert_allclose(fitted.transform(pd.DataFrame({"x": [2], "note": ["new"]})), [[1]])


@pytest.mark.parametrize("model", [sl.LeastSquares(), sl.KNNRegressor()], ids=repr)
def test_names_and_identifiers_are_not_memorised(model):
    X = sl.datasets.load_auto().assign(id=lambda auto: auto.index.astype(str))
    y, models = X.pop("mpg"), {"model": sl.with_preprocessing(model)}
    expected = sl.compare(models, X.drop(columns=["name", "id"]), y).table
    with pytest.warns(UserWarning, match="Column '(name|id)' is left out"):
        pd.testing.assert_frame_equal(sl.compare(models, X, y).table, expected)


def test_free_text_keeps_its_common_levels_and_pools_the_rest():
    X = pd.DataFrame({"note": ["none"] * 10 + [f"text {i}" for i in range(30)]})
    new = pd.DataFrame({"note": ["none", "text 3", "unseen", None]})
    with pytest.warns(UserWarning, match="'note' keeps only its 1 level"):
        encoder = TableEncoder().fit(X)
    assert_allclose(encoder.transform(new), [[1], [0], [0], [0.25]])


def test_many_groups_of_five_rows_keep_their_indicators():
    X = pd.DataFrame({"subject": [f"s{i // 5}" for i in range(250)]})
    assert preparation(X).transform(X).shape == (250, 49)


def test_clashing_and_numeric_names_come_out_as_distinct_text():
    X = pd.DataFrame({"a": ["x", "y"], "a_y": [1, 2]})
    assert preparation(X).transform(X).columns.tolist() == ["a_y", "a_y_"]
    X = pd.DataFrame({2019: [1, 2], 2020: ["x", "y"]})
    assert preparation(X).transform(X).columns.tolist() == ["2019", "2020_y"]


def test_coefficients_and_errors_name_the_users_columns():
    wage = sl.datasets.load_wage()
    X = wage[["age", "health_ins"]]
    pipeline = sl.with_preprocessing(sl.LeastSquares()).fit(X, wage["wage"])
    assert list(pipeline["model"].coefficients().index[1:]) == [
        "age",
        "health_ins_2. No",
    ]
    with pytest.raises(ValueError, match="'age', 'months' are collinear"):
        sl.with_preprocessing(sl.QDA()).fit(
            X.assign(months=12 * X["age"]), wage["health"]
        )


def test_the_model_can_be_tuned():
    grid = {"model__shrinkage": [0.1, 0.5]}
    search = GridSearchCV(sl.with_preprocessing(sl.QDA()), grid, cv=3)
    assert search.fit(*mixed_table()).best_score_ > 0.9


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([1, np.inf], "'x' of X has 1 infinite value"),
        ([1j, 2j], "'x' of X holds complex numbers"),
        (["same", "same"], "empty or constant"),
        ([f"id{i}" for i in range(50_000)], "is an identifier"),
        ([f"id{i // 5}" for i in range(50_000)], "'x' has 10,000 levels"),
    ],
    ids=["infinite", "complex", "constant", "identifier", "too many levels"],
)
@pytest.mark.filterwarnings("ignore:Column 'x' is left out")
def test_unusable_columns_are_explained(column, message):
    with pytest.raises(ValueError, match=message):
        preparation(pd.DataFrame({"x": column}))


def test_a_class_in_place_of_a_model_is_explained():
    with pytest.raises(TypeError, match="needs a model"):
        sl.with_preprocessing(sl.LDA)


def cars():
    auto = sl.datasets.load_auto()
    X = auto[["weight", "year"]].set_axis(auto.index + 1000)
    return X, auto["mpg"].to_numpy(), 1 + np.arange(len(X)) % 3


def test_weights_go_in_and_intervals_come_out():
    X, y, weights = cars()
    # A change of units leaves least squares as it is.
    expected = (
        sl.LeastSquares().fit(X, y, weights).predict_interval(X, 0.8, "prediction")
    )
    pipeline = clone(sl.with_preprocessing(sl.LeastSquares()))
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(X, y, sample_weight=weights)))
    intervals = pipeline.predict_interval(X, 0.8, kind="prediction")
    pd.testing.assert_frame_equal(intervals, expected)
    scaled = pipeline[:-1].transform(X)
    assert_allclose(pipeline[-1:].predict_interval(scaled)["fit"], expected["fit"])
    with pytest.raises(NotFittedError):
        clone(pipeline).predict_interval(X)


def test_weights_reach_a_projection_a_search_and_metadata_routing():
    X, mpg, weights = cars()
    y, pipeline = mpg > 25, sl.with_preprocessing(sl.LDA())
    expected = sl.LDA().fit(X, y, weights).transform(X)
    assert_allclose(pipeline.fit_transform(X, y, sample_weight=weights), expected)
    search = GridSearchCV(pipeline, {}).fit(X, y, sample_weight=weights)
    assert_allclose(search.transform(X), expected)
    with config_context(enable_metadata_routing=True):
        pipeline["scale"].set_fit_request(sample_weight=False)
        pipeline["model"].set_fit_request(sample_weight=True)
        assert_allclose(
            pipeline.fit(X, y, sample_weight=weights).transform(X), expected
        )


def test_a_pipeline_claims_no_more_than_its_model_has():
    pipeline = sl.with_preprocessing(sl.KNNRegressor())
    assert not hasattr(pipeline, "predict_interval")
    assert not hasattr(pipeline, "fit_transform")
    assert not has_fit_parameter(pipeline, "sample_weight")


def test_a_sweep_still_fits_once_for_all_values(monkeypatch):
    (X, y, _), fit, calls = cars(), sl.KNNRegressor.fit, []
    monkeypatch.setattr(sl.KNNRegressor, "fit", lambda *a: calls.append(1) or fit(*a))
    pipeline = sl.with_preprocessing(sl.KNNRegressor())
    sl.flexibility_curve(pipeline, X, y, param="n_neighbors", values=[3])
    for_one = len(calls)
    sl.flexibility_curve(pipeline, X, y, param="n_neighbors", values=range(1, 9))
    assert len(calls) == 2 * for_one > 0
