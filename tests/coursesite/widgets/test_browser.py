"""Widgets in Chromium. Tests that take `runtime` also run on Shinylive, under its marker."""

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from support import SHIFTS

expect.set_options(timeout=30_000)
SET = """([id, value]) => {
  const input = $(document.getElementById(id));
  return input.data("shiny-input-binding").receiveMessage(input[0], { value });
}"""


def mean(n, seed):
    return f"{n} {np.random.default_rng(seed).normal(size=n).mean():.6f}"


def picture(page):
    frame = page.locator("course-widget iframe").first.element_handle().content_frame()
    frame.wait_for_selector(".shiny-bound-input", state="attached")
    return frame


def shared_link(page):
    page.get_by_role("button", name="Copy link").first.click()
    return page.url


@pytest.mark.slow
def test_two_apps_with_the_same_names_keep_apart(page, gallery, runtime, live):
    page.goto(gallery.address("pair", runtime))
    first, second = live(page, 0), live(page, 1)
    expect(first.locator("#who")).to_have_text("first 6 41")
    expect(second.locator("#who")).to_have_text("second")
    second.evaluate(SET, ["n", 7])
    first.check("#late")
    expect(second.locator("#who")).to_have_text("late-second 7")
    expect(first.locator("#more")).to_have_text("late-first 1/3 [3.0, 1.0] 0.5488")
    expect(first.locator("#mean")).to_have_text(mean(100, 0))
    assert page.errors == []
    if runtime != "shinylive":
        assert len(page.workers) == 1


def test_a_link_reproduces_the_draw(page, gallery, runtime, live):
    page.goto(gallery.address("pair", runtime))
    app = live(page)
    app.evaluate(SET, ["n", 500])
    for _ in range(3):
        app.click("#draw")
    expect(app.locator("#mean")).to_have_text(mean(500, 3))
    link = shared_link(page)
    page.goto("about:blank")
    page.goto(link)
    assert live(page).inner_text("#mean") == mean(500, 3)


@pytest.mark.slow
def test_every_control_starts_as_in_the_picture_and_goes_into_the_link(
    page, gallery, runtime, live
):
    with page.context.browser.new_context(java_script_enabled=False) as plain:
        still = plain.new_page()
        still.goto(gallery.address("controls", runtime))
        drawn = still.frame_locator("iframe").locator("#values").inner_text()
        expect(still.frame_locator("iframe").get_by_label("Whole")).to_be_visible()
        expect(still.frame_locator("iframe").get_by_text("on view")).to_be_visible()
    assert "whole=2000\n" in drawn and drawn.endswith("moved=6\nmade=4")
    page.goto(gallery.address("controls", runtime))
    app = live(page)
    expect(app.locator("#values")).to_have_text(drawn)

    changes = {"span": [1, 9], "text": "12", "boxes": [], "switch": True, "tags": ["s", "t"]}
    changes |= {"radio": "y", "tabs": "Two", "moved": 1, "made": 9, "number": 8}
    changes |= {"dates": {"start": "2027-01-05", "end": "2027-01-06"}, "day": 1799971200000}
    for change in changes.items():
        app.evaluate(SET, change)
    for part in ("made=9", "moved=1", "text='12'", "number=8", "day=datetime.date(2027, 1, 15)"):
        expect(app.locator("#values")).to_contain_text(part)
    expect(app.locator("#unshown")).to_have_text("was hidden")
    changed, link = app.inner_text("#values"), shared_link(page)
    page.goto("about:blank")
    page.goto(link)
    app = live(page)
    expect(app.locator("#values")).to_have_text(changed)

    app.set_input_files("#upload", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"abc"})
    app.get_by_text("Upload complete").wait_for()
    if runtime != "shinylive":
        with page.expect_download() as download:
            app.click("#download")
        assert download.value.suggested_filename == "copy.txt"
        assert download.value.path().read_text() == "ABC"
    assert app.eval_on_selector("img", "image => image.naturalWidth") == 8
    assert page.errors == []


