import subprocess
import sys
import warnings

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
import seaborn.objects as so
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

import statlearn as sl
from statlearn import textbook
from tests.plots.drawn import clean_figures, legend, rendered_text  # noqa: F401

X = np.arange(1.0, 31.0)
#: Local quadratics reproduce these exactly.
TRUTHS = {"a": lambda x: x**2, "b": lambda x: 100 - 3 * x}
EXACT = pd.concat(
    pd.DataFrame({"u": X, "v": f(X), "g": name}) for name, f in TRUTHS.items()
)
NOISY = pd.DataFrame({"u": X, "v": np.sin(X) + X / 10})


def with_function(data, hue=None, log=False, **options):
    return sl.plots.smooth(data, x="u", y="v", hue=hue, logx=log, logy=log, **options)


def with_objects(data, hue=None, log=False, **options):
    data = data.to_dict() if isinstance(data, pl.DataFrame) else data
    plot = so.Plot(data, x="u", y="v", color=hue)
    for mark in (so.Band(), so.Line()):
        plot = plot.add(mark, sl.plots.Smooth(**options))
    return render(plot.scale(x="log", y="log") if log else plot)


def render(plot):
    _, ax = plt.subplots()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The copy keyword", module="seaborn")
        plot.on(ax).plot()
    return ax


both = pytest.mark.parametrize("draw", [with_function, with_objects])


def curves(ax):
    return [line.get_xydata().T for line in ax.lines if len(line.get_xdata())]


@both
@pytest.mark.parametrize("table", [pd.DataFrame, pl.from_pandas])
def test_each_group_is_fitted_to_its_complete_rows(draw, table):
    gaps = pd.DataFrame(
        {"u": [np.nan, 99, 5], "v": [1, np.nan, 9e9], "g": [*"ab", None]}
    )
    ax = draw(table(pd.concat([EXACT, gaps], ignore_index=True)), hue="g")
    for (xs, ys), truth in zip(curves(ax), TRUTHS.values(), strict=True):
        assert_allclose(xs[[0, -1]], [1, 30])
        assert_allclose(ys, truth(xs), atol=1e-8)


@both
def test_the_model_is_copied_and_not_fitted(draw):
    model = sl.Loess(span=0.4, surface="direct")
    ((xs, ys),) = curves(draw(NOISY, model=model))
    expected = [textbook.loess(X, NOISY["v"].to_numpy(), x0, span=0.4) for x0 in xs]
    assert_allclose(ys, expected)
    assert not hasattr(model, "n_features_in_")


@both
@pytest.mark.parametrize("kind", ["confidence", "prediction"])
def test_the_band_is_the_models_interval(draw, kind):
    ax = draw(NOISY, band=kind, level=0.8)
    limits = sl.Loess().fit(X, NOISY["v"]).predict_interval([30], 0.8, kind).iloc[0]
    assert_allclose(get_band_limits(ax), limits[["lower", "upper"]])


@both
def test_a_power_law_is_a_line_on_log_axes(draw):
    data = pd.DataFrame({"u": [*X, 0], "v": [*(5 * X**3), 1]})
    with pytest.warns(UserWarning, match="Left out 1 of the 31 rows"):
        ((xs, ys),) = curves(draw(data, log=True, model=sl.LeastSquares()))
    assert_allclose(ys, 5 * xs**3)


def test_the_scale_of_given_axes_is_used():
    _, ax = plt.subplots(subplot_kw={"yscale": "log"})
    assert sl.plots.smooth(x=X, y=2**X, ax=ax) is ax
    ((xs, ys),) = curves(ax)
    assert_allclose(ys, 2**xs)


@both
def test_dates_are_days(draw):
    days = pd.Series(pd.to_datetime(X + 18_000, unit="D")).mask(X == 7)
    ax = draw(pd.DataFrame({"u": days, "v": X**2}))
    ((xs, ys),) = curves(ax)
    assert_allclose(ys, (xs - 18_000) ** 2, atol=1e-6)
    assert any("2019" in text for text in rendered_text(ax))


@both
@pytest.mark.parametrize(
    ("u", "cause"),
    [([1, 2], "3 rows"), ([4] * 9, "only one value"), ([np.nan], "no complete rows")],
)
def test_a_group_that_cannot_be_fitted_is_named(draw, u, cause):
    odd = pd.DataFrame({"u": u, "v": 1.0, "g": "c"})
    with pytest.warns(UserWarning, match=f"No curve for .*=c.*{cause}"):
        assert len(curves(draw(pd.concat([EXACT, odd]), hue="g"))) == 2
    if not odd["u"].isna().all():
        with pytest.raises(ValueError, match=f"(?s)nothing to smooth.*{cause}"):
            draw(odd)


@both
def test_a_curve_without_a_band_is_still_drawn(draw):
    pair = pd.DataFrame({"u": [1, 2], "v": [3, 5], "g": "c"})
    with pytest.warns(UserWarning, match="No band for .*=c"):
        ax = draw(pd.concat([EXACT, pair]), hue="g", model=sl.LeastSquares())
    xs, ys = curves(ax)[2]
    assert_allclose(ys, 1 + 2 * xs)


@both
def test_a_constant_response_and_an_unused_category(draw):
    data = EXACT.assign(v=7.0, g=pd.Categorical(EXACT["g"], [*"bza"]))
    assert_allclose([ys for _, ys in curves(draw(data, hue="g"))], np.full((2, 400), 7))


def test_a_model_without_intervals():
    model = sl.KNNRegressor(30)
    assert_allclose(curves(with_function(NOISY, model=model))[0][1], NOISY["v"].mean())
    with pytest.warns(UserWarning, match="Pass band=None"):
        with_objects(NOISY, model=model)
    assert len(curves(with_objects(NOISY, model=model, band=None))) == 1


