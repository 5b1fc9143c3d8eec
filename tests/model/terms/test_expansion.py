"""The expansion of a formula's operators, and the limits on its size."""

import re

import numpy as np
import pandas as pd
import pytest

import statlearn as sl
from statlearn._model.terms.formula import parse
from tests.reference import load_reference

R = load_reference("formulas")
NAMES = [f"x{j}" for j in range(600)]


def expand_labels(terms, names="abcdx"):
    products = parse(terms, list(names)).products
    return [":".join(factor.label for factor in product) for product in products]


def test_random_formulas_expand_as_in_r():
    for case in R["cases"]:
        formula = parse(case["formula"], list(R["data"]))
        assert expand_labels(case["formula"], R["data"]) == case["labels"]
        assert formula.has_intercept == ("(Intercept)" in case["columns"])


def test_random_formulas_fit_as_in_r():
    data = pd.DataFrame(R["data"])
    for case in R["cases"]:
        model = sl.LeastSquares(terms=case["formula"]).fit(data, data["y"])
        names = [re.sub(r"[\[\]]", "", name) for name in model.coefficients().index]
        assert names == [c.replace("(Intercept)", "intercept") for c in case["columns"]]
        rss = np.sum((data["y"] - model.predict(data)) ** 2)
        assert rss == pytest.approx(case["rss"], rel=1e-7)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("(a + b + c)**10", "a b c a:b a:c b:c a:b:c"),
        ("(a + b)**1e300", "a b a:b"),
        ("(. - x - d)**2", "a b c a:b a:c b:c"),
        (". + c:a", "a b c d x c:a"),
        ("-a + b", "b"),
        ("log(a) + np.log( a )", "log(a)"),
        ("I(a*.5) + I((b))", "I(a*.5) I((b))"),
    ],
)
def test_labels(terms, expected):
    assert expand_labels(terms) == expected.split()


@pytest.mark.parametrize(
    ("terms", "expected"),
    [("a + -1", False), ("a - 0", True), ("a + (b - 1)", False), ("0 + a - -1", True)],
)
def test_the_last_constant_decides_the_intercept(terms, expected):
    assert parse(terms, ["a", "b"]).has_intercept is expected


def test_in_operator_adds_no_main_effect():
    X = pd.DataFrame({"x": [1, 2, 3] * 2, "g": list("aaabbb")})
    model = sl.LeastSquares(terms="x %in% g").fit(X, [1, 2, 3, 12, 14, 16])
    assert model.intercept_ == pytest.approx(5)


def test_wide_formulas_are_within_the_limits():
    assert expand_labels(".", NAMES) == expand_labels(" + ".join(NAMES), NAMES) == NAMES
    assert len(expand_labels(".**2", NAMES[:99])) == 99 * 100 // 2
    assert len(expand_labels(f"I({' + '.join(NAMES[:300])})", NAMES)) == 1


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("*".join(NAMES[:25]), "5,000 terms, which is the limit"),
        (".**2", "5,000 terms, which is the limit"),
        (":".join(NAMES[:33]), "33 variables; the limit is 32"),
        ("+".join("." * 1000), "limit of 500,000 intermediate terms"),
        (f"I({'+'.join(['x0'] * 500)})", "limit for one expression is 300"),
        (f"I(x0{' + 1' * 500})", "limit for one expression is 300"),
        ("+".join(f"I(x0+{i})" for i in range(1001)), "the limit is 2,000"),
        ("x0+" * 10_000 + "x0", "the limit is 20,000"),
        ("(" * 60 + "x0" + ")" * 60, "the limit is 50 levels"),
        ("log(" * 60 + "x0" + ")" * 60, "the limit is 50 levels"),
        (f"I({'-' * 60}x0)", "the limit is 50 levels"),
        ("x0+" * 40_000 + "x0", "the limit is 100,000"),
        (f"I(x0 + {'9' * 5000})", "limit of 1.8e308"),
    ],
    ids=lambda text: text[:20],
)
def test_limits_are_named(terms, message):
    with pytest.raises(ValueError, match=message) as error:
        parse(terms, NAMES)
    assert len(str(error.value)) < 400


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("(a - 1)**2", r"write I\(\(a - 1\)\*\*2\)"),
        ("(a + b)**0.5", "needs a positive integer"),
        ("a:1", "one side of ':' uses no column"),
        ("2 * a", r"as in I\(2 \* x\)"),
        ("'a'", "in backquotes: `a`"),
        ("a + `b", "quote at character 5 is not closed"),
        ("s(a):b", "can't be part of an interaction"),
        ("s(a, 5)", "takes one or two columns"),
        ("s(a, bs='cr')", "takes one or two columns"),
        ("s(a, k=b)", "must be a plain value"),
        ("s(a, k=4, k=5)", "each option once"),
    ],
)
def test_syntax_errors_give_advice(terms, message):
    with pytest.raises(ValueError, match=message):
        parse(terms, ["a", "b"])


def test_names_that_start_with_a_digit():
    names = ["z", "1stFlrSF", "2020"]
    assert expand_labels("z + 1stFlrSF + `2020`", names) == names
    with pytest.raises(ValueError, match="in backquotes: `2020`"):
        parse("z + 2020", names)
