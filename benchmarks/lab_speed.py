"""The first Run in a cold lab, against stock Pyodide and against our own widget.

Ours are the real pages of the built site. Stock Pyodide runs the same cell on a bare page.
"""

import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.page_load import hosting, median, visits
from benchmarks.stock_pyodide import ANSWERED, write_stock_site
from benchmarks.widget_speed import LECTURE, ROOT, RUNS
from coursesite.cache import Cache
from coursesite.context import Context
from coursesite.fingerprints import of_packages
from coursesite.labs.programs import for_browser
from coursesite.labs.syntax import Given, read_lab
from coursesite.reading.markdown import numbered, parse

LAB = "labs/weighting.qmd"
SCRIPT = Path(__file__).with_name("lab_speed.js")
PANDAS_LAB = Path(__file__).parent / "apps/pandas-lab.qmd"
IN_THE_WHEEL = "import os, sysconfig\nos.chdir(sysconfig.get_path('purelib'))\n"
# A worker has no page for `show` to draw on, so the baseline makes the same PNG.
STOCK_FIGURE = "plt.show()", "figure.savefig(__import__('io').BytesIO(), format='png')"
WITHOUT_A_PAGE = "os.environ['MPLBACKEND'] = 'agg'\n"
_RAN = ".lab-output[aria-busy=false]"


def run(packages: str = "numpy") -> list[Figure]:
    with tempfile.TemporaryDirectory(prefix="lab-speed-") as temporary:
        return {"numpy": _with_numpy, "pandas": _with_pandas}[packages](Path(temporary))


def _with_numpy(folder: Path) -> list[Figure]:
    site = _built(ROOT)
    lab, baseline, widget = _seconds(
        (site, LAB, f"{_RAN} .lab-text"),
        (_stock_site(ROOT, LAB, folder), "index.qmd", ANSWERED),
        (site, LECTURE, "[data-widget-state=live]"),
    )
    name = "Lab: first Run, cold, loopback"
    return [
        Figure(name, lab, baseline, "stock Pyodide with the NumPy wheel", target=2),
        Figure(name, lab, widget, "our widget going live", target=1),
    ]


def _with_pandas(folder: Path) -> list[Figure]:
    course, page = folder / "course", "labs/sales.qmd"
    subprocess.run([sys.executable, "-m", "coursesite", "new", course], check=True)
    shutil.copy(PANDAS_LAB, course / page)
    (course / "schedule.yml").unlink()
    site = _built(course)
    lab, baseline = _seconds(
        (site, page, f"{_RAN} img"), (_stock_site(course, page, folder), "index.qmd", ANSWERED)
    )
    name = "Lab with pandas and matplotlib: first Run, cold, loopback"
    return [Figure(name, lab, baseline, "stock Pyodide with its wheels", target=2)]


def _built(course: Path) -> Path:
    subprocess.run([sys.executable, "-m", "coursesite", "build"], cwd=course, check=True)
    return course / "_site"


def _seconds(*pages: tuple[Path, str, str]) -> list[float]:
    """For each site, page and selector, the median time until the selector matches."""
    script = SCRIPT.read_text(encoding="utf-8")
    with ExitStack() as stack:
        hosts = {site: stack.enter_context(hosting(site)) for site, _, _ in pages}
        # The pages take turns, to share any drift.
        rounds = [
            [
                visits(hosts[site], path.replace(".qmd", ".html"), {"done": [mark]}, 1, script)[0]
                for site, path, mark in pages
            ]
            for _ in range(RUNS)
        ]
    return [median(runs).seconds["done"] for runs in zip(*rounds, strict=True)]


def _stock_site(course: Path, page: str, folder: Path) -> Path:
    steps = read_lab(parse(numbered((course / page).read_text(encoding="utf-8"), page)))
    context = Context(course, Cache(folder / "cache"), of_packages())
    program = for_browser(steps, page, context)
    first = next(step for step in steps if isinstance(step, Given))
    code = IN_THE_WHEEL + WITHOUT_A_PAGE + first.snippet.code.replace(*STOCK_FIGURE)
    write_stock_site(folder / "stock", code, program, {"lab": program.contents}, context)
    return folder / "stock"


if __name__ == "__main__":
    for measured in run(*sys.argv[1:]):
        print(measured, measured.ratio)
