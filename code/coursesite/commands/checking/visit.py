"""What is checked on one open page or deck."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import msgspec
from playwright.sync_api import Page, TimeoutError, ViewportSize

from coursesite.commands.checking.findings import Finding
from coursesite.commands.checking.legibility import Text, first_unreadable, smallest_below
from coursesite.execution.narrow import LEAST_TEXT_PIXELS

WIDGET_SECONDS = 90
LAPTOP = ViewportSize(width=1280, height=720)
PROJECTOR = ViewportSize(width=1024, height=768)
PHONE = ViewportSize(width=360, height=740)
LEAST_SLIDE_PIXELS = 18
# Rounding and the tails of letters.
_SLACK_PIXELS = 4
_SLIDE = "section.present:not(.stack)"

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class _Slide:
    number: int
    title: str
    background_is_embedded: bool

    def finding(self, page: str, cause: str) -> Finding:
        cause = f"Slide {self.number} ('{self.title}') {cause}"
        return Finding(page, cause, f"# {self.title[:20]}")


@dataclass(frozen=True)
class _Violation:
    id: str
    help: str
    count: int
    target: str


@dataclass(frozen=True)
class Visit:
    tab: Page
    page: str

    def findings(self) -> Iterator[Finding]:
        return self._deck() if self.tab.evaluate("'Reveal' in window") else self._notes()

    def _probe(self, name: str, shape: type[Shape], argument: object = None) -> Shape:
        """Calls a function of probes.js."""
        return msgspec.convert(self.tab.evaluate(f"x => courseProbes.{name}(x)", argument), shape)

    def _resize(self, size: ViewportSize) -> None:
        self.tab.set_viewport_size(size)
        self.tab.evaluate("courseProbes.settle()")

    def _notes(self) -> Iterator[Finding]:
        yield from self._widgets("body")
        self.tab.evaluate("scrollTo(0, 0)")
        yield from self._accessibility("light mode")
        if self.tab.evaluate("'quartoToggleColorScheme' in window"):
            self.tab.evaluate("courseProbes.toggleScheme()")
            yield from self._accessibility("dark mode")
        yield from self._phone()

    def _phone(self) -> Iterator[Finding]:
        self._resize(PHONE)
        if wide := self._probe("tooWide", str):
            cause = f"On a phone, '{wide}' makes the whole page scroll sideways."
            yield Finding(self.page, f"{cause} Give it max-width: 100%.", wide)
        if small := smallest_below(self._probe("texts", list[Text], "main"), LEAST_TEXT_PIXELS):
            cause = f"On a phone, {small} is {small.pixels:.1f} px high."
            yield Finding(self.page, f"{cause} Make it {LEAST_TEXT_PIXELS} or more.", small.text)

    def _deck(self) -> Iterator[Finding]:
        self.tab.wait_for_function("Reveal.isReady()")
        yield from self._accessibility("slides")
        slides = self._probe("slides", list[_Slide])
        # Slides have the least room on a wide screen, and the smallest text on a projector.
        for size, check in ((LAPTOP, self._wide_slide), (PROJECTOR, self._projected_slide)):
            self._resize(size)
            for slide in slides:
                self.tab.evaluate("number => courseProbes.goTo(number)", slide.number)
                yield from check(slide)

    def _wide_slide(self, slide: _Slide) -> Iterator[Finding]:
        yield from self._widgets(_SLIDE)
        if (pixels := self._probe("overflow", int)) > _SLACK_PIXELS:
            remedy = "Split it, or move some of it into ::: {.notes-only}"
            yield slide.finding(self.page, f"overflows by {pixels} px. {remedy}")
        yield from self._accessibility(f"slide {slide.number}", _SLIDE)

    def _projected_slide(self, slide: _Slide) -> Iterator[Finding]:
        texts = self._probe("texts", list[Text], _SLIDE)
        if small := smallest_below(texts, LEAST_SLIDE_PIXELS):
            yield slide.finding(
                self.page,
                f"is hard to read at 1024 × 768: {small} is {small.pixels:.1f} px high. Make it "
                f"{LEAST_SLIDE_PIXELS} or more, or mark the slide {{.small-text}}.",
            )
        if slide.background_is_embedded:
            return
        if faint := first_unreadable(texts, self.tab.screenshot()):
            cause = f"has too little contrast between {faint} and its background."
            yield slide.finding(self.page, f"{cause} Change either colour.")

    def _widgets(self, within: str) -> Iterator[Finding]:
        for widget in self.tab.locator(f"{within} [data-widget-state]:visible").element_handles():
            widget.evaluate("widget => widget.closest('.reveal') || widget.scrollIntoView()")
            with suppress(TimeoutError):
                settled = "widget => widget.dataset.widgetState !== 'loading'"
                self.tab.wait_for_function(settled, arg=widget, timeout=WIDGET_SECONDS * 1000)
            if widget.get_attribute("data-widget-state") != "live":
                shown = " ".join(widget.inner_text().split())[:200]
                yield Finding(self.page, f"A widget does not start: {shown}", "{shinylive-python}")

    def _accessibility(self, place: str, within: str | None = None) -> Iterator[Finding]:
        for rule in self._probe("violations", list[_Violation], within):
            more = f" and {rule.count - 1} more" if rule.count > 1 else ""
            yield Finding(
                self.page, f"In {place}: {rule.help} ({rule.id}), at {rule.target}{more}."
            )
