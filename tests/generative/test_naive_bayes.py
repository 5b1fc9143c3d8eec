import datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from sklearn.metrics import log_loss

import statlearn as sl
from tests.mixed_table import mixed_table
from tests.reference import load_reference

DAYS = pd.date_range("2020", periods=3, tz="UTC")
NUMERIC_KINDS = ["gaussian", "histogram", "kde"]
SHAPES = {
    "normal": lambda z: z,
    "skewed": lambda z: np.exp(2 * z),
    "left-skewed": lambda z: -np.exp(3 * z),
    "heavy-tailed": lambda z: stats.cauchy.ppf(stats.norm.cdf(z)),
}


def two_normals(n_rows, n_columns=1, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(n_rows) < 0.25).astype(int)
    return rng.normal(size=(n_rows, n_columns)) + y[:, None], y


def test_counts_become_proportions():
    answers = np.repeat(["one", "two", "three", "one"], [32, 55, 13, 20])
    X, y = pd.DataFrame({"answer": answers}), np.repeat(["k", "other"], [100, 20])
    plain = sl.NaiveBayes(alpha=0).fit(X, y)
    found = plain.feature_density("answer", ["one", "two", "three", "unseen", None])
    assert_allclose(found["k"], [0.32, 0.55, 0.13, 0, np.nan])
    assert_allclose(plain.predict_proba(X[40:41]), [[1, 0]])
    smoothed = sl.NaiveBayes().fit(X, y).estimates_["answer"]
    assert_allclose(smoothed.loc["two"], [56 / 103, 1 / 23])


def test_a_row_that_every_class_rules_out_gets_the_priors():
    model = sl.NaiveBayes(alpha=0).fit([["a", "x"]] * 3 + [["b", "y"]], [0, 0, 0, 1])
    assert_allclose(model.predict_proba([["a", "y"]]), [[0.75, 0.25]])


@pytest.mark.parametrize("kind", NUMERIC_KINDS)
def test_a_mixed_table_fits_as_it_is(kind):
    X, y = mixed_table()
    original = X.copy()
    model = sl.NaiveBayes(kind).fit(X, y)
    numeric = [column for column, found in model.kinds_.items() if found == kind]
    assert numeric == ["float", "Int64", "Float32", "boxed", "date", "no numbers"]
    assert set(model.kinds_.values()) == {kind, "categorical"}
    assert model.score(*mixed_table(seed=1)) > 0.9
    assert list(model.estimates_) == list(X)
    pd.testing.assert_frame_equal(X, original)


@pytest.mark.parametrize("kind", NUMERIC_KINDS)
def test_a_gap_is_the_same_as_not_having_the_column(kind):
    X, y = mixed_table()
    model = sl.NaiveBayes(kind).fit(X, y)
    for column in X:
        rest = X.drop(columns=column)
        expected = sl.NaiveBayes(kind).fit(rest, y).predict_proba(rest)
        for gap in (None, np.nan, pd.NA):
            found = model.predict_proba(X.assign(**{column: gap}))
            assert_allclose(found, expected, atol=1e-12)


def test_levels_are_matched_by_value_and_unseen_ones_left_out():
    colours = pd.Categorical(["red", "red", "blue"], ["green", "red", "blue"])
    model = sl.NaiveBayes().fit(pd.DataFrame({"colour": colours}), [0, 0, 1])
    for dtype in (object, "string", "category"):
        new = pd.DataFrame({"colour": ["green", "blue", "pink"]}, dtype=dtype)
        with pytest.warns(UserWarning, match="lacked: 'green', 'pink'") as caught:
            assert_allclose(model.predict_proba(new)[:, 0], [2 / 3, 3 / 7, 2 / 3])
        assert len(caught) == 1


@pytest.mark.parametrize("codes", [[0, 3], [-5, 3], [3, 10**12]])
def test_number_codes_match_whether_or_not_gaps_made_them_floats(codes):
    model = sl.NaiveBayes("categorical").fit(np.array([codes]).T, ["a", "b"])
    with pytest.warns(UserWarning, match=r"lacked: 2\.0\."):
        found = model.predict_proba(np.array([[*codes, np.nan, 2]]).T)
    assert_allclose(found[:, 0], [2 / 3, 1 / 3, 0.5, 0.5])


