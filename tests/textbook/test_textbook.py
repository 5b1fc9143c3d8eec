"""Each equation against an independent library, and each estimator against its equation."""

import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from scipy.interpolate import RBFInterpolator, make_smoothing_spline
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit
from sklearn.tree import DecisionTreeRegressor

import statlearn as sl
from statlearn import textbook

rng = np.random.default_rng(0)
X, NEW = rng.random((40, 2)), rng.random((7, 2))
x, B = X[:, 0], np.column_stack([np.ones(40), X])
y = np.sin(5 * x) + X[:, 1] + rng.normal(0, 0.2, 40)
LABELS = np.array(["c", "a", "b"])[np.digitize(y + rng.normal(0, 0.3, 40), [0.2, 1])]


def test_imports_nothing_but_numpy():
    code = """if True:
        import sys, numpy, numpy.typing
        before = set(sys.modules)
        import statlearn.textbook
        new = {name.partition(".")[0] for name in set(sys.modules) - before}
        print(*new - sys.stdlib_module_names - {"numpy"})"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "statlearn"
    ]


def test_least_squares():
    expected, model = sm.OLS(y, B).fit(), sl.LeastSquares().fit(X, y)
    found = np.column_stack(
        [textbook.least_squares(B, y), textbook.standard_errors(B, y)]
    )
    assert_allclose(found, np.column_stack([expected.params, expected.bse]))
    assert_allclose(model.coefficients()[["estimate", "se"]], found)
    assert_allclose(textbook.leverage(B), expected.get_influence().hat_matrix_diag)
    assert_allclose(
        (model.predict_interval(X)["se"] / model.sigma_) ** 2, textbook.leverage(B)
    )


def test_ridge_logistic_regression_and_a_split():
    assert_allclose(textbook.ridge(X, y, 3), Ridge(3).fit(X, y).coef_)
    is_a = 1.0 * (LABELS == "a")
    assert_allclose(
        textbook.logistic_regression(B, is_a), sm.Logit(is_a, B).fit(disp=0).params
    )
    stump = DecisionTreeRegressor(max_depth=1).fit(X, y).tree_
    assert textbook.best_split(X, y) == pytest.approx(
        (stump.feature[0], stump.threshold[0])
    )


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_loess(degree):
    expected = [textbook.loess(x, y, x0, 0.5, degree) for x0 in NEW[:, 0]]
    assert_allclose(
        sl.Loess(0.5, degree, surface="direct").fit(x, y).predict(NEW[:, 0]), expected
    )


@pytest.mark.filterwarnings("ignore:Extrapolation")
def test_the_smoothing_spline():
    model, order = sl.SmoothingSpline(df=6).fit(x, y), x.argsort()
    inside = make_smoothing_spline(x[order], y[order], lam=model.smoothing_)(x)
    assert_allclose(
        textbook.smoothing_spline(x, y, x, model.smoothing_), inside, atol=1e-7
    )
    new = np.linspace(-1, 2, 20)
    expected = textbook.smoothing_spline(x, y, new, model.smoothing_)
    assert_allclose(model.predict(new), expected, atol=1e-7)


def test_the_thin_plate_spline():
    model = sl.ThinPlateSpline(df=12, standardize=False).fit(X, y)
    expected = textbook.thin_plate_spline(X, y, NEW, model.smoothing_)
    assert_allclose(
        expected, RBFInterpolator(X, y, smoothing=8 * np.pi * model.smoothing_)(NEW)
    )
    assert_allclose(model.predict(NEW), expected)


@pytest.mark.parametrize("criterion", ["gcv", "reml"])
def test_the_choice_of_smoothness(criterion):
    knots = np.sort(x)
    basis, penalty = textbook.spline_basis(x, knots), textbook.spline_penalty(knots)

    def score(log_lambda):
        S = textbook.smoother_matrix(basis, penalty, np.exp(log_lambda))
        return textbook.gcv(S, y) if criterion == "gcv" else textbook.reml(S, y, 2)

    best = minimize_scalar(score, bounds=(-10, 0))
    model = sl.SmoothingSpline(criterion=criterion).fit(x, y)
    assert np.log(model.smoothing_) == pytest.approx(best.x, abs=0.01)
    S = textbook.smoother_matrix(basis, penalty, model.smoothing_)
    assert (model.df_, model.gcv_) == pytest.approx((S.trace(), textbook.gcv(S, y)))


def test_backfitting_lines_gives_the_plane():
    curves = textbook.backfit(X, y, lambda x, y: np.polyval(np.polyfit(x, y, 1), x))
    assert_allclose(y.mean() + curves.sum(axis=1), sm.OLS(y, B).fit().fittedvalues)


def test_nearest_neighbours():
    tied, new = np.round(4 * X), np.round(4 * NEW)
    means = [textbook.knn_mean(tied, y, x0, 6) for x0 in new]
    assert_allclose(sl.KNNRegressor(6).fit(tied, y).predict(new), means)
    shares = [textbook.knn_vote(tied, LABELS, x0, 6) for x0 in new]
    assert_allclose(sl.KNNClassifier(6).fit(tied, LABELS).predict_proba(new), shares)


def test_generative_classifiers():
    for model, equation in (
        (sl.LDA(), textbook.lda_discriminants),
        (sl.QDA(), textbook.qda_discriminants),
    ):
        expected = [equation(X, LABELS, x0) for x0 in NEW]
        assert_allclose(model.fit(X, LABELS).discriminants(NEW), expected)
    expected = [textbook.naive_bayes(X, LABELS, x0) for x0 in NEW]
    assert_allclose(sl.NaiveBayes().fit(X, LABELS).predict_proba(NEW), expected)


def test_kernel_density():
    own = x[LABELS == "a"]
    expected = textbook.kernel_density(own, 0.4, 0.1)
    assert expected == pytest.approx(
        stats.gaussian_kde(own, 0.1 / own.std(ddof=1))(0.4)[0]
    )
    model = sl.NaiveBayes("kde", bandwidth=0.1).fit(x, LABELS)
    assert model.feature_density(0, [0.4])["a"].item() == pytest.approx(
        expected, rel=1e-3
    )


def test_cross_validation():
    fold = np.arange(40) % 3
    expected = textbook.cross_validation(
        lambda B, y, B_new: B_new @ textbook.least_squares(B, y), B, y, fold
    )
    table = sl.compare(
        {"plane": sl.LeastSquares()}, X, y, cv=PredefinedSplit(fold)
    ).table
    assert table.loc["plane", "test_error"] == pytest.approx(expected)


def test_bias_and_variance():
    study = sl.KNNRegressor(), sl.populations.moderate()
    fits = sl.assessment.repeated_fits(*study, n_repeats=10)
    table = sl.bias_variance(*study, n_repeats=10).table
    assert_allclose(
        table[["bias2", "variance"]].iloc[0],
        textbook.bias_variance(fits.predictions, fits.truth),
    )


def test_bias_and_variance_from_pairs():
    seen = []

    class Recorder(sl.KNNRegressor):
        def predict(self, X):
            seen.append((X, super().predict(X)))
            return seen[-1][1]

    table = sl.bias_variance(Recorder(), x, 3 * x**2, n_repeats=4).table
    pairs = zip(seen[::2], seen[1::2], strict=True)
    terms = [
        textbook.bias_variance_from_pairs(f, g, 3 * at**2) for (at, f), (_, g) in pairs
    ]
    assert_allclose(
        table[["bias2_plus_noise", "variance"]].iloc[0], np.mean(terms, axis=0)
    )
