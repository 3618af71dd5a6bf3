"""No child outlives its deadline, a cancellation or its parent."""

import sys
import time
from threading import Event, Timer

import psutil
import pytest

from coursesite.errors import Stopped
from coursesite.tools.processes import TimedOut, run

pytestmark = pytest.mark.unit

STARTS_A_SLEEPER = """
import pathlib, subprocess, sys, time
sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
pathlib.Path("pid").write_text(str(sleeper.pid))
time.sleep(float(sys.argv[1]))
"""


def has_ended(pid):
    for _ in range(100):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_input_output_and_exit_code():
    code = "import sys; print(input().upper(), end=''); sys.stderr.write('!'); sys.exit(3)"
    finished = run([sys.executable, "-c", code], given=b"abc\n")
    assert (finished.code, finished.output, finished.log) == (3, b"ABC", "ABC!")


def test_a_deadline_kills_the_whole_tree(tmp_path):
    with pytest.raises(TimedOut):
        run([sys.executable, "-c", STARTS_A_SLEEPER, "120"], folder=tmp_path, seconds=2)
    assert has_ended(int((tmp_path / "pid").read_text()))


def test_a_cancellation_kills_the_whole_tree(tmp_path):
    stop = Event()
    Timer(2, stop.set).start()
    with pytest.raises(Stopped):
        run([sys.executable, "-c", STARTS_A_SLEEPER, "120"], folder=tmp_path, stop=stop)
    assert has_ended(int((tmp_path / "pid").read_text()))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no groups to find orphans by")
def test_an_orphan_ends_with_its_parent(tmp_path):
    assert run([sys.executable, "-c", STARTS_A_SLEEPER, "0"], folder=tmp_path).code == 0
    assert has_ended(int((tmp_path / "pid").read_text()))
