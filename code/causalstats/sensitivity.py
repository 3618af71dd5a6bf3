"""How strong would a hidden confounder have to be? The E-value and the robustness value."""

import math
from dataclasses import dataclass

import numpy as np

from causalstats import arrays
from causalstats.arrays.inputs import is_binary
from causalstats.effect import Effect
from causalstats.errors import SpecificationError, check_option
from causalstats.models import Model
from causalstats.tables import ShownAsTable, Table, table

RARE = 0.15  # Below this risk, an odds ratio is read as a risk ratio.
LOG_RATIO_PER_SD = 0.91  # VanderWeele and Ding's conversion of a standardised difference.


@dataclass(frozen=True, eq=False, repr=False)
class EValue(ShownAsTable):
    """The E-values of the `estimate` and of the interval's `limit` nearer to no effect.

    `risk_ratio` is the estimate that they were found from, which may be `approximate`.
    """

    estimate: float
    limit: float
    risk_ratio: float
    approximate: bool

    def table(self, digits: int = 2) -> Table:
        return table(
            {
                "To remove": ["The estimate", "Its significance"],
                "E-value": [self.estimate, self.limit],
            },
            digits=digits,
            note=f"From {'an approximate' if self.approximate else 'a'} risk ratio of "
            f"{self.risk_ratio:.{digits}f}.",
        )


def e_value(fit: Effect) -> EValue:
    """The least risk ratio, with both treatment and outcome, that could explain an effect away.

    It follows VanderWeele and Ding. A risk or rate ratio is used as it is, and so is the odds
    ratio of an outcome rarer than 15%. Otherwise an odds ratio stands in by its square root, and a
    difference of d standard deviations by exp(0.91 d). For a ratio from a paper, use
    `arrays.e_value`.

    >>> round(e_value(iptw(nhefs, "wt82_71", "qsmk", confounders)).estimate, 1)
    2.3
    """
    if not isinstance(fit, Effect):
        raise SpecificationError(
            "e_value needs an estimator's result. For a number use arrays.e_value."
        )
    y, values = fit.details.study.y, np.array([fit.estimate, *fit.ci])
    if fit.scale == "difference" and is_binary(y):
        raise SpecificationError(
            f"An E-value for the 0/1 outcome {fit.outcome!r} needs a ratio. "
            "Use an estimator with scale='risk_ratio'."
        )
    if fit.scale == "difference":
        values = np.exp(LOG_RATIO_PER_SD * values / y.std(ddof=1))
    elif fit.scale.endswith("odds_ratio") and y.mean() >= RARE:
        values = np.sqrt(values)
    ratio, low, high = values.tolist()
    nearest_to_one = min(max(low, 1), high)
    approximate = fit.scale not in ("risk_ratio", "rate_ratio")
    return EValue(arrays.e_value(ratio), arrays.e_value(nearest_to_one), ratio, approximate)


@dataclass(frozen=True)
class Bound:
    """The most that a confounder could explain of `treatment` and `outcome`, as partial R²s, and
    the `estimate` that would then be left."""

    treatment: float
    outcome: float
    estimate: float


@dataclass(frozen=True, eq=False, repr=False)
class Robustness(ShownAsTable):
    """The robustness values of the `estimate` and of the interval's `limit`.

    `partial_r_squared` is the share of the treatment that a confounder would need to explain if it
    explained all of the outcome. `bound("age", times=2)` is the worst that one twice as strong as
    that covariate could do: its partial R² with `treatment` and `outcome`, and the `estimate` left.
    """

    estimate: float
    limit: float
    partial_r_squared: float
    _model: Model
    _column: int

    def bound(self, covariate: str, times: float = 1) -> Bound:
        fit, column, terms = self._model.fit, self._column, self._model.terms
        others = [term for j, term in enumerate(terms) if j not in (0, column)]
        check_option("covariate", covariate, others)
        rest = np.delete(fit.design.values, [0, column], axis=1)
        of_treatment = arrays.least_squares(fit.design.values[:, column], rest, fit.weights)
        with_treatment = _partial_r_squared(of_treatment, 1 + others.index(covariate))
        with_outcome = _partial_r_squared(fit, terms.index(covariate))
        treatment = times * with_treatment / (1 - with_treatment)
        if not 0 <= treatment < 1:
            raise _too_strong(covariate, times)
        shared = treatment * with_treatment / (1 - times * with_treatment)
        strength = (math.sqrt(times) + math.sqrt(shared)) ** 2 / (1 - shared)
        outcome = strength * with_outcome / (1 - with_outcome)
        if not 0 <= outcome <= 1:
            raise _too_strong(covariate, times)
        bias = fit.se()[column] * math.sqrt(fit.residual_df * outcome * treatment / (1 - treatment))
        return Bound(treatment, outcome, float(fit.coef[column] - np.sign(fit.coef[column]) * bias))

    def table(self) -> Table:
        shares = [self.estimate, self.limit]
        return table(
            {"To remove": ["The estimate", "Its significance"], "Robustness value": shares},
            percent=["Robustness value"],
            note="The share that a confounder must explain of what is left of both "
            f"{self._model.terms[self._column]} and {self._model.outcome}.",
        )


def robustness_value(fit: Effect | Model, term: str | None = None) -> Robustness:
    """The share of treatment and of outcome that a confounder must explain to remove an effect.

    It follows Cinelli and Hazlett, for the result of `regression`, or for a `term` of `ols`. Their
    algebra is in classical errors, so `limit` refers to the classical interval.

    >>> round(robustness_value(regression(nhefs, "wt82_71", "qsmk", confounders)).estimate, 2)
    0.18
    """
    if isinstance(fit, Effect) and fit.details.outcome_fit and fit.details.weights is None:
        return robustness_value(fit.model, term or fit.treatment)
    if not isinstance(fit, Model) or fit.fit.logistic:
        raise SpecificationError(
            "A robustness value is for a least-squares coefficient, from regression or ols. "
            "For another estimate use e_value."
        )
    check_option("term", term, fit.terms[1:])
    column, df = fit.terms.index(term), fit.fit.residual_df
    statistic = float(fit.fit.coef[column] / fit.fit.se()[column])
    return Robustness(
        arrays.robustness_value(statistic, df),
        arrays.robustness_value(statistic, df, fit.level),
        _partial_r_squared(fit.fit, column),
        fit,
        column,
    )


def _partial_r_squared(fit: arrays.Fit, column: int) -> float:
    square = (fit.coef[column] / fit.se()[column]) ** 2
    return float(square / (square + fit.residual_df))


def _too_strong(covariate: str, times: float) -> SpecificationError:
    return SpecificationError(
        f"No confounder can be {times:g} times as strong as {covariate!r}: it would explain more "
        "than all that is left. Use a smaller multiple."
    )
