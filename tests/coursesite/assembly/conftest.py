"""A small course with one of everything that a reader or a lecturer uses."""

from pathlib import Path

import pytest

from coursesite.tools.server import folder_reader, serving
from support import built, make_course

LAB = """\
::: {.exercise #double check="twelve"}
### Double it

```{python}
twelve = 2 * 5
```

::: {.solution}
```python
twelve = 2 * 6
```
:::
:::
"""


@pytest.fixture(scope="session")
def tides(tmp_path_factory):
    files = {
        "lectures/tides.qmd": Path(__file__).with_name("tides.md").read_bytes(),
        "labs/sums.qmd": LAB,
        "glossary.qmd": "## Neap tide\n\nNeap tide, neap tide.\n\n## `high_water`\n\nCafé Marée.",
    }
    root = make_course(tmp_path_factory.mktemp("tides"), files)
    built(root)
    return root


@pytest.fixture(scope="session")
def tides_url(tides):
    with serving(folder_reader(tides / "_site")) as url:
        yield url


@pytest.fixture
def phone(browser):
    size = {"width": 360, "height": 740}
    with browser.new_context(viewport=size, is_mobile=True, has_touch=True) as profile:
        profile.set_default_timeout(60_000)
        yield profile.new_page()
