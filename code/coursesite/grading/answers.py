"""Takes a student's answers out of her notebook. Its outputs and its checks are never read."""

import re
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import Any

import msgspec

from coursesite.grading.assignment import Assignment
from coursesite.grading.submissions import File, Submission
from coursesite.labs.syntax import Exercise
from coursesite.language import Words
from labkit.names import names_bound, names_read, nodes_of

MAX_MEGABYTES = 100
MAX_CHARACTERS = 50_000
_CALL = re.compile(r"""\s*(start_cell|check_exercise)\(["']([^"']+)["']""")
_ANSWER = re.compile(r"<!-- (question-\S+) -->\s*(?:\*\*.*?\*\*)?")


@dataclass(frozen=True)
class Answer:
    parts: list[str]
    """The cells of an exercise's code, or a question's text."""
    choices: list[str] | None = None
    """The choices that her letters stand for, if her notebook says."""


@dataclass(frozen=True)
class Work:
    answers: dict[str, Answer] = field(default_factory=dict)
    """By the item's id."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Cell:
    cell_type: str
    source: str | list[str] = ""
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(self.source).replace("\r\n", "\n")


@dataclass(frozen=True)
class _Notebook:
    cells: list[_Cell]
    metadata: dict[str, Any] = field(default_factory=dict)


class _Unusable(Exception):
    pass


def read_work(submission: Submission, assignment: Assignment, words: Words) -> Work:
    """From the latest file that is this assignment's notebook."""
    answers: dict[str, Answer] = {}
    problems = [words("It was handed in late.")] if submission.late else []
    for file in submission.files:
        try:
            found = _answers_in(_read(file, words), assignment, words)
            if answers:
                raise _Unusable(words("A later file was marked in its place."))
            answers = found
        except _Unusable as error:
            problems.append(f"{file.path.name}: {error}")
    absent = [item.column for item in assignment.items if item.id not in answers]
    if answers and absent:
        problems.append(words("The notebook has no cell for: {names}.", names=", ".join(absent)))
    return Work(answers, problems)


def _read(file: File, words: Words) -> _Notebook:
    try:
        with file.open() as stream:
            content = stream.read(MAX_MEGABYTES * 10**6 + 1)
        if len(content) > MAX_MEGABYTES * 10**6:
            raise _Unusable(words("It is larger than {size} MB.", size=MAX_MEGABYTES))
        return msgspec.json.decode(content.decode("utf-8-sig"), type=_Notebook)
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise _Unusable(words("It is damaged, or is not a Jupyter notebook.")) from None


def _answers_in(notebook: _Notebook, assignment: Assignment, words: Words) -> dict[str, Answer]:
    about = notebook.metadata.get("course_lab")
    page = str(about.get("page")) if isinstance(about, dict) else ""
    found = _questions(notebook.cells) | _exercises(notebook.cells, assignment)
    answers = {item.id: found[item.id] for item in assignment.items if item.id in found}
    if not answers or page in assignment.other_labs:
        raise _Unusable(words("It is not the notebook of this assignment."))
    return answers


def _exercises(cells: list[_Cell], assignment: Assignment) -> dict[str, Answer]:
    """An answer is the code between the cell that starts it and the one that checks it.

    Should those be gone, the metadata of her own cell still name it.
    """
    names = {item.task.id for item in assignment.items if isinstance(item.task, Exercise)}
    given = [cell.code for cell in assignment.lab.cells]
    known = names_bound(*given) | {name for cell in assignment.lab.cells for name in cell.forms}
    answers: dict[str, list[str]] = {}
    loose: list[str] = []
    current = None
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        code, call = _as_python(cell.text), _CALL.match(cell.text)
        named = str(cell.metadata.get("saved_as", "")).removeprefix("exercise-")
        if call and named not in names:
            if call[1] == "check_exercise" and call[2] not in answers and loose:
                answers[call[2]] = [loose.pop()]
            current = call[2] if call[1] == "start_cell" and call[2] in names else None
            code = code.partition("\n")[2] if call[1] == "start_cell" else ""
        elif named in names:
            current = named
        elif code.strip() in given or cell.metadata.get("given"):
            current = None
        if code.strip() or named in names:
            needed = _needed(loose, code, known) if current else []
            (answers.setdefault(current, []) if current else loose).extend([*needed, code])
    return {f"exercise-{name}": Answer(parts) for name, parts in answers.items()}


def _needed(loose: list[str], code: str, known: set[str]) -> list[str]:
    """Cells that she added further up, and whose names her answer uses."""
    missing = names_read(code) - names_bound(code) - known
    needed: list[str] = []
    for earlier in reversed(loose):
        if missing & names_bound(earlier):
            needed.insert(0, earlier)
            missing = (missing | names_read(earlier)) - names_bound(earlier) - known
    return needed


def _as_python(code: str) -> str:
    """Without Jupyter's own commands, such as `%%time` and `!pip install`."""
    if "from labkit.notebook import" in code:  # Of the cell that unpacks, only this matters.
        return "import base64, io, os, pathlib, sys, zipfile"
    if len(code) > MAX_CHARACTERS:
        return f"raise ValueError('A cell may have {MAX_CHARACTERS} characters at most.')"
    return code if nodes_of(code) else re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", code)


def _questions(cells: list[_Cell]) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    # Only then can the cells that she added below an answer be told from ours.
    has_metadata = any(cell.metadata.get("given") for cell in cells)
    current = None
    for cell in cells:
        text, metadata = cell.text[:MAX_CHARACTERS], cell.metadata
        label = _ANSWER.search(text)
        name = label[1] if label else str(metadata.get("saved_as", ""))
        if name.startswith("question-"):
            choices = metadata.get("choices")
            values = list(map(str, choices)) if isinstance(choices, list) else None
            current = answers[name] = Answer([text[label.end() if label else 0 :].strip()], values)
        elif (
            current and has_metadata and cell.cell_type == "markdown" and not metadata.get("given")
        ):
            current.parts.append(text.strip())
        else:
            current = None
    return answers