def test_a_list_keeps_its_numbers_beside_text():
    rows = [[1.5, "a", True], [2.5, 7, False], [0.5, "a", True], [4.0, "b", False]]
    model = sl.NaiveBayes().fit(rows, [0, 1, 0, 1])
    assert model.kinds_ == {0: "gaussian", 1: "categorical", 2: "categorical"}


def test_dates_are_days_whatever_their_type():
    days = [datetime.date(1970, 1, day) for day in (1, 3, 11, 13)]
    stamps = pd.to_datetime(days)
    durations = stamps - stamps[0]
    boxed = pd.Series(list(durations), dtype=object)
    for column in (days, stamps, stamps.tz_localize("UTC"), durations, boxed):
        model = sl.NaiveBayes().fit(pd.DataFrame({"day": column}), [0, 0, 1, 1])
        assert_allclose(model.estimates_["day"].loc["mean"], [1, 11])


@pytest.mark.parametrize("kind", [*NUMERIC_KINDS, "categorical"])
def test_a_class_without_values_takes_the_overall_distribution(kind):
    X = np.array([[1, 2, 2, 5, np.nan, np.nan]]).T
    model = sl.NaiveBayes(kind).fit(X, [0, 0, 0, 0, 1, 1])
    assert_allclose(model.predict_proba([[2]]), [[2 / 3, 1 / 3]])


def test_explain_adds_up_to_the_posterior():
    X, y = mixed_table()
    model = sl.NaiveBayes({"float": "kde", "Int64": "histogram"}).fit(X, y)
    rows = X[:20].set_axis(range(120, 100, -1))
    terms = model.explain(rows)
    scores = terms.groupby("row", sort=False).sum()
    assert_allclose(special.softmax(scores, axis=1), model.predict_proba(rows))
    assert_allclose(terms.loc[(120, "(prior)")], np.log(model.priors_))
    for column in ("float", "Int64", "Float32", "text"):
        densities = model.feature_density(column, rows[column]).to_numpy()
        found = np.exp(terms.xs(column, level="term"))
        # Up to the floor under kernel densities; a gap contributes a factor of 1.
        assert_allclose(found, np.nan_to_num(densities, nan=1), atol=0.5 / len(X))


def test_masked_values_are_gaps():
    X = np.ma.masked_equal([[1], [3], [-999], [10], [14]], -999)
    model = sl.NaiveBayes().fit(X, [0, 0, 0, 1, 1])
    assert_allclose(model.estimates_[0].loc["mean"], [2, 12])


@pytest.mark.parametrize("kind", ["histogram", "kde"])
def test_dense_values_with_a_large_offset_are_not_taken_for_ties(kind):
    z, y = two_normals(50_000)
    model = sl.NaiveBayes(kind).fit(1e9 + z / 100, y)
    found = model.feature_density(0, [1e9 + 0.005]) / 100
    assert_allclose(found, stats.norm.pdf(0.5), rtol=0.2)


def test_gaussian_estimates_skip_gaps():
    X, y = two_normals(40_000, 2)
    X[:30, 0] = X[::7, 1] = np.nan
    model = sl.NaiveBayes().fit(X, y)
    for column in (0, 1):
        moments = pd.Series(X[:, column]).groupby(y).agg(["mean", "std"]).T
        assert_allclose(model.estimates_[column], moments)
        expected = stats.norm(*moments.to_numpy()).pdf([[0.3]])
        assert_allclose(model.feature_density(column, [0.3]), expected)


@pytest.mark.parametrize("bandwidth", [None, 0.3])
@pytest.mark.parametrize("shape", [*SHAPES.values(), np.round])
def test_kernel_densities_match_the_exact_sum(shape, bandwidth):
    z, y = two_normals(1000)
    x = shape(z[:, 0])
    x[0] = 1e9
    model = sl.NaiveBayes("kde", bandwidth=bandwidth).fit(x[:, None], y)
    at = np.concatenate([x[:200], x[:200] + 0.1, shape(np.linspace(-4, 5, 200))])
    for k, estimates in model.estimates_[0].items():
        offsets, slope = at[:, None] - x[y == k], 1
        if "asinh unit" in estimates:
            _, centre, unit = estimates
            u, values = (at - centre) / unit, (x[y == k] - centre) / unit
            offsets = np.arcsinh(u)[:, None] - np.arcsinh(values)
            slope = 1 / (unit * np.sqrt(1 + u**2))
        exact = stats.norm.pdf(offsets, scale=estimates["bandwidth"]).mean(axis=1)
        found = model.feature_density(0, at)[k] / slope
        assert_allclose(found, exact, rtol=0, atol=1e-3 * exact.max())


