"""Small SVG charts, for where matplotlib would be a long download.

Text and axes take the page's text colour, so one drawing serves light and dark mode.
"""

import math
from collections.abc import Sequence
from html import escape

import numpy as np
from numpy.typing import ArrayLike

# After Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE, INK = "#1b83c4", "#d55e00", "#009e73", "#cc79a7", "currentColor"
WIDTH, FONT = 340, 13  # About a phone's width, so that text there is at least 12 px.
LETTER = 0.53 * FONT  # The mean width of a character.
DASHED = "5 4"
LINES = {"—": "none", "┄": DASHED, "┈": "2 3", "╌": "9 3 2 3"}
_CIRCLE = "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"
MARKS = {
    "●": _CIRCLE,
    "▲": "m-4 4h8l-4-8z",
    "■": "m-3.5-3.5h7v7h-7z",
    "✕": "m-4.5-4.5l9 9m0-9l-9 9",
    "○": _CIRCLE,
}
_ROW = 18
Span = tuple[float, float]
Pixel = float | np.ndarray


def span(*values: ArrayLike, pad: float = 0.06) -> Span:
    """A range that holds all the values, with some room at both ends."""
    every = np.concatenate([np.ravel(value) for value in values])
    low, high = float(every.min()), float(every.max())
    room = pad * (high - low) if high - low > 1e-9 * abs(high) else max(1, abs(high) / 10)
    return low - room, high + room


def ticks(low: float, high: float) -> list[float]:
    """Up to seven round values between the two."""
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(k * power for k in (1, 2, 5, 10) if (high - low) / (k * power) <= 6.5)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


