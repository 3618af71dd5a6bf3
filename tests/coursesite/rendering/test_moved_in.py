"""Projects that were written for Quarto alone build after `course init`."""

import json
import re
from zipfile import ZipFile

import pytest
from lxml import html
from pypdf import PdfReader

from coursesite.errors import CourseError
from coursesite.rendering.stylesheets import private_user_cache
from coursesite.tools.quarto import find_quarto, require_supported_caller
from support import PICTURE, SETTINGS, built, course, files_of, make_course, write

BIBLIOGRAPHY = "@book{{lack, title = {{{}}}, year = 1947, author = {{Lack, David}}}}"
WEBSITE = {
    "_quarto.yml": """\
        project:
          type: website
          output-dir: docs
          pre-render: count.py
        profile: {default: fall}
        website:
          title: Birds
          page-footer: "See [the sheet](sheet.qmd)"
          body-footer: _thanks.md
          navbar:
            left: [sheet.qmd, {text: Exam, href: exam.qmd}]
          sidebar:
            contents:
              - section: weeks/one.qmd
                contents: [{auto: "weeks/t*"}, exam.qmd]
        bibliography: ../shared.bib
        execute: {keep-md: true}
        include-in-header: head.html
        format:
          html:
            theme: [cosmo, cerulean]
        """,
    "_thanks.md": "With thanks. <!-- Secret -->",
    "head.html": '<meta name="bird" content="finch">',
    "count.py": "open('weeks/count.txt', 'w').write('13 species')",
    "_brand.yml": """\
        color: {palette: {finch: "#123456"}}
        typography: {fonts: [{family: Finch, source: bunny}]}
        """,
    "_extensions/aviary/_extension.yml": """\
        title: Aviary
        contributes:
          formats:
            revealjs: {theme: [dark, aviary.scss], width: 999}
        """,
    "_extensions/aviary/aviary.scss": "/*-- scss:rules --*/\n.aviary { color: red; }",
    "index.qmd": "---\ntitle: Home\nlisting: {contents: 'weeks/*.md'}\n---\nSee @fig-gone.",
    "exam.qmd": "---\ntitle: Secret\ndraft: true\n---",
    "weeks/one.qmd": """\
        ---
        title: Week one
        ---
        @lack saw `{python} open("count.txt").read()`.

        ::: {.content-visible when-profile="fall"}
        Autumn.
        :::

        ```{python}
        #| echo: false
        #| output: asis
        print("[Next](two.md#top) [Later](../exam.qmd)")
        ```
        """,
    "weeks/two.md": "# Week two\n\nBeaks differ.\n\n---\ntoc-title: Here\n---\n",
    "talk.qmd": "---\ntitle: Talk\nformat:\n  aviary-revealjs: {embed-resources: true}\n---\n## A",
    "sheet.qmd": """\
        ---
        title: Sheet
        format:
          html: default
          ipynb: default
          docx: default
          pdf: {documentclass: article, include-in-header: {text: "\\\\usepackage{x}"}}
        ---
        ```{python}
        wingspan = 6 * 7
        ```

        ```{python}
        #| echo: false
        key = "Secret"
        ```

        So $x^2$.

        ::: {.solution}
        Secret
        :::
        """,
}
BOOK = {
    "_quarto.yml": """\
        project: {type: book}
        book:
          title: Tides
          chapters:
            - index.qmd
            - part: Causes
              chapters: [moon.qmd, sun.ipynb]
            - references.qmd
          appendices: [tables.qmd]
        bibliography: refs.bib
        """,
    "refs.bib": BIBLIOGRAPHY.format("Cited") + "\n@book{other, title = {Unread}}",
    "index.qmd": "# Preface {.unnumbered}\n\nSee @sec-sun, @fig-orbit, @sec-near and @tbl-high.",
    "moon.qmd": "# The moon\n\n## Far\n\n## Near {#sec-near}\n\nAs in @lack and @Fig-orbit.",
    "sun.ipynb": json.dumps(
        {
            "cells": [
                {"cell_type": "markdown", "source": "# The sun {#sec-sun}"},
                {"cell_type": "markdown", "source": "![Orbit](orbit.svg){#fig-orbit}"},
            ]
        }
    ),
    "orbit.svg": PICTURE,
    "references.qmd": "# References {.unnumbered}\n\n::: {#refs}\n:::",
    "tables.qmd": "# Tables\n\n| a |\n|---|\n| 1 |\n\n: High water {#tbl-high}",
}


