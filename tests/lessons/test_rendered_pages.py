"""The built pages hold the numbers of R and of the published lecture."""

import csv
import re

import lxml.html
import pytest

from support import ROOT

LECTURE = "lectures/iptw-and-regression"
ORIGINAL = "lectures/original-tables"
EXPLAINER = "lectures/regression-adjustment"
COLLAPSIBILITY = "lectures/collapsibility"
OPENING = "lectures/causal-effects"
CLOSING = "lectures/benchmark"

# As printed in the published lecture, row by row, without the labels and the blank cells.
PUBLISHED = {
    "tbl-iptw": """
        1.505* 1.826** 1.915** 2.213**  (0.584) (0.681) (0.703) (0.757)  218 218 218 218""",
    "tbl-progressive": """
        4.494** 6.212*** 5.615** 4.630      (1.511) (1.809) (1.858) (3.112)
        1.530** 1.800** 1.887** 2.071***    (0.582) (0.598) (0.596) (0.609)
        -0.056+ -0.045 -0.040 -0.032        (0.034) (0.035) (0.035) (0.035)
        -0.009 -0.008 -0.008                (0.007) (0.007) (0.007)
        2.108 2.274 1.989                   (1.536) (1.527) (1.526)
        -2.465 -2.618+ -2.359               (1.564) (1.556) (1.554)
        -0.320 -0.252                       (0.564) (0.563)
        1.158+ 1.108+                       (0.630) (0.632)
        0.055 0.039                         (0.213) (0.219)
        0.231 (0.230)  1.287 (0.799)  -0.106 (0.091)  0.040 (0.078)
        218 218 218 218                     0.042 0.066 0.092 0.117""",
    "tbl-verify": "1.800** 1.880**  (0.598) (0.594)  218 218  0.066 0.091",
    "tbl-ovb": """
        0.476 -0.013 negative -0.079 yes
        0.080 0.081 positive 0.040 yes
        -0.053 0.026 negative -0.025 yes""",
    "tbl-weighted": """
        2.213 0.757 0.729 3.697
        2.222 0.758 0.735 3.709
        2.192 0.734 0.753 3.630
        2.305 0.670 0.993 3.617""",
}


def text(element):
    return " ".join(element.text_content().replace("−", "-").split())


@pytest.fixture(scope="module")
def read(site):
    return lambda name: lxml.html.fromstring((site / f"{name}.html").read_text(encoding="utf-8"))


def rows(document, label):
    table = document.get_element_by_id(label)
    return [[text(cell) for cell in row] for row in table.xpath(".//tbody/tr")]


def column(document, label, index):
    return [row[index] for row in rows(document, label)]


def prose(document):
    return " ".join(text(part) for part in document.xpath("//main//p | //main//li"))


def printed(values, digits=3):
    return [f"{value:z.{digits}f}" for value in values]


def estimates(fits):
    return printed(fit["estimate"] for fit in fits)


@pytest.mark.parametrize("label", PUBLISHED)
def test_original_tables_have_every_printed_digit_and_star(read, label):
    cells = [cell for row in rows(read(ORIGINAL), label) for cell in row[1:] if cell]
    assert cells == PUBLISHED[label].split()


def test_original_prose_has_the_printed_numbers(read):
    words = prose(read(ORIGINAL))
    for value in ["0.95", "-0.053", "0.119", "1.53", "0.009", "-0.056", "0.1", "2.23", "0.113"]:
        assert re.search(rf" {re.escape(value)}(?!\d)", words), value


@pytest.mark.parametrize(
    ("page", "progressive"),
    [(LECTURE, "tbl-progressive"), (f"{LECTURE}-slides", "tbl-progressive-short")],
)
def test_lecture_tables(read, reference, page, progressive):
    in_r, document = reference("lecture_corrected"), read(page)
    assert column(document, "tbl-iptw", 1) == estimates([in_r["naive"], *in_r["iptw"].values()])
    assert column(document, "tbl-weighted", 1) == estimates(in_r["weighted_regression"].values())
    (quitting,) = [row for row in rows(document, progressive) if row[0] == "Quit smoking"]
    assert [cell.rstrip("*") for cell in quitting[1:]] == estimates(in_r["regression"].values())
    omissions = [in_r["ovb_lecture_pairs"][z] for z in ("exercise", "age", "bmi71")]
    assert [row[1:] for row in rows(document, "tbl-ovb-compare")] == [
        printed(z[key] for key in ("short", "long", "bias", "product")) for z in omissions
    ]
    assert [row[1:] for row in rows(document, "tbl-positivity")] == [["0", "10"], ["5", "1"]]


def test_lecture_prose(read, reference):
    in_r, words = reference("lecture_corrected"), prose(read(LECTURE))
    after = in_r["smd"]["pooled"]["demographics"]
    assert f"{in_r['n']} men who smoked" in words
    assert f"a gap of {in_r['naive']['estimate']:.2f}." in words
    assert f"Marriage ({after['married']:.2f}) and schooling ({after['school']:.2f})" in words


