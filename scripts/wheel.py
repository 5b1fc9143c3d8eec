"""Build the package into the site, and say how to install it from there."""

import os
import subprocess
import tomllib
from pathlib import Path
from typing import Any

#: Where `./run serve` puts the site.
LOCAL_ADDRESS = "http://localhost:8000"


def read_project_metadata() -> dict[str, Any]:
    """Return the [project] table of pyproject.toml."""
    return tomllib.loads(Path("pyproject.toml").read_text())["project"]


def name() -> str:
    """Return the wheel's file name."""
    project = read_project_metadata()
    return f"{project['name']}-{project['version']}-py3-none-any.whl"


def get_minimum_python() -> str:
    """Return the oldest Python on which the wheel installs, such as "3.15"."""
    return read_project_metadata()["requires-python"].removeprefix(">=")


def install_command() -> str:
    """Return the command; assets/book.js corrects its address to the reader's own."""
    site = os.environ.get("STATLEARN_SITE_URL", LOCAL_ADDRESS)
    return f"pip install {site.rstrip('/')}/{name()}"


def build() -> bytes:
    """Build by way of a source archive, which keeps out the leavings of other builds."""
    subprocess.run(["uv", "build", "--quiet", "--system-certs"], check=True)
    return Path("dist", name()).read_bytes()
