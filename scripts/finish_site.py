"""After Quarto renders: check the pages, and add the site's other files."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

from scripts import book, live_runtime, notebooks, pdf, reuse, search, source, wheel

#: What _quarto.yml lists as resources only so that the preview watches it.
WATCHED = ("statlearn", "data", "benchmarks")
FAULTS = {
    "unresolved cross-reference": r"\?@?(?:sec|fig|tbl|eq)-[\w-]+|\?@[\w-]+",
    "warning printed into the page": r"(?s)cell-output-stderr\">.{0,300}",
    "inline expression not evaluated": r"<code>\{python\}[^<]*|`\{python\}[^`]*",
    "escaped character in an inline value": r"\\\\x[0-9a-f]{2}.{0,30}",
    "cell not run": r"<pre class=\"\{python\}.{0,80}",
    "unclosed block": r"<p>:::.{0,60}|\s:::</p>",
    "image without alt text": r"<img(?![^>]* alt=\"[^\"])[^>]*>",
}


def faults(html: str) -> list[str]:
    """List what is wrong with a page, though Quarto lets it pass."""
    main = html.partition("<main")[2].partition("</main>")[0]
    return [
        f"{fault}: {found}"
        for fault, pattern in FAULTS.items()
        for found in re.findall(pattern, main)
    ]


def with_notebook_links(html: str, page: Path) -> str:
    """Link a chapter's notebooks under its title; Quarto would look for them too soon."""
    solved, unsolved = (
        notebooks.path_of(page, solutions=s).name for s in (True, False)
    )
    link = (
        '<p class="notebook-link">Download this chapter as a notebook, '
        f'<a href="../notebooks/{solved}" download>with solutions</a> or '
        f'<a href="../notebooks/{unsolved}" download>without solutions</a></p>'
    )
    title = r"(?s)<header id=\"title-block-header\".*?(?=</header>)"
    return re.sub(title, lambda match: match[0] + link, html, count=1)


def remove_pagination_labels(html: str) -> str:
    """Name the previous and next links by their visible text, as voice control needs.

    Quarto's `aria-label` omits the chapter number that the link shows.
    """
    return re.sub(r'(class="pagination-link") aria-label="[^"]*"', r"\1", html)


def finish_page(output: Path) -> list[str]:
    """Make a page's search entries and notebooks, and return its faults."""
    page = output.resolve().relative_to(book.SITE.resolve()).with_suffix(".qmd")
    html = output.read_text(encoding="utf-8")
    has_notebooks = page in book.chapters() and book.executed(page).exists()

    def derive() -> dict[Path, str]:
        texts = notebooks.texts(page, html) if has_notebooks else {}
        return texts | {search.kept(page): search.entries(page, html)}

    inputs = [html, reuse.digest_of_files("assets/filters", "_quarto.yml")]
    book.write(reuse.recall(f"derived/{page}", inputs, derive))
    finished = with_notebook_links(html, page) if has_notebooks else html
    output.write_text(remove_pagination_labels(finished), encoding="utf-8")
    return [f"{page}: {fault}" for fault in faults(html)]


def copy_scripts() -> None:
    """Put the code behind the figures where assets/head.html looks for it."""
    folder = book.SITE / "site_libs/statlearn"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("explore.css", "explore.js", "figure.js"):
        shutil.copy(Path("statlearn/plots") / name, folder)
    shutil.copy(str(files("plotly") / "package_data/plotly.min.js"), folder)


def main() -> None:
    """Finish the pages that were rendered; after a full render, make the wheel and PDF."""
    outputs = map(Path, os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        problems = [
            fault for found in pool.map(finish_page, outputs) for fault in found
        ]
    for folder in WATCHED:
        shutil.rmtree(book.SITE / folder, ignore_errors=True)
    copy_scripts()
    live_runtime.publish()
    book.write(reuse.recall("source", None, source.pages))
    search.write_index()
    for problem in problems:
        print(problem, file=sys.stderr)
    # One page alone may refer to others that have not been rendered yet.
    if book.is_whole_render():
        if problems:
            sys.exit(1)
        also_packed = reuse.digest_of_files("README.md", "LICENSE")
        packed = reuse.recall("wheel", also_packed, wheel.build)
        (book.SITE / wheel.name()).write_bytes(packed)
        (book.SITE / "statlearn.pdf").write_bytes(pdf.typeset())


if __name__ == "__main__":
    main()
