"""The bootstrap of a whole analysis, in which every model is fitted again on each resample."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from causalstats import arrays
from causalstats.arrays.design import Design
from causalstats.arrays.uncertainty import allowing_for_few_events
from causalstats.arrays.units import as_units
from causalstats.errors import CausalStatsWarning, SparseDataError, quoted


@dataclass(frozen=True)
class Bootstrapped:
    result: arrays.Estimate
    note: str
    problems: list[CausalStatsWarning]


def bootstrap(
    estimator: Callable[..., arrays.Estimate],
    columns: dict[str, NDArray],
    designs: dict[str, Design],
    resamples: int,
    seed: int,
) -> Bootstrapped:
    """The error is the standard deviation of the estimates. Clusters are drawn whole."""
    result = estimator(**columns, **designs)
    terms = result.outcome_fit.design.names if result.outcome_fit else ()
    units = as_units(columns.get("cluster"), len(result.kept))
    count = len(units.members) if units.clustered else len(result.kept)
    left_out: list[list[str]] = []

    def statistic(drawn: NDArray) -> list[float]:
        rows = np.concatenate([units.members[unit] for unit in drawn]) if units.clustered else drawn
        again, sparse = _fit_what_can_be(
            estimator,
            {role: values[rows] for role, values in columns.items() if role != "cluster"},
            {role: design.take(rows) for role, design in designs.items()},
        )
        left_out.append(sparse)
        fit = again.outcome_fit
        if fit is None or fit.design.names == terms:
            return [again.unbounded, *(fit.coef if fit else ())]
        # A category is absent, which can change the meaning of every coefficient but the effect.
        return [again.unbounded, math.nan, again.unbounded, *[math.nan] * (len(terms) - 2)]

    draws = arrays.bootstrap(statistic, count, resamples=resamples, seed=seed)
    result = replace(
        result,
        se=float(draws[:, 0].std(ddof=1)),
        df=count - 1 if units.clustered else math.inf,
        se_type="bootstrap",
        outcome_covariance=np.cov(draws[:, 1:].T) if terms else None,
    )
    problems, note = [], ""
    if failed := resamples - len(draws):
        problems.append(
            CausalStatsWarning(
                f"{failed} of {resamples} bootstrap resamples could not be fitted and were left "
                "out, which can shrink the error. Use the default error."
            )
        )
    if names := dict.fromkeys(name for sparse in left_out for name in sparse):
        note = (
            f"{sum(map(bool, left_out))} of {resamples} resamples had too few rows to adjust for "
            f"{quoted(names)}, and were fitted without the term at fault."
        )
    return Bootstrapped(allowing_for_few_events(result), note, problems)


def _fit_what_can_be(
    estimator: Callable[..., arrays.Estimate],
    columns: dict[str, NDArray],
    designs: dict[str, Design],
) -> tuple[arrays.Estimate, list[str]]:
    """The estimate, and the columns that it had to do without.

    A resample can miss the few rows that give a category both arms. Discarding it would keep only
    the resamples that have those rows, and so hide how much the estimate depends on them.
    """
    try:
        return estimator(**columns, **designs), []
    except SparseDataError as error:
        known = {name for design in designs.values() for name in design.names}
        sparse = [name for name in error.columns if name in known][:1]
        if not sparse:
            raise
    smaller = {role: design.without(sparse[0]) for role, design in designs.items()}
    result, more = _fit_what_can_be(estimator, columns, smaller)
    return result, sparse + more
