"""Changes one setting in a YAML text, and leaves every other line as it was typed."""

import json
import math
from typing import Any

import yaml


def with_setting(text: str, keys: list[str], value: Any) -> str:
    """`text` must be a mapping in block style, or empty."""
    text = text.rstrip() + "\n" if text.strip() else ""
    mapping = yaml.compose(text)
    for depth, key in enumerate(keys):
        pairs = mapping.value if mapping else []
        name, node = next((pair for pair in pairs if pair[0].value == key), (None, None))
        if name is None or node is None:
            start = _line_end(text, _end(text, mapping)) if depth and mapping else len(text)
            indent = " " * (pairs[0][0].start_mark.column if pairs else 0)
            lines = _nested(keys[depth:], value, indent)
            return text[:start] + lines + text[start:]
        is_block = isinstance(node, yaml.MappingNode) and not node.flow_style
        if depth < len(keys) - 1 and is_block:
            mapping = node
            continue
        for inner in reversed(keys[depth + 1 :]):
            value = (yaml.safe_load(yaml.serialize(node)) or {}) | {inner: value}
        return f"{text[: name.end_mark.index]}: {one_line(value)}{text[_end(text, node) :]}"
    raise ValueError("No keys")


def one_line(value: Any) -> str:
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=math.inf)
    return text.strip()[1:-1] if text.count("\n") == 1 else json.dumps(value, ensure_ascii=False)


def _nested(keys: list[str], value: Any, indent: str) -> str:
    if len(keys) == 1:
        return f"{indent}{keys[0]}: {one_line(value)}\n"
    return f"{indent}{keys[0]}:\n{_nested(keys[1:], value, indent + '  ')}"


def _end(text: str, node: yaml.Node) -> int:
    """A block's own end lies after the comments and blank lines that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _line_end(text: str, index: int) -> int:
    return text.index("\n", index) + 1
