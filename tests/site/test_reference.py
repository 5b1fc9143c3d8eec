"""The API reference: its index, and a page for each topic."""

from playwright.sync_api import expect

import statlearn as sl
from scripts import book, reference


def test_every_public_name_is_in_the_index_and_has_an_entry():
    index = (book.SITE / "chapters/reference.html").read_text("utf-8")
    for topic, names in reference.topics().items():
        html = book.rendered(book.API / topic).read_text("utf-8")
        assert [name for name in names if f'id="{name}"' not in html] == []
        assert [name for name in names if f'{topic}.html#{name}"' not in index] == []


def test_a_name_in_the_index_links_to_its_entry(visit):
    visit.open("chapters/reference.html")
    visit.page.locator(".api-index dt a[href$='#sl.Loess']").click()
    expect(visit.page.locator("[id='sl.Loess'] > h2")).to_be_in_viewport()


def test_a_copied_example_runs(visit):
    visit.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit.open("chapters/api/loess.html")
    example = visit.page.locator("p:has(:text('Examples')) + div").first
    example.hover()
    example.locator(".code-copy-button").click()
    names = {}
    exec(visit.page.evaluate("navigator.clipboard.readText()"), names)
    assert any(isinstance(value, sl.Loess) for value in names.values())


def test_see_also_is_linked(visit):
    visit.open("chapters/api/loess.html")
    visit.page.locator("p:has(:text('See Also')) + p a").first.click()
    expect(visit.page.locator(".api-entry:target > h2")).to_be_in_viewport()
