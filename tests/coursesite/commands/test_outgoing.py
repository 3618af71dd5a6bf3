"""What `course publish` takes over from the branch, with a stand-in for the build."""

import pytest
from icalendar import Calendar

from coursesite.assembly.calendar import calendars
from coursesite.build import Request, begin
from coursesite.commands import publish as command
from coursesite.errors import CourseError
from support import git, make_course

pytestmark = pytest.mark.unit


@pytest.fixture
def publish(tmp_path, monkeypatch):
    git(tmp_path, "init", "--bare", "public.git")

    def run(meeting, paths, old_dates=False):
        def current_site(request):
            edition, context = begin(request)
            files = {path: context.cache.put(path.encode()) for path in ("index.html", *paths)}
            return edition, context, files | calendars(edition, context.cache)

        said = []
        monkeypatch.setattr(command, "current_site", current_site)
        schedule = f"timezone: UTC\nmeetings: [{{title: A, {meeting}}}]"
        root = make_course(tmp_path / "course", {"schedule.yml": schedule})
        command.publish(Request(root, say=said.append), "../public.git", "site", False, old_dates)
        names = git(tmp_path / "public.git", "ls-tree", "-r", "--name-only", "site").split()
        feed = Calendar.from_ical(git(tmp_path / "public.git", "show", "site:schedule.ics"))
        return said[-1], set(names), feed.events[0].sequence

    return run


def test_events_are_revised_and_only_the_runtime_is_carried_over(publish):
    old, new = (f"runtime/python-{digit * 12}.pack" for digit in "12")
    stems = ("programs/lab", "runtime/program")
    regretted = ["runtime/notes.pack", *(f"{stem}-{'3' * 12}.pack" for stem in stems)]
    publish("date: 2090-01-01", [old, *regretted])
    for expected in ("Published", "already current"):
        said, names, sequence = publish("date: 2090-01-02", [new])
        assert expected in said
        assert sequence == 1
        assert {name for name in names if name.endswith(".pack")} == {old, new}


def test_last_years_solutions_need_a_word_from_the_instructor(publish, tmp_path):
    meeting = "date: 2020-01-01, solutions: 2020-01-08"
    with pytest.raises(CourseError, match=r"(?s)schedule.yml:2: .* earlier term.*--old-dates"):
        publish(meeting, [])
    assert git(tmp_path / "public.git", "branch") == ""
    assert "Published" in publish(meeting, [], old_dates=True)[0]
