"""Widget: four estimators on a simulated study whose true effect is known."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from shiny import App, Inputs, reactive, render, ui

from causalstats.arrays import Estimate, Performance
from labkit.drawing import BLUE, DASHED, GREEN, INK, ORANGE, Chart, span
from lessons import confounding
from lessons.confounding import NOISE_LIMIT, X_RANGE, Models, Sample, Study
from lessons.widget_parts import ends, interval, layout, new_draw_button, number, table

SEED = 2084  # Plus the count of "New draw". The first ten draws bear out the things to try.
DRAWS = 200
ARMS = [(1, ORANGE, "round"), (0, BLUE, "square")]

app_ui = layout(
    controls=[
        ui.input_slider("n", "Sample size", 200, 2000, Study.n, step=100),
        ui.input_slider("ate", "True ATE", 0, 5, Study.ate, step=0.5),
        ui.input_slider("confounding", "Confounding", 0, 3, Study.confounding, step=0.25),
        ui.input_radio_buttons(
            "shape", "True outcome", {"linear": "Linear", "quadratic": "Quadratic"}
        ),
        ui.input_checkbox_group(
            "squared",
            "Models with X²",
            {"outcome": "Outcome", "propensity": "Propensity"},
            selected=["propensity"],
        ),
        ui.input_radio_buttons("view", "Show", {"one": "One draw", "many": f"{DRAWS} draws"}),
        new_draw_button(),
    ],
    outputs=["data_plot", "estimates_plot", "estimates_table"],
)


def server(input: Inputs) -> None:
    @reactive.calc
    def study() -> Study:
        return Study(input.n(), input.ate(), input.confounding(), input.shape())

    @reactive.calc
    def models() -> Models:
        return Models("outcome" in input.squared(), "propensity" in input.squared())

    @reactive.calc
    def sample() -> Sample:
        return study().draw(np.random.default_rng(SEED + input.new_draw()))

    @reactive.calc
    def fits() -> dict[str, Estimate]:
        return models().estimate(sample())

    @reactive.calc
    def records() -> dict[str, Performance]:
        return confounding.repeat(study(), models(), DRAWS, SEED + input.new_draw())

    @render.ui
    def data_plot() -> ui.HTML:
        return ui.HTML(str(data_chart(study(), models(), sample(), fits()["Regression"])))

    @render.ui
    def estimates_plot() -> ui.HTML:
        many = input.view() == "many"
        return ui.HTML(str(draws_chart(records()) if many else fits_chart(fits(), study().ate)))

    @render.ui
    def estimates_table() -> ui.HTML:
        many = input.view() == "many"
        return draws_table(records()) if many else fits_table(fits(), study().ate)


def data_chart(study: Study, models: Models, sample: Sample, regression: Estimate) -> Chart:
    grid = np.linspace(*X_RANGE, 41)
    assert regression.outcome_fit
    untreated = regression.outcome_fit.predict(
        np.column_stack([np.zeros_like(grid), models.outcome_terms(grid)])
    )
    gap = regression.estimate
    chart = Chart(
        f"Outcome against confounder for {study.n} people, with the true {study.shape} curves "
        f"and the regression's fitted ones, which are {number(gap)} apart.",
        span(X_RANGE, pad=0.02),
        span(sample.y, untreated, untreated + gap, pad=0.02),
        "Confounder X",
        "Outcome Y",
    )
    for d, colour, shape in ARMS:
        chart.cloud(sample.x[sample.d == d], sample.y[sample.d == d], colour, shape)
    for d, colour, _ in ARMS:
        chart.line(grid, untreated + d * gap, colour, 3)
        chart.line(grid, study.expected_outcome(grid, d), width=1.3, dash=DASHED)
    at_zero = untreated[len(grid) // 2]
    chart.line([0, 0], [at_zero, at_zero + gap], width=2.5)
    chart.label(0, at_zero + gap / 2, f"gap {number(gap)}")
    chart.legend(
        [("●", ORANGE, "Treated"), ("■", BLUE, "Control"), ("—", INK, "Fit"), ("┄", INK, "Truth")]
    )
    return chart


def truth_chart(
    description: str, names: list[str], truth: float, values: Sequence[ArrayLike]
) -> Chart:
    """A row for each estimator. The axis stays put unless a value would fall off it."""
    axis = span([truth - 0.6, truth + 1.6], *values)
    chart = Chart(description, axis, names, "Estimated effect")
    chart.vertical(truth)
    return chart


def fits_chart(fits: dict[str, Estimate], truth: float) -> Chart:
    off = [name for name, fit in fits.items() if not confounding.within_noise(fit, truth)]
    description = (
        f"Four estimates with 95% intervals, against the true effect of {truth:g}. "
        f"Further off than chance explains: {', '.join(off) or 'none'}."
    )
    chart = truth_chart(description, list(fits), truth, ends(fits.values()))
    for row, (name, fit) in enumerate(fits.items()):
        interval(chart, row, fit, *((ORANGE, "✕") if name in off else (GREEN, "●")))
    chart.legend([("┄", INK, "True ATE"), ("●", GREEN, "Within noise"), ("✕", ORANGE, "Off")])
    return chart


def draws_chart(records: dict[str, Performance]) -> Chart:
    truth = records["Naive"].truth
    averages = ", ".join(f"{name} {number(record.mean)}" for name, record in records.items())
    description = f"Estimates from {DRAWS} draws. The truth is {truth:g}. Averages: {averages}."
    chart = truth_chart(description, list(records), truth, [r.estimates for r in records.values()])
    for row, record in enumerate(records.values()):
        chart.cloud(record.estimates, row + np.linspace(-0.28, 0.28, DRAWS), BLUE)
        chart.line([record.mean] * 2, [row - 0.36, row + 0.36], width=2.5)
    chart.legend([("┄", INK, "True ATE"), ("●", BLUE, "One draw"), ("—", INK, "Average")])
    return chart


def fits_table(fits: dict[str, Estimate], truth: float) -> ui.HTML:
    rows = {
        name: [
            number(fit.estimate, 3),
            number(fit.estimate - truth, 3, "+"),
            f"{confounding.errors_off(fit, truth):.1f} "
            + ("✓" if confounding.within_noise(fit, truth) else "✗"),
        ]
        for name, fit in fits.items()
    }
    caption = (
        f"True ATE: {truth:g}. The error is bias plus noise. "
        f"✓ is within {NOISE_LIMIT} standard errors (SEs) of the truth; ✗ is further off."
    )
    return table(caption, ["Method", "Estimate", "Error", "SEs off"], rows)


def draws_table(records: dict[str, Performance]) -> ui.HTML:
    rows = {
        name: [number(r.bias, 3, "+"), number(r.sd, 3), f"{r.coverage:.0%}"]
        for name, r in records.items()
    }
    caption = (
        f"True ATE: {records['Naive'].truth:g}. Bias is the average error in {DRAWS} draws, and SD "
        "the noise. “Covers” is how often the 95% interval holds the truth."
    )
    return table(caption, ["Method", "Bias", "SD", "Covers"], rows)


app = App(app_ui, server)
