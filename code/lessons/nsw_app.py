"""Widget: analyse the job-training data without the experiment, and hold the result against it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from shiny import App, Inputs, reactive, render, ui

from causalstats import arrays
from causalstats.errors import PositivityError
from labkit.drawing import BLUE, GREEN, INK, Chart, span
from lessons import nsw
from lessons.widget_parts import ends, interval, layout, number, table

MEN = nsw.read()
TRIAL, SURVEY = nsw.experiment(MEN), nsw.observational(MEN)
BENCHMARK = arrays.naive(TRIAL["re78"] / 1000, TRIAL["treat"], se="classical")
GROUPS = {"Demographics": nsw.DEMOGRAPHICS, "1974 pay": ["re74"], "1975 pay": ["re75"]}
ESTIMANDS = {"ATT": "ATT: trainees", "ATE": "ATE: everyone", "ATO": "ATO: overlap"}
TRIMS = {"0": "No one", "0.01": "Below 0.01", "0.05": "Below 0.05", "0.1": "Below 0.1"}

app_ui = layout(
    controls=[
        ui.input_select("estimand", "IPTW's target", ESTIMANDS),
        ui.input_select("trim", "Drop scores", TRIMS),
        ui.input_checkbox_group("groups", "Adjust for", list(GROUPS), selected=["Demographics"]),
    ],
    outputs=["estimates_plot", "estimates_table"],
)


@dataclass(frozen=True)
class Analysis:
    fits: dict[str, arrays.Interval]
    note: str


def server(input: Inputs) -> None:
    @reactive.calc
    def analysis() -> Analysis:
        return analyse(input.groups(), input.estimand(), float(input.trim()))

    @render.ui
    def estimates_plot() -> ui.HTML:
        return ui.HTML(str(estimates_chart(analysis().fits)))

    @render.ui
    def estimates_table() -> ui.HTML:
        rows = {
            name: [number(1000 * fit.estimate, 0), number(1000 * fit.se, 0)]
            for name, fit in analysis().fits.items()
        }
        return table(analysis().note, ["Method", "Dollars", "SE"], rows)


def analyse(groups: Sequence[str], estimand: str, trim: float) -> Analysis:
    y, a = SURVEY["re78"] / 1000, SURVEY["treat"]
    x = nsw.matrix(SURVEY, [name for group in groups for name in GROUPS[group]])
    fits: dict[str, arrays.Interval] = {"Experiment": BENCHMARK, "Raw gap": arrays.naive(y, a)}
    try:
        weighted = arrays.iptw(y, a, x, estimand=estimand, trim=trim)
    except PositivityError:
        return Analysis(fits, "With these covariates no score is that high, so nobody is left.")
    kept, weights = weighted.kept, np.asarray(weighted.weights)
    fits |= {"Regression": arrays.regression(y[kept], a[kept], x[kept]), "IPTW": weighted}
    trainees, others = (weights[a[kept] == arm] for arm in (1, 0))
    note = (
        f"Adjusted estimates use {len(trainees):,} trainees and {len(others):,} survey men. "
        f"Weighted, they count like {arrays.effective_sample_size(trainees):,.0f} and "
        f"{arrays.effective_sample_size(others):,.0f}."
    )
    return Analysis(fits, note)


def estimates_chart(fits: dict[str, arrays.Interval]) -> Chart:
    values = ", ".join(f"{name} {number(fit.estimate, 1)}" for name, fit in fits.items())
    chart = Chart(
        f"Estimates in thousands of dollars, with 95% intervals: {values}.",
        span([-10, 4], ends(fits.values())),  # Wide enough to stay put for most choices.
        list(fits),
        "Effect on earnings ($1,000s)",
        height=220,
    )
    chart.vertical(BENCHMARK.estimate)
    for row, (name, fit) in enumerate(fits.items()):
        interval(chart, row, fit, *((GREEN, "■") if name == "Experiment" else (BLUE, "●")))
    chart.legend([("●", BLUE, "With 95% interval"), ("┄", INK, "Benchmark")])
    return chart


app = App(app_ui, server)
