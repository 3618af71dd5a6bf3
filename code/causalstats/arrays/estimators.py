"""The estimators, on arrays.

Most find two means, with and without treatment, and how far each mean would *move* if one row or
cluster were left out. The squared moves add up to the variance; see `stacking`.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from causalstats.arrays.design import Covariates
from causalstats.arrays.entropy import balancing_weights
from causalstats.arrays.estimate import Estimate
from causalstats.arrays.fits import REGRESSION_ERRORS
from causalstats.arrays.inputs import Floats
from causalstats.arrays.outcome_models import (
    Prediction,
    fit_arm,
    fit_with_treatment,
    predict_both_arms,
    treatment_design,
)
from causalstats.arrays.stacking import STACKED_ERRORS, Stack
from causalstats.arrays.study import Study, as_study, target_rows
from causalstats.arrays.uncertainty import (
    coefficient_estimate,
    fixed_weights_estimate,
    lin_estimate,
    stacked_estimate,
)
from causalstats.arrays.weights import fit_weights, tilt, trimmed
from causalstats.errors import check_option


def naive(
    outcome: ArrayLike,
    treatment: ArrayLike,
    *,
    estimand: str = "ATE",
    scale: str = "difference",
    exposure: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    se: str = "HC2",
    level: float = 0.95,
) -> Estimate:
    """The difference in means, ȳ₁ − ȳ₀. The default interval is Welch's.

    >>> naive([5, 7, 1, 3], [1, 1, 0, 0]).estimate
    4.0
    """
    study = as_study(outcome, treatment, estimand, level, cluster, scale, exposure)
    target_rows(study.a, estimand)
    result = fixed_weights_estimate(study, se)
    if se != "HC2" or cluster is not None or result.is_ratio or result.risks or not result.se:
        return result
    arms = (study.y[study.a == 1], study.y[study.a == 0])
    spread = sum((arm.var(ddof=1) / len(arm)) ** 2 / (len(arm) - 1) for arm in arms)
    return replace(result, df=float(result.se**4 / spread) if spread else math.inf)


def regression(
    outcome: ArrayLike,
    treatment: ArrayLike,
    covariates: Covariates,
    *,
    estimand: str = "ATE",
    trim: float | None = None,
    cluster: ArrayLike | None = None,
    se: str = "HC2",
    level: float = 0.95,
) -> Estimate:
    """The coefficient τ in the least-squares fit of Y = α + τA + β'X."""
    study = trimmed(as_study(outcome, treatment, estimand, level, cluster), covariates, trim)
    fit = fit_with_treatment(study.y, treatment_design(study.a, study.design(covariates)))
    return coefficient_estimate(study, fit, fit.covariance(se, units=study.units), study.target, se)


def standardize(
    outcome: ArrayLike,
    treatment: ArrayLike,
    covariates: Covariates,
    *,
    estimand: str = "ATE",
    scale: str = "difference",
    exposure: ArrayLike | None = None,
    outcome_model: str = "auto",
    interactions: Covariates = None,
    trim: float | None = None,
    cluster: ArrayLike | None = None,
    se: str = "jackknife",
    level: float = 0.95,
) -> Estimate:
    """The mean of m₁(X) − m₀(X), where mₐ is a model of the outcome in arm a."""
    check_option("se", se, (*STACKED_ERRORS, *REGRESSION_ERRORS))
    study = as_study(outcome, treatment, estimand, level, cluster, scale, exposure)
    study = trimmed(study, covariates, trim)
    design = study.design(covariates)
    models = predict_both_arms(study, design, outcome_model, interactions)
    if se in REGRESSION_ERRORS:
        return lin_estimate(study, design, models, se)
    return stacked_estimate(study, *_average_predictions(study, models, se), se)


