"""Outcome models that predict, for every row, its outcome with and without treatment."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causalstats.arrays.design import Covariates, Design, as_design
from causalstats.arrays.fits import Fit, least_squares, logit, poisson
from causalstats.arrays.inputs import Floats, Mask, is_binary
from causalstats.arrays.study import Study
from causalstats.errors import (
    CollinearityError,
    DataError,
    PositivityError,
    SeparationError,
    SpecificationError,
    check_option,
    quoted,
)

FAMILIES: dict[str, Callable[..., Fit]] = {
    "linear": least_squares,
    "logistic": logit,
    "poisson": poisson,
}


@dataclass(frozen=True, eq=False)
class Prediction:
    """Everyone's predicted outcome in one arm, from a model fitted to `rows`."""

    fit: Fit
    rows: Mask
    design: Design

    @classmethod
    def in_sample(cls, fit: Fit) -> "Prediction":
        return cls(fit, np.ones(len(fit.y), dtype=bool), fit.design)

    @cached_property
    def values(self) -> Floats:
        return self.fit.fitted if self.design is self.fit.design else self.fit.predict(self.design)

    @property
    def slopes(self) -> Floats:
        return self.fit.slope(self.values)

    @property
    def standard_columns(self) -> Floats:
        return self.fit.to_standard.T @ self.design.values.T

    def for_everyone(self, values: Floats) -> Floats:
        """The values of the model's own rows, and zero for the others."""
        padded = np.zeros(len(self.rows))
        padded[self.rows] = values
        return padded


def treatment_design(a: Floats, covariates: Design, modifiers: Design | None = None) -> Design:
    """Intercept, treatment, covariates, and the treatment's product with each modifier."""
    design = as_design({"treatment": a}, len(a)).joined(covariates)
    if modifiers is None:
        return design
    products = {f"treatment:{name}": a * column for name, column in modifiers.columns.items()}
    return design.joined(as_design(products, len(a)))


def fit_with_treatment(
    y: Floats, design: Design, weights: Floats | None = None, family: str = "linear"
) -> Fit:
    """Fit a `treatment_design`. Its covariates are independent, so the treatment is to blame."""
    try:
        return FAMILIES[family](y, design, weights)
    except CollinearityError as error:
        others = [name for name in (*error.partners, error.column) if name != "treatment"]
        raise PositivityError(
            f"'treatment' is determined by {quoted(others)}, so its effect cannot be told from "
            "theirs. Remove the covariate that encodes the treatment.",
            others,
        ) from error


def predict_both_arms(
    study: Study, covariates: Design, outcome_model: str, interactions: Covariates
) -> tuple[Prediction, Prediction]:
    """Predictions (treated, control) from a model per arm, or from one with `interactions`."""
    y, a, time, family = study.y, study.a, study.time, _family(study, outcome_model)
    if interactions is not None:
        modifiers = study.design(interactions)
        covariates = covariates.joined(modifiers).independent()
        fit = fit_with_treatment(y, treatment_design(a, covariates, modifiers), time, family)
        everyone = np.ones(len(y), dtype=bool)
        return (
            Prediction(fit, everyone, treatment_design(np.ones_like(a), covariates, modifiers)),
            Prediction(fit, everyone, treatment_design(np.zeros_like(a), covariates, modifiers)),
        )
    control = fit_arm(y, a == 0, covariates, "control", family, time)
    if study.estimand == "ATT":  # The treated are their own target: their mean needs no model.
        return fit_arm(y, a == 1, study.design(None), "treated", "linear", time), control
    return fit_arm(y, a == 1, covariates, "treated", family, time), control


def _family(study: Study, outcome_model: str) -> str:
    check_option("outcome_model", outcome_model, ("auto", *FAMILIES))
    if outcome_model == "logistic" and not is_binary(study.y):
        raise SpecificationError(
            "outcome_model='logistic' needs 'outcome' coded 0/1. Recode it, or use 'linear'."
        )
    if outcome_model != "auto":
        return outcome_model
    if study.scale == "rate_ratio":
        return "poisson"
    if is_binary(study.y):
        return "logistic"
    low, high = study.y.min(), study.y.max()
    if low < high and ((study.y == low) | (study.y == high)).all():
        raise DataError(
            f"'outcome' takes only the values {low:g} and {high:g}. Code it as 0/1 to get a "
            "logistic model, or set outcome_model='linear'."
        )
    return "linear"


def fit_arm(
    y: Floats, rows: Mask, design: Design, arm: str, family: str, weights: Floats
) -> Prediction:
    try:
        fit = FAMILIES[family](y[rows], design.take(rows), weights[rows])
    except CollinearityError as error:
        problem = f"is determined by {quoted(error.partners)}" if error.partners else "never varies"
        raise PositivityError(
            f"Among the {arm} rows {error.column!r} {problem}, so their outcome model cannot "
            "predict for the other rows. Pool rare categories, remove the covariate, or keep "
            "only rows that occur in both arms.",
            [error.column],
        ) from error
    except (SeparationError, DataError) as error:
        hint = "" if family == "linear" else " Or set outcome_model='linear'."
        error.args = (f"In the {arm} arm: {error}{hint}",)
        raise
    return Prediction(fit, rows, design)
