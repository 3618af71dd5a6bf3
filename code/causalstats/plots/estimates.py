"""Plots of estimates: intervals, fitted lines and sampling distributions."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from causalstats.arrays.inputs import Floats
from causalstats.comparisons import Fits, comparable
from causalstats.errors import check_option
from causalstats.estimators import regression
from causalstats.formulas import FormulaLike
from causalstats.plots.style import (
    ARM_MARKS,
    COLORS,
    REFERENCE_LINE,
    axes_for,
    label_rows,
    legend_below,
    plain,
    scatter,
    series,
)
from causalstats.samples import Data
from causalstats.simulation import Simulation
from causalstats.tables import Labels, number, relabel


def forest_plot(fits: Fits, *, truth: float | None = None, ax: Axes | None = None) -> Axes:
    """Estimates with their intervals, from a dict by label or a list. Ratios get a log axis.

    >>> ax = forest_plot([naive(nhefs, "wt82_71", "qsmk"), aipw(nhefs, "wt82_71", "qsmk", "age")])
    """
    labels, estimates = zip(*comparable(fits), strict=True)
    first, rows = estimates[0], np.arange(len(estimates))
    ax = axes_for(ax, height=1.4 + 0.42 * len(rows))
    ax.hlines(rows, *np.array([e.ci for e in estimates]).T, color=COLORS["blue"], linewidth=2)
    ax.scatter([e.estimate for e in estimates], rows, color=COLORS["blue"], s=55, zorder=3)
    ax.axvline(1 if first.is_ratio else 0, **REFERENCE_LINE)
    if truth is not None:
        legend_below(ax, [ax.axvline(truth, color=COLORS["vermilion"], ls="--")], ["Truth"])
    if first.is_ratio:
        ax.set_xscale("log")
        low, high = ax.get_xlim()
        if high / low < 4:
            ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        elif high / low < 200:
            ax.xaxis.set_major_locator(LogLocator(subs=[1, 2, 5]))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter(FuncFormatter(lambda ratio, _: f"{ratio:g}"))
    label_rows(ax, labels)
    ax.set_xlabel(
        f"{'Ratio' if first.is_ratio else 'Estimate'} and {100 * first.level:g}% interval"
    )
    return ax


def adjusted_lines(
    data: Data,
    outcome: str,
    treatment: str,
    covariate: str,
    *,
    others: FormulaLike = "",
    labels: Labels = None,
    arms: tuple[str, str] = ("Treated", "Control"),
    treated: object = None,
    missing: str = "error",
    ax: Axes | None = None,
) -> Axes:
    """The data with a regression's two parallel lines. The gap is the adjusted effect.

    `covariate` is the numeric column on the horizontal axis. Any `others` are adjusted for
    too, and held at their means.

    >>> ax = adjusted_lines(nhefs, "wt82_71", "qsmk", "age", arms=("Quit", "Kept smoking"))
    """
    covariates = [covariate, *([others] if isinstance(others, str) else others)]
    effect = regression(data, outcome, treatment, covariates, treated=treated, missing=missing)
    fit, x = effect.model.fit, effect.sample.numbers(covariate)
    check_option("covariate", covariate, fit.design.names[2:])
    slope = fit.coef[fit.design.names.index(covariate, 2)]
    heights = {1: effect.mean_treated, 0: effect.mean_control}
    ends = np.array([x.min(), x.max()])
    ax = axes_for(ax)
    handles = {}
    for arm in (0, 1):
        rows = effect.arms == arm
        points = scatter(ax, x[rows], fit.y[rows], **ARM_MARKS[arm])
        style = {"color": ARM_MARKS[arm]["color"], "linestyle": "-" if arm else "--"}
        (line,) = ax.plot(ends, heights[arm] + slope * (ends - x.mean()), linewidth=2.5, **style)
        handles[arm] = (points, line)
    low, high = (heights[arm] + slope * (ends[1] - x.mean()) for arm in (0, 1))
    arrow = {"arrowstyle": "|-|,widthA=0.25,widthB=0.25", "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", (ends[1], high), (ends[1], low), arrowprops=arrow)
    gap = f"Gap\n{number(effect.estimate, 2)}"
    ax.annotate(gap, (ends[1], (low + high) / 2), (7, 0), textcoords="offset points", va="center")
    ax.set(xlabel=plain(relabel(covariate, labels)), ylabel=plain(relabel(outcome, labels)))
    legend_below(ax, [handles[1], handles[0]], arms)
    return ax


def sampling_plot(
    simulation: Simulation,
    *,
    show: str | Sequence[str] | None = None,
    marks: Mapping[str, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The density of each estimator over the draws of a `monte_carlo` run.

    `show` picks estimators by name. `marks` are labelled vertical lines; the default is the truth.

    >>> ax = sampling_plot(monte_carlo(lambda rng: rng.normal(size=9).mean(), truth=0))
    """
    names = [show] if isinstance(show, str) else list(show or simulation.results)
    ax = axes_for(ax)
    handles = []
    for name in names:
        check_option("show", name, list(simulation.results))
        color, _, dashes = series(list(simulation.results).index(name))
        grid, density = _kernel_density(simulation[name].estimates)
        handles += ax.plot(grid, density, color=color, linestyle=dashes)
        ax.fill_between(grid, density, color=color, alpha=0.12, linewidth=0)
    if marks is None:
        truths = dict.fromkeys(simulation[name].truth for name in names)
        marks = {"Truth" if len(truths) == 1 else f"Truth ({t:.4g})": t for t in truths}
    for index, value in enumerate(marks.values()):
        handles.append(ax.axvline(value, color="black", linewidth=1.3, linestyle=series(index)[2]))
    ax.set(xlabel="Estimate", ylabel="Density", ylim=(0, None))
    legend_below(ax, handles, [*names, *marks])
    return ax


def _kernel_density(values: Floats) -> tuple[Floats, Floats]:
    """A normal kernel with Silverman's bandwidth, as R's `density` has."""
    quartile_range = np.ptp(np.quantile(values, [0.25, 0.75]))
    spread = min(values.std(ddof=1), quartile_range / 1.34) or values.std(ddof=1) or 1e-3
    width = 0.9 * spread * len(values) ** -0.2
    grid = np.linspace(values.min() - 3 * width, values.max() + 3 * width, 200)
    density = [np.exp(-0.5 * ((point - values) / width) ** 2).mean() for point in grid]
    return grid, np.array(density) / (width * np.sqrt(2 * np.pi))
