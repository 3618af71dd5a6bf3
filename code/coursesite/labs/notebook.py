"""Writes a lab as a Jupyter notebook that carries its own data, helpers and checks."""

import base64
import io
import json
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import msgspec

from coursesite.labs.attributes import role_of
from coursesite.labs.blocks import WEB, worth
from coursesite.labs.forms import Home
from coursesite.labs.page import heading
from coursesite.labs.programs import notebook_files, requirements
from coursesite.labs.questions import Kind, read_question
from coursesite.labs.syntax import Exercise, Given, Place, read_lab
from coursesite.language import Words
from coursesite.reading.links import Link, find_definitions, find_links, replace_links
from coursesite.reading.markdown import Code, Div, Node, Text, walk
from coursesite.reading.paths import local_address
from coursesite.runtime import Program
from coursesite.tools.templates import fill
from labkit.cells import Cell, Lab

_CHECKS = "code/labkit/checks.json"
_IMAGE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".svg": "svg+xml"}
_HEADING_ATTRIBUTES = re.compile(r"^(#{1,6} .*?)\s*\{[#.-][^{}]*\}[ \t]*$", re.MULTILINE)
_NOT_FOR_NOTEBOOKS = {"content-hidden", "hidden", "course-speaker"}
_FOLDED = {"source_hidden": True}
_MAY_FAIL = ["raises-exception"]  # So that Run All goes on past an exercise that she skipped.


@dataclass(frozen=True)
class _Cell:
    kind: str
    source: str
    metadata: dict[str, object] = field(default_factory=dict)


def read_images(nodes: list[Node], page: str, root: Path) -> dict[str, bytes]:
    """The pictures that the notebook must carry, by path from the course's root."""
    prose = _prose(nodes)
    links = find_links(prose, find_definitions(prose)) if "![" in prose else ()
    addresses = filter(None, (local_address(page, link.target) for link in links if link.image))
    files = {address.path: root / address.path for address in addresses}
    pictures = {path: file for path, file in files.items() if file.suffix.lower() in _IMAGE_TYPES}
    return {path: file.read_bytes() for path, file in pictures.items() if file.is_file()}


def _prose(nodes: list[Node]) -> str:
    return "\n\n".join(node.source for node in walk(nodes) if isinstance(node, Text))


