"""Points links at pages' built files, and turns links to hidden pages into text.

Left to Quarto, a link to a page that it does not render publishes that page's source.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from coursesite.errors import CourseError, did_you_mean
from coursesite.reading.links import Definitions, Link, find_definitions, replace_links
from coursesite.reading.markdown import Node, Text, rewrite, walk
from coursesite.reading.pages import Page
from coursesite.reading.paths import address_from, local_address
from coursesite.reading.text import folded
from coursesite.visibility.audience import Edition


@dataclass(frozen=True)
class _Destination:
    address: str = ""
    """Empty for a hidden page."""
    remark: str = ""


class Links:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._pages: dict[str, tuple[Page, str]] = {}
        for page in edition.course.pages:
            self._pages[folded(page.path)] = page, page.output()
            self._pages |= {folded(output): (page, output) for output in page.outputs.values()}

    def find(self, path: str) -> tuple[Page, str] | None:
        """The page that a source or a built file belongs to, and the file to link to."""
        return self._pages.get(folded(path))

    def rewrite(self, nodes: Iterable[Node], page: Page) -> list[Node]:
        nodes = list(nodes)
        texts = (node.source for node in walk(nodes) if isinstance(node, Text))
        definitions = find_definitions("\n\n".join(text for text in texts if "]:" in text))

        def change(node: Node) -> list[Node] | None:
            return [self._text(node, page, definitions)] if isinstance(node, Text) else None

        return rewrite(nodes, change)

    def _text(self, node: Text, page: Page, definitions: Definitions) -> Text:
        source = node.source
        if "]" not in source:
            return node
        text = replace_links(source, partial(self._link, node, source, page), definitions)
        # The links that used these definitions now stand alone.
        for definition in sorted(find_definitions(text).values(), key=lambda link: -link.start):
            if self._destination(definition, node.with_source(text), page):
                breaks = "\n" * text.count("\n", definition.start, definition.end)
                text = text[: definition.start] + breaks + text[definition.end :]
        return node.with_source(text)

    def _link(self, node: Text, source: str, page: Page, link: Link) -> str | None:
        if link.image or not (destination := self._destination(link, node, page)):
            return None
        new = link.label + destination.remark
        if destination.address:
            new = link.markdown(destination.address)
        return new + "\n" * (source.count("\n", link.start, link.end) - new.count("\n"))

    def _destination(self, link: Link, node: Text, page: Page) -> _Destination | None:
        if not (address := local_address(page.path, link.target)):
            return None
        if (found := self.find(path := address.path)) is None:
            if path.lower().endswith((".qmd", ".md")):
                names = [other.path for other in self._edition.course.pages]
                raise CourseError(
                    f"The link leads to '{path}', which is not a page.{did_you_mean(path, names)}",
                    node.place(link.start),
                )
            return None
        other, output = found
        if self._edition.shows(other):
            return _Destination(address_from(page.path, output) + address.rest)
        return _Destination(remark="" if other.draft else f" ({self._edition.withheld(other)})")
