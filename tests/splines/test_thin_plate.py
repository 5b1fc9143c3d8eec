import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from scipy.special import ndtri

import statlearn as sl
from tests.spline_reference import cases, reference_data

# GCV has several minima here. mgcv stops at the first it meets, not at the lowest.
MGCV_STOPS_EARLY = {("small_curve", 30), ("small_curve", 100), ("auto1", 100)}
# The basis is too small for this surface, so the error hangs on which functions it
# holds. mgcv's own error moves by 8 to 10% with the seed that picks its knots, and
# Wood's exact basis on all 6,000 points is 5% above the stored figure.
OVER_FIVE_PERCENT = {(2, "skewed", 30)}

# Several cases set a basis that is too small for the truth, to test the truncation.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Neighbouring residuals", "ignore:Extrapolation"
)


def grid(side):
    return np.indices((side, side)).reshape(2, -1).T.astype(float)


@pytest.mark.parametrize(
    "case", cases("thin_plate", "data", "n_basis", "criterion", "standardize", "order")
)
def test_agrees_with_mgcv(case):
    X, y, weights, queries = reference_data(case["data"])
    settings = {
        name: case[name] for name in ("criterion", "n_basis", "standardize", "order")
    }
    model = sl.ThinPlateSpline(**settings).fit(X, y, weights)
    if case["criterion"] == "gcv":
        if (case["data"], case["n_basis"]) in MGCV_STOPS_EARLY:
            assert model.gcv_ < case["score"]
            model.set_params(df=case["df"]).fit(X, y, weights)
        assert model.gcv_ == pytest.approx(case["score"], rel=1e-4)
    band = model.predict_interval(queries)
    assert_allclose(band["fit"], case["fit"], atol=2e-3 * y.std(), rtol=0)
    assert_allclose(band["se"], case["se"], atol=2e-3 * y.std(), rtol=0)
    assert model.df_ == pytest.approx(case["df"], abs=0.05)
    assert model.sigma_ == pytest.approx(case["sigma"], rel=1e-4)
    assert model.smoothing_ == pytest.approx(case["smoothing"], rel=1e-2)


@pytest.mark.parametrize("case", cases("large", "p", "shape", "n_basis"))
def test_large_samples_are_as_accurate_as_mgcv(case, request):
    def uniform(prime):  # As in splines.R.
        squares = np.arange(1, case["n"] + 1) ** 2
        return squares * np.sqrt(prime) % 1 * 0.999998 + 0.000001

    u = np.column_stack([uniform(prime) for prime in (2, 3, 5)[: case["p"]]])
    X, z = {
        "even": (u, 4 * u),
        "normal": (ndtri(u), ndtri(u)),
        "skewed": (np.exp(ndtri(u)), 2 * np.log1p(np.exp(ndtri(u)))),
    }[case["shape"]]
    f = np.sin(2 * z[:, 0]) + (np.cos(z[:, 1]) * z[:, -1] if case["p"] > 1 else 0)
    y = f + 0.5 * ndtri(uniform(7))
    assert y.mean() == pytest.approx(case["y_mean"])
    fit = sl.ThinPlateSpline(None, "gcv", case["n_basis"], order=2).fit(X, y).predict(X)
    ratio = np.sqrt(np.mean((fit - f) ** 2)) / case["rmse"]
    assert ratio < 1.10
    if (case["p"], case["shape"], case["n_basis"]) in OVER_FIVE_PERCENT:
        request.applymarker(
            pytest.mark.xfail(reason="6% above mgcv's error", strict=True)
        )
    assert ratio < 1.05


def test_income_surface(original):
    data = original("Income2")
    X, y = data.iloc[:, :2], data.iloc[:, 2]
    model = sl.ThinPlateSpline(criterion="gcv").fit(X, y)
    # mgcv: gam(Income ~ s(Education, Seniority, k = 30)), on standardised predictors.
    assert (model.df_, model.gcv_) == pytest.approx((17.849, 45.215), abs=5e-4)
    assert_allclose(sl.ThinPlateSpline(df=30).fit(X, y).predict(X), y, atol=1e-9)


