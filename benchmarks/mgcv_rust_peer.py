"""Measure mgcv-rust in its own pixi environment, because it needs Python 3.14.

That environment runs this module and `harness`, and cannot import statlearn.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from benchmarks.harness import Measurement, NotRunError, Python


@dataclass(frozen=True)
class MgcvRust:
    """A contender that fits ``Gam(columns, **options)`` and predicts at ``queries``."""

    options: dict[str, Any]
    X: pd.DataFrame
    y: ArrayLike
    queries: pd.DataFrame

    def fit_and_predict(self) -> ArrayLike:
        """Make the call that is timed."""
        from mgcv_rust import Gam

        model = Gam(list(self.X), **self.options)
        return model.fit(self.X, self.y).predict(self.queries)

    def measure(self) -> Measurement:
        """Measure in the other environment, which pixi installs on first use."""
        command = [os.environ.get("PIXI_EXE", "pixi"), "run", "--environment=mgcv-rust"]
        with tempfile.TemporaryDirectory() as directory:
            result_path = Path(directory, "result.pickle")
            process = subprocess.run(
                [*command, "python", "-m", __name__, result_path],
                input=pickle.dumps(self),
                capture_output=True,
            )
            if process.returncode:
                raise NotRunError(process.stderr.decode().strip()[-120:])
            return pickle.loads(result_path.read_bytes())


def main() -> None:
    """Measure the contender on standard input, and write the result to ``argv[1]``."""
    contender = pickle.load(sys.stdin.buffer)
    try:
        measurement = Python(contender.fit_and_predict, "mgcv_rust").measure()
    except NotRunError as reason:
        sys.exit(str(reason))
    Path(sys.argv[1]).write_bytes(pickle.dumps(measurement))


if __name__ == "__main__":
    main()
