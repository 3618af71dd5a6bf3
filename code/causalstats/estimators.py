"""The estimators, on a data frame. Their arithmetic is in `causalstats.arrays.estimators`.

`covariates` is a formula such as `"age + I(age**2) + C(exercise)"`, or a list of column names.
All estimators share these keywords:

- `estimand`: `"ATE"` (the default) or `"ATT"`. `iptw` and `weighted_regression` also take `"ATO"`.
- `treated`: the treated value, needed unless the treatment is 0/1 or boolean.
- `cluster`: a column of groups, such as schools, whose rows may be dependent.
- `se`: the kind of standard error. "bootstrap" works everywhere, with `resamples=1000` and
  `seed=0`, and refits every model on each resample.
- `level`: of the interval, 0.95.
- `missing`: "error" (the default), or "drop" to leave out incomplete rows and count them.
- `check_overlap`: False skips the check that the arms overlap.

Where there is a `scale`, a 0/1 outcome can also give a "risk_ratio" or the marginal "odds_ratio",
and a count a "rate_ratio", per unit of the column `exposure` if one is named. A risk difference
with fewer than ten events in an arm gets Newcombe's interval.

`trim=0.05` drops the rows whose propensity score is outside [0.05, 0.95] and fits every model
again, so the result describes the rows that remain. `clip=0.05` keeps every row and moves scores
into that range, trading bias for variance; for the ATT it only lowers those above it.
"""

from typing import Any, Unpack

from causalstats import arrays
from causalstats.analysis import Method, Options, analyse
from causalstats.effect import Effect
from causalstats.errors import SpecificationError
from causalstats.formulas import FormulaLike
from causalstats.samples import Data


def naive(
    data: Data,
    outcome: str,
    treatment: str,
    *,
    scale: str = "difference",
    exposure: str | None = None,
    **shared: Unpack[Options],
) -> Effect:
    """The difference in means, ȳ₁ − ȳ₀, adjusted for nothing.

    `se` is "HC2", with Welch's interval; or "classical", "HC0" to "HC3" or "survey".

    >>> round(naive(nhefs, outcome="wt82_71", treatment="qsmk").estimate, 2)
    2.54
    """
    method = Method("Difference in means", arrays.naive, "HC0")
    return analyse(method, data, outcome, treatment, {}, shared, scale=scale, exposure=exposure)


def regression(
    data: Data,
    outcome: str,
    treatment: str,
    covariates: FormulaLike,
    *,
    trim: float | None = None,
    **shared: Unpack[Options],
) -> Effect:
    """The coefficient τ in the least-squares fit of Y = α + τA + β'X, also for a 0/1 outcome.

    The model has one effect for everyone, so its ATE and ATT are equal. If effects vary, use
    `standardize`. `se` is "HC2", with Bell and McCaffrey's degrees of freedom; or "classical",
    "HC0" to "HC3" or "survey".

    >>> round(regression(nhefs, "wt82_71", "qsmk", confounders).estimate, 2)
    3.46
    """
    note = "The model assumes the same effect for everyone."
    method = Method("Regression", arrays.regression, "HC0", note)
    return analyse(method, data, outcome, treatment, {"covariates": covariates}, shared, trim=trim)


def standardize(
    data: Data,
    outcome: str,
    treatment: str,
    covariates: FormulaLike,
    *,
    scale: str = "difference",
    exposure: str | None = None,
    outcome_model: str = "auto",
    interactions: FormulaLike | None = None,
    trim: float | None = None,
    **shared: Unpack[Options],
) -> Effect:
    """Standardisation (the g-formula, or Lin's estimator): the mean of m₁(X) − m₀(X).

    Each arm has its own model mₐ: logistic for a 0/1 outcome, Poisson for a rate ratio, and
    otherwise linear, unless `outcome_model` says "linear", "logistic" or "poisson". With
    `interactions` there is one model for both arms, in which only those terms modify the effect
    (`""` for none).

    `se` is "jackknife", which includes the sampling of the covariates; or "stacked",
    "stacked_HC2" or "stacked_HC3". "classical" and "HC0" to "HC3" give the errors of Lin's
    regression, which holds the covariates fixed.

    >>> fit = standardize(nhefs, "wt82_71", "qsmk", confounders, interactions="smokeintensity")
    >>> round(fit.estimate, 2)
    3.52
    """
    method = Method("Standardisation", arrays.standardize, "stacked")
    formulas = {"covariates": covariates, "interactions": interactions}
    options: dict[str, Any] = {
        "scale": scale,
        "exposure": exposure,
        "outcome_model": outcome_model,
        "trim": trim,
    }
    return analyse(method, data, outcome, treatment, formulas, shared, **options)


def iptw(
    data: Data,
    outcome: str,
    treatment: str,
    covariates: FormulaLike,
    *,
    scale: str = "difference",
    exposure: str | None = None,
    stabilize: bool = False,
    trim: float | None = None,
    clip: float | None = None,
    normalize: bool = True,
    **shared: Unpack[Options],
) -> Effect:
    """Inverse probability of treatment weighting: each arm's mean is Σ w y / Σ w (Hájek).

    Weights are 1/e and 1/(1 − e) for the ATE, and 1 and e/(1 − e) for the ATT, where e is the
    propensity score from a logit. `estimand="ATO"` gives overlap weights, 1 − e and e. `stabilize`
    rescales them to average about 1, which leaves this estimate unchanged. `normalize=False`
    divides by the number of rows instead (Horvitz–Thompson).

    `se` is "jackknife", or "stacked", which is too small when a few rows carry much weight. Both
    account for the estimated weights. "survey", "classical" and "HC0" to "HC3" treat them as known.

    >>> fit = iptw(nhefs, "wt82_71", "qsmk", confounders, se="HC0")
    >>> round(fit.estimate, 2), round(fit.se, 3)
    (3.44, 0.525)
    """
    method = Method("IPTW", arrays.iptw, "stacked")
    options: dict[str, Any] = {
        "scale": scale,
        "exposure": exposure,
        "stabilize": stabilize,
        "normalize": normalize,
    }
    options |= {"trim": trim, "clip": clip}
    return analyse(method, data, outcome, treatment, {"covariates": covariates}, shared, **options)


