"""The result of an estimator."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from causalstats.arrays import Estimate, Fit, Interval
from causalstats.arrays.inputs import Floats
from causalstats.errors import SpecificationError
from causalstats.intervals import dropped_note, error_name, intervals_table, tidy_intervals
from causalstats.models import Model
from causalstats.samples import Sample
from causalstats.tables import ShownAsTable, Table

SCALE_NAMES = {
    "difference": "difference in means",
    "risk_difference": "risk difference",
    "risk_ratio": "risk ratio",
    "rate_ratio": "rate ratio",
    "odds_ratio": "marginal odds ratio",
    "conditional_odds_ratio": "conditional odds ratio",
}
Part = TypeVar("Part")


class AbsentPart(SpecificationError, AttributeError):
    """A method was asked for a piece that it lacks, such as a regression's weights."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Effect(ShownAsTable, Interval):
    """An estimated treatment effect.

    - `estimate`, `se`, `ci`, `p_value`: for a ratio, `se` is that of its logarithm.
    - `n`, `n_treated`, `estimand`, `scale`, `method`, `se_type`, `notes`.
    - `n_dropped`, `n_trimmed`: the rows left out for missing values, and for having no counterpart.
    - `mean_treated`, `mean_control`: the estimated mean outcomes with and without treatment.
    - `weights`, `propensity`: Series with the data's index, for methods that have them.
      A trimmed row has weight 0 and no score.
    - `model`, `propensity_model`: the regressions behind it, each a `Model`.
    """

    method: str
    outcome: str
    treatment: str
    measure: str
    formulas: tuple[str, ...]
    notes: tuple[str, ...]
    details: Estimate
    complete: Sample
    cluster: str | None
    trim: float | None

    @cached_property
    def sample(self) -> Sample:
        return self.complete.within(self.details.kept) if self.n_trimmed else self.complete

    @property
    def arms(self) -> Floats:
        return self.details.study.a.copy()

    @property
    def n(self) -> int:
        return self.details.n

    @property
    def n_treated(self) -> int:
        return int(self.arms.sum())

    @property
    def n_dropped(self) -> int:
        return self.sample.dropped

    @property
    def n_trimmed(self) -> int:
        return len(self.details.kept) - self.n

    @property
    def population(self) -> str:
        """The estimand, and whom it describes if that is no longer everyone."""
        return f"{self.estimand} after trimming" if self.trim and self.n_trimmed else self.estimand

    @property
    def estimand(self) -> str:
        return self.details.estimand

    @property
    def se_type(self) -> str:
        return self.details.se_type

    @property
    def mean_treated(self) -> float:
        return self.details.mean_treated

    @property
    def mean_control(self) -> float:
        return self.details.mean_control

    @property
    def weights(self) -> pd.Series:
        weights = np.zeros(len(self.details.kept))
        weights[self.details.kept] = self._part(self.details.weights, "weights")
        return self.complete.spread(weights, "weight")

    @property
    def propensity(self) -> pd.Series:
        scores = self._part(self.details.propensity, "propensity scores")
        return self.sample.spread(scores, "propensity")

    @property
    def model(self) -> Model:
        fit = self._part(self.details.outcome_fit, "single outcome regression")
        terms = (fit.design.names[0], self.treatment, *fit.design.names[2:])
        covariance = self._part(self.details.outcome_covariance, "single outcome regression")
        units = self.details.study.units
        effects = {} if self.is_ratio else {self.treatment: self.details}
        errors = (covariance, self.se_type, fit.df(self.se_type, units), self.level)
        return Model(self.outcome, terms, fit, *errors, self.sample, None, self.cluster, effects)

    @property
    def propensity_model(self) -> Model:
        fit: Fit = self._part(self.details.propensity_fit, "propensity model")
        errors = (fit.covariance(), "classical", fit.df("classical"), self.level)
        return Model(self.treatment, fit.design.names, fit, *errors, self.sample)

    def _part(self, value: Part | None, name: str) -> Part:
        if value is None:
            raise AbsentPart(f"{self.method} has no {name}. Use an estimator that does.")
        return value

    def tidy(self) -> pd.DataFrame:
        """One row, indexed by the treatment's name, to concatenate with those of other fits."""
        return tidy_intervals({self.treatment: self}).assign(
            method=self.method,
            estimand=self.estimand,
            scale=self.scale,
            se_type=self.se_type,
            n=self.n,
            n_dropped=self.n_dropped,
            n_trimmed=self.n_trimmed,
        )

    def table(self, digits: int = 3) -> Table:
        notes = (
            f"{self.population} of {self.treatment} on {self.outcome}, as a {self.measure}; "
            f"N = {self.n:,} ({self.n_treated:,} treated).",
            *dropped_note(self.n_dropped),
            f"Standard error: {error_name(self.se_type, self.cluster)}.",
            *self.formulas,
            *self.notes,
        )
        return intervals_table("Method", [(self.method, self)], notes, digits)
