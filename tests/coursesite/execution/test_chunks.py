"""Chunks in other languages, in other places and with knitr's headers."""

import pytest

from coursesite.errors import CourseError
from coursesite.execution.script import Script
from coursesite.reading.engines import as_under_jupyter
from coursesite.reading.markdown import numbered, parse
from support import make_course, prepared

pytestmark = pytest.mark.unit
PAGE = """\
```{bash}
echo sh$((1 + 1))
```

```{r, eval=FALSE}
mean(1:3)
```

> ```{python}
> if True:
>
>     print("{{" + "< meta title >}}")
> ```

1. ```{python label, include=FALSE}
   print("HU" + "SH")
   ```

```{pyodide}
#| autorun: true
```
"""


def blocks(text):
    return parse(numbered(text, "a.qmd"))


def test_each_chunk_runs_or_shows(tmp_path):
    document = prepared(make_course(tmp_path, {"a.qmd": PAGE}))[0]["a.qmd"]
    printed = [output["text"] for cell in document.cells for output in cell.get("outputs", ())]
    assert printed == [["sh2\n"], ["{{{< meta title >}}}\n"]]
    for text in ("```bash\necho", "```r\nmean(1:3)\n```", '"> "', "```{pyodide}\n#| autorun"):
        assert text in document.text


def test_a_failing_command_stops_the_build(tmp_path):
    with pytest.raises(CourseError, match=r"(?s)a.qmd:[23]: .*exit status 3"):
        prepared(make_course(tmp_path, {"a.qmd": "\n```{bash}\nexit 3\n```"}))


@pytest.mark.parametrize("language", ["r", "julia", "pyhton"])
def test_another_language_is_refused_where_it_would_run(language):
    with pytest.raises(CourseError, match=rf"a.qmd:1: .* not \{{{language}\}}.*eval: false"):
        Script(blocks(f"```{{{language}}}\n1\n```"), {})
    assert Script(blocks(f"```{{{language}}}\n1\n```"), {"eval": False}).steps == []


def test_a_command_that_quarto_only_showed_does_not_start_to_run():
    said = []
    nodes = as_under_jupyter(blocks("```{python}\n1\n```\n```{bash}\nrm a\n```"), said.append)
    assert [step.code for step in Script(nodes, {}).steps] == ["1"]
    assert said[0].startswith("a.qmd:4: ")