@pytest.mark.parametrize(("p", "kernel"), [(2, "thin_plate_spline"), (3, "linear")])
@pytest.mark.parametrize("df", [20, 300])
def test_a_full_basis_is_the_exact_thin_plate_spline(p, kernel, df):
    rng = np.random.default_rng(0)
    X, y, queries = rng.random((300, p)), rng.normal(size=300), rng.random((50, p))
    model = sl.ThinPlateSpline(df=df, n_basis=300, standardize=False, order=2).fit(X, y)
    smoothing = 8 * np.pi * model.smoothing_
    exact = RBFInterpolator(X, y, kernel=kernel, degree=1, smoothing=smoothing)
    assert_allclose(model.predict(queries), exact(queries), atol=1e-6)


@pytest.mark.parametrize("form", [pd.DataFrame, np.ndarray.tolist, np.asfortranarray])
def test_plane_in_any_container(form):
    X, y = form(grid(6)), grid(6) @ [1, 2]
    assert_allclose(sl.ThinPlateSpline().fit(X, y).predict(X), y, atol=1e-10)


def test_a_square_with_one_corner_twice():
    X, y = np.vstack([grid(2), [1, 1]]), [0, 1, 1, 4, 6]
    assert sl.ThinPlateSpline().fit(X, y).n_basis_ == 4
    fit = sl.ThinPlateSpline(df=4).fit(X, y).predict(X)
    assert_allclose(fit, [0, 1, 1, 5, 5], atol=1e-10)


@pytest.mark.parametrize(
    ("side", "n_basis"), [(12, 29), (12, 30), (12, 31), (30, 30), (30, 100), (65, 30)]
)
def test_symmetric_grids_do_not_depend_on_units_or_row_order(side, n_basis):
    rng = np.random.default_rng(0)
    X, order = grid(side), rng.permutation(side**2)
    y = np.sin(9 * X / side).sum(axis=1) + rng.normal(0, 0.2, len(X))
    model = sl.ThinPlateSpline(n_basis=n_basis)
    expected = model.fit(X, y).predict(X)
    moved = X * [0.1, 37] + [0.3, 5]
    assert_allclose(
        model.fit(moved[order], y[order]).predict(moved), expected, atol=1e-6
    )


@pytest.mark.parametrize("columns", [["horsepower"], ["horsepower", "weight"]])
def test_constant_and_collinear_columns_change_nothing(columns):
    auto = sl.datasets.load_auto()
    X, y = auto[columns], auto["mpg"]
    expected = sl.ThinPlateSpline().fit(X, y).predict(X)
    for extra in (7.0, 0.1 * X.sum(axis=1)):
        wide = X.assign(extra=extra)
        assert_allclose(sl.ThinPlateSpline().fit(wide, y).predict(wide), expected)


def test_the_smallest_basis_is_the_plane():
    X, y, _, _ = reference_data("surface")
    fit = sl.ThinPlateSpline(n_basis=3).fit(X, y).predict(X)
    assert_allclose(fit, sl.LeastSquares().fit(X, y).predict(X))


@pytest.mark.parametrize(
    ("settings", "p", "message"),
    [
        ({}, 4, "one to three predictors"),
        ({"n_basis": 2}, 2, "n_basis must be a whole number of at least 3"),
        ({"n_basis": 50_000}, 2, "above the limit of 4,000"),
        ({"df": 101}, 2, r"to 100 \(n_basis\)"),
        ({"order": 4}, 2, "order must be"),
        ({"df": 6}, 3, "from 10 .* With order=2"),
        ({"standardize": "yes"}, 2, "standardize must be"),
    ],
)
def test_refuses_bad_settings(settings, p, message):
    X = np.random.default_rng(0).random((50_000, p))
    with pytest.raises(ValueError, match=message):
        sl.ThinPlateSpline(**settings).fit(X, X[:, 0])


def test_three_predictors_get_the_third_order_where_there_is_room():
    rng = np.random.default_rng(0)
    X, new = rng.random((2, 60, 3))

    def quadratic(X):
        return X[:, 0] * X[:, 1] - X[:, 2] ** 2

    model = sl.ThinPlateSpline().fit(X, quadratic(X))
    assert (model.order_, model.df_) == (3, 10)
    assert_allclose(model.predict(5 * new), quadratic(5 * new), atol=1e-9)
    assert sl.ThinPlateSpline().fit(X[:11], X[:11, 0]).order_ == 2
    X[:, 2] = X[:, 2] > 0.5  # Its square is itself, so the quadratic has nine terms.
    assert sl.ThinPlateSpline().fit(X, quadratic(X)).df_ == 9
