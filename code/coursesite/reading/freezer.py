"""Reads the results that Quarto stored in _freeze/: a page's Markdown, with its outputs."""

import hashlib
import json
import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError, Location
from coursesite.reading.blocks import later_settings
from coursesite.reading.layers import Layers, merged
from coursesite.reading.markdown import Line
from coursesite.reading.paths import address_from
from coursesite.reading.source import split_front_matter, with_includes
from coursesite.reading.text import read_text
from coursesite.reading.yaml_file import Value

FOLDER = "_freeze"
RESULTS = "execute-results"
_INLINE_CODE = re.compile(r"`(r |\{)")
# Stored output can't be told apart by the lines of code that made it.
_HIDES_CODE = re.compile(
    r"(?i:begin +(solution|hidden|mark scheme)|## ?(hidden test|ignore))|BEGIN +(TESTS|PROMPT)"
    r"|# ?(SOLUTION|SEED|HIDDEN|IGNORE)\b"
    r"|#\|.*(?i:solution|notes|remove[-_]|hide[-_])"
)


@dataclass(frozen=True)
class Frozen:
    lines: list[Line]
    settings: Layers
    """With inline code filled in, and an opening heading as the title."""
    includes: dict[str, Any]
    """Front matter that loads what the outputs need."""
    is_python: bool

    def front_matter(self, own: dict[str, Any]) -> dict[str, Any]:
        """The page's own, with the stored values of keys that hold inline code."""
        stored = self.settings.data()
        computed = {key: stored[key] for key in stored if has_inline_code(own.get(key))}
        return merged(own | computed, self.includes)

    def title(self, own: Value | None) -> Value | None:
        is_plain = own and not has_inline_code(own.data())
        return own if is_plain else self.settings.get("title")


def has_inline_code(settings: object) -> bool:
    return bool(_INLINE_CODE.search(str(settings)))


def read_frozen(root: Path, path: str, body: list[Line]) -> Frozen | None:
    """None unless the results are those of the page as it stands, with all that it includes."""
    stem = posixpath.splitext(path)[0]
    name = f"{FOLDER}/{stem}/{RESULTS}/html.json"
    if not (root / name).is_file():
        return None
    try:
        stored = json.loads((root / name).read_bytes())
        checksum, markdown = stored["hash"], stored["result"]["markdown"]
    except (ValueError, LookupError, TypeError):
        raise CourseError(
            "This file is damaged. Delete it, to run the page.", Location(name)
        ) from None
    if checksum != hashlib.md5(read_text(root, path).encode(), usedforsecurity=False).hexdigest():
        return None
    source = with_includes(root, path, body)
    included = (line.text.strip() for line in source if line.where.path != path)
    if any(_HIDES_CODE.search(line.text) for line in source) or not all(
        text in markdown or text.startswith(("```", "#|")) for text in included
    ):
        return None

    figures = address_from(path, f"{FOLDER}/{stem}")
    markdown = markdown.replace(f"{posixpath.basename(stem)}_files/figure-", f"{figures}/figure-")
    scripts = stored["result"].get("includes") or {} if "<script" in markdown else {}
    includes = {
        key: [{"text": text.replace("site_libs/", f"{FOLDER}/site_libs/")} for text in texts]
        for key, texts in scripts.items()
    }
    front, lines = split_front_matter(_placed(markdown, source, path))
    settings = Layers((front,) if front else ()) + later_settings(lines)
    has_chunks = any(line.text.lstrip("` ").startswith("{python") for line in source)
    is_python = has_chunks and stored["result"].get("engine") != "knitr"
    return Frozen(lines, settings, includes, is_python)


def _placed(markdown: str, source: list[Line], path: str) -> list[Line]:
    """An output's lines take the place of the last line that the source has too."""
    places: dict[str, Location | None] = {}
    for line in source:
        places[line.text] = None if line.text in places else line.where
    lines, where = [], Location(path, 1)
    for text in markdown.replace("\r\n", "\n").split("\n"):
        where = places.get(text) or where
        lines.append(Line(text, where))
    return lines
