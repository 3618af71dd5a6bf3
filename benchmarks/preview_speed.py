"""From saving a file until the open page shows the change, beside `quarto preview` and MyST."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import psutil
from playwright.sync_api import Page

from benchmarks.courses import COURSE, HERE, running, seconds, write_course
from benchmarks.edited_lecture import ELSEWHERE, Lecture
from benchmarks.figures import Figure
from coursesite.commands.new import new_course
from coursesite.tools.browser import chromium
from coursesite.tools.quarto import find_quarto, user_cache

MYST = "mystmd@1.8.3"
REPEATS, MANY = 3, 500
# In this order, so that the chunk's first edit is the first of all.
TARGETS = {"chunk": 3, "prose": 15, "heading": 15, "list": 15, "formula": 15, "callout": 5}
TARGETS |= {"code-summary": 5, "title": 5, "option": 5, "_quarto.yml": 5, "bibliography": 5}
TARGETS |= {"theme": 5}
HAS_TEXT = "text => document.querySelector('main, .slides')?.textContent.includes(text)"
HAS_SIZE = "size => getComputedStyle(document.documentElement).fontSize === size"


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    total, top = 0.0, psutil.Process(process.pid)
    for each in [top, *top.children(recursive=True)]:
        with suppress(psutil.Error):
            total += sum(each.cpu_times()[:4])
    return total


def rest(process: subprocess.Popen[bytes]) -> None:
    """An author pauses, and the last edit's work ends."""
    while True:
        before = cpu_seconds(process)
        time.sleep(1)
        if cpu_seconds(process) - before < 0.05:
            return


def logged(root: Path, pattern: str) -> str:
    for _ in range(1200):
        if found := re.search(pattern, (root.parent / "log.txt").read_text(errors="replace")):
            return found[0]
        time.sleep(0.1)
    raise TimeoutError((root.parent / "log.txt").read_text(errors="replace"))


def shown_after(lecture: Lecture, kind: str, tab: Page) -> float:
    start, text = time.perf_counter(), lecture.edit(kind)
    tab.wait_for_function(
        HAS_SIZE if kind == "theme" else HAS_TEXT, arg=text, polling=5, timeout=60_000
    )
    return time.perf_counter() - start


@contextmanager
def previewing(
    command: list[str], root: Path, address: str
) -> Iterator[tuple[Page, subprocess.Popen[bytes]]]:
    with running(command, root) as process, chromium() as browser:
        tab = browser.new_page()
        tab.goto(logged(root, r"http://(127\.0\.0\.1|localhost):\d+/") + address)
        tab.wait_for_selector(
            "main, .slides, #course-preview-error", state="attached", timeout=120_000
        )
        assert not tab.query_selector("#course-preview-error"), tab.inner_text(
            "#course-preview-error"
        )
        rest(process)
        yield tab, process


def timed(
    command: list[str], root: Path, source: str, address: str, kinds: dict[str, int]
) -> dict[str, list[float]]:
    lecture, times = Lecture(root, source), {kind: list[float]() for kind in kinds}
    with previewing(command, root, address) as (tab, process):
        for kind, repeats in kinds.items():
            for _ in range(repeats):
                times[kind].append(shown_after(lecture, kind, tab))
                rest(process)
    return times


def myst_seconds(root: Path, text: str) -> float:
    """Until its server has the page's new data, which no browser has shown yet."""
    folder = user_cache() / "benchmarks" / MYST
    if not (program := folder / "node_modules/.bin/myst").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", str(folder), MYST], check=True)
    # An empty theme, since none is started. MyST would otherwise download one.
    (root / "theme").mkdir(parents=True)
    (root / "theme/template.yml").write_text("jtex: v1\n")
    settings = {"version": 1, "project": {"title": "T"}, "site": {"template": "./theme"}}
    (root / "myst.yml").write_text(json.dumps(settings))
    (root / "index.md").write_text(text, encoding="utf-8")
    lecture = Lecture(root, "index.md")

    def one_edit() -> float:
        rest(process)
        start, text = time.perf_counter(), lecture.edit("prose").encode()
        while text not in urlopen(f"http://localhost:{port}/content/index.json").read():
            time.sleep(0.005)
        return time.perf_counter() - start

    with running([str(program), "start", "--headless"], root) as process:
        port = logged(root, r"(?<=port )\d+")
        return median(one_edit() for _ in range(2 * REPEATS + 1))


