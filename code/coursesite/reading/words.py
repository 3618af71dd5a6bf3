"""Reads `lang`, and a course's own translations."""

import re
from pathlib import Path

from coursesite.errors import CourseError, Location, Problems, did_you_mean
from coursesite.language import PLACEHOLDER, Words, translations
from coursesite.reading.text import folded, read_text
from coursesite.reading.yaml_file import Value, parse_yaml


def own_file(lang: str) -> str:
    return f"_words-{lang}.yml"


def read_words(root: Path, lang: object, where: Location) -> Words:
    """Ours for the language, under the course's for the language, under those for its region."""
    tag = _tag("en" if lang is None else str(lang), where)
    base = tag.split("-")[0]
    table = {}
    if base != "en":
        table = {english: row[base] for english, row in translations().items() if base in row}
    present = {folded(path.name): path.name for path in root.glob("_*")}
    for wanted in dict.fromkeys((own_file(base), own_file(tag))):
        if name := present.get(folded(wanted)):
            table |= _own(parse_yaml(read_text(root, name), Location(name, 1)))
    return Words(tag, table)


def untranslated(words: Words) -> str:
    """What to tell the instructor when nobody has translated the language. Else nothing."""
    if words.table or words.lang.split("-")[0] == "en":
        return ""
    return f"The site's own words stay in English for '{words.lang}'. To translate: course words"


def _tag(typed: str, where: Location) -> str:
    """The most specific form for which Babel has dates."""
    if typed.lower() == "en":
        return "en"
    from babel import Locale, UnknownLocaleError

    parts = re.split(r"[-_]", typed)
    for length in range(len(parts), 0, -1):
        try:
            return str(Locale.parse("_".join(parts[:length]))).replace("_", "-")
        except (ValueError, UnknownLocaleError):
            continue
    raise CourseError(f"'lang: {typed}' names no language. Use a code such as es or pt-BR.", where)


def _own(document: Value) -> dict[str, str]:
    table, problems = {}, Problems()
    if not document.is_mapping and document.items():
        raise document.error("Lines of the form 'English text: translation' belong here.")
    for nodes in document.node.value:
        key, value = (Value(node, document.start) for node in nodes)
        with problems.noted():
            english = key.text()
            if english not in translations():
                hint = did_you_mean(english, translations())
                raise key.error(f"The site has no text '{english}'.{hint}")
            if not value.items():
                continue
            names = set(PLACEHOLDER.findall(english))
            if set(PLACEHOLDER.findall(value.text())) != names:
                wanted = ", ".join(f"{{{name}}}" for name in sorted(names)) or "nothing"
                raise value.error(f"Between braces, this translation must have {wanted}.")
            table[english] = value.text()
    problems.stop_if_any()
    return table
