"""Which of the instructor's own files a page needs, and which may be published."""

import json
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from coursesite.cache import digest_file
from coursesite.errors import CourseError, did_you_mean
from coursesite.reading.course import list_files
from coursesite.reading.links import find_links
from coursesite.reading.markdown import Line, Text
from coursesite.reading.pages import folder_settings
from coursesite.reading.paths import is_private, local_address, resolve
from coursesite.rendering.mentions import Mentions, candidates
from coursesite.visibility.audience import Edition

_FOR_EVERY_PAGE = re.compile(r"_extensions/.*|_(variables|brand|language)[^/]*\.ya?ml")


class Sources:
    def __init__(self, edition: Edition, configuration: dict[str, Any]) -> None:
        self.root = edition.course.root
        self._course = edition.course
        # Listed afresh, since the pages' code may have written some.
        self._all = list_files(self.root)
        never = {*edition.by_path, *edition.course.fragments}
        # A notebook that is no page is a download like any other.
        self.usable = {
            path
            for path in self._all
            if path not in never and (path.lower().endswith(".ipynb") or not is_private(path))
        }
        self._mentions = Mentions(self.root, self.usable.__contains__)
        self._digests: dict[str, str | None] = {}
        always = filter(_FOR_EVERY_PAGE.fullmatch, self.usable)
        named = self._mentions.in_text(json.dumps(configuration, ensure_ascii=False), "")
        # Sass imports by partial names, which can't be followed.
        self.style_sheets = {p for p in self.usable if p.endswith(".scss") and p[:5] != "code/"}
        self.shared = self._mentions.closure(always) | named | self.style_sheets

    def needed_by(self, page: str, text: str) -> dict[str, str | None]:
        """Path -> digest. Quarto sees no other file, so it can use nothing that goes stale."""
        named = self._mentions.in_text(text, page)
        defaults = self._mentions.closure(folder_settings(self.root, page))
        return self.digests(self.shared | named | defaults)

    def digests(self, paths: set[str]) -> dict[str, str | None]:
        for path in paths - self._digests.keys():
            self._digests[path] = digest_file(self.root / path)
        return {path: self._digests[path] for path in paths}

    def check_images(self, page: str, lines: Iterable[Line]) -> None:
        prose = Text(tuple(lines))
        for link in find_links(prose.source):
            address = local_address(page, link.target) if link.image else None
            if address and address.path not in self.usable:
                hint = did_you_mean(address.path, self.usable)
                cause = f"There is no image '{address.path}'.{hint}"
                raise CourseError(cause, prose.place(link.start))

    def declared(self, patterns: Any, folder: str, visible_text: dict[str, str]) -> set[str]:
        """The files that `resources` publishes, but none that only hidden passages name."""
        chosen: set[str] = set()
        for pattern in map(str, [patterns] if isinstance(patterns, str) else patterns or ()):
            glob = resolve(f"{folder}/", pattern.removeprefix("!")).replace("**/", "*")
            matches = {p for p in self.usable if fnmatchcase(p, glob) or p.startswith(f"{glob}/")}
            chosen = chosen - matches if pattern.startswith("!") else chosen | matches
        if not (suspects := chosen & self._named_anywhere):
            return chosen
        for page, text in visible_text.items():
            suspects -= self._named(page, text)
        return chosen - suspects

    def _named(self, page: str, text: str) -> set[str]:
        """By Markdown, from the page's folder, or by code, from the root."""
        names = {*candidates(text, page), *candidates(text, "")}
        return self._mentions.closure(names & self.usable)

    @cached_property
    def _named_anywhere(self) -> set[str]:
        found: set[str] = set()
        for page in self._course.pages:
            included = (self.root / path for path in self._course.includes[page.path])
            texts = [file.read_text(encoding="utf-8", errors="replace") for file in included]
            texts += [json.dumps(page.front, ensure_ascii=False), *(x.text for x in page.lines)]
            found |= self._named(page.path, "\n".join(texts))
        return found