def test_simulated_biases(read, reference):
    values = reference("simulation")
    limit = values["corrected"]["quadratic_n500_c1.5"]["limit"]
    cells = ["Oquad_Pquad", "Oquad_Pline", "Oline_Pquad", "Oline_Pline"]
    expected = [*(limit[f"aipw_{cell}"] for cell in cells), limit["naive"]]
    assert column(read(LECTURE), "tbl-double", 4) == printed(expected, 2)

    explainer = read(EXPLAINER)
    assert f"off by {limit['reg_line']:.2f}," in prose(explainer)
    assert f"both models wrong by {limit['aipw_Oline_Pline']:.2f}." in prose(explainer)
    methods = "naive reg_line reg_quad ipw_line ipw_quad aipw_Oline_Pline aipw_Oquad_Pline"
    expected = [limit[name] for name in [*methods.split(), "aipw_Oline_Pquad", "lin_line"]]
    expected += values["extra"]["entropy_balancing_bias_curved"].values()
    shown = [float(cell) for cell in column(explainer, "tbl-draws", 1)]
    assert shown == pytest.approx(expected, abs=0.05)  # About four Monte Carlo errors.


def test_the_python_tab_agrees_with_the_r_tab(read):
    from_the_r_tab = [3.249179550, 3.272594267, 3.272594267]
    assert column(read(EXPLAINER), "tbl-languages", 1) == printed(from_the_r_tab, 4)


def test_collapsibility(read, reference):
    in_r, document = reference("collapsibility")["blog"], read(COLLAPSIBILITY)
    words, errors = prose(document), in_r["se_slope_n10000"]
    assert "Over 1,000 samples of 10,000" in words
    assert f"settles at {in_r['limit_slope']:.4f}," in words
    assert f"both are {in_r['ame']['full']:.4f}." in words
    assert f"{errors['short']:.4f} against {errors['full']:.4f}" in words
    assert column(document, "tbl-strata", 4) == printed([9, 9, 49 / 9], 2)


@pytest.mark.parametrize("format", ["", "-slides"])
def test_the_opening_and_closing_lectures(read, reference, format):
    opening, closing = read(OPENING + format), read(CLOSING + format)
    assert "44.5% of the men" in text(opening) and "30.4% of the women" in text(opening)
    assert column(opening, "tbl-berkeley", 2) == ["82%", "68%", "34%", "35%", "24%", "7%"]
    in_r = {name: f"{value:,.0f}" for name, value in reference("refits")["nsw"].items()}
    assert f"${in_r['experiment']} more, with a standard error of ${in_r['experiment_se']}" in text(
        closing
    )
    assert column(closing, "tbl-ato", 1) == [in_r["ate"], in_r["att"], in_r["ato"]]
    last = column(closing, "tbl-covariates", 3)
    assert [*last[:3], last[5]] == [
        in_r[k] for k in ("regression", "standardize", "att", "entropy_balance")
    ]


def test_the_codebook_that_students_download_is_the_corrected_one(site):
    rows = dict(csv.reader((site / "data/nhefs_codebook.csv").read_text("utf-8").splitlines()))
    assert {"birthcontrol", "smkintensity82_71"} < rows.keys() and "1982" in rows["tax82"]


def test_the_reference_shows_option_values_in_straight_quotes(read):
    words = prose(read("reference"))
    assert '"HC2"' in words and "“" not in words


def test_data_page_describes_and_offers_every_column(read, site):
    data, document = ROOT / "data/nhefs.csv", read("data")
    header = next(csv.reader(data.read_text(encoding="utf-8").splitlines()))
    assert column(document, "tbl-codebook", 0) == sorted(header)
    assert all(column(document, "tbl-codebook", 1))
    (link,) = document.xpath("//a[@download='nhefs.csv']/@href")
    assert (site / link).read_bytes() == data.read_bytes()


@pytest.mark.parametrize(
    ("page", "credit"),
    [
        (LECTURE, "1369875"),
        (ORIGINAL, "1369875"),
        (EXPLAINER, "nencydhameja.github.io"),
        (COLLAPSIBILITY, "Gord Burtch"),
        (OPENING, "UCBAdmissions"),
        (CLOSING, "CC BY-NC"),
    ],
)
def test_each_page_credits_its_source_and_describes_its_figures(read, page, credit):
    document = read(page)
    assert credit in prose(document)
    assert all(table.xpath(".//td") for table in document.xpath("//div[starts-with(@id, 'tbl-')]"))
    figures = document.xpath("//main//figure//img")
    assert figures and all(len(figure.get("alt", "")) > 40 for figure in figures)
    assert not re.search(r"\{python\}|\?@", prose(document))
