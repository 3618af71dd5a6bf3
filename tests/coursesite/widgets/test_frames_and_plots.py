import re
from dataclasses import replace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from benchmarks.plain_site import expand_text, raw_text
from playwright.sync_api import expect

from coursesite.context import Runtime
from coursesite.widgets.features import features_in
from support import ROOT


@pytest.mark.unit
@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("from shiny import render\n@render.plot\ndef f(): ...", {"render.plot": 2}),
        ("from shiny.render import data_frame as d\n@d\ndef f(): ...", {"render.data_frame": 2}),
        ("import shiny.express as x\nx.ui.Chat('a')", {"ui.Chat": 2}),
        ("import shiny\nshiny.ui.Theme.from_brand('a')", {"ui.Theme": 2}),
        ("from shiny import *\nrender.table(f)\nrender.table(g)", {"render.table": 2}),
        ("from shiny import App\nApp(a, b, bookmark_store='url')", {"bookmark_store": 2}),
        ("from shiny import ui\nui.p('''\n@render.plot(a) ui.Chat()''')  # ui.Theme()", {}),
        ("from mine import render\nrender.plot()", {}),
    ],
)
def test_parts_of_shiny_are_found_however_they_are_imported(source, found):
    assert features_in(source.encode()) == found


@pytest.mark.slow
def test_data_frames_tables_and_plots(page, gallery, live, scientific_stack):
    container, on_paper = (raw_text(gallery.expanded("frames"), to)[0] for to in ("html", "typst"))
    assert 'data-runtime="bundled"' in container
    assert "#image(bytes((137,80,78,71," in on_paper and '"Ann"' in on_paper
    page.goto(gallery.address("frames"))
    app = live(page)
    expect(app.locator("#grid table")).to_have_count(1)
    expect(app.locator("#grid tbody tr")).to_have_count(2)
    expect(app.locator("#bars img")).to_have_attribute("alt", re.compile("2 people"))

    app.locator("#rows").fill("3")
    expect(app.locator("#bars img")).to_have_attribute("alt", re.compile("3 people"))
    expect(app.locator("#table tbody tr")).to_have_count(3)
    app.locator("#grid").get_by_text("Cy").click()
    expect(app.locator("#chosen")).to_have_text("chosen: ['Cy']")
    assert page.errors == []
    assert Axe().run(app, options={"runOnly": ["image-alt"]}).response["violations"] == []


@pytest.mark.slow
def test_the_manuals_examples_run(gallery, scientific_stack):
    manual = (ROOT / "docs/widgets.md").read_text(encoding="utf-8")
    examples = "\n".join(re.findall(r"^````markdown\n(.*?)^````", manual, re.DOTALL | re.MULTILINE))
    context = replace(gallery.context, root=ROOT, runtime=Runtime.BUNDLED)
    files = expand_text(examples, context).files
    frames = (blob for path, blob in files.items() if re.match("widgets/.*index.html", path))
    shown = b"".join(map(context.cache.read, frames)).decode()
    mean = np.random.default_rng(0).normal(size=100).mean()
    assert f"The mean of 100 draws is {mean:.3f}." in shown
    assert "1629 people" in shown and 'aria-label="40% are treated"' in shown
    assert 'alt="Weight change by group"' in shown
    assert "<td>403</td>" in shown  # Hernán and Robins count 403 quitters with a known outcome.
