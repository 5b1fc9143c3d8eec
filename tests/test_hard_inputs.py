"""Ordinary inputs on which a default can go wrong, each with its right answer."""

import io
import pickle
import tracemalloc
import warnings
from decimal import Decimal
from functools import partial

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import VotingClassifier
from sklearn.exceptions import EfficiencyWarning
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

import statlearn as sl

AUTO, DEFAULT = sl.datasets.load_auto(), sl.datasets.load_default()
IRIS, SPECIES = load_iris(return_X_y=True)
SMOOTHERS = [sl.LeastSquares(), sl.Loess(), sl.SmoothingSpline(), sl.ThinPlateSpline()]
CLASSIFIERS = [sl.LDA(), sl.QDA(), sl.NaiveBayes(), sl.KNNClassifier()]
MODELS = [*SMOOTHERS, sl.KNNRegressor(), *CLASSIFIERS, sl.with_preprocessing(sl.LDA())]
both_splines = pytest.mark.parametrize(
    "Spline", [sl.SmoothingSpline, sl.ThinPlateSpline]
)
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda m: type(m).__name__)
mixed_tables = pytest.mark.parametrize(
    "model", [sl.NaiveBayes(), sl.with_preprocessing(sl.LDA())]
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def peak_megabytes(job):
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@both_splines
def test_noise_is_not_taken_for_signal(Spline):
    # mgcv, with REML and s(displacement, bs = "cr", k = 81): 13.07 df, and 17.97 at 280.
    model = Spline().fit(AUTO["displacement"], AUTO["mpg"])
    assert model.df_ == pytest.approx(13.07, abs=0.05)
    assert model.predict([280]) == pytest.approx(17.97, abs=0.05)


@both_splines
def test_signal_is_not_taken_for_noise(Spline):
    t = np.arange(60)
    assert Spline().fit(t, np.sin(2 * np.pi * t / 12)).predict([27]) == pytest.approx(
        1, abs=0.005
    )


@pytest.mark.parametrize(("n", "period"), [(48, 7), (140, 7), (730, 7), (1200, 12)])
def test_a_short_cycle_is_followed(rng, n, period):
    t = np.arange(n)
    f = np.sin(2 * np.pi * t / period)
    assert (
        np.std(sl.SmoothingSpline().fit(t, f + rng.normal(0, 0.2, n)).predict(t) - f)
        < 0.2
    )


def test_skewed_x_with_a_growing_spread(rng):
    errors = []
    for _ in range(15):
        x = rng.lognormal(size=2000)
        y = np.log1p(x) + (0.1 + 0.3 * x) * rng.normal(size=2000)
        errors.append(
            np.mean((sl.SmoothingSpline().fit(x, y).predict(x) - np.log1p(x)) ** 2)
        )
    assert np.median(errors) < 0.1


@pytest.mark.parametrize(
    ("model", "setting"),
    [(sl.SmoothingSpline(), "larger df"), (sl.ThinPlateSpline(), "n_basis")],
)
def test_detail_past_the_basis_names_the_setting(rng, model, setting):
    hours = np.arange(2 * 365 * 24)
    with pytest.warns(UserWarning, match=setting):
        model.fit(
            hours, np.sin(2 * np.pi * hours / 24) + rng.normal(0, 0.2, len(hours))
        )


def test_detail_past_the_basis_of_a_surface(rng):
    X = rng.random((3000, 2))
    with pytest.warns(UserWarning, match="n_basis"):
        sl.ThinPlateSpline().fit(X, np.sin(50 * X[:, 0]) + rng.normal(0, 0.2, 3000))


def test_prediction_intervals_cover_with_three_predictors(rng):
    covered = []
    for _ in range(40):
        X = rng.random((300, 3))
        y = np.sin(3 * X[:, 0]) + 2 * X[:, 1] * X[:, 2] + rng.normal(0, 0.1, 300)
        band = (
            sl.ThinPlateSpline()
            .fit(X[:100], y[:100])
            .predict_interval(X[100:], kind="prediction")
        )
        covered.append(np.mean((band["lower"] < y[100:]) & (y[100:] < band["upper"])))
    assert np.mean(covered) >= 0.9


@pytest.mark.parametrize("model", SMOOTHERS, ids=repr)
def test_ties_but_for_rounding(model):
    x = np.array([0.1 + 0.2, 0.3, 0.6, 0.1 * 6, 0.9, 0.3 * 3] * 5)
    y = 10 * x + np.cos(np.arange(30))
    expected = clone(model).fit(x.round(1), y).predict([0.45])
    assert_allclose(clone(model).fit(x, y).predict([0.45]), expected)


@pytest.mark.parametrize(
    "model", [sl.Loess(span=0.75), sl.ThinPlateSpline(), sl.LeastSquares()], ids=repr
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_constant_but_for_rounding(model, dtype):
    x = np.linspace(0, 6, 60, dtype=dtype)
    found = (
        clone(model)
        .fit(np.c_[x, (0.1 * x + 0.3) - 0.1 * x], np.sin(x))
        .predict([[1.5, 0.3]])
    )
    assert_allclose(found, clone(model).fit(x, np.sin(x)).predict([1.5]))
    if isinstance(model, sl.Loess):  # R: predict(loess(sin(x) ~ x), 1.5)
        assert found == pytest.approx(0.9441404, abs=1e-6)


@pytest.mark.parametrize(
    "model", [sl.LeastSquares(), sl.LeastSquares(2), sl.ThinPlateSpline()]
)
def test_collinear_in_single_precision(rng, model):
    celsius = rng.normal(15, 8, 200).astype(np.float32)
    X, y = np.c_[celsius, 1.8 * celsius + 32], 2 * celsius + rng.normal(size=200)
    both, alone = clone(model).fit(X, y), clone(model).fit(celsius, y)
    assert both.df_ == pytest.approx(alone.df_)
    assert_allclose(
        both.predict([[10, 0]]), alone.predict([10])
    )  # The second is left out.


@pytest.mark.parametrize("mean", [15, 290])
@pytest.mark.parametrize(
    "model",
    [
        sl.Loess(),
        *map(sl.with_preprocessing, [sl.LeastSquares(), sl.Loess()]),
        *map(sl.with_preprocessing, [sl.AdditiveRegressor(), sl.LogisticRegression()]),
    ],
)
def test_single_precision_changes_no_fit_to_collinear_columns(rng, model, mean):
    celsius, other = rng.normal(mean, 8, 200), rng.normal(size=200)
    X = np.c_[celsius, 1.8 * celsius + 32, other]
    y = 2 * (celsius - mean) + other + rng.normal(0, 8, 200)
    y, method = (y > 0, "predict_proba") if is_classifier(model) else (y, "predict")
    mismatched = [[mean + 5, 1.8 * mean + 32, 0]]
    single, double = (
        getattr(clone(model).fit(X.astype(dtype), y), method)(mismatched)
        for dtype in (np.float32, np.float64)
    )
    assert_allclose(single, double, rtol=1e-3)


def test_preprocessing_moves_no_value_that_is_more_than_rounding(rng):
    x, level = rng.normal(size=300), np.arange(300) % 3
    nearly = x + 1e-4 * rng.normal(size=300)
    barely_varies = 2**24 + 2 * rng.integers(12, size=300)
    X = np.c_[x, nearly, barely_varies, np.eye(3)[level]].astype(np.float32)
    encoder = sl.with_preprocessing(sl.LDA())["encode"]
    assert_array_equal(encoder.fit_transform(X), X)


@every_model
def test_dates_are_days_whatever_their_unit(model):
    days = np.arange(60)
    y = days // 30 if is_classifier(model) else days
    expected = clone(model).fit(days, y).predict([10, 50])
    dates = np.datetime64("2020-01-01") + days.astype("m8[D]")
    fitted = clone(model).fit(dates, y)
    asked = dates[[10, 50]]
    arrow = pd.Series(asked.tolist(), dtype="date32[pyarrow]")
    for same in (
        asked.astype("M8[s]"),
        asked.tolist(),
        pl.Series(asked),
        arrow,
    ):
        assert_allclose(fitted.predict(same), expected, atol=1e-8)
    with pytest.raises(ValueError, match=r"held dates .* now holds numbers"):
        fitted.predict([10])
    with pytest.raises(ValueError, match=r"held numbers .* now holds dates"):
        clone(model).fit(days, y).predict(asked)


def test_not_a_time_is_a_gap():
    dates = np.array(["2020-01-01", "NaT", "2020-01-03"], dtype="M8[D]")
    with pytest.raises(ValueError, match="1 missing value, in row 1"):
        sl.LeastSquares().fit(dates, [0, 1, 2])
    filled = sl.with_preprocessing(sl.LeastSquares()).fit(dates, [0, 1, 2])
    assert_allclose(filled.predict(dates), [0, 1, 2], atol=1e-9)


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_a_date_column_in_a_fit_an_interval_and_a_plot(rng, zone):
    X = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=400, tz=zone)})
    y, labels = np.arange(400) + rng.normal(size=400), np.arange(400) > 200
    model = sl.Loess().fit(X, y)
    assert model.predict_interval(X[100:101])["fit"].item() == pytest.approx(
        100, abs=0.5
    )
    wide = X.assign(other=rng.normal(size=400))
    for ax in (
        sl.plots.fit(
            model, X, y, band="confidence", bounds={"day": ("2020-01", "2021-03")}
        ),
        sl.plots.many_fits([model], X),
        sl.plots.decision_regions(sl.LDA().fit(wide, labels), wide, labels),
        sl.plots.class_densities(sl.NaiveBayes().fit(wide, labels), wide, "day"),
        sl.plots.ellipses(sl.LDA().fit(wide, labels), wide, labels),
        sl.plots.surface(sl.LeastSquares().fit(wide, y), wide, y),
    ):
        ax.figure.draw_without_rendering()
        assert "2021" in [tick.get_text() for tick in ax.get_xticklabels()]


