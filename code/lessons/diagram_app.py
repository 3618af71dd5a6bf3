"""Widget: pick a causal diagram and what to adjust for, and see the open paths and the bias."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from htmltools import svg
from shiny import App, Inputs, render, ui

from labkit.drawing import BLUE, DASHED, FONT, INK, ORANGE, WIDTH
from lessons.diagrams import DIAGRAMS, MEASURED, Diagram, Path
from lessons.widget_parts import layout, number, table

HEIGHT, RADIUS = 220, 17

app_ui = layout(
    controls=[
        ui.input_select("diagram", "Diagram", list(DIAGRAMS)),
        ui.input_checkbox_group("adjusted", "Adjust for", list(MEASURED), inline=True),
    ],
    outputs=["picture", "paths"],
)


def server(input: Inputs) -> None:
    @render.ui
    def picture() -> ui.Tag:
        return drawing(DIAGRAMS[input.diagram()], input.adjusted())

    @render.ui
    def paths() -> ui.TagList:
        diagram, adjusted = DIAGRAMS[input.diagram()], input.adjusted()
        return ui.TagList(paths_table(diagram, adjusted), ui.p(verdict(diagram, adjusted)))


def misleads(diagram: Diagram, path: Path, adjusted: Sequence[str]) -> bool:
    """A causal path should be open, and any other blocked."""
    return diagram.is_open(path, adjusted) != diagram.is_causal(path)


def paths_table(diagram: Diagram, adjusted: Sequence[str]) -> ui.HTML:
    rows = {
        diagram.written(path): [
            "yes" if diagram.is_causal(path) else "no",
            ("open" if diagram.is_open(path, adjusted) else "blocked")
            + (" ✗" if misleads(diagram, path, adjusted) else " ✓"),
        ]
        for path in diagram.paths()
    }
    return table(
        "Causal paths should be open, and all others blocked.", ["Path", "Causal", "State"], rows
    )


def verdict(diagram: Diagram, adjusted: Sequence[str]) -> ui.TagList:
    truth, found = diagram.effect(), diagram.coefficient(adjusted)
    bias = "No bias." if np.isclose(found, truth) else f"Bias: {number(found - truth, 2, '+')}."
    words = (
        f"The effect of A on Y is {truth:g}. "
        f"With unlimited data the regression gives {number(found)}. "
    )
    return ui.TagList(words, ui.strong(bias))


def drawing(diagram: Diagram, adjusted: Sequence[str]) -> ui.Tag:
    places = np.array(list(diagram.places.values()), dtype=float)
    shares = (places - places.min(axis=0)) / np.ptp(places, axis=0)
    pixels = [40, HEIGHT - 68] + shares * [WIDTH - 80, 92 - HEIGHT]
    at = dict(zip(diagram.places, pixels, strict=True))
    open_paths = [path for path in diagram.paths() if diagram.is_open(path, adjusted)]
    colours = {
        frozenset(step): BLUE if diagram.is_causal(path) else ORANGE
        for path in sorted(open_paths, key=diagram.is_causal)
        for step in pairwise(path)
    }
    arrows = ", ".join(f"{cause} to {effect}" for cause, effect in diagram.arrows)
    description = f"Arrows from {arrows}. Adjusted for {' and '.join(adjusted) or 'nothing'}."
    return svg.svg(
        *(_arrow(at[a], at[b], colours.get(frozenset((a, b)))) for a, b in diagram.arrows),
        *(_node(name, at[name], name in adjusted, name in diagram.hidden) for name in at),
        _text("Thick arrows lie on open paths.", WIDTH / 2, HEIGHT - 24),
        _text("Square: adjusted for. Dashed: unmeasured.", WIDTH / 2, HEIGHT - 6),
        {"aria-label": description},
        {"font-size": FONT, "fill": INK, "role": "img", "viewBox": f"0 0 {WIDTH} {HEIGHT}"},
        xmlns="http://www.w3.org/2000/svg",
    )


def _arrow(start: np.ndarray, end: np.ndarray, colour: str | None) -> ui.Tag:
    along = (end - start) / np.linalg.norm(end - start)
    across = np.array([-along[1], along[0]])
    tail, tip = start + along * (RADIUS + 6), end - along * (RADIUS + 8)
    barbs = tip - 9 * along + 5 * across, tip - 9 * along - 5 * across
    corners = [f"{x:.1f} {y:.1f}" for x, y in (tail, tip, barbs[0], tip, barbs[1])]
    outline = "M{}L{}M{}L{}L{}".format(*corners)
    return svg.path(
        d=outline, fill="none", stroke=colour or INK, stroke_width=3.5 if colour else 1.2
    )


def _node(name: str, centre: np.ndarray, adjusted: bool, hidden: bool) -> ui.TagList:
    x, y = centre
    frame = svg.rect(
        x=f"{x - RADIUS:.1f}",
        y=f"{y - RADIUS:.1f}",
        width=2 * RADIUS,
        height=2 * RADIUS,
        rx=0 if adjusted else RADIUS,
        fill="#8884" if adjusted else "none",
        stroke=INK,
        stroke_width=1.5,
        stroke_dasharray=DASHED if hidden else "none",
    )
    return ui.TagList(frame, _text(name, x, y + 6, size=18))


def _text(words: str, x: float, y: float, size: int = FONT) -> ui.Tag:
    return svg.text(words, x=f"{x:.1f}", y=f"{y:.1f}", text_anchor="middle", font_size=size)


app = App(app_ui, server)
