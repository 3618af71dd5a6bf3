import threading
from contextlib import contextmanager
from queue import Queue
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from coursesite.build import Request
from coursesite.commands.present import present
from support import files_of

pytestmark = pytest.mark.slow
DECK = "lectures/tides-slides.html"


def open_at(page, url, slide):
    page.goto(f"{url}{DECK}#/{slide}")
    page.wait_for_selector(".slides section[inert]", state="attached")
    shows(page, slide)


def shows(page, slide):
    expect(page.locator("section.present:not(.stack)")).to_have_id(slide)


def presses(page, *steps):
    for key, slide in steps:
        page.keyboard.press(key)
        shows(page, slide)


def test_a_clicker_works_after_a_click_in_a_question_or_a_widget(tides_url, page):
    open_at(page, tides_url, "a-question")
    answer = page.get_by_label("Twice daily")
    for key in ("PageDown", "ArrowRight"):
        answer.click()
        presses(page, (key, "a-widget"), ("ArrowLeft", "a-question"))
        expect(answer).to_be_checked()
    page.get_by_role("button", name="Check").focus()
    presses(page, (" ", "a-question"), ("PageDown", "a-widget"))
    expect(page.locator(".course-verdict")).to_have_text("Correct.")

    widget = page.frame_locator("course-widget iframe")
    widget.get_by_label("Hours").click()
    presses(page, ("ArrowUp", "a-widget"), ("PageDown", "your-turn"), ("ArrowLeft", "a-widget"))
    expect(widget.get_by_label("Hours")).to_have_value("3")
    widget.get_by_label("Hours").click()
    presses(page, ("Escape", "a-widget"), ("ArrowRight", "your-turn"), ("PageUp", "a-widget"))
    widget.get_by_text("Again").click()
    presses(page, ("ArrowRight", "your-turn"))
    assert not page.evaluate("Reveal.isOverview()")


def test_hidden_slides_take_no_focus(tides_url, page):
    open_at(page, tides_url, "your-turn")
    for _ in range(8):
        page.keyboard.press("Tab")
        assert not page.evaluate("document.activeElement.closest('.slides, .slide-menu')")


def test_right_shows_the_next_slide_after_a_jump_back(tides_url, page):
    open_at(page, tides_url, "your-turn")
    page.evaluate("location.hash = '#/only-on-a-slide'")
    shows(page, "only-on-a-slide")
    presses(page, ("ArrowRight", "the-sea"), ("ArrowRight", "a-question"))


def test_notes_opens_the_slides_section_or_the_one_before(tides_url, page):
    open_at(page, tides_url, "pull")
    notes = page.locator(".footer").get_by_text("Notes")
    assert notes.get_attribute("href").endswith("tides.html#pull")
    presses(page, ("PageDown", "two-harbours"), ("PageDown", "only-on-a-slide"))
    notes.click()
    page.wait_for_url("**/tides.html#two-harbours")


def test_a_link_opens_its_slide_on_a_phone(tides_url, phone):
    open_at(phone, tides_url, "a-question")
    expect(phone.locator(".question-prompt")).to_be_in_viewport()


@contextmanager
def presenting(root):
    said = Queue()
    request = Request(root, say=said.put)
    thread = threading.Thread(target=present, args=(request, 0, False))
    thread.start()
    try:
        lines = [said.get(timeout=300)]
        while not lines[-1].startswith("Presenting at"):
            lines.append(said.get(timeout=300))
        yield lines[-1].split()[2], "\n".join(lines)
    finally:
        request.stop.set()
        thread.join()


def test_present_has_the_notes_in_the_speaker_view_alone(tides, page):
    before = files_of(tides / "_site")
    with presenting(tides) as (url, _):
        open_at(page, url, "pull")
        expect(page.get_by_text("MENTION THE FERRY")).to_be_hidden()
        assert "HIDDEN ANSWER" not in page.content() and "course-staff" not in page.content()
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        notes = opened.value.locator(".speaker-controls-notes")
        expect(notes).to_contain_text("MENTION THE FERRY", timeout=60_000)
        for path in ("lectures/tides.html", "search.json"):
            assert urlopen(url + path).read() == before[path]
    assert files_of(tides / "_site") == before
    assert not any(b"THE FERRY" in content for content in before.values())

    home = tides / "index.qmd"
    source = home.read_text()
    home.write_text(source + "```{python}\nraise OSError('no network')\n```\n")
    try:
        with presenting(tides) as (url, said):
            assert "no network" in said and "as last presented" in said
            assert b"THE FERRY" in urlopen(url + DECK).read()
    finally:
        home.write_text(source)