@mixed_tables
def test_decimal_columns_are_numbers(model):
    balance = DEFAULT["balance"].round(2)
    expected = clone(model).fit(balance, DEFAULT["default"]).predict_proba(balance)
    decimals = [Decimal(f"{value:.2f}") for value in balance]
    arrow = pd.Series(decimals, dtype=pd.ArrowDtype(pa.decimal128(9, 2)))
    for X in (arrow, pl.Series(decimals), pa.table({"balance": decimals}), decimals):
        assert_allclose(
            clone(model).fit(X, DEFAULT["default"]).predict_proba(X), expected
        )


@pytest.mark.parametrize(
    "model", [sl.NaiveBayes(), sl.with_preprocessing(sl.LDA()), sl.LDA()]
)
def test_a_marker_among_numbers_is_named(model):
    X = (
        AUTO[["horsepower"]]
        .astype(str)
        .mask(pd.Series(AUTO.index % 80 == 3), "?", axis=0)
    )
    with pytest.raises(
        ValueError, match=r"'horsepower' of X holds numbers, but also '\?'"
    ):
        clone(model).fit(X, AUTO["origin"])


@mixed_tables
def test_levels_that_are_mostly_numbers_are_levels(model):
    bedrooms = ["1", "2", "3", "4+"] * 5
    assert clone(model).fit(bedrooms, [0, 0, 1, 1] * 5).predict(
        ["2", "4+"]
    ).tolist() == [0, 1]


