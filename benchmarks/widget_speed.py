"""The explainer on the bundled runtime, against the same app on a baseline, in one run.

The baseline is Shinylive's own export where its assets are installed, and otherwise stock
Pyodide loading the whole NumPy and Shiny wheels.
"""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from benchmarks import page_load
from benchmarks.figures import Figure
from benchmarks.page_load import Marks, hosting, median
from benchmarks.plain_site import PAGE, write_page
from benchmarks.stock_pyodide import STOCK, write_stock_site
from coursesite.cache import Cache
from coursesite.context import Context
from coursesite.fingerprints import of_packages
from coursesite.reading.markdown import Code, numbered, parse, walk
from coursesite.runtime import Program
from coursesite.runtime.distributions import canonical, files_of, named, needs, runs_in_browser
from coursesite.widgets import expand
from coursesite.widgets.block import ENGINE, read_block
from coursesite.widgets.building import program_of
from coursesite.widgets.native import folder_of
from coursesite.widgets.portable import portable_files
from coursesite.widgets.shinylive_export import COMMAND, installed_assets

ROOT = Path(__file__).parent.parent
LECTURE = "lectures/regression-adjustment.qmd"
OUTPUTS = ["#data_plot svg", "#estimates_plot svg", "#estimates_table table"]
RUNS = 9
MBIT = 20


@dataclass(frozen=True)
class Site:
    name: str
    folder: Path
    page: str
    marks: Marks


def run() -> list[Figure]:
    nodes = walk(parse(numbered((ROOT / LECTURE).read_text(encoding="utf-8"), PAGE)))
    code = next(node for node in nodes if isinstance(node, Code) and node.engine == ENGINE)
    with sites_for(code, OUTPUTS) as sites:
        loopback, remote = visits(sites, None, count=2), visits(sites, MBIT, count=1, runs=3)
        drags = [_drag(site) for site in sites]

    def figure(name: str, pair: list[float], target: float | None, unit: str = "s") -> Figure:
        return Figure(f"Widget: {name}", pair[0], pair[1], sites[1].name, unit, target)

    sent = [cold.megabytes for [cold] in remote]
    return [
        figure("live, cold, loopback", [cold.seconds["live"] for cold, _ in loopback], 4),
        figure("live, second visit", [second.seconds["live"] for _, second in loopback], 4),
        figure(f"live, cold, {MBIT} Mbit/s", [cold.seconds["live"] for [cold] in remote], 2.5),
        figure(f"first picture, {MBIT} Mbit/s", [c.seconds["picture"] for [c] in remote], 15),
        figure("slider to redraw, n = 2,000", drags, 5, "ms"),
        figure("sent", sent, None, "MB"),
        Figure("Widget: sent, against its limit", sent[0], unit="MB", target=9),
    ]


@contextmanager
def sites_for(code: Code, outputs: list[str]) -> Iterator[list[Site]]:
    """Ours and the baseline. `outputs` are selectors that match once the app has drawn."""
    with tempfile.TemporaryDirectory(prefix="widget-speed-") as temporary:
        folder = Path(temporary)
        context = Context(ROOT, Cache(folder / "cache"), of_packages(), say=lambda _: None)
        page = write_page(expand([code], PAGE, context), context, folder / "ours")
        shown = [*outputs, "course-widget:not([data-unsized])"]
        marks = {"live": ["[data-widget-state=live]"], "picture": shown}
        ours = Site("bundled", folder / "ours", page, marks)

        block = read_block(code)
        program = program_of(block, context)
        other, marks = folder / "baseline", {"live": outputs, "picture": outputs}
        if installed_assets().exists():
            with folder_of(portable_files(block, program)) as app:
                command = [sys.executable, COMMAND, installed_assets(), "export", app, other]
                subprocess.run(list(map(str, command)), check=True, capture_output=True)
            yield [ours, Site("Shinylive", other, "app/index.html", marks)]
        else:
            _write_stock(other, program, context)
            yield [ours, Site("stock Pyodide", other, "app.html", marks)]


def _write_stock(site: Path, program: Program, context: Context) -> None:
    app, packages = program.contents, {}
    pending = [Requirement("shiny")]
    for wanted in pending:
        found, name = named(wanted.name), canonical(wanted.name)
        if found and runs_in_browser(found) and name not in {*packages, "shinychat", "setuptools"}:
            packages[name] = files_of(found)
            pending += map(Requirement, needs(found, wanted))
    code = (STOCK / "serve_app.py").read_text(encoding="utf-8")
    write_stock_site(site, code, program, {**packages, "app": app}, context)
    with folder_of(app) as folder:
        subprocess.run([sys.executable, STOCK / "write_page.py", site], cwd=folder, check=True)


def visits(
    sites: list[Site], mbit: float | None, count: int, runs: int = RUNS
) -> list[list[page_load.Visit]]:
    """For each site, the median of each visit. The sites take turns, to share any drift."""
    with ExitStack() as stack:
        hosts = [stack.enter_context(hosting(site.folder, mbit)) for site in sites]
        pairs = list(zip(hosts, sites, strict=True))
        rounds = [
            [page_load.visits(host, site.page, site.marks, count) for host, site in pairs]
            for _ in range(runs)
        ]
    return [
        [median([each[site][visit] for each in rounds]) for visit in range(count)]
        for site in range(len(sites))
    ]


def _drag(site: Site) -> float:
    """Milliseconds from a move of the held slider until every output has been redrawn."""
    watcher = Path(__file__).with_name("watch_redraw.js").read_text(encoding="utf-8")
    with (
        hosting(site.folder) as host,
        tempfile.TemporaryDirectory() as profile,
        page_load.tab(profile) as page,
    ):
        page_load.visit(page, host, site.page, site.marks)
        frame = next(frame for frame in page.frames if frame.query_selector(OUTPUTS[0]))

        def move_to(slider: str, share: float) -> None:
            track = f".shiny-input-container:has(#{slider}) :is(.irs-line, [type=range])"
            box = frame.locator(track).bounding_box()
            assert box
            page.mouse.move(box["x"] + box["width"] * share, box["y"] + box["height"] / 2)

        for slider, share in (("n", 0.99), ("ate", 0.2)):
            move_to(slider, share)
            page.mouse.down()
            page.mouse.up()
            page.wait_for_timeout(1500)
        assert frame.evaluate("Shiny.shinyapp.$inputValues.n") == 2000
        times = []
        for share in [0.8, 0.2] * RUNS:
            page.mouse.down()
            page.wait_for_timeout(700)
            frame.evaluate(watcher, OUTPUTS)
            move_to("ate", share)
            page.wait_for_timeout(30)
            page.mouse.up()
            times.append(frame.evaluate("window.redrawn"))
    return float(statistics.median(times))


if __name__ == "__main__":
    for measured in run():
        print(measured, measured.ratio)
