"""Run independent tasks, serially or on joblib's workers, with a delayed progress bar."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from sklearn import config_context, get_config
lazy from tqdm import tqdm

from statlearn._core.settings import check_integer
from statlearn.assessment._warnings import WarningLog, merge_warnings, record_warnings

PROGRESS_BAR_DELAY_SECONDS = 2.0
#: Results stay in memory until their batch ends, so this bounds their number.
_TASKS_PER_WORKER_PER_BATCH = 16


def as_seed(random_state: Any) -> int:
    """Return the one integer from which every split, sample and fit is seeded."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, np.random.Generator | np.random.SeedSequence | None):
        return int(np.random.default_rng(random_state).integers(2**32))
    return check_integer("random_state", random_state, 0, 2**32 - 1)


def derive_seed(seed: int, *task_key: int) -> int:
    """Return a seed that depends on ``task_key`` alone, not on when or where it runs."""
    return int(np.random.SeedSequence(seed, spawn_key=task_key).generate_state(1)[0])


def run_tasks[T](
    tasks: Iterable[Callable[[], T]], n_tasks: int, n_jobs: int | None, label: str
) -> Iterator[T]:
    """Yield the result of each task, in the order of the tasks.

    Each task holds its own data. Given data as arguments, joblib would scatter them to
    one Dask worker, and they would be lost if that worker died.
    """
    is_serial = effective_n_jobs(n_jobs) == 1
    results = (task() for task in tasks) if is_serial else _run_batches(tasks, n_jobs)
    yield from tqdm(
        results,
        desc=label,
        total=n_tasks,
        leave=False,
        # Jupyter gives stderr a red background, which would outlast the bar.
        file=sys.stdout if "ipykernel" in sys.modules else sys.stderr,
        delay=PROGRESS_BAR_DELAY_SECONDS,
        disable="TQDM_DISABLE" in os.environ,
    )


def _run_batches[T](
    tasks: Iterable[Callable[[], T]], n_jobs: int | None
) -> Iterator[T]:
    batch_size = _TASKS_PER_WORKER_PER_BATCH * effective_n_jobs(n_jobs)
    settings = get_config(), list(warnings.filters)
    with Parallel(n_jobs=n_jobs) as parallel:
        for batch in batched(tasks, batch_size, strict=False):
            calls = (delayed(partial(_run_task, task, *settings))() for task in batch)
            for result, log in parallel(calls):
                merge_warnings(log)
                yield result


def _run_task[T](
    task: Callable[[], T], sklearn_config: dict[str, Any], filters: list[Any]
) -> tuple[T, WarningLog]:
    """Run a task under the caller's settings, and return its warnings with its result."""
    with (
        record_warnings() as log,
        warnings.catch_warnings(),
        config_context(**sklearn_config),
    ):
        warnings.filters = filters.copy()
        return task(), log
