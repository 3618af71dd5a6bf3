"""Inline expressions, `{python} x`, in prose and in maths."""

import re
from collections.abc import Iterable, Iterator

INLINE_CODE = re.compile(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")
_SPAN = re.compile(r"(``+).+?\1|`\{python\}\s+(?P<expression>[^`]+)`|`[^`\n]*`")
_CODE = (
    r"^[ \t>]*(?P<fence>`{3,}(?=[^`\n]*\n)|~{3,}).*?\n[ \t>]*(?P=fence)[`~]*[ \t]*$"
    r"|(?<!`)(?P<ticks>`++)(?:(?!\n[ \t]*\n).)+?(?<!`)(?P=ticks)(?!`)"
)
# Pandoc's rule: no space inside the dollars of inline maths, and no digit after them.
_MATHS = (
    r"\$\$(?:(?!\n[ \t]*\n).)+?\$\$|\$(?=\S)(?:\\.|(?!\n\s*\n)[^$\\])++(?<=\S)\$(?!\d)"
    r"|\\begin\{(?P<name>\w+\*?)\}(?:(?!\\begin\{(?P=name)\}).)+?\\end\{(?P=name)\}"
)
VERBATIM = re.compile(rf"(?P<code>{_CODE})|(?P<maths>{_MATHS})|\\.", re.DOTALL | re.MULTILINE)
_PIECE = re.compile(
    r"(?P<digits> ?[\d.]*\d)[eE](?P<power>[-+]\d+)(?![^\W_])"
    r"""|(?P<words> ?(?=\d*[^\W\d_]|['"])(?:[^\W_]|['"]){2,} ?)|[\\,^~%$#&_{}]"""
)
_TEX = {"\\": r"\backslash ", ",": "{,}", "^": r"\hat{}", "~": r"\sim "}


def masked(text: str) -> str:
    """The text with letters in place of its code and maths. Positions and lines stay."""

    def mask(match: re.Match[str]) -> str:
        if not (match["code"] or match["maths"]):
            return match[0]
        return "\n".join("x" * len(line) for line in match[0].split("\n"))

    return VERBATIM.sub(mask, text) if re.search(r"[`$\\]|~~~", text) else text


def replaced(text: str, changes: Iterable[tuple[re.Match[str], str]]) -> str:
    """The text with new parts in the places of matches, in order, that were found in its mask."""
    parts, position = [], 0
    for match, new in changes:
        parts += [text[position : match.start()], new]
        position = match.end()
    return "".join(parts) + text[position:]


def find_expressions(text: str) -> Iterator[tuple[str, int]]:
    """Each expression, with the number of line breaks before it."""
    breaks = position = 0
    for match in _SPAN.finditer(text) if "{python}" in text else ():
        if match["expression"]:
            breaks += text.count("\n", position, match.start())
            position = match.start()
            yield " ".join(match["expression"].strip().split("\n")), breaks


def fill_in(text: str, values: Iterator[dict[str, str]], *, in_attribute: bool = False) -> str:
    """Takes one value for each expression: {"text": …} is literal, {"markdown": …} is not.

    Pandoc takes the escapes out of an attribute before Quarto reads it as Markdown.
    """
    if "{python}" not in text:
        return text
    in_maths = bytearray(len(text))
    for match in VERBATIM.finditer(_SPAN.sub(lambda span: "x" * len(span[0]), text)):
        if match["maths"]:
            in_maths[match.start() : match.end()] = b"\1" * len(match[0])

    def substitute(match: re.Match[str]) -> str:
        if not match["expression"]:
            return match[0]
        new = written(match, next(values))
        return new.replace("\\", "\\\\").replace("&", "&amp;") if in_attribute else new

    def written(match: re.Match[str], value: dict[str, str]) -> str:
        if "markdown" in value:
            return value["markdown"]
        if in_maths[match.start()]:
            return _as_tex(value["text"])
        shown = as_markdown(value["text"]).replace("'", "&#39;")  # Else Pandoc would curl it.
        # At the start of a line, "226." would begin a list.
        if shown.isalnum() and re.match(r"[.)](\s|$)", text[match.end() : match.end() + 2]):
            return f"&#{ord(shown[0])};{shown[1:]}"
        return shown

    return _SPAN.sub(substitute, text)


def as_markdown(text: str) -> str:
    """Text that Pandoc shows as it is."""
    return re.sub(r"[!-&(-/:-@\[-`{-~]", r"\\\g<0>", re.sub(r"\s*\n\s*", " ", text))


def _as_tex(text: str) -> str:
    """Numbers and signs as maths, and words as text."""

    def piece(match: re.Match[str]) -> str:
        if match["power"]:  # Else maths would read 1e-05 as 1 times e, minus 5.
            return rf"{match['digits']}\times 10^{{{int(match['power'])}}}"
        if match["words"]:
            return rf"\text{{{match[0]}}}"
        return _TEX.get(match[0], f"\\{match[0]}")

    return _PIECE.sub(piece, " ".join(text.split()))