def moved_in(root, files):
    result = course(write(root, files), "init")
    assert result.returncode == 0, result.stdout
    return built(root)


def text(path, selector="//main"):
    found = html.fromstring(path.read_text(encoding="utf-8")).xpath(selector)
    return " ".join(" ".join(element.text_content() for element in found).split())


def styles(path):
    links = html.fromstring(path.read_bytes()).xpath("//link[contains(@href, '.css')]/@href")
    return "".join((path.parent / link).read_text(encoding="utf-8") for link in links)


@pytest.fixture(scope="module")
def website(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("site"), {"shared.bib": BIBLIOGRAPHY.format("Finches")})
    return folder / "birds/docs", moved_in(folder / "birds", WEBSITE)


@pytest.mark.slow
class TestWebsite:
    def test_pages_keep_their_addresses_and_nothing_is_left_among_the_sources(self, website):
        pages = {name for name in files_of(website[0]) if re.search(r"\.(html|pdf|md)$", name)}
        assert {name for name in pages if not name.startswith("site_libs")} == {
            *("index.html", "weeks/one.html", "weeks/two.html", "talk.html"),
            *("sheet.html", "sheet.pdf", "404.html", "licences.html"),
        }
        assert not list(website[0].parent.rglob("*.html.md"))

    def test_its_navigation_replaces_ours_without_hidden_pages(self, website):
        page = website[0] / "weeks/one.html"
        assert text(page, "//*[@id='quarto-sidebar']") == "Week one Week two"
        assert text(page, "//*[@id='navbarCollapse']//li") == "Sheet"
        assert html.parse(page).xpath("//footer//a/@href") == ["../sheet.html", "../licences.html"]

    def test_scripts_profiles_and_listings_work(self, website):
        assert "Lack (1947) saw 13 species. Autumn." in text(website[0] / "weeks/one.html")
        assert "Week two Beaks differ." in text(website[0] / "index.html")

    def test_printed_links_lead_to_built_pages_and_a_file_gives_the_footer(self, website):
        page = website[0] / "weeks/one.html"
        assert html.parse(page).xpath("//a[.='Next' or .='Later']/@href") == [
            "../weeks/two.html#top"
        ]
        assert "With thanks." in text(page) and "Secret" not in page.read_text(encoding="utf-8")

    def test_themes_brand_and_extensions_apply(self, website):
        assert "#123456" in styles(website[0] / "sheet.html")
        assert ".aviary" in styles(website[0] / "talk.html")
        assert "width: 999" in (website[0] / "talk.html").read_text(encoding="utf-8")

    def test_a_pdf_keeps_the_code_that_its_page_shows(self, website):
        assert "wingspan" in PdfReader(website[0] / "sheet.pdf").pages[0].extract_text()

    def test_downloads_hold_the_visible_page(self, website):
        cells = json.loads((website[0] / "sheet.ipynb").read_bytes())["cells"]
        assert [c["source"] for c in cells if c["cell_type"] == "code" and c["source"]] == [
            ["wingspan = 6 * 7"]
        ]
        word = ZipFile(website[0] / "sheet.docx").read("word/document.xml").decode()
        assert "wingspan" in word and "<m:oMath>" in word
        assert "$x^2$" in str(cells)
        assert "Secret" not in word + str(cells)

    def test_the_build_names_what_it_could_not_do(self, website):
        assert "talk.qmd:4: 'embed-resources' has no effect" in website[1]
        assert "index.qmd:5: @fig-gone refers to nothing" in website[1]

    def test_a_bibliography_outside_the_course_is_followed(self, website):
        write(website[0].parent.parent, {"shared.bib": BIBLIOGRAPHY.format("Swifts")})
        built(website[0].parent)
        assert "Swifts" in text(website[0] / "weeks/one.html")


