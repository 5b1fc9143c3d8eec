"""plots.effects and plots.diagnostics draw the model's own numbers."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

import statlearn as sl


@pytest.fixture(scope="module")
def auto():
    return sl.datasets.load_auto()


def curves(ax):
    return [line for line in ax.lines if len(line.get_xdata()) > 2]


def test_a_column_s_terms_share_one_curve_with_its_band(auto):
    model = sl.LeastSquares(terms="weight + I(weight**2) + year").fit(auto, auto["mpg"])
    weight, year = sl.plots.effects(model, level=0.9)
    x, effect = curves(weight)[0].get_data()
    _, linear, square, slope = model.coefficients()["estimate"]
    w = auto["weight"]
    assert_allclose(effect, linear * (x - w.mean()) + square * (x**2 - (w**2).mean()))
    # A line's band is widest at the end that is farthest from the mean.
    low, high = model.coefficients(0.9).loc["year", ["lower", "upper"]]
    band = year.collections[0].get_paths()[0].vertices[:, 1]
    assert band.max() == pytest.approx(high * (82 - auto["year"].mean()))
    assert low < slope < high
    assert weight.get_ylim() == year.get_ylim()
    assert weight.get_ylabel() == "Effect on mpg"


def test_curves_by_group_include_the_groups_heights(auto):
    model = sl.AdditiveRegressor("s(weight, by=C(origin))").fit(auto, auto["mpg"])
    [ax] = sl.plots.effects(model)
    assert [line.get_label() for line in curves(ax)] == ["1", "2", "3"]
    constant = model.effects(auto[:1])["effect", "constant"].iloc[0]
    for origin, line in enumerate(curves(ax), start=1):
        x, effect = line.get_data()
        assert x.max() == auto["weight"][auto["origin"] == origin].max()
        rows = pd.DataFrame({"weight": x, "origin": origin})
        assert_allclose(effect + constant, model.predict(rows))


def test_a_factor_s_points_are_its_group_means(auto):
    model = sl.LeastSquares(terms="C(cylinders)").fit(auto, auto["mpg"])
    [ax] = sl.plots.effects(model)
    means = auto.groupby("cylinders")["mpg"].mean()
    assert [label.get_text() for label in ax.get_xticklabels()] == list("34568")
    assert_allclose(ax.lines[0].get_ydata().astype(float), means - auto["mpg"].mean())


def test_surfaces_dates_arrays_and_a_choice_of_columns(auto):
    X = auto.assign(sold=pd.to_datetime("19" + auto["year"].astype(str), utc=True))
    terms = "s(weight, horsepower) + s(sold) + C(origin) * cylinders * acceleration"
    model = sl.AdditiveRegressor(terms, "poisson").fit(X, X["mpg"])
    sold, surface, three = sl.plots.effects(
        model, ["sold", "weight", "origin"], residuals=True
    )
    assert (sold.get_xlabel(), sold.get_ylabel()) == ("sold", "Effect on log mpg")
    assert (surface.get_xlabel(), surface.get_ylabel()) == ("horsepower", "weight")
    assert three.get_title() == "At origin = 1"
    sold.figure.canvas.draw()
    assert "1980" in [label.get_text() for label in sold.get_xticklabels()]
    array = sl.LeastSquares(2).fit(auto["weight"].to_numpy(), auto["mpg"])
    given = plt.subplots()[1]
    assert sl.plots.effects(array, ax=given).tolist() == [given]


def test_a_term_that_separates_is_drawn():
    wage = sl.datasets.load_wage()
    with pytest.warns(UserWarning, match="Separation"):
        model = sl.AdditiveClassifier("s(age) + education").fit(
            wage, wage["wage"] > 250
        )
    age, education = sl.plots.effects(model)
    rows = wage.drop_duplicates("education").sort_values("education")
    expected = model.effects(rows)["effect", "education"]
    assert_allclose(education.containers[0][0].get_ydata().astype(float), expected)
    assert np.ptp(age.get_ylim()) < 12


@pytest.mark.parametrize("model", [sl.LeastSquares(), sl.Loess(), sl.SmoothingSpline()])
def test_diagnostics_show_the_table(model, auto):
    cars = auto.set_axis(auto["name"])
    rows = model.fit(cars["weight"], cars["mpg"]).diagnostics()
    residuals, _, normal, influence = sl.plots.diagnostics(model, n_labels=2)
    assert_allclose(
        residuals.collections[0].get_offsets(), rows[["fitted", "residual"]]
    )
    expected = [norm.ppf((np.arange(392) + 0.5) / 392), np.sort(rows["standardized"])]
    assert_allclose(normal.collections[0].get_offsets().T, expected, atol=1e-12)
    named = {text.get_text() for text in influence.texts}
    assert named == set(rows["cooks"].nlargest(2).index)


def test_a_right_classifier_s_groups_lie_in_the_band():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    model = sl.LogisticRegression().fit(x, rng.logistic(size=len(x)) < 2 * x - 2)
    groups, _ = sl.plots.diagnostics(model)
    band, points = groups.collections
    edge = band.get_paths()[0].vertices
    edge = edge[edge[:, 1] > 0]
    p, residuals = points.get_offsets().T
    inside = np.abs(residuals) < np.interp(p, *edge[edge[:, 0].argsort()].T)
    assert len(p) == 40
    assert inside.mean() >= 0.85


@pytest.mark.parametrize("n", [4, 12, 60])
def test_diagnostics_of_few_rows_and_two_fitted_values(n):
    y = np.random.default_rng(0).normal(size=n)
    assert (
        len(sl.plots.diagnostics(sl.LeastSquares().fit(["a", "b"] * (n // 2), y))) == 4
    )


def test_what_cannot_be_drawn_is_explained(auto):
    X, y = auto[["weight", "year"]], auto["mpg"]
    for plot in sl.plots.effects, sl.plots.diagnostics:
        with pytest.raises(TypeError, match="got KNNRegressor"):
            plot(sl.KNNRegressor().fit(X, y))
        with pytest.raises(ValueError, match="panels; got 1 axes"):
            plot(sl.LeastSquares().fit(X, y), ax=plt.subplots()[1])
    with pytest.raises(ValueError, match="no column 'colour'"):
        sl.plots.effects(sl.LeastSquares().fit(X, y), ["colour"])
    with pytest.raises(ValueError, match="passes through every row"):
        sl.plots.diagnostics(sl.LeastSquares().fit([0, 1], [0, 1]))
