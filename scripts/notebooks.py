"""Turn rendered chapters into plain notebooks."""

import json
from pathlib import Path
from typing import Any

from scripts import book, wheel

FOLDER = book.SITE / "notebooks"


def convert(html: str, *, solutions: bool = True) -> dict[str, Any]:
    """Make a notebook of a rendered page, with a first cell that installs the package."""
    filters = ["notebook.lua"] if solutions else ["unsolved.lua", "notebook.lua"]
    output = book.read_with_pandoc(html, filters, to="ipynb-raw_html-smart")
    notebook = json.loads(output) | {"metadata": {"kernelspec": book.KERNEL}}
    install = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {"tags": ["install"]},
        "outputs": [],
        "source": [
            "# Run this once, to install the package. The notebook's kernel must be\n",
            f"# Python {wheel.get_minimum_python()} or later.\n",
            "# The book's front page says how to get one.\n",
            f"%{wheel.install_command()}",
        ],
    }
    notebook["cells"] = [
        cell for cell in [install, *notebook["cells"]] if cell["source"]
    ]
    for number, cell in enumerate(notebook["cells"]):
        cell["id"] = f"cell-{number}"  # Pandoc's are random.
    return notebook


def path_of(chapter: Path, *, solutions: bool = True) -> Path:
    """Return where the site keeps a chapter's notebook."""
    return FOLDER / f"{chapter.stem}{'' if solutions else '-no-solutions'}.ipynb"


def texts(chapter: Path, html: str) -> dict[Path, str]:
    """Return a rendered chapter's notebook with and without solutions, by file."""
    return {
        path_of(chapter, solutions=s): json.dumps(convert(html, solutions=s), indent=1)
        for s in (True, False)
    }
