"""Measure each default's error and coverage in every simulated setting, beside R's."""

import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import statlearn as sl
from benchmarks.accuracy.simulations import Sample, samples

RESULTS = Path(__file__).parent.parent / "results" / "accuracy.csv"
SETTING = ["task", "design", "noise", "rows"]
OURS = {
    "curve": ["SmoothingSpline", "ThinPlateSpline", "Loess"],
    "surface": ["ThinPlateSpline", "Loess"],
    "volume": ["ThinPlateSpline", "Loess"],
    "classes": ["NaiveBayes"],
}

#: A sample, a method's name, its fit at the queries, and its 95% intervals' half-widths.
Answer = tuple[Sample, str, Any, Any]


def our_answers(group: list[Sample]) -> Iterator[Answer]:
    """Fit each of our defaults to each sample."""
    for sample in group:
        for name in OURS[str(sample.setting["task"])]:
            with warnings.catch_warnings(action="ignore"):
                model = getattr(sl, name)().fit(sample.X, sample.y)
                if name == "NaiveBayes":
                    fit, margin = model.predict_proba(sample.queries)[:, 1], np.nan
                else:
                    band = model.predict_interval(sample.queries)
                    fit, margin = band["fit"], band["upper"] - band["fit"]
            yield sample, name, fit, margin


def r_answers(group: list[Sample]) -> Iterator[Answer]:
    """Fit R's methods to the samples of one setting."""
    tables = {
        "train": [pd.DataFrame(s.X).add_prefix("x").assign(y=s.y) for s in group],
        "new": [pd.DataFrame(s.queries).add_prefix("x") for s in group],
    }
    with tempfile.TemporaryDirectory() as directory:
        for name, parts in tables.items():
            table = pd.concat(dict(enumerate(parts)), names=["sample"]).droplevel(1)
            table.to_csv(Path(directory, f"{name}.csv"))
        script, task = (
            Path(__file__).with_name("peers.R"),
            str(group[0].setting["task"]),
        )
        subprocess.run(["Rscript", script.resolve(), task], cwd=directory, check=True)
        answers = pd.read_csv(Path(directory, "answers.csv"))
    for (i, name), rows in answers.groupby(["sample", "method"]):
        yield group[i], name, rows["fit"].to_numpy(), rows["margin"].to_numpy()


def measure(group: list[Sample], with_r: bool) -> pd.DataFrame:
    """Return each method's mean error and coverage over the samples of one setting."""
    rows = []
    for sample, name, fit, margin in [
        *our_answers(group),
        *(r_answers(group) if with_r else ()),
    ]:
        gaps = np.abs(np.asarray(fit) - sample.truth)
        is_class = sample.setting["task"] == "classes"
        error = np.mean(np.round(gaps) if is_class else gaps**2)
        coverage = np.nan if np.isnan(margin).any() else np.mean(gaps <= margin)
        rows.append(
            sample.setting | {"method": name, "error": error, "coverage": coverage}
        )
    by_method = pd.DataFrame(rows).groupby([*SETTING, "method"])
    return by_method.mean().assign(fitted=by_method["error"].count() / len(group))


def run_simulations(parallel: Parallel, with_r: bool) -> None:
    """Run every setting, save the table, and print its summary."""
    groups = [list(group) for _, group in groupby(samples(), lambda s: s.setting)]
    table = pd.concat(parallel(delayed(measure)(group, with_r) for group in groups))
    if not with_r:
        table = table.combine_first(
            pd.read_csv(RESULTS, index_col=[*SETTING, "method"])
        )
    table.sort_index().to_csv(RESULTS, float_format="%.4g")

    table["ratio"] = table["error"] / table.groupby(SETTING)["error"].transform("min")
    summary = table.groupby(["task", "method"]).agg(
        median=("ratio", "median"),
        worst=("ratio", "max"),
        coverage=("coverage", "median"),
    )
    print(
        "Error over that of the best method in each setting:",
        summary.round(2),
        sep="\n",
    )
