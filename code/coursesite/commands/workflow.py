"""The build job of the GitHub workflow. `.github/plan.py` has said what it is to do."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

import msgspec

from coursesite.assembly.folder import replace_folder
from coursesite.assembly.revisions import is_feed
from coursesite.build import Request, begin, build
from coursesite.cache import digest, write_whole
from coursesite.commands.checking import check
from coursesite.commands.outgoing import is_needed_later, succeeding
from coursesite.errors import CourseError
from coursesite.reading.dates import has_come, moment, monday_of
from coursesite.reading.old_dates import about_old_solutions, old_solutions
from coursesite.visibility.audience import Edition
from coursesite.visibility.material import hidden_material

# The workflow keeps this folder from one run to the next, once the site is on line.
MEMORY = ".course/deployment"
UPLOAD = ".course/pages"


class _Record(msgspec.Struct):
    tried: tuple[str, bool]
    """The commit that plan.py last took up, and whether the repository was public."""
    passed: str = ""
    due: float | None = None
    site: str = ""
    """A digest of what is on line."""
    accepted: list[str] = msgspec.field(default_factory=list)
    """Old dates of solutions that the instructor has said are right."""


def run_job(request: Request, commit: str, *, checked: bool, old_dates: bool) -> None:
    """Leaves the site in UPLOAD and the next record in MEMORY, and says whether to deploy."""
    record_file, earlier = (request.root / MEMORY / name for name in ("record.json", "site"))
    if not record_file.is_file():
        raise CourseError("The record of this run has expired. Run the workflow from its start.")
    record = msgspec.json.decode(record_file.read_bytes(), type=_Record)
    is_public = record.tried[1]
    edition, _ = begin(request)
    _refuse_public_secrets(edition, is_public=is_public)
    if checked:
        record.accepted = _accepted_old_dates(edition, record.accepted, accept=old_dates)
        # If this is an old job that is run again, the timer will go back to the newest commit.
        record.tried = (commit, is_public)
        request.say(f"No findings in {check(request)} pages and decks")

    edition, context, files = build(request)
    if not record.site:
        _fetch_feeds(edition.course.settings.url, files, earlier)
    files = succeeding(files, earlier, context.cache)
    replace_folder(files, context.cache, request.root / UPLOAD, request.root)
    shutil.rmtree(earlier, ignore_errors=True)
    context.cache.export({p: blob for p, blob in files.items() if is_needed_later(p)}, earlier)

    # By hand, a run deploys in any case: something else may have replaced the site.
    changed = digest(files) != record.site or os.environ["GITHUB_EVENT_NAME"] == "workflow_dispatch"
    due = next_change(edition, daily=bool(context.daily))
    record.passed, record.site = commit, digest(files)
    record.due = due.timestamp() if due else None
    write_whole(record_file, msgspec.json.encode(record))
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"changed={json.dumps(changed)}\n")
    request.say("The site has changed" if changed else "The site on line is current")


def next_change(edition: Edition, *, daily: bool) -> datetime | None:
    """When the same sources may first give another site. `daily` code reads the date or the web."""
    coming = (when for when in _moments(edition, daily) if not has_come(when, edition.now))
    return min(coming, key=datetime.timestamp, default=None)


def _moments(edition: Edition, daily: bool) -> Iterator[datetime]:
    schedule = edition.course.schedule
    for meeting in schedule.meetings:
        yield from filter(None, (meeting.release, meeting.solutions))
    for monday in set(map(monday_of, schedule.days)):  # The mark of the week comes and goes.
        yield moment(monday, schedule.zone)
        yield moment(monday + timedelta(weeks=1), schedule.zone)
    fronts = [edition.course.settings.quarto, *(page.front for page in edition.pages)]
    if daily or any(front.get("date") in ("today", "now") for front in fronts):
        for zone in (schedule.zone, UTC):  # Code reads the runner's clock.
            yield moment(edition.now.astimezone(zone).date() + timedelta(days=1), zone)


def _refuse_public_secrets(edition: Edition, *, is_public: bool) -> None:
    if not is_public or edition.course.settings.public_sources:
        return
    if found := hidden_material(edition):
        more = [f"and {len(found) - 10} more"] if len(found) > 10 else []
        raise CourseError(
            "This repository is public, so anyone can read what the site hides:\n  "
            + "\n  ".join(found[:10] + more)
            + "\nNothing was published. Make the repository private, or accept this with "
            "'sources: public' under 'course:' in _quarto.yml."
        )


def _accepted_old_dates(edition: Edition, accepted: list[str], *, accept: bool) -> list[str]:
    schedule = edition.course.schedule
    old = [str(meeting.solutions) for meeting in old_solutions(schedule, edition.now)]
    if not accept and not set(old) <= set(accepted):
        raise CourseError(
            f"{about_old_solutions(schedule, edition.now)}\nNothing was published. If they are "
            "right, run this workflow by hand from the Actions tab, and tick the box for old dates."
        )
    return old


def _fetch_feeds(url: str, files: dict[str, str], earlier: Path) -> None:
    """With no record, the site itself says how often each event was revised, if there is one."""
    for path in filter(is_feed, files if url else ()):
        with suppress(OSError, HTTPException), urlopen(url + quote(path), timeout=20) as response:
            write_whole(earlier / path, response.read())
