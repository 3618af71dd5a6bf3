"""Notes on a phone, by keyboard and on paper."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
NOTES = "lectures/tides.html"


def test_a_wide_table_shows_that_it_scrolls_and_keeps_its_labels(tides_url, phone):
    phone.goto(tides_url + NOTES)
    table = phone.locator(".course-table")
    table.scroll_into_view_if_needed()
    expect(table).to_have_attribute("data-more-after", "")
    assert "›" in table.evaluate("table => getComputedStyle(table, '::after').content")
    table.evaluate("table => table.scrollBy(2000, 0)")
    expect(table).not_to_have_attribute("data-more-after", "")
    for cell in ("Brest", "218"):
        expect(table.get_by_text(cell)).to_be_in_viewport(ratio=0.95)
    assert phone.evaluate("document.documentElement.scrollWidth") == 360


def test_a_figure_is_stacked_on_a_phone_and_a_tap_enlarges_it(tides_url, phone):
    phone.goto(tides_url + NOTES)
    figure = phone.locator("#fig-harbours img")
    figure.scroll_into_view_if_needed()
    box = figure.bounding_box()
    assert box["width"] <= 330 and box["height"] > box["width"]
    figure.tap()
    assert phone.locator("dialog img").bounding_box()["width"] > 700
    phone.get_by_role("button", name="Close").tap()
    expect(phone.locator("dialog")).to_have_count(0)
    # Graphviz sets its labels at 14 units.
    label = phone.locator("svg text", has_text="Moonrise")
    assert label.evaluate("label => 14 * label.getScreenCTM().a") >= 12


def test_a_phone_has_contents_and_a_copy_button(tides_url, phone):
    phone.goto(tides_url + NOTES)
    for _ in range(2):
        phone.evaluate("document.dispatchEvent(new Event('course:patched'))")
    icon = phone.locator("#ranges .code-copy-button > .bi").first
    assert "svg" in icon.evaluate("icon => getComputedStyle(icon, '::before').backgroundImage")
    phone.get_by_role("button", name="Contents").tap()
    phone.locator("dialog").get_by_text("Last").tap()
    expect(phone.locator("#last h2")).to_be_in_viewport()
    expect(phone.get_by_role("button", name="Contents")).to_be_in_viewport()


def test_the_keyboard_skips_to_the_content_and_comes_back_from_a_citation(tides_url, page):
    page.goto(tides_url + NOTES.removesuffix(".html"))  # GitHub Pages serves that too.
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    citation = page.locator("#pull a[role=doc-biblioref]").first
    for go_back in (page.go_back, page.get_by_text("Back to the text").click):
        citation.press("Enter")
        expect(page.locator("#ref-laplace")).to_be_focused()
        go_back()
        expect(citation).to_be_focused()
        expect(citation).to_be_in_viewport()


def test_the_dark_theme_prints_dark_on_white(tides_url, page):
    def lightness():
        shot = Image.open(io.BytesIO(page.locator("#fig-harbours img").screenshot())).convert("L")
        return sum(shot.tobytes()) / (shot.width * shot.height), shot.getextrema()[0]

    page.emulate_media(color_scheme="dark")
    page.goto(tides_url + NOTES)
    assert lightness()[0] < 60
    page.emulate_media(media="print")
    mean, darkest = lightness()
    assert mean > 220 and darkest < 60
    expect(page.locator("#last p")).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.get_by_text("An amphidrome")).to_be_visible()
    expect(page.locator("img[loading=lazy]")).to_have_count(0)


def test_the_link_on_the_404_page_is_an_address_that_a_new_tab_can_open(tides_url, page):
    page.goto(tides_url + "lectures/deep/gone.html")
    expect(page.get_by_role("link")).to_have_attribute("href", tides_url)
