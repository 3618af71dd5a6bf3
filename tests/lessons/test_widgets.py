"""The widgets in Chromium: each control acts, and the numbers are native Python's."""

from dataclasses import replace
from itertools import compress, product

import numpy as np
import pytest
from playwright.sync_api import expect

from lessons import collapsibility_app, confounding, explainer_app, nhefs
from lessons.collapsibility import Process, trial_estimates
from lessons.confounding import Models, Study
from support import ROOT

PATIENCE = 60_000
TEXT_SIZES = """texts => texts.map(text => {
  const { a, b } = text.getScreenCTM();
  return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
})"""


class Widget:
    def __init__(self, page, address):
        page.goto(address)
        container = page.locator("[data-widget-state]")
        container.scroll_into_view_if_needed()
        expect(container).to_have_attribute("data-widget-state", "live", timeout=PATIENCE)
        self.page, self.frame = page, container.frame_locator("iframe")

    def control(self, label):
        return self.frame.get_by_label(label, exact=True)

    def new_draw(self):
        self.frame.get_by_role("button", name="New draw").click()

    def shows(self, values, column=1):
        """Waits until a column of the table holds these numbers."""
        cells = self.frame.locator(f"tbody td:nth-of-type({column})")
        printed = [f"{value:z.3f}".replace("-", "−") for value in values]
        expect(cells).to_have_text(printed, timeout=PATIENCE)

    def redraws(self, act, *plots):
        """Does something, and waits until each of these plots is a different picture."""
        before = {plot: self.frame.locator(f"#{plot}").inner_html() for plot in plots}
        act()
        for plot, picture in before.items():
            expect(self.frame.locator(f"#{plot}")).not_to_have_js_property(
                "innerHTML", picture, timeout=PATIENCE
            )
            expect(self.frame.locator(f"#{plot} svg[role=img][aria-label]")).to_be_visible()

    def fits_a_phone(self):
        self.page.set_viewport_size({"width": 360, "height": 740})
        body = self.frame.locator("body")
        fits = body.evaluate("body => body.scrollWidth <= innerWidth")
        return fits and min(self.frame.locator("svg text").evaluate_all(TEXT_SIZES)) >= 12


def estimates(fits):
    return [fit.estimate for fit in fits.values()]


@pytest.mark.slow
def test_explainer(page, site_url):
    widget = Widget(page, f"{site_url}lectures/regression-adjustment.html")
    study, models = Study(), Models()

    def native(presses=0):
        return estimates(
            models.estimate(study.draw(np.random.default_rng(explainer_app.SEED + presses)))
        )

    widget.shows(native())
    plots = ["data_plot", "estimates_plot"]
    for label, field, value in [
        ("Sample size", "n", 2000),
        ("True ATE", "ate", 3.5),
        ("Confounding", "confounding", 2.25),
    ]:
        widget.redraws(lambda: widget.control(label).fill(str(value)), *plots)  # noqa: B023
        study = replace(study, **{field: value})
        widget.shows(native())

    widget.redraws(widget.control("Quadratic").check, *plots)
    study = replace(study, shape="quadratic")
    widget.shows(native())

    widget.redraws(widget.control("Propensity").uncheck, "estimates_plot")
    models = Models(outcome_squared=False, propensity_squared=False)
    widget.shows(native())

    widget.redraws(widget.control("Outcome").check, *plots)
    models = Models(outcome_squared=True, propensity_squared=False)
    widget.shows(native())
    verdicts = widget.frame.locator("tbody td:nth-of-type(3)")
    expect(verdicts).to_contain_text(["✗", "✓", "✗", "✓"])

    widget.redraws(widget.new_draw, *plots)
    widget.shows(native(presses=1))

    widget.control("Sample size").fill("200")
    study = replace(study, n=200)
    widget.shows(native(presses=1))
    widget.redraws(widget.control("200 draws").check, "estimates_plot")
    records = confounding.repeat(study, models, 200, explainer_app.SEED + 1)
    widget.shows([record.sd for record in records.values()], column=2)
    assert widget.fits_a_phone()
    assert page.errors == []


@pytest.mark.slow
def test_collapsibility(page, site_url, reference):
    widget = Widget(page, f"{site_url}lectures/collapsibility.html")
    plots = ["odds_plot", "risk_plot"]

    def native(process, presses=0):
        rng = np.random.default_rng(collapsibility_app.SEED + presses)
        return estimates(trial_estimates(process.trial(rng, 10_000)))

    widget.shows(native(Process(strength=2)), column=2)

    widget.redraws(lambda: widget.control("Strength of X₂").fill("0.5"), *plots)
    widget.shows(native(Process(strength=0.5)), column=2)
    in_r = reference("collapsibility")["blog"]["x1_0_to_1"]["true_standardised"]
    widget.shows([np.e, np.exp(in_r["log_odds_ratio"]), *[in_r["risk_difference"]] * 2])

    widget.redraws(lambda: widget.control("Log odds ratio").fill("0"), *plots)
    widget.shows([1, 1, 0, 0])

    widget.redraws(widget.new_draw, *plots)
    widget.shows(native(Process(effect=0, strength=0.5), presses=1), column=2)
    assert widget.fits_a_phone()
    assert page.errors == []


