"""Plots that check an analysis: balance, overlap and residuals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from causalstats.balance_checks import Balance
from causalstats.effect import Effect
from causalstats.errors import check_option
from causalstats.models import Model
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
from causalstats.tables import relabel


def love_plot(
    balance: Balance,
    *,
    show: str | Sequence[str] | None = None,
    threshold: float = 0.1,
    absolute: bool = False,
    sort: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Each covariate's standardised difference, with one kind of mark for each set of weights.

    `show` picks among "Unweighted" and the labels of the weights. Rows are sorted by their
    unweighted imbalance, unless `sort` is False. Dashed lines mark the `threshold`.

    >>> fit = iptw(nhefs, "wt82_71", "qsmk", confounders)
    >>> ax = love_plot(balance(nhefs, "qsmk", "age + sex + C(exercise)", weights=fit))
    """
    smd = balance.smd.abs() if absolute else balance.smd
    if sort:
        smd = smd.sort_values(smd.columns[0], key=abs, ascending=False, kind="stable")
    shown = [show] if isinstance(show, str) else list(show or smd.columns)
    ax = axes_for(ax, height=1.3 + 0.26 * max(len(smd), 5))
    handles = []
    for name in shown:
        check_option("show", name, list(smd.columns))
        position = smd.columns.get_loc(name)
        color, marker, _ = series(position)
        face = color if position else "none"
        rows = np.arange(len(smd))
        style: dict[str, Any] = {
            "mec": color,
            "mfc": face,
            "marker": marker,
            "mew": 1.5,
            "ls": "",
            "color": color,
        }
        handles += ax.plot(smd[name].to_numpy(), rows, **style)
    ax.axvline(0, **REFERENCE_LINE)
    for limit in [threshold] if absolute else [-threshold, threshold]:
        ax.axvline(limit, linestyle="--", **REFERENCE_LINE)
    label_rows(ax, [relabel(term, balance.labels) for term in smd.index])
    ax.set_xlabel(f"{'Absolute standardised' if absolute else 'Standardised'} difference")
    if len(shown) > 1:
        legend_below(ax, handles, shown)
    return ax


def propensity_plot(
    fit: Effect,
    *,
    weighted: bool = False,
    bins: int = 20,
    arms: tuple[str, str] = ("Treated", "Control"),
    ax: Axes | None = None,
) -> Axes:
    """Mirrored histograms of the propensity score: the treated above, the controls below.

    Bars are shares of their own arm. With `weighted` they use the fit's weights, and should
    then mirror each other.

    >>> ax = propensity_plot(iptw(nhefs, "wt82_71", "qsmk", confounders), weighted=True)
    """
    scores = fit.propensity.dropna().to_numpy()
    weights = fit.weights.to_numpy()[fit.sample.kept] if weighted else np.ones_like(scores)
    edges = np.linspace(0, 1, bins + 1)
    ax = axes_for(ax)
    handles = []
    for arm, sign in ((1, 1), (0, -1)):
        rows = fit.arms == arm
        shares, _ = np.histogram(scores[rows], edges, weights=weights[rows] / weights[rows].sum())
        style = {"color": ARM_MARKS[arm]["color"], "hatch": "" if arm else "//"}
        handles.append(
            ax.bar(edges[:-1], sign * shares, 1 / bins, align="edge", edgecolor="white", **style)
        )
    reach = np.abs(ax.get_ylim()).max()
    ax.axhline(0, **REFERENCE_LINE)
    ax.set(xlim=(0, 1), ylim=(-reach, reach), xlabel="Propensity score")
    ax.set_ylabel("Weighted share of arm" if weighted else "Share of arm")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{abs(100 * share):.3g}%"))
    legend_below(ax, handles, arms)
    return ax


def residual_plot(
    model: Model | Effect, *, against: str | None = None, bins: int = 10, ax: Axes | None = None
) -> Axes:
    """Residuals against fitted values or against one term, with their means in `bins` groups.

    Means that bend away from zero show a wrong functional form.

    >>> ax = residual_plot(ols(nhefs, "wt82_71 ~ qsmk + age"), against="age")
    """
    model = model.model if isinstance(model, Effect) else model
    fit = model.fit
    check_option("against", against, (None, *model.terms[1:]))
    x = fit.fitted if against is None else fit.design.values[:, model.terms.index(against)]
    groups = np.searchsorted(np.quantile(x, np.linspace(0, 1, bins + 1)[1:-1]), x)
    means = [
        [
            np.average(values[groups == g], weights=fit.weights[groups == g])
            for g in np.unique(groups)
        ]
        for values in (x, fit.residuals)
    ]
    ax = axes_for(ax)
    scatter(ax, x, fit.residuals, color=COLORS["blue"])
    ax.axhline(0, **REFERENCE_LINE)
    line = ax.plot(*means, color=COLORS["vermilion"], marker="s", linestyle="-")
    ax.set(xlabel=plain(against or "Fitted value"), ylabel="Residual")
    legend_below(ax, line, ["Group mean"])
    return ax
