"""Markdown's links and images. Brackets in code and in maths are neither."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from coursesite.reading.inline import masked

_TARGET = r"""(?P<target><[^<>\n]*>|(?:[^()\s]|\([^()\n]*\)|[ \t]+(?![\s"')]))*+)"""
_TITLE = r"""(?:\s+(?P<title>"(?:\\.|[^"\\]|"(?!\s*(?:\)|$))){0,999}+"|'[^']*'))?"""
_ATTRIBUTES = r"""(?P<attributes>\{(?:"[^"]*"|[^{}])*+\})?"""
_INLINE = re.compile(rf"\(\s*{_TARGET}{_TITLE}\s*\){_ATTRIBUTES}")
_REFERENCE = re.compile(r"\[([^\[\]]*)\]")
_DEFINITION = re.compile(
    rf"^[ >]*\[(?P<name>[^\[\]^][^\[\]]*)\]:\s*{_TARGET}{_TITLE}[ \t]*$", re.MULTILINE
)
_BRACKET = re.compile(r"\\.|[\[\]]|\n[ \t]*\n")


@dataclass(frozen=True)
class Link:
    label: str
    """For a definition, the name that it defines."""
    target: str
    """As a browser would get it: no angle brackets, backslashes or entities."""
    title: str
    """With its quotes."""
    attributes: str
    """With their braces."""
    image: bool
    start: int
    end: int

    def markdown(self, target: str) -> str:
        """The same link or image, led elsewhere."""
        sign, title = "!" if self.image else "", f" {self.title}" if self.title else ""
        return f"{sign}[{self.label}]({target}{title}){self.attributes}"


Definitions = Mapping[str, Link]


def find_definitions(text: str) -> dict[str, Link]:
    """The lines like `[name]: address`, by folded name."""
    found = (_DEFINITION.match(text, line.start()) for line in _DEFINITION.finditer(masked(text)))
    return {
        label_key(match["name"]): _link(match, match["name"], match.start())
        for match in found
        if match and match["target"]
    }


def find_links(text: str, definitions: Definitions | None = None) -> Iterator[Link]:
    """Every link and image, an inner one before the one around it.

    A reference such as `[text][name]` counts if it is in `definitions`.
    """
    if "]" not in text:
        return
    openings: list[int] = []
    resume = 0
    for sign in _BRACKET.finditer(masked(text)):
        if sign.start() < resume:
            continue
        if sign[0] == "[":
            openings.append(sign.start())
        elif sign[0].isspace():
            openings.clear()
        elif sign[0] == "]" and openings:
            link = _closed_at(text, openings.pop(), sign.end(), definitions or {})
            if link:
                resume = link.end
                yield link


def replace_links(
    text: str, change: Callable[[Link], str | None], definitions: Definitions | None = None
) -> str:
    """Puts what `change` returns in place of each link; None leaves one as it is."""
    done: list[tuple[Link, str]] = []

    def spliced(start: int, end: int) -> str:
        parts = []
        while done and done[-1][0].start >= start:
            inner, new = done.pop()
            parts += [text[inner.end : end], new]
            end = inner.start
        return text[start:end] + "".join(reversed(parts))

    for link in find_links(text, definitions):
        label_start = text.index("[", link.start) + 1
        label_end = label_start + len(link.label)
        label = spliced(label_start, label_end)
        if (new := change(replace(link, label=label))) is None:
            new = text[link.start : label_start] + label + text[label_end : link.end]
        done.append((link, new))
    return spliced(0, len(text))


def _closed_at(text: str, start: int, end: int, definitions: Definitions) -> Link | None:
    image = text.endswith("!", 0, start) and not text.endswith("\\!", 0, start)
    first = start - 1 if image else start
    if inline := _INLINE.match(text, end):
        return replace(_link(inline, text[start + 1 : end - 1], first), image=image)
    if not definitions or text.startswith((":", "{"), end):
        return None
    name = label = text[start + 1 : end - 1]
    if reference := _REFERENCE.match(text, end):
        name, end = reference[1] or label, reference.end()
    if defined := definitions.get(label_key(name)):
        return replace(defined, label=label, image=image, start=first, end=end)
    return None


def _link(match: re.Match[str], label: str, start: int) -> Link:
    typed = match["target"].strip().removeprefix("<").removesuffix(">")
    target = html.unescape(re.sub(r"\\([ _()\[\]*#&])", r"\1", typed))
    attributes = match.groupdict().get("attributes") or ""
    return Link(label, target, match["title"] or "", attributes, False, start, match.end())


def label_key(label: str) -> str:
    """What a definition and its references have in common."""
    return " ".join(label.casefold().split())
