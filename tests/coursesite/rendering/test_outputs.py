"""Charts, maps, widgets and styled tables show without other hosts, and are in the PDF."""

import io
import json

import pandas as pd
import pytest
from lxml import html
from PIL import Image
from pypdf import PdfReader

from coursesite.execution.outputs import outputs_from, stored_outputs
from coursesite.execution.tables import tidied_tables
from coursesite.rendering.outputs.charts import chart_in, only_prepares
from coursesite.rendering.outputs.jupyter_widgets import final_models
from coursesite.tools.server import serving
from support import built, course, make_course, prepared

RED, GREEN, BLUE, TILE, PINK = (250, 0, 0), (0, 150, 0), (0, 0, 250), (9, 99, 99), (250, 0, 250)
RAW_TEX = r"Then $ \alpha $ and \\frac{a}."
CHUNKS = [
    """import plotly.graph_objects as go
go.Figure(go.Bar(y=[2], marker_color="#fa0000")).show()""",
    """import altair as alt
alt.Chart("bars.json").mark_bar(color="#009600").encode(x="a:Q")""",
    """from bokeh.plotting import figure, output_notebook, show
output_notebook()
chart = figure(height=200)
chart.vbar(x=[1], top=[2], color="#0000fa")
show(chart)""",
    """import folium
area = folium.Map([0, 0], tiles="HOST{z}/{x}/{y}.png", attr="Ours")
folium.Marker([0, 0], icon=folium.Icon(color="black")).add_to(area)
area""",
    """import ipywidgets
import matplotlib.pyplot as plt
unshown = ipywidgets.Text("Never" + "Displayed")
@ipywidgets.interact(n=3)
def square(n):
    print("Square", n * n)
    plt.figure(figsize=(2, 1)).gca().bar([1], [n], color="#fa00fa")
    plt.show()""",
    """import pandas as pd
pd.DataFrame({"a": [1, 9]}).style.highlight_max(color="yellow").set_caption("StyledCaption")""",
    """import sympy
sympy.sqrt(sympy.Symbol("z") + 17)""",
    """#| fig-alt: Shades
plt.imshow([[0, 1]], cmap="gray");""",
    """#| fig-alt: Line
plt.plot([0, 1]);""",
    """from IPython.display import HTML, display
display(HTML("<b>BoldOutput</b>"))""",
    """display({"application/x-odd": "?"}, raw=True)""",
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    Image.new("RGB", (256, 256), TILE).save(tile := io.BytesIO(), "PNG")
    with serving(lambda path: tile.getvalue()) as host:
        page = "".join(f"\n```{{python}}\n{chunk}\n```\n" for chunk in CHUNKS).replace("HOST", host)
        files = {
            "lectures/a.qmd": f"---\nslides: false\n---\n{page}\n{RAW_TEX}",
            "lectures/bars.json": json.dumps([{"a": 3}]),
        }
        root = make_course(tmp_path_factory.mktemp("outputs"), files)
        (root / "said.log").write_text(built(root))
        yield root


def line_of(root, text):
    return (root / "lectures/a.qmd").read_text().partition(text)[0].count("\n") + 1


def colours_in(picture):
    return {colour for count, colour in picture.convert("RGB").getcolors(2**24) if count > 300}


@pytest.mark.slow
def test_each_shows_in_its_own_colours_in_dark_mode(root, page, serve):
    page.emulate_media(color_scheme="dark")
    page.goto(serve(root / "_site") + "lectures/a.html")
    page.wait_for_function("document.querySelectorAll('[data-state=drawn]').length === 4")
    page.frame_locator("iframe").locator(".leaflet-tile-loaded").first.wait_for()
    page.wait_for_timeout(1000)  # Tiles fade in.
    screen = Image.open(io.BytesIO(page.screenshot(full_page=True, animations="disabled")))
    assert {RED, GREEN, BLUE, TILE, PINK, (255, 255, 0)} <= colours_in(screen)
    assert page.get_by_text("Square 9").is_visible()
    assert page.locator(".math msqrt").text_content() == "z+17"
    assert page.errors == []

    shades, line = (
        Image.open(io.BytesIO(page.get_by_alt_text(alt).screenshot())).convert("L")
        for alt in ("Shades", "Line")
    )
    assert [shades.getpixel((shades.width * n // 4, shades.height // 2)) for n in (1, 3)] == [
        0,
        255,
    ]
    assert line.getpixel((line.width // 4, line.height // 4)) < 60


@pytest.mark.slow
def test_each_is_in_the_pdf(root):
    pages = PdfReader(root / "_site/lectures/a.pdf").pages
    printed = {c for page in pages for image in page.images for c in colours_in(image.image)}
    assert {RED, GREEN, BLUE, TILE, PINK} <= printed
    text = "".join(page.extract_text() for page in pages)
    assert all(part in text for part in ("StyledCaption", "z+17", "BoldOutput"))
    assert "object" not in text


@pytest.mark.slow
def test_a_widget_that_was_never_shown_is_not_published(root):
    assert "NeverDisplayed" not in (root / "_site/lectures/a.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_build_and_check_name_what_is_left(root):
    odd, tex = line_of(root, "x-odd"), line_of(root, "alpha")
    assert f"a.qmd:{odd - 1}: This output can't be shown" in (root / "said.log").read_text()
    said = course(root, "check").stdout.splitlines()
    findings = [line for line in said if line.startswith("lectures/") and "This output" not in line]
    assert len(findings) == 3, findings
    assert findings[0].startswith(f"lectures/a.qmd:{odd}: An output can't be shown.")
    assert findings[1].startswith(f"lectures/a.qmd:{tex}: The TeX '\\alpha' is left out.")
    assert findings[2].startswith(f"lectures/a.qmd:{tex}: It shows raw TeX: '\\frac{{a}}")


@pytest.mark.unit
def test_a_chunk_that_promises_a_table_and_gives_none_is_named(tmp_path):
    chunk = "```{{python}}\n#| label: tbl-{}\n#| eval: {}\nx = 1\n```\n"
    make_course(tmp_path, {"index.qmd": chunk.format("a", "true") + chunk.format("b", "false")})
    _, said = prepared(tmp_path)
    assert "index.qmd:1: This output can't be shown. The chunk 'tbl-a' gives no" in said
    assert "tbl-b" not in said


class Addresses:
    def installed(self, package, path):
        return path

    def npm(self, package, version, path):
        return f"{package}@{version}"


@pytest.mark.unit
@pytest.mark.parametrize("library", [True, "cdn"])
def test_a_plotly_chart_is_found_in_its_html(library):
    import plotly.graph_objects as go

    figure = go.Figure(go.Bar(y=[2], name="a, b)"), frames=[{"name": "next"}])
    data = {"text/html": figure.to_html(include_plotlyjs=library, full_html=False)}
    found = chart_in(data, Addresses()).specification["application/json"]
    assert found["data"] == [{"name": "a, b)", "y": [2], "type": "bar"}]
    assert found["frames"] == [{"name": "next"}] and not only_prepares(data)


@pytest.mark.unit
def test_an_old_notebooks_chart_gets_the_library_of_its_time():
    chart = {"$schema": "https://vega.github.io/schema/vega-lite/v4.8.1.json", "mark": "bar"}
    found = chart_in({"application/vnd.vegalite.v4+json": chart}, Addresses())
    assert found.scripts[1].startswith("vega-lite@5")


@pytest.mark.unit
def test_a_styled_table_is_the_same_on_every_run_and_keeps_what_is_around_it():
    def styled():
        style = pd.DataFrame({"a": [1, 9]}).style.highlight_max(color="yellow")
        style.set_table_styles([{"selector": "th", "props": "color: red"}])
        return tidied_tables(f"<h4>Before</h4>{style.to_html()}After")

    assert styled() == styled()
    tree = html.fromstring(styled())
    assert tree.xpath("//td[contains(@style, 'yellow')]/text()") == ["9"]
    assert "th { color: red; }" in tree.findtext(".//style")
    assert "Before" in tree.text_content() and "After" in tree.text_content()


@pytest.mark.unit
def test_an_output_widget_takes_what_is_printed_while_it_listens():
    def change(**state):
        content = {"comm_id": "out", "data": {"state": state}}
        return {"msg_type": "comm_msg", "content": content, "buffers": []}

    def printed(text):
        return {"msg_type": "stream", "content": {"name": "stdout", "text": text}}

    clear = {"msg_type": "clear_output", "content": {"wait": True}}
    messages = [printed("a"), change(msg_id="1"), printed("b"), clear, printed("c"), clear]
    outputs = outputs_from([*messages, change(msg_id=""), printed("d")])
    assert outputs[0]["text"] == ["ad"]
    assert [o["text"] for o in final_models(outputs)["out"]["state"]["outputs"]] == [["c"]]


@pytest.mark.unit
def test_stored_outputs_lose_paths_and_bring_their_widgets():
    frames = ["Cell In[7], line 1\n----> 1 f()", "File \x1b[32m/home/me/f.py:2", "E: v"]
    error = {"output_type": "error", "ename": "E", "evalue": "v", "traceback": frames}
    state = {"application/vnd.jupyter.widget-state+json": {"state": {"m": {"state": {"value": 3}}}}}
    outputs = stored_outputs([error], state)
    assert outputs[0]["traceback"] == ["Cell, line 1\n----> 1 f()", "E: v"]
    assert final_models(outputs)["m"]["state"] == {"value": 3}
