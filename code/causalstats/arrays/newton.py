"""Newton's method, for the logit, the Poisson regression and entropy balancing."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from causalstats.arrays.design import weighted_gram
from causalstats.arrays.distributions import expit
from causalstats.arrays.inputs import Floats

MAX_STEPS = 50
SHORT_STEP = 1e-3  # What remains after a step this short and one more is less than its cube.


class Loss(Protocol):
    """A convex function of `x @ coef`, whose derivatives depend on each row's `mean`."""

    @property
    def x(self) -> Floats: ...
    def value(self, coef: Floats) -> float: ...
    def mean(self, coef: Floats) -> Floats: ...
    def gradient(self, mean: Floats) -> Floats: ...
    def hessian(self, mean: Floats) -> Floats: ...


@dataclass(frozen=True)
class LogitLoss:
    """Minus the log likelihood of a logistic regression."""

    x: Floats
    y: Floats
    weights: Floats | None

    def value(self, coef: Floats) -> float:
        log_odds = self.x @ coef
        log_normaliser = np.maximum(log_odds, 0) + np.log(1 + np.exp(-np.abs(log_odds)))
        return float(self._weigh(log_normaliser - self.y * log_odds).sum())

    def mean(self, coef: Floats) -> Floats:
        return expit(self.x @ coef)

    def gradient(self, mean: Floats) -> Floats:
        return self._weigh(mean - self.y) @ self.x

    def hessian(self, mean: Floats) -> Floats:
        return weighted_gram(self.x, self._weigh(mean * (1 - mean)))

    def _weigh(self, terms: Floats) -> Floats:
        return terms if self.weights is None else self.weights * terms


@dataclass(frozen=True)
class ExponentialLoss:
    """Σ w exp(β'x) − β'goal, which is least where Σ w exp(β'x) x equals the goal."""

    x: Floats
    goal: Floats
    weights: Floats | float

    def value(self, coef: Floats) -> float:
        return float(self.mean(coef).sum() - self.goal @ coef)

    def mean(self, coef: Floats) -> Floats:
        return self.weights * np.exp(np.minimum(self.x @ coef, 300))

    def gradient(self, mean: Floats) -> Floats:
        return mean @ self.x - self.goal

    def hessian(self, mean: Floats) -> Floats:
        return weighted_gram(self.x, mean)


def minimise(loss: Loss, coef: Floats) -> tuple[Floats, bool]:
    """Repeat coef ← coef − Hessian⁻¹ gradient, and say whether that reached a minimum.

    Where none exists, the steps never shrink and the curvature fades in their direction.
    """
    for _ in range(MAX_STEPS):
        mean = loss.mean(coef)
        curvatures, directions = np.linalg.eigh(loss.hessian(mean))
        if not curvatures[0] > max(1e-13 * curvatures[-1], 1e-30):
            break
        inverse = directions / curvatures @ directions.T
        step = inverse @ loss.gradient(mean)
        reach = np.abs(loss.x @ step).max()
        if reach > 1:  # Only a step that moves some row by more than 1 can make matters worse.
            current = loss.value(coef)
            while reach > 1 and not loss.value(coef - step) <= current:
                step, reach = step / 2, reach / 2
        coef = coef - step
        if reach < SHORT_STEP:
            return coef - inverse @ loss.gradient(loss.mean(coef)), True
    return coef, False
