"""Awkward data work, and bad data get an error with the column and the remedy."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import causalstats as cs

pytestmark = pytest.mark.unit
same = partial(pytest.approx, rel=1e-9)


def refused(pattern):
    return pytest.raises(cs.CausalStatsError, match=pattern)


@pytest.mark.parametrize(
    "dtype", [bool, "boolean", "uint8", "Int64", "float32", "category", object, "str"]
)
def test_treatment_of_any_dtype(data, dtype):
    fit = cs.iptw(data.astype({"a": dtype}), "y", "a", "x")
    assert fit.estimate == same(cs.iptw(data, "y", "a", "x").estimate)


@pytest.mark.parametrize("codes", [("no", "yes"), (1, 2), (2, 1), (-1, 1)])
def test_other_codings_need_the_treated_value(estimate, data, codes):
    recoded = data.assign(a=np.array(codes)[data.a])
    with refused("'a' is coded.*treated="):
        estimate(recoded)
    assert estimate(recoded, treated=codes[1]).estimate == same(estimate(data).estimate)


@pytest.mark.parametrize(
    "covariates",
    [
        ["blood pressure", "âge", "région (1971)"],
        "blood pressure + âge + C(région (1971))",
        "`blood pressure` + I(âge) + `région (1971)`",
        "I(`blood pressure` / 2) + center(âge) + C(`région (1971)`, contr.treatment('west'))",
    ],
)
def test_awkward_names(data, covariates):
    names = {"y": "Δ weight", "a": "quit?", "x": "blood pressure", "z": "âge"}
    renamed = data.rename(columns=names | {"group": "région (1971)"})
    fit = cs.aipw(renamed, "Δ weight", "quit?", covariates)
    assert fit.estimate == same(cs.aipw(data, "y", "a", "x + z + group").estimate)


@pytest.mark.parametrize("name", ["class", "C", "scale", "treatment", "outcome", "x.1"])
def test_names_that_mean_something_else(data, name):
    fit = cs.regression(data.rename(columns={"x": name}), "y", "a", [name, "z"])
    assert fit.estimate == same(cs.regression(data, "y", "a", "x + z").estimate)


def test_awkward_names_in_a_model_formula(data):
    model = cs.ols(data.rename(columns={"y": "net gain", "x": "B P"}), "net gain ~ B P")
    assert model.coef()["B P"] == same(np.polyfit(data.x, data.y, 1)[0])


def test_unused_categories_small_integers_and_boxed_numbers(adjusted, data):
    data["age"] = (50 + 10 * data.x).round()
    changed = data.astype({"age": "int8", "z": object, "y": "Float64"})
    changed["group"] = pd.Categorical(data.group, ["none", "west", "south", "north"])
    terms = "age + I(age**2) + z + group"
    assert adjusted(changed, "y", "a", terms).se == same(adjusted(data, "y", "a", terms).se)


def test_a_dict_of_columns_and_a_spline(data):
    fit = cs.regression(data.to_dict("list"), "y", "a", "bs(x, df=3)")
    assert fit.estimate == same(cs.regression(data, "y", "a", "x + I(x**2) + I(x**3)").estimate)


def test_powers_of_a_calendar_year_keep_their_precision(adjusted, data):
    raw = adjusted(data.assign(x=1990 + 5 * data.x), "y", "a", "x + I(x**2) + I(x**3)")
    assert raw.estimate == pytest.approx(adjusted(data, "y", "a", "poly(x, 3)").estimate, 1e-6)


BAD_COLUMNS = {
    "'y' holds numbers stored as text.*to_numeric": lambda d: d.astype({"y": str}),
    "'x' holds numbers stored as text.*'n/a'": lambda d: d.assign(
        x=d.x.astype(str).mask(d.index == 3, "n/a")
    ),
    "'y' must hold numbers": lambda d: d.assign(y=d.group),
    "'y' in 1 of 300 rows.*missing='drop'": lambda d: d.assign(y=d.y.mask(d.index == 3)),
    "'a' in 1 of 300": lambda d: d.assign(a=d.a.mask(d.index == 3)),
    "'group' in 1 of 300": lambda d: d.assign(group=d.group.mask(d.index == 3)),
    "'x' is infinite in 1 of": lambda d: d.assign(x=d.x.mask(d.index == 3, np.inf)),
    "'y' is infinite in 1 of": lambda d: d.assign(y=d.y.mask(d.index == 3, -np.inf)),
    "'a' is 1 in every row.*empty": lambda d: d[d.a == 1],
    "'a' takes 3 values": lambda d: d.assign(a=d.index % 3),
    "'a' has 1 treated": lambda d: d.assign(a=d.index == 0),
    "'y' is 4 in every row": lambda d: d.assign(y=4),
    "no column 'group'. Did you mean 'Groups'": lambda d: d.rename(columns={"group": "Groups"}),
    "2 columns are called 'x'": lambda d: pd.concat([d, d.x], axis=1),
    "'group' has 300 categories": lambda d: d.assign(group=[f"id{i}" for i in d.index]),
    "'z' holds datetime": lambda d: d.assign(z=pd.date_range("2020", periods=300)),
    "'y' is an exact function of 'z'": lambda d: d.assign(z=2 * d.y),
    "no rows": lambda d: d.head(0),
    "needs more than 5 rows": lambda d: d.head(5).assign(a=[0, 0, 1, 1, 1], group=list("aabbc")),
}


@pytest.mark.parametrize("message", BAD_COLUMNS)
def test_bad_columns(data, message):
    with refused(message):
        cs.aipw(BAD_COLUMNS[message](data), "y", "a", "x + z + group")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "x + y"}, "outcome 'y' is also among the covariates"),
        ({"covariates": "x + I(a * x)"}, "treatment 'a' is also among the covariates"),
        ({"propensity_covariates": "y"}, "outcome 'y' is also among"),
        ({"outcome": "a"}, "'a' is both"),
        ({"covariates": "I(x^2)"}, r"Write \*\*"),
        ({"covariates": "x + x**2"}, r"Write I\(x\*\*2\)"),
        ({"covariates": "z + x^2"}, r"Write I\(x\*\*2\)"),
        ({"covariates": "np.log(x)"}, r"'np.log\(x\)' is undefined"),
        ({"covariates": "np.log(xx)"}, "no column 'xx'"),
        ({"covariates": "y ~ x"}, "'~'"),
        ({"covariates": "Intercept"}, "Rename the column"),
        ({"covariates": "x - 1"}, "intercept"),
        ({"covariates": "x +* ("}, "cannot be read"),
        ({"covariates": "x, z"}, "cannot be read"),
        ({"covariates": "nothing(x)"}, "nothing"),
        ({"covariates": None}, "covariates is None"),
        ({"covariates": [1, 2]}, "list of column names"),
        ({"treated": "yes"}, "does not occur in 'a'"),
        ({"estimand": "ATC"}, "'ATE', 'ATT' and 'ATO'"),
        ({"estimand": "ATO"}, "Use iptw"),
        ({"se": "HC9"}, "stacked"),
        ({"level": 95}, "0.95"),
        ({"trim": 0.99}, "bounds the propensity"),
        ({"scale": "risk_ratio"}, "'y' coded 0/1"),
        ({"outcome_model": "logistic"}, "'y' coded 0/1"),
        ({"missing": "ignore"}, "'drop'"),
        ({"weights": "z"}, "no option 'weights'"),
        ({"se": "bootstrap", "resamples": 1}, "resamples=1"),
    ],
)
def test_bad_requests(data, options, message):
    with refused(message):
        cs.aipw(data, **{"outcome": "y", "treatment": "a", "covariates": "x"} | options)


def test_rows_are_dropped_on_request_and_counted(estimate, data):
    data.loc[:4, "y"] = data.loc[10:, "event"] = None
    fit = estimate(data, missing="drop")
    assert (fit.n, fit.n_dropped, fit.estimate) == (295, 5, same(estimate(data[5:]).estimate))
    assert "dropped for missing values: 5" in " ".join(fit.table().notes)


@pytest.mark.parametrize("twin", [lambda d: 1 - d.a, lambda d: d.a * 10 + d.x / 10])
def test_a_treatment_that_a_covariate_determines(adjusted, data, twin):
    with refused("'twin'"):
        adjusted(data.assign(twin=twin(data)), "y", "a", "z + twin")


def test_a_treatment_that_two_covariates_determine_together(adjusted, data):
    with refused("'x'|'z'"):
        adjusted(data.assign(a=data.x + data.z > 0), "y", "a", "x + z")


def test_extrapolation_on_purpose(data):
    data = data.assign(a=data.x > 0, y=3 * (data.x > 0) + data.x)
    assert cs.regression(data, "y", "a", "x", check_overlap=False).estimate == same(3)


@pytest.mark.parametrize("arm", [0, 1])
def test_a_category_in_one_arm_only(data, arm):
    data.loc[data.index[data.a == arm][:4], "group"] = "zoo"
    for method in (cs.iptw, cs.weighted_regression, cs.aipw, cs.standardize, cs.entropy_balance):
        with refused(r"'group\[zoo\]'.*Pool rare"):
            method(data, "y", "a", "x + group")
    with pytest.warns(cs.OverlapWarning, match=r"'group\[zoo\]' occur in only one arm of 'a'"):
        cs.regression(data, "y", "a", "x + group")
    assert cs.positivity(data, "a", "group + x").violations().index.tolist() == [("group", "zoo")]


def test_a_balance_out_of_reach(data):
    data.loc[data.a == 1, "z"] += 4
    with pytest.raises(cs.BalanceError, match="'z' cannot be reached"):
        cs.entropy_balance(data, "y", "a", "x + z", estimand="ATT")


def test_separation_in_an_outcome_model(data):
    data.loc[data.group == "west", "event"] = 0
    with refused(r"'event' is determined by 'group\[west\]'.*outcome_model='linear'"):
        cs.standardize(data, "event", "a", "x + group")


def test_a_ratio_with_no_events_in_an_arm(data):
    with refused("no finite interval"):
        cs.naive(data.assign(event=data.event * data.a), "event", "a", scale="risk_ratio")


def test_poor_overlap_is_a_warning_with_the_effective_sample_size(adjusted, data):
    data["a"] = np.random.default_rng(0).random(300) < cs.arrays.expit(3.5 * data.x)
    with pytest.warns(cs.OverlapWarning, match=r"'a'.*effective sample size is \d+ of"):
        fit = adjusted(data, "y", "a", "x")
    assert "Poor overlap" in fit.notes[-1]


def test_redundant_covariates_are_named_and_change_nothing(adjusted, data):
    with pytest.warns(cs.CausalStatsWarning, match="'flat' and 'total'"):
        fit = adjusted(data.assign(flat=0.1, total=data.x + data.z), "y", "a", "x+flat+z+total")
    assert fit.se == same(adjusted(data, "y", "a", "x + z").se)
    with refused("'total' is an exact combination of 'x' and 'z'"):
        cs.ols(data.assign(total=data.x + data.z), "y ~ x + z + total")


def test_hc2_with_a_row_of_leverage_one(data):
    data["lone"] = data.index == 0
    fit = cs.regression(data, "y", "a", "x + lone", check_overlap=False)
    assert fit.se == same(cs.regression(data[1:], "y", "a", "x").se)
    with pytest.warns(cs.CausalStatsWarning, match="leverage 1"):
        assert fit.model.se().isna().tolist() == [False, False, False, True]


def test_failed_bootstrap_resamples_are_counted(data):
    data["a"] = data.index < 3
    with pytest.warns(cs.CausalStatsWarning, match=r"\d+ of 40 bootstrap resamples"):
        cs.naive(data, "y", "a", se="bootstrap", resamples=40)


def test_weights_follow_their_rows(data):
    fit = cs.iptw(data, "y", "a", "x")
    shuffled = data.sample(frac=1, random_state=1)
    expected = cs.balance(data, "a", "x", weights=fit.weights.to_numpy()).smd
    pd.testing.assert_frame_equal(cs.balance(shuffled, "a", "x", weights=fit).smd, expected)
    with refused("belong to other rows"):
        cs.balance(shuffled.reset_index(), "a", "x", weights=fit)
    with refused("index of"):
        cs.balance(data.set_index(data.index + 1), "a", "x", weights=fit)
    with refused("zero or negative"):
        cs.balance(data, "a", "x", weights="z")


def test_balance_after_dropped_rows_with_a_duplicated_index(data):
    data.loc[:4, "y"] = None
    data.index = data.index // 2
    fit = cs.entropy_balance(data, "y", "a", "x", missing="drop")
    checked = cs.balance(data, "a", "x", weights=fit, missing="drop")
    assert (checked.n_dropped, checked.imbalanced(threshold=1e-8)) == (5, [])


def test_prediction_keeps_the_coding_and_refuses_a_new_category(data):
    model = cs.ols(data, "y ~ center(x) + group")
    assert model.predict(data.tail(1)).item() == same(model.fitted.iloc[-1])
    with refused("east"):
        model.predict(data.assign(group="east"))
