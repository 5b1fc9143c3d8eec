import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import TimeSeriesSplit

import statlearn as sl

IRIS, SPECIES = load_iris(return_X_y=True)
FLAT = sl.populations.RegressionPopulation(lambda X: 0, 1, {"x": (0, 1)})
MIXTURE = sl.populations.two_class_mixture()


@pytest.mark.parametrize("options", [{}, {"loss": lambda y, p: (y - p) ** 2}])
def test_the_errors_of_a_mean_are_one_plus_and_minus_one_over_n(options):
    sizes = np.array([20, 4])
    table = sl.learning_curve(
        sl.LeastSquares(0), FLAT, sizes=sizes, n_repeats=500, **options
    ).table
    assert table.index.tolist() == [("LeastSquares", 20), ("LeastSquares", 4)]
    assert (
        abs(table["test_error"] - (1 + 1 / sizes)) < 4 * table["test_error_se"]
    ).all()
    assert_allclose(table["train_error"], 1 - 1 / sizes, atol=0.1)


@pytest.mark.parametrize(
    ("model", "truth", "loss", "column"),
    [
        (sl.KNNRegressor(), sl.populations.moderate(), None, "total"),
        (sl.LDA(), MIXTURE, "brier", "total"),
        (sl.LDA(), MIXTURE, None, "error_rate"),
    ],
)
def test_a_population_s_test_error_is_that_of_the_decomposition(
    model, truth, loss, column
):
    curve = sl.learning_curve(model, truth, sizes=[30], n_repeats=20, loss=loss)
    split = sl.bias_variance(model, truth, n_train=30, n_repeats=20)
    assert_allclose(
        curve.table[["test_error", "test_error_se"]],
        split.table[[column, f"{column}_se"]],
    )


@pytest.mark.parametrize(
    ("options", "size"), [({}, 120), ({"test": (IRIS[::3], SPECIES[::3])}, 150)]
)
def test_whole_training_folds_give_what_compare_does(options, size):
    models, options = (
        {"LDA": sl.LDA(), "KNN": sl.KNNClassifier()},
        options | {"scoring": "f1_macro"},
    )
    curve = sl.learning_curve(models, IRIS, SPECIES, sizes=[9, size], **options)
    columns = ["test_error", "test_error_se", "f1_macro", "f1_macro_se"]
    expected = sl.compare(models, IRIS, SPECIES, **options).table.loc[
        list(models), columns
    ]
    assert_allclose(curve.table.xs(size, level="size")[columns], expected)
    ax = curve.plot()
    assert_allclose(ax.lines[1].get_ydata(), curve.table.loc["KNN", "f1_macro"])
    plt.close(ax.figure)


def test_small_samples_keep_every_class():
    seen = []

    class Recorder(sl.KNNClassifier):
        def fit(self, X, y):
            seen.append(np.bincount(y).tolist())
            return super().fit(X, y)

    sl.learning_curve(Recorder(1), IRIS, SPECIES, sizes=[3, 9])
    assert seen == [[1, 1, 1]] * 5 + [[3, 3, 3]] * 5


def test_a_size_that_a_model_cannot_fit():
    with pytest.raises(ValueError, match="QDA failed on 9 rows of fold 1"):
        sl.learning_curve(sl.QDA(), IRIS, SPECIES, sizes=[9, 60])
    for data in (IRIS, SPECIES), (MIXTURE,):
        table = sl.learning_curve(sl.QDA(), *data, sizes=[4, 60], errors="report").table
        assert table["test_error"].isna().tolist() == [True, False]
        assert table["failure"].astype(bool).tolist() == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [121]}, "LDA can't be fitted to 121 rows.* has 120"),
        ({"sizes": [0.5]}, "whole number"),
        ({"sizes": 50}, "sizes must list"),
        ({"sizes": [50], "cv": "loo"}, "needs folds"),
    ],
)
def test_invalid_input_raises_a_specific_error(options, message):
    with pytest.raises(ValueError, match=message):
        sl.learning_curve(sl.LDA(), IRIS, SPECIES, **options)


def test_the_advice_for_too_large_a_size_works():
    X, y = sl.populations.moderate().sample(120, 0)
    model, cv = sl.LeastSquares(), TimeSeriesSplit(4)
    with pytest.raises(
        ValueError, match="at most 24, or a cv with larger training sets"
    ):
        sl.learning_curve(model, X, y, cv=cv, sizes=[10, 60])
    for options in [
        {"cv": cv, "sizes": [10, 24]},
        {"cv": TimeSeriesSplit(4, test_size=15), "sizes": [10, 60]},
    ]:
        assert len(sl.learning_curve(model, X, y, **options).table) == 2


def test_a_precomputed_kernel_is_narrowed_to_each_training_sample():
    kernel, y = IRIS @ IRIS.T, IRIS[:, 0] ** 2
    found, expected = (
        sl.learning_curve(
            KernelRidge(kernel=name), X, y, sizes=[20], test=(X[:9], y[:9])
        )
        for name, X in [("precomputed", kernel), ("linear", IRIS)]
    )
    assert_allclose(found.table, expected.table)
