"""A feedback page for each student, and one page about the class."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from coursesite.cache import digest, write_whole
from coursesite.grading.assignment import Assignment, Item
from coursesite.grading.gradebook import Gradebook, Row, shown
from coursesite.grading.marking import Result
from coursesite.labs.page import heading
from coursesite.labs.syntax import Exercise
from coursesite.language import Words
from coursesite.reading.markdown import to_markdown
from coursesite.tools.templates import fill

CLASS_PAGE = "class.html"
_HERE = Path(__file__).parent
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["image", "link"])


@dataclass(frozen=True)
class Marked:
    """One student's answer to one item."""

    name: str
    item: Item
    result: Result
    points: float | None
    by_person: bool


def write_reports(book: Gradebook, folder: Path, assignment: Assignment, words: Words) -> None:
    def title(item: Item) -> str:
        task = item.task
        return heading(task, words) if isinstance(task, Exercise) else to_markdown(task.prompt)

    items, rows = assignment.items, dict(sorted(book.rows.items()))
    shared = {"assignment": assignment, "words": words, "title": title, "shown": shown}
    shared |= {"markdown": lambda text: Markup(_MARKDOWN.render(text)), "with_code": _with_code}
    marked = {name: [_marked(name, row, item) for item in items] for name, row in rows.items()}
    files = _file_names(list(rows))
    for name, row in rows.items():
        page = fill(_HERE / "feedback.html", name=name, row=row, marked=marked[name], **shared)
        write_whole(folder / files[name], page.encode())
    by_item = {item.id: [each[n] for each in marked.values()] for n, item in enumerate(items)}
    shared |= {"files": files, "by_item": by_item, "common": _common}
    write_whole(folder / CLASS_PAGE, fill(_HERE / "class.html", rows=rows, **shared).encode())


def _marked(name: str, row: Row, item: Item) -> Marked:
    result = row.results.get(item.id, Result(None))
    return Marked(name, item, result, row.points(item), item.column in row.entered)


def _common(answers: list[Marked]) -> list[list[Marked]]:
    """The wrong answers, grouped by what went wrong. The largest group is first."""
    groups: dict[tuple[str, ...], list[Marked]] = {}
    for each in answers:
        result = each.result
        if result.said or result.advice:
            causes = [line for line in result.said.split("\n") if re.match(r"[\w.]+Error\b", line)]
            chosen = "" if isinstance(each.item.task, Exercise) else result.answer
            cause = causes[0] if causes else result.said.partition("\n")[0]
            groups.setdefault((result.advice, cause, chosen), []).append(each)
    return sorted(groups.values(), key=len, reverse=True)


def _with_code(text: str) -> Markup:
    parts = [escape(part) for part in text.split("`")]
    parts[1::2] = [Markup("<code>{}</code>").format(part) for part in parts[1::2]]
    return Markup("").join(parts)


def _file_names(names: list[str]) -> dict[str, str]:
    """Names that any disk can hold, and tell apart."""
    plain = {name: re.sub(r"[^\w ()'-]", "_", name)[:60].strip() for name in names}
    counts = Counter(stem.casefold() for stem in plain.values())
    return {
        name: f"feedback/{stem}.html"
        if stem == name and counts[stem.casefold()] == 1
        else f"feedback/{stem}-{digest(name)[:6]}.html"
        for name, stem in plain.items()
    }
