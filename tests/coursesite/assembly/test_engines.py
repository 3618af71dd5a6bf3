"""Reading, maths, a widget, a lab and a deck, in Firefox and in WebKit."""

import pytest

from engines import ENGINES

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=ENGINES)
def tab(request):
    with ENGINES[request.param]() as opened:
        yield opened


def reads(tab, selector, text):
    script = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)"
    assert tab.wait_for_function(script, [selector, text])


def shows(tab, slide):
    assert tab.wait_for_function("id => Reveal.getCurrentSlide()?.id === id", slide)


def test_reading(tab, tides_url):
    tab.goto(tides_url)
    tab.click("#quarto-search button")
    tab.press(*"amphidrome", "Enter")
    reads(tab, ".course-found", "An amphidrome")
    assert 0 < tab.evaluate("document.activeElement.getBoundingClientRect().top") < 900
    tab.click("#fig-harbours img")
    assert tab.wait_for_function("document.querySelector('dialog[open] img')?.naturalWidth") > 700
    tab.press("Escape")
    tab.wait_for_function("!document.querySelector('dialog')")
    tab.click(".question-choice")
    tab.click(".course-question [type=submit]")
    reads(tab, ".course-verdict", "Correct")


def test_maths(tab, tides_url):
    tab.goto(tides_url + "lectures/tides.html")
    script = """[...document.querySelectorAll("#pull .math.display svg use")]
        .map((sign) => sign.getBoundingClientRect().toJSON())"""
    *_, equals, above, below = tab.evaluate(script)
    assert above["height"] > 5 and below["height"] > 5
    assert above["bottom"] < equals["bottom"] and equals["top"] < below["top"]
    assert equals["right"] < above["left"]


def test_a_lab(tab, tides_url):
    tab.goto(tides_url + "labs/sums.html")
    tab.click(".lab-exercise [data-action=check]:enabled")
    tab.wait_for_selector(".lab-exercise[data-state=wrong]")
    tab.click(".lab-exercise .cm-line")
    tab.press("End", *"+2")
    tab.click(".lab-exercise [data-action=check]:enabled")
    assert tab.wait_for_selector(".lab-exercise[data-state=passed]")


def test_a_deck_and_its_widget(tab, tides_url):
    tab.goto(tides_url + "lectures/tides-slides.html#/a-question")
    shows(tab, "a-question")
    tab.click(".question-choice input")
    tab.press("PageDown")
    shows(tab, "a-widget")
    tab.wait_for_selector("[data-widget-state=live]")
    with tab.frame("course-widget iframe"):
        tab.evaluate("document.getElementById('again').focus()")
        tab.press("Enter")
        reads(tab, "#total", "Total 3")
        tab.press("PageDown")
    shows(tab, "your-turn")
    tab.press("ArrowLeft")
    shows(tab, "a-widget")
