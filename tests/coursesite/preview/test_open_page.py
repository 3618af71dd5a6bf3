"""The real command, and a browser that stays on the page."""

import random
import re

import pytest
from playwright.sync_api import expect

from support import built, make_course

pytestmark = pytest.mark.slow
LONG = {"timeout": 120_000}
FILLER = "\n\n".join(f"Filler {number}." for number in range(60))
NOTES = f"""\
---
title: Notes
---

## One

```{{python}}
from m import n
print("twice", 2 * n)
```

First `{{python}} n`, as in @tbl-sizes, with $a + b$.

{FILLER}

## Two

| x |
|---|
| 1 |

: Sizes {{#tbl-sizes}}

Far below.
"""
LAB = """\
---
title: Sums
---

Start here.

## Try

```{shinylive-python}
from shiny.express import input, render, ui
ui.input_slider("n", "Number", 0, 10, 3)
draws = []
@render.text
def said():
    draws.append(input.n())
    return f"{input.n()} after {len(draws)} draws"
```

## Write

Add them.

::: {.exercise #sum check="x"}
### One and one

```{python}
x = ...
```

::: {.solution}
```{python}
x = 2
```
:::
:::
"""
WATCH = """() => {
  window.seen = [];
  new MutationObserver(() => seen.push(document.body.textContent))
    .observe(document.body, { subtree: true, childList: true, characterData: true });
}"""
WATCH_LAYOUT = """() => {
  const note = () => layouts.add(document.querySelector(".column-margin").offsetLeft);
  window.layouts = new Set();
  note();
  new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
}"""
SHAPE = """root => [...root.querySelectorAll("h2, p, li, td, pre, .callout, .math")]
  .map(e => [e.tagName, e.closest("section")?.id, e.textContent.replace(/\\s+/g, " ").trim()])"""


def test_the_page_is_patched_and_keeps_what_the_reader_did(tmp_path, page, preview):
    files = {"z.qmd": NOTES, "a.qmd": "`{python} __import__('m').n`", "code/m.py": "n = 1"}
    server = preview(make_course(tmp_path, files))
    page.goto(server.url + "z.html")
    main, error = page.locator("main"), page.locator("#course-preview-error")
    expect(main).to_contain_text("First 1, as in Table 1", **LONG)
    server.settle()
    page.locator("summary").click()
    page.evaluate("window.notReloaded = true")
    answers = []
    page.on("response", lambda answer: "/__next/" in answer.url and answers.append(answer))

    def was_shown_early(kind):
        return any(answer.json()["interim"][kind] for answer in list(answers))

    # Prose and a formula, before Quarto has run.
    source = NOTES.replace("First", "Second").replace("a + b", "a - c")
    start = server.save("z.qmd", source)
    expect(main).to_contain_text("Second 1, as in Table 1", **LONG)
    assert was_shown_early("edits")
    expect(page.locator(".math")).to_have_attribute("data-tex", "a - c")
    server.settle(start)
    assert page.evaluate("scrollY") == 0

    # A change out of sight, of a kind that takes Quarto.
    answers.clear()
    source = source.replace("Far below.", "::: {.callout-tip}\nSee @tbl-sizes.\n:::")
    start = server.save("z.qmd", source)
    expect(page.locator(".callout-tip")).to_contain_text("See Table 1.", **LONG)
    assert was_shown_early("sketch")
    expect(page.locator(".callout-tip")).to_be_in_viewport()
    expect(main).to_contain_text("Filler 59.")
    server.settle(start)

    # Code, whose old output is marked meanwhile.
    source = source.replace('print("twice", 2', 'import time; time.sleep(1)\nprint("thrice", 3')
    start = server.save("z.qmd", source)
    expect(page.locator("#course-preview-running")).to_be_visible(**LONG)
    expect(page.locator(".cell-output")).to_have_css("opacity", "0.35")
    expect(page.locator(".cell-output")).to_have_text("thrice 3", **LONG)
    server.settle(start)
    expect(page.locator(".cell-output")).to_have_css("opacity", "1")

    start = server.save("code/m.py", "n = 1 / 0")
    expect(error).to_contain_text("z.qmd:8: ZeroDivisionError", **LONG)
    start = server.save("code/m.py", "n = 2")
    expect(main).to_contain_text("Second 2", **LONG)
    expect(error).to_have_count(0)
    server.settle(start)
    assert server.log[start:].index("render  z.qmd") < server.log[start:].index("a.qmd")

    assert page.evaluate("window.notReloaded")
    expect(page.locator("details")).to_have_attribute("open", "")
    assert not page.request.get(server.url + "code/m.py").ok
    assert server.stop() == []
    assert "Traceback" not in server.log
    assert not (tmp_path / "_site").exists()