def test_bandwidths_match_r():
    reference = load_reference("classifiers")
    four = pd.DataFrame(reference["data"]["four"])
    model = sl.NaiveBayes("kde").fit(four[["b"]], four["y"])
    expected = reference["bandwidths"]["values"]
    assert_allclose(model.estimates_["b"].loc["bandwidth"], expected)


def test_histogram_heights_are_shares_divided_by_widths():
    X, y = np.array([[0, 0.5, 1, 4, 2, 3]]).T, [0, 0, 0, 0, 1, 1]
    model = sl.NaiveBayes("histogram", alpha=0, bins=[0, 1, 5]).fit(X, y)
    found = model.feature_density(0, [-1, 0.5, 1, 6])
    assert_allclose(found, [[0, 0], [0.5, 0], [0.125, 0.25], [0, 0]])
    assert_allclose(model.predict_proba([[-9], [9]]), [[1, 0], [0.5, 0.5]])
    assert len(model.set_params(bins={0: 3}).fit(X, y).estimates_[0]) == 3


@pytest.mark.parametrize("kind", ["histogram", "kde"])
@pytest.mark.parametrize("shape", SHAPES)
def test_densities_follow_the_truth_whatever_the_shape(kind, shape):
    z, y = two_normals(20_000)
    model = sl.NaiveBayes(kind).fit(SHAPES[shape](z), y)
    # The estimated probability below each point is known from the underlying normal.
    grid = np.linspace(-5, 6, 20_000)
    x = SHAPES[shape](grid)
    density = model.feature_density(0, (x[1:] + x[:-1]) / 2)[0].to_numpy()
    cumulative = np.cumsum(density * np.abs(np.diff(x)))
    assert_allclose(cumulative, stats.norm.cdf(grid[1:]), atol=0.04)


@pytest.mark.parametrize("kind", ["histogram", "kde"])
@pytest.mark.parametrize("shape", SHAPES)
def test_posteriors_are_nearly_the_best_possible_whatever_the_shape(kind, shape):
    (z, y), (new, truth) = two_normals(5000, 3), two_normals(5000, 3, seed=1)
    best = special.expit((new - 0.5).sum(axis=1) - np.log(3))
    model = sl.NaiveBayes(kind).fit(SHAPES[shape](z), y)
    found = model.predict_proba(SHAPES[shape](new))
    assert log_loss(truth, found) < log_loss(truth, best) + 0.02


@pytest.mark.parametrize("kind", ["histogram", "kde"])
def test_a_stray_value_costs_no_resolution(kind):
    z, y = two_normals(4000)
    X = np.vstack([50 + z, [[1e9]]])
    model = sl.NaiveBayes(kind).fit(X, np.append(y, 0))
    at = np.linspace(47, 53.5, 200)
    error = model.feature_density(0, at) - stats.norm([50, 51]).pdf(at[:, None])
    assert (np.abs(error).mean() < 0.03).all()


def test_a_hole_in_a_kernel_density_is_no_veto():
    X = np.concatenate([np.arange(50), np.arange(1000, 1050)])[:, None]
    model = sl.NaiveBayes("kde").fit(X, np.repeat([0, 1], 50))
    assert_allclose(model.predict_proba([[25]]), [[100 / 101, 1 / 101]])


def test_a_value_far_from_every_class_favours_none():
    model = sl.NaiveBayes("kde").fit(*two_normals(200))
    assert_allclose(model.predict_proba([[1e9], [-1e9]]), [model.priors_] * 2)


