"""Two pandas inputs with the same index labels in different orders are refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.linear_model import Ridge

import statlearn as sl
from statlearn._core.inputs import check_row_alignment

UNIQUE_INDEXES = {
    "range": pd.RangeIndex(4),
    "text": pd.Index(list("dbca")),
    "mixed": pd.Index([1, "a", 2.5, (1, 2)]),
    "missing": pd.Index([1.0, np.nan, 3.0, 4.0]),
    "boolean": pd.Index([True, False]),
    "dates": pd.date_range("2020-01-01", periods=4, tz="Asia/Tokyo"),
    "categories": pd.CategoricalIndex(list("abcd")),
    "multi": pd.MultiIndex.from_product([["a", "b"], [1, 2]]),
    "multi_missing": pd.MultiIndex.from_product([["a", "b"], [1, np.nan]]),
}


@pytest.mark.parametrize("index", UNIQUE_INDEXES.values(), ids=UNIQUE_INDEXES)
def test_reordered_labels_are_refused_and_the_advice_works(index):
    y = pd.Series(np.arange(len(index)), index)
    X = y.to_frame("x").iloc[::-1]
    with pytest.raises(
        ValueError, match=r"y\.reindex\(X\.index\).*y\.set_axis\(X\.index\)"
    ):
        check_row_alignment(X=X, y=y)
    check_row_alignment(X=X, y=y.reindex(X.index))
    check_row_alignment(X=X, y=y.set_axis(X.index))
    assert y.reindex(X.index).tolist() == X["x"].tolist()


def test_repeated_labels_get_no_advice_to_reindex():
    y = pd.Series([1, 2, 3, 4], [0, 1, 0, 1])
    with pytest.raises(ValueError, match=r"position 1.*labels repeat") as error:
        check_row_alignment(X=y.sort_index().to_frame(), y=y)
    assert "reindex" not in str(error.value)


@pytest.mark.parametrize(
    "labels", [[0, 1, 1], [1, 0, 0], [2, 1, 0], [1, 0], list("abc"), [0.0, 1.0, 1.0]]
)
def test_identical_or_different_labels_pair_by_position(labels):
    X = pd.DataFrame({"x": [1, 2, 3]}, [0, 1, 1])
    assert check_row_alignment(X=X, y=pd.Series(0, labels), groups=None) is None


def test_every_pair_of_inputs_is_compared():
    y = pd.Series([1, 2, 3])
    with pytest.raises(ValueError, match="y and sample_weight have the same"):
        check_row_alignment(X=np.eye(3), y=y, sample_weight=y[::-1])


POPULATION = sl.populations.two_class_mixture()
MISALIGNED = "same index labels in different orders"


@pytest.fixture
def sample():
    X, y = POPULATION.sample(40, random_state=0)
    return X, y, y.sort_values()


@pytest.mark.parametrize(
    "model",
    [
        *(sl.LDA(), sl.QDA(), sl.NaiveBayes(), sl.KNNClassifier(), sl.KNNRegressor()),
        sl.with_preprocessing(Ridge()),
        POPULATION.bayes_classifier(),
    ],
    ids=lambda model: type(model).__name__,
)
def test_fit_and_score_refuse_misaligned_rows(model, sample):
    X, y, _ = sample
    y = y if is_classifier(model) else X.sum(axis=1)
    fitted = clone(model).fit(X, y)
    for method in (clone(model).fit, fitted.score):
        with pytest.raises(ValueError, match=f"X and y have the {MISALIGNED}"):
            method(X, y[::-1])
    with pytest.raises(ValueError, match=f"sample_weight have the {MISALIGNED}"):
        fitted.score(X, y, sample_weight=pd.Series(1, y.index[::-1]))


@pytest.mark.parametrize(
    "model", [sl.LDA(), sl.QDA(), sl.NaiveBayes(), sl.with_preprocessing(sl.LDA())]
)
def test_fit_refuses_misaligned_weights(model, sample):
    X, y, sorted_y = sample
    with pytest.raises(ValueError, match=f"sample_weight have the {MISALIGNED}"):
        clone(model).fit(X, y, sample_weight=pd.Series(1, sorted_y.index))


def test_plots_refuse_misaligned_rows(sample):
    X, y, sorted_y = sample
    lda, knn = sl.LDA().fit(X, y), sl.KNNClassifier().fit(X, y)
    x, response = X.iloc[:, :1], X.sum(axis=1)
    plane = sl.KNNRegressor().fit(X, response)
    for draw in (
        lambda: sl.plots.fit(None, x, response[::-1]),
        lambda: sl.plots.surface(plane, X, response[::-1]),
        lambda: sl.plots.rotatable_surface(plane, X, response[::-1]),
        lambda: sl.plots.ellipses(lda, X, sorted_y),
        lambda: sl.plots.discriminants(lda, X, sorted_y),
        lambda: sl.plots.decision_regions(lda, X, sorted_y),
        lambda: sl.plots.neighborhood(knn, X, sorted_y, [0, 0]),
    ):
        with pytest.raises(ValueError, match=MISALIGNED):
            draw()
