"""What must hold for the book as a whole."""

import io
import re
import subprocess

import nbformat
import numpy as np
import pytest
from PIL import Image
from PIL.ImageColor import getrgb
from playwright.sync_api import expect

from scripts import book, notebooks
from tests.site.visit import wait_until

QUARTO_MARKUP = r":::|#\||\{python\}|\{#|\{\{<|@(?:sec|fig|tbl|eq)-|\.qmd"


def rendered(page):
    return book.rendered(page).read_text("utf-8")


def test_figures_follow_the_theme(visit):
    def brightness():
        picture = visit.page.locator("sl-figure").first.screenshot()
        return np.median(Image.open(io.BytesIO(picture)).convert("L"))

    visit.open(book.chapters()[0].with_suffix(".html").as_posix())
    assert brightness() > 200
    visit.switch_theme("dark")
    assert wait_until(lambda: brightness() < 60)


def test_the_sidebar_groups_the_chapters_into_parts(visit):
    visit.open("index.html")
    parts = [
        one for one in book.settings()["book"]["chapters"] if isinstance(one, dict)
    ]
    assert parts
    for part in parts:
        group = visit.page.locator(".sidebar-item-section", has_text=part["part"]).first
        expect(group.locator(".chapter-number:visible")).to_have_count(
            len(part["chapters"])
        )


def test_copied_is_readable_in_the_dark_theme(visit):
    visit.open("index.html")
    visit.switch_theme("dark")
    visit.page.clock.pause_at("2100-01-01")  # The tip would go after a second.
    visit.page.locator(".install").hover()
    visit.page.locator(".install .code-copy-button").click()
    paper, ink = visit.page.locator(".tooltip-inner").evaluate(
        "tip => ['backgroundColor', 'color'].map(key => getComputedStyle(tip)[key])"
    )
    assert abs(np.mean(getrgb(paper)) - np.mean(getrgb(ink))) > 150


def test_only_a_page_opened_from_a_folder_has_a_notice(visit):
    visit.open("index.html")
    expect(visit.page.locator(".folder-notice")).to_have_count(0)
    visit.page.unroute("**/*")
    visit.page.goto((book.SITE / "index.html").resolve().as_uri())
    expect(visit.page.locator(".folder-notice")).to_contain_text("./run serve")


def test_there_is_a_pdf():
    assert (book.SITE / "statlearn.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("chapter", book.chapters(), ids=lambda page: page.stem)
class TestChapter:
    def test_has_four_exercises_with_solutions(self, chapter):
        html = rendered(chapter)
        assert html.count('class="box exercise"') >= 4
        assert html.count('class="answer"') == html.count('"box exercise"')

    @pytest.mark.parametrize("solutions", [True, False])
    def test_links_to_a_plain_notebook(self, chapter, solutions):
        path = notebooks.path_of(chapter, solutions=solutions)
        assert f'href="../notebooks/{path.name}"' in rendered(chapter)
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        text = "\n".join(cell.source for cell in notebook.cells)
        assert re.findall(f"(?:{QUARTO_MARKUP}).*", text) == []
        assert str(book.SITE.resolve().parent) not in path.read_text("utf-8")

    def test_unsolved_notebook_has_the_exercises_and_needs_no_solution(self, chapter):
        path = notebooks.path_of(chapter, solutions=False)
        text, exercises = (
            path.read_text("utf-8"),
            rendered(chapter).count("box exercise"),
        )
        assert text.count("### Exercise") == text.count("# Your answer") == exercises
        assert "**Solution**" not in text
        # No cell that is left may use a name that only a solution defines.
        subprocess.run(["ruff", "check", "--select=F821", path], check=True)

    def test_notebook_keeps_the_letters_of_a_list(self, chapter):
        text = notebooks.path_of(chapter).read_text("utf-8")
        lettered = r'<ol type="a">|<span class="letter">a\.'
        assert text.count(r'"a\\. ') == len(re.findall(lettered, rendered(chapter)))

    def test_notebook_numbers_figures_as_the_page_does(self, chapter):
        text = notebooks.path_of(chapter).read_text("utf-8")
        on_page = re.findall(r"^(Figure|Table)&nbsp;([\d.]+):", rendered(chapter), re.M)
        assert on_page
        assert re.findall(r"\*\*(Figure|Table) ([\d.]+)\.\*\*", text) == on_page
