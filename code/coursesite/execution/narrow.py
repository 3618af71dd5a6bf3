"""Draws a matplotlib figure again for a phone: narrower, with its panels stacked.

This runs in the page's kernel. The drawing travels through Quarto inside the figure's own SVG, and
rendering/extension/phone_figures.lua takes it out.
"""

import copy
import io
import itertools
import re
import warnings
from contextlib import suppress
from typing import Any

LEAST_TEXT_PIXELS = 12
COLUMN_PIXELS = 324
"""The width of the text on a screen of 360."""
_MOST_STACKED = 6
_MOST_LABELS = 400
_PADDING_INCHES = 0.03


def text_note(figure: Any, svg: str) -> str:
    """Says how large the smallest text is, as a share of the picture's width."""
    size = _smallest_text(figure)
    return f"course-text-share={size / _points_wide(svg):.5f}" if size else ""


def with_narrow_drawing(figure: Any, svg: str) -> str:
    pixels = _smallest_text(figure) / _points_wide(svg) * COLUMN_PIXELS
    narrow = ""
    if 0 < pixels < LEAST_TEXT_PIXELS and len(_labels(figure)) <= _MOST_LABELS:
        # A figure may hold any object. One that can't be copied or redrawn scrolls instead.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            narrow = _narrow_drawing(figure, svg)
    start, end, rest = svg.rpartition("</svg>")
    return f"{start}<metadata><![CDATA[{text_note(figure, svg)}\n{narrow}]]></metadata>{end}{rest}"


def _points_wide(svg: str) -> float:
    return float(re.findall(r'width="([\d.]+)pt"', svg[:1000])[0])


def _copy_of(figure: Any) -> Any:
    from matplotlib import pyplot
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    twin = copy.deepcopy(figure)
    pyplot.close(twin)
    FigureCanvasAgg(twin)
    return twin


def _narrow_drawing(figure: Any, wide: str) -> str:
    """Empty if it is no narrower, or if more of its labels cover each other."""
    narrow = _copy_of(figure)
    _make_narrow(narrow)
    collisions = _collisions(narrow)
    before = _collisions(_copy_of(figure)) if collisions else 0
    if collisions > before:
        _turn_crowded_ticks(narrow)
        if _collisions(narrow) > before:
            return ""
    narrow.set_layout_engine(None)
    frames = [frame for text in _labels(narrow) if (frame := text.get_bbox_patch())]
    box = narrow.get_tightbbox(bbox_extra_artists=narrow.get_default_bbox_extra_artists() + frames)
    drawing, box = io.StringIO(), box.padded(_PADDING_INCHES)
    narrow.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None}, bbox_inches=box)
    svg = drawing.getvalue()
    return f"{text_note(narrow, svg)}\n{svg}" if _points_wide(svg) < _points_wide(wide) else ""


def _make_narrow(figure: Any) -> None:
    width, height = figure.get_size_inches()
    inches = _smallest_text(figure) * COLUMN_PIXELS / LEAST_TEXT_PIXELS / 72 - 5 * _PADDING_INCHES
    # Rows of labels need all the height that they had.
    has_rows = any(len(axes.get_yticks()) > 11 for axes in figure.axes)
    if not has_rows and height > 0.75 * inches:
        height *= 0.8
    figure.set_size_inches(min(inches, width), height * _stack_panels(figure))
    # A colour bar keeps the kind of layout that it was made for.
    has_bar = any(axes.get_label() == "<colorbar>" for axes in figure.axes)
    if not figure.get_constrained_layout():
        figure.set_layout_engine("tight" if has_bar else "constrained")
    for text in _titles(figure):
        text.set_wrap(True)
    for legend in figure.legends + [axes.get_legend() for axes in figure.axes]:
        if legend and legend.get_window_extent().width > 0.7 * figure.bbox.width:
            _in_one_column(legend)