class NotebookWriter:
    def __init__(
        self,
        nodes: list[Node],
        page: str,
        home: Home,
        words: Words,
        images: dict[str, bytes],
        solutions: bool,
    ) -> None:
        self.nodes, self.page, self.home, self.words = nodes, page, home, words
        self.images, self.solutions = images, solutions
        self.steps = {id(s.node): s for s in read_lab(nodes) if isinstance(s, Given | Exercise)}
        self.definitions = find_definitions(_prose(nodes))
        self._in_notebook_part = False

    def write(self, title: str, lab: Lab, program: Program) -> bytes:
        words, folder = self.words, f"{PurePosixPath(self.page).stem}-files"
        archive = base64.b64encode(self._archive(lab, program)).decode()
        unpack = fill(WEB / "unpack.py.jinja", archive=archive, folder=repr(folder), words=words)
        introduction = [
            words(
                "This notebook needs Python 3.11 or later with {packages}.",
                packages=", ".join(requirements(program)),
            ),
            words(
                "Run every cell in turn, the folded ones too. Each exercise starts afresh, so "
                "write its whole answer between the cell that starts it and the one that checks it."
            ),
        ]
        pieces: list[str | _Cell] = [f"# {title}", " ".join(introduction)]
        cells: list[_Cell] = []
        for piece in [
            *pieces,
            _Cell("code", unpack, {"jupyter": _FOLDED}),
            *self._cells(self.nodes),
        ]:
            if isinstance(piece, _Cell):
                cells.append(piece)
            elif cells and cells[-1].kind == "markdown" and not cells[-1].metadata:
                cells[-1] = replace(cells[-1], source=f"{cells[-1].source}\n\n{piece}")
            else:
                cells.append(_Cell("markdown", piece))
        metadata = {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
            "course_lab": {"course": self.home.course, "page": self.home.page},
        }
        listed = [self._as_json(cell, number) for number, cell in enumerate(cells)]
        book = {"cells": listed, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
        return json.dumps(book, indent=1).encode()

    def markdown(self, nodes: Iterable[Node]) -> str:
        return "\n\n".join(p if isinstance(p, str) else p.source for p in self._cells(nodes))

    def _archive(self, lab: Lab, program: Program) -> bytes:
        """The notebook's zip: its modules and data, and its checks with their messages."""
        steps, proved = self.steps.values(), {cell.id: cell for cell in lab.cells}
        exercises = [step for step in steps if isinstance(step, Exercise)]
        cells = [
            proved.get(step.id) or Cell(step.id, notebook_only=True)
            for step in steps
            if isinstance(step, Exercise) or step.place != Place.BUILD
        ]
        checks = {
            "lab": replace(lab, cells=cells),
            "explanations": {each.id: self.markdown(each.explanation) for each in exercises},
            "messages": {e.id: [self.markdown(m.message) for m in e.mistakes] for e in exercises},
        }
        files = notebook_files(program) | {_CHECKS: msgspec.json.encode(checks)}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for path in sorted(files):
                # A bare ZipInfo has a fixed date, so that two builds give the same bytes.
                archive.writestr(zipfile.ZipInfo(path), files[path], zipfile.ZIP_DEFLATED)
        return content.getvalue()

    def _cells(self, nodes: Iterable[Node]) -> Iterator[str | _Cell]:
        for node in nodes:
            if isinstance(node, Text):
                if text := node.source.strip("\n"):
                    yield _HEADING_ATTRIBUTES.sub(r"\1", text)
            elif isinstance(node, Code):
                yield from self._block(node)
            else:
                yield from self._div(node)

    def _block(self, node: Code) -> Iterator[str | _Cell]:
        if isinstance(given := self.steps.get(id(node)), Given):
            if given.place != Place.BUILD:
                yield self._given(given)
        elif node.engine not in (None, "python") or node.info.startswith("{="):
            yield "*" + self.words("This part shows only on the lab's web page.") + "*"
        else:
            fence = node.closing.text.strip()
            yield f"{fence}{''.join(re.findall(r'[a-z]+', node.info)[:1])}\n{node.source}\n{fence}"

    def _given(self, given: Given) -> _Cell:
        # Cells for the notebook alone that follow each other share their variables.
        goes_on = self._in_notebook_part and given.place == Place.NOTEBOOK
        self._in_notebook_part = given.place == Place.NOTEBOOK
        start = "" if goes_on else f"start_cell({given.id!r})\n"
        return _Cell("code", start + given.snippet.code, {"tags": _MAY_FAIL})

    def _div(self, div: Div) -> Iterator[str | _Cell]:
        classes, values = div.attributes.classes, div.attributes.values
        elsewhere = "content-visible" in classes and values != {"when-format": "html"}
        if isinstance(exercise := self.steps.get(id(div)), Exercise):
            yield from self._exercise(exercise)
        elif role_of(div) == "question":
            yield from self._question(div)
        elif role_of(div) == "solution":
            if self.solutions:
                yield _folded(self.words("Solution"), self.markdown(div.children))
        elif not elsewhere and _NOT_FOR_NOTEBOOKS.isdisjoint(classes):
            if "title" in values:
                yield f"**{values['title']}**"
            yield from self._cells(div.children)

    def _exercise(self, exercise: Exercise) -> Iterator[str | _Cell]:
        self._in_notebook_part = False
        yield f"### {heading(exercise, self.words)}{self._points(exercise.points)}"
        yield from self._cells(exercise.before)
        code = exercise.solution if self.solutions else exercise.starter
        yield _Cell("code", f"start_cell({exercise.id!r})")
        yield _Cell("code", code.code, {"saved_as": f"exercise-{exercise.id}", "tags": _MAY_FAIL})
        yield _Cell("code", f"check_exercise({exercise.id!r}, globals())")
        yield from self._cells(exercise.after)
        for number, hint in enumerate(exercise.hints, 1):
            yield _folded(self.words("Hint {number}", number=number), self.markdown(hint.children))
        yield from self._div(exercise.solution_node)

    def _question(self, div: Div) -> Iterator[str | _Cell]:
        question, words = read_question(div), self.words
        name = f"question-{question.name}"
        yield f"**{words('Question')}**{self._points(question.points)}"
        yield self.markdown(question.prompt)
        if question.kind is Kind.SEVERAL:
            yield f"*{words('Choose all that apply.')}*"
        choices = [] if question.kind is Kind.NUMBER else question.labelled()
        yield from (f"**{letter}.** {choice.text}" for letter, choice in choices)
        # The comment names the cell where an editor has dropped its metadata.
        metadata: dict[str, object] = {"saved_as": name, "choices": [c.value for _, c in choices]}
        yield _Cell("markdown", f"<!-- {name} -->\n**{words('My answer:')}** ", metadata)
        if question.has_key:
            key = self.markdown([*question.key(words), *question.explanation])
            yield _folded(words("Answer"), key)

    def _points(self, points: float) -> str:
        return f" ({worth(points, self.words)})" if self.home.graded else ""

    def _as_json(self, cell: _Cell, number: int) -> dict[str, object]:
        metadata = {"given": True} if "saved_as" not in cell.metadata else {}
        fields = {
            "cell_type": cell.kind,
            "id": f"cell-{number}",
            "metadata": metadata | cell.metadata,
        }
        if cell.kind == "code":
            return {**fields, "source": cell.source, "execution_count": None, "outputs": []}
        attachments: dict[str, dict[str, str]] = {}

        def settle(link: Link) -> str | None:
            """Away from the site, its images must come along and its links lead nowhere."""
            if not (address := local_address(self.page, link.target)):
                return replace(link, attributes="").markdown(link.target)
            if not (link.image and (content := self.images.get(address.path))):
                return link.label
            suffix = posixpath.splitext(address.path)[1].lower()
            name = f"image-{len(attachments)}{suffix}"
            attachments[name] = {
                f"image/{_IMAGE_TYPES[suffix]}": base64.b64encode(content).decode()
            }
            return f"![{link.label}](attachment:{name})"

        source = replace_links(cell.source, settle, self.definitions)
        return {**fields, "source": source, **({"attachments": attachments} if attachments else {})}


def _folded(summary: str, markdown: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{markdown}\n\n</details>"
