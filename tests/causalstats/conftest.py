import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest

import causalstats as cs
from support import ROOT

matplotlib.use("agg")
ADJUSTED = ["regression", "standardize", "iptw", "weighted_regression", "aipw", "entropy_balance"]


@pytest.fixture(autouse=True)
def no_unexpected_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", cs.CausalStatsWarning)
        warnings.simplefilter("error", RuntimeWarning)
        yield


@pytest.fixture(scope="session")
def everyone():
    return pd.read_csv(ROOT / "data/nhefs.csv")


@pytest.fixture(scope="session")
def nhefs(everyone):
    return everyone.dropna(subset="wt82_71")


@pytest.fixture(scope="session")
def counts(nhefs):
    """With the invented count and exposure that the R scripts use."""
    return nhefs.assign(visits=nhefs.seqn % 5 * (1 + nhefs.exercise), years=1 + nhefs.seqn % 7)


@pytest.fixture(scope="session")
def confounders():
    """Hernán and Robins's."""
    return (
        "sex + race + age + I(age**2) + C(education) + smokeintensity + I(smokeintensity**2)"
        " + smokeyrs + I(smokeyrs**2) + C(exercise) + C(active) + wt71 + I(wt71**2)"
    )


@pytest.fixture
def data():
    """A small confounded study: outcomes y and event, treatment a, covariates x, z and group."""
    rng = np.random.default_rng(7)
    x, z = rng.normal(size=(2, 300))
    a = (rng.random(300) < cs.arrays.expit(0.6 * x)).astype(int)
    return pd.DataFrame(
        {
            "y": a * (2 + x) + x + z + rng.normal(size=300),
            "event": (rng.random(300) < cs.arrays.expit(a + x - 0.5)).astype(int),
            "a": a,
            "x": x,
            "z": z,
            "group": rng.choice(["north", "south", "west"], 300),
        }
    )


@pytest.fixture(params=ADJUSTED)
def adjusted(request):
    """Each estimator that takes covariates."""
    return getattr(cs, request.param)


@pytest.fixture(params=["naive", *ADJUSTED])
def estimate(request):
    """Each of the seven, called as `estimate(data)` on the columns of the `data` fixture."""

    def call(data, outcome="y", treatment="a", covariates="x + z + group", **options):
        if request.param != "naive":
            options["covariates"] = covariates
        return getattr(cs, request.param)(data, outcome=outcome, treatment=treatment, **options)

    return call
