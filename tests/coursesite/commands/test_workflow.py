"""Plays the workflow's jobs as GitHub would, with a stand-in for the build and for the cache."""

import json
import os
import runpy
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import yaml
from icalendar import Calendar

from coursesite.assembly.calendar import calendars
from coursesite.build import Request, begin
from coursesite.commands import workflow
from coursesite.errors import CourseError
from support import ROOT, SETTINGS, files_of, make_course, write

pytestmark = pytest.mark.unit
STARTER = ROOT / "code/coursesite/starter/dot-github"
SCHEDULE = """\
timezone: UTC
meetings:
  - {date: 2027-02-10, title: A, pages: later.qmd, release: 2027-02-09 09:00}
  - {date: 2027-02-11, title: B, pages: sheet.qmd, solutions: 2027-02-12}
"""


class GitHub:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        self.commits, self.cache, self.site = {}, {}, {}
        self.now, self.private = datetime(2027, 2, 8, 12, tzinfo=UTC), True
        monkeypatch.setattr(workflow, "begin", self.begin)
        monkeypatch.setattr(workflow, "build", self.build)
        monkeypatch.setattr(workflow, "check", self.check)

    def begin(self, request):
        edition, context = begin(request)
        return replace(edition, now=self.now), context

    def build(self, request):
        edition, context = self.begin(request)
        files = {page.output(): (context.root / page.path).read_bytes() for page in edition.pages}
        for path in context.root.glob("*.wasm"):
            files[f"runtime/{path.stem}-{'0' * 12}.wasm"] = b"Python"
        blobs = {path: context.cache.put(content) for path, content in files.items()}
        return edition, context, blobs | calendars(edition, context.cache)

    def check(self, request):
        if "broken" in (request.root / "index.qmd").read_text():
            raise CourseError("A finding")
        return 1

    def push(self, files, event="push", **options):
        pages = {"schedule.yml": SCHEDULE, "later.qmd": "Later", "sheet.qmd": "Sheet"}
        self.commits[f"c{len(self.commits)}"] = pages | files
        return self.run(event, **options) if event else None

    def at(self, when):
        self.now = datetime.fromisoformat(when).replace(tzinfo=UTC)
        return self.run("schedule")

    def run(self, event, old_dates=False):
        """Gives the jobs that ran."""
        root, output = self.folder / "runner", self.folder / "output"
        shutil.rmtree(root, ignore_errors=True)
        write(root, {"event.json": json.dumps({"repository": {"private": self.private}})})
        write(root / workflow.MEMORY, self.cache)
        output.write_text("")
        variables = {
            "EVENT_NAME": event,
            "EVENT_PATH": str(root / "event.json"),
            "SHA": list(self.commits)[-1],
            "REF": "refs/pull/1/merge" if event == "pull_request" else "refs/heads/main",
            "OUTPUT": str(output),
        }
        with self.monkeypatch.context() as patch:
            patch.setattr(
                os, "environ", os.environ | {f"GITHUB_{k}": v for k, v in variables.items()}
            )
            patch.chdir(root)
            patch.setattr(time, "time", self.now.timestamp)
            runpy.run_path(str(STARTER / "plan.py"), run_name="__main__")
            return self.after_plan(root, output, old_dates)

    def after_plan(self, root, output, old_dates):
        plan = dict(line.split("=") for line in output.read_text().splitlines())
        if not plan["task"]:
            return ["plan"]
        if plan["publish"]:
            self.cache = files_of(root / workflow.MEMORY)
        make_course(root, self.commits[plan["commit"]])
        checked = plan["task"] == "check"
        workflow.run_job(Request(root), plan["commit"], checked=checked, old_dates=old_dates)
        if plan["publish"]:
            self.cache = files_of(root / workflow.MEMORY)
            if "changed=true" in output.read_text():
                self.site = files_of(root / workflow.UPLOAD)
                return ["plan", plan["task"], "deploy"]
        return ["plan", plan["task"]]


@pytest.fixture
def github(tmp_path, monkeypatch):
    return GitHub(tmp_path, monkeypatch)


