"""The PDF loses nothing, and lays it out legibly."""

import io
import re
from dataclasses import dataclass

import pytest
from PIL import Image
from pypdf import PdfReader

from coursesite.tools.server import serving
from support import SETTINGS, built, course, make_course, write

pytestmark = pytest.mark.slow

WIDTH = 612
COLOURS = {
    "tag.png": ("PNG", (200, 0, 0)),
    "new.avif": ("AVIF", (0, 200, 0)),
    "old.bmp": ("BMP", (0, 0, 200)),
    "misnamed.png": ("JPEG", (200, 200, 0)),
    "cell.png": ("PNG", (0, 200, 200)),
    "left.png": ("PNG", (100, 0, 0)),
    "right.png": ("PNG", (0, 100, 0)),
}
PARAGRAPHS = "\n\n".join(f"Tall{number}" for number in range(50))
REMOTE = (200, 0, 200)


def table(name, rows, columns):
    lines = [[f"{name}head{c}" for c in range(columns)], ["---"] * columns]
    lines += [[f"{name}r{r}c{c}" for c in range(columns)] for r in range(rows)]
    return (
        "\n".join(f"| {' | '.join(line)} |" for line in lines) + f"\n\n: Of {name} {{#tbl-{name}}}"
    )


READING = f"""---
title: Reading
slides: false
bibliography: books.bib
---
## Pictures

<img src="tag.png" alt="Tag"> ![New](new.avif){{width=40px}} ![Old](old.bmp) ![Odd](misnamed.png)
![Far](HOSTfar.tif) and ![Gone](HOSTgone.png) and H<sub>2</sub>O

<table>
<tr><th>HtmlHead</th></tr>
<tr><td>*HtmlCell* <img src="cell.png" alt="Cell"></td></tr>
</table>

```{{=html}}
<ul><li>RawItem</li></ul><script>var notPrinted;</script>
<svg viewBox="0 0 90 20" width="90"><text y="15">InDrawing</text></svg>
```

<iframe src="HOSTframe"></iframe>

{{{{< video HOSTfilm.mp4 >}}}}

[Elsewhere](../index.qmd#top), [above](#pictures), [unmarked](#top) and @book.

::: {{.content-visible when-format="pdf"}}
ForPaper
:::

::: {{.content-hidden when-format="pdf"}}
ForScreensAlone
:::

::: {{.callout-warning}}
## CalloutTitle
Body
:::

::: {{layout-ncol=2}}
![LeftCaption](left.png){{fig-alt="Left"}}

![RightCaption](right.png){{fig-alt="Right"}}
:::

![Counted](tag.png){{#fig-counted fig-alt="Counted"}}

::: {{#thm-a}}
## Named $q$
Holds.
:::

See[Aside]{{.aside}}

::: {{.callout-tip}}
{PARAGRAPHS}
:::

```
{"x" * 150}END
```

{table("short", 30, 2)}

{table("long", 90, 2)}

{table("wide", 2, 20)}

```{{mermaid}}
flowchart LR
  Rain --> River
```
"""


@dataclass
class Word:
    text: str
    page: int
    x: float
    y: float
    size: float


def picture(kind, colour, size=(40, 40)):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


@pytest.fixture(scope="module")
def host():
    """Another site, and what it was asked for."""
    asked = []

    def read(path):
        asked.append(path)
        return picture("TIFF", REMOTE) if path == "far.tif" else None

    with serving(read) as address:
        yield address, asked


@pytest.fixture(scope="module")
def root(tmp_path_factory, host):
    files = {f"lectures/{name}": picture(*kind) for name, kind in COLOURS.items()}
    for side in ("left.png", "right.png"):
        files[f"lectures/{side}"] = picture(*COLOURS[side], size=(2000, 500))
    files["lectures/a.qmd"] = READING.replace("HOST", host[0])
    files["lectures/books.bib"] = "@book{book, title = {Cited}, year = 2020, author = {{A Team}}}"
    root = make_course(tmp_path_factory.mktemp("pdf"), files)
    (root / "said.log").write_text(built(root))
    return root


@pytest.fixture(scope="module")
def pdf(root):
    return PdfReader(root / "_site/lectures/a.pdf")


@pytest.fixture(scope="module")
def words(pdf):
    found = []
    for number, page in enumerate(pdf.pages):

        def visit(text, place, own, _font, size, number=number):
            x, y = place[4] + own[4] * place[0], place[5] + own[5] * place[3]
            found.extend(Word(word, number, x, y, size * abs(place[0])) for word in text.split())

        page.extract_text(visitor_text=visit)
    return found


def only(words, text):
    [word] = [word for word in words if word.text == text]
    return word


