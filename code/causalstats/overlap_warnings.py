"""Decide whether the arms overlap too little for an estimate to be trusted."""

import numpy as np

from causalstats.arrays import Estimate, effective_sample_size, inverse_probability_weights
from causalstats.arrays.design import Design
from causalstats.arrays.inputs import Floats
from causalstats.arrays.weights import comparable, tilt
from causalstats.errors import OverlapWarning, PositivityError, SeparationError, quoted

LEAST_EFFECTIVE_SHARE = 1 / 3  # Of the smaller arm's rows.


def overlap_problem(design: Design | None, result: Estimate) -> list[OverlapWarning]:
    """A warning, if one is due. A method without propensity scores is judged by a logit's."""
    if design is None:
        return []
    study, fit = result.study, result.propensity_fit
    if fit is None:
        try:
            study, fit = comparable(study, design)
        except SeparationError as error:
            return [_no_overlap(error)]
    a, estimand, e = study.a, study.estimand, fit.fitted.clip(1e-16, 1 - 1e-16)
    weights = result.weights
    if weights is None or len(weights) != len(a):
        weights = inverse_probability_weights(a, e, estimand=estimand)
    sizes = np.array([a.sum(), (1 - a).sum()])
    effective = np.array([effective_sample_size(weights[a == arm]) for arm in (1, 0)])
    expected = _expected_sizes(e, estimand)
    if min(effective.min(), expected.min()) >= LEAST_EFFECTIVE_SHARE * sizes.min():
        return []
    return [
        OverlapWarning(
            f"Poor overlap in 'treatment': propensity scores run from {e.min():.2g} to "
            f"{e.max():.4g}, and the effective sample size is "
            f"{effective[0]:,.0f} of {sizes[0]:,.0f} treated and {effective[1]:,.0f} of "
            f"{sizes[1]:,.0f} control rows. The estimate leans on a few rows or on extrapolation, "
            "and its interval may be too narrow. Consider trim, or estimand='ATO'."
        )
    ]


def _expected_sizes(e: Floats, estimand: str) -> Floats:
    """Effective sizes under the model, which also count the rare rows that were not drawn."""
    target = tilt(e, estimand)
    return np.array([target.sum() ** 2 / np.sum(target**2 / chance) for chance in (e, 1 - e)])


def _no_overlap(error: SeparationError) -> OverlapWarning:
    if error.complete:
        raise PositivityError(
            f"'treatment' is determined by {quoted(error.columns)}: the arms do not overlap at "
            "all (complete separation). Remove the covariate that encodes the treatment, or pass "
            "check_overlap=False to extrapolate on purpose."
        ) from error
    return OverlapWarning(
        f"Some values of {quoted(error.columns)} occur in only one arm of 'treatment', so the "
        "estimate extrapolates for those rows. Pool rare categories, or leave those rows out."
    )
