"""Markdown for the package's reference page, made from signatures and docstrings."""

import doctest
import inspect
import re
import textwrap
from collections.abc import Sequence
from types import ModuleType
from typing import Any


def entries(module: ModuleType, names: Sequence[str], prefix: str = "") -> str:
    """A third-level section for each name: its signature, its text and its example."""
    sections = []
    for name in names:
        member = getattr(module, name)
        anchor = (prefix + name).replace(".", "-") + ("-class" if inspect.isclass(member) else "")
        parts = [f"### `{prefix}{name}` {{#{anchor.lower()}}}"]
        if inspect.isfunction(member):
            parts.append(_code(signature(member)))
        sections.append("\n\n".join([*parts, describe(member)]))
    return "\n\n".join(sections) + "\n"


def signature(function: Any) -> str:
    """The call without its annotations, on one line where that fits."""
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    return textwrap.fill(f"{function.__name__}{bare}", 72, subsequent_indent="    ")


def describe(member: Any, skip_summary: bool = False) -> str:
    """A docstring, with each run of examples as one fenced block."""
    paragraphs = (inspect.getdoc(member) or "").split("\n\n")
    if skip_summary:
        del paragraphs[0]
    return "\n\n".join(_example(p) if p.startswith(">>>") else _prose(p) for p in paragraphs)


def _prose(text: str) -> str:
    """A quoted value becomes code, where it keeps the straight quotes that Python needs."""
    return re.sub(r'(`[^`]*`)|"[^"`]*"', lambda match: match[1] or f"`{match[0]}`", text)


def _example(text: str) -> str:
    """Code that can be pasted, with what it prints as comments."""
    examples = doctest.DocTestParser().get_examples(text)
    return _code("".join(e.source + textwrap.indent(e.want, "#> ") for e in examples).rstrip())


def _code(text: str) -> str:
    return f"```python\n{text}\n```"
