"""Time the book's render and its preview, in a copy of the files that git has staged."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page

from benchmarks.__main__ import RESULTS, describe_machine
from scripts import live_runtime, local_site

#: The chapter whose cells take the longest.
CHAPTER = Path("chapters/16-trees-and-ensembles.qmd")
MODULE, ITS_PAGE = Path("statlearn/loess/loess.py"), "chapters/api/loess.html"
TIMEOUT_SECONDS = 120


def edit(file: Path, after: str, addition: str) -> None:
    """Insert text after the first occurrence of some other."""
    text = file.read_text("utf-8")
    assert after in text
    file.write_text(text.replace(after, after + addition, 1), "utf-8")


def seconds_to_render() -> float:
    """Render the whole book."""
    start = time.perf_counter()
    subprocess.run(["quarto", "render"], check=True, capture_output=True)
    return time.perf_counter() - start


def renders() -> Iterator[tuple[str, float]]:
    """Render a clean checkout, and then again after each kind of change."""
    yield "Render: a clean checkout", seconds_to_render()
    yield "Render: nothing changed", seconds_to_render()
    edit(CHAPTER, "\n\n", "One more sentence. ")
    yield "Render: a sentence changed", seconds_to_render()
    edit(CHAPTER, "```{python}\n", "# One more comment.\n")
    yield "Render: a cell changed", seconds_to_render()


@contextmanager
def previewed() -> Iterator[str]:
    """Start the preview, and yield its address."""
    command = ["quarto", "preview", "--no-browser"]
    server = subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, process_group=0
    )
    try:
        assert server.stderr is not None
        yield next(line for line in server.stderr if "Listening on" in line).split()[-1]
    finally:
        os.killpg(
            server.pid, signal.SIGTERM
        )  # `quarto` is a script that starts others.


def seconds_to_show(tab: Page, address: str, file: Path, after: str) -> float:
    """Edit a file while its page is open, and wait for the new words to appear."""
    tab.goto(address, wait_until="networkidle")
    start = time.perf_counter()
    edit(file, after, "Freshly edited. ")
    tab.get_by_text("Freshly edited.").first.wait_for()
    return time.perf_counter() - start


def previews() -> Iterator[tuple[str, float]]:
    """Edit a sentence and a docstring under the preview."""
    with previewed() as root, local_site.chromium() as browser:
        tab = browser.new_page()
        tab.set_default_timeout(1000 * TIMEOUT_SECONDS)
        chapter = root + CHAPTER.with_suffix(".html").as_posix()
        yield "Preview: a sentence", seconds_to_show(tab, chapter, CHAPTER, "\n\n")
        yield (
            "Preview: a docstring",
            seconds_to_show(tab, root + ITS_PAGE, MODULE, 'r"""'),
        )


def main() -> None:
    """Print each time, and save them all."""
    rows = []
    with tempfile.TemporaryDirectory() as copy:
        subprocess.run(["git", "checkout-index", "-a", f"--prefix={copy}/"], check=True)
        shutil.copytree(live_runtime.INSTALLED, copy / live_runtime.INSTALLED)
        os.environ["PYTHONPATH"] = copy  # The copy's package, not the installed one.
        with chdir(copy):
            for timings in (renders, previews):
                for job, seconds in timings():
                    print(f"{job}: {seconds:.1f} s", flush=True)
                    rows.append({"job": job, "seconds": seconds})
    results = pd.DataFrame(rows).assign(processor=describe_machine()["processor"])
    results.to_csv(RESULTS / "render.csv", index=False, float_format="%.1f")


if __name__ == "__main__":
    main()
