"""A page as the steps that its kernel runs, and as the notebook that Quarto renders."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from coursesite.errors import CourseError, Location
from coursesite.reading.inline import fill_in, find_expressions
from coursesite.reading.markdown import Code, Line, Node, Text, flatten, lines_of
from coursesite.reading.options import read_chunk

_QUARTO_ENGINES = (None, "mermaid", "dot", "ojs")


@dataclass(frozen=True)
class Step:
    code: str
    places: tuple[Location, ...]
    """The source of each line of the code."""
    inline: bool = False
    may_fail: bool = False


@dataclass(frozen=True)
class _Chunk:
    block: Code
    options: dict[str, Any]
    lines: tuple[Line, ...]

    @property
    def code(self) -> str:
        return "\n".join(line.text for line in self.lines)


class Script:
    def __init__(self, nodes: list[Node], defaults: dict[str, Any]) -> None:
        """`defaults` are the page's `execute` options."""
        self._defaults = defaults
        self._blocks = [_classified(block) for block in flatten(nodes)]
        self.steps = [step for block in self._blocks for step in self._steps_of(block)]

    def cells(self, results: list[Any]) -> list[dict[str, Any]]:
        """Notebook cells, given one result for each step."""
        pending, cells = iter(results), []
        for is_chunk, blocks in groupby(self._blocks, lambda block: isinstance(block, _Chunk)):
            parts = [self._filled(block, pending) for block in blocks]
            if is_chunk:
                cells += parts
            else:
                prose = "\n\n".join(part.strip("\n") for part in parts if part.strip())
                cells.append({"cell_type": "markdown", "metadata": {}, "source": [f"\n{prose}\n"]})
        return [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(cells, 1)]

    def _option(self, chunk: _Chunk, name: str, default: bool) -> bool:
        return bool(chunk.options.get(name, self._defaults.get(name, default)))

    def _steps_of(self, block: Text | Code | _Chunk) -> Iterator[Step]:
        if isinstance(block, Text):
            for expression, offset in find_expressions(_text(block)):
                yield Step(expression, (block.lines[offset].where,), inline=True)
        elif isinstance(block, _Chunk):
            if block.lines and self._option(block, "eval", True):
                places = tuple(line.where for line in block.lines)
                yield Step(block.code, places, may_fail=self._option(block, "error", False))
            for text in _strings(block.options):
                for expression, _ in find_expressions(text):
                    yield Step(expression, (block.block.where,), inline=True)

    def _filled(self, block: Text | Code | _Chunk, results: Iterator[Any]) -> Any:
        if isinstance(block, Text):
            return fill_in(_text(block), results)
        if isinstance(block, Code):
            return _text(block)
        outputs = next(results) if block.lines and self._option(block, "eval", True) else []
        options = _with_values(block.options, results)
        if block.block.indent:
            options["md-indent"] = block.block.indent
        header = [f"#| {key}: {json.dumps(v, ensure_ascii=False)}\n" for key, v in options.items()]
        source = header + block.code.splitlines(keepends=True)
        return {"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs}


def _text(block: Text | Code) -> str:
    return "\n".join(line.text for line in lines_of(block))


def _classified(block: Text | Code) -> Text | Code | _Chunk:
    if isinstance(block, Text) or block.engine in _QUARTO_ENGINES:
        return block
    if block.engine != "python":
        raise CourseError(
            f"Only Python runs. To show this code, open it with ```{block.engine}, without braces.",
            block.where,
        )
    chunk = read_chunk(block)
    options = {
        key: value.flag() if key in ("eval", "error", "include") else value.data()
        for key, value in chunk.options.items()
    }
    return _Chunk(block, options, chunk.lines)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _with_values(value: Any, results: Iterator[Any]) -> Any:
    if isinstance(value, dict):
        return {key: _with_values(item, results) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_values(item, results) for item in value]
    return fill_in(value, results) if isinstance(value, str) else value
