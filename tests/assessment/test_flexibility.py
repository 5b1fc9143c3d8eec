import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import sparse
from sklearn import metrics
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import (
    KFold,
    RepeatedKFold,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import statlearn as sl
from statlearn.assessment import FitError

AUTO = sl.datasets.load_auto()
POWER, MPG = AUTO[["horsepower"]], AUTO["mpg"]
# R: mean((resid(m) / (1 - hatvalues(m)))^2) for m = lm(mpg ~ poly(horsepower, k))
LEAVE_ONE_OUT_ERRORS = [24.2315, 19.2482]


def compute_degree_curve(X=POWER, y=MPG, values=(1, 2), **options):
    return sl.flexibility_curve(
        sl.LeastSquares(), X, y, param="degree", values=values, **options
    )


def test_leave_one_out_on_auto_matches_r():
    table = compute_degree_curve(cv="loo").table
    assert_allclose(table["test_error"], LEAVE_ONE_OUT_ERRORS, atol=5e-5)
    assert list(table) == ["train_error", "test_error", "test_error_se", "df"]
    assert_allclose(table["df"], [2, 3])


def test_standard_error_is_the_spread_of_the_folds():
    curve = compute_degree_curve(cv=8)
    assert_allclose(curve.table["test_error_se"], curve.split_errors.sem())


def test_repeating_the_folds_does_not_shrink_the_standard_error():
    curve = compute_degree_curve(cv=RepeatedKFold(n_splits=5, n_repeats=6))
    assert_allclose(curve.table["test_error_se"], curve.split_errors.std() / np.sqrt(5))


def test_a_test_set_is_scored_row_by_row():
    train, test = np.arange(0, 392, 2), np.arange(1, 392, 2)
    x, y = POWER.to_numpy(float), MPG.to_numpy()
    losses = (
        y[test] - np.polyval(np.polyfit(x[train, 0], y[train], 2), x[test, 0])
    ) ** 2
    expected = [losses.mean(), losses.std(ddof=1) / np.sqrt(len(test))]
    for curve in (
        compute_degree_curve(x[train], y[train], test=(x[test], y[test])),
        compute_degree_curve(x, y, cv=[(train, test)]),
    ):
        assert_allclose(curve.table.loc[2, ["test_error", "test_error_se"]], expected)


def test_a_loss_may_return_one_number_or_one_a_row():
    cv = ShuffleSplit(1, test_size=0.5)
    by_row = compute_degree_curve(cv=cv, loss=lambda y, prediction: abs(y - prediction))
    overall = compute_degree_curve(cv=cv, loss=metrics.mean_absolute_error)
    assert overall.loss == "mean absolute error"
    assert_allclose(overall.table["test_error"], by_row.table["test_error"])
    # A jackknife over 20 groups is itself uncertain by 16%.
    ratio = overall.table["test_error_se"] / by_row.table["test_error_se"]
    assert_allclose(ratio, 1, atol=0.48)


def test_leave_one_out_pools_the_rows_for_a_loss_such_as_rmse():
    table = compute_degree_curve(cv="loo", loss=metrics.root_mean_squared_error).table
    assert_allclose(table["test_error"] ** 2, LEAVE_ONE_OUT_ERRORS, atol=5e-5)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("loss", [None, "log", "brier"])
def test_classification_losses(n_classes, loss):
    X, y = load_iris(return_X_y=True)
    X, y = X[y >= 3 - n_classes], np.array(["z", "m", "a"])[y[y >= 3 - n_classes]]

    def compute_loss(model, X, y):
        if loss is None:
            return 1 - model.score(X, y)
        p = model.predict_proba(X)
        if loss == "log":
            return metrics.log_loss(y, p)
        if n_classes == 2:
            return metrics.brier_score_loss(y == model.classes_[1], p[:, 1])
        return ((p - (y[:, None] == model.classes_)) ** 2).sum() / len(y)

    model = GaussianNB(var_smoothing=0.1)
    curve = sl.flexibility_curve(
        model, X, y, param="var_smoothing", values=[0.1], loss=loss
    )
    cv = StratifiedKFold(5, shuffle=True, random_state=0)
    expected = cross_val_score(model, X, y, cv=cv, scoring=compute_loss)
    assert_allclose(curve.split_errors[0.1], expected)


@pytest.mark.parametrize("cv", [5, "loo"])
def test_a_class_missing_from_a_fold_has_probability_zero(cv):
    X = np.r_[np.zeros(10), np.ones(9), 5][:, None]
    y = ["b"] * 10 + ["c"] * 9 + ["a"]
    curve = sl.flexibility_curve(
        sl.KNNClassifier(), X, y, param="n_neighbors", values=[1], loss="brier", cv=cv
    )
    # Only the lone "a" is missed, with certainty, at a cost of 2.
    assert curve.table.loc[1, "test_error"] == pytest.approx(2 / 20)


@pytest.mark.parametrize("cv", [4, "loo"])
@pytest.mark.parametrize("model", [sl.KNNRegressor(), sl.KNNClassifier()])
def test_groups_stay_on_one_side_of_a_split(model, cv):
    # Each patient has three identical rows, and the opposite y to those on either side.
    patient = np.repeat(np.arange(24), 3)
    X, y = patient[:, None] ** 2, patient % 2
    options = {"param": "n_neighbors", "values": [1], "cv": cv}
    leaky = sl.flexibility_curve(model, X, y, **options)
    grouped = sl.flexibility_curve(model, X, y, groups=patient.astype(str), **options)
    assert leaky.table.loc[1, "test_error"] < 0.2
    assert grouped.table.loc[1, "test_error"] > 0.6
    assert len(grouped.split_errors) == (24 if cv == "loo" else 4)


def test_sorted_rows_lead_to_the_same_conclusion():
    X, y = sl.populations.wiggly().sample(300, 0)
    order = np.argsort(X.iloc[:, 0].to_numpy())
    options = {"param": "n_neighbors", "values": [1, 10, 200]}
    shuffled = sl.flexibility_curve(sl.KNNRegressor(), X, y, **options)
    in_order = sl.flexibility_curve(
        sl.KNNRegressor(), X.iloc[order], y.iloc[order], **options
    )
    assert in_order.best == shuffled.best == 10
    assert_allclose(
        in_order.table["test_error"], shuffled.table["test_error"], rtol=0.25
    )


def test_sparse_matrices_lists_of_text_and_kernels_pass_through():
    X, y = StandardScaler().fit_transform(AUTO[["weight", "year"]]), MPG
    options = {"param": "alpha", "values": [1, 100]}
    dense = sl.flexibility_curve(KernelRidge(), X, y, **options).table
    for model, data in [
        (KernelRidge(), sparse.coo_array(X)),
        (KernelRidge(), X.tolist()),
        (KernelRidge(kernel="precomputed"), X @ X.T),
    ]:
        assert_frame_equal(sl.flexibility_curve(model, data, y, **options).table, dense)

    model = make_pipeline(CountVectorizer(), MultinomialNB())
    texts, labels = ["good film", "bad film"] * 10, ["yes", "no"] * 10
    curve = sl.flexibility_curve(model, texts, labels, **options)
    assert_allclose(curve.table["test_error"], 0)


def test_df_is_reported_wherever_the_model_knows_it():
    model = make_pipeline(StandardScaler(), sl.Loess())
    curve = sl.flexibility_curve(
        model, POWER, MPG, param="span", values=[0.9, 0.4], train_error=False
    )
    expected = [sl.Loess(span).fit(POWER, MPG).df_ for span in (0.9, 0.4)]
    assert_allclose(curve.table["df"], expected)
    assert "train_error" not in curve.table


def test_best_and_simplest():
    curve = compute_degree_curve(values=np.array([7, 1, 2, 5]), cv="loo")
    assert list(curve.table.index) == [7, 1, 2, 5]
    assert (curve.best, curve.simplest(), curve.simplest("higher")) == (7, 2, 7)


def test_one_test_row_has_no_standard_error():
    curve = compute_degree_curve(test=(POWER[:1], MPG[:1]))
    assert curve.table["test_error_se"].isna().all()
    assert curve.simplest() == curve.best


def test_none_among_the_values():
    X = np.repeat(np.arange(8), 10)[:, None]
    curve = sl.flexibility_curve(
        DecisionTreeRegressor(), X, X[:, 0], param="max_depth", values=[None, 1, 3]
    )
    assert list(curve.table.index) == [None, 1, 3]
    assert (curve.best, curve.simplest("lower")) == (None, 3)
    with pytest.raises(ValueError, match="simpler='lower'"):
        curve.simplest()


def test_values_without_an_order_cannot_be_simpler():
    curve = sl.flexibility_curve(
        Ridge(), POWER, MPG, param="solver", values=["svd", "cholesky"]
    )
    with pytest.raises(ValueError, match="solver are not numbers"):
        curve.simplest("lower")


def test_results_print_pickle_and_are_frozen():
    curve = compute_degree_curve()
    assert repr(curve).startswith("LeastSquares: mean squared error against degree")
    assert "<table" in curve._repr_html_()
    assert_frame_equal(pickle.loads(pickle.dumps(curve)).table, curve.table)
    with pytest.raises(dataclasses.FrozenInstanceError):
        curve.param = "other"


class FailingModel(RegressorMixin, BaseEstimator):
    """At size 2, fails whenever it is given the first row."""

    def __init__(self, size=1, silently=False):
        self.size, self.silently = size, silently

    def fit(self, X, y):
        self.prediction_ = np.nan if self.size == 2 and X.min() == 0 else 0.0
        if np.isnan(self.prediction_) and not self.silently:
            raise ZeroDivisionError("too big")
        return self

    def predict(self, X):
        return np.full(len(X), self.prediction_)


@pytest.mark.parametrize("silently", [False, True])
def test_a_failed_fold_names_the_model_the_value_and_the_fold(silently):
    X, y = np.arange(20)[:, None], np.arange(20)
    with pytest.raises(
        FitError, match="FailingModel with size=2 failed on fold 2 of 5"
    ):
        sl.flexibility_curve(
            FailingModel(silently=silently),
            X,
            y,
            param="size",
            values=[1, 2],
            cv=KFold(5),
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"param": "k"}, "no parameter 'k'. Choose from: n_neighbors"),
        ({"param": ["n_neighbors"]}, "name of one parameter.*pass compare a dict"),
        ({"values": []}, "values is empty"),
        ({"values": 3}, r"list, such as \[3\]"),
        ({"values": [1, 350]}, "n_neighbors=350 failed on fold 1.*at most 313"),
        ({"values": [0, 3]}, "whole number of at least 1; got 0"),
        ({"values": range(10**12)}, "at most 100,000"),
        ({"cv": 1}, "cv must be a whole number from 2 to 392"),
        ({"cv": "five"}, "'loo'"),
        ({"cv": [([0, 1], [])]}, "training and test rows"),
        ({"groups": [0, 1]}, "each of the 392 rows"),
        ({"groups": AUTO["origin"]}, "With 3 groups"),
        ({"groups": AUTO["year"], "test": (POWER, MPG)}, "drop one"),
        ({"groups": AUTO["year"], "cv": KFold(3)}, "both sides of a split"),
        ({"cv": RepeatedKFold(n_repeats=10**6)}, "Use fewer splits"),
        ({"random_state": "a"}, "random_state must be"),
        ({"loss": metrics.get_scorer("r2")}, "lower for better"),
        ({"loss": metrics.matthews_corrcoef}, "lower for better"),
        ({"loss": metrics.log_loss}, "use loss='log'"),
        ({"test": POWER}, "must be a pair"),
        ({"test": (POWER, MPG[:5])}, "In test: X has 392 rows but y has 5"),
        ({"loss": "mse"}, "loss must be"),
        ({"loss": "log"}, "use a classifier"),
        ({"loss": metrics.r2_score}, "lower for better"),
        ({"loss": lambda y, p: np.nan}, "one finite number"),
        ({"y": MPG.where(MPG < 46)}, "y has 1 NaN"),
        ({"y": AUTO["name"]}, "use a classifier"),
        ({"y": AUTO[["mpg", "year"]]}, "one value a row"),
        ({"X": POWER[:0]}, "at least one row"),
        ({"X": AUTO[["name"]]}, "'name'.*with_preprocessing"),
        ({"estimator": sl.KNNRegressor}, "instance"),
        ({"estimator": StandardScaler()}, "no predict method"),
        (
            {"X": np.zeros((10**5, 1)), "y": np.zeros(10**5), "values": [1] * 2000},
            "limit",
        ),
    ],
)
def test_invalid_input_raises_a_specific_error(options, message):
    call = {"estimator": sl.KNNRegressor(), "X": POWER, "y": MPG}
    call |= {"param": "n_neighbors", "values": [1]}
    with pytest.raises((ValueError, TypeError), match=message):
        sl.flexibility_curve(**call | options)


def test_probability_losses_need_probabilities():
    X, y = load_iris(return_X_y=True)
    with pytest.raises(ValueError, match=r"SVC.*predict_proba"):
        sl.flexibility_curve(SVC(), X, y, param="C", values=[1], loss="log")


def test_test_labels_of_another_type_are_refused():
    X, y = load_iris(return_X_y=True)
    with pytest.raises(ValueError, match="all text or all numbers"):
        sl.compare({"LDA": sl.LDA()}, X, y, test=(X, pd.Series(y).astype(str)))
