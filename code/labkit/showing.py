"""Turns a value into a piece of output: text, a table, or a picture with its description."""

import binascii
import io
import os
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .drawing import Chart
from .plots import Plot, describe_range
from .values import is_pandas
from .words import words

MAX_ROWS, MAX_COLUMNS = 20, 30
_DPI = 160
_GAP = "…"


@dataclass(frozen=True)
class Piece:
    """`text` is what was printed, or describes the `image`, or gives the size of the `table`."""

    text: str
    image: str = ""
    """As a data: address."""
    width: int = 0
    keeps_colours: bool = False
    """Dark mode would turn a colour scale round."""
    table: list[list[str]] = field(default_factory=list)
    """The first row holds the columns' names, and the first column the rows'."""


def piece_of(value: Any) -> Piece | None:
    if isinstance(value, Plot | Chart):
        return Piece(value.description, _address("svg+xml", value.svg().encode()), 425)
    if type(value).__name__ == "Styler":
        value = value.data
    if is_pandas(value, "DataFrame", "Series"):
        return _table(value.to_frame(value.name or "") if value.ndim == 1 else value)
    if _is_drawn(value):
        # pyplot's figures are shown when the cell ends.
        is_apart = hasattr(value, "savefig") and value.figure.canvas.manager is None
        return _picture(value.figure) if is_apart else None
    return None if value is None or value is ... else Piece(f"{value!r}\n")


def reset_settings() -> None:
    """Chooses the page's backend, and undoes the styles and options that an earlier run chose."""
    os.environ["MPLBACKEND"] = "module://labkit.backend"
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.rcdefaults()
    if pandas := sys.modules.get("pandas"):
        with warnings.catch_warnings(action="ignore"):
            pandas.reset_option(r"^(display|mode)\.")


def open_figures() -> Iterator[Piece]:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        figures = [pyplot.figure(number) for number in pyplot.get_fignums()]
        close_figures()
        yield from (_picture(figure) for figure in figures if figure.axes)


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _is_drawn(value: Any) -> bool:
    """Whether it is what a call of matplotlib returns, which nobody wants printed."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.size:
        return _is_drawn(value.flat[0])
    if type(value) in (list, tuple) and value:
        return _is_drawn(value[0]) or _is_drawn(value[-1])
    return type(value).__module__.partition(".")[0] in ("matplotlib", "seaborn")


def _table(frame: Any) -> Piece:
    def kept(count: int, most: int) -> list[int | None]:
        return [*range(count)] if count <= most else [*range(5), None, *range(count - 5, count)]

    def line(label: str, cells: Any) -> list[str]:
        return [label, *(_GAP if column is None else _text(cells(column)) for column in columns)]

    columns = kept(frame.shape[1], MAX_COLUMNS)
    corner = ", ".join(str(name) for name in frame.index.names if name is not None)
    table = [line(corner, frame.columns.__getitem__)]
    for row in kept(len(frame), MAX_ROWS):
        if row is None:
            table.append([_GAP] * len(table[0]))
        else:
            table.append(line(_text(frame.index[row]), lambda at, row=row: frame.iat[row, at]))
    size = words("Rows: {rows}. Columns: {columns}.", rows=len(frame), columns=frame.shape[1])
    return Piece(size, table=table)


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_text, value))
    if isinstance(value, float | np.floating):
        return f"{value:.10g}" if abs(float(value)) >= 1e5 else f"{value:.6g}".replace("nan", "NaN")
    return str(value)[:200]


def _picture(figure: Any) -> Piece:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=_DPI, bbox_inches="tight")
    sentences = [figure.get_suptitle(), *map(_describe, figure.axes[:6])]
    description = ". ".join(filter(None, sentences)) + "."
    width = round(figure.get_figwidth() * 90)
    scales = figure.findobj(lambda part: getattr(part, "get_array", lambda: None)() is not None)
    return Piece(description, _address("png", content.getvalue()), width, bool(scales))


def _describe(axes: Any) -> str:
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    sentences = [" ".join(filter(None, titles)) or words("A plot")]
    counts = {
        words("Lines"): len(axes.lines),
        words("Bars"): sum(len(bars) for bars in axes.containers if hasattr(bars, "patches")),
        words("Points"): sum(
            len(each.get_offsets())
            for each in axes.collections
            if type(each).__name__ == "PathCollection"
        ),
    }
    sentences += [f"{name}: {count}" for name, count in counts.items() if count]
    for axis, default in ((axes.xaxis, "x"), (axes.yaxis, "y")):
        name, (low, high) = axis.get_label_text() or default, axis.get_data_interval()
        if type(axis.get_major_formatter()).__name__.startswith(("Scalar", "Log")):
            sentences += [describe_range(name, low, high)] if np.isfinite([low, high]).all() else []
        elif labels := [label.get_text() for label in axis.get_ticklabels()[:12]]:
            sentences.append(f"{name}: {', '.join(labels)}")
    if legend := axes.get_legend():
        names = ", ".join(text.get_text() for text in legend.get_texts())
        sentences.append(words("Legend: {names}", names=names))
    return ". ".join(sentences)


def _address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{binascii.b2a_base64(content, newline=False).decode()}"
