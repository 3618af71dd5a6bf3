"""The checked rows that an estimator works on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from causalstats.arrays.design import Covariates, Design, as_design
from causalstats.arrays.inputs import Floats, Mask, as_column, as_treatment
from causalstats.arrays.units import Units, as_units
from causalstats.errors import DataError, SpecificationError, check_option

ESTIMANDS = ("ATE", "ATT", "ATO")


@dataclass(frozen=True, eq=False)
class Study:
    """Outcome `y` and treatment `a` of the `kept` rows, and what is to be estimated from them.

    With an exposure, `y` is each row's rate and `time` is how much that row counts.
    """

    y: Floats
    a: Floats
    time: Floats
    units: Units
    kept: Mask
    estimand: str
    scale: str
    level: float

    def __post_init__(self) -> None:
        if not self.units.clustered:
            return
        for arm, rows in (("treated", self.a), ("control", 1 - self.a)):
            if np.count_nonzero(self.units.total(rows)) < 2:
                raise DataError(
                    f"All the {arm} rows have one value of 'cluster', so the effect cannot be "
                    "told from that cluster's luck. Each arm needs several clusters."
                )

    @property
    def target(self) -> Floats:
        """How much each row counts in the average effect."""
        return target_rows(self.a, self.estimand) * self.time

    def design(self, covariates: Covariates) -> Design:
        design = as_design(covariates, len(self.kept))
        return (design if self.kept.all() else design.take(self.kept)).independent()

    def within(self, rows: Mask) -> "Study":
        kept = self.kept.copy()
        kept[self.kept] = rows
        columns = self.y[rows], as_treatment(self.a[rows]), self.time[rows]
        return Study(*columns, self.units.take(rows), kept, self.estimand, self.scale, self.level)


def as_study(
    outcome: ArrayLike,
    treatment: ArrayLike,
    estimand: str,
    level: float,
    cluster: ArrayLike | None,
    scale: str = "difference",
    exposure: ArrayLike | None = None,
) -> Study:
    y = as_column(outcome, "outcome")
    a, time = as_treatment(treatment, len(y)), np.ones_like(y)
    check_option("estimand", estimand, ESTIMANDS)
    if scale == "rate_ratio" and y.min() < 0:
        raise SpecificationError(
            "scale='rate_ratio' needs counts, but 'outcome' is negative in some rows. "
            "Correct them, or use scale='difference'."
        )
    if exposure is not None:
        time = as_column(exposure, "exposure", len(y))
        if scale != "rate_ratio":
            raise SpecificationError("An exposure makes counts into rates. Add scale='rate_ratio'.")
        if time.min() <= 0:
            raise DataError(
                f"'exposure' is zero or negative in {np.sum(time <= 0)} rows. "
                "Remove the rows that were never at risk."
            )
    everyone = np.ones(len(y), dtype=bool)
    return Study(y / time, a, time, as_units(cluster, len(y)), everyone, estimand, scale, level)


def target_rows(treatment: Floats, estimand: str) -> Floats:
    """1 for each row that the effect is averaged over: all for the ATE, the treated for the ATT."""
    if estimand == "ATO":
        raise SpecificationError(
            "estimand='ATO' is defined by overlap weights. Use iptw or weighted_regression."
        )
    check_option("estimand", estimand, ESTIMANDS)
    return np.ones_like(treatment) if estimand == "ATE" else treatment
