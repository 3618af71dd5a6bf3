"""Drops the footnotes and link definitions that nothing cites, once passages have been cut."""

import re
from collections.abc import Iterable, Iterator

from coursesite.reading.links import find_definitions, label_key
from coursesite.reading.markdown import Div, Line, Node, Text, flatten, joined, lines_of

_FOOTNOTE = re.compile(r"[ >]*\[(\^[^\]\s]+)\]:")
_BRACKETS = re.compile(r"\[([^\[\]]+)\]")


def without_uncited(nodes: Iterable[Node], citing: Iterable[Node] | None = None) -> list[Node]:
    """Keeps the definitions that `citing` needs. By default that is the blocks themselves."""
    nodes = list(nodes)
    if not any("]:" in _text(node) for node in nodes):
        return nodes
    texts: dict[str, list[str]] = {}
    for owner, part in _owned(nodes if citing is None else citing, deep=True):
        texts.setdefault(owner, []).append(part.text if isinstance(part, Line) else _text(part))
    cited, pending = set(), [""]
    while pending:
        if (name := pending.pop()) not in cited:
            cited.add(name)
            pending += map(label_key, _BRACKETS.findall("\n".join(texts.get(name, ()))))
    return _kept(nodes, cited)


def _kept(nodes: Iterable[Node], cited: set[str]) -> list[Node]:
    return joined(
        part.with_children(_kept(part.children, cited)) if isinstance(part, Div) else part
        for owner, part in _owned(nodes, deep=False)
        if owner in cited
    )


def _owned(nodes: Iterable[Node], *, deep: bool) -> Iterator[tuple[str, Line | Node]]:
    """Each line of prose and each other block, with the definition that it is part of, if any."""
    owner = ""
    for node in nodes:
        if not isinstance(node, Text):
            owner = owner if _is_indented(node.opening) else ""
            if deep and isinstance(node, Div) and not owner:
                yield "", node.opening
                yield from _owned(node.children, deep=True)
            else:
                yield owner, node
            continue
        after_blank = True
        for line in node.lines:
            if footnote := _FOOTNOTE.match(line.text):
                owner = label_key(footnote[1])
            elif after_blank and line.text.strip() and not _is_indented(line):
                owner = ""
            link = next(iter(find_definitions(line.text)), "") if "]:" in line.text else ""
            yield link if link and not owner else owner, line
            after_blank = not line.text.strip()


def _is_indented(line: Line) -> bool:
    return line.text.startswith(("    ", "\t"))


def _text(node: Node) -> str:
    return "\n".join(line.text for block in flatten([node]) for line in lines_of(block))