def test_a_classifier_draws_its_probability():
    y = NOISY["v"] > 1.5
    ((xs, ys),) = curves(sl.plots.smooth(x=X, y=y, model=LogisticRegression()))
    fitted = LogisticRegression().fit(X[:, None], y)
    assert_allclose(ys, fitted.predict_proba(xs[:, None])[:, 1])


def get_band_limits(ax):
    path = ax.patches[0].get_path() if ax.patches else ax.collections[0].get_paths()[0]
    xs, ys = path.vertices.T
    return np.unique(ys[xs == 30])


@pytest.mark.parametrize(
    ("labels", "dtype"),
    [
        ([1, 2], int),
        ([False, True], bool),
        (["no", "yes"], "str"),
        (["control", "case"], pd.CategoricalDtype(["unused", "control", "case"])),
        ([2, 1], pd.CategoricalDtype([2, 1])),
    ],
)
def test_a_classifiers_curve_band_and_points_are_probabilities(labels, dtype):
    codes = (NOISY["v"] > 1.5).astype(int)
    data = NOISY.assign(v=pd.Series([labels[code] for code in codes], dtype=dtype))
    ax = with_function(data, model=sl.LogisticRegression())
    ((xs, ys),) = curves(ax)
    expected = sl.LogisticRegression().fit(X, codes).predict_interval(xs)
    assert_allclose(ys, expected["fit"])
    assert_allclose(get_band_limits(ax), expected.iloc[-1][["lower", "upper"]])
    assert_allclose(ax.collections[1].get_offsets()[:, 1], codes)
    assert ax.get_ylabel() == f"Probability that v = {labels[1]}"
    # scikit-learn sorts the classes, whatever the order of the categories.
    ((_, ys),) = curves(with_function(data, model=LogisticRegression(alpha=0)))
    assert_allclose(ys, expected["fit"], atol=1e-3)


def test_the_stat_puts_a_classifiers_curve_and_band_on_the_scale_of_y():
    codes = (NOISY["v"] > 1.5).astype(int)
    ax = with_objects(NOISY.assign(v=1 + 4 * codes), model=sl.LogisticRegression())
    ((xs, ys),) = curves(ax)
    expected = 1 + 4 * sl.LogisticRegression().fit(X, codes).predict_interval(xs)
    assert_allclose(ys, expected["fit"])
    assert_allclose(get_band_limits(ax), expected.iloc[-1][["lower", "upper"]])


def test_series_with_the_same_labels_in_different_orders_are_refused():
    shuffled = NOISY.sort_values("v")
    with pytest.raises(ValueError, match="x and y have the same index labels"):
        sl.plots.smooth(x=shuffled["u"], y=NOISY["v"])
    with pytest.raises(ValueError, match="x and hue have the same index labels"):
        with_function(shuffled, hue=NOISY["u"] > 15)
    # Arrays have no labels, so they are paired by position.
    ((_, ys),) = curves(sl.plots.smooth(shuffled, x="u", y=shuffled["v"].to_numpy()))
    assert_allclose(ys, curves(with_function(NOISY))[0][1])


def test_the_default_band_covers_a_curve_that_span_three_quarters_misses():
    rng, covered = np.random.default_rng(0), []
    for _ in range(10):
        x = rng.random(5_000)
        y = rng.normal(np.sin(2 * np.pi * x), 0.3)
        ax = sl.plots.smooth(x=x, y=y, scatter=False)
        ((xs, _),) = curves(ax)
        band = ax.collections[0].get_paths()[0]
        covered.append(band.contains_points(np.c_[xs, np.sin(2 * np.pi * xs)][1:-1]))
    assert np.mean(covered) > 0.9


def test_panels_share_one_legend_and_its_colours():
    data = pd.concat([EXACT.assign(year=2001), EXACT[30:].assign(year=2002)])
    with mpl.rc_context({"figure.constrained_layout.use": True}):
        grid = with_function(data, hue="g", col="year")
    first, second = grid.axes.flat
    assert (first.get_title(), second.get_title()) == ("year = 2001", "year = 2002")
    assert [line.get_color() for line in second.lines] == [first.lines[1].get_color()]
    assert {"g", "a", "b", "u", "v"} <= rendered_text(first)


def test_many_groups_all_differ():
    ax = with_function(pd.concat(NOISY.assign(g=g) for g in range(9)), hue="g")
    assert len({line.get_color() for line in ax.lines}) == len(legend(ax)) == 9


def test_the_stat_follows_the_orientation():
    plot = so.Plot(x=X**2, y=X).add(so.Line(), sl.plots.Smooth(), orient="y")
    ((xs, ys),) = curves(render(plot))
    assert_allclose(xs, ys**2)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: sl.plots.smooth(EXACT, x="w", y="v"), "no column 'w'"),
        (lambda: sl.plots.smooth(EXACT, x="g", y="v"), "'g' is not numeric"),
        (lambda: sl.plots.smooth(x=[1, 2], y=[1]), "differ in length"),
        (lambda: with_function(EXACT, hue="v"), "pd.qcut"),
        (lambda: with_function(EXACT, col="g", ax=plt.gca()), "col or ax"),
        (
            lambda: sl.plots.smooth(x=X, y=X % 2, model=sl.LDA(), logy=True),
            "leave out logy",
        ),
        (lambda: with_function(EXACT, band="wide"), "band must be"),
        (lambda: with_objects(EXACT.assign(u=EXACT["g"])), "numbers or dates along x"),
    ],
)
def test_nonsense_is_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_seaborn_is_imported_only_when_needed():
    program = "import sys, statlearn.plots; sys.exit('seaborn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
