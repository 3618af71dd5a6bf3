"""Which of the instructor's files, other than pages, are solutions."""

import re
from functools import cache, partial
from pathlib import Path

from coursesite.errors import CourseError
from coursesite.reading.notebook import is_handed_in
from coursesite.reading.pages import Page
from coursesite.reading.paths import is_private
from coursesite.reading.source import read_lines, split_front_matter
from coursesite.visibility.audience import Edition
from coursesite.visibility.cutting import Access, cut_page
from coursesite.visibility.names import named_like_solution

_CODE = (".py", ".r", ".jl", ".sql", ".sh")
_MARKED_CODE = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS)|# ?SOLUTION\b")


class Files:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._holds_hidden = cache(partial(holds_hidden, edition.course.root))

    def is_download(self, path: str) -> bool:
        """Whether a file in a page's format is published as it is when a page refers to it."""
        course = self._edition.course
        suffixes = (".ipynb", ".rmd", *((".md", ".qmd") if course.settings.as_quarto else ()))
        return (
            path.lower().endswith(suffixes)
            and path not in self._edition.by_path
            and path not in course.fragments
            and not re.search(r"(^|/)\.|(^|/)_[^/]*$", path)
            and (course.root / path).is_file()
        )

    def withheld(self, path: str, page: Page | None) -> str:
        """Why a file that `page` refers to, or the settings do, is not published; else empty."""
        edition = self._edition
        if edition.staff:
            return ""
        released = bool(page and edition.shows_solutions(page))
        if named_like_solution(path) and not (released or (page and page.public)):
            return (
                "named like solutions. Rename it, or refer to it from a page that has "
                "'public: true' or whose solutions are out."
            )
        if what := self._holds_hidden(path, released):
            return f"it holds {what}, and a download can't be cut. Make it a page."
        return ""


def holds_hidden(root: Path, path: str, solutions: bool = False) -> str:
    """What a file holds that students may not see, comments apart; else empty."""
    if path.lower().endswith(_CODE):
        marker = _MARKED_CODE.search((root / path).read_bytes())
        return marker[0].decode() if marker and not (solutions and b"SOLUTION" in marker[0]) else ""
    if is_handed_in(root, path):
        return "a student's work"
    if not is_private(path):
        return ""
    try:
        front, lines = split_front_matter(read_lines(root, path))
        if front and "draft" in (keys := front.mapping()) and keys["draft"].flag():
            return "'draft: true'"
        cuts = cut_page(lines, path, Access(solutions), warn=lambda _message: None)[1]
    except CourseError as error:
        return f"what we can't read ({error})"
    return next((cut.what for cut in cuts if cut.what != "a comment"), "")
