"""A page as the steps that its kernel runs, and as the notebook that Quarto renders."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.reading.engines import IN_THE_PAGE, SHELLS, is_other_language
from coursesite.reading.inline import fill_in, find_expressions
from coursesite.reading.markdown import Code, Line, Node, Text, flatten, lines_of, raw
from coursesite.reading.options import Chunk, option_line, read_chunk

_FOR_FILTERS = re.compile(r"mermaid|dot|ojs|pyodide|webr|shinylive")
_SHORTCODE = re.compile(r"(\{\{+<.*?>\}\}+)", re.DOTALL)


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
        self._blocks = [part for block in flatten(nodes) for part in self._classified(block)]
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
                yield _step(block, may_fail=self._option(block, "error", False))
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
        if False in (options.get("include"), options.get("output")):
            outputs = []  # So that no picture or script of theirs is published.
        if options.get("output", self._defaults.get("output")) != "asis":
            outputs = [_as_text(output) for output in outputs]
        if block.block.indent:
            options["md-indent"] = block.block.indent
        header = [option_line(key, value) + "\n" for key, value in options.items()]
        source = header + block.code.splitlines(keepends=True)
        metadata = {"where": block.block.where}  # rendering/display.py reads it and takes it out.
        return {"cell_type": "code", "metadata": metadata, "source": source, "outputs": outputs}

    def _classified(self, block: Text | Code) -> Iterator[Text | Code | _Chunk]:
        if isinstance(block, Text) or not _is_chunk(block):
            yield block
            return
        chunk, language = read_chunk(block), block.engine or ""
        if language == "python":
            yield _Chunk(block, _options(chunk), chunk.lines)
            return
        # Quarto would mark the code as Python, so it is shown apart from its results.
        runs, echo, include = (
            _switch(chunk, name, self._defaults) for name in ("eval", "echo", "include")
        )
        if echo and include:
            yield block.with_content(chunk.lines).with_info(language)
        if not runs:
            return
        if language in SHELLS:
            yield _Chunk(block, _options(chunk) | {"echo": False}, chunk.lines)
        elif tag := IN_THE_PAGE.get(language):
            yield raw(f"<{tag}>\n{chunk.code}\n</{tag}>", "html", block.where)
        else:
            raise CourseError(
                f"Only Python runs (and bash), not {{{language}}}."
                f"{did_you_mean(language, ['python'])} To show it without running it, "
                "add the line '#| eval: false'.",
                block.where,
            )


def _text(block: Text | Code) -> str:
    return "\n".join(line.text for line in lines_of(block))


def _is_chunk(block: Code) -> bool:
    if not (language := block.engine) or _FOR_FILTERS.match(language):
        return False
    near_python = len(language) < 8 and did_you_mean(language, ["python"])
    only_shown = re.search(r"\beval\s*[:=]\s*(?i:f)", _text(block))
    return bool(near_python or only_shown or is_other_language(block))


def _options(chunk: Chunk) -> dict[str, Any]:
    return {
        key: value.flag() if key in ("eval", "error", "include") else value.data()
        for key, value in chunk.options.items()
    }


def _switch(chunk: Chunk, name: str, defaults: dict[str, Any]) -> bool:
    if name == "echo" and name in chunk.options and chunk.options[name].text() == "fenced":
        return True
    return chunk.flag(name, default=bool(defaults.get(name, True)))


def _step(chunk: _Chunk, *, may_fail: bool) -> Step:
    code, places = chunk.code, tuple(line.where for line in chunk.lines)
    if chunk.block.engine in SHELLS:
        code, places = f"%%script {chunk.block.engine}\n{code}", (chunk.block.where, *places)
    return Step(code, places, may_fail=may_fail)


def _as_text(output: dict[str, Any]) -> dict[str, Any]:
    """Quarto expands a shortcode even in printed text, unless it has a further pair of braces."""

    def escaped(lines: list[str]) -> list[str]:
        return _SHORTCODE.sub(r"{\1}", "".join(lines)).splitlines(keepends=True)

    result = {key: escaped(value) if key == "text" else value for key, value in output.items()}
    if "traceback" in output:
        result["traceback"] = ["".join(escaped([line])) for line in output["traceback"]]
    if isinstance(plain := output.get("data", {}).get("text/plain"), list):
        result["data"] = output["data"] | {"text/plain": escaped(plain)}
    return result


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _with_values(value: Any, results: Iterator[Any], option: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _with_values(item, results, option or key) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_values(item, results, option) for item in value]
    if not isinstance(value, str):
        return value
    return fill_in(value, results, in_attribute=option.startswith(("tbl-", "lst-")))
