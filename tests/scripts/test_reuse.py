"""The build reuses a page's results only while nothing that they came from changes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("nbclient", reason="The book's tools are not installed.")

from scripts import book, execute

PAGE = """Some prose.

```{python}
import os
from importlib.metadata import version
from pathlib import Path

import statlearn as sl

with open("runs.txt", "a") as runs:
    runs.write("x")
print("first", sl.LABEL, Path("data/note.csv").read_text(), version("helper"))
print(Path("book-data").exists(), os.environ.get("STATLEARN_SITE_URL"))
```

That makes `{python} 1 + 1`.
"""
EXECUTE = """from pathlib import Path
from scripts import execute
execute.execute(Path("page.qmd"))"""


def build(project, **environment):
    """Return the page's notebook as text, and how often its cell has run."""
    subprocess.run(
        [sys.executable, "-c", EXECUTE],
        cwd=project,
        env=os.environ | environment,
        check=True,
        capture_output=True,
        text=True,
    )
    notebook = (project / book.executed(Path("page.qmd"))).read_text()
    return notebook, len((project / "runs.txt").read_text())


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = tmp_path_factory.mktemp("built")
    for directory in ("statlearn", "scripts"):
        shutil.copytree(directory, project / directory)
    with (project / "statlearn/__init__.py").open("a") as package:
        package.write('LABEL = "old"\n')
    book.write(
        {
            project / "page.qmd": PAGE,
            project / "data/note.csv": "apples",
            project / "helper.dist-info/METADATA": "Name: helper\nVersion: 1.0",
        }
    )
    notebook, runs = build(project)
    assert "first old apples 1.0\\nFalse" in notebook
    assert runs == 1
    return project


@pytest.fixture
def project(built, tmp_path):
    return shutil.copytree(built, tmp_path / "project")


def test_new_prose_is_shown_without_running_the_cells(project):
    edit(project / "page.qmd", "Some prose.", "Other prose.")
    notebook, runs = build(project)
    assert "Other prose." in notebook
    assert "first old apples 1.0" in notebook
    assert runs == 1


@pytest.mark.parametrize(
    ("file", "old", "new", "shown"),
    [
        ("page.qmd", '"first"', '"second"', "second old apples 1.0"),
        ("page.qmd", "1 + 1", "6 * 7", '"text/plain": "42"'),
        ("statlearn/__init__.py", '"old"', '"new"', "first new apples 1.0"),
        ("data/note.csv", "apples", "pears", "first old pears 1.0"),
        ("helper.dist-info/METADATA", "1.0", "2.0", "first old apples 2.0"),
    ],
    ids=["cell", "inline expression", "package", "data", "version"],
)
def test_a_change_drops_the_results(project, file, old, new, shown):
    edit(project / file, old, new)
    notebook, runs = build(project)
    assert shown in notebook
    assert runs == 2


def test_fetching_the_authors_data_drops_the_results(project):
    book.write({project / "book-data/Income1.csv": "x"})
    assert "1.0\\nTrue" in build(project)[0]


def test_the_site_s_address_drops_the_results(project):
    notebook, _ = build(project, STATLEARN_SITE_URL="https://example.org")
    assert "False https://example.org" in notebook


def test_a_failed_claim_fails_the_build_and_leaves_no_old_page(project):
    edit(project / "page.qmd", "import os", "assert 2 < 1, 'a false claim'")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        build(project)
    assert "AssertionError: a false claim" in failure.value.stderr
    assert "page.qmd" in failure.value.stderr
    assert not (project / book.executed(Path("page.qmd"))).exists()


def test_outputs_come_in_order_and_expressions_see_the_cells_above_them(project):
    cells = [
        "import warnings\nx = 1\nprint('a')\ndisplay('b')\nwarnings.warn('c')\n'd'",
        "x = 2\nx;",
    ]
    text = "".join(
        f"```{{python}}\n{cell}\n```\n\n`{{python}} x`\n\n" for cell in cells
    )
    (project / "page.qmd").write_text(text)
    first, after_first, second, after_second = json.loads(build(project)[0])["cells"]
    kinds = [one.get("name", one["output_type"]) for one in first["outputs"]]
    assert kinds == ["stdout", "display_data", "stderr", "execute_result"]
    assert second["outputs"] == []
    for prose, value in (after_first, "1"), (after_second, "2"):
        [expression] = prose["metadata"]["user_expressions"]
        assert expression["result"]["data"] == {"text/plain": value}


def test_a_page_s_steps_are_its_cells_and_expressions():
    text = "a `{python} x`\n\n```{python}\ny = 1\n```\n\n```python\nshown_only\n```\n"
    assert execute.steps(text) == [("expression", "x"), ("cell", "y = 1")]
