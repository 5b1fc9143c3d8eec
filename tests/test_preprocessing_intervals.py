"""`with_preprocessing` reports the values that it imputes, in warnings and intervals."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

import statlearn as sl

RNG = np.random.default_rng(0)
X = pd.DataFrame({"x": RNG.normal(size=600), "group": list("aabc") * 150})
SIGNAL = 2 * X["x"] + X["group"].map({"a": 0, "b": 4, "c": 8})
Y = SIGNAL + RNG.normal(size=600)


@pytest.mark.parametrize("method", ["predict", "predict_interval"])
def test_an_unseen_level_gets_one_warning_for_each_column(method):
    pipeline = sl.with_preprocessing(sl.LeastSquares())
    pipeline.fit(X.assign(side=list("lr") * 300), Y)
    new = pd.DataFrame({"x": 0, "group": ["d", "e", "d"], "side": ["l", None, "m"]})
    with pytest.warns(UserWarning, match="training rows lacked") as caught:
        getattr(pipeline, method)(new)
    assert [str(warning.message).split(".")[0] for warning in caught] == [
        "'group' has levels that the training rows lacked: 'd', 'e'",
        "'side' has levels that the training rows lacked: 'm'",
    ]


@pytest.mark.filterwarnings("ignore:.*training rows lacked")
@pytest.mark.parametrize("kind", ["confidence", "prediction"])
def test_the_variance_between_levels_is_added(kind):
    pipeline = sl.with_preprocessing(sl.LeastSquares()).fit(X, Y)
    new = pd.DataFrame({"x": 0, "group": [*"aabc", "d", None]}, index=[7] * 6)
    found = pipeline.predict_interval(new, 0.9, kind)
    plain = pipeline[-1].predict_interval(pipeline[:-1].transform(new), 0.9, kind)
    pd.testing.assert_frame_equal(found[:4], plain[:4])
    variance = np.array([found["fit"][1:4].var(), found["fit"][:4].var(ddof=0)])
    assert_allclose(found["se"][4:] ** 2, plain["se"][4:] ** 2 + variance)
    half_widths = (found["upper"] - found["lower"])[4:] / 2
    assert_allclose(half_widths, norm.ppf(0.95) * found["se"][4:], rtol=1e-3)


@pytest.mark.parametrize("columns", [["x"], ["group"], ["x", "group"]])
def test_intervals_cover_the_response_where_values_are_missing(columns):
    pipeline = sl.with_preprocessing(sl.LeastSquares()).fit(X, Y)
    new = X.assign(**dict.fromkeys(columns, None))
    found = pipeline.predict_interval(new, kind="prediction")
    assert Y.between(found["lower"], found["upper"]).mean() > 0.92


@pytest.mark.parametrize(
    ("model", "y", "maximum"),
    [
        (sl.LogisticRegression(), Y + 2 * RNG.logistic(size=600) > 3, 1),
        (
            sl.AdditiveRegressor(family="poisson"),
            RNG.poisson(np.exp(SIGNAL / 3)),
            np.inf,
        ),
    ],
)
def test_widened_intervals_stay_within_the_range_of_the_response(model, y, maximum):
    pipeline = sl.with_preprocessing(model).fit(X, y)
    found = pipeline.predict_interval(pd.DataFrame({"x": 0, "group": [*"abc", None]}))
    assert (found["lower"] >= 0).all()
    assert (found["upper"] <= maximum).all()
    assert (found["upper"] - found["lower"]).argmax() == 3


def test_terms_that_depend_on_the_units_are_refused():
    with pytest.raises(
        ValueError, match=r"terms='log\(x\)'.*Fit the model to X directly"
    ):
        sl.with_preprocessing(sl.LeastSquares(terms="log(x)"))
    pipeline = sl.with_preprocessing(sl.LeastSquares())
    with pytest.raises(ValueError, match=r"terms='I\(x > 1\)'"):
        sl.flexibility_curve(pipeline, X, Y, param="terms", values=["I(x > 1)"])
    with pytest.raises(ValueError, match=r"terms='I\(x > 1\)'"):
        pipeline.set_params(model__terms="I(x > 1)").fit(X, Y)


def test_terms_that_do_not_depend_on_the_units_work():
    auto = sl.datasets.load_auto()
    X, model = (
        auto[["weight", "year"]],
        sl.AdditiveRegressor("s(weight) + poly(year, 2)"),
    )
    actual = sl.with_preprocessing(model).fit(X, auto["mpg"]).predict(X)
    np.testing.assert_allclose(actual, model.fit(X, auto["mpg"]).predict(X), rtol=1e-5)


def test_robust_loess_intervals_may_be_negative():
    x = pd.DataFrame({"x": np.linspace(0, 1, 50)})
    y = np.random.default_rng(0).normal(x["x"] - 10, 0.1)
    pipeline = sl.with_preprocessing(sl.Loess(family="symmetric")).fit(x, y)
    _, _, lower, upper = pipeline.predict_interval(x[:1] * np.nan).iloc[0]
    assert lower < -9.5 < upper < 0