def test_settings_the_bibliography_and_the_schedule_are_patched_in(tmp_path, page, preview):
    files = {
        "_quarto.yml": "course: {title: Old name}\nbibliography: refs.bib\n",
        "refs.bib": "@book{a, title={First}, author={Lee, A.}, year=2001}",
        "schedule.yml": "timezone: UTC\nmeetings:\n  - {date: 2027-02-02, title: Opening}\n",
        # Too long to be sketched whole.
        "index.qmd": f"---\ntitle: Home\n---\n\n## A\n\nSee @a.\n\n{'Words. ' * 4000}",
    }
    server = preview(make_course(tmp_path, files))
    page.goto(server.url)
    server.settle()
    expect(page.locator("main")).to_contain_text("Opening", **LONG)
    page.evaluate("window.notReloaded = true")
    for name, old, new, place in [
        ("_quarto.yml", "Old name", "New name", ".navbar"),
        ("refs.bib", "First", "Second", "#refs"),
        ("schedule.yml", "Opening", "Welcome", "main"),
        ("index.qmd", "title: Home", "author: Staff", "#title-block-header"),
    ]:
        start = server.save(name, files[name].replace(old, new))
        expect(page.locator(place)).to_contain_text(new.split(": ")[-1], **LONG)
        expect(page.locator("main")).to_contain_text("See Lee (2001).")
        server.settle(start)
    assert page.evaluate("window.notReloaded")


def test_a_setting_shows_first_in_the_sections_on_the_screen(tmp_path, page, preview):
    def section(name):
        options = f"#| label: tbl-{name}\n#| tbl-cap: Of {name}.\n"
        code = f"import pandas\npandas.DataFrame({{'{name}': [1]}})"
        chunk = f"```{{python}}\n{options}{code}\n```"
        # Together, too long to be sketched whole.
        return f"## Part *{name}* {{#at-{name}}}\n\n{chunk}\n\nSee @tbl-c. {'Words. ' * 1500}\n\n"

    source = "---\ntitle: Home\ncode-summary: Old\n---\n\n" + "".join(map(section, "abc"))
    server = preview(make_course(tmp_path, {"index.qmd": source}))
    page.goto(server.url)
    server.settle()
    summaries = page.locator("main summary")
    expect(summaries).to_have_text(["Old"] * 3, **LONG)
    with page.expect_response(re.compile("__sight/.*Part%20b")):
        page.locator("#at-b").evaluate("section => section.scrollIntoView({behavior: 'instant'})")
        page.evaluate("scrollBy({top: 40, behavior: 'instant'})")
    page.evaluate(WATCH)
    place = page.evaluate("scrollY")

    server.save("index.qmd", source.replace("Old", "New"))
    expect(summaries).to_have_text(["New"] * 3, **LONG)
    first = next(text for text in page.evaluate("seen") if "New" in text)
    assert re.findall("Old|New", first) == ["Old", "New", "Old"]
    assert re.findall(r"Table\s(\d): Of (\w)", first) == [("1", "a"), ("2", "b"), ("3", "c")]
    assert re.findall(r"See Table\s(\d)", first) == ["3"] * 3
    assert page.evaluate("scrollY") == place


def test_a_sketch_moves_only_to_the_change_and_follows_the_layout(tmp_path, page, preview):
    # What stands before the first heading is in every sketch, and an unchanged section in none.
    figure = "```{python}\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\n```"
    aside = "::: {.column-margin}\nBeside.\n:::"
    parts = ["---\ntitle: Home\n---", figure, "## A", aside, FILLER, "## B", FILLER, "End.\n"]
    server = preview(make_course(tmp_path, {"index.qmd": (source := "\n\n".join(parts))}))
    page.goto(server.url)
    server.settle()
    expect(page.locator("main")).to_contain_text("End.", **LONG)
    page.evaluate(WATCH_LAYOUT)

    source = source.replace("End.", "::: {.callout-tip}\nEnd.\n:::")
    start = server.save("index.qmd", source)
    expect(page.locator(".callout-tip")).to_be_in_viewport(**LONG)
    server.settle(start)
    expect(page.locator(".callout-tip")).to_be_in_viewport()
    assert page.evaluate("layouts.size") == 1

    server.save("index.qmd", source.replace("title: Home", "title: Home\ntoc: false"))
    expect(page.locator("#TOC")).to_have_count(0, **LONG)
    assert page.evaluate("'layouts' in window")  # It was not loaded again.


def test_a_labs_typing_and_a_running_widget_stay(tmp_path, page, preview):
    server = preview(make_course(tmp_path, {"labs/a.qmd": LAB}))
    server.settle()
    page.goto(server.url + "labs/a.html")
    expect(page.locator("course-widget")).to_have_attribute("data-widget-state", "live", **LONG)
    frame, editor = page.frame_locator("course-widget iframe"), page.locator(".cm-content")
    frame.locator("#n").fill("7")
    expect(frame.locator("#said")).to_have_text("7 after 2 draws")
    editor.fill("x = 1 +")

    source = LAB
    for old, new, text in [
        ("Start here.", "Begin here.", "Begin here."),
        ("Add them.", "::: {.callout-tip}\nUse a plus.\n:::", "Use a plus."),
        ("title: Sums", "title: Totals", "Totals"),
    ]:
        start = server.save("labs/a.qmd", source := source.replace(old, new))
        expect(page.locator("main")).to_contain_text(text, **LONG)
        server.settle(start)
    page.wait_for_timeout(500)
    page.keyboard.type(" 1")
    expect(editor).to_have_text("x = 1 + 1")
    frame.locator("#n").fill("8")
    expect(frame.locator("#said")).to_have_text("8 after 3 draws")
    page.get_by_role("button", name="Check").click()
    expect(page.locator(".lab-exercise")).to_have_attribute("data-state", "passed", **LONG)