@pytest.mark.slow
def test_a_books_numbers_hold_across_chapters_and_edits(tmp_path):
    moved_in(tmp_path, BOOK)
    site = tmp_path / "_site"
    assert "See Chapter 2, Figure 2.1, Section 1.2 and Table A.1." in text(site / "index.html")
    assert text(site / "index.html").startswith("Tides Preface")
    assert "Figure 2.1: Orbit" in text(site / "sun.html")
    assert "Table A.1: High water" in text(site / "tables.html")
    assert "1.2 Near" in text(site / "moon.html")
    assert "Causes 1 The moon 2 The sun" in text(site / "moon.html", "//*[@id='quarto-sidebar']")
    assert "Cited" in text(site / "references.html")
    assert "Unread" not in text(site / "references.html")

    write(tmp_path, {"moon.qmd": BOOK["moon.qmd"].replace("## Far", "")})
    assert built(tmp_path).count("render ") == 1
    assert "Section 1.1" in text(site / "index.html")


@pytest.mark.slow
def test_a_page_with_one_theme_gets_no_dark_switch_from_its_neighbours(tmp_path):
    plain = dict.fromkeys(["a.qmd", "c.qmd", "y.qmd"], "")
    own = dict.fromkeys(["b.qmd", "z.qmd"], "---\ntheme: [cosmo, cerulean]\n---")
    built(make_course(tmp_path, plain | own))
    for name in plain | own:
        page = html.parse(tmp_path / "_site" / name.replace(".qmd", ".html"))
        assert bool(page.getroot().find_class("quarto-color-scheme-toggle")) == (name in plain)


@pytest.mark.slow
def test_a_setting_that_quarto_refuses_is_placed_and_spares_the_other_pages(tmp_path):
    files = {"a.qmd": "---\ntitle: A\ntoc: perhaps\n---", "b.qmd": "B"}
    files["c.qmd"] = "---\nbibliography: typo.bib\n---\n@lack"
    result = course(make_course(tmp_path, files), "build")
    assert 'a.qmd:3: Quarto refuses this setting. Field "toc"' in result.stdout
    assert "c.qmd:2: There is no file 'typo.bib'" in result.stdout
    assert "b.qmd:" not in result.stdout


@pytest.mark.slow
def test_a_fault_that_fails_every_page_ends_the_build_early(tmp_path):
    files = {f"page-{number}.qmd": "" for number in range(20)}
    files |= {"_quarto.yml": SETTINGS + "filters: [broken.lua]", "broken.lua": "broken()"}
    said = course(make_course(tmp_path, files), "build").stdout
    assert 1 <= said.count("Quarto could not render") <= 4
    assert "broken.lua:1" in said and "were not tried" in said


@pytest.mark.parametrize(
    ("platform", "variable"),
    [("linux", "XDG_CACHE_HOME"), ("darwin", "HOME"), ("win32", "LOCALAPPDATA")],
)
def test_each_system_gives_quarto_a_cache_of_its_own(tmp_path, platform, variable):
    """The variables are those that Quarto's `userCacheDir` reads."""
    assert private_user_cache(tmp_path, platform)[variable] == str(tmp_path)


@pytest.mark.unit
def test_where_conda_forge_has_no_quarto_the_error_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path))
    with pytest.raises(CourseError, match=r"Linux on aarch64.*linux-arm64\.deb"):
        find_quarto.__wrapped__()


@pytest.mark.unit
def test_an_unsupported_quarto_gets_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("QUARTO_SHARE_PATH", str(write(tmp_path, {"version": "1.10.18"})))
    require_supported_caller()
    write(tmp_path, {"version": "1.8.27"})
    with pytest.raises(CourseError, match=r"^Quarto 1\.8\.27 can't .*'course build'\.$"):
        require_supported_caller()
