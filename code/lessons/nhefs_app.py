"""Widget: tick covariates, and watch the balance and the estimates of the lecture move."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from shiny import App, Inputs, reactive, render, ui

from causalstats import arrays
from labkit.drawing import BLUE, INK, ORANGE, Chart, span
from lessons import nhefs
from lessons.widget_parts import ends, interval, layout, number, table

MEN = nhefs.young_men()
CHECKED = nhefs.expand(MEN, nhefs.COVARIATES, every_level=True)
BALANCE_LIMIT = 0.1
HEIGHT = 310
ESTIMATORS: dict[str, Callable[..., arrays.Estimate]] = {
    "Regression": arrays.regression,
    "IPTW": arrays.iptw,
    "Weighted regression": partial(arrays.weighted_regression, se="jackknife"),
    "Entropy balancing": arrays.entropy_balance,
}

app_ui = layout(
    controls=[
        ui.div(
            ui.input_checkbox_group(
                "covariates",
                "Adjust for",
                {name: nhefs.LABELS[name] for name in nhefs.COVARIATES},
                selected=nhefs.COMORBIDITIES,
                inline=True,
            ),
            class_="wide",
        ),
        ui.div(
            ui.input_radio_buttons(
                "weights", "Show the balance after", ["IPTW", "Entropy balancing"], inline=True
            ),
            class_="wide",
        ),
    ],
    outputs=["love_plot", "estimates_plot", "estimates_table"],
)


def server(input: Inputs) -> None:
    @reactive.calc
    def fits() -> dict[str, arrays.Estimate]:
        return estimates(input.covariates())

    @render.ui
    def love_plot() -> ui.HTML:
        return ui.HTML(str(love_chart(imbalance(fits()[input.weights()].weights))))

    @render.ui
    def estimates_plot() -> ui.HTML:
        return ui.HTML(str(estimates_chart(fits())))

    @render.ui
    def estimates_table() -> ui.HTML:
        rows = {name: [number(f.estimate, 3), number(f.se, 3)] for name, f in fits().items()}
        left = np.sum(imbalance(fits()[input.weights()].weights) > BALANCE_LIMIT)
        caption = (
            f"Effect of quitting on BMI change, in kg/m². With these weights, {left} of "
            f"{len(CHECKED)} absolute SMDs are above {BALANCE_LIMIT}."
        )
        return table(caption, ["Method", "Estimate", "SE"], rows)


def estimates(covariates: Sequence[str]) -> dict[str, arrays.Estimate]:
    y, a, x = MEN["bmi_change"], MEN["qsmk"], nhefs.expand(MEN, covariates)
    return {"Naive": arrays.naive(y, a)} | {
        name: estimator(y, a, x) for name, estimator in ESTIMATORS.items()
    }


def imbalance(weights: np.ndarray | None) -> np.ndarray:
    return np.abs(arrays.standardized_differences(MEN["qsmk"], CHECKED, weights))


def love_chart(after: np.ndarray) -> Chart:
    before = imbalance(None)
    left = [name for name, smd in zip(CHECKED, after, strict=True) if smd > BALANCE_LIMIT]
    chart = Chart(
        f"Love plot. Above {BALANCE_LIMIT} after weighting: {', '.join(left) or 'nothing'}.",
        span(0, before, after),
        list(CHECKED),
        "Absolute SMD",
        height=HEIGHT,
    )
    chart.vertical(BALANCE_LIMIT)
    for row, (start, end) in enumerate(zip(before, after, strict=True)):
        chart.line([start, end], [row, row], width=0.7)
        chart.dot(start, row, INK, "○")
        chart.dot(end, row, ORANGE)
    chart.legend([("○", INK, "Unweighted"), ("●", ORANGE, "Weighted")])
    return chart


def estimates_chart(fits: dict[str, arrays.Estimate]) -> Chart:
    values = ", ".join(f"{name} {number(fit.estimate)}" for name, fit in fits.items())
    chart = Chart(
        f"Estimates with 95% intervals: {values}.",
        span([0, 3], ends(fits.values())),  # Wide enough to stay put as boxes are ticked.
        list(fits),
        "Effect on BMI change (kg/m²)",
        height=HEIGHT,
    )
    chart.vertical(0)
    for row, fit in enumerate(fits.values()):
        interval(chart, row, fit, BLUE)
    chart.legend([("●", BLUE, "Estimate and 95% interval")])
    return chart


app = App(app_ui, server)