@pytest.mark.parametrize("kind", ["flags", "mostly zero"])
def test_rare_flags_do_not_swamp_naive_bayes(rng, kind):
    for _ in range(10):
        y = rng.random(5500) < 0.1
        rare = rng.random((5500, 10)) < (0.01 if kind == "flags" else 0.02)
        rare = rare * (1 if kind == "flags" else rng.lognormal(size=rare.shape))
        X = np.column_stack([rng.normal(size=5500) + 1.5 * y, rare])
        # The Bayes rate is 8%, and always guessing the larger class gives 10%.
        assert 1 - sl.NaiveBayes().fit(X[:500], y[:500]).score(X[500:], y[500:]) < 0.11
    assert set(sl.NaiveBayes("gaussian").fit(X, y).kinds_.values()) == {"gaussian"}


def test_rare_levels_do_not_swamp_distances(rng):
    y = rng.random(3000) < 0.5
    X = pd.DataFrame(rng.normal(size=(3000, 2)) + 1.7 * y[:, None], columns=["a", "b"])
    shares = 1 / np.arange(1, 51)
    X["level"] = pd.Categorical(rng.choice(50, 3000, p=shares / shares.sum()))
    model = sl.with_preprocessing(sl.KNNClassifier(15)).fit(X[:1000], y[:1000])
    assert (
        1 - model.score(X[1000:], y[1000:]) < 0.115 + 0.025
    )  # The Bayes rate is 0.115.


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_other_tables_behave_as_pandas_does(convert):
    truth = sl.populations.income2()
    X, y = truth.sample(30, random_state=0)
    assert_array_equal(truth.f(convert(X.iloc[:, ::-1])), truth.f(X))
    table = sl.LeastSquares().fit(convert(X), pl.Series(y)).coefficients()
    pd.testing.assert_frame_equal(table, sl.LeastSquares().fit(X, y).coefficients())

    X = X.assign(
        senior=X["Seniority"] > 100, band=pd.cut(X["Education"], 2, labels=["a", "b"])
    )
    found, expected = (sl.NaiveBayes().fit(t, y > 60) for t in (convert(X), X))
    assert found.kinds_ == expected.kinds_
    assert_allclose(found.predict_proba(convert(X)), expected.predict_proba(X))
    assert (
        sl.plots.decision_regions(found, convert(X), y > 60).get_ylabel() == "Seniority"
    )
    found, expected = (
        sl.compare({"NB": sl.NaiveBayes()}, t, y > 60) for t in (convert(X), X)
    )
    pd.testing.assert_frame_equal(found.table, expected.table)


