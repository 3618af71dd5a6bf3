"""This course's own site, as a student gets it."""

import gzip
import re

import pytest

from support import ROOT, SHIFTS, course

READINGS = [f"lectures/{path.stem}.html" for path in sorted(ROOT.glob("lectures/*.qmd"))]
LOAD_THE_REST = """Promise.all([
  document.fonts.ready,
  ...[...document.images].map((image) => Object.assign(image, { loading: "eager" }).decode()),
])"""


@pytest.mark.slow
def test_check_has_no_finding(site):
    result = course(ROOT, "check")
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
def test_every_page_loads_cleanly_and_fits_a_phone(site, site_url, page):
    page.set_viewport_size({"width": 360, "height": 740})
    pages = [*site.glob("*.html"), *site.glob("lectures/*.html"), *site.glob("labs/*.html")]
    assert len(pages) >= 14
    for path in pages:
        page.goto(site_url + path.relative_to(site).as_posix())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path.name
        assert not re.search(r"\\frac|\\hat|\{python\}|\?@", page.inner_text("body")), path.name
        assert page.errors == [], path.name


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("path", READINGS)
def test_a_lecture_is_light_and_holds_still(site, site_url, page, path, width):
    page.set_viewport_size({"width": width, "height": 800})
    asked = set()
    page.on("request", lambda request: asked.add(request.url.partition("?")[0]))
    page.add_init_script(SHIFTS)
    page.goto(site_url + path)
    page.evaluate(LOAD_THE_REST)
    page.wait_for_function("!document.querySelector('[data-widget-state=loading], [data-unsized]')")
    assert page.evaluate("shifted") < 0.01
    names = {url.removeprefix(site_url) for url in asked if url.startswith(site_url)}
    of_widget = ("runtime/", "widgets/", "programs/")
    files = [site / name for name in names if not name.startswith(of_widget)]
    assert sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) < 600_000


def test_a_page_without_a_widget_downloads_no_python(site_url, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(site_url + "lectures/original-tables.html", wait_until="networkidle")
    assert not [url for url in asked if "/runtime/" in url]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("Stata", "regression-adjustment.html#"),
        ("teffects", "regression-adjustment.html#"),
        ("selection on observables", "/lectures/"),
        ("odds ratio", "collapsibility.html#"),
        ("positivity", "/lectures/"),
        ("love_plot", "reference.html#love_plot"),
    ],
)
def test_search_leads_first_to_the_section_that_teaches(site_url, page, typed, first):
    page.goto(site_url)
    page.click("#quarto-search button")
    page.fill("dialog input", typed)
    assert first in page.locator("dialog a").first.evaluate("link => link.pathname + link.hash")


@pytest.mark.parametrize(("today", "marked"), [("2027-02-17", ["2027-02-15"]), ("2030-01-01", [])])
def test_the_current_week_follows_the_readers_clock(site_url, page, today, marked):
    page.clock.set_fixed_time(f"{today}T18:00:00Z")
    page.goto(site_url)
    weeks = page.locator(".course-schedule [aria-current]")
    assert weeks.evaluate_all("weeks => weeks.map((week) => week.dataset.first)") == marked


def test_the_licences_of_what_the_site_ships_are_listed(site):
    listed = (site / "licences.html").read_text(encoding="utf-8").lower()
    for name in ("pyodide", "numpy", "shiny", "codemirror", "bootstrap", "reveal.js", "mathjax"):
        assert name in listed
