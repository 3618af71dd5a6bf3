"""A simple way to draw where matplotlib is absent."""

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .drawing import BLUE, GREEN, INK, LINES, MARKS, ORANGE, PURPLE, Chart, span
from .words import words

MAX_POINTS = 20_000
_CROWD = 60
_GUIDES = ("vertical", "horizontal")
# Series differ in shape or dash as well as in colour.
_STYLES = list(zip((BLUE, ORANGE, GREEN, PURPLE, INK), MARKS, [*LINES, "—"], strict=True))
_ON_PAPER = "width:425px;max-width:100%;color:#222;background:#fff;font-family:sans-serif"


class Series(NamedTuple):
    kind: str
    x: np.ndarray
    y: np.ndarray
    label: str


class Plot:
    """Each method adds to the plot and returns it. A cell shows the plot that ends it.

    >>> plot = Plot("Growth", x="Day", y="Height").points([1, 2], [3, 5]).line([1, 2], [3, 5])
    """

    def __init__(self, title: str = "", x: str = "", y: str = "") -> None:
        self.title, self.x, self.y = str(title), str(x), str(y)
        self._series: list[Series] = []
        self._rows: list[str] = []

    def points(self, x: Any, y: Any, label: str = "") -> "Plot":
        return self._add("points", x, y, label)

    def line(self, x: Any, y: Any, label: str = "") -> "Plot":
        return self._add("line", x, y, label)

    def histogram(
        self, values: Any, label: str = "", weights: Any = None, bins: Any = 20
    ) -> "Plot":
        """Bars are densities, so that groups of different sizes can be compared."""
        heights, edges = np.histogram(values, bins, weights=weights, density=True)
        self.y = self.y or words("Density")
        return self._add("area", np.repeat(edges, 2), [0, *np.repeat(heights, 2), 0], label)

    def dots(self, names: Iterable[Any], values: Any, label: str = "") -> "Plot":
        """One named row for each value."""
        rows = [str(name) for name in names]
        self._rows = list(dict.fromkeys([*self._rows, *rows]))
        return self._add("dots", values, [self._rows.index(row) for row in rows], label)

    def vertical(self, *x: float) -> "Plot":
        """Dashed lines to compare with."""
        return self._add("vertical", x, x, "")

    def horizontal(self, *y: float) -> "Plot":
        return self._add("horizontal", y, y, "")

    def show(self) -> None:
        """Shows the plot from the middle of a cell."""
        if hasattr(sys.stdout, "draw"):
            sys.stdout.draw(self)
        elif notebook := sys.modules.get("IPython.display"):
            notebook.display(self)

    def svg(self) -> str:
        across = [each.x for each in self._series if each.kind != "horizontal"] or [np.arange(2)]
        up = [each.y for each in self._series if each.kind != "vertical"] or [np.arange(2)]
        rows = [row[:24] for row in self._rows]
        height = 72 + 19 * len(rows) if rows else 260
        chart = Chart(self.description, span(*across), rows or span(*up), self.x, self.y, height)
        styles: dict[str | int, tuple[str, str, str]] = {}
        legend = {}
        for index, series in enumerate(self._series):
            if series.kind in _GUIDES:
                for value in series.x:
                    getattr(chart, series.kind)(value)
                continue
            # A line and points of one label are one thing, and look alike.
            style = styles.setdefault(series.label or index, _STYLES[len(styles) % len(_STYLES)])
            legend[series.label] = _draw(chart, series, *style), style[0], series.label
        chart.legend([entry for label, entry in legend.items() if label])
        if self.title:
            chart.title(self.title)
        return chart.svg(_ON_PAPER)

    _repr_svg_ = svg

    @property
    def description(self) -> str:
        """The plot in words, for a screen reader."""
        sentences = [self.title or words("A plot")]
        for series in self._series:
            if series.kind == "dots":
                pairs = zip(series.x, series.y, strict=True)
                told = ", ".join(f"{self._rows[int(y)]} {x:.3g}" for x, y in pairs)
            elif series.kind in _GUIDES:
                told = ", ".join(f"{value:.3g}" for value in series.x)
            else:
                told = ", ".join(
                    describe_range(name, values.min(), values.max())
                    for name, values in ((self.x or "x", series.x), (self.y or "y", series.y))
                )
            sentences.append(f"{series.label or _name_of(series.kind)}: {told}")
        return ". ".join(sentences) + "."

    def __repr__(self) -> str:
        return self.description

    def _add(self, kind: str, x: Any, y: Any, label: str) -> "Plot":
        across, up = (np.asarray(values, dtype=float).ravel() for values in (x, y))
        if len(across) != len(up):
            counts = {"x": len(across), "y": len(up)}
            raise ValueError(words("A plot needs values in pairs, and got {x} and {y}.", **counts))
        if len(across) > MAX_POINTS:
            raise ValueError(
                words("A plot takes {most} points at most. Draw a sample of them.", most=MAX_POINTS)
            )
        finite = np.isfinite(across) & np.isfinite(up)
        if not finite.any():
            raise ValueError(words("There is nothing to plot: no value is a finite number."))
        self._series.append(Series(kind, across[finite], up[finite], str(label)))
        return self


def describe_range(name: str, low: float, high: float) -> str:
    return words("{name} from {low} to {high}", name=name, low=f"{low:.3g}", high=f"{high:.3g}")


def _name_of(kind: str) -> str:
    names = {"line": words("Line"), "area": words("Histogram")}
    names |= {"vertical": words("Vertical line"), "horizontal": words("Horizontal line")}
    return names.get(kind, words("Points"))


def _draw(chart: Chart, series: Series, colour: str, mark: str, line: str) -> str:
    """Gives the sign that stands for the series in the legend."""
    if series.kind == "line":
        chart.line(series.x, series.y, colour, 2.5, LINES[line])
        return line
    if series.kind == "area":
        chart.area(series.x, series.y, colour, LINES[line])
        return line
    if len(series.x) > _CROWD:
        chart.cloud(series.x, series.y, colour, "round" if mark == "●" else "square")
        return "●" if mark == "●" else "■"
    for x, y in zip(series.x, series.y, strict=True):
        chart.dot(x, y, colour, mark)
    return mark
