"""Our theme under a course's own brand and themes."""

import pytest
from playwright.sync_api import expect

from support import SETTINGS, course, make_course

pytestmark = pytest.mark.slow
BODY = "## Heading\n\nText, `code` and a [link](#heading).\n\n| a |\n|---|\n| 1 |\n\n: Caption\n"


def page_with(options):
    return f"---\ntitle: Page\npdf: false\nformat: {options}\n---\n{BODY}"


def test_a_brand_sets_the_colours_and_dark_mode_stays_readable(tmp_path, serve, page):
    files = {
        "_brand.yml": "color: {primary: '#7a1f3d', foreground: '#202020', background: '#fff8ee'}\n"
        "typography: {base: Verdana, fonts: [{family: Verdana, source: system}]}",
        "_quarto.yml": SETTINGS + "website: {navbar: {background: '#102030'}}\n",
        "index.qmd": BODY,
    }
    result = course(make_course(tmp_path, files), "check")
    assert result.returncode == 0, result.stdout
    page.goto(serve(tmp_path / "_site"))
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 248, 238)")
    expect(page.locator(".navbar")).to_have_css("background-color", "rgb(16, 32, 48)")
    expect(page.locator("main p a")).to_have_css("color", "rgb(122, 31, 61)")
    expect(page.locator("main h2")).to_have_css("font-family", "Verdana")


def test_dark_themes_get_light_text(tmp_path, serve, page):
    files = {
        "index.qmd": page_with("{html: {theme: [darkly]}}"),
        "talk.qmd": page_with("{revealjs: {theme: dark}}")
        + '\n# Night {background-color="#23405c"}\n\n## Day {background-color="white"}\n\n`Text`',
    }
    result = course(make_course(tmp_path, files), "check")
    assert result.returncode == 0, result.stdout
    url = serve(tmp_path / "_site")
    for path, heading in (
        ("", "main h2"),
        ("talk.html", "#heading h2"),
        ("talk.html", "#night h1"),
    ):
        page.goto(url + path)
        expect(page.locator(heading)).to_have_css("color", "rgb(255, 255, 255)")
