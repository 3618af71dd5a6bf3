"""`course grade`: marks the notebooks that students handed in, on this machine."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from queue import LifoQueue

from rich.progress import MofNCompleteColumn, Progress

from coursesite.build import Request, begin
from coursesite.cache import digest
from coursesite.context import Context
from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.fingerprints import of_tool
from coursesite.grading import privacy
from coursesite.grading.answers import read_work
from coursesite.grading.assignment import Assignment, read_assignment
from coursesite.grading.gradebook import GRADES, Gradebook, Row, read_gradebook, write_gradebook
from coursesite.grading.marking import Marker
from coursesite.grading.reports import CLASS_PAGE, write_reports
from coursesite.grading.sandbox import Sandbox, laid_out
from coursesite.grading.submissions import Submission, opened
from coursesite.reading.pages import Page
from coursesite.tools.processes import WORKERS, side_by_side
from coursesite.visibility.audience import Edition
from labkit.words import TABLE


def grade(request: Request, lab: Path, source: Path, out: Path, seconds: float) -> None:
    """`seconds` is how long one exercise of one student may run."""
    edition, context = begin(request)
    page, source, folder = _page(lab, edition), source.resolve(), out.resolve()
    privacy.refuse_for_marks(folder, edition.course)
    if source == folder:
        raise CourseError("The marks need another folder than that of the submissions.")
    if not page.graded:
        context.say(f"warning {page.path} is not 'graded: true', so its answers are on the site")

    with opened(source, folder, Path(page.path).stem) as submissions:
        if not submissions:
            raise CourseError(f"There are no submissions in {source}.")
        privacy.protect_submissions(source, edition.course)
        assignment = read_assignment(page, edition, context)
        book = read_gradebook(folder, assignment)
        _mark(submissions, book, assignment, seconds, context)
    privacy.keep_private(folder)
    write_gradebook(book, folder, assignment)
    write_reports(book, folder, assignment, context.words)
    for line in _summary(book, assignment, out):
        context.say(line)


def _page(lab: Path, edition: Edition) -> Page:
    root = edition.course.root
    for page in edition.course.pages:
        if (root / page.path).resolve() in (lab.resolve(), (root / lab).resolve()):
            if not page.is_lab:
                raise CourseError("This page is not a lab.", Location(page.path))
            return page
    labs = [page.path for page in edition.course.pages if page.is_lab]
    raise CourseError(f"The course has no lab '{lab}'.{did_you_mean(lab.as_posix(), labs)}")


def _mark(
    submissions: list[Submission],
    book: Gradebook,
    assignment: Assignment,
    seconds: float,
    context: Context,
) -> None:
    TABLE.update(context.words.table)
    names = Counter(each.student.name for each in submissions)
    rows = [book.row_of(each.student, names[each.student.name] > 1) for each in submissions]
    version = digest(assignment, seconds, of_tool())
    sandboxes: LifoQueue[Sandbox] = LifoQueue()

    def mark(pair: tuple[Submission, Row]) -> None:
        submission, row = pair
        work, before = read_work(submission, assignment, context.words), row.results
        key = digest(work.answers, version)
        if key != row.key or any(result.is_reported for result in row.results.values()):
            sandbox = sandboxes.get()
            try:
                row.results, row.key = Marker(assignment, sandbox, context.words).mark(work), key
            finally:
                sandboxes.put(sandbox)
        row.problems = list(work.problems)
        for item in assignment.items:
            result = row.results[item.id]
            if result.is_reported:
                row.problems.append(f"{item.column}: {result.said}")
            if item.column in row.entered and before.get(item.id, result).answer != result.answer:
                told = context.words("The answer has changed since a person marked it.")
                row.problems.append(f"{item.column}: {told}")
        progress.advance(bar)

    with ExitStack() as stack:
        folder = stack.enter_context(laid_out(assignment, context))
        for _ in range(WORKERS):
            sandbox = Sandbox(assignment, folder, seconds, context.stop)
            sandboxes.put(stack.enter_context(closing(sandbox)))
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        progress = stack.enter_context(Progress(*columns))
        bar = progress.add_task("Marking", total=len(rows))
        side_by_side(mark, zip(submissions, rows, strict=True), context.stop)


def _summary(book: Gradebook, assignment: Assignment, out: Path) -> Iterator[str]:
    rows = sorted(book.rows.items())
    for name, row in rows:
        yield from (f"warning {name}: {problem}" for problem in row.problems)
    yield f"Marks for {len(rows)} students are in {out / GRADES}. See also {out / CLASS_PAGE}."
    if waiting := sum(row.points(item) is None for _, row in rows for item in assignment.items):
        yield (
            f"Answers that a person has yet to mark: {waiting}. Fill the empty cells of "
            f"{GRADES}, and run this again before you import the totals."
        )
