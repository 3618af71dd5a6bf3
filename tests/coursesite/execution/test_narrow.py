import io
import threading

import numpy as np
import pytest
from lxml import etree
from matplotlib import rc_context
from matplotlib.figure import Figure

from coursesite.execution.narrow import with_narrow_drawing

pytestmark = pytest.mark.unit


def as_svg(figure):
    figure.savefig(
        text := io.StringIO(), format="svg", bbox_inches="tight", metadata={"Date": None}
    )
    return text.getvalue()


def redrawn(figure):
    """The narrow drawing, with its labels as text, or None. The figure must stay as it was."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "test", "font.size": 10}):
        before = as_svg(figure)
        carrier = etree.fromstring(with_narrow_drawing(figure, before).encode())
        assert as_svg(figure) == before
    *_, drawing = carrier[-1].text.split("\n", 2)
    return etree.fromstring(drawing.encode()) if drawing else None


def labels(drawing):
    return [text.text for text in drawing.iterfind(".//{*}text")]


def size(drawing):
    return [float(number) for number in drawing.get("viewBox").split()[2:]]


@pytest.mark.parametrize("seed", range(4))
def test_panels_are_stacked_with_all_their_labels_at_12_pixels(seed):
    chance = np.random.default_rng(seed)
    count = chance.integers(2, 5)
    figure = Figure(figsize=(chance.uniform(7, 12), 3.5))
    for number, axes in enumerate(figure.subplots(1, count, sharey=True)):
        axes.barh(["left", "right"], chance.uniform(1, 9, 2))
        axes.set_title(f"Panel {number}")
    drawing = redrawn(figure)
    width, height = size(drawing)
    assert 10 * 324 / width >= 12 and height > width
    assert labels(drawing).count("right") == count
    assert {f"Panel {number}" for number in range(count)} <= set(labels(drawing))


def test_crowded_ticks_are_turned_and_a_wide_legend_is_one_column():
    axes = Figure(figsize=(11, 3)).subplots()
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
    for name in ("The first series", "The second series", "The third series"):
        axes.plot(days, [0] * 6, label=name)
    axes.legend(ncols=3, loc="upper center")
    drawing = redrawn(axes.figure)
    assert 10 * 324 / size(drawing)[0] >= 12
    assert {*days, "The third series"} <= set(labels(drawing))


def test_no_drawing_where_it_is_needless_or_would_be_worse():
    small, crowded, odd = (Figure(figsize=(width, 2)).subplots() for width in (3, 12, 12))
    for place in range(8):
        crowded.text(place / 8, 0.5, "a long label")
    odd.figure.cannot_be_copied = threading.Lock()
    assert [redrawn(axes.figure) for axes in (small, crowded, odd)] == [None] * 3
