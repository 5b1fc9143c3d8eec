"""Measure the defaults on simulated data and on real tables, and save the results."""

import argparse
import re
from itertools import chain
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from benchmarks.accuracy.real_tables import load_tables
from benchmarks.accuracy.simulated_accuracy import run_simulations
from benchmarks.accuracy.sweep import evaluate_table, summarize_results

SWEEP_RESULTS = Path(__file__).parent.parent / "results" / "real-tables.csv"


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(prog="./run accuracy", description=__doc__)
    add = parser.add_argument
    add("--only", choices=["simulations", "sweep"], help="run one of the two parts")
    add("--jobs", type=int, default=-1, help="processes (default: one for each core)")
    add("--ours", action="store_true", help="simulations: keep R's saved results")
    add("--models", default="", metavar="REGEX", help="sweep: only matching models")
    add("--tables", default="", metavar="REGEX", help="sweep: only matching tables")
    add("--seed", type=int, default=0, help="sweep: the seed of the train/test split")
    add(
        "--output",
        type=Path,
        help="sweep: the CSV file to write (default: benchmarks/results/real-tables.csv "
        "for a full sweep with seed 0, and none otherwise)",
    )
    return parser.parse_args()


def run_sweep(parallel: Parallel, arguments: argparse.Namespace) -> None:
    """Score the models on the real tables, save the rows, and print their summary."""
    rows = parallel(
        delayed(evaluate_table)(table, arguments.models, arguments.seed)
        for table in load_tables()
        if re.search(arguments.tables, table.name)
    )
    results = pd.DataFrame(chain.from_iterable(rows))
    if results.empty:
        raise SystemExit("No model and table match --models and --tables.")
    is_full = not (arguments.models or arguments.tables or arguments.seed)
    if output := arguments.output or (SWEEP_RESULTS if is_full else None):
        results.to_csv(output, index=False, float_format="%.4g")

    failures = results[results["outcome"] != "ok"].sort_values(["model", "ratio"])
    columns = ["model", "table", "rows", "response", "ratio", "outcome", "message"]
    if not failures.empty:
        print(failures[columns].to_string(index=False, float_format="{:.3g}".format))
    print(summarize_results(results).to_string(float_format="{:.3g}".format))


def main() -> None:
    """Run the parts that the command line asks for."""
    arguments = parse_arguments()
    parallel = Parallel(arguments.jobs)
    if arguments.only != "sweep":
        run_simulations(parallel, with_r=not arguments.ours)
    if arguments.only != "simulations":
        run_sweep(parallel, arguments)


if __name__ == "__main__":
    main()