def _stack_panels(figure: Any) -> float:
    """Puts a plain grid's panels in one column. Gives how many times taller that makes it."""
    places = {axes: axes.get_subplotspec() for axes in figure.axes}
    if not all(place and place.num1 == place.num2 for place in places.values()):
        return 1
    grids = {place.get_gridspec() for place in places.values()}
    cells = sorted({place.num1 for axes, place in places.items() if _is_used(axes)})
    if len(grids) != 1 or (old := grids.pop()).ncols == 1 or len(cells) > _MOST_STACKED:
        return 1
    column = figure.add_gridspec(len(cells), 1)
    for axes, place in places.items():
        if place.num1 in cells:
            _label_like_neighbours(axes, list(places))
            axes.set_subplotspec(column[cells.index(place.num1)])
        else:
            axes.remove()
    return len(cells) / old.nrows


def _is_used(axes: Any) -> bool:
    return axes.get_visible() and (axes.axison or axes.has_data() or bool(axes.texts))


def _label_like_neighbours(axes: Any, panels: list[Any]) -> None:
    """A panel that read the labels of another on the same scale needs its own."""
    for name, side in (("x", "labelbottom"), ("y", "labelleft")):
        own = getattr(axes, f"{name}axis")
        for other in (getattr(panel, f"{name}axis") for panel in panels):
            is_alike = list(other.get_view_interval()) == list(own.get_view_interval())
            shown = [axis.get_tick_params().get(side) for axis in (own, other)]
            if is_alike and shown == [False, True] and not own.get_ticklabels():
                own.set_tick_params(**{side: True})
                own.set_label_text(own.get_label_text() or other.get_label_text())


def _turn_crowded_ticks(figure: Any) -> None:
    for axes in figure.axes:
        if _overlaps([text for text in axes.get_xticklabels() if text in _labels(axes.xaxis)]):
            axes.tick_params("x", labelrotation=90)


def _titles(figure: Any) -> list[Any]:
    from matplotlib.text import Text

    titles = list(figure.texts)
    for axes in figure.axes:
        texts = [child for child in axes.get_children() if isinstance(child, Text)]
        titles += [axes.xaxis.label, *(text for text in texts if text not in axes.texts)]
    return titles


def _in_one_column(legend: Any) -> None:
    """matplotlib lays a legend out once, so its entries are moved between the boxes it made."""
    from matplotlib.offsetbox import VPacker

    _, entries = legend.findobj(VPacker)[-1].get_children()
    first, *others = columns = entries.get_children()
    for column in others:
        first.get_children().extend(column.get_children())
    del columns[1:]


def _labels(artist: Any) -> list[Any]:
    """The texts that are drawn. Ticks beyond an axis's ends exist too, and are not."""
    from matplotlib.axis import Axis
    from matplotlib.text import Text

    if not artist.get_visible():
        return []
    if isinstance(artist, Text):
        return [artist] if artist.get_text().strip() else []
    children = artist.get_children()
    if isinstance(artist, Axis):
        low, high = sorted(artist.get_view_interval())
        ticks = (*artist.majorTicks, *artist.minorTicks)
        shown = [tick for tick in ticks if tick in children and low <= tick.get_loc() <= high]
        children = [artist.label, *shown] if artist.axes.axison else []
    return [text for child in children for text in _labels(child)]


def _smallest_text(figure: Any) -> float:
    return min((text.get_fontsize() for text in _labels(figure)), default=0)


def _collisions(figure: Any) -> int:
    """How many pairs of labels cover each other, once the figure is laid out."""
    figure.draw_without_rendering()
    return _overlaps(_labels(figure))


def _overlaps(texts: list[Any]) -> int:
    from matplotlib.text import Text

    # Text's own method, as an annotation's would include its arrow. Words need a gap beside
    # them, and have room to spare above and below.
    boxes = [Text.get_window_extent(text).padded(1.5, -1.5) for text in texts]
    return sum(bool(one.overlaps(other)) for one, other in itertools.combinations(boxes, 2))
