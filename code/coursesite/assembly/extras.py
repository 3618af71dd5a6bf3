"""The files of a site that belong to no one page."""

import json
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from coursesite.assembly.calendar import calendars
from coursesite.cache import Cache
from coursesite.rendering.document import STATIC
from coursesite.visibility.audience import Edition

HERE = Path(__file__).parent


def site_wide(edition: Edition, others: Iterable[str], cache: Cache) -> dict[str, str]:
    """Path -> digest. `others` are the site's other paths."""
    files = {".nojekyll": b"", "404.html": _not_found(edition)}
    for folder, name in ((STATIC, "static"), ("licences", "licences")):
        files |= {f"{folder}/{path.name}": path.read_bytes() for path in (HERE / name).iterdir()}
    notices = sorted({path for path in (*files, *others) if path.startswith("licences/")})
    files["licences.html"] = _licences(edition, notices)
    for name in ("CNAME", "robots.txt"):
        if (own := edition.course.root / name).is_file():
            files[name] = own.read_bytes()
    if edition.course.settings.url:
        files["sitemap.xml"] = _sitemap(edition)
    blobs = {path: cache.put(content) for path, content in files.items()}
    return blobs | calendars(edition, cache)


def search_index(entries: list[Any]) -> bytes:
    return json.dumps(entries, ensure_ascii=False, separators=(",", ":")).encode()


def _sitemap(edition: Edition) -> bytes:
    addresses = (edition.course.settings.url + quote(page.output()) for page in edition.pages)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
        + "".join(f"<url><loc>{escape(address)}</loc></url>\n" for address in addresses)
        + "</urlset>\n"
    ).encode()


def _not_found(edition: Edition) -> bytes:
    url = edition.course.settings.url
    body = "<p>This page may have moved, or it may not be released yet.</p>"
    if not url:
        body += f"<script>\n{(HERE / 'find-home.js').read_text(encoding='utf-8')}</script>"
    return _plain_page(edition, "Page not found", body, url or "index.html")


def _licences(edition: Edition, notices: list[str]) -> bytes:
    items = (f'<li><a href="{quote(path)}">{escape(Path(path).stem)}</a></li>' for path in notices)
    body = f"<p>This site includes the following software and fonts.</p><ul>{''.join(items)}</ul>"
    return _plain_page(edition, "Licences", body, "index.html")


def _plain_page(edition: Edition, heading: str, body: str, home: str) -> bytes:
    """A page that needs no other file."""
    settings = edition.course.settings
    page = Template((HERE / "plain.html").read_text(encoding="utf-8")).substitute(
        heading=heading,
        body=body,
        home=escape(home),
        title=escape(settings.title),
        colour=settings.colour,
    )
    return page.encode()