def _average_predictions(
    study: Study, models: tuple[Prediction, ...], se: str
) -> tuple[Floats, Floats]:
    stack, target, means, moves = Stack(study, se), study.target, [], []
    for m in models:
        means.append(np.average(m.values, weights=target))
        from_model = stack.passed_on(m, stack.residuals(m), target * m.slopes)
        moves.append(stack.mean_moves(target * m.values, target, from_model))
    return np.array(means), np.array(moves)


def iptw(
    outcome: ArrayLike,
    treatment: ArrayLike,
    covariates: Covariates,
    *,
    estimand: str = "ATE",
    scale: str = "difference",
    exposure: ArrayLike | None = None,
    stabilize: bool = False,
    trim: float | None = None,
    clip: float | None = None,
    normalize: bool = True,
    cluster: ArrayLike | None = None,
    se: str = "jackknife",
    level: float = 0.95,
) -> Estimate:
    """The difference of the arms' weighted means, Σ w y / Σ w, with w from a propensity logit."""
    check_option("se", se, ("jackknife", "stacked", *(REGRESSION_ERRORS if normalize else ())))
    study = as_study(outcome, treatment, estimand, level, cluster, scale, exposure)
    weighting = fit_weights(study, covariates, stabilize and normalize, trim, clip)
    study = weighting.study
    details = {"weights": weighting.weights, "propensity_fit": weighting.fit}
    if se in REGRESSION_ERRORS:
        return fixed_weights_estimate(study, se, **details)
    # Stabilising multiplies an arm's weights by a constant, which cancels in its mean.
    weighting = replace(weighting, stabilize=False) if stabilize else weighting
    stack = Stack(study, se)
    w = np.array([study.a, 1 - study.a]) * weighting.weights * study.time
    counts = w if normalize else np.array([study.target] * 2)
    means = w @ study.y / counts.sum(axis=1)
    weighted_terms = w * (study.y - means[:, None]) if normalize else w * study.y
    from_weights = weighting.passed_on(stack, weighted_terms)
    moves = [stack.mean_moves(w[arm] * study.y, counts[arm], from_weights[arm]) for arm in (0, 1)]
    return stacked_estimate(study, means, np.array(moves), se, **details)


def weighted_regression(
    outcome: ArrayLike,
    treatment: ArrayLike,
    covariates: Covariates,
    propensity_covariates: Covariates = None,
    *,
    estimand: str = "ATE",
    stabilize: bool = False,
    trim: float | None = None,
    clip: float | None = None,
    cluster: ArrayLike | None = None,
    se: str | None = None,
    level: float = 0.95,
) -> Estimate:
    """The coefficient τ in Y = α + τA + β'X, fitted with inverse-probability weights."""
    if propensity_covariates is None:
        propensity_covariates = covariates
    study = as_study(outcome, treatment, estimand, level, cluster)
    weighting = fit_weights(study, propensity_covariates, stabilize, trim, clip)
    study, w = weighting.study, weighting.weights
    design = study.design(covariates)
    se = se or weighting.default_error(design)
    check_option("se", se, (*STACKED_ERRORS, *REGRESSION_ERRORS))
    fit = fit_with_treatment(study.y, treatment_design(study.a, design), w)
    target = tilt(weighting.fit.fitted, estimand) if estimand == "ATO" else study.target
    details = {"weights": w, "propensity_fit": weighting.fit}
    if se in REGRESSION_ERRORS:
        covariance = fit.covariance(se, units=study.units)
        return coefficient_estimate(study, fit, covariance, target, se, **details)
    stack, m = Stack(study, se), Prediction.in_sample(fit)
    from_weights = weighting.passed_on(stack, m.standard_columns * (w * fit.residuals))
    moves = fit.to_standard @ stack.model_moves(m, stack.residuals(m), from_weights)
    covariance = stack.covariance(moves)
    return coefficient_estimate(study, fit, covariance, target, se, df=stack.df, **details)


