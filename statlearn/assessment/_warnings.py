"""Collect the warnings of many fits, in any thread or process, and issue each once."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any

from statlearn._core.extrapolation import ExtrapolationWarning
from statlearn._core.messages import warn_caller

#: The first message of each kind, by its category and its text without details.
type WarningLog = dict[tuple[type[Warning], str], str]

_ACTIVE_LOG: ContextVar[WarningLog | None] = ContextVar("warning_log", default=None)
_QUOTED = r"""\B'[^']*'|"[^"]*\""""
_NUMBER = r"-?\b\d[\d.,]*(?:e[-+]?\d+)?"
#: Numbers, and lists of levels after a colon, differ between folds. Other quoted text,
#: such as a column's name, is matched only to be kept.
_FOLD_DETAILS = re.compile(
    rf": (?:(?:{_QUOTED}|{_NUMBER})[,. ]*)+|({_QUOTED})|{_NUMBER}"
)


@dataclass(frozen=True)
class _WarningHook:
    """A ``warnings.showwarning`` that writes to the current thread's log, if it has one.

    ``catch_warnings(record=True)`` has one log for the process, which threads overwrite.
    """

    fallback: Callable[..., None]

    def __call__(
        self, message: Warning | str, category: type[Warning], *args: Any, **kwargs: Any
    ) -> None:
        if (log := _ACTIVE_LOG.get()) is None:
            self.fallback(message, category, *args, **kwargs)
        elif not issubclass(category, ExtrapolationWarning):
            text = str(message)
            log.setdefault((category, _FOLD_DETAILS.sub(r"\1", text)), text)


@contextmanager
def record_warnings() -> Iterator[WarningLog]:
    """Log this thread's warnings that pass the filters, instead of showing them.

    The hook stays installed, because other threads of a worker may still need it.
    """
    if not isinstance(warnings.showwarning, _WarningHook):
        warnings.showwarning = _WarningHook(warnings.showwarning)
    log: WarningLog = {}
    with _ACTIVE_LOG.set(log):
        yield log


def merge_warnings(worker_log: WarningLog) -> None:
    """Add the warnings that a worker recorded to this thread's log."""
    if (log := _ACTIVE_LOG.get()) is not None:
        for key, text in worker_log.items():
            log.setdefault(key, text)


def deduplicate_warnings[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Issue each distinct warning of a call once, at its end, from the caller's line.

    ``ExtrapolationWarning`` is ignored: the test error already measures its effect.
    """

    @wraps(function)
    def call_function(*args: P.args, **kwargs: P.kwargs) -> T:
        log: WarningLog = {}
        try:
            with (
                warnings.catch_warnings(action="ignore", category=ExtrapolationWarning),
                record_warnings() as log,
            ):
                return function(*args, **kwargs)
        finally:
            for (category, _), text in log.items():
                try:
                    warn_caller(text, category)
                except TypeError:  # The category's constructor takes other arguments.
                    warn_caller(f"{category.__name__}: {text}")

    return call_function
