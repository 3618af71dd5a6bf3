"""A build: read, decide what is visible, run, render, assemble, replace the folder."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from threading import Event
from uuid import uuid4

from filelock import FileLock, Timeout

from coursesite.assembly.extras import site_wide
from coursesite.assembly.folder import recover, replace_folder
from coursesite.assembly.revisions import with_revisions
from coursesite.assembly.search import INDEX, search_index
from coursesite.cache import Cache, Record, digest
from coursesite.context import Context, Runtime
from coursesite.errors import CourseError, Location, Problems
from coursesite.execution.journal import time_stamp
from coursesite.execution.pre_render import run_pre_render
from coursesite.execution.products import Products, undone
from coursesite.fingerprints import of_packages
from coursesite.preparation import Prepared, prepare
from coursesite.reading.course import list_files, read_course
from coursesite.reading.dates import moment, parse_date
from coursesite.reading.old_dates import about_old_solutions
from coursesite.reading.pages import Page
from coursesite.reading.settings import read_settings
from coursesite.reading.words import untranslated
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
    problems = Problems()
    with leaving_nothing_hidden(edition, context):
        prepared = prepare(edition, pages_for(only, edition), context, problems)
        return render_site(prepared, edition, context, problems, only)


def pages_for(outputs: list[str] | None, edition: Edition) -> list[Page]:
    """The pages that these built files are made from."""
    pages = [p for p in edition.pages if set(outputs or ()) & set(p.outputs.values())]
    needs_all = outputs is None or any("listing" in page.front for page in pages)
    return edition.pages if needs_all else pages


def leaving_nothing_hidden(edition: Edition, context: Context) -> AbstractContextManager[None]:
    """What hidden code writes must not be there for a later build to publish."""
    shows_the_hidden = edition.shows_notes or not edition.follows_clock
    return undone(context) if shows_the_hidden else nullcontext()


def render_site(
    prepared: Prepared,
    edition: Edition,
    context: Context,
    problems: Problems,
    only: list[str] | None = None,
) -> dict[str, str]:
    renderer = Renderer(edition, prepared.configuration, prepared.sources, context)
    jobs = [job for each in prepared.documents for job in renderer.jobs(each, prepared.documents)]
    records = renderer.records(
        [job for job in jobs if only is None or job.output in only], problems
    )
    problems.stop_if_any()
    files = {path: blob for record in records for path, blob in record.files.items()}
    files |= prepared.files
    if only is None:
        files[INDEX] = search_index(edition, files, context.cache)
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
        edition, context, files = current_site(request)
        files = with_revisions(files, request.folder, context.cache)
        context.cache.save(_site_key(request), Record(None, files))
        if replace_folder(files, context.cache, request.folder, request.root):
            context.cache.forget_unused()
    return edition, context, files


def restore_last_site(request: Request, folder: Path) -> None:
    """Makes a folder hold the last site that was built, if the cache still has it."""
    cache = Cache(request.root / ".course/cache")
    if record := cache.load(_site_key(request)):
        replace_folder(record.files, cache, folder, request.root)


def _site_key(request: Request) -> str:
    return digest("last site", request.staff)


def current_site(request: Request) -> tuple[Edition, Context, dict[str, str]]:
    """All of a build but its folder. The caller holds `exclusive`."""
    run_pre_render(request.root, request.say, request.stop)
    edition, context, files = _make_current_site(request)
    for line in notices(edition):
        request.say(line)
    return edition, context, files


def notices(edition: Edition) -> list[str]:
    """What the instructor should hear once a build."""
    old = about_old_solutions(edition.course.schedule, edition.now)
    english = untranslated(edition.course.settings.words)
    notes = [*edition.course.notices, *filter(None, [old, english])]
    return [*(f"note    {note}" for note in notes), *edition.notices()]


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
