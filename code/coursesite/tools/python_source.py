"""Parses Python, from any thread."""

import ast
import warnings

from labkit.names import PARSING


def parse_python(source: str | bytes, filename: str = "<unknown>") -> ast.Module:
    with PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(source, filename)