@pytest.mark.slow
def test_included_files_own_routes_and_dialogs(page, gallery, live):
    page.goto(gallery.address("extras"))
    app = live(page)
    assert app.evaluate("marked")
    expect(app.locator("#answer")).to_have_css("color", "rgb(1, 2, 3)")
    expect(app.locator("#answer")).to_have_css("font-weight", "700")
    app.click("#ask")
    expect(app.locator("#answer")).to_have_text("pyodide.http")
    expect(app.get_by_role("button", name="Dismiss")).to_be_in_viewport(ratio=1)
    assert page.errors == []


@pytest.mark.slow
def test_input_during_loading_is_applied(page, gallery, runtime, live):
    held, last_step = [], "**/*.wasm" if runtime != "shinylive" else "**/app.json"
    page.context.route(last_step, lambda route: held.append(route))
    page.goto(gallery.address("pair", runtime))
    frame = picture(page)
    assert frame.inner_text("#mean") == mean(100, 0)
    frame.locator("#n").fill("700")
    frame.click("#draw")
    frame.click("#draw")
    expect(page.get_by_role("progressbar").first).to_be_visible()
    expect(frame.locator("#mean")).to_have_css("opacity", "0.35")
    page.context.unroute(last_step)
    assert live(page).inner_text("#mean") == mean(700, 2)


@pytest.mark.parametrize("lost", ["worker-*.js", "*.wasm", "numpy-*.pack"])
@pytest.mark.slow
def test_a_failed_download_can_be_retried(page, gallery, live, lost):
    page.context.route(f"**/{lost}*", lambda route: route.abort())
    page.goto(gallery.address("pair"))
    widget = page.locator("#draws[data-widget-state=failed]")
    expect(widget.get_by_role("status")).to_contain_text("could not be downloaded")
    picture(page).locator("#n").fill("300")
    page.context.unroute(f"**/{lost}*")
    widget.get_by_role("button", name="Try again").click()
    assert live(page).inner_text("#mean") == mean(300, 0)


@pytest.mark.parametrize("lost", ["widgets/*/index.html", "shiny.js"])
@pytest.mark.slow
def test_a_frame_that_does_not_arrive_can_be_retried(page, gallery, live, lost):
    page.context.route(f"**/{lost}", lambda route: route.abort())
    page.goto(gallery.address("pair"))
    expect(page.locator("#draws").get_by_role("status")).to_contain_text("could not be downloaded")
    page.context.unroute(f"**/{lost}")
    page.locator("#draws").get_by_role("button", name="Try again").click()
    assert live(page).inner_text("#mean") == mean(100, 0)


@pytest.mark.slow
def test_python_errors_are_shown_and_can_be_left_behind(page, gallery, live):
    page.goto(gallery.address("pair"))
    app, status = live(page), page.locator("#draws[data-widget-state=failed] [role=status]")
    app.fill("#fault", "output")
    expect(status).to_contain_text("ValueError: <b>in an output</b>")
    app.fill("#fault", "")
    expect(live(page).locator("#mean")).to_have_text(mean(100, 0))
    app.fill("#fault", "effect")
    expect(status).to_contain_text("KeyError: 'in an effect'")
    page.locator("#draws").get_by_role("button", name="Try again").click()
    live(page).locator("#n").fill("20")
    expect(live(page).locator("#mean")).to_have_text(mean(20, 0))


