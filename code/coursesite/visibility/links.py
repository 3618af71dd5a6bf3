"""Points links at pages' built files, and turns links to what is hidden into text.

Left to Quarto, a link to a page that it does not render publishes that page's source.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.reading.links import Definitions, Link, find_definitions, replace_links
from coursesite.reading.markdown import Div, Node, Text, rewrite, walk
from coursesite.reading.pages import Page
from coursesite.reading.paths import address_from, local_address
from coursesite.reading.text import folded
from coursesite.visibility.audience import Edition
from coursesite.visibility.files import Files
from coursesite.visibility.passages import SOLUTION

Say = Callable[[str], None]


@dataclass(frozen=True)
class _Destination:
    address: str = ""
    """Empty for what is hidden."""
    remark: str = ""


class Links:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._files = Files(edition)
        self._pages: dict[str, tuple[Page, str]] = {}
        for page in edition.course.pages:
            self._pages[folded(page.path)] = page, page.output()
            self._pages |= {folded(output): (page, output) for output in page.outputs.values()}

    def find(self, path: str) -> tuple[Page, str] | None:
        """The page that a source or a built file belongs to, and the file to link to."""
        return self._pages.get(folded(path))

    def rewrite(self, nodes: Iterable[Node], page: Page, say: Say) -> list[Node]:
        nodes = list(nodes)
        texts = (node.source for node in walk(nodes) if isinstance(node, Text))
        definitions = find_definitions("\n\n".join(text for text in texts if "]:" in text))

        def change(node: Node, say: Say) -> list[Node] | None:
            if isinstance(node, Div) and SOLUTION in node.attributes.classes:
                # That a hidden solution's files are withheld is no news.
                quiet = say if self._edition.shows_solutions(page) else lambda _line: None
                return [node.with_children(rewrite(node.children, lambda n: change(n, quiet)))]
            return [self._text(node, page, definitions, say)] if isinstance(node, Text) else None

        return rewrite(nodes, lambda node: change(node, say))

    def _text(self, node: Text, page: Page, definitions: Definitions, say: Say) -> Text:
        source = node.source

        def change(link: Link) -> str | None:
            if not (destination := self._destination(link, page, node, say)):
                return None
            new = link.label + destination.remark
            if destination.address:
                new = link.markdown(destination.address)
            elif link.image:
                new = f"[]{link.attributes}" if "#" in link.attributes else ""
            return new + "\n" * (source.count("\n", link.start, link.end) - new.count("\n"))

        if "]" not in source:
            return node
        node = node.with_source(text := replace_links(source, change, definitions))
        # The links that used these definitions now stand alone.
        for link in sorted(find_definitions(text).values(), key=lambda link: -link.start):
            if self._destination(link, page, node, lambda _line: None):
                breaks = "\n" * text.count("\n", link.start, link.end)
                text = text[: link.start] + breaks + text[link.end :]
        return node.with_source(text)

    def _destination(self, link: Link, page: Page, node: Text, say: Say) -> _Destination | None:
        """None leaves the link as it is."""
        edition = self._edition
        if "{{<" in link.target or not (address := local_address(page.path, link.target)):
            return None
        if link.image or (found := self.find(address.path)) is None:
            return self._file(address.path, page, node.place(link.start), say)
        other, output = found
        if edition.shows(other):
            return _Destination(address_from(page.path, output) + address.rest)
        return _Destination(
            remark=f" ({edition.withheld(other)})" if edition.arrival(other) else ""
        )

    def _file(self, path: str, page: Page, where: Location, say: Say) -> _Destination | None:
        course = self._edition.course
        if path.lower().endswith((".qmd", ".md")) and not self._files.is_download(path):
            hint = did_you_mean(path, self._edition.by_path)
            cause = f"The link leads to '{path}', which is not a page.{hint}"
            if not course.settings.as_quarto:
                raise CourseError(cause, where)
            say(f"warning {where}: {cause}")
        elif (course.root / path).is_file() and (reason := self._files.withheld(path, page)):
            say(f"hide    {path}: {reason}")
            return _Destination()
        return None
