"""Each kind of live piece in Firefox, which Selenium drives: Playwright needs its own."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from scripts import book
from tests.site.visit import DESKTOP, TIMEOUT_MS, UNDRAWN, wait_until
from tests.site.write_it import MISTAKES


class GeckodriverService(webdriver.FirefoxService):
    def send_remote_shutdown_command(self):
        """Send nothing: Selenium terminates the process next.

        geckodriver answers /shutdown with HTTP 405. Selenium leaves that response open,
        which raises a ResourceWarning.
        """


@pytest.fixture(scope="module")
def firefox():
    driver = shutil.which("geckodriver")
    assert driver and shutil.which("firefox"), (
        "These tests need firefox and geckodriver."
    )
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    with webdriver.Firefox(options, GeckodriverService(driver)) as browser:
        browser.set_window_size(**DESKTOP)
        browser.implicitly_wait(TIMEOUT_MS / 1000)
        yield browser


@pytest.fixture
def first(firefox, site_url):
    """Opens the first chapter with a class of piece, and finds the parts of that piece."""

    def open_piece(kind):
        page = book.chapters_with(f".{kind}")[0]
        firefox.get(site_url + page.with_suffix(".html").as_posix())
        assert wait_until(lambda: count(firefox, UNDRAWN) == 0)

        def find(selector=""):
            part = firefox.find_element(By.CSS_SELECTOR, f".{kind} {selector}")
            scroll = (
                "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})"
            )
            firefox.execute_script(scroll, part)
            return part

        return find

    return open_piece


def count(firefox, selector):
    """Count in the page: Selenium fails on an element that is replaced as it is fetched."""
    script = "return document.querySelectorAll(arguments[0]).length"
    return firefox.execute_script(script, selector)


def test_an_exercise_is_checked_and_can_be_stopped(firefox, first):
    find = first("write-it")
    solution = find(".model-answer code").get_property("textContent")
    mistake = MISTAKES[find().get_attribute("data-function")]
    find("[data-do=start]").click()

    def expect_verdict(words):
        assert wait_until(lambda: words in find("[role=status]").text)

    def run(code):
        find(".cm-content").send_keys(Keys.CONTROL, "a")
        # As a paste does, and unlike typing, this leaves the indentation alone.
        firefox.execute_script(
            "document.execCommand('insertText', false, arguments[0])", code
        )
        find("[data-do=run]").click()

    expect_verdict("Python is ready.")
    run(solution.replace(*mistake))
    expect_verdict("Your answer differs")
    run("while True: pass")
    expect_verdict("Running")
    find("[data-do=stop]").click()
    expect_verdict("Python was stopped.")
    run(solution)
    expect_verdict("Right.")


def test_a_playground_follows_a_dragged_point(firefox, first):
    find = first("playground")
    find(".playground-start button").click()

    picture = find(".board svg")  # It stays, while each redraw replaces what is in it.
    before = picture.get_property("innerHTML")
    ActionChains(firefox).drag_and_drop_by_offset(find(".chosen"), -30, 40).perform()
    assert wait_until(lambda: picture.get_property("innerHTML") != before)
    assert wait_until(lambda: picture.get_dom_attribute("aria-busy") == "false")
    assert find(".message").text == ""
    assert count(firefox, ".board path[d^=M]") > 0


def test_a_question_gives_its_reason(first):
    find = first("check-yourself")
    find("label").click()
    assert find(".verdict").text.startswith(("Right.", "Wrong."))
