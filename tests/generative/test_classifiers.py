"""What LDA, QDA and naive Bayes have in common."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import statlearn as sl
from tests.estimator_checks import WAIVED
from tests.reference import load_reference

REFERENCE = load_reference("classifiers")
IRIS, SPECIES = load_iris(return_X_y=True)
NAIVE = [sl.NaiveBayes(kind) for kind in ("gaussian", "histogram", "kde", "auto")]
SHRUNK = [sl.LDA(shrinkage=0.2), sl.QDA(shrinkage=0.2)]
MODELS = [sl.LDA(), sl.QDA(), *SHRUNK, *NAIVE]

every_model = pytest.mark.parametrize("model", MODELS, ids=repr)
all_but_plain_qda = pytest.mark.parametrize(
    "model", [sl.LDA(), *SHRUNK, *NAIVE], ids=repr
)
quickly = settings(derandomize=True, max_examples=15, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)


def posteriors(model, X, y, new=None):
    return clone(model).fit(X, y).predict_proba(X if new is None else new)


def assert_probabilities(probabilities):
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-12)


def random_classes(seed):
    """Return three unequal classes with a normal, a skewed and a tied column."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat([0, 1, 2], [60, 30, 15]))
    z = rng.normal(size=(len(y), 3)) + y[:, None]
    return np.column_stack([z[:, 0], np.exp(2 * z[:, 1]), np.round(2 * z[:, 2])]), y


def waivers(model):
    is_plain_qda = isinstance(model, sl.QDA) and not model.shrinkage
    if not is_plain_qda:
        return WAIVED
    singular = [
        "check_sample_weights_shape",
        "check_sample_weights_not_overwritten",
        "check_sample_weight_equivalence_on_dense_data",
    ]
    reason = "In the check's data, a class's covariance has no inverse."
    return WAIVED | dict.fromkeys(singular, reason)


@parametrize_with_checks(
    [sl.LDA(), sl.QDA(), sl.QDA(shrinkage=0.2), *NAIVE], expected_failed_checks=waivers
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "case", REFERENCE["cases"], ids=lambda case: f"{case['data']}: {case['call'][:40]}"
)
def test_posteriors_match_r(case):
    X = pd.DataFrame(REFERENCE["data"][case["data"]])
    y = X.pop("y")
    model = getattr(sl, case["model"])(**dict(case["params"]))
    found = posteriors(model, X, y, X.iloc[case["rows"]])
    assert_allclose(found, case["posterior"], rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    ("model", "threshold", "table"),
    [
        (sl.with_preprocessing(sl.LDA()), 0.5, [[9644, 252], [23, 81]]),
        (sl.with_preprocessing(sl.LDA()), 0.2, [[9432, 138], [235, 195]]),
        (sl.NaiveBayes(alpha=0), 0.5, [[9621, 244], [46, 89]]),
    ],
)
def test_default_confusion_tables(model, threshold, table):
    # From MASS::lda (also ISL, tables 4.4 and 4.5) and e1071::naiveBayes.
    default = sl.datasets.load_default()
    X, y = default[["balance", "student"]], default["default"]
    flagged = posteriors(model, X, y)[:, 1] > threshold
    assert pd.crosstab(flagged, y).to_numpy().tolist() == table


@every_model
@quickly
@given(seed=seeds)
def test_row_order_and_class_names_do_not_matter(model, seed):
    X, y = random_classes(seed)
    order = np.random.default_rng(seed).permutation(len(y))
    renamed = np.array(["z", "a", "m"])[y]
    found = posteriors(model, X[order], renamed[order], X)
    assert_allclose(found[:, [2, 0, 1]], posteriors(model, X, y), atol=1e-9)


@every_model
@quickly
@given(
    seed=seeds,
    powers=st.lists(st.floats(-30, 30), min_size=3, max_size=3),
    offset=st.floats(-1e3, 1e3),
)
def test_units_do_not_matter(model, seed, powers, offset):
    X, y = random_classes(seed)
    converted = (X + offset) * 10.0 ** np.array(powers)
    found = posteriors(model, converted, y)
    assert_allclose(found, posteriors(model, X, y), atol=1e-7)