def test_a_deck_stays_on_its_slide_or_goes_to_the_change(tmp_path, page, preview):
    source = (
        "---\ntitle: Deck\npdf: false\n---\n\n## A\n\nAlpha\n\n## B\n\n- one\n\n## C\n\nGamma\n"
    )
    server = preview(make_course(tmp_path, {"lectures/d.qmd": source}))
    page.goto(server.url + "lectures/d-slides.html")
    server.settle()
    page.wait_for_function("window.Reveal?.isReady()")
    page.evaluate("window.notReloaded = true; Reveal.slide(2)")
    current = page.locator("section.present")

    start = server.save("lectures/d.qmd", source := source.replace("- one", "- one\n- two"))
    expect(current.locator("li")).to_have_text(["one", "two"], **LONG)
    server.settle(start)
    start = server.save("lectures/d.qmd", source.replace("## C", "## New\n\nDelta\n\n## C"))
    expect(current).to_contain_text("Delta", **LONG)
    server.settle(start)
    expect(current).to_contain_text("Delta")
    page.keyboard.press("ArrowRight")
    expect(current).to_contain_text("Gamma")
    assert page.evaluate("window.notReloaded && Reveal.getTotalSlides()") == 5


@pytest.mark.parametrize("options", [[], ["--staff"]], ids=["student", "staff"])
def test_a_page_that_writes_files_runs_once(tmp_path, preview, options):
    code = "import time\nfor name in ('plot.pdf', 'made.py'):\n"
    code += "  open(name, 'w').write(str(time.perf_counter()))\ntime.sleep(0.5)"
    source = f"```{{python}}\n{code}\n```\n"
    server = preview(make_course(tmp_path, {"index.qmd": source}), *options)
    server.settle()
    start = server.save("index.qmd", source.replace("0.5", "0.6"))
    server.settle(start)
    with pytest.raises(TimeoutError):
        server.wait_for(r"(?s)current.*\w", start, seconds=3)
    assert server.log.count("run ") == 2


def test_random_edits_show_nothing_hidden_and_settle_on_the_built_page(
    tmp_path, page, preview, serve
):
    dice = random.Random(17)
    kinds = [
        "Words {n} with *stress*.",
        "Words {n} and $x_{{{n}}}$.",
        "- item {n}\n- next {n}",
        "## Part {n}",
        "::: {{.callout-note}}\nAside {n}\n:::",
        "::: {{.solution}}\nSECRET {n}\n:::",
        "::: {{.notes}}\nSECRET {n}\n:::",
        "Before <!-- SECRET --> after {n}",
        "::: {{.slides-only}}\nSECRET on slides {n}\n:::",
        "```{{python}}\nprint({n} * 2)\n```",
    ]
    blocks = [kind.format(n=n) for n, kind in enumerate(kinds)]

    def source():
        return "---\ntitle: Home\n---\n\n" + "\n\n".join(blocks) + "\n"

    server = preview(make_course(tmp_path, {"index.qmd": source()}))
    page.goto(server.url)
    server.settle()
    expect(page.locator("main")).to_contain_text("Words 0", **LONG)
    page.evaluate(WATCH)
    for n in range(100, 124):
        place, action = dice.randrange(len(blocks)), dice.choice(["add", "add", "reword", "cut"])
        if action == "add":
            blocks.insert(place, dice.choice(kinds).format(n=n))
        elif action == "cut":
            del blocks[place]
        else:
            blocks[place] = blocks[place].replace("SECRET", f"SECRET {n}").replace("Words", f"W{n}")
        start = server.save("index.qmd", source() + f"\nEdit {n}\n")
        if n % 8 == 3:
            expect(page.locator("main")).to_contain_text(f"Edit {n}", **LONG)
            server.settle(start)
        else:
            page.wait_for_timeout(dice.choice([20, 200, 900]))
    page.wait_for_timeout(500)
    seen, shape = page.evaluate("seen"), page.locator("main").evaluate(SHAPE)
    served = page.request.get(f"{server.url}__state/index.html").json()["html"]
    served = page.request.get(f"{server.url}__html/{served}").body()
    assert server.stop() == []

    assert len(seen) > 3
    assert not any("SECRET" in text for text in seen)
    (tmp_path / ".course").rename(tmp_path / ".previewed")
    built(tmp_path)
    assert served == (tmp_path / "_site/index.html").read_bytes()
    page.goto(serve(tmp_path / "_site"))
    assert shape == page.locator("main").evaluate(SHAPE)
