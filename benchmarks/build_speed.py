"""`course build` beside plain Quarto with `freeze: auto`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.courses import (
    COURSE,
    after_edit,
    median_of,
    seconds,
    write_course,
)
from benchmarks.figures import Figure
from coursesite.tools.quarto import find_quarto, user_cache

BASELINE = "quarto render, freeze: auto"


def run(lectures: int = 6) -> list[Figure]:
    quarto = find_quarto().executable
    build, render = [*COURSE, "build"], [quarto, "render"]
    repeats = 3 if lectures < 20 else 1
    with TemporaryDirectory() as folder:
        ours = write_course(Path(folder, "ours"), lectures)
        plain = write_course(Path(folder, "plain"), lectures, plain=True)
        # Cold means that our compiled themes are gone too.
        shutil.rmtree(user_cache() / "stylesheets", ignore_errors=True)
        memory: list[float] = []
        times = {
            ("cold", 3): (seconds(build, ours, memory), seconds(render, plain)),
            ("one word changed", 5): (
                median_of(3, lambda: after_edit(build, ours)),
                median_of(repeats, lambda: after_edit(render, plain)),
            ),
            ("nothing changed", 20): (
                median_of(3, lambda: seconds(build, ours)),
                median_of(repeats, lambda: seconds(render, plain)),
            ),
        }
    size = f"{lectures} lectures"
    return [
        *(
            Figure(f"Build, {size}, {case}", mine, baseline, BASELINE, target=target)
            for (case, target), (mine, baseline) in times.items()
        ),
        Figure(f"Build, {size}, peak memory", max(memory), unit="GB", target=3),
    ]
