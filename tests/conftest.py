import sys
from pathlib import Path

import pytest

import statlearn as sl

ROOT = Path(__file__).parent.parent
ORIGINAL_DATA_FOLDERS = (ROOT / "book-data", ROOT.parent / "shared" / "book-data")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def original():
    """Read one of the ISL authors' own files, which the repository doesn't hold."""

    def read(name):
        for folder in ORIGINAL_DATA_FOLDERS:
            if (folder / f"{name}.csv").exists():
                return sl.datasets.fetch_original(name, source=folder)
        pytest.skip(f"needs the ISL authors' {name}.csv; `./run book-data` saves it")

    return read
