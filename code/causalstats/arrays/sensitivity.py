"""How strong a hidden confounder would have to be to explain an estimate away."""

import math

from causalstats.arrays.distributions import critical_value
from causalstats.errors import SpecificationError


def e_value(ratio: float) -> float:
    """VanderWeele and Ding's RR + √(RR (RR − 1)), after inverting a risk ratio below 1.

    >>> round(e_value(3.9), 2)
    7.26
    """
    if not ratio > 0:
        raise SpecificationError(f"A risk ratio is above 0, and this is {ratio!r}.")
    ratio = max(ratio, 1 / ratio)
    return ratio + math.sqrt(ratio * (ratio - 1))


def robustness_value(statistic: float, df: float, level: float | None = None) -> float:
    """Cinelli and Hazlett's (√(f⁴ + 4f²) − f²)/2, where f is a classical t statistic over √df.

    A confounder that explains this share of what is left of both treatment and outcome can bring
    the coefficient to zero. With a `level`, it is the share that brings the interval to zero.

    >>> round(robustness_value(4.18445, 783), 4)
    0.1388
    """
    if not 1 < df < math.inf:
        raise SpecificationError(f"df={df!r} must be a regression's residual degrees of freedom.")
    f = abs(statistic) / math.sqrt(df)
    needed = 0 if level is None else critical_value(level, df - 1) / math.sqrt(df - 1)
    if needed * f > 1:  # Explaining more of the outcome would then only narrow the interval.
        return max(f**2 - needed**2, 0) / (1 + f**2)
    excess = max(f - needed, 0)
    return (math.sqrt(excess**4 + 4 * excess**2) - excess**2) / 2