def aipw(
    outcome: ArrayLike,
    treatment: ArrayLike,
    covariates: Covariates,
    propensity_covariates: Covariates = None,
    *,
    estimand: str = "ATE",
    scale: str = "difference",
    exposure: ArrayLike | None = None,
    outcome_model: str = "auto",
    interactions: Covariates = None,
    trim: float | None = None,
    clip: float | None = None,
    cluster: ArrayLike | None = None,
    se: str | None = None,
    level: float = 0.95,
) -> Estimate:
    """Standardisation plus weighted residuals: each arm's mean of m(X) + 1[arm] w (Y − m(X))."""
    if propensity_covariates is None:
        propensity_covariates = covariates
    study = as_study(outcome, treatment, estimand, level, cluster, scale, exposure)
    weighting = fit_weights(study, propensity_covariates, False, trim, clip)
    study, weights = weighting.study, weighting.weights
    design = study.design(covariates)
    se = se or weighting.default_error(design)
    check_option("se", se, (*STACKED_ERRORS, "influence"))
    stack, target, means, moves = Stack(study, se), study.target, [], []
    models = predict_both_arms(study, design, outcome_model, interactions)
    for m, in_arm in zip(models, (study.a, 1 - study.a), strict=True):
        w, residuals = in_arm * weights * study.time, stack.residuals(m)
        corrections = w * (study.y - m.values)
        terms = target * m.values + corrections
        means.append(terms.sum() / target.sum())
        from_models = study.units.total(w * residuals - corrections)
        if se != "influence":  # Both additions vanish when both models are right.
            from_models += stack.passed_on(m, residuals, (target - w) * m.slopes)
            from_models += weighting.passed_on(stack, corrections)
        moves.append(stack.mean_moves(terms, target, from_models))
    details = {"weights": weights, "propensity_fit": weighting.fit}
    return stacked_estimate(study, np.array(means), np.array(moves), se, **details)


def entropy_balance(
    outcome: ArrayLike,
    treatment: ArrayLike,
    covariates: Covariates,
    *,
    estimand: str = "ATE",
    scale: str = "difference",
    trim: float | None = None,
    cluster: ArrayLike | None = None,
    se: str = "jackknife",
    level: float = 0.95,
) -> Estimate:
    """The difference of the arms' weighted means, with weights that balance X exactly."""
    check_option("se", se, (*STACKED_ERRORS, *REGRESSION_ERRORS))
    study = trimmed(as_study(outcome, treatment, estimand, level, cluster, scale), covariates, trim)
    study, w = balancing_weights(study, covariates)
    if se in REGRESSION_ERRORS:
        return fixed_weights_estimate(study, se, weights=w)
    # Under exact balance, an arm's weighted mean is its weighted regression's average prediction.
    design = study.design(covariates)
    for_treated = design if estimand == "ATE" else study.design(None)
    treated = fit_arm(study.y, study.a == 1, for_treated, "treated", "linear", w)
    control = fit_arm(study.y, study.a == 0, design, "control", "linear", w)
    return stacked_estimate(
        study, *_average_predictions(study, (treated, control), se), se, weights=w
    )


def conditional_odds_ratio(
    outcome: ArrayLike,
    treatment: ArrayLike,
    covariates: Covariates,
    *,
    cluster: ArrayLike | None = None,
    se: str | None = None,
    level: float = 0.95,
) -> Estimate:
    """exp(τ) in logit P(Y = 1) = α + τA + β'X: the odds ratio at fixed X, not an average effect."""
    study = as_study(outcome, treatment, "ATE", level, cluster)
    se = se or ("classical" if cluster is None else "HC3")
    design = treatment_design(study.a, study.design(covariates))
    fit = fit_with_treatment(study.y, design, family="logistic")
    covariance = fit.covariance(se, units=study.units)
    result = coefficient_estimate(study, fit, covariance, study.target, se)
    return replace(result, estimate=math.exp(result.estimate), scale="conditional_odds_ratio")
