"""`causalstats` beside statsmodels and delicatessen, on the same data and with equal answers."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from delicatessen import compute_sandwich
from delicatessen.estimating_equations import ee_ipw_msm

from benchmarks.figures import Figure
from causalstats import arrays, iptw, monte_carlo

COVARIATES = [f"x{j}" for j in range(20)]
Columns = dict[str, np.ndarray]
Slope = Callable[[np.ndarray, Columns], float]


def run() -> list[Figure]:
    # The large job goes first: a child process's peak memory starts from its parent's.
    return [*weighting_at_scale(), collapsibility()]


def timed(job: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - start, result


def collapsibility(replications: int = 1000, n: int = 10_000) -> Figure:
    """A logit with and without an independent covariate, in each of many samples."""

    def experiment(slope: Slope) -> pd.DataFrame:
        def draw(rng: np.random.Generator) -> dict[str, float]:
            x1, x2 = 1 + 2 * rng.standard_normal(n), 4 * rng.random(n) - 2
            y = rng.random(n) < arrays.expit(1 + x1 + 0.5 * x2)
            return {"full": slope(y, {"x1": x1, "x2": x2}), "short": slope(y, {"x1": x1})}

        return monte_carlo(draw, truth=1, replications=replications, progress=False).estimates

    def library_slope(y: np.ndarray, x: Columns) -> float:
        design = np.array([np.ones(n), *x.values()]).T  # By column, which Logit fits quickest.
        return sm.Logit(y.astype(float), design).fit(disp=False).params[1]

    ours, slopes = timed(experiment, lambda y, x: arrays.logit(y, x).coef[1])
    baseline, expected = timed(experiment, library_slope)
    np.testing.assert_allclose(slopes, expected, rtol=1e-6)
    name = f"Collapsibility Monte Carlo, {replications:,} draws of {n:,} rows"
    return Figure(name, ours, baseline, "a loop of statsmodels Logit fits", target=4)


def weighting_at_scale(rows: int = 1_000_000) -> list[Figure]:
    tenth, _, _ = measure_alone(our_iptw, rows // 10, repeats=3)
    ours, memory, answer = measure_alone(our_iptw, rows, repeats=3)
    baseline, _, expected = measure_alone(library_iptw, rows, repeats=1)
    np.testing.assert_allclose(answer[0], expected[0], rtol=1e-8)
    # The baseline has the plain sandwich, which the jackknife exceeds by less as the rows grow.
    np.testing.assert_allclose(answer[1], expected[1], rtol=200 / rows)
    job = f"IPTW with its default error, {rows:,} rows and {len(COVARIATES)} covariates"
    return [
        Figure(job, ours, baseline, "statsmodels Logit and delicatessen", target=5),
        Figure(f"{job}: peak memory, data included", memory, unit="GB", target=2),
        Figure(
            f"IPTW time per row, {rows:,} rows over {rows // 10:,} (1 is linear)",
            ours / tenth / 10,
            unit="×",
            target=1.5,
        ),
    ]


def our_iptw(data: pd.DataFrame) -> tuple[float, float]:
    fit = iptw(data, outcome="y", treatment="a", covariates=COVARIATES)
    return fit.estimate, fit.se


def library_iptw(data: pd.DataFrame) -> tuple[float, float]:
    """The quickest route: statsmodels solves the equations, so delicatessen need not."""
    y, a = data["y"].to_numpy(), data["a"].to_numpy()
    x, arms = sm.add_constant(data[COVARIATES].to_numpy()), sm.add_constant(a)
    propensity = sm.Logit(a, x).fit(disp=False)
    e = propensity.predict()
    means = sm.WLS(y, arms, weights=a / e + (1 - a) / (1 - e)).fit().params
    covariance = compute_sandwich(
        lambda theta: ee_ipw_msm(theta, y, a, x, arms, distribution="normal", link="identity"),
        np.concatenate([means, propensity.params]),
        deriv_method="fapprox",
        dx=1e-7,
    )
    return means[1], np.sqrt(covariance[1, 1] / len(y))


def measure_alone(job: Callable, rows: int, repeats: int) -> tuple[float, float, Any]:
    """Median seconds, peak GB and the answer, in a process of its own."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(measure, job, rows, repeats).result()


def measure(job: Callable, rows: int, repeats: int) -> tuple[float, float, Any]:
    rng = np.random.default_rng(1)
    data = pd.DataFrame({name: rng.normal(size=rows) for name in COVARIATES})
    confounding = 0.15 * data.sum(axis=1).to_numpy()
    data["a"] = (rng.random(rows) < arrays.expit(confounding)).astype(float)
    data["y"] = 2 * data["a"] + confounding + rng.normal(size=rows)
    job(data.head(2000))  # Loads whatever either side imports on first use.
    seconds, answers = zip(*(timed(job, data) for _ in range(repeats)), strict=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return float(np.median(seconds)), peak / (1e9 if sys.platform == "darwin" else 1e6), answers[0]
