"""Wording that errors, warnings and notes share."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

_PACKAGE_PREFIX = f"{Path(__file__).parent.parent}{os.sep}"


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning that is attributed to the first stack frame outside statlearn."""
    warnings.warn(message, category, skip_file_prefixes=(_PACKAGE_PREFIX,))


def make_labels_unique(labels: Iterable[str]) -> list[str]:
    """Put backquotes around each label that repeats an earlier one."""
    unique: dict[str, None] = {}
    for label in labels:
        while label in unique:
            label = f"`{label}`"
        unique[label] = None
    return list(unique)


def first_few(words: Iterable[str], limit: int) -> str:
    """List up to ``limit`` words, and show by dots if there are more."""
    words = list(words)
    return ", ".join(words[:limit]) + ", ..." * (len(words) > limit)
