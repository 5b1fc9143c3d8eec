import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.ensemble import VotingRegressor
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeRegressor

import statlearn as sl
from statlearn.assessment import repeated_fits
from statlearn.populations import GaussianMixturePopulation, RegressionPopulation

UNIT = {"x": (0, 1)}
FLAT = RegressionPopulation(lambda X: np.zeros(len(X)), noise_sd=2, bounds=UNIT)
LINE = RegressionPopulation(lambda X: 2 * X["x"], noise_sd=1, bounds=UNIT)
SINE = RegressionPopulation(lambda X: np.sin(6 * X["x"]), noise_sd=0.5, bounds=UNIT)
TWO_CLASSES = GaussianMixturePopulation([[0], [2]], [[1]], ["a", "b"])
GRID = pd.DataFrame({"x": np.linspace(0, 1, 30)})


def assert_within_error(table, column, expected, other_se=0):
    se = np.hypot(table[f"{column}_se"], other_se)
    assert (abs(table[column] - expected) < 4 * se).all()


def test_knn_variance_on_a_flat_f_is_the_noise_over_k():
    sizes = np.array([20, 1, 5])
    result = sl.bias_variance(
        sl.KNNRegressor(), FLAT, param="n_neighbors", values=sizes
    )
    assert_within_error(result.table, "variance", 4 / sizes)
    assert_within_error(result.table, "bias2", 0)
    assert (result.table["variance_se"] < 0.08 * result.table["variance"]).all()
    assert_allclose(result.table["df"], 100 / sizes)


def test_noise_is_not_bias():
    row = sl.bias_variance(sl.LeastSquares(), LINE).table.loc["LeastSquares"]
    assert abs(row["bias2"]) < 1e-3
    assert (row["noise"], row["noise_se"]) == (1, 0)


def test_closed_form_for_a_linear_smoother_on_a_fixed_design():
    degrees, f = [1, 4], SINE.f(GRID)
    table = sl.bias_variance(
        sl.LeastSquares(),
        SINE,
        param="degree",
        values=degrees,
        X_train=GRID,
        X_test=GRID,
    ).table
    bases = [np.vander(GRID["x"], degree + 1) for degree in degrees]
    hats = [basis @ np.linalg.pinv(basis) for basis in bases]
    assert_within_error(table, "bias2", [np.mean((S @ f - f) ** 2) for S in hats])
    assert_within_error(table, "variance", [0.25 * np.sum(S**2) / 30 for S in hats])


@pytest.mark.parametrize(
    ("model", "population"),
    [(sl.KNNRegressor(20), SINE), (sl.KNNClassifier(3), TWO_CLASSES)],
)
def test_the_terms_add_up_to_independently_measured_test_error(model, population):
    result = sl.bias_variance(model, population, n_train=50, n_repeats=100)
    table = result.table
    assert_allclose(table["bias2"] + table["variance"] + table["noise"], table["total"])
    assert_allclose(result.repeat_errors.mean(), table["total"])

    rng, measured = np.random.default_rng(1), []
    for _ in range(100):
        model.fit(*population.sample(50, rng))
        X, y = population.sample(500, rng)
        if population is SINE:
            measured.append({"total": np.mean((y - model.predict(X)) ** 2)})
        else:
            brier = np.mean(((y == "b") - model.predict_proba(X)[:, 1]) ** 2)
            measured.append({"total": brier, "error_rate": 1 - model.score(X, y)})
    for column, errors in pd.DataFrame(measured).items():
        assert_within_error(table, column, errors.mean(), errors.sem())


def test_the_bayes_classifier_has_only_noise():
    result = sl.bias_variance(TWO_CLASSES.bayes_classifier(), TWO_CLASSES, n_repeats=5)
    row = result.table.iloc[0]
    assert_allclose(row[["bias2", "variance"]], 0, atol=1e-20)
    assert_allclose(row[["error_rate", "bayes_rate"]], norm.cdf(-1), atol=1e-3)


def test_a_classifier_without_probabilities_is_certain():
    X_test, _ = TWO_CLASSES.sample(50, 0)
    table = sl.bias_variance(SVC(), TWO_CLASSES, n_repeats=5, X_test=X_test).table
    assert_allclose(table["total"], table["error_rate"])


def test_a_fixed_design_redraws_labels_from_the_posterior():
    X = TWO_CLASSES.sample(8, 0)[0]
    fits = repeated_fits(sl.KNNClassifier(1), TWO_CLASSES, X_train=X, X_test=X)
    assert_allclose(fits.predictions.mean(axis=0), fits.truth, atol=4 * 0.5 / 200**0.5)


class ArraySine:
    """A population of the user's own, which needs no more than this."""

    noise_variance = 0.25

    def f(self, X):
        return np.sin(6 * X[:, 0])

    def sample(self, n, random_state):
        rng = np.random.default_rng(random_state)
        X = rng.random((n, 1))
        return X, rng.normal(self.f(X), 0.5)


@pytest.mark.parametrize("source", [ArraySine(), ArraySine().sample(100, 0)])
def test_standard_errors_match_the_spread_over_seeds(source):
    results = [
        sl.bias_variance(
            sl.KNNRegressor(15), source, n_train=40, n_repeats=30, random_state=s
        )
        for s in range(40)
    ]
    tables = pd.concat(result.table for result in results)
    for column in ("bias2", "bias2_plus_noise", "variance", "total"):
        if column in tables:
            reported = np.sqrt(np.mean(tables[f"{column}_se"] ** 2))
            # An SD from 40 seeds is itself uncertain by 11%.
            assert tables[column].std() / reported == pytest.approx(1, abs=0.34)


