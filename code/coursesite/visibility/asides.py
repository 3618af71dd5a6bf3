"""Cuts what no reader sees on a page but finds in its source: notes and comments."""

import re
from collections.abc import Iterable
from typing import Any

from coursesite.errors import CourseError
from coursesite.reading.inline import VERBATIM, masked, replaced
from coursesite.reading.markdown import (
    Code,
    Div,
    Line,
    Node,
    Text,
    apart,
    enclosed,
    joined,
    rewrite,
)
from coursesite.visibility.passages import Cut

_GONE = "\0"
_VALUE = r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|[^\s{}<>"']++)"""
_ATTRIBUTES = re.compile(rf"\{{(?:=\s*{_VALUE}|[^{{}}])*+\}}|<[a-z](?:=\s*{_VALUE}|[^<>])*+>")
_NOTES = re.compile(rf"(?P<notes>(?<![\w-])(?:data-)?notes\s*=\s*{_VALUE})|=\s*{_VALUE}", re.I)
_HTML_COMMENT = re.compile(r"(?P<keep><script\b.*?</script>|<!--\|)|<!--.*?(-->|$)", re.S | re.I)
_RAW_SPAN = re.compile(r"(`+)[^`]*<!--[^`]*\1\{=html\}")
_TEX_COMMENT = re.compile(r"(?P<keep>\\.|`\{python\}[^`]*`)|[ \t]*%.*")
_ASIDE = re.compile(r"""(<aside\s+class=["']?notes["']?\s*>|</aside>)""")


def without_note_attributes(nodes: Iterable[Node], cuts: list[Cut]) -> list[Node]:
    """Reveal.js takes speaker notes from a `data-notes` attribute too."""

    def cleaned(text: Text, *, is_markdown: bool = True) -> Text:
        source = text.source
        if "notes" not in source.lower():
            return text
        groups = _ATTRIBUTES.finditer(masked(source) if is_markdown else source)
        values = (match for group in groups for match in _NOTES.finditer(source, *group.span()))
        notes = [match for match in values if match["notes"]]
        cuts.extend(Cut("data-notes", text.place(match.start()), plain=True) for match in notes)
        source = replaced(source, ((match, _gone(match[0])) for match in notes))
        return _rejoined(text, source)

    def change(node: Node) -> list[Node] | None:
        if isinstance(node, Text):
            return [cleaned(node)]
        if isinstance(node, Div):
            [opening] = cleaned(Text((node.opening,))).lines
            return [
                Div(opening, node.attributes, tuple(rewrite(node.children, change)), node.closing)
            ]
        if node.info == "{=html}" and node.lines:
            return [
                Code(node.opening, cleaned(Text(node.lines), is_markdown=False).lines, node.closing)
            ]
        return None

    return rewrite(nodes, change)


def without_note_settings(value: Any) -> Any:
    """Settings without the notes that `title-slide-attributes` can give."""
    if not isinstance(value, dict):
        return value
    return {
        key: {name: item for name, item in inner.items() if name not in ("data-notes", "notes")}
        if key == "title-slide-attributes" and isinstance(inner, dict)
        else without_note_settings(inner)
        for key, inner in value.items()
    }


def without_comments(nodes: Iterable[Node], cuts: list[Cut]) -> list[Node]:
    """Those in raw HTML and in TeX. The reader has dropped Markdown's own."""

    def cut(pattern: re.Pattern[str], text: str) -> str:
        return pattern.sub(lambda match: match["keep"] or _gone(match[0]), text)

    def in_maths(match: re.Match[str]) -> str:
        if not (maths := match["maths"]):
            return match[0]
        end = re.search(r"(\$\$?|\\end\{[^{}]*\})$", maths)
        body, closing = (maths[: end.start()], end[0]) if end else (maths, "")
        return cut(_TEX_COMMENT, body) + closing

    def change(node: Node) -> list[Node] | None:
        if isinstance(node, Div) or not node.lines:
            return None
        text = Text(node.lines)
        new = old = text.source
        if isinstance(node, Text):
            new = _RAW_SPAN.sub(lambda span: cut(_HTML_COMMENT, span[0]), new)
            new = VERBATIM.sub(in_maths, new) if "%" in new else new
        elif node.info == "{=html}":
            new = cut(_HTML_COMMENT, new)
        elif node.info in ("{=latex}", "{=tex}"):
            new = cut(_TEX_COMMENT, new)
        if new == old:
            return None
        cuts.append(Cut("a comment", text.place(new.index(_GONE)), plain=True))
        text = _rejoined(text, new)
        return [text if isinstance(node, Text) else Code(node.opening, text.lines, node.closing)]

    return rewrite(nodes, change)


def with_aside_notes(nodes: Iterable[Node]) -> list[Node]:
    """Makes a div of Reveal.js's own `<aside class="notes">`."""
    levels: list[list[Line | Node]] = [[]]
    for part in apart(nodes):
        if isinstance(part, Div):
            levels[-1].append(part.with_children(with_aside_notes(part.children)))
        elif isinstance(part, Code) or not _ASIDE.search(masked(part.text)):
            levels[-1].append(part)
        else:
            for piece in filter(None, _ASIDE.split(part.text)):
                if piece == "</aside>" and len(levels) > 1:
                    notes = enclosed(".notes", joined(levels.pop()), part.where)
                    levels[-1].append(notes)
                elif piece != "</aside>" and _ASIDE.fullmatch(piece):
                    levels.append([Line("", part.where)])
                else:
                    levels[-1].append(Line(piece, part.where))
    if len(levels) > 1:
        raise CourseError(
            "These notes are never closed. End them with </aside>", levels[1][0].where
        )
    return joined(levels[0])


def _gone(text: str) -> str:
    """Stands for a text that is cut, and keeps the count of lines."""
    return _GONE + f"\n{_GONE}" * text.count("\n")


def _rejoined(text: Text, source: str) -> Text:
    """Without what is gone. No blank line is left, since it would end a formula or a heading."""
    lines: list[Line] = []
    for line in text.with_source(source).lines:
        rest = line.text.replace(_GONE, "")
        if lines and line.text.startswith(_GONE):
            lines[-1] = Line(lines[-1].text + rest, lines[-1].where)
        else:
            lines.append(Line(rest, line.where))
    return Text(tuple(lines))
