import random
import time
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import psutil
import pytest

from coursesite.errors import Location
from coursesite.execution.script import Step
from coursesite.execution.task import Task
from coursesite.execution.trace import Trace
from coursesite.preview import kernels
from coursesite.preview.kernels import WaitingKernels, spread
from support import write

CODE = ["import glob", "x = open('x.txt').read()", "found = glob.glob('data/*')", "print(x, found)"]
TRACE = Trace(seconds=[1, 1, 1, 1])


def task_of(code):
    return Task("a.qmd", [Step(text, (Location("a.qmd", 1),)) for text in code])


@pytest.mark.unit
def test_less_than_a_quarter_of_a_page_runs_before_any_edited_step():
    dice = random.Random(17)
    for _ in range(200):
        seconds = [dice.expovariate(2) for _ in range(dice.randrange(1, 40))]
        places = [0, *spread(seconds)]
        assert len(places) <= 4
        for start, end in pairwise([*places, len(seconds)]):
            assert sum(seconds[start : end - 1]) < max(0.25, sum(seconds) / 4)


@pytest.fixture
def started(context, monkeypatch):
    """Gives how far the kernel for an edited page had come, and what the page then prints."""
    memory = psutil.virtual_memory()._replace(available=8e9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    write(context.root, {"x.txt": "old", "data/a": ""})

    def start(code, trace=TRACE, meanwhile=lambda: None):
        waiting.get_ready(task_of(CODE), 0, trace, context)
        while not all(each.kernel.done() for each in waiting._waiting["a.qmd"]):
            time.sleep(0.02)
        meanwhile()
        with closing(waiting.start(task_of(code), context)) as kernel:
            ahead = len(kernel.steps)
            *_, results = kernel.run(task_of(code).steps, context)
        return ahead, "".join(results[-1][0]["text"]).strip()

    with closing(WaitingKernels(lambda *_: None)) as waiting:
        yield start


@pytest.mark.slow
def test_an_edit_starts_from_the_nearest_kernel_above_it(started):
    assert started([*CODE[:3], "print(x)"]) == (3, "old")
    assert started([CODE[0], "x = 1", *CODE[2:]]) == (1, "1 ['data/a']")
    assert started(["import glob, os", *CODE[1:]]) == (0, "old ['data/a']")


@pytest.mark.slow
def test_a_kernel_that_found_other_files_or_another_day_is_not_used(started, context, monkeypatch):
    def changing(files):
        return lambda: write(context.root, files)

    def next_day():
        monkeypatch.setattr(kernels, "state_of_condition", lambda *_: "tomorrow")

    counting = [*CODE[:3], "print(x, len(found))"]
    assert started(counting, meanwhile=changing({"data/b": ""})) == (2, "old 2")
    assert started(counting, meanwhile=changing({"x.txt": "new"})) == (1, "new 2")
    assert started(counting, meanwhile=next_day) == (0, "new 2")


@pytest.mark.slow
def test_nothing_runs_ahead_on_a_page_that_writes(started):
    assert started(CODE, replace(TRACE, writes={"out.csv": "1"}))[0] == 0