def test_auc_as_a_loss_points_to_scoring():
    study = {"LDA": sl.LDA()}, DEFAULT[["balance", "income"]], DEFAULT["default"]
    with pytest.raises(ValueError, match="scoring='roc_auc'"):
        sl.compare(*study, loss=metrics.roc_auc_score)
    auc = sl.compare(*study, scoring="roc_auc").table.loc["LDA", "roc_auc"]
    assert auc == pytest.approx(0.95, abs=0.005)  # ISL, section 4.4.2.


@pytest.mark.parametrize(
    "score", [partial(metrics.f1_score, average="macro"), lambda y, p: np.mean(y == p)]
)
def test_a_wrapped_score_is_refused(score):
    with pytest.raises(ValueError, match="lower for better"):
        sl.compare({"LDA": sl.LDA()}, IRIS, SPECIES, loss=score)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_narrow_labels_do_not_wrap_around(dtype):
    X, y = [[0], [1]], np.array([0, 20], dtype)
    result = sl.compare(
        {"KNN": sl.KNNClassifier(1)},
        X,
        y,
        test=(X, y[::-1]),
        loss=lambda y, p: (y - p) ** 2,
    )
    assert result.table.loc["KNN", "test_error"] == 400


def test_the_split_on_real_data_is_unbiased(rng):
    X, y = rng.random(3000), rng.normal(size=3000)
    row = sl.bias_variance(sl.KNNRegressor(1), X, y, n_repeats=30).table.iloc[0]
    assert_allclose(row[["variance", "bias2_plus_noise"]], 1, atol=0.08)


def test_a_value_s_split_does_not_depend_on_the_other_values():
    alone, beside = (
        sl.bias_variance(
            sl.SmoothingSpline(),
            AUTO["weight"],
            AUTO["mpg"],
            param="df",
            values=values,
            n_repeats=5,
        ).table.iloc[0]
        for values in ([14], [14, None])
    )
    assert_allclose(alone, beside)


