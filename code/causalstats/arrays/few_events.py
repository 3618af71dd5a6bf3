"""Newcombe's interval for a difference of risks, for when an arm has few events.

The usual interval takes an arm's noise from its own risk, so an arm with no events seems to have
none. Wilson's limits take it from the risk being tested, and Newcombe combines two arms' limits.
"""

import math
from dataclasses import dataclass

FEW = 10  # Events, or non-events, in an arm.


@dataclass(frozen=True)
class Risk:
    """An arm's risk, and the number of independent rows that it is worth."""

    value: float
    size: float

    @property
    def has_few_events(self) -> bool:
        return min(self.value, 1 - self.value) * self.size < FEW - 1e-9

    def margins(self, z: float) -> tuple[float, float]:
        """The distances down and up to Wilson's limits, the p where |value − p| = z √(p(1−p)/n)."""
        p, pull = self.value, z**2 / self.size
        shift = pull * (0.5 - p)
        half = math.sqrt(pull * p * (1 - p) + pull**2 / 4)
        return (half - shift) / (1 + pull), (half + shift) / (1 + pull)


def margins(risks: tuple[Risk, Risk], z: float) -> tuple[float, float]:
    """How far the interval reaches below and above the treated risk minus the control risk."""
    (treated_down, treated_up), (control_down, control_up) = (risk.margins(z) for risk in risks)
    return math.hypot(treated_down, control_up), math.hypot(treated_up, control_down)


def statistic(risks: tuple[Risk, Risk], difference: float) -> float:
    """The z at which the interval just reaches zero, so that the p-value agrees with it."""
    low, high = 0.0, 1000.0
    for _ in range(60):
        z = (low + high) / 2
        below, above = margins(risks, z)
        if (below if difference > 0 else above) < abs(difference):
            low = z
        else:
            high = z
    return math.copysign(low, difference)
