"""Scorers, out-of-fold predictions and reported failures, against scikit-learn's tools."""

import pickle
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.calibration import CalibrationDisplay
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_predict,
    cross_validate,
)
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import statlearn as sl
from statlearn.assessment import FitError, _evaluation

X, y = sl.populations.two_class_mixture().sample(120, random_state=0)
X.index += 500
POSITIVE = max(y)
FOLDS = StratifiedKFold(4, shuffle=True, random_state=1)
MODELS = {
    "LDA": sl.LDA(),
    "KNN": sl.with_preprocessing(sl.KNNClassifier(9)),
    "logistic": LogisticRegression(),
    "SVC": SVC(),
}


def compute_knn_curve(values=(1, 9, 30), **options):
    return sl.flexibility_curve(
        sl.KNNClassifier(), X, y, param="n_neighbors", values=values, **options
    )


def test_scores_equal_cross_validate():
    scoring = {
        "roc_auc": "roc_auc",
        "f1_macro": "f1_macro",
        "precision": metrics.make_scorer(metrics.precision_score, pos_label=POSITIVE),
        "own": lambda model, X, y: model.score(X[:9], y[:9]),
    }
    result = sl.compare(MODELS, X, y, cv=FOLDS, scoring=scoring)
    for name, model in MODELS.items():
        expected = cross_validate(model, X, y, cv=FOLDS, scoring=scoring)
        for scorer in scoring:
            assert_allclose(
                result.split_scores[scorer][name], expected[f"test_{scorer}"]
            )
            assert result.table.loc[name, scorer] == pytest.approx(
                expected[f"test_{scorer}"].mean()
            )
    table = result.table
    assert table["roc_auc"].is_monotonic_decreasing
    assert table.loc["baseline", "roc_auc"] == 0.5
    assert_allclose(table["difference"], table["roc_auc"] - table["roc_auc"].max())
    assert_allclose(
        table["roc_auc_se"], result.split_scores["roc_auc"].sem()[table.index]
    )


@pytest.mark.parametrize(
    "scoring", ["roc_auc", "neg_log_loss", lambda m, X, y: -m.n_neighbors]
)
def test_a_curve_scores_each_value_as_a_refit_would(scoring):
    curve = compute_knn_curve(cv=FOLDS, scoring=scoring)
    for k in curve.values:
        expected = cross_validate(sl.KNNClassifier(k), X, y, cv=FOLDS, scoring=scoring)
        assert_allclose(curve.split_scores[curve.measure][k], expected["test_score"])
    assert curve.best == curve.table[curve.measure].idxmax()
    assert curve.estimator().get_params() == {"n_neighbors": curve.best}
    assert curve.estimator(7).n_neighbors == 7
    assert not hasattr(curve.estimator(), "classes_")


def test_leave_one_out_pools_its_predictions_for_auc():
    table = sl.compare({"LDA": sl.LDA()}, X, y, cv="loo", scoring="roc_auc").table
    p = cross_val_predict(sl.LDA(), X, y, cv=LeaveOneOut(), method="predict_proba")
    assert_allclose(table["roc_auc"], [metrics.roc_auc_score(y, p[:, 1]), 0.5])
    assert table.loc["LDA", "roc_auc_se"] > 0


def test_tables_and_axes_name_the_measure():
    assert compute_knn_curve(loss="brier").table.columns.name == "Brier score"
    curve = compute_knn_curve(scoring="roc_auc")
    ax = curve.plot()
    assert ax.get_ylabel() == "roc_auc"
    assert [text.get_text() for text in ax.texts] == [f"n_neighbors = {curve.best}"]
    assert "roc_auc" in sl.compare(MODELS, X, y, scoring="roc_auc").plot().get_xlabel()
    plt.close("all")


@pytest.mark.parametrize("cv", [FOLDS, LeaveOneOut()])
def test_predictions_equal_cross_val_predict_and_can_be_drawn(cv):
    result = pickle.loads(pickle.dumps(compute_knn_curve(cv=cv)))
    rows = result.predictions.loc[9]
    assert rows.index.equals(X.index)
    assert_array_equal(rows["observed"], y)
    assert_array_equal(
        rows["predicted"], cross_val_predict(sl.KNNClassifier(9), X, y, cv=cv)
    )
    p = cross_val_predict(sl.KNNClassifier(9), X, y, cv=cv, method="predict_proba")
    assert_allclose(rows.filter(like="probability"), p)
    calibration = partial(
        CalibrationDisplay.from_predictions, n_bins=5, strategy="uniform"
    )
    for display in metrics.RocCurveDisplay.from_predictions, calibration:
        display(rows["observed"], rows[f"probability_{POSITIVE}"], pos_label=POSITIVE)
    metrics.ConfusionMatrixDisplay.from_predictions(rows["observed"], rows["predicted"])
    plt.close("all")


