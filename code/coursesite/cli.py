"""The `course` command. Each subcommand imports only what it needs, so that all start fast."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from coursesite.build import Request
from coursesite.build import build as build_site
from coursesite.context import Runtime
from coursesite.errors import CourseError, explained
from coursesite.reading.dates import spoken
from coursesite.reading.settings import find_root

app = typer.Typer(
    help="Build, preview, check and publish a course website.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

RuntimeOption = Annotated[
    Runtime | None, typer.Option(case_sensitive=False, help="What widgets run on.")
]
AsOf = Annotated[
    str | None, typer.Option(metavar="DATE", help="Show what students will see at this time.")
]
Staff = Annotated[bool, typer.Option("--staff", help="Show everything, marked, in _staff/.")]
OldDates = Annotated[
    bool,
    typer.Option("--old-dates", help="Publish solutions whose dates are from an earlier term."),
]


def say(line: str) -> None:
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


@contextmanager
def _reporting() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # Children have no terminal of their own, so we must live to end them.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        yield
    except (CourseError, OSError) as error:
        typer.secho(explained(error), fg="red", err=True)
        raise typer.Exit(1) from None


def _request(
    runtime: Runtime | None = None, as_of: str | None = None, staff: bool = False
) -> Request:
    return Request(find_root(Path.cwd()), runtime, as_of, staff, say)


@app.command()
def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    example: Annotated[
        bool, typer.Option("--example", help="The whole causal-inference course.")
    ] = False,
) -> None:
    """Write a small working course. No file is ever overwritten."""
    from coursesite.commands.new import new_course

    with _reporting():
        new_course(folder, example=example)
    say(f"Wrote a course to {folder}. Go there and run: course preview")


@app.command()
def init() -> None:
    """Take in the Quarto project, or the pages and notebooks, of this folder. No page changes."""
    from coursesite.commands.init import init_course

    with _reporting():
        init_course(Path.cwd(), say)


@app.command()
def build(runtime: RuntimeOption = None, as_of: AsOf = None, staff: Staff = False) -> None:
    """Build the student site into _site/."""
    started = time.monotonic()
    with _reporting():
        request = _request(runtime, as_of, staff)
        edition, _, _ = build_site(request)
    hidden = len(edition.course.pages) - len(edition.pages)
    say(
        f"{request.folder.name}/ is current: {len(edition.pages)} pages"
        + (f", {hidden} hidden" if hidden else "")
        + (f", as of {spoken(edition.now)}" if as_of else "")
        + f" ({time.monotonic() - started:.1f} s)"
    )


@app.command()
def preview(
    runtime: RuntimeOption = None,
    as_of: AsOf = None,
    staff: Staff = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 4200,
    browser: Annotated[bool, typer.Option(help="Open the site in a browser.")] = True,
) -> None:
    """Serve the site on this machine, and rebuild it as you edit."""
    from coursesite.preview import preview

    with _reporting():
        preview(_request(runtime, as_of, staff), port, browser and sys.stdout.isatty())


@app.command()
def present(
    runtime: RuntimeOption = None,
    as_of: AsOf = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 4300,
    browser: Annotated[bool, typer.Option(help="Open the site in a browser.")] = True,
) -> None:
    """Serve the students' decks on this machine, with your notes in the speaker view."""
    from coursesite.commands.present import present

    with _reporting():
        present(_request(runtime, as_of), port, browser and sys.stdout.isatty())


@app.command()
def check(runtime: RuntimeOption = None, as_of: AsOf = None, staff: Staff = False) -> None:
    """Build, then look for broken links, failing widgets, full slides and barriers to access."""
    from coursesite.commands.checking import check

    with _reporting():
        say(f"No findings in {check(_request(runtime, as_of, staff))} pages and decks")


@app.command()
def publish(
    repo: Annotated[str | None, typer.Option(help="A git remote or address; else origin.")] = None,
    branch: Annotated[str, typer.Option(help="The branch that Pages serves.")] = "gh-pages",
    runtime: RuntimeOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the changes.")] = False,
    old_dates: OldDates = False,
) -> None:
    """Build the student site as of now, and push it to a Pages branch."""
    from coursesite.commands.publish import publish

    with _reporting():
        publish(_request(runtime), repo, branch, dry_run, old_dates)


@app.command()
def grade(
    lab: Annotated[Path, typer.Argument(metavar="LAB", help="Such as labs/NAME.qmd.")],
    submissions: Annotated[Path, typer.Argument(help="A folder, or a zip from Canvas or Moodle.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the marks and feedback go.")],
    seconds: Annotated[float, typer.Option(min=0.1, help="The time that an answer may take.")] = 30,
) -> None:
    """Mark an assignment. Marks that you enter in DIR/grades.csv are kept."""
    from coursesite.grading import grade

    with _reporting():
        grade(_request(), lab, submissions, out, seconds)


@app.command()
def shift(
    to: Annotated[str, typer.Option(metavar="DATE", help="Any day in the new first week.")],
) -> None:
    """Move the schedule by whole weeks, for a new term."""
    from coursesite.commands.shift import shift

    with _reporting():
        say("\n".join(shift(find_root(Path.cwd()), to)))


@app.command()
def words() -> None:
    """List the site's own texts in a file, to translate or reword."""
    from coursesite.commands.words import write_words

    with _reporting():
        say(write_words(find_root(Path.cwd())))


@app.command(hidden=True)
def workflow(task: Literal["check", "build"], commit: str, old_dates: OldDates = False) -> None:
    """Called by the GitHub workflow."""
    from coursesite.commands.workflow import run_job

    with _reporting():
        run_job(_request(), commit, checked=task == "check", old_dates=old_dates)


@app.command(hidden=True)
def hook(when: Literal["before", "after"]) -> None:
    """Called by Quarto, from _quarto.yml."""
    from coursesite import hooks

    with _reporting():
        if when == "before":
            hooks.before(_request())
        else:
            hooks.after(_request(), Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]))