def weighted_regression(
    data: Data,
    outcome: str,
    treatment: str,
    covariates: FormulaLike,
    *,
    propensity_covariates: FormulaLike | None = None,
    stabilize: bool = False,
    trim: float | None = None,
    clip: float | None = None,
    **shared: Unpack[Options],
) -> Effect:
    """The coefficient τ in Y = α + τA + β'X, fitted by least squares with the weights of `iptw`.

    The propensity model uses `covariates` too, unless `propensity_covariates` is given.
    `se` is "stacked_HC3", or "jackknife" if there is a `cluster` or the regression lacks a term of
    the propensity model; or "stacked" or "stacked_HC2". "survey", "classical" and "HC0" to "HC3"
    treat the weights as known.

    >>> fit = weighted_regression(nhefs, "wt82_71", "qsmk", "", propensity_covariates=confounders)
    >>> round(fit.estimate, 2)
    3.44
    """
    method = Method("Weighted regression", arrays.weighted_regression, "HC0")
    formulas = {"covariates": covariates, "propensity_covariates": propensity_covariates}
    return analyse(
        method,
        data,
        outcome,
        treatment,
        formulas,
        shared,
        stabilize=stabilize,
        trim=trim,
        clip=clip,
    )


def aipw(
    data: Data,
    outcome: str,
    treatment: str,
    covariates: FormulaLike,
    *,
    propensity_covariates: FormulaLike | None = None,
    scale: str = "difference",
    exposure: str | None = None,
    outcome_model: str = "auto",
    interactions: FormulaLike | None = None,
    trim: float | None = None,
    clip: float | None = None,
    **shared: Unpack[Options],
) -> Effect:
    """Augmented IPW: the mean of m₁ − m₀ + A(Y − m₁)/e − (1 − A)(Y − m₀)/(1 − e).

    It is consistent if either the outcome models of `standardize` or the propensity model of
    `iptw` is right. The latter uses `covariates` too, unless `propensity_covariates` is given.

    `se` is "stacked_HC3" or "jackknife", as in `weighted_regression`; or "stacked" or
    "stacked_HC2". These hold when either model is right. "influence" is the standard deviation of
    the terms above over √n, and needs both to be right.

    >>> round(aipw(nhefs, "wt82_71", "qsmk", confounders).estimate, 2)
    3.37
    """
    method = Method("AIPW", arrays.aipw, "stacked")
    formulas = {
        "covariates": covariates,
        "propensity_covariates": propensity_covariates,
        "interactions": interactions,
    }
    options: dict[str, Any] = {"scale": scale, "exposure": exposure, "outcome_model": outcome_model}
    options |= {"trim": trim, "clip": clip}
    return analyse(method, data, outcome, treatment, formulas, shared, **options)


def entropy_balance(
    data: Data,
    outcome: str,
    treatment: str,
    covariates: FormulaLike,
    *,
    scale: str = "difference",
    trim: float | None = None,
    **shared: Unpack[Options],
) -> Effect:
    """Weighted means, with the most even weights that make Σ w x / Σ w equal the target's mean.

    Only the terms in `covariates` are balanced: add `I(x**2)` to balance a variance too.
    `se` is "jackknife"; or "stacked", "stacked_HC2" or "stacked_HC3". "survey", "classical"
    and "HC0" to "HC3" treat the weights as known.

    >>> round(entropy_balance(nhefs, "wt82_71", "qsmk", confounders).estimate, 2)
    3.38
    """
    method = Method("Entropy balancing", arrays.entropy_balance, "HC0")
    formulas: dict[str, FormulaLike | None] = {"covariates": covariates}
    return analyse(method, data, outcome, treatment, formulas, shared, scale=scale, trim=trim)


def conditional_odds_ratio(
    data: Data, outcome: str, treatment: str, covariates: FormulaLike, **shared: Unpack[Options]
) -> Effect:
    """exp(τ) in logit P(Y = 1) = α + τA + β'X: the odds ratio among rows with the same X.

    It is not an average effect, takes no `estimand`, and moves with covariates that confound
    nothing. For the marginal odds ratio use `standardize(..., scale="odds_ratio")`.
    `se` is "classical", or "HC3" with a `cluster`; or "HC0" to "HC2".

    >>> conditional_odds_ratio(nhefs, "death", "qsmk", confounders).measure
    'conditional odds ratio'
    """
    if "estimand" in shared:
        raise SpecificationError(
            "A conditional odds ratio is neither an ATE nor an ATT. Remove estimand, or use "
            "standardize(..., scale='odds_ratio')."
        )
    method = Method("Logistic regression", arrays.conditional_odds_ratio, "HC0")
    return analyse(method, data, outcome, treatment, {"covariates": covariates}, shared)
