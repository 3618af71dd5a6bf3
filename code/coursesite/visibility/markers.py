"""Applies the markers of nbgrader, Otter and Jupyter Book: regions, gaps in code, and tags.

These tools leave code on the page that needs what they cut. Such code is shown and not run,
since it would fail, or print a result that is not the real one.
"""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from coursesite.errors import CourseError, Location
from coursesite.reading.inline import find_expressions
from coursesite.reading.markdown import Code, Div, Line, Node, Text, enclosed, rewrite, walk
from coursesite.reading.notebook import TAGGED
from coursesite.reading.options import Chunk, read_chunk, written
from coursesite.reading.python import names_bound, names_changed, names_used, statements
from coursesite.visibility.gaps import MAY_BE_MARKED, cut_code
from coursesite.visibility.passages import SOLUTION, Cut, div_kind, shows_markdown
from coursesite.visibility.regions import MARKED, PROMPT, TESTS

_TAG = re.compile(r"(remove|hide)[-_](cell|input|code|outputs?|stdout|stderr)", re.I)
_SWITCHES = {"cell": "include", "input": "echo", "code": "echo", "stderr": "warning"}


@dataclass
class Markers:
    """Reads one page, from top to bottom."""

    solutions: bool
    tests: bool
    is_lab: bool = False
    cuts: list[Cut] = field(default_factory=list)
    _missing: set[str] = field(default_factory=set)
    """Variables that don't have the values that the whole page would give them."""
    _modules: set[str] = field(default_factory=set)

    def settle(self, nodes: Iterable[Node], tags: Sequence[str] = ()) -> list[Node]:
        def change(node: Node) -> list[Node] | None:
            if isinstance(node, Div):
                return self._div(node)
            if isinstance(node, Code):
                return self._code(node, tags)
            self._check_expressions(node)
            return None

        return rewrite(nodes, change)

    def _div(self, div: Div) -> list[Node] | None:
        classes, by = div.attributes.classes, div.attributes.values.get("by", "")
        if TAGGED in classes:
            return self._tagged(div)
        if MARKED in classes and SOLUTION in classes:
            return self._solution(div, by)
        if MARKED in classes:
            if (PROMPT in classes and not self.solutions) or (TESTS in classes and self.tests):
                return self.settle(div.children)
            self.cuts += [Cut(by, div.where)] if TESTS in classes else []
            return []
        if self.is_lab and "exercise" in map(str.lower, classes):
            return [div.with_children(map(self._starter, div.children))]
        return [div] if div_kind(div) == SOLUTION and not self.solutions else None

    def _tagged(self, cell: Div) -> list[Node]:
        tags = cell.attributes.classes[1:]
        if div_kind(cell) == SOLUTION:
            return self._solution(cell, "its tag")
        if not any(isinstance(node, Code) and node.engine == "python" for node in cell.children):
            if {"include", "echo"} & self._switches(tags, cell.where).keys():
                return []
            tags = ()
        children = self.settle(cell.children, tags)
        # Notes, and what only looks like something to hide, are settled with other divs.
        doubts: list[str] = []
        if div_kind(cell, lambda name, _line: doubts.append(name)) or doubts:
            return [cell.with_children(children)]
        return children

    def _solution(self, div: Div, by: str) -> list[Node]:
        indent = div.opening.text.partition(":")[0]
        if self.solutions:
            return [enclosed(f".{SOLUTION}", self.settle(div.children), div.where, indent)]
        self.cuts.append(Cut(by, div.where))
        # Otter keeps the frame of a cell that marks its own gaps.
        scaffolds: list[Node] = []
        for block in (node for node in walk(div.children) if isinstance(node, Code)):
            gapped = cut_code(block.content, solutions=False, tests=False)
            if gapped.has_gap and by == "BEGIN SOLUTION":
                scaffolds += self._code(block, ())
            elif block.engine == "python":
                self._lose(read_chunk(block).code)
        return [enclosed(f".{SOLUTION}", div.children, div.where, indent), *scaffolds]

    def _starter(self, node: Node) -> Node:
        if not isinstance(node, Code):
            return node
        gapped = cut_code(node.content, solutions=False, tests=False)
        self.cuts += [Cut(_named(marker), marker.where) for marker in gapped.markers]
        return node.with_content(gapped.lines)

    def _code(self, block: Code, tags: Sequence[str]) -> list[Node]:
        text = block.source
        if shows_markdown(block):
            return [block]
        if not (tags or self._missing or MAY_BE_MARKED.search(text) or _TAG.search(text)):
            self._modules |= set(re.findall(r"\b(?:import|as) +(\w+)", text))
            return [block]
        chunk = read_chunk(block) if block.engine else Chunk({}, tuple(block.content))
        gapped = cut_code(chunk.lines, solutions=self.solutions, tests=self.tests)
        self.cuts += [Cut(_named(marker), marker.where) for marker in gapped.markers]
        if gapped.markers and not any(line.text.strip() for line in gapped.lines):
            self._lose(chunk.code if gapped.has_gap else "")
            return []
        own_tags = chunk.options["tags"].items() if "tags" in chunk.options else []
        switches = self._switches([*tags, *(tag.text() for tag in own_tags)], block.where)
        if block.engine == "python" and chunk.flag("eval", default=True):
            if gapped.has_gap:
                self._lose(chunk.code)
            if gapped.has_gap or self._needs_missing(gapped.lines, block.where):
                return self._not_run(block, _data(chunk) | switches, gapped.lines)
        if not switches and gapped.lines == list(chunk.lines):
            return [block]
        if not block.engine:
            return [block.with_content(gapped.lines)]
        return [written(block, _data(chunk) | switches, gapped.lines)]

    def _switches(self, tags: Iterable[str], where: Location) -> dict[str, bool]:
        """The chunk options that do what the tags ask. What a book folds away is a solution."""
        names = set()
        for tag in filter(None, map(_TAG.fullmatch, tags)):
            if tag[1].lower() == "remove" or not self.solutions:
                self.cuts.append(Cut(tag[0], where))
                names.add(_SWITCHES.get(tag[2].lower(), "output"))
        if self.is_lab:  # Students run its cells, so only one that stays at the build is hidden.
            names = {"include"} if names & {"include", "echo"} else set()
        return dict.fromkeys(sorted(names), False)

    def _needs_missing(self, lines: list[Line], where: Location) -> bool:
        code, missing = _source(lines), set(self._missing)
        if (parsed := statements(code)) is None:
            needs = not missing.isdisjoint(re.findall(r"\w+", code))
        else:
            needs = False
            for statement in parsed:
                needs |= not missing.isdisjoint(names_used(statement))
                missing -= names_bound(statement)
                if isinstance(statement, ast.Import):
                    self._modules |= names_bound(statement)
        if needs:
            self.cuts.append(Cut("results that need a solution", where))
            self._lose(code)
        else:
            self._missing = missing
        return needs

    def _lose(self, code: str) -> None:
        if (parsed := statements(code)) is None:
            self._missing |= set(re.findall(r"(?:def|class) +(\w+)", code))
            self._missing |= set(re.findall(r"(?m)^(\w+) *=", code))
        for statement in parsed or ():
            if isinstance(statement, ast.Import):
                self._missing |= names_bound(statement) - self._modules
            else:
                self._missing |= names_bound(statement) | (names_changed(statement) - self._modules)

    def _not_run(self, block: Code, options: dict[str, Any], lines: list[Line]) -> list[Node]:
        """The code as an example. Its imports still run, for the chunks below."""
        imports = [
            statement
            for statement in statements(_source(lines)) or ()
            if isinstance(statement, ast.Import | ast.ImportFrom)
        ]
        nodes: list[Node] = []
        if imports and not self.is_lab:
            self._missing -= {name for statement in imports for name in names_bound(statement)}
            code = [Line(ast.unparse(node), lines[node.lineno - 1].where) for node in imports]
            nodes.append(written(block, {"include": False}, code))
        if options.get("include", True) and options.get("echo", True):
            nodes.append(block.with_info("python").with_content(lines))
        return nodes

    def _check_expressions(self, text: Text) -> None:
        for expression, offset in find_expressions(text.source) if self._missing else ():
            for statement in statements(expression) or ():
                if names := self._missing & names_used(statement):
                    raise CourseError(
                        f"'{min(names)}' comes from a solution. Move this text into the solution.",
                        text.lines[offset].where,
                    )


def _data(chunk: Chunk) -> dict[str, Any]:
    """Its options, without the tags that are settled here."""
    options = {name: value.data() for name, value in chunk.options.items()}
    if "tags" in options:
        tags = [tag.text() for tag in chunk.options["tags"].items()]
        options["tags"] = [tag for tag in tags if not _TAG.fullmatch(tag)]
    return {name: value for name, value in options.items() if (name, value) != ("tags", [])}


def _source(lines: Iterable[Line]) -> str:
    return "\n".join(line.text for line in lines)


def _named(marker: Line) -> str:
    return marker.text.rstrip("# ").rpartition("#")[2].strip(" /%-")