def test_diagrams(page, site_url):
    widget = Widget(page, f"{site_url}lectures/causal-effects.html")
    verdict, states = widget.frame.locator("strong"), widget.frame.locator("td:nth-of-type(2)")
    expect(verdict).to_have_text("Bias: +0.33.")
    widget.redraws(lambda: widget.control("Diagram").select_option("M-bias"), "picture")
    expect(verdict).to_have_text("No bias.")
    expect(states).to_have_text(["open ✓", "blocked ✓"])
    widget.redraws(widget.control("X").check, "picture")
    expect(verdict).to_have_text("Bias: −0.20.")
    expect(states).to_have_text(["open ✓", "open ✗"])
    assert widget.fits_a_phone()
    assert page.errors == []


@pytest.mark.slow
def test_job_training(page, site_url, reference):
    widget, in_r = Widget(page, f"{site_url}lectures/benchmark.html"), reference("refits")["nsw"]

    def iptw_shows(name):
        cell = widget.frame.locator("tbody tr:nth-child(4) td").first
        expect(cell).to_have_text(f"{in_r[name]:,.0f}".replace("-", "−"), timeout=PATIENCE)

    for label in ("1974 pay", "1975 pay"):
        widget.control(label).check()
    iptw_shows("att")
    for estimand in ("ATE", "ATO", "ATT"):
        widget.control("IPTW's target").select_option(estimand)
        iptw_shows(estimand.lower())
    widget.control("Drop scores").select_option("0.01")
    iptw_shows("att_trimmed")
    assert widget.fits_a_phone()
    assert page.errors == []


@pytest.mark.unit
@pytest.mark.slow
def test_every_setting_of_the_job_training_widget_has_an_answer(monkeypatch):
    monkeypatch.chdir(ROOT)
    from lessons.nsw_app import ESTIMANDS, GROUPS, TRIMS, analyse

    for ticks, estimand, trim in product(product([0, 1], repeat=3), ESTIMANDS, TRIMS):
        analysis = analyse(list(compress(GROUPS, ticks)), estimand, float(trim))
        assert "IPTW" in analysis.fits or "nobody is left" in analysis.note
        assert np.isfinite([fit.ci for fit in analysis.fits.values()]).all()


@pytest.fixture
def explorer(monkeypatch):
    monkeypatch.chdir(ROOT)
    from lessons import nhefs_app

    return nhefs_app


@pytest.mark.slow
def test_explorer(page, site_url, reference, explorer):
    widget = Widget(page, f"{site_url}lectures/iptw-and-regression.html")
    in_r, ticked = reference("lecture_corrected"), set(nhefs.COMORBIDITIES)

    def toggle(names):
        for name in names:
            widget.redraws(widget.control(nhefs.LABELS[name]).click, "love_plot", "estimates_plot")
            ticked.symmetric_difference_update([name])
            widget.shows(estimates(explorer.estimates(sorted(ticked))))

    toggle(nhefs.LIFESTYLE + nhefs.DEMOGRAPHICS)
    fits = [
        in_r["naive"],
        in_r["regression"]["demographics"],
        in_r["iptw"]["demographics"],
        in_r["weighted_regression"]["all"],
    ]
    entropy = in_r["other_estimators"]["entropy_balancing"]["ate"]
    widget.shows([*(fit["estimate"] for fit in fits), entropy])
    left = sum(abs(smd) > 0.1 for smd in in_r["smd"]["pooled"]["demographics"].values())
    expect(widget.frame.locator("caption")).to_contain_text(f" {left} of 15 ")

    widget.redraws(widget.control("Entropy balancing").check, "love_plot")
    expect(widget.frame.locator("caption")).to_contain_text(" 0 of 15 ")

    toggle(nhefs.COMORBIDITIES)
    assert widget.fits_a_phone()
    assert page.errors == []


def test_with_nothing_ticked_every_method_is_naive(explorer, reference):
    naive = reference("lecture_corrected")["naive"]["estimate"]
    assert estimates(explorer.estimates([])) == pytest.approx([naive] * 5, rel=1e-6)


@pytest.mark.parametrize("name", nhefs.COVARIATES)
def test_entropy_balancing_zeroes_what_is_ticked_and_nothing_else(explorer, name):
    imbalance = explorer.imbalance(explorer.estimates([name])["Entropy balancing"].weights)
    zeroed = {label for label, smd in zip(explorer.CHECKED, imbalance, strict=True) if smd < 1e-8}
    assert zeroed == set(nhefs.expand(explorer.MEN, [name], every_level=True))
