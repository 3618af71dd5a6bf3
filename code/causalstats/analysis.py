"""The path that every estimator takes: data frame → arrays → estimate → `Effect`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

import numpy as np

from causalstats import arrays, codings
from causalstats.arrays.design import Design
from causalstats.arrays.inputs import Floats, is_binary
from causalstats.bootstrap import bootstrap
from causalstats.effect import SCALE_NAMES, Effect
from causalstats.errors import (
    CausalStatsWarning,
    DataError,
    SpecificationError,
    quoted,
    renaming,
    with_names,
)
from causalstats.formulas import FormulaLike, build, parse
from causalstats.overlap_warnings import overlap_problem
from causalstats.samples import Data, Sample, as_frame, check_roles, select

FORMULA_NAMES = {"propensity_covariates": "Propensity model", "interactions": "Interactions"}


class Options(TypedDict, total=False):
    """The keywords that all estimators share."""

    estimand: str
    treated: object
    cluster: str | None
    se: str
    level: float
    missing: str
    resamples: int
    seed: int
    check_overlap: bool


@dataclass(frozen=True)
class Method:
    name: str
    estimator: Callable[..., arrays.Estimate]
    cheapest_se: str  # Each bootstrap resample needs only an estimate.
    note: str = ""


def analyse(
    method: Method,
    data: Data,
    outcome: str,
    treatment: str,
    formulas: dict[str, FormulaLike | None],
    shared: Options,
    **options: Any,
) -> Effect:
    if unknown := shared.keys() - Options.__annotations__.keys():
        known = [*formulas, *options, *Options.__annotations__]
        raise SpecificationError(
            f"{method.name} has no option {quoted(sorted(unknown))}. It has {quoted(known, 20)}."
        )
    if formulas and formulas["covariates"] is None:
        raise SpecificationError("covariates is None. Give a formula, or '' for no covariates.")
    frame = as_frame(data)
    terms = {
        role: parse(formula, frame.columns)
        for role, formula in formulas.items()
        if formula is not None
    }
    check_roles(list(terms.values()), outcome=outcome, treatment=treatment)
    variables = [name for formula in terms.values() for name in formula.variables]
    optional = {"cluster": shared.get("cluster"), "exposure": options.pop("exposure", None)}
    roles = {"outcome": outcome, "treatment": treatment}
    roles |= {role: name for role, name in optional.items() if name is not None}
    sample = select(frame, [*roles.values(), *variables], shared.get("missing", "error"))
    columns = _columns(sample, roles, shared.get("treated"))
    if options.get("outcome_model", "auto") == "auto" and options.get("scale") != "rate_ratio":
        codings.refuse_outcome_coded_one_two(columns["outcome"], outcome)

    problems: list[CausalStatsWarning] = []
    covariates = sample.covariates(*terms.values())
    sample.warn_of_codes(*terms.values())
    designs = {role: _informative(build(t, covariates)[0], problems) for role, t in terms.items()}
    for design in designs.values():
        _check_outcome_is_not_a_covariate(columns["outcome"], outcome, design)
    options |= {key: value for key, value in shared.items() if key in ("estimand", "se", "level")}
    estimator, notes = partial(method.estimator, **options), [method.note]
    with renaming(**roles):
        if shared.get("se") == "bootstrap":
            estimator = partial(estimator, se=method.cheapest_se)
            resampling = shared.get("resamples", 1000), shared.get("seed", 0)
            resampled = bootstrap(estimator, columns, designs, *resampling)
            result = resampled.result
            notes.append(resampled.note)
            problems += resampled.problems
        else:
            result = estimator(**columns, **designs)
        if shared.get("check_overlap", True):
            problems += overlap_problem(designs.get("covariates"), result)
    notes += _how_it_was_estimated(result, columns["treatment"], options)
    for problem in problems:
        if (note := with_names(str(problem), **roles)) not in notes:
            notes.append(note)
            warnings.warn(note, type(problem), stacklevel=3)
    is_risk = result.scale == "difference" and is_binary(result.study.y)
    return Effect(
        *(result.estimate, result.se, result.df, result.level, result.scale, result.risks),
        method=method.name,
        outcome=outcome,
        treatment=treatment,
        measure=SCALE_NAMES["risk_difference" if is_risk else result.scale],
        formulas=tuple(
            f"{FORMULA_NAMES.get(role, 'Covariates')}: {formula.text or 'none'}."
            for role, formula in terms.items()
        ),
        notes=tuple(filter(None, notes)),
        details=result,
        complete=sample,
        cluster=roles.get("cluster"),
        trim=options.get("trim"),
    )


def _columns(sample: Sample, roles: dict[str, str], treated: object) -> dict[str, np.ndarray]:
    a, y = sample.treatment(roles["treatment"], treated), sample.numbers(roles["outcome"])
    if y.min() == y.max():
        raise DataError(f"{roles['outcome']!r} is {y[0]:g} in every row. Check any filter on rows.")
    columns: dict[str, np.ndarray] = {"outcome": y, "treatment": a}
    if "exposure" in roles:
        columns["exposure"] = sample.numbers(roles["exposure"])
    if "cluster" in roles:
        columns["cluster"] = sample.frame[roles["cluster"]].factorize()[0]
    return columns


def _how_it_was_estimated(result: arrays.Estimate, a: Floats, options: dict[str, Any]) -> list[str]:
    """Notes on whatever makes the result other than the plain one for all the rows."""
    notes, trim, clip = [], options.get("trim"), options.get("clip")
    lost = (
        f"{a[~result.kept].sum():,.0f} of {a.sum():,.0f} treated and "
        f"{(1 - a[~result.kept]).sum():,.0f} of {(1 - a).sum():,.0f} control rows"
    )
    if trim:
        notes.append(
            f"Trimming dropped {lost}. The result describes only "
            f"{'treated rows' if result.estimand == 'ATT' else 'rows'} whose propensity score was "
            f"from {trim:g} to {1 - trim:g}; the models were then fitted again."
        )
    elif not result.kept.all():
        notes.append(f"{lost} have no weight, since the other arm has none of their kind.")
    if clip:
        lowest = clip if result.estimand == "ATE" else 0
        notes.append(f"Propensity scores are kept within [{lowest:g}, {1 - clip:g}].")
    if result.estimand == "ATO":
        notes.append("Overlap weights describe the kinds of row that are common in both arms.")
    if result.risks:
        notes.append("The interval and p-value are Newcombe's, as an arm has few events.")
    return notes


def _informative(design: Design, problems: list[CausalStatsWarning]) -> Design:
    independent = design.independent()
    if redundant := [name for name in design.names if name not in independent.names]:
        problems.append(
            CausalStatsWarning(
                f"Left out as constant or as a combination of other covariates: "
                f"{quoted(redundant)}. The estimate is unaffected."
            )
        )
    return independent


def _check_outcome_is_not_a_covariate(y: Floats, outcome: str, design: Design) -> None:
    basis, transform = design.basis
    centred = y - y.mean()
    projection = centred @ basis / len(y)
    if np.std(centred - basis @ projection) < 1e-9 * np.std(y):
        parts = np.abs(transform @ projection) * design.values.std(axis=0) > 1e-6 * np.std(y)
        raise SpecificationError(
            f"The outcome {outcome!r} is an exact function of "
            f"{quoted(np.array(design.names)[parts].tolist())}, so it is among the covariates "
            "under another name. Adjust only for what was measured before treatment."
        )
