import re
from pathlib import Path

import pytest

from coursesite.assembly import limits
from coursesite.tools.server import serving
from support import PICTURE, course, make_course

APP = """
```{shinylive-python}
#| standalone: true
from shiny import App, ui
app = App(ui.page_fluid("Hello"), None)
```

<script>window.Worker = undefined</script>
"""
DECK = (
    """\
---
pdf: false
---
## Fits

A

## Tiny

[Small print]{style="font-size: 20px"}

## Meant {.small-text}

[Small print]{style="font-size: 20px"}

## Night {background-color="#23405c"}

Light by itself, with `code` and a [link](#fits).

## Dusk {background-image="../night.svg"}

Dark on a dark picture.

## Plot

```{python}
#| fig-alt: A line.
import matplotlib.pyplot as plt

plt.figure(figsize=(16, 3)).gca().plot([1, 2])
plt.show()
```

## Too much

"""
    + "- item\n" * 30
)
NIGHT = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><path d="M0 0h1v1H0"/></svg>'


@pytest.fixture
def other_host():
    """Its address, and the paths that it is asked for."""
    asked = []
    with serving(asked.append, "/") as url:
        yield url, asked


@pytest.mark.slow
def test_each_kind_of_fault_is_found_at_its_source(tmp_path, other_host):
    other, asked = other_host
    files = {
        "links.qmd": "[a](gone.html)\n\n[b](index.qmd#gone)\n\n![](dot.svg)",
        "dot.svg": PICTURE,
        "hosts.qmd": f"\n<script>fetch('{other}x').catch(() => {{}})</script>",
        "embeds.qmd": f'<iframe src="{other}form"></iframe>\n\n{{{{< video {other}a.mp4 >}}}}',
        "phone.qmd": '[Whisper]{style="font-size: 9px"}\n\n<p style="width: 600px">Broad</p>',
        "night.svg": NIGHT,
        "index.qmd": "[GitHub Pages adds the ending](phone)",
        "dark.qmd": '[Fine on white]{style="color: #222"}',
        "widget.qmd": APP,
        "lectures/full.qmd": DECK,
    }
    result = course(make_course(tmp_path, files), "check")
    assert result.returncode == 1
    for expected in [
        r"links.qmd:1: The link 'gone.html' leads nowhere",
        r"links.qmd:3: There is no '#gone' in index.html",
        r"links.qmd:5: The image 'dot.svg' has no alt text",
        rf"hosts.qmd:2: It loads {other}x from another host",
        r"dark.qmd: In dark mode: .*color-contrast",
        r"widget.qmd:2: A widget does not start",
        r"phone.qmd:1: On a phone, 'Whisper' is 9.0 px high",
        r"phone.qmd:3: On a phone, 'Broad' makes the whole page scroll",
        r"full.qmd:8: Slide 3 \('Tiny'\) is hard to read .* 'Small print' is 15.0 px",
        r"full.qmd:20: Slide 6 \('Dusk'\) has too little contrast",
        r"full.qmd:24: Slide 7 \('Plot'\) is hard to read .* text of figure",
        r"full.qmd:34: Slide 8 \('Too much'\) overflows",
    ]:
        assert re.search(expected, result.stdout), result.stdout
    clean = r"(?m)^(index|embeds).qmd|dark.qmd: In light|'(Fits|Meant|Night)'"
    assert not re.search(clean, result.stdout), result.stdout
    assert asked == []


@pytest.mark.slow
def test_our_themes_give_everyday_markup_no_finding(tmp_path):
    source = (Path(__file__).parent / "everyday.md").read_bytes()
    result = course(make_course(tmp_path, {"lectures/everyday.md": source}), "check")
    assert result.returncode == 0, result.stdout


@pytest.mark.unit
def test_the_limits_of_github_pages(context):
    with context.cache.path(blob := context.cache.put(b"x")).open("r+b") as file:
        file.truncate(100 * 2**20)
        assert not list(limits.past_limits({"a": blob}, context.cache))
        [(_, cause)] = limits.past_limits(dict.fromkeys("abcdefghij", blob), context.cache)
        assert "The site has 1049 MB" in cause
        file.truncate(100 * 2**20 + 1)
    assert [path for path, _ in limits.past_limits({"a": blob}, context.cache)] == ["a"]
