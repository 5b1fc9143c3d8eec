"""Any string as `terms` gives a fit or a ValueError."""

import random
import warnings

import numpy as np
import pandas as pd
import pytest

import statlearn as sl
from statlearn._model.terms.functions import FUNCTIONS

COLUMNS = ["x", "z", "count", "flag", "g", "dose", "store", "day", "`größe (m)`"]
LITERALS = [
    *["0", "1", "2", "3", "-1", "0.5", "100", "1e308", "1e-320", "9" * 30, "2**63"],
    *["True", "None", "pi", "np.inf", "np.nan", "'p'", "'mid'", "''", "[]", "[1, 2]"],
]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", ">=", "&", "|"]
KEYWORDS = ["", "", "", "", "", "", "axis=", "out=", "raw=", "scale=", "default="]
COMMON_FUNCTIONS = ["I", "C", "poly", "scale", "center", "where", "isin", "offset"]
FRAGMENTS = [
    *"()[]{}`'\"\\.,:;~^=#@!$ \n\0é²٣\U0001d465\u202e\ud800",
    "%in%",
    "9" * 400,
    "s(",
]


def make_table():
    rng = np.random.default_rng(0)
    doses = ["low", "mid", "high"]
    return pd.DataFrame(
        {
            "x": rng.uniform(1, 2, 40),
            "z": rng.normal(size=40),
            "count": rng.poisson(3, 40),
            "flag": rng.random(40) < 0.5,
            "g": rng.choice(list("pqr"), 40),
            "dose": pd.Categorical(rng.choice(doses, 40), doses, ordered=True),
            "store": 2**60 + rng.integers(3, size=40),
            "day": pd.date_range("2020-01-01", periods=40),
            "größe (m)": rng.random(40).astype(np.float32),
        }
    )


def draw_call(rng, depth):
    name = rng.choice(rng.choice([COMMON_FUNCTIONS, list(FUNCTIONS)]))
    arguments = [draw_expression(rng, depth - 1)]
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        arguments.append(rng.choice(KEYWORDS) + draw_expression(rng, depth - 1, 0.7))
    return f"{name}({', '.join(arguments)})"


def draw_expression(rng, depth, literal_probability=0.15):
    if rng.random() < literal_probability:
        return rng.choice(LITERALS)
    if depth <= 0 or rng.random() < 0.4:
        return rng.choice(COLUMNS)
    left, right = draw_expression(rng, depth - 1), draw_expression(rng, depth - 1, 0.5)
    binary = f"({left} {rng.choice(OPERATORS)} {right})"
    forms = [binary, binary, f"-{left}", f"[{left}, {right}]", draw_call(rng, depth)]
    return rng.choice(forms)


def draw_formula(rng, depth):
    if depth == 0 or rng.random() < 0.3:
        options = rng.choice(["", "", ", z", ", k=4", ", by=g", ", k=1e30"])
        smooth = f"s({draw_expression(rng, 1)}{options})"
        forms = [rng.choice(COLUMNS), draw_call(rng, 3), smooth, rng.choice(".01")]
        return rng.choices(forms, weights=[4, 6, 1, 1])[0]
    left, right = draw_formula(rng, depth - 1), draw_formula(rng, depth - 1)
    operator = rng.choice(["+", "+", "+", "-", ":", "*", "/", "%in%"])
    return rng.choice(["{}", "{}", "({})", "({})**2"]).format(
        f"{left} {operator} {right}"
    )


def mutate_text(rng, text):
    start = rng.randrange(len(text))
    stop = start + rng.randrange(4)
    inserted = rng.choice([rng.choice(FRAGMENTS), text[start:stop] * 200, ""])
    return text[:start] + inserted + text[stop:]


def try_fit(estimator_type, terms, X):
    """Return whether the model could be fitted; any error but ValueError propagates."""
    y = np.random.default_rng(1).integers(2, size=len(X))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            model = estimator_type(terms=terms).fit(X, y)
        except ValueError as error:
            assert type(error) is not np.linalg.LinAlgError, terms
            return False
        assert np.isfinite(model.predict(X[:3])).all(), terms
    return True


@pytest.mark.parametrize(
    "estimator_type", [sl.LeastSquares, sl.AdditiveRegressor, sl.LogisticRegression]
)
def test_generated_and_mutated_formulas(estimator_type):
    rng, X = random.Random(estimator_type.__name__), make_table()
    formulas = [draw_formula(rng, rng.randrange(3)) for _ in range(200)]
    formulas += [mutate_text(rng, text) for text in formulas]
    fit_count = sum(try_fit(estimator_type, terms, X) for terms in formulas)
    assert 30 < fit_count < len(formulas) - 30
