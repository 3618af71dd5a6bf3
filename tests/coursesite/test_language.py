import ast
import json
import re
from datetime import date, datetime

import pytest

from coursesite.commands.words import write_words
from coursesite.errors import CourseError
from coursesite.language import PLACEHOLDER, Words, translations
from coursesite.reading.settings import read_settings
from support import ROOT, SETTINGS, make_course, prepared

pytestmark = pytest.mark.unit
LANGUAGES = ["es", "fr", "de", "pt"]
# These reach `words` through a variable.
LABELS = {"Notes", "Slides", "PDF", "Lab", "Notebook"}
CALL = re.compile(r"""\bwords\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")


def texts_in(path):
    source = path.read_text("utf-8")
    if path.suffix != ".py":
        return {ast.literal_eval(literal) for literal in CALL.findall(source)}
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    return {
        call.args[0].value
        for call in calls
        if re.search(r"\bwords$", ast.unparse(call.func))
        and call.args
        and isinstance(call.args[0], ast.Constant)
    }


def texts_in_use():
    suffixes = (".py", ".js", ".lua", ".html", ".typ", ".jinja", ".svg", ".md", ".txt", ".qmd")
    paths = [
        path for name in ("coursesite", "labkit") for path in (ROOT / "code" / name).rglob("*")
    ]
    return LABELS.union(*(texts_in(path) for path in paths if path.suffix in suffixes))


def words_of(root, lang, files=None):
    make_course(root, {"_quarto.yml": f"{SETTINGS}lang: {lang}\n", **(files or {})})
    return read_settings(root).words


def test_every_text_has_all_four_translations_and_none_is_spare():
    assert sorted(texts_in_use() ^ translations().keys()) == []
    for english, row in translations().items():
        assert list(row) == LANGUAGES, english
        for text in row.values():
            assert sorted(PLACEHOLDER.findall(text)) == sorted(PLACEHOLDER.findall(english)), text
            assert text.count("`") == english.count("`"), text


@pytest.mark.parametrize(
    ("lang", "week", "day"),
    [
        ("en", "Week 2", "Tue 9 Mar 2027"),
        ("en-US", "Week 2", "Tue, Mar 9, 2027"),
        ("es", "Semana 2", "mar, 9 mar 2027"),
        ("fr-CA", "Semaine 2", "mar. 9 mars 2027"),
        ("DE", "Woche 2", "Di., 9. März 2027"),
        ("pt_br", "Semana 2", "ter., 9 de mar. de 2027"),
        ("it", "Week 2", "mar 9 mar 2027"),
    ],
)
def test_words_and_dates_follow_lang(tmp_path, lang, week, day):
    words = words_of(tmp_path, lang)
    assert words("Week {number}", number=2) == week
    assert words.date(date(2027, 3, 9), weekday=True) == day
    assert words.date(datetime(2027, 3, 9, 17), weekday=True) == f"{day}, 17:00"


def test_a_course_supplies_its_own(tmp_path):
    files = {
        "_words-pt.yml": "Topic: Assunto\nDate: Dia",
        "_Words-pt-pt.yml": "\ufeffDate: Quando\r\nWeek:\r\n",
    }
    words = words_of(tmp_path, "pt-PT", files)
    assert [words("Topic"), words("Date"), words("Week")] == ["Assunto", "Quando", "Semana"]


def test_the_written_file_lists_every_text_and_keeps_what_is_filled_in(tmp_path):
    words_of(tmp_path, "it", {"_words-it.yml": "Week: Settimana  # Checked"})
    assert f"Added {len(translations()) - 1} texts" in write_words(tmp_path)
    assert write_words(tmp_path) == "_words-it.yml lists every text."
    assert read_settings(tmp_path).words.table == {"Week": "Settimana"}


@pytest.mark.parametrize(
    ("lang", "own", "message"),
    [
        ("Spanish", "", "_quarto.yml:8: 'lang: Spanish' names no language"),
        ("it", "Week: a\nTopik: b", "_words-it.yml:2: .* Did you mean 'Topic'"),
        ("it", "Week {number}: Settimana {numero}", "_words-it.yml:1: .* must have {number}"),
        ("it", "- Week", "_words-it.yml:1: Lines of the form"),
    ],
)
def test_mistakes_get_their_line(tmp_path, lang, own, message):
    with pytest.raises(CourseError, match=message):
        words_of(tmp_path, lang, {"_words-it.yml": own})


def test_values_and_translations_stay_text(tmp_path):
    assert Words()("{a} {b}", a="{b}", b=1) == "{b} 1"
    hostile = "</script><i>{{< meta title >}}"
    files = {
        "_words-it.yml": f"Topic: {json.dumps(hostile)}",
        "schedule.yml": "timezone: UTC\nmeetings: [{date: 2027-02-09, title: A}]",
    }
    tag = words_of(tmp_path, "it", files).html
    assert json.loads(re.fullmatch("<script[^>]*>([^<]*)</script>", tag)[1]) == {"Topic": hostile}
    documents, _ = prepared(tmp_path)
    assert "<i>" not in documents["index.qmd"].text


def test_a_page_may_have_a_language_of_its_own(tmp_path):
    files = {
        "schedule.yml": "timezone: UTC\nmeetings: [{date: 2027-02-09, title: A}]",
        "plan.qmd": "---\nlang: fr\n---\n::: {#schedule}\n:::",
    }
    words_of(tmp_path, "es", files)
    documents, _ = prepared(tmp_path)
    assert ">Semana 1 " in documents["index.qmd"].text
    assert ">Semaine 1 " in documents["plan.qmd"].text
