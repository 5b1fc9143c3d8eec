"""R's answers for models with terms, and the tables that they were fitted to."""

import warnings
from functools import cache

import pandas as pd
import pytest

import statlearn as sl
from tests.reference import load_reference

REFERENCE = load_reference("terms")


@cache
def table_named(name):
    if name == "simulated":
        return pd.DataFrame(REFERENCE["simulated"])
    table = getattr(sl.datasets, f"load_{name}")()
    return table.assign(rich=table["wage"] > 150) if name == "wage" else table


def cases(kind):
    return [
        pytest.param(c, id=f"{c['response']} ~ {c['terms']}") for c in REFERENCE[kind]
    ]


def fit_case(model, case):
    """Return the fitted model, and the rows at which R's answers were stored."""
    table = table_named(case["data"])
    weights = table[case["weights"]] if "weights" in case else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Overdispersion")
        model.fit(table, table[case["response"]], weights)
    return model, table.iloc[case["rows"]]
