"""The files of a site that belong to no one page."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from coursesite.assembly.calendar import calendars
from coursesite.cache import Cache, Record, digest
from coursesite.fingerprints import of_tool
from coursesite.reading.settings import Settings
from coursesite.rendering.document import STATIC
from coursesite.tools.bundler import bundle
from coursesite.tools.templates import fill
from coursesite.visibility.audience import Edition

HERE = Path(__file__).parent


def site_wide(edition: Edition, others: Iterable[str], cache: Cache) -> dict[str, str]:
    """Path -> digest. `others` are the site's other paths."""
    contents = {".nojekyll": b""}
    for folder, name in ((STATIC, "static"), ("licences", "licences")):
        contents |= {f"{folder}/{path.name}": path.read_bytes() for path in (HERE / name).iterdir()}
    for name in ("CNAME", "robots.txt"):
        if (own := edition.course.root / name).is_file():
            contents[name] = own.read_bytes()
    files = {path: cache.put(content) for path, content in contents.items()}
    # Under a fixed name, so that a change to it renders no page again.
    script = bundle(HERE / "web/site.js", cache=cache)
    files[f"{STATIC}/site.js"] = script.files[script.paths["site.js"]]
    notices = sorted({path for path in (*files, *others) if path.startswith("licences/")})
    return files | _plain_pages(edition, notices, cache) | calendars(edition, cache)


def _plain_pages(edition: Edition, notices: list[str], cache: Cache) -> dict[str, str]:
    settings = edition.course.settings
    addresses = [settings.url + quote(page.output()) for page in edition.pages]

    def write() -> Record[None]:
        pages = {"404.html": _not_found(settings), "licences.html": _licences(settings, notices)}
        if settings.url:
            pages["sitemap.xml"] = fill(HERE / "web/sitemap.xml", addresses=addresses)
        return Record(None, {path: cache.put(text.encode()) for path, text in pages.items()})

    shown = (settings.title, settings.colour, settings.url, settings.words, notices, addresses)
    return cache.remember(digest("plain pages", of_tool("assembly"), shown), write).files


def _not_found(settings: Settings) -> str:
    words = settings.words
    text = words("This page may have moved, or it may not be released yet.")
    return _plain_page(settings, words("Page not found"), text, settings.url, [])


def _licences(settings: Settings, notices: list[str]) -> str:
    words = settings.words
    text = words("This site includes the following software and fonts.")
    links = [(Path(path).stem, quote(path)) for path in notices]
    return _plain_page(settings, words("Licences"), text, "index.html", links)


def _plain_page(
    settings: Settings, heading: str, text: str, home: str, links: list[tuple[str, str]]
) -> str:
    """A page that needs no other file. Without `home`, it looks for the home page itself."""
    course = {"title": settings.title, "colour": settings.colour, "words": settings.words}
    return fill(
        HERE / "web/plain.html", heading=heading, text=text, home=home, links=links, **course
    )
