"""Run each contender in a process of its own, and check its answer before its time."""

import importlib
import multiprocessing
import re
import shutil
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

# mgcv_rust_peer imports this module on Python 3.14, where statlearn is not installed.
if TYPE_CHECKING:
    from statlearn._core.arrays import FloatArray

#: Repeat a call for this long, and keep its best time.
TIMING_SECONDS = 0.5
#: Give up on a contender after this long.
TIMEOUT_SECONDS = 200
#: Below this many rows, one fit aims to be within 2 ms of each peer, or twice as fast.
SMALL = 5_000


class Measurement(NamedTuple):
    """A contender's best time, the memory that its first call added, and its answer."""

    seconds: float
    megabytes: float
    answer: FloatArray


class NotRunError(Exception):
    """A contender is missing, failed or took too long."""


class Contender(Protocol):
    """A computation that can be timed."""

    def measure(self) -> Measurement:
        """Return its time, memory and answer, or raise `NotRunError`."""


@dataclass(frozen=True)
class Python:
    """A call that returns the answer. ``module`` is imported before the clock starts."""

    call: Callable[[], ArrayLike]
    module: str = "statlearn"
    seconds: float = TIMING_SECONDS

    def measure(self) -> Measurement:
        """Measure in a forked child, which a crash or a time-out can end safely."""
        context = multiprocessing.get_context("fork")
        receiver, sender = context.Pipe(duplex=False)
        child = context.Process(target=lambda: sender.send(self._measure_here()))
        child.start()
        sender.close()
        try:
            if not receiver.poll(TIMEOUT_SECONDS):
                raise NotRunError(f"unfinished after {TIMEOUT_SECONDS} s")
            result = receiver.recv()
        except EOFError:
            raise NotRunError("crashed") from None
        finally:
            child.kill()
            child.join()
        if isinstance(result, str):
            raise NotRunError(result)
        return result

    def _measure_here(self) -> Measurement | str:
        warnings.simplefilter("ignore")
        try:
            importlib.import_module(self.module)
            before = _memory("VmRSS")
            times: list[float] = []
            while sum(times) < self.seconds or (
                len(times) < 3 and times[0] < 2 * self.seconds
            ):
                start = time.perf_counter()
                answer = self.call()
                times.append(time.perf_counter() - start)
                if len(times) == 1:
                    added = _memory("VmHWM") - before
        except Exception as error:
            return f"{type(error).__name__}: {error}"[:120]
        return Measurement(min(times), added, np.asarray(answer, dtype=float).ravel())


def _memory(entry: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{entry}:\s+(\d+)", status)[0]) / 1024


@dataclass(frozen=True)
class R:
    """R code whose value is the answer. It sees ``arrays`` as variables."""

    code: str
    arrays: Mapping[str, FloatArray]
    #: Code to run before the clock starts.
    setup: str = ""

    def measure(self) -> Measurement:
        """Measure with R's own clock, so that starting R and reading data are free."""
        if shutil.which("Rscript") is None:
            raise NotRunError("Rscript is not on the PATH")
        with tempfile.TemporaryDirectory() as directory:
            for name, array in self.arrays.items():
                array.T.astype(float).tofile(Path(directory, f"{name}.{len(array)}"))
            script = Path(__file__).with_name("measure.R").resolve()
            try:
                subprocess.run(
                    ["Rscript", script, str(TIMING_SECONDS), self.setup],
                    input=self.code,
                    cwd=directory,
                    text=True,
                    capture_output=True,
                    timeout=TIMEOUT_SECONDS,
                    check=True,
                )
            except subprocess.TimeoutExpired:
                raise NotRunError(f"unfinished after {TIMEOUT_SECONDS} s") from None
            except subprocess.CalledProcessError as error:
                raise NotRunError(error.stdout or "crashed") from None
            result = np.fromfile(Path(directory, "result"))
        return Measurement(result[0], result[1], result[2:])


@dataclass(frozen=True)
class Peer:
    """A rival, and how many times as fast as it statlearn aims to be."""

    name: str
    contender: Contender
    goal: float = 2
    #: The largest acceptable gap between the two answers.
    tolerance: float = 1e-6


def largest_difference(ours: FloatArray, theirs: FloatArray) -> float:
    """Return the largest absolute difference between two answers."""
    return float(np.abs(ours - theirs).max())


def root_mean_square(ours: FloatArray, theirs: FloatArray) -> float:
    """Return the root mean squared difference between two answers."""
    return float(np.sqrt(np.mean((ours - theirs) ** 2)))


@dataclass(frozen=True)
class Job:
    """One task on one input."""

    task: str
    inputs: str
    n_rows: int
    ours: Python
    peers: list[Peer] = field(default_factory=list)
    gap: Callable[[FloatArray, FloatArray], float] = largest_difference
    is_single_fit: bool = False

    def run(self) -> list[dict[str, Any]]:
        """Return a row for each peer, or one row if the job has none."""
        ours = self.ours.measure()
        row = {
            "task": self.task,
            "inputs": self.inputs,
            "rows": self.n_rows,
            "seconds": ours.seconds,
            "megabytes": ours.megabytes,
        }
        return [row | self._against(peer, ours) for peer in self.peers] or [row]

    def _against(self, peer: Peer, ours: Measurement) -> dict[str, Any]:
        is_small = 0 < self.n_rows < SMALL and self.is_single_fit
        goal = "2 ms or 2x" if is_small else f"{peer.goal:.2g}x"
        row: dict[str, Any] = {"peer": peer.name, "goal": goal}
        try:
            theirs = peer.contender.measure()
        except NotRunError as reason:
            return row | {"outcome": "not run", "note": str(reason)}
        gap = self.gap(ours.answer, theirs.answer)
        row |= {
            "peer_seconds": theirs.seconds,
            "peer_megabytes": theirs.megabytes,
            "gap": gap,
            "tolerance": peer.tolerance,
        }
        if not gap <= peer.tolerance:
            return row | {"outcome": "answers differ"}
        ratio = theirs.seconds / ours.seconds
        met = ratio >= peer.goal
        if is_small:
            met = ratio >= 2 or ours.seconds - theirs.seconds <= 0.002
        return row | {"ratio": ratio, "outcome": "met" if met else "missed"}
