"""One source gives notes, slides and a PDF, whatever its file is called."""

import json

import pytest
from lxml import html
from playwright.sync_api import expect
from pypdf import PdfReader

from support import PICTURE, SETTINGS, built, make_course

TITLE = '1. Q&A: "why" x < y <b> @home'
STEM = "lectures/Week 1/café (it's 1.5)"
SOURCE = f"""\
---
title: {json.dumps(TITLE)}
---
## One

Everywhere $b = `{{python}} round(5 / 4, 2)`$ and `{{python}} __import__("numpy").float64(1.5)`.
See @tbl-a and @ours2020. ![Dot](<pictures/a dot é.svg>)

::: {{.notes-only}}
## Long

InNotes
:::

::: {{.slides-only}}
OnSlides
:::

. . .

```{{mermaid}}
flowchart LR
  Rain --> River
```

1. In a list

   ```{{python}}
   print("In" + "List")
   ```

```{{python}}
#| label: tbl-a
#| tbl-cap: Sum `{{python}} 2 + 3`
import pandas as pd
pd.DataFrame({{"InTable": [1]}})
```
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {
        f"{STEM}.md": ("\ufeff" + SOURCE.replace("\n", "\r\n")).encode(),
        "lectures/Week 1/pictures/a dot é.svg": PICTURE,
        "_quarto.yml": SETTINGS + "bibliography: my refs.bib",
        "my refs.bib": "@book{ours2020, title = {A Cited Book}, year = 2020, author = {{A Team}}}",
        "all.qmd": "---\nlisting: {contents: lectures, type: table}\naliases: [old.html]\n---",
    }
    root = make_course(tmp_path_factory.mktemp("formats") / "mön cours", files)
    built(root)
    return root / "_site"


def tree(path):
    return html.fromstring(path.read_text(encoding="utf-8"))


def test_each_format_has_its_passages(site):
    notes = tree(site / f"{STEM}.html").text_content()
    slides = tree(site / f"{STEM}-slides.html").text_content()
    paper = "".join(page.extract_text() for page in PdfReader(site / f"{STEM}.pdf").pages)
    for text in (notes, slides, paper):
        for expected in ("1.25", "and 1.5.", "InList", "InTable", "Sum 5", "A Cited Book"):
            assert expected in " ".join(text.split())
        assert ("OnSlides" in text) == (text is slides)
        assert ("InNotes" in text) == (text is not slides)
        assert "References" in text and ". . ." not in " ".join(text.split())


def test_a_diagram_is_drawn_in_the_pdf(site):
    assert [image for page in PdfReader(site / f"{STEM}.pdf").pages for image in page.images]


def test_titles_stay_text_and_links_lead_on(site, page, serve):
    def plain(text):
        return text.replace("“", '"').replace("”", '"').strip()

    page.goto(serve(site))
    link = page.locator("#quarto-sidebar a[href*=Week]")
    assert plain(link.inner_text()) == TITLE
    link.click()
    assert plain(page.locator("main h1.title").inner_text()) == TITLE
    assert plain(page.title()).startswith(TITLE)
    assert page.locator("main img").evaluate("image => image.decode().then(() => true)")
    assert page.request.get(page.get_by_role("link", name="PDF").evaluate("a => a.href")).ok
    page.get_by_role("link", name="Slides").click()
    page.get_by_role("link", name="Notes", exact=True).last.click()
    page.wait_for_selector("main h1.title")
    assert page.errors == []


def test_listings_and_aliases_work(site):
    assert "Q&A" in tree(site / "all.html").get_element_by_id("listing-listing").text_content()
    assert "all.html" in (site / "old.html").read_text()


def test_the_404_page_leads_home_from_any_depth(site, page, serve):
    url = serve(site)
    assert page.goto(url + "lectures/deep/gone.html").status == 404
    page.get_by_role("link", name="Go to Test course").click()
    page.wait_for_url(url)
    assert page.locator("main h1.title").inner_text() == "Home"


@pytest.mark.slow
def test_a_pages_font_size_and_highlight_style_apply(tmp_path, page, serve):
    source = "---\ntitle: A\nfontsize: 20px\nhighlight-style: dracula\n---\n\n## B\n\nProse.\n\n"
    built(make_course(tmp_path, {"lectures/a.qmd": source + "```python\nreturn 1\n```\n"}))
    page.goto(serve(tmp_path / "_site") + "lectures/a.html")
    expect(page.locator("html")).to_have_css("font-size", "20px")
    expect(page.locator("code .cf")).to_have_css("color", "rgb(255, 121, 198)")  # Dracula's pink.
    expect(page.locator("div.sourceCode")).to_have_css("background-color", "rgb(40, 42, 54)")

    sizes = {}
    for sheet in PdfReader(tmp_path / "_site/lectures/a.pdf").pages:
        sheet.extract_text(visitor_text=lambda text, *how: sizes.update({text.strip(): how[-1]}))
    assert sizes["Prose."] == 15  # CSS has 4 px to 3 pt.
