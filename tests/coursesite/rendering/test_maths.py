"""Maths as MathJax draws it, in notes, slides and PDF."""

import io
import re

import pytest
from lxml import html
from PIL import Image
from pypdf import PdfReader

from coursesite.errors import Location
from coursesite.reading.markdown import numbered
from coursesite.rendering.maths import Typesetter
from coursesite.rendering.tex_errors import place_of
from engines import ENGINES
from support import SETTINGS, built, course, make_course, write

LECTURE = r"""---
title: Slopes $\beta_1$
---
\newcommand{\E}{\mathbb{E}}

::: {.notes-only}
::: {.hidden}
$$\def\Reals{{\bf R}} \DeclareMathOperator{\Cov}{Cov}$$
:::
:::

## Macros

$\E[X]$ and $\Cov(X, Y) \in \Reals$ and $\Prob(A)$ and $\size{v}$ and $\bm{x} \coloneqq 1$.

## Numbers

Ahead to \eqref{sum}. $$u = v \tag{9}$$

\begin{align}
s &= t + 1 \label{sum} \\
  &= w
\end{align}

$$y = ax$$ {#eq-line}

By @eq-line and $\eqref{eq-line}$.

\begin{eqnarray*} p &=& q \end{eqnarray*}

## Marks

::: {#red}
$\color{red}{\blacksquare\blacksquare}$
:::

::: {#rule}
$\overline{\phantom{abcdefgh}}$
:::

$\cancel{c} \boxed{b} {\rm d} \perp\!\!\!\perp \begin{array}{c|c} 1 & 2 \\ \hline 3 & 4 \end{array}$

::: {#stop}
word $xxxx$, word $xxxx$, word $xxxx$.
:::

::: {#long}
$a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t = u$
:::

```{=html}
<table><tr><th>\(\theta\)</th></tr><tr><td>$5 or $6</td></tr></table>
```

::: {.question}
Which is $\sqrt{4}$?

- [x] $2$
  > As $2^2 = 4$.
- [ ] $3$
:::
"""
HEADERS = r"""
format:
  html:
    include-in-header:
      - text: |
          <script>MathJax = {tex: {macros: {Prob: "\\mathrm{Pr}"}}};</script>
    include-before-body: macros.html
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = {
        "_quarto.yml": SETTINGS + HEADERS,
        "macros.html": r"<div hidden>\(\newcommand{\size}[1]{\lVert #1 \rVert}\)</div>",
        "lectures/a.qmd": LECTURE,
    }
    root = make_course(tmp_path_factory.mktemp("maths"), files)
    built(root)
    return root


@pytest.fixture(scope="module")
def typesetter():
    yield (started := Typesetter())
    started.close()


def tree(root, name="a.html"):
    return html.fromstring((root / "_site/lectures" / name).read_text(encoding="utf-8"))


def text_of(root, name):
    if name.endswith(".pdf"):
        text = "".join(p.extract_text() for p in PdfReader(root / "_site/lectures" / name).pages)
    else:
        text = tree(root, name).text_content()
    return re.sub(r"[\s\u2060-\u2064]", "", text)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.html", "a-slides.html", "a.pdf"])
def test_every_format_has_the_macros_and_one_count_of_equations(root, name):
    text = text_of(root, name)
    assert "E[X]andCov(X,Y)∈RandPr(A)and‖v‖andx:=1." in text
    assert "Aheadto(1).(9)u=v(1)s=t+1=w(2)y=axByEquation2and(2).p=q" in text
    assert "θ$5or$6" in text and "22=4" in text


@pytest.mark.slow
def test_pages_need_no_script_and_speak_mathml(root):
    notes = tree(root)
    assert notes.findtext(".//title").startswith("Slopes β1")
    assert not [source for source in notes.xpath("//script/@src") if "math" in source.lower()]
    [formula] = notes.xpath(r"//*[@data-tex='\sqrt{4}']")
    assert formula.xpath("svg/@aria-hidden") == ["true"]
    assert formula.xpath(".//math/msqrt/mn/text()") == ["4"]
    targets = notes.xpath("//main//a[starts-with(@href, '#')]/@href | //use/@href")
    assert {target[1:] for target in targets} <= set(notes.xpath("//@id"))


def look(tab):
    """Colours and rules are on the screen, and no line starts with a comma."""
    tab.evaluate("document.fonts.ready.then(() => true)")
    tab.evaluate(
        "document.querySelector('#red').scrollIntoView({block: 'center', behavior: 'instant'})"
    )
    screen = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")

    def pixels(name):
        box = tab.evaluate(
            f"document.querySelector('#{name} svg').getBoundingClientRect().toJSON()"
        )
        return screen.crop([round(box[side]) for side in ("left", "top", "right", "bottom")])

    assert (255, 0, 0) in [colour for _, colour in pixels("red").getcolors(10_000)]
    rule = pixels("rule").convert("L").point(lambda shade: 255 if shade < 200 else 0)
    left, _, right, bottom = rule.getbbox()
    assert right - left > 0.9 * rule.width and bottom < rule.height / 2
    assert not tab.evaluate("""() => [...Array(200).keys()].filter((more) => {
        const box = document.querySelector("#stop");
        box.style.width = `${60 + more}px`;
        return [...box.querySelectorAll(".math")].some((formula) => {
            const sign = new Range();
            sign.selectNode(formula.nextSibling);
            return sign.getBoundingClientRect().left < formula.getBoundingClientRect().right - 1;
        });
    }).length""")
    assert tab.evaluate("""() => {
        const box = document.querySelector("#long");
        box.style.width = "200px";
        return box.scrollWidth <= 200;
    }""")


@pytest.mark.slow
def test_chromium_draws_it(root, page, serve):
    page.goto(serve(root / "_site") + "lectures/a.html")
    look(page)
    assert page.errors == []


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_other_engines_draw_it(root, serve, engine):
    with ENGINES[engine]() as tab:
        tab.goto(serve(root / "_site") + "lectures/a.html")
        look(tab)


@pytest.mark.slow
def test_the_preview_gets_the_element_that_a_build_makes(root, typesetter):
    [expected] = tree(root).xpath(r"//*[@data-tex='\Cov(X, Y) \in \Reals']")
    made = html.fromstring(typesetter.html(expected.get("data-tex"), display=False, page=LECTURE))
    outlines = made[-1]
    assert {f"#{name}" for name in outlines.xpath(".//@id")} == set(made.xpath(".//use/@href"))
    made.remove(outlines)
    assert html.tostring(made) == html.tostring(expected, with_tail=False)


@pytest.mark.slow
def test_known_formulas_are_not_drawn_again_and_wrong_tex_stops_at_its_line(root):
    def kept():
        return {p: p.stat().st_mtime_ns for p in (root / ".course/cache/formulas").iterdir()}

    before = kept()
    write(root, {"lectures/a.qmd": LECTURE.replace("Ahead", "Onward")})
    built(root)
    assert kept() == before

    write(
        root,
        {"index.qmd": "# Home\n\nFine $x$.\n\n$$\na +\n\\alhpa\n$$\n\nAnd $\\frac{1}$ \\eqref{b}"},
    )
    result = course(root, "build")
    assert result.returncode
    assert r"index.qmd:7: This TeX is wrong. Undefined control sequence \alhpa" in result.stdout
    assert r"index.qmd:10: This TeX is wrong. Missing argument for \frac" in result.stdout
    assert r"index.qmd:10: This TeX is wrong. It refers to a \label" in result.stdout


@pytest.mark.parametrize(
    ("page", "tex", "expected"),
    [
        (r"\newcommand*{\f}[2][a]{#1{#2}\}}", r"\f{b}", "ab}"),
        (r"\def\f#1#2{#2#1} text", r"\f ab", "ba"),
        (r"\let\f=\alpha", r"\f", "α"),
        (r"\providecommand\f{c}", r"\f", "c"),
        ("% \\def\\f{old}\n\\def\\f{new}", r"\f", "new"),
        (r"\DeclarePairedDelimiter{\f}{[}{]}", r"\f{x}", "[x]"),
        (r"\usepackage[utf8]{inputenc}\usepackage{braket}", r"\ket{x}", "|x⟩"),
        ('<script>MathJax.Hub.Config({TeX: {Macros: {f: ["#1!", 1]}}})</script>', r"\f n", "n!"),
        ("", r"\mathbbm{1} \upmu", "1μ"),
    ],
)
def test_macros_are_found_however_they_are_defined(typesetter, page, tex, expected):
    made = typesetter.html(tex, display=False, page=page)
    assert html.fromstring(made).text_content() == expected


@pytest.mark.parametrize("tex", [r"\f", r"x^", r"a \label{b}", r"\ref{b}", r"\def\g{1} x"])
def test_the_preview_leaves_to_a_build_what_depends_on_the_page(typesetter, tex):
    assert typesetter.html(r"\f", display=True, page=r"\def\f{1}")
    assert typesetter.html(tex, display=True) is None


@pytest.mark.unit
def test_a_formula_is_placed_though_its_macros_were_expanded():
    lines = numbered("One $a$.\nTwo $\\E[Y] + \\frac{width}$.\nThree.", "a.qmd")
    assert place_of(r"\mathbb{E}[Y] + \frac{width}", lines) == Location("a.qmd", 2)
    assert place_of(r"\sqrt{", lines) is None
