import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import statlearn as sl

AUTO = sl.datasets.load_auto()
MODELS = {"line": sl.LeastSquares(1), "parabola": sl.LeastSquares(2)}


def test_differences_are_paired_and_corrected_for_overlap():
    result = sl.compare(MODELS, AUTO[["horsepower"]], AUTO["mpg"], cv=8)
    assert list(result.table.index) == ["parabola", "line", "baseline"]
    assert result.best == "parabola"
    d = result.split_errors["line"] - result.split_errors["parabola"]
    expected = [d.mean(), d.std() * np.sqrt(1 / 8 + 1 / 7)]
    assert_allclose(result.table.loc["line", ["difference", "difference_se"]], expected)


def test_on_a_test_set_differences_are_paired_by_row():
    X, y = AUTO[["horsepower"]], AUTO["mpg"].to_numpy()
    train, test = (X[::2], y[::2]), (X[1::2], y[1::2])
    result = sl.compare(MODELS, *train, test=test)
    baseline = (test[1] - train[1].mean()) ** 2
    d = baseline - (test[1] - sl.LeastSquares(2).fit(*train).predict(test[0])) ** 2
    row = result.table.loc["baseline"]
    assert row["test_error"] == pytest.approx(baseline.mean())
    assert row["difference_se"] == pytest.approx(d.std(ddof=1) / np.sqrt(len(d)))


def test_the_leave_one_out_baseline_equals_refitting_the_mean():
    X, y = AUTO[["horsepower"]][:30], AUTO["mpg"][:30]
    result = sl.compare({"baseline": DummyRegressor()}, X, y, cv="loo")
    assert result.baseline != "baseline"
    assert_allclose(
        result.split_errors["baseline"], result.split_errors[result.baseline]
    )


@pytest.mark.parametrize("cv", [5, "loo"])
def test_rows_sorted_by_class(cv):
    table = sl.compare(
        {"KNN": sl.KNNClassifier()}, *load_iris(return_X_y=True), cv=cv
    ).table
    assert table.loc["baseline", "test_error"] == pytest.approx(2 / 3)
    assert table.loc["KNN", "test_error"] < 0.07


def test_four_classifiers_on_a_table_with_text_and_missing_values():
    X = sl.datasets.load_wage()[["age", "education", "maritl", "wage", "health_ins"]][
        :600
    ]
    y = X.pop("health_ins").astype("category")
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    models = [sl.KNNClassifier(40), sl.LDA(), sl.QDA(shrinkage=0.5)]
    models = {type(m).__name__: sl.with_preprocessing(m) for m in models}
    result = sl.compare(models | {"NB": sl.NaiveBayes()}, X, y, loss="brier")
    assert np.isfinite(result.table).all(axis=None)
    assert result.best != result.baseline


ASSESSMENTS = [
    lambda model, X, y: sl.compare({"model": model}, X, y, cv=3),
    lambda model, X, y: sl.flexibility_curve(
        model, X, y, param="n_neighbors", values=[9, 3], cv=3
    ),
    lambda model, X, y: sl.bias_variance(model, (X, y), n_repeats=6),
]


@pytest.mark.parametrize("assess", ASSESSMENTS)
def test_results_draw_and_print(assess):
    result = assess(sl.KNNClassifier(), *load_iris(return_X_y=True))
    ax = Figure().subplots()
    assert result.plot(ax) is ax
    assert ax.has_data()
    assert all(c in repr(result) and c in result._repr_html_() for c in result.table)


@pytest.mark.parametrize("assess", ASSESSMENTS)
def test_frames_stay_frames_and_rows_are_paired_by_position(assess):
    columns = make_column_transformer(
        (StandardScaler(), ["weight"]), (OneHotEncoder(), ["era"])
    )
    model = make_pipeline(columns, sl.KNNClassifier())
    X = AUTO.assign(era=np.where(AUTO["year"] > 76, "late", "early"))
    y = (AUTO["mpg"] > 23).map({True: "frugal", False: "thirsty"})
    relabelled_X, relabelled_y = X.set_axis([7] * len(X)), y.set_axis(y.index[::-1])
    assert_frame_equal(
        assess(model, relabelled_X, relabelled_y).table, assess(model, X, y).table
    )
    assert_frame_equal(relabelled_X.set_axis(X.index), X)
    assert_series_equal(relabelled_y.set_axis(y.index), y)


@pytest.mark.parametrize("assess", ASSESSMENTS)
@settings(derandomize=True, max_examples=5, deadline=None, database=None)
@given(seed=st.integers(0, 1000), unit=st.sampled_from([1e-6, 0.3, 1e5]))
def test_units_and_class_names_do_not_matter(assess, seed, unit):
    X, y = sl.populations.two_class_mixture().sample(60, seed)
    renamed = np.where(y == y.min(), 1, 0)
    expected = assess(sl.KNNClassifier(), X, y).table.drop("baseline", errors="ignore")
    table = assess(sl.KNNClassifier(), X * unit, renamed).table
    assert_frame_equal(table.loc[expected.index], expected)


def test_estimators_that_write_to_their_input_cannot_reach_the_callers():
    X, y = AUTO[["weight", "year"]].to_numpy(float, copy=True), AUTO["mpg"].to_numpy()
    original = X.copy()
    options = {"param": "alpha", "values": [1, 1], "test": (X, y)}
    for model in (
        Ridge(copy_X=False),
        make_pipeline(StandardScaler(copy=False), Ridge(copy_X=False)),
    ):
        table = sl.flexibility_curve(model, X, y, **options).table
        assert_array_equal(table.iloc[0], table.iloc[1])
        assert_array_equal(X, original)
        assert not hasattr(model, "n_features_in_")


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({}, "dict of names"),
        ([sl.LDA()], "dict of names"),
        ({"a": sl.LDA(), "b": LinearRegression()}, r"\['a'\] and regressors \['b'\]"),
        ({"wide": sl.KNNClassifier(999)}, "wide failed on fold 1 of 5"),
    ],
)
def test_invalid_input_raises_a_specific_error(models, message):
    with pytest.raises(ValueError, match=message):
        sl.compare(models, *load_iris(return_X_y=True))


def test_test_labels_that_are_coded_differently_are_refused():
    X, y = [[0], [1], [2], [3]], ["No", "No", "Yes", "Yes"]
    with pytest.raises(ValueError, match="No test label, such as 'no'"):
        sl.compare({"LDA": sl.LDA()}, X, y, test=(X, ["no", "no", "yes", "yes"]))
