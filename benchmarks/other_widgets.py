"""Apps from outside this course, on the bundled runtime against Shinylive's own export."""

import sys
from importlib.resources import files
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.page_load import hosting, visits
from benchmarks.plain_site import PAGE
from benchmarks.widget_speed import Site, sites_for
from benchmarks.widget_speed import visits as visits_in_turn
from coursesite.reading.markdown import Code, numbered, parse
from coursesite.widgets.shinylive_export import VARIABLE, installed_assets

_FAST_LINE = 10_000  # Mbit/s. The server compresses only when it is given a speed.


def run(app: str) -> list[Figure]:
    if not installed_assets().exists():
        sys.exit(f"This benchmark needs Shinylive's assets. Install them, or set {VARIABLE}.")
    return {"starter": _starter, "pandas": _pandas}[app]()


def _starter() -> list[Figure]:
    """What `shiny create` writes first. It has no NumPy, so Shinylive is at its quickest."""
    source = (files("shiny") / "templates/app/01-basic-app/app-express.py").read_text("utf-8")
    with sites_for(_block(source), ["#txt:not(:empty)"]) as sites:
        ours, theirs = visits_in_turn(sites, None, count=2)
    return [
        Figure(f"Shiny's starter app: {name}", *seconds, "Shinylive", target=4)
        for name, mine, other in zip(("live, cold", "second visit"), ours, theirs, strict=True)
        for seconds in [(mine.seconds["live"], other.seconds["live"])]
    ]


def _pandas() -> list[Figure]:
    source = (Path(__file__).parent / "apps/pandas_app.py").read_text(encoding="utf-8")
    with sites_for(_block(source), ["#chart img"]) as sites:
        [ours], [theirs] = visits_in_turn(sites, None, count=1)
        sent = _megabytes(sites[0])
    name = "Widget with pandas and matplotlib"
    seconds = ours.seconds["live"], theirs.seconds["live"]
    return [
        Figure(f"{name}: live, cold", *seconds, "Shinylive", target=3),
        Figure(f"{name}: sent", sent, unit="MB", target=20),
    ]


def _block(source: str) -> Code:
    [code] = parse(numbered(f"```{{shinylive-python}}\n{source}\n```", PAGE))
    assert isinstance(code, Code)
    return code


def _megabytes(site: Site) -> float:
    with hosting(site.folder, _FAST_LINE) as host:
        return visits(host, site.page, site.marks)[0].megabytes


if __name__ == "__main__":
    for measured in run(sys.argv[1]):
        print(measured, measured.ratio)
