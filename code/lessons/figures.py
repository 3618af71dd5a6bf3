"""Figures that only this course needs. The general ones are in `causalstats`."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import causalstats as cs
from causalstats.plots.style import ARM_MARKS, legend_below, scatter, series
from lessons import nhefs
from lessons.collapsibility import Process
from lessons.confounding import X_RANGE, Sample, Study


def nested_love_plots(balance: cs.Balance, models: Mapping[str, Sequence[str]]) -> None:
    """A Love plot for each propensity model, shaded behind the covariates that it includes."""
    _, axes = plt.subplots(1, len(models), figsize=(7.4, 4.9), sharex=True, sharey=True)
    for ax, (name, covariates) in zip(axes, models.items(), strict=True):
        cs.love_plot(balance, show=name, absolute=True, sort=False, ax=ax)
        included = sum(term.split("[")[0] in covariates for term in balance.smd.index)
        ax.axhspan(-0.6, included - 0.5, color=cs.COLORS["sky"], alpha=0.18, linewidth=0)
        ax.set_title(name, fontsize=12)
        ax.set_xlabel("Absolute SMD")


def propensity_panels(fit: cs.Effect, arms: tuple[str, str] = ("Quit", "Kept smoking")) -> None:
    """The arms' propensity scores before and after weighting, on one scale."""
    figure, axes = plt.subplots(1, 2, figsize=(7.2, 3.8))
    for ax, weighted in zip(axes, (False, True), strict=True):
        cs.propensity_plot(fit, weighted=weighted, bins=10, arms=arms, ax=ax)
        ax.legend_.remove()
        ax.set_title("After weighting" if weighted else "Before weighting")
    reach = max(ax.get_ylim()[1] for ax in axes)
    for ax in axes:
        ax.set(ylim=(-reach, reach), ylabel="Share of group")
        ax.label_outer()
    figure.legend(axes[0].containers, arms, loc="outside lower center", ncols=2)


def histogram(values: np.ndarray, marks: Mapping[str, float], xlabel: str) -> None:
    """Counts of some values, with labelled vertical lines."""
    _, ax = plt.subplots()
    ax.hist(values, bins=7, color=cs.COLORS["sky"], edgecolor="white")
    lines = [
        ax.axvline(value, color="black", linestyle=series(index)[2])
        for index, value in enumerate(marks.values())
    ]
    ax.set(xlabel=xlabel, ylabel="Count")
    ax.locator_params(axis="y", integer=True)
    legend_below(ax, lines, list(marks))


def fitted_line(men: pd.DataFrame, model: cs.Model, x: str) -> Axes:
    """A simple regression over its data."""
    _, ax = plt.subplots()
    scatter(ax, men[x].to_numpy(), men[model.outcome].to_numpy(), color=cs.COLORS["blue"])
    ends = pd.DataFrame({x: [men[x].min(), men[x].max()]})
    ax.plot(ends[x], model.predict(ends), color=cs.COLORS["vermilion"], linewidth=2.5)
    ax.set(xlabel=nhefs.LABELS[x], ylabel=nhefs.LABELS[model.outcome])
    return ax


def estimate_paths(estimates: pd.DataFrame, xlabel: str, ylabel: str = "") -> None:
    """A line for each column, running down the rows."""
    figure, ax = plt.subplots(figsize=(6.8, 3.6))
    handles = []
    for index, name in enumerate(estimates):
        color, marker, dashes = series(index)
        handles += ax.plot(estimates[name], estimates.index, color=color, marker=marker, ls=dashes)
    ax.invert_yaxis()
    ax.grid(axis="y")
    ax.set(xlabel=xlabel, ylabel=ylabel)
    figure.legend(handles, list(estimates), loc="outside lower center", ncols=len(handles))


def sampling_panels(
    simulation: cs.Simulation,
    names: Sequence[str],
    marks: Mapping[str, float],
    xlabel: str,
    columns: int = 1,
) -> None:
    """One density for each estimator, on shared axes so that they can be compared."""
    rows = len(names) // columns
    figure, axes = plt.subplots(rows, columns, figsize=(6.8, 4.4), sharex=True)
    for ax, name in zip(np.ravel(axes), names, strict=True):
        cs.sampling_plot(simulation, show=name, marks=marks, ax=ax)
        mark_lines = ax.lines[-len(marks) :]
        ax.legend_.remove()
        ax.set_title(name, fontsize=12, pad=6)
        ax.set(xlabel=xlabel, yticks=[])
        ax.locator_params(axis="x", nbins=6 // columns)
        ax.label_outer()
    figure.legend(mark_lines, list(marks), loc="outside lower center", ncols=len(marks))


def straight_fit(study: Study, sample: Sample, fit: cs.Model) -> None:
    """A simulated sample, its true curves, and the straight lines of `y ~ d + x`."""
    _, ax = plt.subplots()
    grid = np.linspace(*X_RANGE, 100)
    arms = []
    for d in (1, 0):
        rows = sample.d == d
        arms.append(scatter(ax, sample.x[rows], sample.y[rows], **ARM_MARKS[d]))
        predicted = fit.predict(pd.DataFrame({"d": d, "x": grid}))
        ax.plot(grid, predicted, color=ARM_MARKS[d]["color"], linestyle="-", linewidth=3)
        (truth,) = ax.plot(grid, study.expected_outcome(grid, d), "k--", linewidth=1.3)
    ax.set(xlabel="Confounder X", ylabel="Outcome Y")
    legend_below(ax, [*arms, truth], ["Treated", "Control", "True curves"])


def averaged_curves(process: Process) -> None:
    """Risk against X₁ at several values of X₂, and averaged over all of them."""
    _, ax = plt.subplots()
    x1 = np.linspace(-8, 6, 141)
    for x2 in np.linspace(-2, 2, 5):
        risks = cs.arrays.expit(process.index(x1, x2))
        (given,) = ax.plot(x1, risks, color=cs.COLORS["blue"], linestyle="--", linewidth=1.2)
    risks = np.array([process.risk(value) for value in x1])
    (average,) = ax.plot(x1, risks, color=cs.COLORS["vermilion"], linestyle="-", linewidth=3)
    ax.set(xlabel="X₁", ylabel="Risk")
    legend_below(ax, [given, average], ["At one value of X₂", "Averaged over X₂"])