def test_the_timer_publishes_only_the_last_commit_that_passed(github):
    assert github.push({"index.qmd": "Good"}) == ["plan", "check", "deploy"]
    with pytest.raises(CourseError, match="A finding"):
        github.push({"index.qmd": "broken"})
    assert github.at("2027-02-09 08:07") == ["plan"]
    assert "later.html" not in github.site
    assert github.at("2027-02-09 09:07") == ["plan", "build", "deploy"]
    assert (github.site["index.html"], github.site["later.html"]) == (b"Good", b"Later")
    assert github.at("2027-02-09 10:07") == ["plan"]


def test_a_course_that_never_passed_is_tried_once(github):
    github.push({"index.qmd": "broken"}, event=None)
    with pytest.raises(CourseError, match="A finding"):
        github.at("2027-02-09 09:07")
    assert github.at("2027-02-09 10:07") == ["plan"]
    assert github.site == {}


def test_an_unchanged_site_is_not_deployed_again(github):
    github.push({})
    assert github.push({"notes.txt": "Not on the site"}) == ["plan", "check"]
    assert github.run("workflow_dispatch") == ["plan", "check", "deploy"]


def test_a_pull_request_is_checked_and_not_deployed(github):
    assert github.push({}, "pull_request") == ["plan", "check"]
    assert (github.site, github.cache) == ({}, {})


def test_a_page_that_shows_todays_date_is_built_daily(github):
    github.push({"index.qmd": "---\ndate: today\n---"})
    assert github.at("2027-02-08 23:07") == ["plan"]
    assert github.at("2027-02-09 00:07")[:2] == ["plan", "build"]


def test_a_public_repository_with_hidden_material_stops(github):
    github.push({})
    github.private = False
    with pytest.raises(CourseError, match=r"(?s)is public.*later\.qmd.*sources: public"):
        github.at("2027-02-08 13:07")
    assert "deploy" in github.push({"_quarto.yml": SETTINGS + "  sources: public\n", "a.qmd": ""})
    github.now = datetime(2027, 2, 13, tzinfo=UTC)
    assert "deploy" in github.push({})


def test_last_years_dates_stop_it_until_they_are_accepted(github):
    github.now = datetime(2028, 2, 1, tzinfo=UTC)
    with pytest.raises(CourseError, match=r"schedule.yml:4: The solutions of 'B' .* course shift"):
        github.push({})
    assert "deploy" in github.run("workflow_dispatch", old_dates=True)
    assert "deploy" in github.push({"index.qmd": "Mended"})


def test_the_end_of_term_does_not_stop_the_timer(github):
    github.push({"index.qmd": "---\ndate: today\n---"})
    assert github.at("2027-06-01 00:07")[:2] == ["plan", "build"]


def test_the_python_of_the_site_before_stays_and_its_pages_go(github):
    def pythons():
        return sorted(path.partition("-")[0] for path in github.site if path.endswith(".wasm"))

    github.push({"1.wasm": "", "regretted.qmd": ""})
    github.push({"2.wasm": ""})
    assert "regretted.html" not in github.site
    assert github.push({"2.wasm": ""}) == ["plan", "check"]
    github.push({"2.wasm": "", "index.qmd": "Edited"})
    assert pythons() == ["runtime/1", "runtime/2"]
    github.push({"3.wasm": ""})
    assert pythons() == ["runtime/2", "runtime/3"]


def test_revisions_outlast_the_record(github, tmp_path, serve, monkeypatch):
    def move_to(day):
        github.push({"schedule.yml": SCHEDULE.replace("2027-02-11", day)})
        return [event.sequence for event in Calendar.from_ical(github.site["schedule.ics"]).events]

    assert move_to("2027-02-11") == [0, 0]
    assert move_to("2027-02-12") == [0, 1]
    address = serve(write(tmp_path / "on line", github.site))
    monkeypatch.setenv("COURSE_URL", address)
    github.cache = {}
    assert move_to("2027-02-13")[1] == 2


def test_both_workflows_have_the_same_steps_after_the_build():
    own, starters = (
        yaml.safe_load((folder / "workflows/site.yml").read_bytes())
        for folder in (ROOT / ".github", STARTER)
    )
    for job in ("deploy", "record"):
        assert own["jobs"][job] == starters["jobs"][job]
    commands = [step.get("run") for step in own["jobs"]["test"]["steps"]]
    assert commands[-2:] == ["python run.py test", "python run.py test --slow"]