def test_the_simplest_fit_is_not_one_that_loses_in_every_fold():
    wage = sl.datasets.load_wage()
    curve = sl.flexibility_curve(
        sl.SmoothingSpline(), wage["age"], wage["wage"], param="df", values=range(2, 16)
    )
    assert (curve.split_errors[2] > curve.split_errors[curve.best]).all()
    assert curve.simplest() > 2 == curve.simplest(paired=False)


def test_standard_errors_with_tiny_training_sets():
    models = {"line": sl.LeastSquares(), "KNN": sl.KNNRegressor(3)}
    differences, reported = [], []
    for seed in range(40):
        X, y = sl.populations.nearly_linear().sample(2000, random_state=seed)
        table = sl.compare(models, X, y, cv=ShuffleSplit(10, train_size=20)).table
        differences.append(table["test_error"]["KNN"] - table["test_error"]["line"])
        reported.append(table["difference_se"][list(models)].max())
    assert 0.5 < np.mean(reported) / np.std(differences) < 2


@pytest.mark.parametrize(
    ("model", "change"),
    [
        (sl.KNNRegressor(), {"n_neighbors": 40}),
        (sl.KNNClassifier(), {"n_neighbors": 40}),
        (sl.SmoothingSpline(), {"df": 3, "criterion": "gcv"}),
        (sl.ThinPlateSpline(), {"n_basis": 5, "order": 3}),
        (sl.Loess(), {"span": 0.3}),
        (sl.LeastSquares(), {"degree": 3}),
        (sl.NaiveBayes(), {"priors": [1, 0, 0]}),
    ],
)
def test_settings_take_effect_only_on_a_refit(model, change):
    def answers(model):
        method = getattr(model, "predict_interval", model.predict)
        return np.asarray(method(IRIS[:, 0]))

    expected = answers(model.fit(IRIS[:, 0], SPECIES))
    assert_allclose(
        answers(pickle.loads(pickle.dumps(model.set_params(**change)))), expected
    )


@every_model
def test_one_predictor_in_any_form(model):
    y = AUTO["origin"] if is_classifier(model) else AUTO["mpg"]
    table = pd.DataFrame({"horsepower": [60, 70]})
    expected = clone(model).fit(AUTO[["horsepower"]], y).predict(table)
    fitted = clone(model).fit(AUTO["horsepower"], y)
    for same in ([60, 70], table["horsepower"], table.assign(name="any")):
        assert_array_equal(fitted.predict(same), expected)


@pytest.mark.parametrize("model", CLASSIFIERS, ids=repr)
def test_fractions_as_labels(model):
    y = pd.Series(np.where(SPECIES, 2.5, 0.5))
    assert (
        clone(model).fit(IRIS, y.astype("category")).score(IRIS, y.astype("category"))
        == 1
    )
    for cv in (5, "loo"):
        assert sl.compare({"it": model}, IRIS, y.astype("category"), cv=cv).best == "it"
    with pytest.raises(ValueError, match="make them categories"):
        clone(model).fit(IRIS, y)


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, pl.DataFrame])
def test_errors_count_rows_as_the_user_does(form):
    X = IRIS.copy()
    X[90, 1] = np.nan
    for assess in (
        lambda: sl.compare({"LDA": sl.LDA()}, form(X), SPECIES),
        lambda: sl.bias_variance(sl.LDA(), form(X), SPECIES),
        lambda: sl.learning_curve(sl.LDA(), form(X), SPECIES, sizes=[50]),
    ):
        with pytest.raises(ValueError, match=r"1 missing value, in row 90\."):
            assess()
    with pytest.raises(ValueError, match=r"row 1090\."):
        sl.LDA().fit(pd.DataFrame(X, index=range(1000, 1150)), SPECIES)


def test_a_class_too_small_for_the_split_is_named():
    with pytest.raises(ValueError, match="Class 2 has too few rows"):
        sl.bias_variance(sl.QDA(), (IRIS[:112], SPECIES[:112]))


