"""Quarto's patterns for files, as in `project: render` and a listing's `contents`."""

import re
from collections.abc import Iterable

from coursesite.reading.paths import resolve
from coursesite.reading.text import folded

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matching(patterns: Iterable[str], paths: Iterable[str], page: str = "") -> list[str]:
    """The paths that a pattern takes in and none with `!` leaves out, seen from `page`."""
    patterns = list(patterns)
    wanted = [_compiled(text, page) for text in patterns if not text.startswith("!")]
    return [
        path
        for path in without_excluded(patterns, paths, page)
        if any(pattern.fullmatch(folded(path)) for pattern in wanted)
    ]


def without_excluded(patterns: Iterable[str], paths: Iterable[str], page: str = "") -> list[str]:
    refused = [_compiled(text[1:], page, True) for text in patterns if text.startswith("!")]
    return [path for path in paths if not any(each.fullmatch(folded(path)) for each in refused)]


def _compiled(pattern: str, page: str, at_any_depth: bool = False) -> re.Pattern[str]:
    """A folder stands for all below it. A wildcard applies at any depth, unless after a slash."""
    if (at_any_depth or re.search(r"[*?{]", pattern)) and not pattern.startswith(("/", ".")):
        pattern = f"**/{pattern}"
    path = folded(resolve(page, pattern))
    if path == ".":
        return re.compile(".*")
    return re.compile(re.sub(r"\*\*/?|\{[^{}]*\}|\[\w[\w-]*\]|.", _translated, path) + "(/.*)?")


def _translated(match: re.Match[str]) -> str:
    if len(part := match[0]) > 1 and part[0] == "{":
        return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
    if len(part) > 1 and part[0] == "[":
        return f"(?:{part}|{re.escape(part)})"
    return _WILDCARDS.get(part, re.escape(part))
