import io

import matplotlib.pyplot as plt
import numpy as np
import pytest

import causalstats as cs

pytestmark = pytest.mark.unit
LONG = "Household income in $ and savings in $, before any treatment"


@pytest.fixture(autouse=True)
def style():
    with plt.rc_context():
        cs.use_style()
        yield
    plt.close("all")


@pytest.fixture
def fit(data):
    return cs.weighted_regression(data, "y", "a", "x + group")


PLOTS = {
    "love": lambda d, fit, **k: cs.love_plot(
        cs.balance(d, "a", "x + group", weights=fit, labels={"x": LONG}), **k
    ),
    "propensity": lambda d, fit, **k: cs.propensity_plot(fit, **k),
    "residual": lambda d, fit, **k: cs.residual_plot(fit, against="x", **k),
    "forest": lambda d, fit, **k: cs.forest_plot({LONG: fit, "Again": fit}, truth=2, **k),
    "ratios": lambda d, fit, **k: cs.forest_plot(
        cs.naive(d, "event", "a", scale="odds_ratio"), **k
    ),
    "lines": lambda d, fit, **k: cs.adjusted_lines(d, "y", "a", "x", **k),
    "sampling": lambda d, fit, **k: cs.sampling_plot(
        cs.monte_carlo(lambda rng: rng.normal(), truth=0, replications=50), **k
    ),
    "dag": lambda d, fit, **k: cs.dag("Baseline health -> A -> Y; Baseline health -> Y", **k),
}


@pytest.mark.parametrize("name", PLOTS)
def test_plots_accept_and_return_axes_and_clip_nothing(name, data, fit):
    _, given = plt.subplots()
    assert PLOTS[name](data, fit, ax=given) is given
    assert len(plt.get_fignums()) == 1
    figure = PLOTS[name](data, fit).figure
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert min(drawn.min) > -0.02 and (drawn.max < figure.get_size_inches() + 0.02).all()


def test_love_plot_puts_each_difference_on_its_own_row(data, fit):
    checked = cs.balance(data, "a", "z + x", weights=fit)
    ax = cs.love_plot(checked)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["x", "z"]
    before, after = ax.lines[:2]
    assert list(after.get_xdata()) == checked.smd["Weighted"][["x", "z"]].tolist()
    assert before.get_marker() != after.get_marker()


def test_weighted_histograms_hold_each_arms_whole_weight(data, fit):
    treated, control = cs.propensity_plot(fit, weighted=True, bins=2).containers
    weights = fit.weights[data.a == 1]
    low = weights[fit.propensity < 0.5].sum() / weights.sum()
    assert treated.datavalues == pytest.approx([low, 1 - low])
    assert control.datavalues.sum() == pytest.approx(-1)


def test_adjusted_lines_are_the_regression(data):
    control, treated = cs.adjusted_lines(data, "y", "a", "x", others="z").lines
    b = np.linalg.lstsq(data[["a", "x", "z"]].assign(one=1), data.y)[0]
    expected = b[1] * control.get_xdata() + b[2] * data.z.mean() + b[3]
    assert control.get_ydata() == pytest.approx(expected)
    assert treated.get_ydata() == pytest.approx(expected + b[0])


def test_forest_plot_draws_the_interval(fit):
    (segment,) = cs.forest_plot([fit]).collections[0].get_segments()
    assert tuple(segment[:, 0]) == fit.ci


def test_the_same_plot_gives_the_same_svg(fit):
    def svg():
        buffer = io.BytesIO()
        cs.propensity_plot(fit).figure.savefig(buffer, format="svg", metadata={"Date": None})
        return buffer.getvalue()

    assert svg() == svg()


def test_a_dag_has_confounders_above_and_mediators_below():
    ax = cs.dag("X -> A -> M -> Y; X -> Y", treatment="A", outcome="Y")
    heights = {text.get_text(): text.get_position()[1] for text in ax.texts if text.get_text()}
    assert heights["X"] > heights["A"] == heights["Y"] > heights["M"]
    assert sum(not text.get_text() for text in ax.texts) == 4


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ("A -> B -> A", {}, "cycle"),
        ("A - B", {}, "Cannot read"),
        ("A -> B", {"outcome": "Y"}, "No arrow has 'Y'"),
        ("A -> B", {"positions": {"A": (0, 0)}}, "lacks 'B'"),
    ],
)
def test_bad_dags(edges, options, message):
    with pytest.raises(cs.SpecificationError, match=message):
        cs.dag(edges, **options)
