"""`course present`: the students' site on this machine, with speaker notes in its decks.

It is served from the cache, so the notes are written to no folder that could be published.
"""

import time
import webbrowser
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import quote

from coursesite.build import Request, begin, current_site, exclusive, make_site
from coursesite.cache import Record, digest
from coursesite.context import Context
from coursesite.errors import CourseError
from coursesite.reading.pages import Format
from coursesite.tools.server import serving
from coursesite.visibility.audience import Edition


def present(request: Request, port: int, open_browser: bool) -> None:
    with exclusive(request):
        edition, context = begin(request)
        if not (decks := _decks(edition)):
            raise CourseError(
                "No page that students can see has slides. For a lecture that is not released "
                "yet, give its date with --as-of."
            )
        files = _current_or_last(request, edition, context)

    def read(path: str) -> bytes | None:
        return context.cache.read(files[path]) if path in files else None

    with serving(read, "/", port) as url, suppress(KeyboardInterrupt):
        for path, title in decks.items():
            request.say(f"{url}{quote(path)}  {title}")
        request.say(f"Presenting at {url} (S opens a deck's speaker view; Ctrl+C stops)")
        if open_browser:
            webbrowser.open(url)
        while not request.stop.is_set():
            time.sleep(0.2)  # On Windows, Ctrl+C does not end a wait for an event.


def _decks(edition: Edition) -> dict[str, str]:
    pages = (page for page in edition.pages if Format.SLIDES in page.formats)
    return {page.output(Format.SLIDES): page.title for page in pages}


def _current_or_last(request: Request, edition: Edition, context: Context) -> dict[str, str]:
    """A page that downloads its data can't run offline, and a lecture can't wait for that."""
    shown = [(page.path, edition.shows_solutions(page)) for page in edition.pages]
    key = digest("presented", shown)
    try:
        edition, context, files = current_site(request)
        decks = make_site(replace(edition, presenter=True), context, only=list(_decks(edition)))
    except CourseError as error:
        if (last := context.cache.load(key, datetime)) is None:
            raise
        when = last.data.astimezone(edition.course.schedule.zone)
        context.say(f"{error}\nSo these are the decks as last presented, at {when:%Y-%m-%d %H:%M}.")
        return last.files
    # That list would be of the decks' licences alone.
    files |= {path: blob for path, blob in decks.items() if path != "licences.html"}
    context.cache.save(key, Record(datetime.now(UTC), files))
    return files
