"""Estimators, diagnostics, tables and plots for teaching causal inference.

Names load on first use, so a page pays only for what it calls, and `causalstats.arrays`
imports with NumPy alone.
"""

# ruff: noqa: F401
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causalstats.balance_checks import Balance, balance
    from causalstats.comparisons import coefficient_table, estimates_table
    from causalstats.effect import Effect
    from causalstats.errors import (
        BalanceError,
        CausalStatsError,
        CausalStatsWarning,
        CodingWarning,
        CollinearityError,
        DataError,
        OverlapWarning,
        PositivityError,
        SeparationError,
        SparseDataError,
        SpecificationError,
    )
    from causalstats.estimators import (
        aipw,
        conditional_odds_ratio,
        entropy_balance,
        iptw,
        naive,
        regression,
        standardize,
        weighted_regression,
    )
    from causalstats.graphs import adjustment_sets, is_adjustment_set
    from causalstats.marginal_effects import MarginalEffects, average_marginal_effects
    from causalstats.models import Model, logit, ols
    from causalstats.omitted import OmittedVariableBias, omitted_variable_bias
    from causalstats.plots.dags import dag
    from causalstats.plots.diagnostics import love_plot, propensity_plot, residual_plot
    from causalstats.plots.estimates import adjusted_lines, forest_plot, sampling_plot
    from causalstats.plots.style import COLORS, use_style
    from causalstats.positivity_checks import Overlap, Positivity, overlap, positivity
    from causalstats.sensitivity import EValue, Robustness, e_value, robustness_value
    from causalstats.simulation import Simulation, monte_carlo
    from causalstats.tables import Table, table

_NAMES = {
    "estimators": "naive regression standardize iptw weighted_regression aipw entropy_balance "
    "conditional_odds_ratio",
    "effect": "Effect",
    "models": "ols logit Model",
    "marginal_effects": "average_marginal_effects MarginalEffects",
    "balance_checks": "balance Balance",
    "positivity_checks": "overlap positivity Overlap Positivity",
    "omitted": "omitted_variable_bias OmittedVariableBias",
    "sensitivity": "e_value robustness_value EValue Robustness",
    "graphs": "adjustment_sets is_adjustment_set",
    "tables": "table Table",
    "comparisons": "estimates_table coefficient_table",
    "plots.style": "use_style COLORS",
    "plots.diagnostics": "love_plot propensity_plot residual_plot",
    "plots.estimates": "forest_plot adjusted_lines sampling_plot",
    "plots.dags": "dag",
    "simulation": "monte_carlo Simulation",
    "errors": "CausalStatsError DataError SpecificationError CollinearityError SeparationError "
    "PositivityError BalanceError SparseDataError CausalStatsWarning OverlapWarning CodingWarning",
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name == "arrays":
        return import_module(f"{__name__}.arrays")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "arrays"]
