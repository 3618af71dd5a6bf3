"""Columns and formulas that are easy to misread give R's answer, or name the column."""

from functools import partial

import numpy as np
import pandas as pd
import polars
import pytest

import causalstats as cs

pytestmark = pytest.mark.unit
same = partial(pytest.approx, rel=1e-9)


def refused(pattern):
    return pytest.raises(cs.CausalStatsError, match=pattern)


@pytest.mark.parametrize("labelled", [50, 999])
def test_a_number_with_value_labels_from_stata(data, tmp_path, labelled):
    data["age"] = (50 + 10 * data.x).astype(int)
    data.to_stata(tmp_path / "study.dta", value_labels={"age": {labelled: "not stated"}})
    with refused("'age' holds numbers stored as .* categories.*convert_categoricals=False"):
        cs.regression(pd.read_stata(tmp_path / "study.dta"), "y", "a", "age")


def test_an_outcome_coded_one_and_two(estimate, data):
    with refused("'y' is coded 1/2"):
        estimate(data.assign(y=data.event + 1))


def test_another_two_valued_outcome_gets_a_linear_model_only_on_request(data):
    data["y"] = 100 * data.event
    with refused("'y' takes only the values 0 and 100"):
        cs.standardize(data, "y", "a", "x")
    linear = partial(cs.standardize, data, treatment="a", covariates="x", outcome_model="linear")
    assert linear("y").estimate == same(100 * linear("event").estimate)


@pytest.mark.parametrize(
    "term",
    ["I(group == 1)", "I(1 != group):z", "I((group == 'West') | (x > 0))", "I(group.isin([1, 2]))"],
)
@pytest.mark.parametrize("dtype", ["str", "category"])
def test_a_comparison_that_no_row_can_meet(data, term, dtype):
    with refused("compares 'group' with .*'west'"):
        cs.regression(data.astype({"group": dtype}), "y", "a", term)


def test_comparisons_that_can_be_met(data):
    expected = cs.regression(data.assign(west=data.group == "west"), "y", "a", "west").estimate
    assert cs.regression(data, "y", "a", "I(group == 'west')").estimate == same(expected)
    model = cs.logit(data, "I(group == 'west') ~ 1")
    assert model.fitted.mean() == pytest.approx(np.mean(data.group == "west"))


@pytest.mark.parametrize("total", ["(x > 0) + (z > 0)", "1 + (~(x > 0) + z.between(0, 9))"])
def test_a_sum_of_comparisons(data, total):
    with refused(r"'x' and 'z'.*1 \* "):
        cs.regression(data, "y", "a", f"I({total})")
    counted = cs.regression(data, "y", "a", "I(1 * (x > 0) + 1 * (z > 0))")
    data["count"] = (data[["x", "z"]] > 0).sum(axis=1)
    assert counted.estimate == same(cs.regression(data, "y", "a", "I(count)").estimate)


def test_codes_that_enter_as_a_line_get_a_warning(nhefs):
    with pytest.warns(cs.CodingWarning, match=r"'exercise'.*0, 1 and 2.*C\(exercise\)"):
        line = cs.iptw(nhefs, "wt82_71", "qsmk", "exercise + sex + school")
    with pytest.warns(cs.CodingWarning, match="'marital'"):
        cs.ols(nhefs, "wt82_71 ~ marital")
    assert cs.iptw(nhefs, "wt82_71", "qsmk", "I(exercise) + sex + school").se == same(line.se)


def test_a_polars_frame(estimate, data):
    assert estimate(polars.from_pandas(data)).se == same(estimate(data).se)


@pytest.mark.parametrize("terms", ["C(`class`) + I(`in`**2)", "C(class) + I(`in`**2)"])
def test_python_keywords_as_names(data, terms):
    renamed = data.rename(columns={"group": "class", "x": "in", "y": "yield"})
    model = cs.ols(renamed, f"yield ~ a + {terms}")
    assert (model.outcome, *model.terms[2:]) == ("yield", "class[south]", "class[west]", "in²")
    assert model.coef()["a"] == same(cs.regression(data, "y", "a", "group + I(x**2)").estimate)
    assert model.predict(renamed).to_numpy() == same(model.fitted.to_numpy())


@pytest.mark.parametrize("lone", ["zoo", "alps"])  # The second sorts first, and so has no column.
@pytest.mark.parametrize("method", [cs.iptw, cs.weighted_regression, cs.aipw, cs.entropy_balance])
def test_controls_of_a_kind_that_no_treated_row_has_do_not_count_in_the_att(data, method, lone):
    data.loc[data.index[data.a == 0][:4], "group"] = lone
    fit, without = (
        method(rows, "y", "a", "x + group", estimand="ATT")
        for rows in (data, data[data.group != lone])
    )
    assert (fit.estimate, fit.se) == pytest.approx((without.estimate, without.se))
    assert (fit.weights[data.group == lone] == 0).all() and "and 4 of" in fit.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": "a"}, "treated rows have one value of 'a'"),
        ({"cluster": "town"}, "no column 'town'"),
        ({"cluster": "group", "se": "classical"}, "assumes independent rows"),
        ({"exposure": "z"}, "rate_ratio"),
        ({"scale": "rate_ratio"}, "'y' is negative"),
        ({"outcome": "event", "scale": "rate_ratio", "exposure": "z"}, "'z' is zero or negative"),
        ({"trim": 0.4999}, "Trim less"),
        ({"clip": 0.5}, "clip=0.5"),
        ({"estimand": "ATO", "clip": 0.1}, "Remove clip"),
    ],
)
def test_bad_options(data, options, message):
    with refused(message):
        cs.iptw(data, **{"outcome": "y", "treatment": "a", "covariates": "x"} | options)
