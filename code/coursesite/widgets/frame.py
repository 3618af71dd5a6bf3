"""Writes the page inside a widget's frame."""

import re
from collections.abc import Collection

from lxml import html
from lxml.html import HtmlElement, builder

from coursesite.language import Words
from coursesite.widgets.container import Scripts
from coursesite.widgets.picture import Picture

# Every Shiny page loads these, though only the marked elements need them.
_NEEDED_FOR = {
    "requirejs": r"\brequire(js)?\(",
    "ionrangeslider": "js-range-slider",
    "strftime": "js-range-slider",
    "bootstrap-datepicker": "shiny-date-",
    "selectize": "data-for=",
    "bslib-components": "bslib",
}


def frame_page(
    picture: Picture, shared: Scripts, root: str, site: Collection[str], words: Words
) -> str:
    """`site` has the addresses of the scripts and styles of Shiny that the site carries."""
    document = picture.document
    head, body = document.head, document.body
    _load_what_is_used(picture)
    for tag in head.xpath("script[@src] | link[@href]"):
        address = tag.get("src") or tag.get("href")
        if address.startswith("../") and address not in site:
            tag.drop_tree()
    for control in body.xpath(".//ul[@data-tabsetid]"):
        _mark_tabs(control)

    # On Back, a browser would put old values into the controls and leave the picture as it is.
    for control in body.iter("input", "select", "textarea"):
        control.set("autocomplete", "off")

    scripts = [*head.iter("script"), builder.SCRIPT(src=root + shared.paths["frame.js"])]
    # Last in the body they don't hold up the picture, but a script in the body may need them.
    place = head if body.xpath(".//script[not(@type='application/json')]") else body
    # A browser runs this once it has the content above and its style sheets.
    body.append(builder.SCRIPT("course.markStyled()"))
    place.extend(scripts)
    head.insert(1, builder.SCRIPT(shared.frame_start))
    head.append(builder.LINK(rel="stylesheet", href=root + shared.paths["frame.css"]))
    head.append(builder.META(name="robots", content="noindex"))
    if head.find("title") is None:
        head.append(builder.TITLE(words("Interactive example")))
    document.set("lang", document.get("lang", words.lang))
    return picture.markup()


def _load_what_is_used(picture: Picture) -> None:
    """Shiny's script fetches any dependency that is not in its list when an output brings it."""
    head, body = picture.document.head, html.tostring(picture.document.body, encoding="unicode")
    [listing] = head.xpath("script[@type='application/html-dependencies']")
    at_first, kept = listing.text.split(";"), []
    for name, markup in picture.dependencies.items():
        tags = html.fragment_fromstring(markup, create_parent=True)
        sign = _NEEDED_FOR.get(name.partition("[")[0], "")
        if re.search(sign, body) or picture.files:
            kept.append(name)
            head.extend([] if name in at_first else tags)
        else:
            unused = {_identity(tag) for tag in tags}
            head[:] = [tag for tag in head if _identity(tag) not in unused]
    listing.text = ";".join(kept)


def _identity(tag: HtmlElement) -> str:
    return str(tag.get("src") or tag.get("href") or tag.text or id(tag)).strip()


def _mark_tabs(tabs: HtmlElement) -> None:
    """Shiny gives each link the role of a tab, but leaves out the roles around it."""
    tabs.set("role", "tablist")
    for item in tabs.findall("li"):
        item.set("role", "presentation")