def links_of(pdf):
    notes = [note.get_object() for page in pdf.pages for note in page.get("/Annots", ())]
    return {note["/A"]["/URI"] for note in notes if "/URI" in note.get("/A", {})}


def test_every_kind_of_image_is_printed(pdf):
    printed = [i.image.convert("RGB").getpixel((5, 5)) for page in pdf.pages for i in page.images]
    for colour in [REMOTE, *(colour for _, colour in COLOURS.values())]:
        assert any(found == pytest.approx(colour, abs=6) for found in printed), colour
    assert len(printed) == len(COLOURS) + 2  # With the diagram.


def test_html_is_printed(words):
    text = "".join(word.text for word in words)
    for expected in (
        "H2O",
        "HtmlHeadHtmlCell",
        "RawItem",
        "InDrawing",
        "ForPaper",
        "Namedq",
        "Aside",
    ):
        assert expected in text
    assert "notPrinted" not in text and "ForScreensAlone" not in text


def test_what_cannot_be_printed_is_a_link_and_no_link_leads_nowhere(root, pdf, host):
    address, asked = host
    assert links_of(pdf) == {address + name for name in ("gone.png", "frame", "film.mp4")}
    assert "Elsewhere, above, unmarked" in pdf.pages[0].extract_text()
    assert "On the web" not in pdf.pages[0].extract_text()
    assert "lectures/a.qmd:9: The PDF has a link in place of" in (root / "said.log").read_text()
    assert "frame" not in asked


def test_a_wide_table_keeps_every_column_legible(pdf, words):
    for column in range(1, 20):
        cell = only(words, f"wider1c{column}")
        assert cell.size >= 7 and 0 < cell.x < WIDTH
    parts = {(w.page, round(w.y)) for w in words if w.text.startswith("wider1c")}
    assert len(parts) == len([word for word in words if word.text == "wider1c0"]) > 1


def test_only_a_table_longer_than_a_page_is_split_and_it_repeats_its_head(words):
    assert len({word.page for word in words if word.text.startswith("short")}) == 1
    pages = {only(words, f"longr{row}c1").page for row in range(90)}
    assert len(pages) > 1
    assert pages == {word.page for word in words if word.text == "longhead1"}


def test_figures_stand_side_by_side(words):
    left, right = only(words, "LeftCaption"), only(words, "RightCaption")
    assert (left.page, left.y) == (right.page, pytest.approx(right.y))
    assert left.x < WIDTH / 2 < right.x


def test_figures_are_numbered_as_in_the_notes(words):
    text = " ".join(word.text for word in words)
    assert "Figure 1: Counted" in text and "Figure 2" not in text


def test_a_callout_longer_than_a_page_goes_on_to_the_next(words):
    assert all(only(words, f"Tall{number}").y > 60 for number in range(50))


def test_a_long_line_of_code_wraps(words):
    assert len({word.y for word in words if "xxx" in word.text.replace("\u200b", "")}) > 1


def test_a_callout_has_no_icon_and_references_have_a_heading(words):
    title = only(words, "CalloutTitle")
    assert [w for w in words if w.page == title.page and abs(w.y - title.y) < 3] == [title]
    assert words.index(only(words, "References")) < words.index(only(words, "Cited"))


def test_check_names_only_what_is_lost_and_fetches_no_embedded_page(root, host):
    address, asked = host
    asked.clear()
    lines = [line for line in course(root, "check").stdout.splitlines() if "a.qmd:" in line]
    findings = [line for line in lines if "The PDF lacks" in line]
    assert len(findings) == 1, findings
    assert "lectures/a.qmd:9: The PDF lacks the image 'gone.png'" in findings[0]
    assert not [line for line in lines if re.search(f"{address}(frame|film)|frame-title", line)]
    assert {"frame", "film.mp4"}.isdisjoint(asked)


def test_with_an_address_links_lead_to_the_site_and_a_broken_image_is_named(tmp_path):
    page = (
        "---\nslides: false\n---\n[Home](../index.qmd#top) [Data](<my data.csv>) [Root](/a.csv)\n"
    )
    files = {"lectures/a.qmd": page, "lectures/my data.csv": "a", "a.csv": "a"}
    make_course(tmp_path, files | {"_quarto.yml": SETTINGS + "  url: https://example.org/c/\n"})
    built(tmp_path)
    names = ("index.html#top", "lectures/my%20data.csv", "a.csv", "lectures/a.html")
    expected = {f"https://example.org/c/{name}" for name in names}
    assert links_of(PdfReader(tmp_path / "_site/lectures/a.pdf")) == expected

    write(tmp_path, {"lectures/a.qmd": page + "\n![Torn](torn.png)", "lectures/torn.png": b"no"})
    assert "lectures/a.qmd:6: This image can't be read" in course(tmp_path, "build").stdout
