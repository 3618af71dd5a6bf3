"""grades.csv, in which a person's marks outlast a new run, and the files for Canvas and Moodle."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from coursesite.cache import write_whole
from coursesite.errors import CourseError, Location
from coursesite.grading.assignment import Assignment, Item
from coursesite.grading.marking import Result
from coursesite.grading.submissions import Student
from coursesite.labs.attributes import as_number
from coursesite.reading.text import read_text

GRADES, STATE = "grades.csv", ".marks.json"


@dataclass
class Row:
    student: Student
    key: str = ""
    """A digest of her answers and of the assignment, when they were marked."""
    results: dict[str, Result] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    entered: dict[str, float] = field(default_factory=dict)
    """A person's marks, by column."""
    written: dict[str, float | None] = field(default_factory=dict)
    """What the last run put in the file."""
    other: dict[str, str] = field(default_factory=dict)
    """The columns that a person added."""

    def points(self, item: Item) -> float | None:
        result = self.results.get(item.id)
        return self.entered.get(item.column, result.points if result else None)

    def total(self, items: list[Item]) -> float:
        return self.entered.get("total", sum(self.points(item) or 0 for item in items))


@dataclass
class Gradebook:
    page: str
    rows: dict[str, Row] = field(default_factory=dict)
    """By the name in the file."""

    def row_of(self, student: Student, namesakes: bool) -> Row:
        """Two students of one name are told apart by their numbers."""
        for row in self.rows.values():
            if row.student == student:
                return row
        name, number = student.name, student.canvas or student.moodle
        known = self.rows.get(name)
        if number and (namesakes or (known and known.student != Student(name))):
            name = f"{name} ({number})"
        row = self.rows.setdefault(name, Row(student))
        row.student = student if number else row.student
        return row


def read_gradebook(folder: Path, assignment: Assignment) -> Gradebook:
    try:
        book = msgspec.json.decode((folder / STATE).read_bytes(), type=Gradebook)
    except (FileNotFoundError, msgspec.DecodeError):
        book = Gradebook(assignment.page)
    if book.page in assignment.other_labs:
        raise CourseError(f"{folder} has the marks of {book.page}. Choose another folder.")
    if (folder / GRADES).exists():
        _take_entries(book, folder / GRADES, [item.column for item in assignment.items])
    return book


def _take_entries(book: Gradebook, file: Path, columns: list[str]) -> None:
    """A cell that differs from what the last run wrote is a person's. An empty one is not."""
    text = read_text(Path(), str(file))
    # Where the decimal sign is a comma, spreadsheets put semicolons between cells.
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter, restval="")
    if "student" not in (reader.fieldnames or ()):
        raise CourseError("The first row needs the column 'student'.", Location(str(file), 1))
    names = {shown: name for name in book.rows for shown in (name.lstrip("0"), name, as_text(name))}
    seen: set[str] = set()
    for cells in reader:
        where = Location(str(file), reader.line_num)
        if not (typed := cells.pop("student")):
            continue
        name = typed if typed in book.rows else names.get(typed, typed)
        if name in seen:
            raise CourseError(f"'{name}' has two rows. Keep one.", where)
        seen.add(name)
        row = book.rows.setdefault(name, Row(Student(name)))
        marks = {c: _mark(cells[c], c, where) for c in [*columns, "total"] if c in cells}
        # She may have added the row up herself.
        if (marks.get("total") or 0) == round(sum(marks.get(c) or 0 for c in columns), 6):
            marks["total"] = None
        for column, mark in marks.items():
            if mark is None:
                row.entered.pop(column, None)
            elif column in row.entered or mark != row.written.get(column):
                row.entered[column] = mark
        row.other = {c: v for c, v in cells.items() if c and c not in marks}


def _mark(typed: str, column: str, where: Location) -> float | None:
    if (mark := as_number(typed.replace(",", "."))) is None and typed.strip():
        cause = f"The mark for '{column}' is '{typed}'. Write a number, or leave it empty."
        raise CourseError(cause, where)
    return mark


def write_gradebook(book: Gradebook, folder: Path, assignment: Assignment) -> None:
    items, rows = assignment.items, sorted(book.rows.items())
    others = list(dict.fromkeys(column for _, row in rows for column in row.other))
    table = [["student", *(item.column for item in items), "total", *others]]
    for name, row in rows:
        marks = {item.column: row.points(item) for item in items} | {"total": row.total(items)}
        row.written = {c: None if mark is None else round(mark, 6) for c, mark in marks.items()}
        extra = (row.other.get(column, "") for column in others)
        table.append([as_text(name), *map(shown, marks.values()), *extra])
    _write_csv(folder / GRADES, table)
    write_whole(folder / STATE, msgspec.json.encode(Gradebook(assignment.page, book.rows)))

    # Canvas finds a student by her number or else by her name, and Moodle only by her number.
    canvas = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", as_text(assignment.title)],
        ["Points Possible", "", "", "", "", shown(assignment.points)],
    ]
    moodle = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
    for name, row in rows:
        student, total = row.student, shown(row.total(items))
        number = student.canvas if student.canvas.isdigit() else ""
        canvas.append([as_text(name), number, "", "", "", total])
        moodle.append(
            [student.moodle and f"Participant {student.moodle}", as_text(name), total, "-"]
        )
    _write_csv(folder / "canvas.csv", canvas)
    _write_csv(folder / "moodle.csv", moodle)


def shown(mark: float | None) -> str:
    return "" if mark is None else f"{round(mark, 6):.12g}"


def as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts with one of these signs."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


def _write_csv(file: Path, rows: Iterable[Iterable[str]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_whole(file, text.getvalue().encode())
