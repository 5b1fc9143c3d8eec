"""A browser, and the rendered site served on loopback under a sub-path."""

import pytest
from playwright.sync_api import expect

from scripts import book, local_site
from tests.site.visit import TIMEOUT_MS, Visit

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def site_url():
    with local_site.served() as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    with local_site.chromium() as chromium:
        yield chromium


@pytest.fixture
def visit(browser, site_url):
    """A new tab, with nothing loaded."""
    tab = Visit(browser, site_url)
    yield tab
    tab.page.close()


@pytest.fixture(scope="module", params=book.pages(), ids=lambda page: page.stem)
def each_page(request, browser, site_url):
    """Each page of the book in turn, loaded once for all of a module's tests."""
    tab = Visit(browser, site_url)
    tab.open(request.param.with_suffix(".html").as_posix())
    yield tab
    tab.page.close()