def test_predictions_of_regressors_and_of_any_values():
    curve = sl.flexibility_curve(
        sl.SmoothingSpline(),
        X.iloc[:, 0],
        X.iloc[:, 1],
        param="df",
        values=[None, 3],
        cv=KFold(3),
    )
    expected = cross_val_predict(
        sl.SmoothingSpline(3), X.iloc[:, 0], X.iloc[:, 1], cv=KFold(3)
    )
    assert_allclose(curve.predictions.loc[3, "predicted"], expected)
    assert (
        curve.predictions.loc[3, "split"].tolist() == np.repeat([0, 1, 2], 40).tolist()
    )


def test_too_many_predictions_are_not_kept(monkeypatch):
    monkeypatch.setattr(_evaluation, "MAX_STORED_PREDICTIONS", 1000)
    with pytest.raises(ValueError, match=r"not kept.*fewer"):
        _ = compute_knn_curve().predictions


@pytest.mark.parametrize("options", [{}, {"cv": "loo"}, {"test": (X, y)}])
def test_a_failure_can_be_reported(options):
    curve = compute_knn_curve([1, 999, 9], errors="report", **options)
    expected = compute_knn_curve([1, 9], **options)
    assert_allclose(curve.table.drop(index=999, columns="failure"), expected.table)
    assert curve.table.drop(columns="failure").loc[999].isna().all()
    assert "more than the training rows" in curve.table.loc[999, "failure"]
    assert (curve.best, curve.simplest()) == (expected.best, expected.simplest())
    assert curve.predictions.equals(expected.predictions)

    result = sl.compare(
        {"bad": sl.KNNClassifier(999), "LDA": sl.LDA()},
        X,
        y,
        errors="report",
        **options,
    )
    assert result.table.index.tolist() == ["LDA", "baseline", "bad"]
    assert curve.plot().has_data() and result.plot().has_data()
    plt.close("all")
    with pytest.raises(FitError, match="Every candidate failed"):
        compute_knn_curve([999], errors="report", **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scoring": "auc"}, "no scorer 'auc'.*roc_auc"),
        ({"scoring": "neg_log_loss"}, "SVC failed.*needs probabilities"),
        (
            {"scoring": "roc_auc", "cv": KFold(3)},
            r"SVC failed on fold 1.*only \[False\]",
        ),
        ({"scoring": metrics.f1_score}, "make_scorer"),
        ({"errors": "ignore"}, "errors must be"),
    ],
)
def test_invalid_input_raises_a_specific_error(options, message):
    X, species = load_iris(return_X_y=True)
    with pytest.raises(ValueError, match=message):
        sl.compare(
            {"SVC": SVC()}, X, species == 1 if "cv" in options else species, **options
        )


def test_a_regression_scorer():
    auto, cv = sl.datasets.load_auto(), KFold(5, shuffle=True, random_state=0)
    X, y = auto[["weight", "year"]], auto["mpg"]
    curve = sl.flexibility_curve(
        Ridge(), X, y, param="alpha", values=[1, 1e4], scoring="r2"
    )
    assert_allclose(
        curve.split_scores["r2"][1], cross_validate(Ridge(), X, y, cv=cv)["test_score"]
    )
    assert curve.table.loc[1, "train_r2"] == pytest.approx(
        Ridge().fit(X, y).score(X, y)
    )


def test_a_score_that_a_constant_lacks_leaves_only_the_baseline_out():
    scoring = metrics.make_scorer(lambda y, p: np.corrcoef(y, p - p[0])[0, 1])
    a, b = X.iloc[:, 0], X.sum(axis=1)
    table = sl.compare({"line": sl.LeastSquares()}, a, b, scoring=scoring).table
    assert table["score"].isna().to_dict() == {"line": False, "baseline": True}
    with pytest.raises(FitError, match=r"mean failed.*score is not defined"):
        sl.compare(
            {"mean": sl.LeastSquares(0)}, a, b, scoring={"score": lambda *_: np.nan}
        )


