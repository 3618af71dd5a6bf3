"""A lecture's questions, in Chromium and in its PDF."""

import pytest
from pypdf import PdfReader

import support

LEAVE_OUT = "If a percentage is asked for, leave out the sign."
LECTURE = """\
---
title: Questions
---

## Choose

::: {.question #primes}
Which are prime?

- [x] $2$
- [x] $3$
- [ ] $4$
  > It is even.

Only these two.
:::

## Count

::: {.question #quarter tolerance=0.01}
What is minus a quarter?

- [x] `{python} -1 / 4`
- [ ] 0.25
  > Mind the sign.
:::
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    support.built(support.make_course(root, {"lectures/q.qmd": LECTURE}))
    return root / "_site"


@pytest.mark.parametrize("name", ["q.html", "q-slides.html#/choose"])
def test_a_lectures_questions_are_marked_without_python(page, built, serve, name):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{serve(built)}lectures/{name}")

    def submit(form):
        form.get_by_role("button", name="Check").press("Space")
        return form.locator(".question-result").inner_text().split("\n\n")

    primes = page.locator("#question-primes")
    assert submit(primes) == ["Choose an answer first."]
    boxes = primes.get_by_role("checkbox")
    boxes.nth(0).check()
    assert submit(primes) == ["Right so far, but there is more to choose."]
    boxes.nth(2).check()
    assert submit(primes) == ["Not quite.", "It is even."]
    primes.get_by_role("button", name="Show the answer").click()
    assert submit(primes) == ["This is the answer.", "Only these two."]
    assert primes.get_attribute("data-state") == "revealed"

    page.goto(page.url.replace("choose", "count"))
    quarter = page.locator("#question-quarter")
    for typed, told in [
        ("a lot", ["Type a number, such as 0.25."]),
        (".25", ["Not quite.", "Mind the sign."]),
        ("-0.27", ["Not quite."]),
        ("-0.25%", [f"Not quite. -0.25% is read as -0.0025. {LEAVE_OUT}"]),
        ("1,250", ["Not quite. 1,250 is read as 1250. For decimals, use a point."]),
        *((right, ["Correct."]) for right in ("-0.26", "−0,25", "-1/4", "-25%")),
    ]:
        quarter.get_by_role("textbox").fill(typed)
        assert submit(quarter) == told
    assert not [url for url in requested if url.endswith((".wasm", ".pack"))]
    assert page.errors == []


def test_a_pdf_gives_the_choices_and_then_the_answer(built):
    text = " ".join(PdfReader(built / "lectures/q.pdf").pages[0].extract_text().split())
    assert "C. 4 Answer: A, B Not C: It is even. Only these two." in text
    assert "quarter? Answer: " in text
