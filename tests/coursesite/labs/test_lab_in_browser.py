"""The lab that `course new` writes, in Chromium."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import support
from coursesite.fingerprints import PACKAGE
from coursesite.tools.server import folder_reader, serving
from labs.student import Cell, download_work

LAB = (PACKAGE / "starter/labs/first-lab.qmd").read_text(encoding="utf-8")
RIGHT = "fahrenheit = [1.8 * c + 32 for c in celsius]"
MORE = """
::: {.exercise #warm check="warm"}
```{python}
warm = ...  # <b> & "{{< meta title >}}" `tick`
```
::: {.hint}
First hint
:::
::: {.hint}
Second hint
:::
::: {.solution}
```python
warm = sum(fahrenheit > 60)
```
:::
:::

::: {.notebook}
## A heading inside
:::

The last words.
"""
DROPPED_LATER = """
::: {.exercise #cold check="cold"}
```{python}
cold = ...
```
::: {.solution}
```python
cold = celsius.min()
```
:::
:::
"""
SCHEDULE = """\
timezone: UTC
meetings:
  - date: 2020-01-06
    title: First
    pages: ["labs/{}.qmd"]
"""


def build(root, lab, name="Première lab"):
    saved_on_windows = b"\xef\xbb\xbf" + lab.replace("\n", "\r\n").encode()
    files = {f"labs/{name}.qmd": saved_on_windows}
    files["schedule.yml"] = SCHEDULE.format(name)
    support.built(support.make_course(root, files))
    return root / "_site"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("course"), LAB + MORE + DROPPED_LATER)


@pytest.fixture
def host(built):
    """One host. `host.sites` maps the first folder of an address to a site."""

    class Host:
        sites = {"one": built, "two": built}  # noqa: RUF012

        def lab(self, site="one"):
            return f"{self.url}{site}/labs/Première lab.html"

    def read(path):
        site, _, rest = path.partition("/")
        return folder_reader(Host.sites[site])(rest) if site in Host.sites else None

    with serving(read, prefix="/") as Host.url:
        yield Host()


def without_python(page):
    page.context.route("**/*.wasm", lambda route: route.abort())


def test_run_check_hints_and_errors(page, host):
    page.goto(host.lab())
    first, warm = Cell(page, "fahrenheit"), Cell(page, "warm")
    assert warm.code == 'warm = ...  # <b> & "{{< meta title >}}" `tick`'
    assert "fahrenheit is still ..." in first.check()
    assert "Not yet" not in first.run() + first.result.inner_text()
    assert "Multiply first" in first.check("fahrenheit = 1.8 * (32 + celsius)")
    assert "Correct." in warm.check("warm = (fahrenheit > 60).sum()")  # Exercise 1 was skipped.
    assert "The warmest day reached 73.4 °F." in first.check(RIGHT)
    assert first.box.locator(".tok-keyword").first.inner_text() == "for"

    assert "Line 2: 1 / 0\nZeroDivisionError" in first.run("print('before')\n1 / 0")
    assert first.box.locator(".lab-blamed").inner_text() == "1 / 0"
    markup = "<img src=x onerror=alert(1)>"
    assert first.run(f"print({markup!r})").strip() == markup
    assert first.run("import statistics\nstatistics.median([1, 5, 9])").strip() == "5"
    Cell(page, "given 1").run()
    plot = page.get_by_role("img", name="One week. Line: Day from 1 to 7")
    assert plot.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0

    warm.press("Hint")
    assert warm.box.locator(".lab-hints").inner_text().split("\n")[-1] == "First hint"
    warm.press("Next hint")
    expect(page.get_by_text("Second hint")).to_be_visible()
    expect(page.locator("main").get_by_text("The last words.")).to_be_visible()
    assert page.errors == []

    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"]}
    for _ in ("light", "dark"):
        assert "ZeroDivisionError" in warm.run("for n in ['a']: 1 / 0  # why", "Check")
        assert Axe().run(page, "main", rules).response["violations"] == []
        page.evaluate("quartoToggleColorScheme()")


@pytest.mark.slow
def test_an_endless_loop_or_a_flood_stops_and_loses_nothing(page, host):
    page.clock.install()
    page.goto(host.lab())
    cell, endless = Cell(page, "fahrenheit"), "print('started')\nwhile True: pass"
    assert page.evaluate("crossOriginIsolated") is False
    assert "printed over 20000 characters" in cell.run("while True: print('flood')")
    waiting = Cell(page, "warm")
    waiting.editor.fill("6 * 7")

    def places():
        return cell.box.get_by_role("button").evaluate_all("all => all.map(b => b.offsetLeft)")

    at_rest = places()
    for end, told in [
        (lambda: cell.press("Stop"), "Stopped."),
        (lambda: page.clock.fast_forward(61_000), "Stopped after 60 seconds."),
    ]:
        cell.editor.fill(endless)
        cell.press("Run")
        cell.output.get_by_text("started").wait_for()
        waiting.press("Run")
        expect(waiting.box).to_contain_text("Waiting for another cell")
        assert places() == at_rest
        end()
        cell.wait()
        assert cell.output.inner_text().startswith("started")
        assert told in cell.output.inner_text()
        assert cell.code == endless
        waiting.wait()
        assert waiting.output.inner_text().strip() == "42"
    assert "Correct." in cell.check(RIGHT)


@pytest.mark.slow
def test_the_keyboard_is_enough_and_a_failed_download_can_be_retried(page, host):
    without_python(page)
    page.goto(host.lab())
    cell = Cell(page, "fahrenheit")
    assert "could not be downloaded" in Cell(page, "warm").run()
    page.context.unroute("**/*.wasm")
    page.get_by_role("textbox", name="Code for exercise 1").focus()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type(RIGHT)
    page.keyboard.press("Shift+Enter")
    cell.result.get_by_text("Correct.").wait_for()
    assert page.locator(".lab-error").count() == 0
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    expect(cell.box.get_by_role("button", name="Run")).to_be_focused()


@pytest.mark.slow
def test_work_survives_reset_reload_and_republishing_and_stays_in_its_course(
    page, host, built, tmp_path
):
    page.goto(host.lab())
    first, warm = Cell(page, "fahrenheit"), Cell(page, "warm")
    first.check(RIGHT)
    warm.check("warm = 4")
    Cell(page, "cold").editor.fill("cold = 13")
    page.get_by_role("radio", name="The mean").check()
    page.locator(".course-question").get_by_role("button", name="Check").click()
    without_python(page)
    first.press("Reset")
    assert (first.code, first.state) == ("fahrenheit = ...\nfahrenheit", "open")
    first.editor.fill("x")
    first.press("Reset")
    page.reload()
    first.press("Undo reset")
    assert first.code == "x"
    first.press("Undo reset")
    assert (first.code, first.state, warm.state) == (RIGHT, "passed", "passed")
    expect(page.locator("#lab-count")).to_have_text("3 of 4 done")
    stored = page.evaluate("({ ...localStorage })")
    ours = [json.loads(entry) for key, entry in stored.items() if key.startswith("coursesite:")]
    assert [entry["version"] for entry in ours] == [1] * 4

    page.goto(host.lab("two"))
    assert (first.code, first.state) == ("fahrenheit = ...\nfahrenheit", "open")
    page.get_by_role("button", name="Copy my work from /one/").click()
    assert (first.code, first.state) == (RIGHT, "passed")

    page.goto(f"{host.url}one/index.html")
    for place in (".course-schedule", "#quarto-sidebar"):
        expect(page.locator(place)).to_contain_text("A first lab (3 of 4 done)")

    # The instructor renames the lab, rewords it, changes an answer, and drops an exercise.
    root = shutil.copytree(built.parent, tmp_path / "course")
    reworded = LAB.replace("Change the unit", "Convert").replace("The mean", "The average")
    reworded = reworded.replace("#outlier", "")
    (root / "labs/Première lab.qmd").unlink()
    host.sites["one"] = build(root, reworded + MORE.replace("> 60", "> 70"), "renamed")
    del host.sites["two"]
    page.goto(f"{host.url}one/labs/renamed.html")
    expect(page.get_by_role("radio", name="The average")).to_be_checked()
    assert (first.code, first.state, warm.code, warm.state) == (RIGHT, "passed", "warm = 4", "open")
    sources = [cell.source for cell in download_work(page).cells]
    assert RIGHT in sources
    assert any(source.endswith("**My answer:** A") for source in sources)
    assert sources[-1].endswith("exercise-cold\ncold = 13")


def test_tabs_agree_and_storage_that_fails_or_is_newer_costs_no_work(page, host):
    without_python(page)
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(host.lab())
        Cell(tab, "warm").editor.wait_for()
    cell = Cell(page, "warm")
    cell.editor.fill("warm = 1")
    expect(Cell(other, "warm").editor).to_have_text("warm = 1")
    other.close()

    [key] = page.evaluate("Object.keys(localStorage).filter(key => key.endsWith('exercise-warm'))")
    newer = '{"version": 2, "text": "mine"}'
    page.evaluate("([key, value]) => localStorage.setItem(key, value)", [key, newer])
    cell.editor.fill("warm = 2")
    assert page.evaluate("key => localStorage.getItem(`unread:${key}`)", key) == newer

    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    cell.editor.fill("warm = 3")
    expect(page.get_by_role("alert")).to_contain_text("won't save your work")
    assert "warm = 3" in [each.source for each in download_work(page).cells]


def test_answers_of_version_1_open_whole_after_a_move_and_on_another_computer(page, host, tmp_path):
    without_python(page)
    page.goto(f"{host.url}one/index.html")
    stored = json.loads(Path(__file__).with_name("answers-version-1.json").read_bytes())
    page.evaluate("all => Object.assign(localStorage, all)", stored)

    def is_whole():
        first, warm = Cell(page, "fahrenheit"), Cell(page, "warm")
        expect(page.locator("#lab-count")).to_have_text("2 of 4 done")
        expect(page.get_by_role("radio", name="The mean")).to_be_checked()
        expect(page.get_by_text("First hint")).to_be_visible()
        return (first.code, first.state, warm.code) == (RIGHT, "passed", "warm = 3")

    page.goto(host.lab())  # They were saved under /before/, which is gone.
    assert is_whole()
    Cell(page, "cold").press("Undo reset")
    assert Cell(page, "cold").code == "cold = 13"
    nbformat.write(download_work(page), tmp_path / "mine.ipynb")

    page.evaluate("localStorage.clear()")
    page.reload()
    Cell(page, "warm").editor.fill("warm = 'typed here'")
    (tmp_path / "other.ipynb").write_text("%PDF")
    for name, told in [("other", "not a notebook"), ("mine", "Answers loaded: 4")]:
        page.locator("input[type=file]").set_input_files(tmp_path / f"{name}.ipynb")
        expect(page.locator(".lab-notice")).to_contain_text(told)
    assert is_whole()
    Cell(page, "warm").press("Undo reset")
    assert Cell(page, "warm").code == "warm = 'typed here'"


def test_a_page_whose_files_are_gone_reloads_and_keeps_even_unstored_work(page, host):
    without_python(page)
    page.goto(host.lab())
    page.evaluate("""() => {
        const { setItem } = Storage.prototype;
        Storage.prototype.setItem = function (...given) {
            if (this === localStorage) throw new Error("full");
            setItem.apply(this, given);
        };
    }""")
    Cell(page, "warm").editor.fill("warm = 5")
    page.route("**/programs/lab-*.json", lambda route: route.fulfill(status=404), times=2)
    with page.expect_navigation():
        Cell(page, "warm").press("Run")
    assert Cell(page, "warm").code == "warm = 5"
