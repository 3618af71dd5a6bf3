"""Checks that need only the site's files."""

from collections.abc import Iterator
from functools import cache as memoized
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from lxml import html

from coursesite.assembly.limits import past_limits
from coursesite.cache import Cache
from coursesite.commands.checking.findings import Finding
from coursesite.reading.paths import local_address

_NAVIGATES = ("a", "area", "form", "blockquote", "q")
_EMBEDS = ("iframe", "video", "audio", "source", "track", "embed", "object")
_LOADED_LINKS = {"stylesheet", "icon", "preload", "modulepreload", "preconnect", "prefetch"}


def check_limits(files: dict[str, str], cache: Cache) -> Iterator[Finding]:
    return (Finding(path, cause) for path, cause in past_limits(files, cache))


def check_markup(pages: list[str], files: dict[str, str], cache: Cache) -> Iterator[Finding]:
    def parsed(path: str) -> html.HtmlElement:
        parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
        return html.document_fromstring(cache.read(files[path]), parser)

    @memoized
    def anchors(path: str) -> set[str]:
        return {"", "top", *parsed(path).xpath("//@id | //a/@name")}

    for page in pages:
        tree = parsed(page)
        for image in tree.iter("img"):
            source = image.get("src") or image.get("data-src") or ""
            if image.get("alt") is None:
                label = PurePosixPath(unquote(source)).name.partition("-output-")[0][:60]
                yield Finding(page, f"The image '{label}' has no alt text. Add fig-alt.", label)
        links = [(element, link) for element, _, link, _ in tree.iterlinks()]
        links += [(element, element.get("data-src")) for element in tree.xpath("//*[@data-src]")]
        for element, link in links:
            try:
                url = urlsplit(link)
            except ValueError:
                yield Finding(page, f"'{link}' is not an address.", link)
                continue
            if url.netloc and _is_loaded(element):
                yield Finding(page, f"It loads {link} from another host.", link)
            elif not (url.netloc or url.scheme):
                target = _target(page, url.path)
                # GitHub Pages serves these for an address without an ending.
                forms = (target, f"{target}.html", f"{target}/index.html")
                target = next((form for form in forms if form in files), target)
                # Slides are addressed as #/name or #/3/1.
                anchor = unquote(url.fragment).removeprefix("/")
                if target not in files:
                    yield Finding(page, f"The link '{link}' leads nowhere.", unquote(link))
                elif (
                    target.endswith(".html")
                    and not anchor.replace("/", "").isdigit()
                    and anchor not in anchors(target)
                ):
                    yield Finding(page, f"There is no '#{anchor}' in {target}.", f"#{anchor}")


def _is_loaded(element: html.HtmlElement) -> bool:
    if element.tag == "link":
        return not _LOADED_LINKS.isdisjoint(element.get("rel", "").split())
    return element.tag not in (*_NAVIGATES, *_EMBEDS)


def _target(page: str, path: str) -> str:
    """One that starts with a slash matches no file: it breaks when the site has a sub-path."""
    if path.startswith("/"):
        return path
    address = local_address(page, f"{path}index.html" if path.endswith("/") else path)
    return address.path if address else page