def long_session(root: Path, source: str) -> list[Figure]:
    def megabytes_after(edits: int) -> float:
        for _ in range(edits):
            shown_after(lecture, "prose", tab)
        rest(process)
        top = psutil.Process(process.pid)
        return sum(each.memory_info().rss for each in [top, *top.children(True)]) / 1e6

    lecture = Lecture(root, source)
    address = source.replace(".qmd", ".html")
    with previewing([*COURSE, "preview", "--port", "0"], root, address) as (tab, process):
        early, late = megabytes_after(20), megabytes_after(MANY)
        before = cpu_seconds(process)
        time.sleep(10)
        idle = (cpu_seconds(process) - before) * 10
    return [
        Figure(f"Preview, memory gained in {MANY} edits", late - early, unit="MB", target=50),
        Figure("Preview, idle", idle, unit="% of a core", target=2),
    ]


def own_course(root: Path, *, plain: bool) -> None:
    new_course(root, example=True)
    if plain:
        shutil.copyfile(HERE / "course/plain.yml", root / "_quarto.yml")
        with (root / "_quarto.yml").open("a") as settings:
            settings.write("bibliography: references.bib\n")
        (root / "_environment").write_text(f"PYTHONPATH={root / 'code'}\n")
        shutil.rmtree(root / "labs")
        for page in root.glob("lectures/*.qmd"):
            if page.stem == "iptw-and-regression":
                # Stock Quarto has no widgets, which is to its advantage.
                text = re.sub(r"(?s)```\{shinylive-python\}.*?```", "", page.read_text("utf-8"))
                page.write_text(text, encoding="utf-8")
            else:
                page.unlink()


def many_lectures(root: Path, *, plain: bool) -> None:
    write_course(root, 60, plain=plain)
    shutil.copy(HERE.parent / "references.bib", root)
    with (root / "_quarto.yml").open("a") as settings:
        settings.write("bibliography: references.bib\n")
    with (root / "lectures/lecture-1.qmd").open("a") as lecture:
        lecture.write("\nSee @austin2015.\n")
    # Quarto's preview would first run every page that has no output yet.
    first = [find_quarto().executable, "render", "--no-execute", "--to", "html"]
    seconds(first if plain else [*COURSE, "build"], root)


CASES: dict[str, tuple[Callable[..., None], str]] = {
    "our lecture": (own_course, "lectures/iptw-and-regression"),
    "60 lectures": (many_lectures, "lectures/lecture-1"),
}


def run(name: str) -> list[Figure]:
    if name == "long":
        with TemporaryDirectory() as folder:
            return long_session(write_course(Path(folder, "ours"), 1), "lectures/lecture-1.qmd")
    make, stem = CASES[name]
    source, ours = f"{stem}.qmd", [*COURSE, "preview", "--port", "0"]
    # One page in one format, with a kernel that stays: the quickest that Quarto offers.
    stock = [find_quarto().executable, "preview", source, "--no-browser", "--to"]
    with TemporaryDirectory() as folder:
        root, plain = Path(folder, "ours"), Path(folder, "plain")
        make(root, plain=False)
        make(plain, plain=True)
        text = (root / source).read_text("utf-8")
        myst = myst_seconds(Path(folder, "myst"), text)
        # After each of these, the whole site is rendered again.
        once = dict.fromkeys(("title", *ELSEWHERE), 1)
        kinds = dict.fromkeys(TARGETS, REPEATS) | once
        mine = timed(ours, root, source, f"{stem}.html", kinds)
        (root / source).write_text(text, encoding="utf-8")
        slide = timed(ours, root, source, f"{stem}-slides.html", {"prose": REPEATS})["prose"]
        # It runs the page at any change to it, so prose stands for those. Others keep its results.
        kinds = dict.fromkeys(("prose", "chunk"), REPEATS) | dict.fromkeys(ELSEWHERE, 1)
        theirs = timed([*stock, "html"], plain, source, f"{stem}.html", kinds)

    def figure(label: str, taken: float, kind: str) -> Figure:
        baseline = median(theirs.get(kind, theirs["prose"]))
        return Figure(
            f"Preview, {name}, {label}", taken, baseline, "quarto preview", target=TARGETS[kind]
        )

    first, *again = mine.pop("chunk")
    return [
        *(figure(kind, median(times), kind) for kind, times in mine.items()),
        figure("prose on a slide", median(slide), "prose"),
        figure("chunk, first edit", first, "chunk"),
        figure("chunk, further edits", median(again), "chunk"),
        Figure(f"Preview, {name}, prose", median(mine["prose"]), myst, "MyST's data", target=0.5),
    ]
