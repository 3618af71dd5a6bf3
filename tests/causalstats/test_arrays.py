"""The NumPy layer, against statsmodels and SciPy."""

import ast
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

import causalstats as cs
from causalstats import arrays
from causalstats.arrays.distributions import critical_value, two_sided_p
from support import ROOT

pytestmark = pytest.mark.unit
close = partial(pytest.approx, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_fits_equal_statsmodels(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([80, 500, 20_000]))
    x = np.column_stack([rng.normal(50, 9, n), rng.exponential(size=n), np.arange(n) % 5 == 0])
    linear = (x - x.mean(axis=0)) / x.std(axis=0) @ rng.normal(0, 0.5, 3) - seed % 2
    w = rng.uniform(0.2, 3, n) if seed % 3 == 0 else None
    y, event = linear + rng.normal(size=n), rng.random(n) < arrays.expit(linear)

    fit = arrays.least_squares(y, x, w)
    expected = sm.WLS(y, sm.add_constant(x), 1 if w is None else w).fit()
    assert (*fit.coef, fit.r_squared) == close((*expected.params, expected.rsquared))
    assert (*fit.se(), *fit.se("HC3")) == close((*expected.bse, *expected.HC3_se))

    fit = arrays.logit(event, x, w)
    expected = sm.GLM(event, sm.add_constant(x), sm.families.Binomial(), var_weights=w)
    expected = expected.fit(method="newton", tol=1e-12)
    assert (*fit.coef, *fit.se()) == close((*expected.params, *expected.bse))
    assert fit.predict(x[:3]) == close(expected.fittedvalues[:3])


def is_separated(y, x):
    """By linear programming: is there a direction that misplaces no row and places some?"""
    signed = sm.add_constant(x) * (2 * y - 1)[:, None]
    return (
        optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1)).fun < -1e-7
    )


def test_separation_is_found_exactly_when_it_is_there():
    verdicts = []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        n = int(rng.choice([15, 40, 300]))
        x = np.column_stack([rng.uniform(-3, 3, n), rng.integers(4, size=n), np.arange(n) < 3])
        y = rng.random(n) < arrays.expit((x - [0, 1.5, 0]) @ rng.normal(0, 1.5, 3))
        if y.min() == y.max():
            continue
        verdicts.append(is_separated(y, x))
        if verdicts[-1]:
            with pytest.raises(cs.SeparationError):
                arrays.logit(y, x)
        else:
            assert np.abs(arrays.logit(y, x).residuals @ x).max() < 1e-6
    assert 0.2 < np.mean(verdicts) < 0.8


def test_a_rare_outcome_that_is_common_in_a_rare_category():
    x = np.arange(50_000) < 10
    y = np.arange(50_000) % 5000 == 20
    y[:9] = True
    assert arrays.logit(y, x).fitted[[0, -1]] == close([0.9, 10 / 49_990])


def test_entropy_weights_that_must_be_very_uneven():
    a = np.arange(5100) < 100
    x = (np.arange(5100) < 90) | (np.arange(5100) == 5099)
    assert arrays.entropy_weights(a, x, estimand="ATT")[-1] == close(0.9 * 5000)


@pytest.mark.parametrize("df", [1, 2, 3.7, 30, 1545, 1e6, np.inf])
def test_students_t_equals_scipys(df):
    for statistic in (0, 1e-4, 0.7, 1.73, -2.5, 9, 30):
        assert two_sided_p(statistic, df) == pytest.approx(2 * stats.t.sf(abs(statistic), df), 1e-7)
    for level in (0.01, 0.5, 0.95, 0.9999):
        assert critical_value(level, df) == close(stats.t.ppf((1 + level) / 2, df))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3, np.nan], [0, 0, 1, 1], None), "'outcome' is missing"),
        (([1, 2, 3, 4], [1, 1, 2, 2], None), "Code it as 0/1"),
        (([1, 2, 3, 4], [0, 1, 1], None), "each of the 4 rows"),
        (([1, 2, 3, 4], [0, 0, 1, 1], [[1, 2, 3, 5]]), "column_stack"),
        (([1, 2, 3, 4], [0, 0, 1, 1], {"age": list("1234")}), "'age' holds"),
    ],
)
def test_bad_arrays(arguments, message):
    with pytest.raises(cs.CausalStatsError, match=message):
        arrays.iptw(*arguments)


def test_unnamed_modifiers_are_not_mistaken_for_unnamed_covariates(data):
    fit = arrays.standardize(data.y, data.a, data[["z", "x"]].to_numpy(), interactions=data.x)
    model = sm.OLS(data.y, sm.add_constant(data[["a", "z", "x"]].assign(ax=data.a * data.x))).fit()
    assert fit.estimate == close(model.params["a"] + model.params["ax"] * data.x.mean())


@pytest.mark.parametrize("name", ["regression", "iptw", "aipw", "entropy_balance"])
def test_memory_is_a_few_copies_of_the_data(name):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30_000, 20))
    tracemalloc.start()
    getattr(arrays, name)(rng.normal(size=30_000), rng.random(30_000) < 0.5, x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * x.nbytes


def test_the_array_layer_names_only_numpy_and_the_standard_library():
    package = ROOT / "code/causalstats"
    for path in [*package.glob("arrays/*.py"), package / "errors.py"]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", None) or node.names[0].name
                allowed = name.startswith(("numpy", "causalstats.arrays", "causalstats.errors"))
                assert allowed or name.split(".")[0] in sys.stdlib_module_names, path


def test_libraries_load_only_when_needed():
    script = (
        "import sys, causalstats.arrays\n"
        "print({'pandas', 'scipy', 'numpy.random'} & sys.modules.keys())\n"
        "causalstats.iptw, causalstats.balance, causalstats.monte_carlo\n"
        "print({'matplotlib', 'great_tables', 'statsmodels', 'rich'} & sys.modules.keys())"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "code", text=True)
    assert output.split() == ["set()", "set()"]


@pytest.mark.parametrize("trouble", ["separation", "outlier"])
def test_a_large_logit_with_a_few_strange_rows(trouble):
    rng = np.random.default_rng(0)
    x, rare = rng.normal(size=6000), np.arange(6000) < 3
    y = (rng.random(6000) < arrays.expit(x)) | rare
    if trouble == "separation":
        with pytest.raises(cs.SeparationError, match="'rare'"):
            arrays.logit(y, {"x": x, "rare": rare})
    else:
        x[0] = 99_999
        expected = sm.Logit(y[1:], sm.add_constant(x[1:])).fit(disp=False).params
        assert arrays.logit(y, x).coef == close(expected)
