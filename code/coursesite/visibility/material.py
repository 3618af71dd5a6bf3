"""Finds what a course's sources hold that its students may not see."""

from dataclasses import replace

from coursesite.errors import CourseError
from coursesite.reading.course import list_files
from coursesite.reading.inline import masked
from coursesite.reading.pages import Page
from coursesite.reading.source import with_includes
from coursesite.visibility.audience import Edition
from coursesite.visibility.files import holds_hidden
from coursesite.visibility.names import named_like_solution
from coursesite.visibility.reader import cut_for


def hidden_material(edition: Edition) -> list[str]:
    """A line for each file that holds any, with the place and what is there. Nothing runs."""
    edition = replace(edition, staff=False, presenter=False)
    course = edition.course
    found = [line for page in course.pages if (line := _in_page(page, edition))]
    released = [page for page in edition.pages if page.public or edition.shows_solutions(page)]
    open_text = "\n".join(line.text for page in released for line in page.lines)
    for path in sorted({*list_files(course.root)} - {*edition.by_path, *course.fragments}):
        if path.rpartition("/")[2] in open_text:
            continue
        if named_like_solution(path):
            found.append(f"{path}: named like solutions")
        elif path.lower().endswith((".qmd", ".ipynb")):
            found += [f"{path}: {what}"] if (what := holds_hidden(course.root, path)) else []
    return found


def _in_page(page: Page, edition: Edition) -> str:
    if reason := edition.withheld(page):
        return f"{page.path}: {reason}"
    if page.graded and not edition.shows_solutions(page):
        return f"{page.path}: the keys of an assignment"
    root = edition.course.root
    try:
        cuts = cut_for(page, edition, lambda _message: None)[1]
    except CourseError as error:
        return str(error)
    if cuts:
        return f"{cuts[0].where}: {cuts[0].what}"
    if "data-notes" in str(page.front):
        return f"{page.path}: data-notes"
    lines = with_includes(root, page.path, page.lines)
    prose = masked("\n".join(line.text for line in lines)).split("\n")
    comments = (line for line, text in zip(lines, prose, strict=False) if "<!--" in text)
    return next((f"{line.where}: a comment" for line in comments), "")