@pytest.mark.parametrize("cv", [KFold(3), KFold(60)])
def test_precomputed_distances_and_frozen_models(rng, cv):
    X, y = rng.random((60, 2)), rng.normal(size=60)
    for model, data in [
        (KNeighborsRegressor(metric="precomputed"), sparse.csr_array(cdist(X, X) + 1)),
        (FrozenEstimator(sl.KNNRegressor().fit(X, y)), X),
        (FrozenEstimator(sl.LeastSquares().fit(X, y)), X),
    ]:
        with warnings.catch_warnings(action="ignore", category=EfficiencyWarning):
            expected = -cross_val_score(
                model, data, y, cv=cv, scoring="neg_mean_squared_error"
            )
            result = sl.compare(
                {"it": model}, data, y, cv="loo" if cv.n_splits == 60 else cv
            )
        assert_allclose(result.split_errors["it"], expected)


def test_priors_by_label_inside_an_ensemble():
    members = [
        ("lda", sl.LDA(priors={"No": 0.5, "Yes": 0.5})),
        ("other", DummyClassifier()),
    ]
    with pytest.raises(ValueError, match="give a list"):
        VotingClassifier(members).fit(DEFAULT[["balance"]], DEFAULT["default"])


@pytest.mark.parametrize(
    "model", [sl.Loess(0.75, surface="direct"), sl.Loess(span=0.02)], ids=repr
)
def test_showing_a_loess_computes_nothing(rng, model):
    model.fit(rng.random(12_000), rng.normal(size=12_000))
    computed = set(vars(model._surface))
    model._repr_mimebundle_()
    assert set(vars(model._surface)) == computed
    assert not {"trace", "deltas", "_factors"} & computed
    assert hasattr(model, "sigma_") == (model.surface != "direct")


@pytest.mark.parametrize(
    "model",
    [sl.SmoothingSpline(df=200), sl.Loess(span=0.02)],
)
def test_a_pickle_is_about_the_size_of_the_data(rng, model):
    x, y = rng.random(2000), rng.normal(size=2000)
    band = model.fit(x, y).predict_interval(x[:9])
    saved = pickle.dumps(model)
    assert len(saved) < 10 * (x.nbytes + y.nbytes)
    assert_allclose(pickle.loads(saved).predict_interval(x[:9]), band)


def test_wide_tables_stay_within_memory(rng):
    X, y = rng.normal(size=(60, 5000)), np.arange(60) % 2
    model = sl.LDA(shrinkage=0.5).fit(X, y)
    assert (
        peak_megabytes(lambda: sl.plots.decision_regions(model, X, y, resolution=100))
        < 300
    )

    def refused():
        with pytest.raises(ValueError, match="'x0' has 2,400 levels"):
            levels = pd.Categorical(np.arange(100_000) % 2400)
            sl.with_preprocessing(sl.LeastSquares()).fit(levels, np.zeros(100_000))

    assert peak_megabytes(refused) < 100


def test_many_residuals_make_a_small_file(rng):
    x, y = rng.random((2, 100_000))
    file = io.StringIO()
    sl.plots.fit(sl.LeastSquares().fit(x, y), x, y, residuals=True).figure.savefig(
        file, format="svg"
    )
    assert file.tell() < 1e6


def test_the_density_of_a_constant_is_a_stem_of_height_one():
    X = pd.DataFrame({"x": IRIS[:, 0], "same": 7.0})
    ax = sl.plots.class_densities(sl.NaiveBayes().fit(X, SPECIES), X, "same")
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["7"]
    assert (ax.get_ylabel(), ax.dataLim.y1) == ("Probability", 1)


def test_text_in_an_explorable_is_drawn_as_typed():
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure = sl.plots.explore(
            lambda: plt.subplots()[1].set_title("MSE 19.2489").axes, alt="a"
        )
    assert ">MSE 19.2489<" in figure.static_svg


def test_feature_names_can_be_given_after_fitting_an_array():
    steps = sl.with_preprocessing(sl.LDA())[:-1].fit([[1, "x"], [2, "y"], [4, "y"]])
    assert steps.get_feature_names_out(["a", "b"]).tolist() == ["a", "b_y"]