def test_repeated_fits_are_the_fits_behind_the_decomposition():
    options = {"param": "df", "values": [8, 2], "n_repeats": 25, "X_test": GRID}
    fits = repeated_fits(sl.SmoothingSpline(), SINE, **options)
    table = sl.bias_variance(sl.SmoothingSpline(), SINE, **options).table
    variance = fits.predictions.var(axis=0, ddof=1)
    bias2 = (fits.predictions.mean(axis=0) - fits.truth) ** 2 - variance / 25
    assert_allclose(table["variance"], variance.mean(axis=1))
    assert_allclose(table["bias2"], bias2.mean(axis=1))
    refit = sl.SmoothingSpline(df=2).fit(*fits.sample(3))
    assert_allclose(fits.predictions[3, 1], refit.predict(GRID), atol=1e-9)


def test_points_may_be_arrays_or_have_their_columns_in_any_order():
    income = sl.populations.income2()
    X = income.sample(20, 0)[0]
    forms = [(X, X), (X.to_numpy(), X.iloc[:, ::-1]), (X, X.to_numpy().tolist())]
    first, *others = (
        repeated_fits(sl.LeastSquares(), income, n_repeats=2, X_train=a, X_test=b)
        for a, b in forms
    )
    for fits in others:
        assert_allclose(fits.predictions, first.predictions)


def test_unseeded_members_of_an_ensemble_stay_different():
    def compute_variance(n_trees):
        model = VotingRegressor(
            [(f"t{i}", ExtraTreeRegressor()) for i in range(n_trees)]
        )
        return sl.bias_variance(model, FLAT, n_repeats=10).table["variance"].item()

    assert compute_variance(4) < 0.9 * compute_variance(1)


def test_real_data_cannot_separate_bias_from_noise():
    X, y = LINE.sample(400, 0)
    row = sl.bias_variance(sl.LeastSquares(), (X, y)).table.iloc[0]
    assert not {"bias2", "noise"} & set(row.index)
    residual_variance = sl.LeastSquares().fit(X, y).sigma_ ** 2
    assert row["bias2_plus_noise"] == pytest.approx(residual_variance, rel=0.02)
    assert row["variance"] == pytest.approx(2 * residual_variance / 160, rel=0.3)


def test_real_data_is_scored_on_other_rows():
    # One neighbour is perfect on its own rows; a rare class is often not among them.
    X, y = np.arange(40)[:, None], np.arange(40) % 20
    row = sl.bias_variance(sl.KNNClassifier(1), (X, y), n_repeats=20).table.iloc[0]
    assert (row["error_rate"], row["error_rate_se"]) == (1, 0)


def test_memory_does_not_grow_with_the_repeats():
    def measure_peak_memory(n_repeats):
        tracemalloc.start()
        options = {
            "param": "n_neighbors",
            "values": range(1, 21),
            "n_repeats": n_repeats,
        }
        sl.bias_variance(sl.KNNRegressor(), ArraySine(), **options)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    assert measure_peak_memory(150) < 1.1 * measure_peak_memory(20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"param": "n_neighbors"}, "give both"),
        ({"n_repeats": 1}, "n_repeats"),
        ({"n_train": 0}, "n_train"),
        ({"n_train": 3}, "failed on training sample 1 of 200"),
        ({"n_train": 9, "X_train": GRID}, "leave n_train out"),
        ({"X_test": GRID[:0]}, "X_test must"),
        ({"population": TWO_CLASSES}, "regressor.*lacks f"),
        ({"population": GRID}, "give y as well"),
        (
            {"population": (GRID, GRID["x"]), "X_test": GRID},
            "without X_train or X_test",
        ),
        ({"param": "n_neighbors", "values": [1] * 30_000}, "above the limit"),
    ],
)
def test_invalid_input_raises_a_specific_error(options, message):
    with pytest.raises(ValueError, match=message):
        sl.bias_variance(
            **{"estimator": sl.KNNRegressor(), "population": LINE} | options
        )


def test_too_many_predictions_to_keep_are_refused():
    with pytest.raises(ValueError, match="1,000,000 repeats x 1,000 test points"):
        repeated_fits(sl.KNNRegressor(), LINE, n_repeats=10**6)


@pytest.mark.parametrize(
    "model", [sl.SmoothingSpline(), sl.ThinPlateSpline()], ids=repr
)
def test_a_spline_tunes_itself_on_distinct_rows(model):
    population = sl.populations.RegressionPopulation(
        lambda X: 2 * X["x"], noise_sd=1, bounds={"x": (0, 1)}
    )
    table = sl.bias_variance(model, population.sample(100, 0), n_repeats=30).table
    assert table["df"].item() < 10  # the truth is a line
    assert table["total"].item() < 1.5


def test_the_variance_of_a_mean_on_real_data():
    X, y = sl.populations.wiggly().sample(200, 0)
    result = sl.bias_variance(sl.LeastSquares(0), X, y, n_repeats=300)
    assert result.n_train == 80
    assert "pairs of training sets of 80 rows" in repr(result)
    assert_within_error(result.table, "variance", y.var() / 80)


def test_groups_stay_together_on_real_data():
    # Each patient has five identical rows, and responses are pure noise between patients.
    patient = np.arange(400).repeat(5)
    y = np.random.default_rng(0).normal(size=400).repeat(5)
    leaky, grouped = (
        sl.bias_variance(sl.KNNRegressor(1), patient, y, groups=groups, n_repeats=20)
        for groups in (None, patient)
    )
    assert leaky.table["total"].item() < 0.5
    assert grouped.table["total"].item() == pytest.approx(2, abs=0.3)
    assert grouped.n_train == 800
