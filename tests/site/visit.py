"""A browser tab that remembers what went wrong in it."""

import time
from contextlib import contextmanager

from playwright.sync_api import expect

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 800}
TIMEOUT_MS = 30_000
UNDRAWN = "main img[src$='.svg'], sl-explore:empty"


class Visit:
    def __init__(self, browser, site_url):
        self.site_url = site_url
        self.requests, self.errors = [], []
        self.page = browser.new_page(viewport=DESKTOP, reduced_motion="reduce")
        self.page.route("**/*", self._stay_on_site)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._log)

    def _stay_on_site(self, route):
        self.requests.append(route.request.url)
        if route.request.url.startswith(self.site_url):
            route.continue_()
        else:
            route.abort()

    def _log(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def open(self, path):
        """Load a page, wait for its figures, and unfold what is folded."""
        self.page.goto(self.site_url + path)
        expect(self.page.locator(UNDRAWN)).to_have_count(0)
        self.page.eval_on_selector_all(
            "details", "all => all.forEach(one => one.open = true)"
        )

    @contextmanager
    def holding_back(self, pattern):
        """Keep a download waiting, so that a test can't miss what is shown meanwhile."""
        held, is_holding = [], True
        self.page.route(
            pattern,
            lambda route: held.append(route) if is_holding else route.fallback(),
        )
        yield
        is_holding = False
        for route in held:
            route.fallback()

    def switch_theme(self, scheme):
        self.page.evaluate("quartoToggleColorScheme()")
        expect(self.page.locator("body")).to_have_css("color-scheme", scheme)


def drawn(figure):
    """Return the picture of an <sl-explore>, once it is in view and has been drawn."""
    view = figure.locator(".sl-view")
    view.evaluate("view => view.scrollIntoView({block: 'center', behavior: 'instant'})")
    expect(view).not_to_have_attribute("aria-busy", "true")
    return view


def changes(view, control, key):
    """Say whether pressing a key on a control changes the pixels of a picture."""
    control.focus()  # first, so that a focus ring is no change
    before = view.screenshot()
    control.press(key)
    return wait_until(lambda: view.screenshot() != before)


def wait_until(condition):
    """Say whether a condition comes true. No test may count on how long that takes."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
