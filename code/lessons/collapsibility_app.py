"""Widget: in a randomised trial the odds ratio depends on X₂; the risk difference does not."""

from dataclasses import replace

import numpy as np
from shiny import App, Inputs, reactive, render, ui

from causalstats.arrays import Interval
from labkit.drawing import BLUE, DASHED, ORANGE, Chart, span
from lessons.collapsibility import Process, trial_estimates
from lessons.widget_parts import ends, layout, new_draw_button, number, table

SEED = 2053  # Plus the count of "New draw". In the first ten, every interval holds the truth.
PEOPLE = 10_000
STRENGTHS = np.linspace(0, 3, 13)

app_ui = layout(
    controls=[
        ui.input_slider("strength", "Strength of X₂", 0, 3, 2, step=0.25),
        ui.input_slider("effect", "Log odds ratio", 0, 2, Process.effect, step=0.25),
        new_draw_button(),
    ],
    outputs=["odds_plot", "risk_plot", "estimates_table"],
)


def server(input: Inputs) -> None:
    @reactive.calc
    def process() -> Process:
        return Process(input.effect(), input.strength())

    @reactive.calc
    def fits() -> dict[str, Interval]:
        rng = np.random.default_rng(SEED + input.new_draw())
        return trial_estimates(process().trial(rng, PEOPLE))

    @render.ui
    def odds_plot() -> ui.HTML:
        return ui.HTML(str(measure_chart("Odds ratio", 1, process(), fits())))

    @render.ui
    def risk_plot() -> ui.HTML:
        return ui.HTML(str(measure_chart("Risk difference", 0, process(), fits())))

    @render.ui
    def estimates_table() -> ui.HTML:
        truth = truths(process())
        rows = {
            name: [number(truth[name], 3), number(fit.estimate, 3)] for name, fit in fits().items()
        }
        caption = (
            f"A randomised trial of {PEOPLE:,} people. With X₂ the odds ratio is conditional; "
            "without it, marginal. In the plots, lines are true values and bars are 95% intervals."
        )
        return table(caption, ["Measure", "Truth", "Trial"], rows)


def truths(process: Process) -> dict[str, float]:
    """What each of the trial's four estimates aims at."""
    return {
        "Odds ratio, with X₂": process.conditional_odds_ratio,
        "Odds ratio, without X₂": process.marginal_odds_ratio,
        "Risk difference, with X₂": process.risk_difference,
        "Risk difference, without X₂": process.risk_difference,
    }


def measure_chart(
    measure: str, no_effect: float, process: Process, fits: dict[str, Interval]
) -> Chart:
    """A measure's true values at every strength of X₂, and the trial's estimates at this one."""
    names = [f"{measure}, with X₂", f"{measure}, without X₂"]
    along = [truths(replace(process, strength=strength)) for strength in STRENGTHS]
    curves = [[truth[name] for truth in along] for name in names]
    adjusted, crude = (fits[name] for name in names)
    chart = Chart(
        f"{measure} against the strength of X₂. At strength {process.strength:g} the trial gives "
        f"{number(adjusted.estimate)} with X₂ and {number(crude.estimate)} without.",
        span(STRENGTHS),
        span(no_effect, curves, ends([adjusted, crude])),
        "Strength of X₂",
        measure,
    )
    styles = [(ORANGE, "●", "none", -0.05), (BLUE, "■", DASHED, 0.05)]
    for name, curve, (colour, mark, dash, shift) in zip(names, curves, styles, strict=True):
        chart.line(STRENGTHS, curve, colour, 2.5, dash)
        chart.line([process.strength + shift] * 2, fits[name].ci, colour, 1.5)
        chart.dot(process.strength + shift, fits[name].estimate, colour, mark)
    chart.legend([("●", ORANGE, "With X₂ (solid)"), ("■", BLUE, "Without X₂ (dashed)")])
    return chart


app = App(app_ui, server)
