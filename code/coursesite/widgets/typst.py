"""A widget's first picture for the PDF: its settings in words, and what its outputs show."""

import base64
import html
import re
from collections.abc import Iterator
from itertools import groupby

from lxml import etree
from lxml.html import HtmlElement

from coursesite.language import Words
from coursesite.widgets.controls import controls, text_of
from coursesite.widgets.picture import DRAWING, Picture, is_hidden

_NOT_CONTENT = {"script", "style", "template", "button", "input", "select", "textarea", "noscript"}
_CONTROL_CLASSES = {"shiny-input-container", "action-button", "btn", "nav"}
_INLINE = {"a", "b", "code", "em", "i", "small", "span", "strong", "sub", "sup"}
_MARKUP = {"b": "strong", "strong": "strong", "em": "emph", "i": "emph", "sub": "sub"}
_MARKUP |= {"sup": "super"} | {f"h{level}": "strong" for level in range(1, 7)}
_VARIABLE = re.compile(r"var\(\s*--([\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_ON_PAPER = {"course-page": "#fff", "course-surface": "#f4f4f4", "course-border": "#ccc"}
_TWO_FIT_BELOW = 520  # Drawings up to this many units wide go side by side.


def for_print(picture: Picture, words: Words) -> str:
    body = picture.document.body
    settings = "; ".join(
        f"{control.label.rstrip(':')}: {control.shown}"
        for control in controls(body)
        if control.shown is not None and not any(map(is_hidden, control.lineage))
    )
    note = words("Settings: {settings}.", settings=DRAWING.sub("", settings)) if settings else ""
    ending = words("On the website this is interactive.")
    return _framed(_content(body, picture), f"{note} {ending}".strip())


def code_for_print(code: str, words: Words) -> str:
    return _framed(
        f"#raw({_string(code)}, block: true)", words("On the website you can run this code.")
    )


def _framed(content: str, note: str) -> str:
    return (
        "#block(width: 100%, inset: 8pt, radius: 3pt, stroke: 0.5pt + luma(200))[\n"
        f"#set par(justify: false)\n#set text(size: 0.9em)\n{content}\n\n#{_string(note)}\n]"
    )


def _string(text: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f]', lambda found: f"\\u{{{ord(found[0]):x}}}", text)
    return f'"{escaped}"'


def _content(element: HtmlElement, picture: Picture) -> str:
    """Paragraphs, with neighbouring drawings on one line."""
    parts = [
        part.strip() for part in "".join(_inside(element, picture)).split("\n") if part.strip()
    ]
    runs = groupby(parts, lambda part: part.startswith("#box(image("))
    return "\n\n".join(
        f"#align(center)[{' '.join(run)}]" if drawings else "\n\n".join(run)
        for drawings, run in runs
    )


def _inside(element: HtmlElement, picture: Picture) -> Iterator[str]:
    yield from _text(element.text, picture)
    for child in element:
        if isinstance(child.tag, str):
            yield _element(child, picture)
        yield from _text(child.tail, picture)


def _element(element: HtmlElement, picture: Picture) -> str:
    tag = element.tag
    if tag in _NOT_CONTENT or _CONTROL_CLASSES & set(element.classes) or is_hidden(element):
        return ""
    if tag == "table":
        return f"\n{_table(element)}\n"
    if tag == "img":
        return f"\n{_image(element.get('src', ''), element.get('alt', ''), picture)}\n"
    if tag == "pre":
        return f"\n#raw({_string(element.text_content())}, block: true)\n"
    inside = "".join(_inside(element, picture))
    if tag in _MARKUP and "\n" not in inside:
        inside = f"#{_MARKUP[tag]}[{inside}];"
    bullet = "• " if tag == "li" else ""
    return inside if tag in _INLINE else f"\n{bullet}{inside}\n"


def _text(text: str | None, picture: Picture) -> Iterator[str]:
    for position, part in enumerate(DRAWING.split(text or "")):
        if position % 2:
            yield _drawing(picture.drawings[int(part)])
        elif words := re.sub(r"\s+", " ", part):
            yield f"#{_string(words)};" if words.strip() else " "


def _drawing(svg: str) -> str:
    """Typst wants strict XML, and knows no CSS variables."""
    while _VARIABLE.search(svg):
        svg = _VARIABLE.sub(lambda use: (use[2] or _ON_PAPER.get(use[1], "#222")).strip(), svg)
    svg = re.sub(r"&[A-Za-z]\w*;", lambda name: html.escape(html.unescape(name[0])), svg)
    root = etree.fromstring(svg, etree.XMLParser(recover=True))
    if root is None or root.get("aria-hidden") == "true":
        return ""
    sizes = re.findall(r"[\d.]+", root.get("viewBox", ""))[2:] or [root.get("width", "")]
    width = float(sizes[0]) if re.fullmatch(r"\d+\.?\d*", sizes[0]) else _TWO_FIT_BELOW + 1
    if None not in root.nsmap:
        root.set("xmlns", "http://www.w3.org/2000/svg")
    source = _string(etree.tostring(root, encoding="unicode"))
    size = "48%" if width <= _TWO_FIT_BELOW else "100%"
    alt = _string(root.get("aria-label", ""))
    return f'\n#box(image(bytes({source}), format: "svg", alt: {alt}), width: {size})\n'


def _image(address: str, alt: str, picture: Picture) -> str:
    embedded = re.fullmatch(r"data:image/(?:png|jpeg|gif|svg\+xml);base64,(.*)", address, re.DOTALL)
    printable = address.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".svg"))
    content = base64.b64decode(embedded[1]) if embedded else picture.files.get(address)
    if not (content and (embedded or printable)):
        return f"#{_string(alt)}"
    return f"#image(bytes(({','.join(map(str, content))})), alt: {_string(alt)})"


def _table(table: HtmlElement) -> str:
    rows = [row.xpath("th | td") for row in table.iter("tr")]
    if not (columns := max((sum(map(_span, row)) for row in rows), default=0)):
        return ""
    cells = []
    for row in rows:
        heading = all(cell.tag == "th" for cell in row)
        for cell in row:
            text = _string(DRAWING.sub("", text_of(cell)))
            content = f"strong({text})" if heading else text
            cells.append(f"table.cell(colspan: {_span(cell)}, {content})")
        cells += ["[]"] * (columns - sum(map(_span, row)))
        if heading:
            cells.append("table.hline()")
    captions = "".join(f"\n#{_string(text_of(caption))}" for caption in table.iter("caption"))
    return (
        f"#align(center, table(columns: {columns}, stroke: none, "
        f"align: (x, _) => if x == 0 {{ left }} else {{ right }}, {', '.join(cells)})){captions}"
    )


def _span(cell: HtmlElement) -> int:
    return max(1, int(span)) if (span := cell.get("colspan", "")).isdecimal() else 1
