"""Plants a marker in every hidden place, and searches every file of the site for it."""

import gzip
import io
import re
import zipfile
from contextlib import suppress

import pytest
from pypdf import PdfReader

from coursesite.tools.quarto import find_quarto
from support import PICTURE, ROOT, SETTINGS, built, files_of, make_course, write

pytestmark = pytest.mark.slow
WIDGET = """
```{{shinylive-python}}
#| standalone: true
from shiny import App, ui
from {} import word
app = App(ui.page_fluid(word), None)
```
"""
LECTURE = f"""\
---
title: Open
code-tools: true
keep-md: true
title-slide-attributes: {{data-notes: HUSHtitle}}
---
## Shown
SHOWNprose [draft](draft.qmd) [later](later.qmd) <a href="draft.qmd">raw</a>
![x](../images/open.svg)
<!-- HUSHcomment -->
{WIDGET.format("shown")}
::: {{.Solution}}
HUSHsolution ![x](../images/key.svg) [data](../data/key.csv)
{{{{< include part.qmd >}}}}

```{{python}}
print("HUSH" + "output")  # HUSHchunk
```
{WIDGET.format("secret")}
:::

::: {{.notes}}
HUSHnotes
:::

## More {{data-notes="HUSHattribute"}}
$x % HUSHcomment$

```{{python}}
#| tags: [remove-cell]
print("HUSHcomment")
```

## Spare {{visibility="hidden"}}
HUSHslide
"""
FILES = {
    "_quarto.yml": SETTINGS.replace("website", "website\n  resources: [images, data, lectures]")
    + "  url: https://example.org/course/\n",
    "schedule.yml": """\
        timezone: UTC
        meetings:
          - {date: 2020-01-07, title: One, pages: [lectures/open.qmd], solutions: 2090-01-01}
          - {date: 2090-01-07, title: Two, pages: [lectures/later.qmd], release: 2090-01-01}
          - {date: 2090-01-14, title: Three, pages: [lectures/draft.qmd]}
        """,
    "lectures/open.qmd": LECTURE,
    "lectures/part.qmd": "HUSHinclude",
    "lectures/draft.qmd": "---\ntitle: HUSHdraft\ndraft: true\n---\n![x](../images/draft.svg)",
    "lectures/later.qmd": "---\ntitle: HUSHlater\nslides: false\n---\nHUSHbody",
    "labs/lab.qmd": re.sub(
        r"(::: \{\.solution\}\n)",
        r"\1HUSHlab\n\n",
        (ROOT / "code/coursesite/starter/labs/first-lab.qmd").read_text(encoding="utf-8"),
    ),
    "images/open.svg": PICTURE.format("SHOWNimage"),
    "images/key.svg": PICTURE.format("HUSHimage"),
    "images/draft.svg": PICTURE.format("HUSHdraftimage"),
    "data/key.csv": "HUSHdata",
    "code/shown.py": "word = 'SHOWNmodule'",
    "code/secret.py": "word = 'HUSHmodule'",
}
SHOWN = {"SHOWNprose", "SHOWNimage", "SHOWNmodule"}
UNTIL_RELEASE = {"HUSHlater", "HUSHbody", "HUSHsolution", "HUSHimage", "HUSHdata", "HUSHinclude"}
UNTIL_RELEASE |= {"HUSHoutput", "HUSHchunk", "HUSHmodule"}
STAFF_ONLY = {"HUSHnotes", "HUSHdraft", "HUSHdraftimage", "HUSHlab", "HUSHattribute", "HUSHslide"}
STAFF_ONLY |= {"HUSHtitle"}
ALL = SHOWN | UNTIL_RELEASE | STAFF_ONLY | {"HUSHcomment"}


def unpacked(content):
    yield content
    if content.startswith(b"%PDF"):
        pages = PdfReader(io.BytesIO(content)).pages
        yield "".join(page.extract_text() for page in pages).encode()
    elif content.startswith(b"\x1f\x8b"):
        yield from unpacked(gzip.decompress(content))
    elif content.startswith(b"PK"):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from unpacked(archive.read(name))


def markers_in(files):
    parts = [part for content in files.values() for part in unpacked(content)]
    marked = b"\n".join(part for part in parts if b"HUSH" in part or b"SHOWN" in part)
    return {marker for marker in ALL if marker.encode() in marked}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("leaks"), FILES)


def test_staff_see_everything_marked_and_apart(root):
    built(root, "--staff")
    staff = files_of(root / "_staff")
    assert markers_in(staff) == ALL - {"HUSHcomment"}
    for name in ("open.html", "open-slides.html", "open.pdf"):
        assert any(b"Staff copy" in part for part in unpacked(staff[f"lectures/{name}"]))
    assert not (root / "_site").exists()


def test_a_future_date_shows_what_is_released_by_then(root):
    built(root, "--as-of", "1 Jan 2090")
    assert markers_in(files_of(root / "_site")) == SHOWN | UNTIL_RELEASE


def assert_clean(site):
    files = files_of(site)
    assert markers_in(files) == SHOWN
    assert markers_in({"pdf": files["lectures/open.pdf"]}) >= {"SHOWNprose"}
    assert not [name for name in files if re.search(r"later|draft|\.qmd", name)]
    for name in ("search.json", "sitemap.xml", "schedule.ics", "index.html"):
        assert not re.search(rb"(later|draft)\.(html|pdf)", files[name])


def test_students_see_nothing_hidden_after_those_builds(root):
    built(root)
    assert_clean(root / "_site")


def test_plain_quarto_is_safe_and_current(root, page, serve):
    write(root, {"index.qmd": "---\ntitle: Home\n---\nIt is `{python} open('n.txt').read()`."})
    write(root, {"n.txt": "first"})
    result = find_quarto().run("render", folder=root)
    assert result.code == 0, result.log
    assert_clean(root / "_site")
    page.goto(serve(root / "_site") + "lectures/open.html")
    page.wait_for_selector("[data-widget-state=live]")
    assert page.errors == []

    write(root, {"n.txt": "second", "lectures/open.qmd": LECTURE.replace("Open", "A\ndraft: true")})
    result = find_quarto().run("render", "index.qmd", folder=root)
    assert result.code == 0, result.log
    assert b"It is second" in (root / "_site/index.html").read_bytes()
    assert markers_in(files_of(root / "_site")) == set()


def test_a_failed_plain_render_keeps_the_last_site(tmp_path):
    listing = "---\ntitle: All\nlisting: {contents: ['*.qmd']}\n---\n"
    make_course(tmp_path, {"index.qmd": listing, "exam.qmd": "---\ndraft: true\n---\nHUSHdraft"})
    built(tmp_path)
    last = files_of(tmp_path / "_site")
    write(tmp_path, {"a.qmd": "---\nbibliography: absent.bib\n---\n@a"})
    assert find_quarto().run("render", folder=tmp_path).code != 0
    assert files_of(tmp_path / "_site") == last
    assert markers_in(last) == set()
