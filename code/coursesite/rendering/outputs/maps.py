"""folium's maps: each is a page of its own in a frame, whose scripts the site takes over."""

import re
from dataclasses import dataclass

from lxml import html

from coursesite.rendering.outputs.libraries import Libraries

_NPM = re.compile(
    r"(?:cdn\.jsdelivr\.net/npm|unpkg\.com)/((?:@[\w.-]+/)?[\w.-]+)(?:@([\w.-]+))?/([^?#]+)"
)
_CDNJS = re.compile(r"cdnjs\.cloudflare\.com/ajax/libs/([\w.-]+)/([\d.]+)/([^?#]+)")
_JQUERY = re.compile(r"code\.jquery\.com/jquery-([\d.]+\d)")
_IN_FOLIUM = re.compile(r"/gh/python-visualization/folium[^/]*/(folium/templates/[\w.]+)")
# A name on cdnjs may be a stranger's on npm. These are their makers' on both.
_ON_NPM_TOO = {"d3", "jquery", "leaflet-minimap", "leaflet.markercluster", "topojson"}
_PIN_FONT = re.compile(r"src:url\('https://[^']*glyphicons-halflings[^}]*")
_RANDOM_NAME = re.compile(r"(?<=_)[0-9a-f]{32}\b")


@dataclass(frozen=True)
class Map:
    document: str
    size: str
    """As CSS."""


def map_in(markup: str, libraries: Libraries) -> Map | None:
    frames = html.fragment_fromstring(markup, create_parent="div").xpath("//iframe[@srcdoc]")
    if len(frames) != 1 or "folium-map" not in (source := frames[0].get("srcdoc")):
        return None
    # As text, since folium puts its script after the body, where a parser may not keep it.
    names: dict[str, str] = {}
    source = _RANDOM_NAME.sub(lambda name: names.setdefault(name[0], str(len(names))), source)
    head = html.document_fromstring(source).head
    for address in head.xpath("script/@src | link/@href"):
        source = source.replace(f'"{address}"', f'"{_served(address, source, libraries)}"')
    source = _PIN_FONT.sub(lambda _: _pin_font(source, libraries), source)
    width, height = frames[0].get("width", "100%"), frames[0].get("height")
    sizes = [f"{size}px" if size and size.isdigit() else size for size in (width, height)]
    shape = f"height: {sizes[1]}" if height else "aspect-ratio: 5 / 3"
    return Map(source, f"width: {sizes[0]}; max-width: 100%; border: 0; {shape}")


def _pin_font(source: str, libraries: Libraries) -> str:
    font = ("bootstrap", "3.4.1", "dist/fonts/glyphicons-halflings-regular.woff2")
    return f"src:url('{libraries.npm(*font)}')" if '"glyphicon"' in source else ""


def _served(address: str, source: str, libraries: Libraries) -> str:
    """An address that the site can't take over stays, and `course check` reports it."""
    if address.endswith("leaflet.awesome-markers.js"):
        return libraries.own("markers.js", classic=True)
    if "glyphicons" in address and '"glyphicon"' in source:
        return libraries.npm("bootstrap", "3.4.1", "dist/css/bootstrap.min.css")
    if re.search(r"glyphicons|leaflet\.awesome", address):
        return "data:text/css,"
    if found := _NPM.search(address):
        return libraries.npm(found[1], found[2] or "latest", found[3])
    if (found := _CDNJS.search(address)) and found[1] in _ON_NPM_TOO:
        return libraries.npm(*found.groups())
    if found := _JQUERY.search(address):
        return libraries.npm("jquery", found[1], "dist/jquery.min.js")
    if found := _IN_FOLIUM.search(address):
        return libraries.installed("folium", found[1])
    return address
