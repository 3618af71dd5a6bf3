from xml.etree import ElementTree

import numpy as np
import pytest

from labkit import Chart, Plot
from labkit.drawing import span, ticks

pytestmark = pytest.mark.unit


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-2.1, 2.1, [-2, -1, 0, 1, 2]),
        (0.03, 0.47, [0.1, 0.2, 0.3, 0.4]),
        (-6, 21, [-5, 0, 5, 10, 15, 20]),
    ],
)
def test_ticks_are_round_and_inside_the_range(low, high, expected):
    assert ticks(low, high) == pytest.approx(expected)


def test_a_span_of_equal_values_has_some_width():
    assert span([3, 3]) == (2, 4)


def test_a_chart_is_well_formed_and_puts_data_between_its_axes():
    chart = Chart('A "small" <chart>', (0, 10), (0, 1), "x & more")
    chart.line([0, 10], [0, 1])
    svg = ElementTree.fromstring(str(chart))
    assert svg.get("aria-label") == 'A "small" <chart>'
    corners = [float(value) for value in svg[-1].get("d").removeprefix("M").split()]
    assert corners == [chart.left, chart.bottom, chart.right, chart.top]


def test_a_plot_puts_values_where_its_axis_says():
    svg = ElementTree.fromstring(Plot().line([0, 10], [0, 100]).svg())
    labels = {
        (node.text, node.get("text-anchor")): node for node in svg if node.tag.endswith("text")
    }
    [line] = [node for node in svg if node.get("stroke-width") == "2.5"]
    _, _, x, y = map(float, line.get("d")[1:].split())
    assert x == float(labels["10", "middle"].get("x"))
    assert y == pytest.approx(float(labels["100", "end"].get("y")) - 4)


@pytest.mark.parametrize("values", [[0], [5, 5], [1e-12, 2e-12], [1e15, 3e15], [1, np.nan, 2]])
def test_any_values_and_any_text_give_a_sound_plot(values):
    text = "<script>&\0"
    plot = Plot(text, text, text).points(values, values, text).vertical(0).horizontal(1)
    for each in (plot, Plot().dots([text] * len(values), values)):
        assert "nan" not in each.svg()
        assert "<script>&" in ElementTree.fromstring(each.svg()).itertext()


def test_a_plot_is_described_and_refuses_what_it_cannot_draw():
    assert (
        Plot("Gaps").dots(["a", "b"], [1, 2.5], "After").description == "Gaps. After: a 1, b 2.5."
    )
    for x, y, told in [([1], [1, 2], "pairs"), (range(20_001), range(20_001), "at most")]:
        with pytest.raises(ValueError, match=told):
            Plot().points(x, y)
