"""An estimate with its uncertainty, and how two arms' means become one."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from causalstats.arrays import few_events
from causalstats.arrays.distributions import critical_value, two_sided_p
from causalstats.arrays.inputs import Floats, Mask, is_binary
from causalstats.arrays.study import Study
from causalstats.errors import DataError, SpecificationError, check_option

if TYPE_CHECKING:
    from causalstats.arrays.fits import Fit

SCALES = ("difference", "risk_ratio", "odds_ratio", "rate_ratio")


@dataclass(frozen=True, eq=False)
class Interval:
    """An `estimate` with its standard error `se`, interval `ci` and `p_value`.

    For a ratio, `se` is that of its logarithm, and the interval is symmetric on that scale.
    A risk difference with few events has the arms' `risks`, and Newcombe's interval.
    """

    estimate: float
    se: float
    df: float = math.inf
    level: float = 0.95
    scale: str = "difference"
    risks: tuple[few_events.Risk, few_events.Risk] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not 0 < self.level < 1:
            raise SpecificationError(
                f"level={self.level!r} is not between 0 and 1. For a 95% interval, write 0.95."
            )

    @property
    def is_ratio(self) -> bool:
        return self.scale != "difference"

    @property
    def unbounded(self) -> float:
        """The estimate on the scale of its standard error: the logarithm of a ratio."""
        return math.log(self.estimate) if self.is_ratio else self.estimate

    @property
    def ci(self) -> tuple[float, float]:
        z = critical_value(self.level, self.df)
        below, above = few_events.margins(self.risks, z) if self.risks else [z * self.se] * 2
        limits = np.array([self.unbounded - below, self.unbounded + above])
        low, high = (np.exp(limits) if self.is_ratio else limits).tolist()
        return low, high

    @property
    def statistic(self) -> float:
        """How many standard errors the estimate lies from no effect."""
        if self.risks:
            return few_events.statistic(self.risks, self.estimate)
        return self.unbounded / self.se if self.se else self.unbounded * math.inf

    @property
    def p_value(self) -> float:
        return two_sided_p(self.statistic, self.df)


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate(Interval):
    """What every array estimator returns: an `Interval`, and the pieces behind it.

    `mean_treated` and `mean_control` are the estimated mean outcomes with and without treatment.
    `weights`, `propensity_fit` and `outcome_fit` are None for methods that have none.
    They describe the `n` rows that were used, which `kept` marks among those given.
    """

    study: Study = field(repr=False)
    se_type: str
    mean_treated: float
    mean_control: float
    weights: Floats | None = field(default=None, repr=False)
    propensity_fit: "Fit | None" = field(default=None, repr=False)
    outcome_fit: "Fit | None" = field(default=None, repr=False)
    outcome_covariance: Floats | None = field(default=None, repr=False)

    @property
    def n(self) -> int:
        return len(self.study.y)

    @property
    def kept(self) -> Mask:
        return self.study.kept

    @property
    def estimand(self) -> str:
        conditional = self.scale == "conditional_odds_ratio"
        return "Conditional effect" if conditional else self.study.estimand

    @property
    def propensity(self) -> Floats | None:
        return self.propensity_fit.fitted if self.propensity_fit else None


def contrast(study: Study, means: Floats, covariance: Floats, **details: Any) -> Estimate:
    """Compare the means (treated, control) on a scale. The error follows by the delta method."""
    scale = study.scale
    check_option("scale", scale, SCALES)
    treated, control = means.tolist()
    slopes: Floats
    if scale == "difference":
        estimate, slopes = treated - control, np.ones(2)
    elif scale != "rate_ratio" and not is_binary(study.y):
        raise SpecificationError(
            f"scale={scale!r} needs 'outcome' coded 0/1. Recode it, or use scale='difference', "
            "or 'rate_ratio' for counts."
        )
    elif means.min() < 1e-12 or (scale == "odds_ratio" and means.max() > 1 - 1e-12):
        raise DataError(
            f"The estimated means are {treated:.3f} and {control:.3f}, so scale={scale!r} has no "
            "finite interval. Use scale='difference'."
        )
    elif scale != "odds_ratio":
        estimate, slopes = treated / control, 1 / means
    else:
        estimate = (treated / (1 - treated)) / (control / (1 - control))
        slopes = 1 / (means * (1 - means))
    gradient = slopes * [1, -1]
    return Estimate(
        estimate=estimate,
        se=math.sqrt(max(float(gradient @ covariance @ gradient), 0)),
        scale=scale,
        level=study.level,
        study=study,
        mean_treated=treated,
        mean_control=control,
        **details,
    )
