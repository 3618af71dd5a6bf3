"""The layout, table and interval chart that the widgets share."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

from shiny import ui

from causalstats.arrays import Interval
from labkit.drawing import Chart, Span

STYLE = Path(__file__).with_name("widget.css")


def layout(controls: Iterable[ui.TagChild], outputs: Iterable[str]) -> ui.Tag:
    """Controls above a row of outputs, both of which wrap on a narrow screen."""
    return ui.page_fluid(
        ui.tags.style(ui.HTML(STYLE.read_text(encoding="utf-8"))),
        ui.div(*controls, class_="controls"),
        ui.div(*(ui.div(ui.output_ui(name)) for name in outputs), class_="outputs"),
        lang="en",
    )


def new_draw_button() -> ui.Tag:
    return ui.input_action_button("new_draw", "New draw", class_="btn-primary btn-sm")


def number(value: float, digits: int = 2, sign: str = "") -> str:
    """A number with a true minus sign, and never a negative zero."""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def table(caption: str, header: Sequence[str], rows: Mapping[str, Sequence[str]]) -> ui.HTML:
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>'
        + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        + "</tr>"
        for name, cells in rows.items()
    )
    return ui.HTML(
        f"<table><caption>{escape(caption)}</caption>"
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def interval(chart: Chart, row: int, fit: Interval, colour: str, mark: str = "●") -> None:
    """An estimate and its confidence interval, on one row of a chart."""
    chart.line(fit.ci, [row, row], colour)
    chart.dot(fit.estimate, row, colour, mark)


def ends(fits: Iterable[Interval]) -> list[Span]:
    return [fit.ci for fit in fits]
