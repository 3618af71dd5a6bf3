"""The values that the published labs accept as right, against R and against arithmetic."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from coursesite.labs.syntax import Exercise
from labkit.values import decode
from support import ROOT


@pytest.fixture
def right(site):
    """`right("audit")` maps each checked expression to its value, as the browser computed it."""

    def read(lab):
        page = site / f"labs/{lab}.html"
        address = re.search(r'data-cells="(.*?)"', page.read_text("utf-8"))[1]
        cells = json.loads((page.parent / address).read_bytes())["cells"]
        keys = [cell["key"] for cell in cells if cell.get("key")]
        return {name: decode(value) for key in keys for name, value in key["expected"].items()}

    return read


@pytest.fixture(scope="module")
def people():
    return pd.read_csv(ROOT / "data/nhefs.csv").dropna(subset="wt82")


def test_weighting(right, reference):
    got, r = right("weighting"), reference("lecture_corrected")
    iptw, smd = r["iptw"]["demographics"], r["smd"]["pooled"]
    assert got["naive"] == approx(r["naive"]["estimate"])
    assert [got["score"].min(), got["score"].max()] == approx(iptw["ps_range"])
    assert got["weights"].max() == approx(iptw["max_weight"])
    assert got["effect"] == approx(iptw["estimate"])
    assert got["effective"] == approx(iptw["ess_treated"])
    assert [value for name, value in got.items() if name.startswith("smd(")] == approx(
        [smd["before"]["school"], smd["demographics"]["school"], smd["demographics"]["age"]]
    )
    assert len(got["unbalanced"]) == sum(abs(gap) > 0.1 for gap in smd["demographics"].values())


def test_omitted_variables(right, reference, people):
    got = right("omitted-variables")
    long = smf.ols("wt82_71 ~ qsmk + age", people).fit().params
    assert got["short"] == approx(reference("whatif")["ch12_naive"]["estimate"])
    assert [got["long"], got["beta"]] == approx([long["qsmk"], long["age"]])
    assert got["beta"] * got["delta"] == approx(got["short"] - got["long"])
    dropped = reference("lecture_corrected")["ovb_drop_one_from_full"]["bmi71"]
    assert got["partial_delta"] == approx(dropped["delta"]["bmi71"])

    simulated = reference("simulation")["corrected"]["quadratic_n2000_c1.5"]["mc"]
    names = {"straight": "reg_line", "curved": "reg_quad", "both_wrong": "aipw_Oline_Pline"}
    for name, in_r in {**names, "only_outcome_right": "aipw_Oquad_Pline"}.items():
        assert got[name] - 2 == approx(simulated[in_r]["bias"], abs=3 * simulated[in_r]["sd"])


def test_the_aipw_solution_gives_rs_estimate_on_real_data(steps_of, reference, people):
    [exercise] = [
        s for s in steps_of("omitted-variables") if isinstance(s, Exercise) and s.id == "aipw"
    ]
    namespace = {"np": np}
    exec(exercise.solution.code.split("\n\n\n")[0], namespace)
    r = reference("whatif")
    terms = r["ch12_ip_weighting"]["ps_formula"].partition("~")[2].replace("^", "**")
    terms = re.sub("education|exercise|active", r"C(\g<0>)", terms)
    m1, m0 = (
        smf.ols(f"wt82_71 ~ {terms}", people[people.qsmk == arm]).fit().predict(people)
        for arm in (1, 0)
    )
    score = smf.logit(f"qsmk ~ {terms}", people).fit(disp=False).predict()
    estimate = namespace["aipw"](people.wt82_71, people.qsmk, m1, m0, score)
    assert estimate == approx(r["not_in_book"]["aipw"]["estimate"])


def test_odds_ratios(right, reference, people):
    got = right("odds-ratios")
    assert got["odds_ratio(with_drug, without_drug)"] == approx([9, 9])
    assert [got["pooled_difference"], got["pooled_ratio"]] == approx([0.4, 49 / 9])
    process = reference("collapsibility")
    [truth] = [
        part["x1_0_to_1"]["true_standardised"]
        for part in process["other_beta2"]
        if part["beta2"] == 2
    ]
    assert got["overall_risk(1, 2)"] == approx(truth["risk1"], rel=1e-5)
    assert np.log(got["marginal"][4]) == approx(truth["log_odds_ratio"], rel=1e-5)
    assert got["marginal"][0] == approx(np.e)

    [[a, b], [c, d]] = pd.crosstab(people.qsmk, people.death).to_numpy()
    assert got["crude"] == approx(a * d / (b * c))
    terms = reference("whatif")["ch15_no_product"]["formula"].partition("~")[2].replace("^", "**")
    terms = re.sub("education|exercise|active", r"C(\g<0>)", terms)
    fit = smf.logit(f"death ~ {terms}", people).fit(disp=False)
    assert got["conditional"] == approx(np.exp(fit.params["qsmk"]))
    risks = [fit.predict(people.assign(qsmk=arm)).mean() for arm in (1, 0)]
    assert [got["risk_if_all_quit"], got["risk_if_none_quit"]] == approx(risks)


def test_audit(right, reference):
    got = right("audit")
    published, corrected = reference("lecture_as_published"), reference("lecture_corrected")
    assert got["reported"] == approx(published["iptw"]["comorbidities"]["estimate"])
    assert got["corrected"] == approx(corrected["iptw"]["comorbidities"]["estimate"])
    assert len(got["bmi"]) == sum(got["hbp_counts"]) == published["n"]
    assert got["dropped_quitters"] == corrected["n_quit"] - published["n_quit"]
    assert got["dropped_smokers"] == corrected["n"] - published["n"]
    assert got["diabetes_counts"][1] == 0


def test_potential_outcomes(right):
    got = right("potential-outcomes")
    assert got["ate"] == approx(0.4 * 10 + 0.6 * 3, abs=0.3)
    assert got["att"] == approx((0.28 * 10 + 0.09 * 3) / 0.37, abs=0.4)
    counts = pd.read_csv(ROOT / "data/berkeley.csv").set_index(["woman", "department"])
    sizes = counts.sum(axis=1)
    rates = counts.admitted / sizes
    assert got["within"] == approx(np.average(rates[1] - rates[0], weights=sizes[0] + sizes[1]))
    # Given x, the causes u and v have covariance −1/3, and a has variance 5/3.
    assert [got["alone"], got["with_x"], got["with_x_and_u"]] == approx([1, 0.8, 1], abs=0.03)


def test_job_training(right, reference):
    got, r = right("job-training"), reference("refits")["nsw"]
    names = {"benchmark": "experiment", "raw_gap": "naive", "gap(earned, att_weights)": "att"}
    for name, in_r in (names | {"ate": "ate", "ato": "ato"}).items():
        assert got[name] == approx(r[in_r])
