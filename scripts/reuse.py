"""Keep what the build computes, for as long as nothing that it came from changes."""

import hashlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from filelock import FileLock

KEPT = Path("build/kept")
#: All that a page's cells may read or import, besides the installed libraries.
INGREDIENTS = [
    "statlearn",
    "data",
    "book-data",
    "benchmarks/results",
    "scripts",
    "pyproject.toml",
    "_environment",
]


def digest_of_files(*places: Path | str, root: Path = Path()) -> str:
    """Return a hash of the names and contents of these files and folders."""
    digest = hashlib.sha256()
    for place in places:
        for file in sorted([root / place, *(root / place).rglob("*")]):
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(file.relative_to(root).as_posix().encode())
                digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


@cache
def ingredients() -> str:
    """Describe the package, the data, the installed versions and the settings."""
    # A set, because building the wheel leaves a second record of the package.
    versions = sorted({f"{one.name} {one.version}" for one in distributions()})
    versions += [
        sys.version,
        subprocess.check_output(["quarto", "--version"], text=True),
    ]
    settings = sorted(s for s in os.environ.items() if s[0].startswith("STATLEARN_"))
    return repr([digest_of_files(*INGREDIENTS), versions, settings])


def recall[Result](name: str, inputs: object, compute: Callable[[], Result]) -> Result:
    """Return the result kept under this name, unless it has to be computed again.

    It has to be if the text of `inputs`, or any of the `ingredients`, has changed. If
    another process is computing it, this waits for that one.
    """
    key = hashlib.sha256(repr([inputs, ingredients()]).encode()).hexdigest()
    folder = KEPT / name
    folder.mkdir(parents=True, exist_ok=True)
    kept = folder / f"{key}.pickle"
    with FileLock(folder / "lock"):
        if not kept.exists():
            for outdated in folder.glob("*.pickle"):
                outdated.unlink()
            # Renaming last means that an interrupted build leaves no half of a result.
            (folder / "new").write_bytes(pickle.dumps(compute()))
            (folder / "new").replace(kept)
        return pickle.loads(kept.read_bytes())
