"""Versions that are written in more than one file agree."""

import re
import tomllib
from pathlib import Path

import statlearn as sl

MANIFEST = tomllib.loads(Path("pyproject.toml").read_text())
PROJECT, PIXI = MANIFEST["project"], MANIFEST["tool"]["pixi"]


def test_the_package_has_the_latest_version_in_the_changelog():
    latest, *_ = re.findall(r"^## (\S+)", Path("CHANGELOG.md").read_text(), re.M)
    assert PROJECT["version"] == sl.__version__ == latest


def test_each_lower_bound_is_the_tested_release():
    pins = PIXI["feature"]["pinned"]["pypi-dependencies"]
    expected = {name + pin.replace("==", ">=") for name, pin in pins.items()}
    assert set(PROJECT["dependencies"]) == expected


def test_the_required_python_is_the_tested_one():
    version = Path(".python-version").read_text().strip()
    assert PROJECT["requires-python"] == f">={version}"
    assert PIXI["dependencies"]["python"] == f"{version}.*"


def test_the_workflow_and_the_run_script_install_the_same_pixi():
    [version] = re.findall(r"pixi==(\S+)", Path("run").read_text())
    workflow = Path(".github/workflows/site.yml").read_text()
    assert set(re.findall(r"pixi-version: v(\S+)", workflow)) == {version}