@pytest.mark.slow
def test_a_drag_is_followed_and_memory_stays_flat(page, gallery, live):
    page.goto(gallery.address("pair"))
    app = live(page)
    redraws = lambda: int(app.get_attribute("#bar svg", "data-redraws"))  # noqa: E731
    drag = """async ([count, wait]) => {
      const slider = document.getElementById("n");
      for (let i = 1; i <= count; i++) {
        slider.value = 10 * (1 + (i % 200));
        slider.dispatchEvent(new Event("input"));
        if (wait) await new Promise((next) => $("#bar").one("shiny:value", next));
        else await new Promise((next) => Shiny.shinyapp.taskQueue.enqueue(next));
      }
    }"""
    before = redraws()
    app.evaluate(drag, [150, False])
    expect(app.locator("#mean")).to_have_text(mean(1510, 0))
    assert redraws() - before < 10

    app.evaluate(drag, [100, True])
    tools = page.context.new_cdp_session(page)

    def sizes():
        tools.send("HeapProfiler.collectGarbage")
        heap = tools.send("Runtime.getHeapUsage")["usedSize"]
        return int(app.get_attribute("#bar svg", "data-objects")), heap

    before, (objects, heap) = redraws(), sizes()
    assert objects > 0
    app.evaluate(drag, [1000, True])
    expect(app.locator("#bar svg")).to_have_attribute("data-redraws", str(before + 1000))
    assert sizes()[0] - objects < 300 and sizes()[1] - heap < 1_000_000


@pytest.mark.parametrize(
    "late", ["widget-*.js", "widgets/*/index.html", "frame-*.css", "bootstrap.min.css", "shiny.js"]
)
@pytest.mark.slow
def test_nothing_moves_whichever_file_comes_last(page, gallery, live, late):
    page.add_init_script(SHIFTS)
    page.context.route(f"**/{late}", lambda _: None)
    page.set_viewport_size({"width": 360, "height": 1400})
    page.goto(gallery.address("pair"), wait_until="commit")
    page.wait_for_timeout(800)
    page.context.unroute(f"**/{late}")
    live(page)
    expect(page.get_by_text("Text after the widgets.")).to_be_visible()
    assert page.evaluate("shifted") == 0


@pytest.mark.slow
def test_it_fits_its_content_follows_dark_mode_and_is_accessible(page, gallery, live):
    page.add_init_script(SHIFTS)
    page.set_viewport_size({"width": 360, "height": 1400})
    page.goto(gallery.address("pair"))
    app = live(page)
    assert page.evaluate("shifted") == 0
    short = page.locator("#draws").bounding_box()["height"]
    app.locator("#n").press("End")
    expect(app.locator("#mean")).to_have_text(mean(2000, 0))
    app.wait_for_function("Math.abs(document.documentElement.offsetHeight - innerHeight) <= 1")
    assert page.locator("#draws").bounding_box()["height"] > short + 30
    assert app.evaluate("document.documentElement.scrollWidth <= innerWidth")
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
    for theme, background in [("", "rgb(255, 255, 255)"), ("quarto-dark", "rgb(21, 25, 29)")]:
        page.evaluate("theme => (document.body.className = theme)", theme)
        expect(app.locator("body")).to_have_css("background-color", background)
        page.wait_for_timeout(300)  # Bootstrap fades its colours.
        for target in (page, app):
            assert Axe().run(target, options=rules).response["violations"] == []


@pytest.mark.slow
def test_by_touch_in_another_sites_frame_without_service_workers(browser, gallery, serve, tmp_path):
    address = gallery.address("pair").replace("127.0.0.1", "localhost")
    (tmp_path / "index.html").write_text(f'<iframe src="{address}" width=800 height=700></iframe>')
    with browser.new_context(service_workers="block", has_touch=True) as profile:
        page = profile.new_page()
        page.goto(serve(tmp_path))
        widget = page.frame_locator("iframe").locator("#draws[data-widget-state=live]")
        app = widget.frame_locator("iframe")
        slider = app.locator("#n")
        slider.tap(position={"x": slider.bounding_box(timeout=60_000)["width"] - 2, "y": 14})
        expect(app.locator("#mean")).to_have_text(mean(2000, 0))
        widget.get_by_role("button", name="Copy link").tap()
        assert "draws.n=2000" in page.frames[1].evaluate("location.href")
