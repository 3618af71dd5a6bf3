"""What the PDF's filters can't find out for themselves."""

import html
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote

from coursesite.cache import Record, digest
from coursesite.context import Context
from coursesite.errors import Location
from coursesite.reading.links import find_definitions, find_links
from coursesite.reading.pages import Page
from coursesite.rendering.printable import NoPicture, printable
from coursesite.rendering.remote import Unreachable, fetched
from coursesite.tools.processes import side_by_side

_IMAGE_TAG = re.compile(r"""<img\b[^>]*?\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.I)
_REMOTE = re.compile(r"(https?:)?//", re.I)


def web_folder(page: Page, url: str) -> str:
    """Where the page's relative links start from. Empty if the site's address is not known."""
    return url and url + quote(posixpath.join(posixpath.dirname(page.output()), ""))


def remote_pictures(texts: list[str], page: Page, context: Context) -> dict[str, str]:
    """Address -> the digest of a picture that Typst can print. The others become links."""

    def picture(address: str) -> str | None:
        cache = context.cache
        try:
            blob = fetched(f"https:{address}" if address.startswith("//") else address, cache)

            def convert() -> Record[None]:
                return Record(files={"picture": cache.put(printable(cache.read(blob)))})

            return cache.remember(digest("printable", blob), convert, type(None)).files["picture"]
        except (Unreachable, NoPicture) as error:
            places = (line.where for line in page.lines if address in line.text)
            context.say(
                f"{next(places, Location(page.path))}: The PDF has a link in place of the image "
                f"{address} ({str(error) or 'not a picture'}). Save the image in the course, or "
                "build again when it can be fetched."
            )
            return None

    addresses = sorted({found for text in texts for found in _images(text) if _REMOTE.match(found)})
    blobs = side_by_side(picture, addresses, context.stop) if addresses else []
    return {address: blob for address, blob in zip(addresses, blobs, strict=True) if blob}


def _images(text: str) -> Iterator[str]:
    if "//" not in text or not re.search(r"!\[|<img", text, re.I):
        return
    prose = re.sub(r"(?ms)^[ >]*(`{3,}|~{3,})(?!\s*\{=html\}).*?^[ >]*\1", "", text)
    yield from (link.target for link in find_links(prose, find_definitions(prose)) if link.image)
    yield from (html.unescape("".join(groups)) for groups in _IMAGE_TAG.findall(prose))
