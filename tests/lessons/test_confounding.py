"""The simulated study against R, and each "thing to try" over many seeds."""

from functools import cache

import numpy as np
import pytest

from lessons import confounding
from lessons.confounding import Models, Study
from lessons.explainer_app import SEED

pytestmark = pytest.mark.unit
DRAWS = 600
CURVED = Study(shape="quadratic")
FORM = {False: "line", True: "quad"}


@cache
def draws(study, models):
    """What the widget shows after each of many presses of "New draw"."""
    return [models.estimate(study.draw(np.random.default_rng(SEED + i))) for i in range(DRAWS)]


def names_in_r(models):
    outcome, propensity = FORM[models.outcome_squared], FORM[models.propensity_squared]
    return {
        "Naive": "naive",
        "Regression": f"reg_{outcome}",
        "IPW": f"ipw_{propensity}",
        "AIPW": f"aipw_O{outcome}_P{propensity}",
        "Weighted regression": f"wls_O{outcome}_P{propensity}",
    } | ({} if models.outcome_squared else {"Lin": "lin_line"})


@pytest.mark.parametrize("shape", ["linear", "quadratic"])
@pytest.mark.parametrize("models", confounding.TWO_BY_TWO.values())
def test_lasting_bias_matches_r(reference, shape, models):
    settings = reference("simulation")["corrected"]
    keys = [key for key in settings if key.startswith(f"{shape}_n500")]
    assert len(keys) >= 2
    for key in keys:
        bias = confounding.lasting_bias(
            Study(confounding=float(key.split("_c")[1]), shape=shape), models
        )
        for ours, theirs in names_in_r(models).items():
            assert bias[ours] == pytest.approx(settings[key]["limit"][theirs], rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("models", [Models(), Models(propensity_squared=False)])
def test_draws_have_the_bias_and_spread_of_rs(reference, models):
    in_r = reference("simulation")["corrected"]["quadratic_n500_c1.5"]["mc"]
    for name in ("Naive", "Regression", "IPW", "AIPW"):
        errors = np.array([fits[name].estimate - CURVED.ate for fits in draws(CURVED, models)])
        expected = in_r[names_in_r(models)[name]]
        noise = np.hypot(expected["mc_se"], expected["sd"] / np.sqrt(DRAWS))
        assert abs(errors.mean() - expected["bias"]) < 4 * noise
        assert errors.std() == pytest.approx(expected["sd"], rel=0.12)


# The page's list, in its order: the settings, who is marked ✓, and who is marked ✗.
THINGS_TO_TRY = {
    "linear": (Study(), Models(), ["Regression"], ["Naive"]),
    "curved": (CURVED, Models(), ["IPW", "AIPW"], ["Naive", "Regression"]),
    "both wrong": (CURVED, Models(False, False), [], ["Naive", "Regression", "IPW", "AIPW"]),
    "outcome right": (CURVED, Models(True, False), ["Regression", "AIPW"], ["IPW"]),
    "randomised": (
        Study(confounding=0, shape="quadratic"),
        Models(False, False),
        ["Naive", "Regression", "IPW", "AIPW"],
        [],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("thing", THINGS_TO_TRY)
def test_thing_to_try_holds_in_nine_draws_of_ten(thing):
    study, models, good, bad = THINGS_TO_TRY[thing]
    holds = [
        all(confounding.within_noise(fits[name], study.ate) for name in good)
        and not any(confounding.within_noise(fits[name], study.ate) for name in bad)
        for fits in draws(study, models)
    ]
    assert np.mean(holds) >= 0.9
    assert all(holds[:11]), "Every student sees these: the first draw, and ten new ones."


def test_more_data_narrows_the_noise_and_leaves_the_bias():
    """The last thing to try. Four times the sample halves the spread."""
    small = np.array([fits["Regression"].estimate for fits in draws(CURVED, Models())])
    large = confounding.repeat(Study(n=2000, shape="quadratic"), Models(), 200)["Regression"]
    assert large.sd == pytest.approx(small.std() / 2, rel=0.2)
    assert large.mean == pytest.approx(small.mean(), abs=0.05)
    assert large.coverage == 0
