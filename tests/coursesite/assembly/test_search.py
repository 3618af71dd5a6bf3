import random

import pytest
from playwright.sync_api import expect

from coursesite.assembly.search import Section, sections_of


@pytest.mark.unit
def test_a_section_holds_what_a_reader_sees_in_it():
    page = """<nav>Menu</nav><main><header><h1>Title</h1></header><p>Before<!-- no --> all.</p>
    <section id="one"><h1>One</h1><p>A <b>term</b>, un<em>broken</em>.</p><p>Next</p>
      <span class="math"><svg aria-hidden="true"><text>x</text></svg><math><mi>x</mi></math></span>
      <details class="code-fold"><pre>code</pre></details><details>Aside</details>
      <label class="question-choice">Right</label><div hidden>Because</div>
      <section id="two"><h2>Two</h2>Inner</section>After
    </section><div class="csl-entry" id="ref-a">Ames, 1990.</div></main>"""
    assert sections_of(page.encode()) == [
        Section("", "Title", "Before all.", "", ""),
        Section("one", "One", "A term, unbroken. Next x After", "term;", "Aside"),
        Section("two", "Two", "Inner", "", ""),
        Section("ref-a", "Ames, 1990.", "Ames, 1990.", "", ""),
    ]


@pytest.mark.unit
def test_a_formula_reads_right_on_one_line():
    odds = "<mfrac><mi>p</mi><mrow><mn>1</mn><mo>−</mo><msup><mi>p</mi><mn>10</mn></msup></mrow>"
    assert sections_of(f"<main><math>{odds}</mfrac></math>".encode())[0].text == "p/(1−p^10)"


@pytest.mark.unit
@pytest.mark.parametrize("seed", range(20))
def test_every_word_is_indexed_once_under_its_own_section(seed):
    chance, owners = random.Random(seed), {}

    def blocks(anchor, depth):
        parts = []
        for _ in range(chance.randint(1, 4)):
            owners[word := f"w{len(owners)}"] = anchor
            kind = chance.choice(["p", "li", "div", "section"]) if depth < 4 else "p"
            inner = word if kind == "section" else anchor
            rest = blocks(inner, depth + 1) if kind in ("div", "section") else ""
            parts.append(f'{word}<{kind} id="{word}">{rest}</{kind}>')
        return "".join(parts)

    found = sections_of(f"<main>{blocks('', 0)}</main>".encode())
    pairs = [(word, section.anchor) for section in found for word in section.text.split()]
    assert sorted(pairs) == sorted(owners.items())


def search(page, typed):
    page.fill("dialog input", "")
    expect(page.locator("dialog [role=status]")).to_be_empty()
    page.fill("dialog input", typed)
    expect(page.locator("dialog [role=status]")).to_contain_text("Results")
    return page.locator("dialog a").evaluate_all("links => links.map((link) => link.hash)")


@pytest.mark.slow
def test_what_is_found_and_in_which_order(tides_url, page):
    page.goto(tides_url)
    page.click("#quarto-search button")
    for typed, expected in {
        "barycentre": ["#the-moon"],
        "Neap tides": ["#ranges", "#neap-tide"],
        "high_water": ["#high_water"],
        "cafe maree": ["#high_water"],
        "celestial": ["#ref-laplace"],
        "how often": ["#a-question"],
        "foldedname": [],
        "antipodes": [],
        "bulges twice": [],
        "ferry": [],
        "<img src=x> (barycentre": [],
    }.items():
        assert search(page, typed) == expected, typed
    search(page, "pull falls")
    assert page.inner_text("dialog a > span").startswith("The pull falls as r^(−2), as Laplace")
    page.keyboard.press("Escape")
    expect(page.locator("#quarto-search button")).to_be_focused()
    assert page.errors == []


@pytest.mark.slow
@pytest.mark.parametrize("start", ["", "lectures/tides.html"])
def test_a_result_opens_at_its_passage_even_in_a_closed_tab(tides_url, page, start):
    page.goto(tides_url + start)
    page.keyboard.press("/")
    page.keyboard.type("amphidrome\n")
    passage = page.locator("main").get_by_text("An amphidrome has no tide.")
    expect(passage).to_be_focused(timeout=60_000)
    expect(passage).to_be_in_viewport()
    assert page.url.endswith("lectures/tides.html#ranges")
