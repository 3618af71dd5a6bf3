"""A simulated observational study with one confounder, in which the true effect is known.

    X ~ Uniform(−2, 2),  logit P(D = 1 | X) = (c/4)(X + X² − 4/3),  ε ~ N(0, 1)
    linear:     Y = 1 + 2X + ATE·D + ε
    quadratic:  Y = 1 + X + 2X² + ATE·D + ε

X² drives treatment as well as the quadratic outcome. Were it unrelated to treatment, a model
that left it out would be noisy but not biased.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from causalstats import arrays
from lessons import population

X_RANGE = (-2.0, 2.0)
NOISE_LIMIT = 2  # In standard errors: chance alone goes further about one time in twenty.


class Sample(NamedTuple):
    y: np.ndarray
    d: np.ndarray
    x: np.ndarray


@dataclass(frozen=True)
class Study:
    """The truth, which the analyst does not see."""

    n: int = 500
    ate: float = 2
    confounding: float = 1.5
    shape: str = "linear"

    def log_odds_of_treatment(self, x: np.ndarray) -> np.ndarray:
        return self.confounding / 4 * (x + x**2 - 4 / 3)

    def expected_outcome(self, x: np.ndarray, d: np.ndarray | int) -> np.ndarray:
        untreated = {"linear": 1 + 2 * x, "quadratic": 1 + x + 2 * x**2}[self.shape]
        return untreated + self.ate * d

    def draw(self, rng: np.random.Generator) -> Sample:
        x = rng.uniform(*X_RANGE, self.n)
        d = (rng.random(self.n) < arrays.expit(self.log_odds_of_treatment(x))).astype(float)
        return Sample(self.expected_outcome(x, d) + rng.normal(size=self.n), d, x)


@dataclass(frozen=True)
class Models:
    """The analyst's choice: whether each model has X² as well as X."""

    outcome_squared: bool = False
    propensity_squared: bool = True

    def outcome_terms(self, x: np.ndarray) -> np.ndarray:
        return powers(x, self.outcome_squared)

    def propensity_terms(self, x: np.ndarray) -> np.ndarray:
        return powers(x, self.propensity_squared)

    def estimate(self, sample: Sample) -> dict[str, arrays.Estimate]:
        y, d, x = sample
        for_outcome, for_propensity = self.outcome_terms(x), self.propensity_terms(x)
        return {
            "Naive": arrays.naive(y, d),
            "Regression": arrays.regression(y, d, for_outcome),
            "IPW": arrays.iptw(y, d, for_propensity),
            "AIPW": arrays.aipw(y, d, for_outcome, for_propensity),
        }


TWO_BY_TWO = {
    "Both models right": Models(outcome_squared=True, propensity_squared=True),
    "Only the outcome model right": Models(outcome_squared=True, propensity_squared=False),
    "Only the propensity model right": Models(outcome_squared=False, propensity_squared=True),
    "Both models wrong": Models(outcome_squared=False, propensity_squared=False),
}


def powers(x: np.ndarray, squared: bool) -> np.ndarray:
    return np.column_stack([x, x**2] if squared else [x])


def errors_off(fit: arrays.Interval, truth: float) -> float:
    """The distance from the truth, in standard errors."""
    return abs(fit.estimate - truth) / fit.se


def within_noise(fit: arrays.Interval, truth: float) -> bool:
    return errors_off(fit, truth) <= NOISE_LIMIT


def repeat(
    study: Study, models: Models, replications: int, seed: int = 0
) -> dict[str, arrays.Performance]:
    """Each estimator's record over many draws of the same study."""
    return arrays.monte_carlo(
        lambda rng: models.estimate(study.draw(rng)),
        truth=study.ate,
        replications=replications,
        seed=seed,
    )


def lasting_bias(study: Study, models: Models) -> dict[str, float]:
    """The bias that no sample size removes: each estimator's error on the whole population."""
    grid, shares = population.uniform(*X_RANGE)
    x, d, shares = population.split(grid, shares, study.log_odds_of_treatment(grid))
    y, terms = study.expected_outcome(x, d), models.outcome_terms(x)
    propensity = arrays.logit(d, models.propensity_terms(x), shares).fitted
    weighted = shares * arrays.inverse_probability_weights(d, propensity)

    def coefficient(covariates: np.ndarray, weights: np.ndarray) -> float:
        return float(arrays.least_squares(y, covariates, weights).coef[1])

    def arm_mean(arm: int, correction: np.ndarray) -> float:
        rows = d == arm
        predicted = arrays.least_squares(y[rows], terms[rows], shares[rows]).predict(terms)
        return float(shares @ predicted + correction[rows] @ (y - predicted)[rows])

    limits = {
        "Naive": coefficient(d, shares),
        "Regression": coefficient(np.column_stack([d, terms]), shares),
        "Lin": arm_mean(1, np.zeros_like(y)) - arm_mean(0, np.zeros_like(y)),
        "IPW": coefficient(d, weighted),
        "Weighted regression": coefficient(np.column_stack([d, terms]), weighted),
        "AIPW": arm_mean(1, weighted) - arm_mean(0, weighted),
    }
    return {name: limit - study.ate for name, limit in limits.items()}
