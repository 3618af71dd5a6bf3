"""What goes wrong around a build ends in a plain message, or is made good."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from coursesite import build
from coursesite.assembly.folder import replace_folder
from coursesite.errors import CourseError, explained
from coursesite.preview.session import Session
from coursesite.tools.processes import started
from support import make_course, prepared, write


@pytest.mark.unit
def test_a_full_disk_is_named_even_if_the_error_has_no_path():
    assert "/a/b is full" in explained(OSError(errno.ENOSPC, "No space", "/a/b"))
    named = explained(OSError(errno.ENOSPC, "No space")).split()[4]
    assert Path(named).is_dir()


@pytest.mark.unit
def test_a_site_that_is_held_open_stays_whole(tmp_path, context, monkeypatch):
    write(tmp_path, {"_site/a.html": "old"})

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "rename", refuse)
    with pytest.raises(CourseError, match="while a file in it is open"):
        replace_folder(
            {"a.html": context.cache.put(b"new")}, context.cache, tmp_path / "_site", tmp_path
        )
    assert (tmp_path / "_site/a.html").read_text() == "old"


@pytest.mark.unit
def test_a_file_saved_during_a_build_is_in_the_site(tmp_path, monkeypatch):
    def make_site(edition, context):
        text = (tmp_path / "index.qmd").read_text()
        if text == "old":
            time.sleep(0.02)
            (tmp_path / "index.qmd").write_text("new")
        return {"index.html": text}

    monkeypatch.setattr(build, "make_site", make_site)
    make_course(tmp_path, {"index.qmd": "old"})
    assert build.current_site(build.Request(tmp_path))[2] == {"index.html": "new"}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It signals a group of processes")
@pytest.mark.parametrize("seconds", [0, 0.2, 1.5])
def test_an_interrupt_as_kernels_start_leaves_no_traceback_or_process(tmp_path, seconds):
    page = "```{python}\nimport time\ntime.sleep(100)\n```"
    make_course(tmp_path, {f"{name}.qmd": page for name in "abc"})
    command = [sys.executable, "-m", "coursesite", "build"]
    with started(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        assert child.stdout.readline().startswith(b"run ")
        time.sleep(seconds)
        others = psutil.Process(child.pid).children(recursive=True)
        os.killpg(child.pid, signal.SIGINT)
        assert child.wait(60) == 130
        assert b"Traceback" not in child.stdout.read()
        alive = psutil.wait_procs(others, timeout=10)[1]
        assert all(other.status() == psutil.STATUS_ZOMBIE for other in alive)


@pytest.mark.parametrize("stage", ["preview.session.begin", "preparation.read_draft"])
def test_an_unexpected_error_shows_in_the_preview(tmp_path, monkeypatch, stage):
    monkeypatch.setattr(f"coursesite.{stage}", lambda *_: 1 / 0)
    make_course(tmp_path, {".course/.keep": ""})
    said = []
    session = Session(build.Request(tmp_path, say=said.append), wake=lambda: None)
    session.follow(set())
    deadline = time.monotonic() + 60
    while not said and time.monotonic() < deadline:
        time.sleep(0.01)
    assert b"ZeroDivisionError" in session.board.read("__state/index.html")
    session.close()


@pytest.mark.slow
def test_a_lab_comes_after_the_page_that_writes_its_data(tmp_path):
    doubles = "open('clean.txt', 'w').write(str(2 * int(open('raw.txt').read())))"
    lab = "```{python}\n#| data: clean.txt\nv = int(open('clean.txt').read())\n```"
    lab += "\n\nIt is `{python} v`."
    make_course(tmp_path, {"z.qmd": f"```{{python}}\n{doubles}\n```", "labs/a.qmd": lab})
    for raw in (10, 11):
        write(tmp_path, {"raw.txt": str(raw)})
        assert f"It is {2 * raw}" in prepared(tmp_path)[0]["labs/a.qmd"].text