def test_text_labels_need_a_positive_class():
    with pytest.raises(FitError, match=f"Pass y == '{POSITIVE}'"):
        compute_knn_curve(scoring="f1")
    assert sl.compare(MODELS, X, y == POSITIVE, scoring={"f1"}).measure == "f1"


def test_none_is_a_value_where_it_was_one():
    curve = sl.flexibility_curve(
        DecisionTreeClassifier(), X, y, param="max_depth", values=[2, None]
    )
    assert curve.estimator(None).max_depth is None


COUNTS = np.random.default_rng(0).poisson(np.exp(X.iloc[:, 0] / 3))


@pytest.mark.parametrize(
    "metric",
    [
        metrics.mean_poisson_deviance,
        partial(metrics.mean_tweedie_deviance, power=1.5),
        metrics.mean_squared_log_error,
        metrics.mean_absolute_percentage_error,
        metrics.median_absolute_error,
        metrics.max_error,
        partial(metrics.mean_pinball_loss, alpha=0.9),
        lambda y, p: metrics.mean_poisson_deviance(y, p),
    ],
)
def test_scikit_learns_metrics_are_losses_for_counts_with_zeros(metric):
    assert COUNTS.min() == 0
    model, cv = PoissonRegressor(), KFold(3)
    result = sl.compare({"GLM": model}, X, COUNTS, cv=cv, loss=metric)
    expected = cross_validate(
        model, X, COUNTS, cv=cv, scoring=metrics.make_scorer(metric)
    )
    assert_allclose(result.split_errors["GLM"], expected["test_score"])


def test_a_score_is_refused_as_a_loss_though_it_fails_on_the_truth():
    def compute_d2(y, prediction):
        return metrics.d2_tweedie_score(y, prediction, power=1)

    with pytest.raises(ValueError, match="lower for better"):
        sl.compare({"GLM": PoissonRegressor()}, X, COUNTS, loss=compute_d2)


def test_check_scoring_calls_each_models_score():
    models, cv = {"ridge": Ridge(), "GLM": PoissonRegressor()}, KFold(3)
    result = sl.compare(
        models, X, COUNTS, cv=cv, scoring=metrics.check_scoring(Ridge())
    )
    for name, model in models.items():
        expected = cross_validate(model, X, COUNTS, cv=cv)["test_score"]
        assert_allclose(result.split_scores["score"][name], expected)


@pytest.mark.parametrize(
    ("model", "response", "metric"),
    [
        (Ridge(), COUNTS, metrics.r2_score),
        (sl.LeastSquares(), COUNTS, metrics.r2_score),
        (sl.with_preprocessing(sl.KNNClassifier()), y, metrics.accuracy_score),
    ],
)
def test_leave_one_out_applies_score_to_the_pooled_predictions(model, response, metric):
    rows, response = X[:30], response[:30]
    scoring = {
        "check": metrics.check_scoring(model),
        "own": lambda model, X, y: model.score(X.to_numpy(), y),
    }
    table = sl.compare(
        {"model": model}, rows, response, cv="loo", scoring=scoring
    ).table
    expected = metric(
        response, cross_val_predict(model, rows, response, cv=LeaveOneOut())
    )
    assert_allclose(table.loc["model", list(scoring)], expected)


@pytest.mark.parametrize(
    "scorer", [lambda m, X, y: m.df_, lambda m, X, y: m.predict(X + 1).mean()]
)
def test_leave_one_out_refuses_a_scorer_that_needs_the_fitted_model(scorer):
    options = {"param": "degree", "values": [1], "scoring": scorer}
    with pytest.raises(FitError, match=r"pooled predictions.*cv=10"):
        sl.flexibility_curve(sl.LeastSquares(), X, COUNTS, cv="loo", **options)
    curve = sl.flexibility_curve(sl.LeastSquares(), X, COUNTS, cv=10, **options)
    assert np.isfinite(curve.table).all(axis=None)


def test_a_failure_can_be_reported_without_the_training_error():
    table = compute_knn_curve([1, 999], errors="report", train_error=False).table
    assert table["df"].isna().tolist() == [False, True]
    assert table.loc[1, "df"] == len(X)


def test_the_baseline_lacks_a_score_that_inspects_the_model():
    scoring = {"slope": lambda model, X, y: model.coef_[0]}
    table = sl.compare({"ridge": Ridge()}, X, COUNTS, scoring=scoring).table
    assert table["slope"].isna().to_dict() == {"ridge": False, "baseline": True}
    assert np.isfinite(table["test_error"]).all()