@pytest.mark.parametrize("kind", ["histogram", "kde"])
@pytest.mark.parametrize("shape", [np.round, lambda z: np.exp(2 * z) * (z > 1.5)])
def test_a_heap_of_ties_gets_its_true_class_shares(kind, shape):
    z, y = two_normals(50_000)
    X = shape(z)
    found = sl.NaiveBayes(kind).fit(X, y).predict_proba([[0]])[0, 1]
    assert found == pytest.approx(y[X[:, 0] == 0].mean(), abs=0.005)


@pytest.mark.parametrize("kind", ["histogram", "kde"])
@pytest.mark.parametrize("spread", [0.3, 3])
def test_values_that_differ_by_rounding_are_tied(kind, spread):
    z, y = two_normals(500)
    exact = np.round(spread * z) / 10
    start = np.random.default_rng(0).integers(100, size=z.shape) / 10
    computed = (start + exact) - start
    assert (computed != exact).any()
    expected = sl.NaiveBayes(kind).fit(exact, y).feature_density(0, exact[:, 0])
    found = sl.NaiveBayes(kind).fit(computed, y).feature_density(0, exact[:, 0])
    assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"density": "normal"}, "density must be one of 'auto', 'gaussian'.*'normal'"),
        ({"density": {"float": "normal"}}, "density must be one of"),
        ({"density": {"flaot": "kde"}}, "density names the column 'flaot'"),
        ({"density": {"text": "kde"}}, "'text' of X must hold numbers"),
        ({"alpha": -1}, "alpha must be"),
        ({"bins": 10**9}, "bins must be"),
        ({"bins": [2, 1]}, "increasing edges"),
        ({"bins": ["a", "b"]}, "increasing edges"),
        ({"bandwidth": 0}, "bandwidth must be"),
        ({"bandwidth": {"flaot": 1}}, "bandwidth names the column 'flaot'"),
    ],
)
def test_bad_parameters_are_explained(params, message):
    with pytest.raises(ValueError, match=message):
        sl.NaiveBayes(**params).fit(*mixed_table())


def test_sizes_past_the_limits_are_refused():
    ids = np.arange(200_000)[:, None]
    with pytest.raises(ValueError, match=r"200,000 levels.*'x0'"):
        sl.NaiveBayes("categorical").fit(ids, ids[:, 0] % 1000)
    with pytest.raises(ValueError, match="too narrow for column 'x0'"):
        sl.NaiveBayes("kde", bandwidth=1e-9).fit(ids, ids[:, 0] > 0)
    with pytest.raises(ValueError, match="fewer rows"):
        sl.NaiveBayes().fit(ids, ids[:, 0] % 1000).explain(ids)


@pytest.mark.parametrize("types", [(str, int), (str, float), (int, str), (float, str)])
def test_codes_match_whether_read_as_text_or_as_numbers(types):
    X, y = pd.DataFrame({"code": [1, 1, 1, 2, 2, 2]}), list("aababb")
    model = sl.NaiveBayes("categorical", alpha=0).fit(X.astype(types[0]), y)
    assert_allclose(model.predict_proba(X[2:4].astype(types[1]))[:, 0], [2 / 3, 1 / 3])


def test_periods_count_as_the_days_on_which_they_start():
    dates = pd.Series(pd.date_range("2020-01-01", periods=8, freq="MS"))
    dates[2], y = pd.NaT, list("aaaabbbb")
    found, expected = (
        sl.NaiveBayes().fit(column.to_frame("month"), y).estimates_["month"]
        for column in (dates.dt.to_period("M"), dates)
    )
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.filterwarnings("ignore:.*training rows lacked")
@pytest.mark.parametrize(
    ("levels", "same", "other"),
    [
        (np.float32([0.1, 0.7]), [0.1, 0.7], [0.4]),
        (np.array([0.3, 1]), [0.1 + 0.2, 1], [np.nan]),
        (DAYS[:2], DAYS[:2].tz_convert("Asia/Tokyo"), DAYS[2:]),
    ],
)
def test_two_values_are_recognised_in_any_precision_or_zone(levels, same, other):
    model = sl.NaiveBayes().fit(levels.repeat(3), [0, 0, 0, 1, 1, 1])
    assert model.kinds_ == {0: "categorical"}
    assert_allclose(model.predict_proba(same)[:, 0], [4 / 5, 1 / 5])
    assert_allclose(model.predict_proba(other), 0.5)
