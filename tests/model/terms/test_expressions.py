"""The values of expressions, and the code that they must not run."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import statlearn as sl
from statlearn._core.inputs import Table
from statlearn._model.terms.formula import parse
from statlearn._model.terms.functions import FUNCTIONS
from statlearn._model.terms.variables import Values
from tests.reference import load_reference

R = load_reference("formulas")
DOSES = ["low", "mid", "high"]
TABLE = pd.DataFrame(
    {
        "x": [1.0, 2, 4, 8],
        "z": [2, 4, 2, 4],
        "a": [False, True, False, True],
        "b": [False, False, True, True],
        "g": ["p", "q", "it's", "p"],
        "unordered": pd.Categorical(list("uvuv")),
        "dose": pd.Categorical([*DOSES, "low"], DOSES, ordered=True),
        "small": np.array([100, 120, -128, 127], dtype=np.int8),
    }
)


def learn_variable(terms, X):
    values = Values(Table.of(X))
    ((expression,),) = parse(terms, values.table.names).products
    return values.learn(expression)


def evaluate_terms(terms, X=TABLE, new_X=None):
    variable = learn_variable(terms, X)
    values = variable.read(Table.of(X if new_X is None else new_X))
    if variable.levels is None:
        return np.squeeze(values)
    return [variable.levels[code] for code in values]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("I(a + b)", [0, 1, 1, 2]),
        ("np.add(a, b)", [0, 1, 1, 2]),
        ("I(a - b)", [0, 1, -1, 0]),
        ("I((x > 1) + (x > 2))", [0, 1, 2, 2]),
        ("I(-a)", [0, -1, 0, -1]),
        ("exp(a)", [1, np.e, 1, np.e]),
        ("I(small * small)", [10_000, 14_400, 16_384, 16_129]),
        ("I(z**70)", [2.0**70, 2.0**140] * 2),
        ("I(z**-1)", [0.5, 0.25] * 2),
        ("I(-x**2 + 2**3**2)", [511, 508, 496, 448]),
        ("I(x - z - 1 + 8 / z / 2)", [0, -2, 3, 4]),
        ("I(-x % 3 + x // 3)", [2, 1, 3, 3]),
        ("I(x > 1 & x < 8 | ~a & !b)", [1, 1, 1, 0]),
        ("log(x, 2)", [0, 1, 2, 3]),
        ("np.log(x, base=z)", [0, 0.5, 2, 1.5]),
        ("maximum(x, z, 3)", [3, 4, 4, 8]),
        ("round(x / 3, digits=1)", [0.3, 0.7, 1.3, 2.7]),
        ("cos(np.pi * x)", [-1, 1, 1, 1]),
        ("where(g == 'p', x, 0)", [1, 0, 0, 8]),
        ("select([x < 2, x < 5], [10, z], default=-1)", [10, 4, 2, -1]),
        ("clip(x, None, z)", [1, 2, 2, 4]),
        ("clip(x, min=2, max=5)", [2, 2, 4, 5]),
        ("isin(g, ('q', 'it\\'s'))", [0, 1, 1, 0]),
        ("isin(x, [1, 8], invert=True)", [0, 1, 1, 0]),
        ("digitize(x, np.arange(0, 10, 3))", [1, 1, 2, 3]),
        ("searchsorted(np.linspace(0, 8, 3), x)", [1, 1, 1, 2]),
        ("interp(x, [2, 6], [0, 1], right=5)", [0, 0, 0.5, 5]),
        ("polyval([2, -1], x)", [1, 3, 7, 15]),
        ("nan_to_num(sqrt(x - 4), nan=-1)", [-1, -1, 0, 2]),
        ("np.mean([x, z], axis=0)", [1.5, 3, 3, 6]),
        ("column_stack([x, a])", [[1, 2, 4, 8], [0, 1, 0, 1]]),
        ("poly(x, 2, raw=True)", [[1, 2, 4, 8], [1, 4, 16, 64]]),
        ("scale(x, center=2, scale=4)", [-0.25, 0, 0.5, 1.5]),
        ("I(center(x) * (center(x) > 0))", [0, 0, 0.25, 4.25]),
        ("I(g < 'q')", [1, 0, 1, 1]),
        ("I('low' < dose)", [0, 1, 1, 0]),
    ],
)
def test_values(terms, expected):
    assert_allclose(evaluate_terms(terms), expected, atol=1e-12)
    last_row = evaluate_terms(terms, new_X=TABLE[3:])
    assert_allclose(np.squeeze(last_row), np.array(expected)[..., 3], atol=1e-12)


def test_text_results_are_factors():
    assert evaluate_terms("where(x < 3, g, 'none')") == ["p", "q", "none", "none"]
    assert evaluate_terms("I(unordered + '!')") == ["u!", "v!"] * 2
    assert learn_variable("C(z, reference=4)", TABLE).levels == [4, 2]
    assert learn_variable("factor(dose, 'high')", TABLE).levels == [
        "high",
        "low",
        "mid",
    ]
    assert evaluate_terms("C(g, 'q')", new_X=TABLE[:1]) == ["p"]


UFUNCS = [name for name in FUNCTIONS if isinstance(getattr(np, name, None), np.ufunc)]


@pytest.mark.parametrize("name", UFUNCS)
def test_ufuncs_equal_numpy_and_have_no_out_argument(name):
    function = getattr(np, name)
    X = pd.DataFrame({"x": [0.2, 0.5, 0.7, 0.9], "z": [0.6, 0.5, 0.1, 0.3]})
    if name.startswith(("bitwise", "invert")):
        X = X > 0.4
    elif name in ("acosh", "arccosh"):
        X += 1
    names = ["x", "z"][: function.nin]
    expected = function(*(X[column].to_numpy() for column in names))
    assert_allclose(evaluate_terms(f"np.{name}({', '.join(names)})", X), expected)
    with pytest.raises(ValueError, match="unexpected keyword argument 'out'"):
        evaluate_terms(f"{name}({', '.join(names)}, out=z)", X)


def test_fitted_transforms_equal_r():
    X = pd.DataFrame(R["data"])
    new_X = X[:4].assign(c=R["new"])
    assert_allclose(evaluate_terms("poly(c, 6)", X, new_X).T, R["poly"], rtol=1e-9)
    assert_allclose(evaluate_terms("scale(c)", X), R["scale"])
    assert_allclose(evaluate_terms("scale(c, center=False)", X), R["scale_uncentred"])


@pytest.mark.parametrize(("shift", "unit"), [(0, 1e-100), (0, 1e100), (1e9, 1)])
def test_poly_is_orthonormal_in_any_units(shift, unit):
    basis = evaluate_terms(
        "poly(x, 20)", pd.DataFrame({"x": shift + unit * np.r_[:200]})
    )
    assert_allclose(basis @ basis.T, np.eye(20), atol=1e-12)


def test_state_is_plain_data_that_does_not_grow_with_the_rows():
    terms, sizes = "I(poly(scale(x), 2) * (dose > 'low') * (C(g, 'q') == 'p'))", []
    for repeat_count in 1, 1000:
        variable = learn_variable(terms, pd.concat([TABLE] * repeat_count))
        assert json.loads(json.dumps(variable.state)) == variable.state
        sizes.append(len(pickle.dumps(variable)))
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize(
    "new_doses",
    [DOSES, pd.Categorical(DOSES), pd.Categorical(DOSES, DOSES[::-1], ordered=True)],
)
def test_comparisons_keep_the_training_order(new_doses):
    model = sl.LeastSquares(terms="I(dose >= 'mid')").fit(TABLE[:3], [1, 5, 5])
    assert_allclose(model.predict(pd.DataFrame({"dose": new_doses})), [1, 5, 5])
    with pytest.raises(ValueError, match="'huge' is not among the ordered levels low"):
        model.predict(pd.DataFrame({"dose": ["huge"]}))


def test_comparisons_match_codes_that_were_read_as_another_type():
    numbers, text = (
        pd.DataFrame({"k": [1, 2, 10]}),
        pd.DataFrame({"k": ["1", "2", "10"]}),
    )
    assert evaluate_terms("I(k == 2)", numbers, text) == [False, True, False]
    assert evaluate_terms("isin(k, ['2'])", text, numbers) == [False, True, False]
    for terms in "I(k > 2)", "I(k)", "log(k)":
        with pytest.raises(ValueError, match="text"):
            evaluate_terms(terms, numbers, text)


@pytest.mark.parametrize(
    ("terms", "dtype", "start"),
    [
        *(("C(store)", dtype, 2**60) for dtype in ["int64", "Int64", object, "polars"]),
        ("C(store)", "int64[pyarrow]", -(2**60)),
        ("C(store)", "uint64", 2**63),
        ("store", "category", 2**60),
        ("C(store, 1152921504606846978)", "int64", 2**60),
        ("C(np.int64(round(store)))", "int64", 2**60),
        ("C(store % 10)", "uint64", 2**63),
        ("I(store - 2**60)", "int64", 2**60),
        ("I(store == 1152921504606846977) + I(store > 2**60 + 2)", "int64", 2**60),
        ("isin(store, [2**63 + 1]) + I(store >= 2**63 + 3)", "uint64", 2**63),
        ("C(where(store > 0, store, 0))", "int64", 2**60),
    ],
)
def test_large_integers_stay_distinct(terms, dtype, start):
    stores, y = [start + 1, start + 2, start + 3] * 2, [1.0, 2, 3] * 2
    if dtype == "polars":
        X = pl.DataFrame({"store": stores})
    else:
        X = pd.DataFrame({"store": pd.Series(stores, dtype=dtype)})
    model = sl.LeastSquares(terms=terms).fit(X, y)
    assert_allclose(model.predict(X), y)
    assert_allclose(model.predict(X[1:2]), [2])


def test_large_integers_do_not_wrap_around():
    X = pd.DataFrame({"n": [2**62, -(2**62), 3]})
    assert_array_equal(evaluate_terms("I(n * 4)", X), [2.0**64, -(2.0**64), 12])


@pytest.mark.parametrize(
    "terms",
    [
        "I(x + (open('f', 'w') is None))",
        "I(x + open('f', 'w'))",
        "np.save('f', x)",
        "I(x.tofile('f'))",
        "I((x).tofile('f'))",
        "I(x + __import__('os').mkdir('f'))",
    ],
)
def test_terms_is_not_run_as_code(terms, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=r"is not a formula|has no function"):
        sl.LeastSquares(terms=terms).fit(TABLE, [1, 2, 3, 4])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("sqrt(x, z)", r"too many positional arguments; sqrt takes \(x\)"),
        ("I(x[0])", "no subscripts"),
        ("I(x + [1, 2, 3, 4])", "got a list"),
        ("isin(x, z)", "test_elements must be a single constant"),
        ("digitize(x, z)", "bins must be a single constant"),
        ("np.cumsum(x)", "depends on the other rows"),
        ("I(x - np.mean(x, axis=0))", r"write mean\(\[a, b\], axis=0\)"),
        ("I(x + 9**9**9)", "limit of 1.8e308"),
        ("poly(x, 500)", "limit is 100"),
        ("poly(x, 0)", "limit is 100.* from 1 to 100"),
        ("poly(x, 4)", "limit of 3 for 4 distinct"),
        ("poly(x, z)", "degree must be a single constant"),
        ("nan_to_num(poly(log(8 - x), 2))", "NaN or infinite in 1 row.*position 3"),
        ("scale(log(8 - x))", "NaN or infinite in 1 row.*position 3"),
        ("C(sqrt(x - 2))", "1 NaN or infinite value, in row 0"),
        ("scale(0 * x)", "constant column"),
        ("digitize(x, arange(1e12))", "limit for a sequence is 1,000"),
        ("log(g)", "'g' is text or a factor"),
        ("I(x == 'p')", "compares numbers with the text 'p'"),
        ("I(unordered > 'u')", "ordered=True"),
        ("I(dose > 'medium')", "not among the ordered levels"),
        ("I(1 < x < 3)", "a < x & x < b"),
        ("I(a and b)", "Write &"),
        ("I(g %in% c('p'))", "isin"),
        ("ifelse(a, x, 0)", r"Write where\("),
        ("sqr(x)", "Did you mean sqrt"),
        ("poly(x, 2, raw=TRUE)", "Write True"),
    ],
)
def test_errors_name_the_cause(terms, message):
    with pytest.raises(ValueError, match=message):
        evaluate_terms(terms)


@pytest.mark.parametrize("terms", ["x + g", "log(x):g"])
def test_advice_for_missing_values_works_with_terms(terms):
    X, y = TABLE.assign(x=[1, np.nan, 4, 8]), [1, 2, 3, 4]
    model = sl.LeastSquares(terms=terms)
    with pytest.raises(ValueError, match=r"X\.fillna") as error:
        model.fit(X, y)
    assert "with_preprocessing" not in str(error.value)
    assert model.fit(X.fillna({"x": 2}), y).df_ == 4
