"""Surfaces that can be turned, by mouse and by touch, on a page that scrolls."""

import pytest
from playwright.sync_api import expect

import statlearn as sl
from tests.site.visit import PHONE, changes, drawn, wait_until

# Where plotly.js has put the eye, which may not be where its layout says.
EYE = """view => Object.values(view._fullLayout.scene._scene.getCamera().eye)"""


@pytest.fixture(scope="module")
def html():
    X, y = sl.populations.income2().sample(30, random_state=0)

    def draw(df):
        return sl.plots.rotatable_surface(sl.ThinPlateSpline(df=df).fit(X, y), X, y)

    figure = sl.plots.explore(draw, sl.plots.Slider("df", [4, 20]), alt="A surface.")
    return f'{figure.to_html()}<div style="height: 300vh"></div>'


@pytest.fixture
def view(browser, html):
    with browser.new_page(viewport=PHONE, has_touch=True) as page:
        page.set_content(html)
        yield drawn(page.locator("sl-explore"))


def swipe(view, right, down):
    session = view.page.context.new_cdp_session(view.page)
    path = [{"x": 180 + right * i / 5, "y": 200 + down * i / 5} for i in range(6)]
    for kind, point in zip(["touchStart"] + 5 * ["touchMove"], path, strict=True):
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_the_wheel_scrolls_the_page(view):
    view.hover()
    view.page.mouse.wheel(0, 100)
    view.page.wait_for_function("scrollY > 50")


def test_a_swipe_up_scrolls_the_page(view):
    swipe(view, 0, -150)
    view.page.wait_for_function("scrollY > 50")


def test_an_angle_set_by_touch_outlasts_the_slider_until_it_is_reset(view):
    page, start = view.page, view.evaluate(EYE)
    swipe(view, 120, 0)
    assert wait_until(lambda: view.evaluate(EYE) != pytest.approx(start, abs=0.5))
    view.screenshot()  # which waits for the last turn to be painted
    turned = view.evaluate(EYE)
    assert changes(view, page.get_by_role("slider"), "End")
    assert view.evaluate(EYE) == pytest.approx(turned)
    page.get_by_role("button", name="Reset view").click()
    assert wait_until(lambda: view.evaluate(EYE) == pytest.approx(start))


def test_hover_labels_name_the_columns(view):
    def shows_label():
        view.hover()
        view.hover(position={"x": 185, "y": 140})
        return view.locator(".hovertext").count() > 0

    # plotly.js ignores a pointer that arrives before its scene is ready.
    assert wait_until(shows_label)
    expect(view.locator(".hovertext")).to_contain_text("Education: ")
    expect(view.locator(".hovertext")).to_contain_text("Income: ")
