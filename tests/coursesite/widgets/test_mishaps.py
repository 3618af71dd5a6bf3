"""Slow and lost downloads, damaged links, Back, and a deploy under an open page."""

import shutil

import pytest
from benchmarks.plain_site import expand_text, write_page
from playwright.sync_api import expect

from bare_page import parts_of_python, wait_until_stored
from coursesite.tools.server import folder_reader, serving
from support import write

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)
DIMMED = "0.35"
APP = """```{shinylive-python}
#| label: w
from shiny.express import input, render, ui
ui.input_slider("n", "Number", 0, 10, 3)
ui.input_numeric("size", "Size", 5, min=1, max=9)
ui.input_select("kind", "Kind", ["a", "b"], selected="b")
ui.input_radio_buttons("side", "Side", ["l", "r"])
ui.input_checkbox("flag", "Flag")
ui.input_text("name", "Name", "x")
ui.input_action_button("draw", "Draw")
@render.text
def said():
    names = ("n", "size", "kind", "side", "flag", "name", "draw")
    return "VERSION " + " ".join(str(input[name]()) for name in names)
```"""


@pytest.fixture(scope="module")
def address(gallery):
    expanded = expand_text(APP.replace("VERSION", "one"), gallery.context)
    return gallery.url + write_page(expanded, gallery.context, gallery.site, "mishaps")


def hold(page, pattern):
    """Requests wait until `page.context.unroute(pattern)`."""
    page.context.route(pattern, lambda route: None)


def inside(page):
    return page.frame_locator("course-widget iframe").first


def test_what_is_done_before_the_scripts_arrive_is_kept_and_dims_the_picture(page, address, live):
    hold(page, "**/shiny.js")
    page.goto(f"{address}?w.n=8&w.kind=a&w.draw=2", wait_until="commit")
    expect(inside(page).locator("#said")).to_have_css("opacity", DIMMED)
    inside(page).locator("#n").fill("6")
    inside(page).locator("#draw").click()
    page.context.unroute("**/shiny.js")
    assert live(page).inner_text("#said") == "one 6 5 a l False x 3"
    expect(inside(page).locator("#said")).to_have_css("opacity", "1")
    expect(page.get_by_role("status")).to_be_empty()

    hold(page, "**/widget-*.js")
    page.goto(address, wait_until="commit")
    expect(inside(page).locator("#said")).to_have_css("opacity", "1")
    inside(page).get_by_label("Flag").check()
    expect(inside(page).locator("#said")).to_have_css("opacity", DIMMED)
    inside(page).locator("#draw.shiny-bound-input").click()
    page.context.unroute("**/widget-*.js")
    assert live(page).inner_text("#said") == "one 3 5 b l True x 1"


def test_a_damaged_link_keeps_the_defaults_and_says_so(page, address, live):
    damaged = "w.n=abc&w.size=1e9&w.kind=zz&w.side=null&w.flag=fal&w.name=[1]&w.draw=-4&w.gone=1"
    page.goto(f"{address}?{damaged}")
    assert live(page).inner_text("#said") == "one 3 5 b l False x 0"
    expect(page.get_by_role("status")).to_contain_text("could not be used")


def test_back_brings_the_draw_and_reload_starts_afresh(page, address, live):
    page.goto(address)
    live(page).locator("#n").fill("9")
    live(page).click("#draw")
    expect(inside(page).locator("#said")).to_have_text("one 9 5 b l False x 1")
    page.goto("about:blank")
    hold(page, "**/program-*")
    page.go_back()
    expect(inside(page).locator("#n")).to_have_value("9")
    expect(inside(page).locator("#said")).to_have_css("opacity", DIMMED)
    page.context.unroute("**/program-*")
    assert live(page).inner_text("#said") == "one 9 5 b l False x 1"
    page.reload()
    assert live(page).inner_text("#said") == "one 3 5 b l False x 0"


@pytest.mark.parametrize(
    "silent", ["widget-*.js", "worker-*.js", "shiny.js", "widgets/*/index.html"]
)
def test_a_request_that_is_never_answered_gives_a_message(page, address, silent):
    page.clock.install()
    hold(page, f"**/{silent}")
    hold(page, "**/*.wasm")
    page.goto(address, wait_until="domcontentloaded")

    def later():
        page.clock.fast_forward(31_000)
        return "could not be downloaded" in page.get_by_role("status").inner_text()

    assert any(later() or page.wait_for_timeout(500) for _ in range(20))
    expect(page.get_by_role("button", name="Try again")).to_be_visible()


def test_python_that_is_never_sent_gives_a_message_and_another_try(page, address, live):
    hold(page, "**/*.wasm")
    page.goto(address)
    expect(page.get_by_role("status")).to_contain_text("could not be downloaded", timeout=90_000)
    page.context.unroute("**/*.wasm")
    page.get_by_role("button", name="Try again").press("Enter")
    expect(page.locator("course-widget")).to_be_focused()
    assert live(page).inner_text("#said").startswith("one 3")


def test_a_lost_widget_script_gives_a_message(page, address, live):
    page.context.route("**/widget-*.js", lambda route: route.abort())
    page.goto(address)
    expect(page.get_by_role("status")).to_contain_text("could not be downloaded")
    page.context.unroute("**/widget-*.js")
    page.get_by_role("button", name="Try again").click()
    assert live(page).inner_text("#said").startswith("one 3")


def test_a_deploy_reloads_the_page_keeps_the_settings_and_sends_no_python_again(page, warm, live):
    site, sent = warm.root / "site", []
    first, second = (expand_text(APP.replace("VERSION", v), warm) for v in ("one", "two"))
    path = write_page(first, warm, site)
    with serving(lambda name: sent.append(name) or folder_reader(site)(name)) as url:
        page.goto(url + path)
        live(page)
        wait_until_stored(page, sent)

        sent.clear()
        hold(page, "**/program-*")
        page.reload()
        inside(page).locator("#n.shiny-bound-input").fill("7")
        shutil.rmtree(site)
        write_page(second, warm, site)
        page.context.unroute("**/program-*")
        expect(inside(page).locator("#said")).to_have_text("two 7 5 b l False x 0")
    assert not parts_of_python(sent)


def test_a_phone_has_room_to_say_that_python_is_loading(page, address):
    hold(page, "**/*.wasm")
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(address)
    expect(page.get_by_role("status")).to_have_text("Loading Python…")
    assert page.get_by_role("status").evaluate("text => text.scrollWidth <= text.clientWidth")


def test_a_link_shows_the_controls_below_the_header(page, gallery, address, live):
    header = '<div id="quarto-header" style="position: fixed; top: 0; height: 150px"></div>'
    space = '<div style="height: 2000px"></div>'
    text = (gallery.site / "lectures/mishaps.html").read_text(encoding="utf-8")
    tall = text.replace("<h1>", f"{header}{space}<h1>").replace("</main>", f"{space}</main>")
    write(gallery.site, {"lectures/tall.html": tall.encode()})
    page.goto(address.replace("mishaps", "tall") + "?w.n=2#w")
    page.wait_for_selector("[data-widget-state=live]")
    assert 150 <= page.locator("#w").bounding_box()["y"] < 200