class Chart:
    """Marks are given in data units. `str(chart)` is the SVG, with `description` as its alt text.

    `y` is a range, or the names of rows, which then lie at 0, 1, 2, … from the top. `margin` is
    the room left of the axes, by default what their labels need.
    """

    def __init__(
        self,
        description: str,
        x: Span,
        y: Span | list[str],
        x_label: str,
        y_label: str = "",
        height: int = 280,
        margin: int | None = None,
    ) -> None:
        self.description, self.height, self.parts = description, height, list[str]()
        rows = list(enumerate(y)) if isinstance(y, list) else [(v, _label(v)) for v in ticks(*y)]
        if margin is None:
            margin = (24 if y_label else 10) + round(LETTER * max(len(text) for _, text in rows))
        self.left, self.right, self.top, self.bottom = margin, WIDTH - 12, 26, height - 40
        self.x_span = x
        self.y_span = (len(y) - 0.5, -0.5) if isinstance(y, list) else y
        self._ceiling = 0  # A title, or a legend's further rows, raise it.
        across = ticks(*x)
        needed = LETTER * sum(len(_label(value)) + 1 for value in across)
        for index, value in enumerate(across):
            self._grid([value, value], self.y_span)
            if index % math.ceil(needed / (self.right - self.left)) == 0:
                self._text(self._x(value), self.bottom + 16, _label(value))
        for value, text in rows:
            self._grid(x, [value, value])
            self._text(self.left - 6, self._y(value) + 4, text, "end")
        centre = min((self.left + self.right) / 2, WIDTH - LETTER * len(x_label) / 2)
        self._text(centre, height - 6, x_label)
        if y_label:
            middle = -(self.top + self.bottom) / 2
            self._text(middle, 12, y_label, extra='transform="rotate(-90)"')

    def line(
        self, x: ArrayLike, y: ArrayLike, colour: str = INK, width: float = 2, dash: str = "none"
    ) -> None:
        self._stroke("M" + self._pairs("%.1f %.1f ", x, y), colour, width, dash)

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, dash: str = "none") -> None:
        """An outline with a faint filling."""
        path = self._pairs("%.1f %.1f ", x, y)
        self.parts.append(f'<path d="M{path}" fill="{colour}" opacity=".2"/>')
        self.line(x, y, colour, 1.5, dash)

    def vertical(self, x: float, dash: str = DASHED) -> None:
        self.line([x, x], self.y_span, width=1.2, dash=dash)

    def horizontal(self, y: float, dash: str = DASHED) -> None:
        self.line(self.x_span, [y, y], width=1.2, dash=dash)

    def cloud(self, x: ArrayLike, y: ArrayLike, colour: str, shape: str = "round") -> None:
        """Many faint points, "round" or "square". One path draws far faster than many circles."""
        self.parts.append(
            f'<path d="{self._pairs("M%.1f %.1fh.01", x, y)}" stroke="{colour}" '
            f'stroke-width="3" stroke-linecap="{shape}" opacity=".6"/>'
        )

    def dot(self, x: float, y: float, colour: str = INK, mark: str = "●") -> None:
        """One point, as one of `MARKS`."""
        self._mark(self._x(x), self._y(y), colour, mark)

    def label(self, x: float, y: float, text: str, anchor: str = "start") -> None:
        halo = 'stroke="var(--course-page, #fff)" stroke-width="4" paint-order="stroke"'
        shift = {"start": 6, "end": -6}.get(anchor, 0)
        self._text(self._x(x) + shift, self._y(y) + 4, text, anchor, f'font-weight="600" {halo}')

    def legend(self, entries: Sequence[tuple[str, str, str]]) -> None:
        """Rows of (mark, colour, text) above the plot. A mark is one of `MARKS` or `LINES`."""
        widths = [30 + LETTER * len(text) for _, _, text in entries]
        x, row = max(0.0, min(self.left, WIDTH - sum(widths))), 0
        places = []
        for width in widths:
            if x and x + width > WIDTH + 10:
                x, row = 0, row + 1
            places.append((x, row))
            x += width
        self._ceiling = -_ROW * row
        for (mark, colour, text), (x, row) in zip(entries, places, strict=True):
            y = self._ceiling + 10 + _ROW * row
            if mark in LINES:
                self._stroke(f"M{x:.1f} {y}h15", colour, 2, LINES[mark])
            else:
                self._mark(x + 9, y, colour, mark)
            self._text(x + 19, y + 4, text, "start")

    def title(self, text: str) -> None:
        """Above the legend, so give that first."""
        self._ceiling -= _ROW
        self._text(4, self._ceiling + 14, text, "start", 'font-weight="bold"')

    def svg(self, style: str = "width:100%;height:auto") -> str:
        box = f"0 {self._ceiling} {WIDTH} {self.height - self._ceiling}"
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" role="img" '
            f'aria-label="{_escaped(self.description)}" font-size="{FONT}" '
            f'fill="currentColor" style="{style}">{"".join(self.parts)}</svg>'
        )

    __str__ = svg

    def _x(self, x: ArrayLike) -> np.ndarray:
        return _rescale(x, self.x_span, self.left, self.right)

    def _y(self, y: ArrayLike) -> np.ndarray:
        return _rescale(y, self.y_span, self.bottom, self.top)

    def _pairs(self, pattern: str, x: ArrayLike, y: ArrayLike) -> str:
        pixels = np.column_stack([self._x(x), self._y(y)])
        return (pattern * len(pixels)) % tuple(pixels.ravel().tolist())

    def _grid(self, x: ArrayLike, y: ArrayLike) -> None:
        self.line(x, y, "#8884", 0.8)

    def _stroke(self, path: str, colour: str, width: float, dash: str = "none") -> None:
        self.parts.append(
            f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" '
            f'stroke-dasharray="{dash}"/>'
        )

    def _mark(self, x: Pixel, y: Pixel, colour: str, mark: str) -> None:
        fill = "none" if mark in "○✕" else colour
        self.parts.append(
            f'<path d="M{x:.1f} {y:.1f}{MARKS[mark]}" fill="{fill}" stroke="{colour}" '
            f'stroke-width="{2.6 if mark == "✕" else 1.6}"/>'
        )

    def _text(self, x: Pixel, y: Pixel, text: str, anchor: str = "middle", extra: str = "") -> None:
        place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
        self.parts.append(f"<text {place} {extra}>{_escaped(text)}</text>")


def _rescale(values: ArrayLike, source: Span, start: float, end: float) -> np.ndarray:
    return start + (np.asarray(values) - source[0]) / (source[1] - source[0]) * (end - start)


def _label(value: float) -> str:
    return f"{value:.8g}".replace("-", "−")


def _escaped(text: str) -> str:
    """XML has no way to write a control character."""
    return escape("".join(sign for sign in text if sign >= " "))