@every_model
@quickly
@given(
    seed=seeds,
    row=st.lists(
        st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=3
    ),
)
def test_any_finite_row_gets_probabilities(model, seed, row):
    assert_probabilities(posteriors(model, *random_classes(seed), [row]))


@every_model
@quickly
@given(seed=seeds, order=st.sampled_from("CF"))
def test_inputs_are_neither_modified_nor_kept(model, seed, order):
    original, labels = random_classes(seed)
    X, y = original.copy(order=order), labels.copy()
    fitted = clone(model).fit(X, y)
    before = fitted.predict_proba(X)
    assert_array_equal(X, original)
    assert_array_equal(y, labels)
    X[:], y[:] = 0, 0
    assert_array_equal(fitted.predict_proba(original.copy(order=order)), before)


@every_model
@pytest.mark.parametrize("converted", [IRIS / 100, IRIS * [1, 1e6, 1, 1]])
def test_iris_in_other_units(model, converted):
    expected = posteriors(model, IRIS, SPECIES)
    assert_allclose(posteriors(model, converted, SPECIES), expected, atol=1e-10)


@every_model
def test_a_large_offset_costs_no_accuracy(model):
    whole = np.round(10 * IRIS)
    expected = posteriors(model, whole, SPECIES)
    assert_allclose(posteriors(model, whole + 1e9, SPECIES), expected, atol=1e-6)


@every_model
def test_containers_and_layouts_agree_over_many_blocks(model):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=6000)
    X = rng.normal(size=(6000, 16)) + y[:, None] / 4
    expected = posteriors(model, X, y)
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for same in (np.asfortranarray(X), strided, pd.DataFrame(X), X.tolist()):
        assert_allclose(posteriors(model, same, y), expected, atol=1e-10)


@every_model
@pytest.mark.parametrize("constant", [[0.0], [0.1], [1e9], [0.3, 0.1 + 0.2]])
def test_a_constant_column_has_no_effect(model, constant):
    X = np.column_stack([np.resize(constant, 150), IRIS])
    new = np.column_stack([np.full(150, -7e12), IRIS])
    expected = posteriors(model, IRIS, SPECIES)
    assert_allclose(posteriors(model, X, SPECIES, new), expected, atol=1e-10)


@every_model
def test_only_constant_columns_give_the_priors(model):
    found = posteriors(model, np.ones((4, 2)), ["a", "b", "b", "b"], [[1, 5]])
    assert_allclose(found, [[0.25, 0.75]])


@all_but_plain_qda
def test_a_column_that_separates_the_classes_decides(model):
    y = np.arange(60) % 2
    X = np.column_stack([np.random.default_rng(0).normal(size=60), y])
    assert clone(model).fit(X, y).score(X, y) == 1


@all_but_plain_qda
def test_a_class_of_one_row_and_a_column_constant_in_one_class(model):
    X, y = IRIS[:101].copy(), SPECIES[:101]
    X[:50, 0] = 5.0
    found = posteriors(model, X, y)
    assert_probabilities(found)
    assert_array_equal(found.argmax(axis=1)[:100], y[:100])


@every_model
@pytest.mark.parametrize("row", [0, 75])
def test_a_stray_value_in_training(model, row):
    X = IRIS + 50
    X[row, 1] = 1e9
    found = posteriors(model, X, SPECIES)
    assert_probabilities(found)
    assert np.mean(found.argmax(axis=1) == SPECIES) > 0.6


@pytest.mark.parametrize("model", [sl.LDA(), *SHRUNK, *NAIVE[:2]], ids=repr)
def test_five_thousand_columns(model):
    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(60, 5000)) + y[:, None]
    found = posteriors(model, X[:40], y[:40], X[40:])
    assert_probabilities(found)
    assert np.mean(found.argmax(axis=1) == y[40:]) > 0.9


@pytest.mark.parametrize("model", [*SHRUNK, *NAIVE, sl.LDA()], ids=repr)
@settings(quickly, max_examples=40)
@given(
    rows=st.lists(
        st.tuples(*[st.sampled_from([0, 0.3, 0.1 + 0.2, 1, 50, -1e9])] * 2),
        min_size=4,
        max_size=12,
    )
)
def test_tiny_tables_of_ties_and_strays_get_probabilities(model, rows):
    assert_probabilities(posteriors(model, rows, np.arange(len(rows)) % 3))


