"""Parses Python, from any thread."""

import ast
import warnings
from threading import Lock

# Python 3.11 keeps one count of recursion for all threads, and fails when two parse at once.
_parsing = Lock()


def parse_python(source: str | bytes, filename: str = "<unknown>") -> ast.Module:
    with _parsing, warnings.catch_warnings(action="ignore"):
        return ast.parse(source, filename)
