"""From fits and moves to an `Estimate` with the standard error that was asked for."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from causalstats.arrays.design import Design
from causalstats.arrays.diagnostics import effective_sample_size
from causalstats.arrays.estimate import Estimate, contrast
from causalstats.arrays.few_events import Risk
from causalstats.arrays.fits import Fit, least_squares
from causalstats.arrays.inputs import Floats, is_binary
from causalstats.arrays.outcome_models import Prediction, fit_with_treatment, treatment_design
from causalstats.arrays.stacking import Stack
from causalstats.arrays.study import Study
from causalstats.errors import DataError, SpecificationError

DEFAULT_ERRORS = ("HC2", "jackknife", "stacked_HC3")  # The other kinds stay as R has them.


def stacked_estimate(
    study: Study, means: Floats, moves: Floats, se: str, **details: Any
) -> Estimate:
    stack = Stack(study, se)
    result = contrast(study, means, stack.covariance(moves), df=stack.df, se_type=se, **details)
    return finished(result)


def fixed_weights_estimate(study: Study, se: str, **details: Any) -> Estimate:
    """Compare weighted means through the regression of y on a, as if the weights were known."""
    fit = least_squares(study.y, {"treatment": study.a}, study.time * details.get("weights", 1))
    return _compare_predictions(study, fit, np.array([[1.0, 1], [1, 0]]), se, **details)


def lin_estimate(
    study: Study, design: Design, models: tuple[Prediction, Prediction], se: str
) -> Estimate:
    """Standardise by one regression with treatment × covariate products, covariates held fixed."""
    fit, arms = models[1].fit, [model.design for model in models]
    if fit.family != "linear":
        raise SpecificationError(
            f"se={se!r} is an error of Lin's least-squares regression, but the outcome model is "
            f"{fit.family}. Keep the default error, or set outcome_model='linear'."
        )
    if fit is not models[0].fit:
        fit = fit_with_treatment(study.y, treatment_design(study.a, design, design), study.time)
        arms = [treatment_design(np.full_like(study.a, arm), design, design) for arm in (1, 0)]
    average_rows = np.array([np.average(arm.values, 0, study.target) for arm in arms])
    return _compare_predictions(study, fit, average_rows, se)


def coefficient_estimate(
    study: Study, fit: Fit, covariance: Floats, target: Floats, se: str, **details: Any
) -> Estimate:
    """The treatment's coefficient in a `treatment_design`."""
    _check_defined(fit, covariance[1, 1], se)
    effect = float(fit.coef[1])
    treated, control = (
        np.average(fit.response(fit.linear_predictor + effect * (arm - study.a)), weights=target)
        for arm in (1, 0)
    )
    if "df" not in details:
        details["df"] = fit.df(se, study.units, np.eye(len(fit.coef))[1])
    result = Estimate(
        estimate=effect,
        se=math.sqrt(covariance[1, 1]),
        level=study.level,
        study=study,
        se_type=se,
        mean_treated=float(treated),
        mean_control=float(control),
        outcome_fit=fit,
        outcome_covariance=covariance,
        **details,
    )
    return result if fit.logistic else finished(result)


def finished(result: Estimate) -> Estimate:
    return allowing_for_few_events(result) if result.se_type in DEFAULT_ERRORS else result


def allowing_for_few_events(result: Estimate) -> Estimate:
    """The same estimate, with Newcombe's interval if it is a risk difference on few events."""
    study = result.study
    if result.is_ratio:
        return result
    arms = (study.a == 1, study.a == 0)
    if not is_binary(study.y):
        _refuse_counts_without_events(study)
        return result
    w = np.ones_like(study.y) if result.weights is None else result.weights
    risks = [
        Risk(float(np.average(study.y[rows], weights=w[rows])), effective_sample_size(w[rows]))
        for rows in arms
    ]
    if not any(risk.has_few_events for risk in risks):
        return result
    # Clusters and adjustment can make the rows worth fewer still. The error shows by how much.
    plain = sum(risk.value * (1 - risk.value) / max(risk.size - 1, 1) for risk in risks)
    design_effect = max(result.se**2 / plain, 1) if plain else 1
    treated, control = (replace(risk, size=risk.size / design_effect) for risk in risks)
    df = result.df if study.units.clustered else math.inf
    return replace(result, risks=(treated, control), df=df)


def _refuse_counts_without_events(study: Study) -> None:
    for name, rows in (("treated", study.a == 1), ("control", study.a == 0)):
        if not study.y[rows].any() and not study.y[~rows].all():
            raise DataError(
                f"'outcome' is 0 in all {rows.sum()} {name} rows, which shows nothing of their "
                "noise. Analyse whether it is above 0: a 0/1 outcome gets a sound interval."
            )


def _compare_predictions(study: Study, fit: Fit, rows: Floats, se: str, **details: Any) -> Estimate:
    covariance = fit.covariance(se, rows, study.units)
    _check_defined(fit, float(covariance.sum()), se)
    df = fit.df(se, study.units, rows[0] - rows[1])
    result = contrast(study, rows @ fit.coef, covariance, df=df, se_type=se, **details)
    return finished(result)


def _check_defined(fit: Fit, variance: float, se: str) -> None:
    if math.isnan(variance):
        raise SpecificationError(f"{why_undefined(fit, se)} The effect depends on such a row.")


def why_undefined(fit: Fit, se: str) -> str:
    return (
        f"The {se} error divides by 1 − leverage, and {fit.fitted_exactly.sum()} of the rows have "
        "leverage 1: the model fits them exactly, as when a category has a single member. "
        "Pool rare categories, or use se='HC1'."
    )
