"""Run the R appendix's rows as they are printed, beside R's answers to the same rows."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.reference import load_reference

PAGE = (Path(__file__).parents[1] / "chapters" / "coming-from-r.qmd").read_text()
ROW = re.compile(r"^\| `(.*)` \| `(.*)` \|$", re.MULTILINE)
SECTIONS = dict(re.findall(r"\{#sec-from-r-(\w+)\}(.*?)(?=^## |\Z)", PAGE, re.S | re.M))
#: Where each side searches for its own smoothness, or reweights in its own way.
TOLERANCES = {"gam": 0.02, "splines": 0.002, "symmetric": 0.001}


def as_numbers(value, auto):
    if hasattr(value, "diagnostics"):
        value = value.diagnostics()["fitted"]
    elif hasattr(value, "predict_proba"):
        value = value.predict_proba(auto)
    value = np.atleast_1d(np.asarray(value, dtype=float))
    return (value[::20] if len(value) == len(auto) else value).ravel()


def test_r_has_answered_every_row():
    stored = [row["call"] for row in load_reference("appendix")["rows"]]
    assert stored == [call for call, _ in ROW.findall(PAGE)], "rerun appendix.R"
    assert len(stored) == len(re.findall(r"^\| (?!R )", PAGE, re.MULTILINE))


@pytest.mark.filterwarnings("ignore:Overdispersion")
@pytest.mark.parametrize("section", [s for s in SECTIONS if ROW.search(SECTIONS[s])])
def test_rows_give_r_s_answers(section):
    scope = {}
    exec(re.search(r"```\{python\}(.*?)```", PAGE, re.S)[1], scope)
    n_before = len(ROW.findall(PAGE[: PAGE.index(SECTIONS[section])]))
    answers = load_reference("appendix")["rows"][n_before:]
    for (_, call), answer in zip(ROW.findall(SECTIONS[section]), answers, strict=False):
        name, code = re.fullmatch(r"(?:(\w+) = )?(.*)", call).groups()
        scope[name] = value = eval(code, scope)
        rtol = TOLERANCES.get("symmetric" if "symmetric" in call else section, 1e-6)
        expected = np.array(answer["value"], dtype=float)
        found, atol = as_numbers(value, scope["auto"]), 0
        if section == "gam" and hasattr(value, "effects"):  # Judged in standard errors.
            found, se = value.predict_interval(scope["auto"][::20]).to_numpy().T[:2]
            found, expected, rtol = found / se, expected / se, 0
            atol = 0.25 if re.search("Classifier|poisson", call) else 0.05
        assert_allclose(found, expected, rtol, atol, err_msg=call)
