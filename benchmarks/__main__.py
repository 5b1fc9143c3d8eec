"""Run the benchmarks whose task matches a pattern. A full run saves its results."""

import argparse
import importlib
import json
import os
import platform
import re
import shutil
import subprocess
import tomllib
from datetime import date
from importlib.metadata import distributions
from itertools import chain
from pathlib import Path

import pandas as pd

import statlearn as sl

TOPICS = ("loess", "splines", "terms", "classifiers", "assessment", "start_up")
PACKAGES = [
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "statsmodels",
    "fastloess",
    "gamfit",
    "kdepy",
    "mgcv-rust",
    "mlxtend",
    "scatter-smooth",
    "scikit-misc",
]
RESULTS = Path(__file__).parent / "results"


def describe_machine() -> dict[str, str]:
    """Return the date, hardware and versions of this run."""
    cpu = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    installed = {
        package.name.lower().replace("_", "-"): package.version
        for package in distributions()
    }
    # mgcv-rust is in another environment, at exactly its pin.
    features = tomllib.loads(Path("pyproject.toml").read_text())["tool"]["pixi"][
        "feature"
    ]
    pins = features["mgcv-rust"]["target"]["linux-64"]["pypi-dependencies"]
    installed["mgcv-rust"] = pins["mgcv-rust"].removeprefix("==")
    machine = {
        "date": date.today().isoformat(),
        "processor": f"{cpu[0] if cpu else platform.machine()}, {os.cpu_count()} cores",
        "threads": os.environ.get("OMP_NUM_THREADS", "not limited"),
        "Python": platform.python_version(),
    } | {name: installed.get(name, "not installed") for name in PACKAGES}
    if shutil.which("Rscript"):
        code = """cat(format(getRversion()), "with mgcv", format(packageVersion("mgcv")),
            "and", basename(dirname(extSoftVersion()[["BLAS"]])))"""
        machine["R"] = subprocess.check_output(["Rscript", "-e", code], text=True)
    return machine


def save(results: pd.DataFrame, keep_others: bool) -> None:
    """Write the results, in place of all the saved rows or only of the same jobs."""
    RESULTS.mkdir(exist_ok=True)
    if keep_others:
        saved = pd.read_csv(RESULTS / "times.csv")
        key = ["task", "inputs", "rows", "peer"]
        both = pd.concat([saved, results], ignore_index=True)
        # Each new row takes the place of the saved one, or else goes at the end.
        both.index = both.groupby(key, sort=False, dropna=False).ngroup()
        results = both[~both.index.duplicated(keep="last")].sort_index()
    results.to_csv(RESULTS / "times.csv", index=False, float_format="%.4g")
    machine = json.dumps(describe_machine(), indent=2)
    (RESULTS / "machine.json").write_text(machine + "\n")


def main() -> None:
    """Print each result as it arrives."""
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("pattern", nargs="?", help="such as 'Loess.*skewed'")
    parser.add_argument("--save", action="store_true", help="update the matching rows")
    arguments = parser.parse_args()
    pattern = arguments.pattern

    # Import now what the forked contenders would otherwise import on the clock.
    for name in set(dir(sl)) - {"plots"}:
        getattr(sl, name)
    topics = (importlib.import_module(f"benchmarks.{topic}") for topic in TOPICS)
    rows = []
    for job in chain.from_iterable(topic.jobs() for topic in topics):
        title = f"{job.task}: {job.inputs}, n = {job.n_rows:,}"
        if pattern and not re.search(pattern, title):
            continue
        results = job.run()
        rows += results
        seconds, megabytes = results[0]["seconds"], results[0]["megabytes"]
        print(f"{title}: {1000 * seconds:,.2f} ms, {megabytes:,.0f} MB", flush=True)
        for row in (row for row in results if "peer" in row):
            detail = row.get("note") or f"gap {row['gap']:.1e}"
            ratio = f"{row['ratio']:.2f}x, " if "ratio" in row else ""
            print(f"    {row['peer']}: {ratio}{row['outcome']} ({detail})", flush=True)

    if not pattern or arguments.save:
        save(pd.DataFrame(rows), keep_others=bool(pattern))


if __name__ == "__main__":
    main()
