import pytest
from lxml import html

from coursesite.cache import Cache
from coursesite.fingerprints import PACKAGE
from coursesite.tools.bundler import bundle
from coursesite.tools.templates import fill, fill_macro

TEXT = '<b a="1">&amp; {{< var x >}}\n\n`code`'


@pytest.mark.unit
def test_a_value_stays_text_for_browsers_and_for_quarto(tmp_path):
    (tmp_path / "a.html").write_text('<p title="{{ text }}">{{ text }}</p>')
    (tmp_path / "b.html").write_text("{% macro p(text) %}\n<p>{{ text }}</p>\n{% endmacro %}")
    filled = fill(tmp_path / "a.html", text=TEXT)
    assert html.fromstring(filled).text == html.fromstring(filled).get("title") == TEXT
    assert not set(filled) & set("{`\n")
    assert html.fromstring(fill_macro(tmp_path / "b.html", "p", text=TEXT)).text == TEXT


def test_a_bundle_is_the_same_wherever_it_is_made(tmp_path):
    entries = [PACKAGE / "widgets/web" / name for name in ("bundled.js", "settings.js")]
    first, second = (bundle(*entries, cache=Cache(tmp_path / name)) for name in "ab")
    assert first == second
    assert first.paths.keys() == {"bundled.js", "settings.js"}
    assert set(first.paths.values()) < first.files.keys()  # What both import is in a chunk.
