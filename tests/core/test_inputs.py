"""Bad input gets the same clear error from every estimator that can meet it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError

import statlearn as sl

WITH_FACTORS = [
    sl.LeastSquares(),
    sl.LogisticRegression(),
    sl.AdditiveRegressor(),
    sl.AdditiveClassifier(),
]
NUMERIC = [
    sl.Loess(),
    sl.ThinPlateSpline(),
    sl.KNNRegressor(),
    sl.KNNClassifier(),
    sl.LDA(),
    sl.QDA(),
]
refusing_gaps = pytest.mark.parametrize(
    "estimator", [*WITH_FACTORS, *NUMERIC], ids=repr
)
all_estimators = pytest.mark.parametrize(
    "estimator", [*WITH_FACTORS, *NUMERIC, sl.NaiveBayes()], ids=repr
)


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(40, 2))
    return pd.DataFrame(values, columns=["age", "dose"]), np.arange(40) % 2


@refusing_gaps
@pytest.mark.parametrize(
    ("dose", "message"),
    [
        (
            pd.array([1, None] * 20, dtype="Int64"),
            "'dose' of X has 20 missing values, the first in row 1.*with_preprocessing",
        ),
        ([1.0, np.inf] * 20, "'dose'.*infinite"),
    ],
)
def test_bad_columns_are_named(estimator, table, dose, message):
    X, y = table
    with pytest.raises(ValueError, match=message):
        clone(estimator).fit(X.assign(dose=dose), y)


@pytest.mark.parametrize("estimator", NUMERIC, ids=repr)
@pytest.mark.parametrize("dose", [["low", "high"] * 20, pd.Categorical([1, 2] * 20)])
def test_levels_are_named_where_only_numbers_will_do(estimator, table, dose):
    X, y = table
    with pytest.raises(ValueError, match=r"'dose'.*with_preprocessing"):
        clone(estimator).fit(X.assign(dose=dose), y)


@all_estimators
@pytest.mark.parametrize("names", [["age", "dose"], [0, 1]])
def test_columns_are_taken_by_name(estimator, table, names):
    X, y = table
    X.columns = names
    model = clone(estimator).fit(X, y)
    shuffled = X[names[::-1]].assign(note="ignored")
    np.testing.assert_array_equal(model.predict(shuffled), model.predict(X))
    with pytest.raises(ValueError, match=f"lacks {names[0]!r}"):
        model.predict(X[names[1:]])
    with pytest.raises(ValueError, match="one-dimensional"):
        model.predict([1, 2])


@all_estimators
def test_bad_responses_are_named(estimator, table):
    X, y = table
    with pytest.raises(ValueError, match="40 rows but y has 39"):
        clone(estimator).fit(X, y[1:])
    with pytest.raises(ValueError, match=r"y has .*NaN.* row 3"):
        clone(estimator).fit(X, pd.Series(y, dtype="Int64").mask(np.arange(40) == 3))
    with pytest.raises(ValueError, match="at least one row"):
        clone(estimator).fit(X[:0], y[:0])
    if not is_classifier(estimator):
        with pytest.raises(ValueError, match="use a classifier"):
            clone(estimator).fit(X, np.where(y, "yes", "no"))


@all_estimators
def test_rows_pair_by_position_not_by_index(estimator, table):
    X, y = table
    expected = clone(estimator).fit(X, y).predict(X)
    model = clone(estimator).fit(
        X.set_axis([7] * 40), pd.Series(y, np.arange(40)[::-1])
    )
    np.testing.assert_array_equal(model.predict(X), expected)


@refusing_gaps
def test_masked_entries_are_missing_not_exposed(estimator, table):
    X, y = table
    with pytest.raises(ValueError, match="missing value"):
        clone(estimator).fit(np.ma.masked_greater(X.to_numpy(), 1), y)
    with pytest.raises(ValueError, match="NaN"):
        clone(estimator).fit(X, np.ma.masked_array(y, np.arange(40) == 3))


@pytest.mark.parametrize("classifier", [sl.KNNClassifier, sl.LDA, sl.NaiveBayes])
def test_boolean_labels_in_an_object_column(classifier, table):
    X, y = table
    labels = pd.Series([*(y == 1), None]).dropna()
    assert classifier().fit(X, labels).classes_.tolist() == [False, True]


@pytest.mark.parametrize(
    "labels", [pd.qcut(np.arange(40), 2), pd.Series([1, "a"] * 20)]
)
def test_labels_of_no_one_type_are_named(table, labels):
    with pytest.raises(ValueError, match=r"astype\(str\)"):
        sl.LDA().fit(table[0], labels)


@all_estimators
def test_a_refused_refit_leaves_no_mixture_of_two_fits(estimator, table):
    X, y = table
    model, other = clone(estimator).fit(X, y), X.rename(columns=str.upper) + 5
    with pytest.raises(ValueError, match="39 values"):
        model.fit(other, y[1:])
    with pytest.raises(NotFittedError):
        model.predict(other)


def test_errors_print_labels_plainly(table):
    labels = pd.Series([np.str_("rare"), *[np.str_("common")] * 39], dtype=object)
    with pytest.raises(ValueError, match="lass 'rare'"):
        sl.QDA().fit(table[0], labels)


@pytest.mark.parametrize(
    ("values", "advises_counts", "advises_category"),
    [
        ([0, 0.25, 0.5, 1], True, False),
        ([0.25, 0.75], True, True),
        ([1.5, 2.5, 3.5], False, True),
        (np.arange(40) / 3, False, False),
    ],
)
def test_fractional_labels_get_the_advice_that_applies(
    table, values, advises_counts, advises_category
):
    X, y = table[0], np.resize(values, 40)
    with pytest.raises(ValueError, match="use a regressor") as error:
        sl.LDA().fit(X, y)
    assert ("sample_weight" in str(error.value)) == advises_counts
    assert ("astype('category')" in str(error.value)) == advises_category
    if advises_category:
        assert (
            sl.LDA().fit(X, pd.Series(y).astype("category")).classes_.tolist() == values
        )


def test_the_advice_for_proportions_fits_them():
    x, successes, failures = [0, 1], [1, 6], [3, 2]
    model = sl.LogisticRegression().fit(x + x, [1, 1, 0, 0], successes + failures)
    np.testing.assert_allclose(model.predict_proba(x)[:, 1], [1 / 4, 6 / 8])
