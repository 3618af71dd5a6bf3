"""A build: read, decide what is visible, run, render, assemble, replace the folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from threading import Event
from uuid import uuid4

from filelock import FileLock, Timeout

from coursesite.assembly.extras import search_index, site_wide
from coursesite.assembly.folder import recover, replace_folder
from coursesite.assembly.revisions import with_revisions
from coursesite.cache import Cache
from coursesite.context import Context, Runtime
from coursesite.errors import CourseError, Location, Problems
from coursesite.execution.journal import time_stamp
from coursesite.execution.pre_render import run_pre_render
from coursesite.execution.products import Products, undone
from coursesite.fingerprints import of_packages
from coursesite.preparation import prepare
from coursesite.reading.course import list_files, read_course
from coursesite.reading.dates import moment, parse_date
from coursesite.reading.old_dates import about_old_solutions
from coursesite.reading.pages import Page
from coursesite.reading.settings import read_settings
from coursesite.rendering.renderer import Renderer
from coursesite.visibility.audience import Edition

MAX_ATTEMPTS = 4


@dataclass(frozen=True)
class Request:
    root: Path
    runtime: Runtime | None = None
    as_of: str | None = None
    staff: bool = False
    say: Callable[[str], None] = print
    stop: Event = field(default_factory=Event)
    session: str = field(default_factory=lambda: uuid4().hex)

    @cached_property
    def folder(self) -> Path:
        return self.root / ("_staff" if self.staff else read_settings(self.root).output_dir)


def begin(request: Request) -> tuple[Edition, Context]:
    course = read_course(request.root)
    zone, now = course.schedule.zone, datetime.now(UTC)
    if request.as_of:
        now = moment(parse_date(request.as_of, zone, None), zone)
    context = Context(
        request.root,
        Cache(request.root / ".course/cache"),
        of_packages(),
        request.runtime or course.settings.runtime,
        course.settings.time_limit,
        request.say,
        request.stop,
        course.settings.words,
        request.session,
    )
    return Edition(course, now, request.staff, follows_clock=not request.as_of), context


def make_site(edition: Edition, context: Context, only: list[str] | None = None) -> dict[str, str]:
    """Path in the site -> digest in the cache. `only` limits it to some of the built pages."""
    shows_the_hidden = edition.staff or not edition.follows_clock
    with undone(context) if shows_the_hidden else nullcontext():
        return _make_site(edition, context, only)


def _make_site(edition: Edition, context: Context, only: list[str] | None) -> dict[str, str]:
    def wanted(page: Page) -> bool:
        return only is None or any(path in only for path in page.outputs.values())

    problems = Problems()
    prepared = prepare(edition, list(filter(wanted, edition.pages)), context, problems)
    renderer = Renderer(edition, prepared.configuration, prepared.sources, context)
    jobs = [job for each in prepared.documents for job in renderer.jobs(each, prepared.documents)]
    records = renderer.records(
        [job for job in jobs if only is None or job.output in only], problems
    )
    problems.stop_if_any()
    files = {path: blob for record in records for path, blob in record.files.items()}
    files |= prepared.files
    entries = [entry for record in records for entry in record.data]
    files["search.json"] = context.cache.put(search_index(entries))
    return site_wide(edition, files, context.cache) | files


@contextmanager
def exclusive(request: Request) -> Iterator[None]:
    """One build of a course at a time. The lock goes with the process, however that ends."""
    (request.root / ".course").mkdir(exist_ok=True)
    (request.root / ".course/.gitignore").write_text("*\n")
    lock = FileLock(request.root / ".course/build.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        request.say("Waiting for another build of this course to end")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def build(request: Request) -> tuple[Edition, Context, dict[str, str]]:
    with exclusive(request):
        recover(request.folder, request.root)
        run_pre_render(request.root, request.say, request.stop)
        edition, context, files = _make_current_site(request)
        for notice in notices(edition):
            request.say(f"note    {notice}")
        for line in edition.notices():
            request.say(line)
        files = with_revisions(files, request.folder, context.cache)
        if replace_folder(files, context.cache, request.folder, request.root):
            context.cache.forget_unused()
    return edition, context, files


def notices(edition: Edition) -> list[str]:
    """What the instructor should hear once a build."""
    old = about_old_solutions(edition.course.schedule, edition.now)
    return [*edition.course.notices, *filter(None, [old])]


def _make_current_site(request: Request) -> tuple[Edition, Context, dict[str, str]]:
    """Goes on until nothing that matters was saved while it worked."""
    earlier = None
    for _ in range(MAX_ATTEMPTS):
        stamps = _time_stamps(request.root)
        edition, context = begin(request)
        files = make_site(edition, context)
        saved = {path for path, _ in stamps ^ _time_stamps(request.root)}
        if saved:
            saved -= set(Products(context).names)
        if not saved or files == earlier:
            return edition, context, files
        earlier = files
    raise CourseError("It keeps changing during the build.", Location(min(saved)))


def _time_stamps(root: Path) -> set[tuple[str, int]]:
    return {(path, time_stamp(root / path)) for path in list_files(root)}