@every_model
def test_priors_reweight_the_posteriors(model):
    X, y = IRIS[30:], np.array(["c", "a", "b"])[SPECIES[30:]]
    expected = posteriors(model, X, y) / [50, 50, 20] * [0.2, 0.7, 0.1]
    expected /= expected.sum(axis=1, keepdims=True)
    by_label = {"c": 0.1, "a": 0.2, "b": 0.7}
    for priors in ([0.2, 0.7, 0.1], by_label, pd.Series(by_label)):
        found = posteriors(clone(model).set_params(priors=priors), X, y)
        assert_allclose(found, expected, atol=1e-12)


def test_priors_may_be_zero_or_name_a_class_that_a_fold_lacks():
    model = sl.LDA(priors={0: 0.1, 1: 0.3, 2: 0.0, 3: 0.6}).fit(IRIS, SPECIES)
    assert_allclose(model.priors_, [0.25, 0.75, 0])
    assert not model.predict_proba(IRIS)[:, 2].any()


@pytest.mark.parametrize(
    "priors",
    [[0.5, 0.5], [1, 1, 1], [-1, 1, 1], [np.nan, 0.5, 0.5], "equal", 1, {0: 1}],
)
def test_bad_priors_are_explained(priors):
    with pytest.raises(ValueError, match=r"priors .* \[0, 1, 2\]"):
        sl.LDA(priors=priors).fit(IRIS, SPECIES)


def test_a_tie_goes_to_the_larger_class_whatever_it_is_called():
    for y in (["a", "b", "b"], ["b", "a", "a"]):
        model = sl.NaiveBayes(priors=[0.5, 0.5]).fit([[1], [1], [1]], y)
        assert model.predict([[1]]) == y[1]


def test_log_probabilities_outlast_underflow():
    model = sl.LDA().fit([[-1], [0], [1], [99], [100], [101]], [0, 0, 0, 1, 1, 1])
    assert_allclose(model.predict_log_proba([[0]]), [[0, -5000]])


@every_model
def test_nonsense_is_named(model):
    X = pd.DataFrame(IRIS, columns=list("abcd"))
    with pytest.raises(ValueError, match="one class, 'yes'"):
        clone(model).fit(X, ["yes"] * 150)
    with pytest.raises(ValueError, match="150 rows but y has 149"):
        clone(model).fit(X, SPECIES[1:])
    with pytest.raises(ValueError, match="at least one row"):
        clone(model).fit(X[:0], [])
    with pytest.raises(ValueError, match=r"'c' .* infinite"):
        clone(model).fit(X.assign(c=np.inf), SPECIES)
    with pytest.raises(ValueError, match="lacks 'c'"):
        posteriors(model, X, SPECIES, X[list("bad")])
    with pytest.raises(ValueError, match="limit is 10,000"):
        clone(model).fit(np.zeros((10_001, 1)), np.arange(10_001))


@pytest.mark.parametrize("model", [*MODELS, sl.with_preprocessing(sl.LDA())])
@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_values_that_cannot_be_squared_are_refused(model, factor):
    with pytest.raises(ValueError, match=r"'x2' .* Rescale"):
        clone(model).fit(IRIS * [1, 1, factor, 1], SPECIES)


@every_model
def test_grid_search_and_pickle_keep_text_labels(model):
    y = np.array(["setosa", "versicolor", "virginica"])[SPECIES]
    search = GridSearchCV(model, {"priors": [None, [0.2, 0.4, 0.4]]}, cv=2).fit(IRIS, y)
    assert np.mean(pickle.loads(pickle.dumps(search)).predict(IRIS) == y) > 0.9


@pytest.mark.parametrize("model", [*MODELS, sl.with_preprocessing(sl.LDA())], ids=repr)
def test_a_refused_fit_leaves_no_fitted_model(model):
    model = clone(model).fit(IRIS, SPECIES)
    with pytest.raises(ValueError, match="too large"):
        model.fit(IRIS * 1e200, 2 - SPECIES)
    with pytest.raises(NotFittedError):
        model.predict(IRIS)
