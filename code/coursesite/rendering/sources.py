"""Which of the instructor's own files a page needs, and which may be published."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from coursesite.cache import digest_file
from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.reading.course import list_files
from coursesite.reading.inline import find_expressions
from coursesite.reading.layers import FILE_NAME
from coursesite.reading.links import find_links
from coursesite.reading.markdown import Code, Line, Text, parse, walk
from coursesite.reading.pages import Page
from coursesite.reading.paths import is_private, local_address, resolve
from coursesite.reading.source import read_lines, with_includes
from coursesite.reading.text import read_text
from coursesite.rendering import reach
from coursesite.rendering.document import Document
from coursesite.rendering.mentions import Mentions, candidates, in_strings, linked_from
from coursesite.visibility.audience import Edition
from coursesite.visibility.files import Files

_FOR_EVERY_PAGE = re.compile(r"_extensions/.*|_(variables|brand|language)[^/]*\.ya?ml")


class Sources:
    def __init__(self, edition: Edition, configuration: dict[str, Any]) -> None:
        self.root = edition.course.root
        self._edition, self._course, self._files = edition, edition.course, Files(edition)
        # Listed afresh, since the pages' code may have written some.
        everything = list_files(self.root)
        self.usable = {path for path in everything if not is_private(path)}
        """What Quarto may be given."""
        if self._course.settings.as_quarto:  # It may have a schedule.yml of its own, for a listing.
            self.usable |= {"schedule.yml", "schedule.yaml"} & set(everything)
            self.usable.discard(self._course.schedule.file)
        self._publishable = self.usable | set(filter(self._files.is_download, everything))
        self._modules = {path for path in self.usable if path.endswith(".py")}
        self._mentions = Mentions(self.root, self._publishable.__contains__)
        self._candidates = cache(candidates)
        self._digest = cache(lambda path: digest_file(self.root / path))
        self._settings_text = json.dumps(configuration, ensure_ascii=False)
        always = self._mentions.closure(filter(_FOR_EVERY_PAGE.fullmatch, self.usable))
        # Sass imports by partial names, which can't be followed.
        self.style_sheets = {p for p in self.usable if p.endswith(".scss") and p[:5] != "code/"}
        self.shared = always | self._open(self._settings_text, None) | self.style_sheets

    def needed_by(self, page: str, text: str) -> dict[str, str | None]:
        """Path -> digest. Quarto sees no other file, so it can use nothing that goes stale."""
        named = self._open(text, self._edition.by_path[page])
        return self.digests((self.shared | named) & self.usable)

    def digests(self, paths: set[str]) -> dict[str, str | None]:
        return {path: self._digest(path) for path in sorted(paths)}

    def check_images(self, page: str, lines: Iterable[Line], say: Callable[[str], None]) -> None:
        prose = Text(tuple(lines))
        for link in find_links(prose.source):
            is_plain = link.image and not re.search(r"\{\{<|`", link.target)
            address = local_address(page, link.target) if is_plain else None
            if address and address.path not in self.usable:
                hint = did_you_mean(address.path, self.usable)
                cause, where = f"There is no image '{address.path}'.{hint}", prose.place(link.start)
                if not self._course.settings.as_quarto:
                    raise CourseError(cause, where)
                say(f"warning {where}: {cause}")

    def published(
        self,
        documents: list[Document],
        used: Collection[str],
        say: Callable[[str], None],
        left_behind: Mapping[str, str],
    ) -> set[str]:
        """The files that go into the site without Quarto: resources, and sources to download.

        `used` are those that the code of these documents read or wrote. `left_behind` are those
        that a page once wrote and none writes now, each with that page.
        """
        chosen: set[str] = set()
        withheld: dict[str, str] = {}
        resources: set[str] = set()
        for document in (None, *documents):
            page = document.page if document else None
            text = document.text if document else self._settings_text
            names = self._candidates(text, page.path if page else "")
            named = self._mentions.closure(names & self._publishable)
            listed = self._resources(page)
            reasons = {path: self._files.withheld(path, page) for path in named | listed}
            withheld |= {path: reason for path, reason in reasons.items() if reason}
            resources |= {path for path in listed if not reasons[path]}
            chosen |= self._linked_downloads(document) if named - self.usable else set()
        if resources and not self._edition.staff:
            only_hidden = self._only_hidden(resources.difference(used), documents, left_behind)
            if len(documents) == len(self._edition.pages):  # Else a missing page may use them.
                withheld |= dict.fromkeys(only_hidden, "only hidden content uses it")
            resources -= only_hidden
        for path in sorted(withheld.keys() - chosen - resources):
            say(f"hide    {path}: {withheld[path]}")
        return chosen | resources

    def _open(self, text: str, page: Page | None) -> set[str]:
        """The files that a text leads to, but not to or through one that is withheld."""
        named = self._candidates(text, page.path if page else "") & self._publishable
        return self._mentions.closure(named, lambda path: not self._files.withheld(path, page))

    def _linked_downloads(self, document: Document | None) -> set[str]:
        """A source's name in prose or in an example does not publish it. A link does."""
        if document is None:
            return self._open(self._settings_text, None) - self.usable
        linked = linked_from(document.text, document.page.path)
        linked |= candidates(json.dumps(document.front, ensure_ascii=False), document.page.path)
        return (self._open(document.text, document.page) & linked) - self.usable

    def _resources(self, page: Page | None) -> set[str]:
        """What the `resources` of a page, or of the project, match."""
        owner = page.path if page else FILE_NAME
        settings = page.front if page else self._course.settings.quarto["project"]
        formats = settings.get("format", {}).values() if page else ()
        given = [level.get("resources") or [] for level in (settings, *formats)]
        patterns = [item for each in given for item in (each if isinstance(each, list) else [each])]
        if not all(isinstance(pattern, str) for pattern in patterns):
            line = read_text(self.root, owner).partition("resources")[0].count("\n") + 1
            cause = "'resources' takes names of files or patterns, as in [data/*.csv]."
            raise CourseError(cause, Location(owner, line))
        chosen: set[str] = set()
        for pattern in patterns:
            glob = resolve(owner, pattern.removeprefix("!")).replace("**/", "*")
            matches = {
                path
                for path in self._publishable
                if fnmatchcase(path, glob) or path.startswith(f"{glob}/")
                if path == glob or not path.lower().endswith((".md", ".qmd"))
            }
            chosen = chosen - matches if pattern.startswith("!") else chosen | matches
        return chosen

    def _only_hidden(
        self, files: set[str], documents: list[Document], left_behind: Mapping[str, str]
    ) -> set[str]:
        """Those that a hidden page or passage may use, and no visible one is known to."""
        visible = {document.page.path: document.lines for document in documents}
        suspects = {path for path, writer in left_behind.items() if writer not in visible}
        for page in self._course.pages:
            whole, shown = self._whole(page), visible.get(page.path, [])
            suspects |= self._named(page, whole) | self._course.includes[page.path]
            if page.path not in visible:
                suspects |= self._mentions.in_text(json.dumps(page.front), page.path)
            if (code := list(_code(whole))) != (shown_code := list(_code(shown))):
                suspects |= self._reached(code, shown_code, files)
                suspects |= {path for path, writer in left_behind.items() if writer == page.path}
        suspects &= files - self.shared
        for document in documents if suspects else ():
            suspects -= self._named(document.page, document.lines)
            suspects -= self._open(json.dumps(document.front), document.page)
            if not suspects.isdisjoint(self._modules):
                suspects -= reach.imported(_code(document.lines), self.root, self._modules)
        return suspects

    def _reached(self, code: list[str], shown: list[str], files: set[str]) -> set[str]:
        """What a page's hidden code may import, and the files that it or those modules spell."""
        modules = reach.imported(code, self.root, self._modules)
        patterns = Counter(reach.patterns_in(code)) - Counter(reach.patterns_in(shown))
        patterns.update(reach.patterns_in(reach.module_text(self.root, m) for m in sorted(modules)))
        return modules | reach.matching(patterns, files)

    def _named(self, page: Page, lines: list[Line]) -> set[str]:
        """By Markdown, from the page's folder, or by code, from the root, or by an include."""
        text = "\n".join(line.text for line in lines)
        names = candidates(text, page.path) | in_strings(text, "")
        names |= {line.where.path for line in lines}
        return self._mentions.closure(names & self._publishable)

    def _whole(self, page: Page) -> list[Line]:
        """With its includes, even if a page that is not built has one wrong."""
        try:
            return with_includes(self.root, page.path, page.lines)
        except CourseError:
            paths = sorted(self._course.includes[page.path])
            return page.lines + [line for path in paths for line in read_lines(self.root, path)]


def _code(lines: list[Line]) -> Iterator[str]:
    """The code of every block and inline expression, also where comments or fences are wrong."""
    plain = [Line(line.text.replace("<!--", ""), line.where) for line in lines]
    unnested = (line for line in plain if not line.text.lstrip().startswith(":::"))
    for node in walk(parse(unnested, lambda *_fault: None)):
        if isinstance(node, Code):
            yield node.source
        elif isinstance(node, Text):
            yield from (expression for expression, _ in find_expressions(node.source))
