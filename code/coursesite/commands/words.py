"""Writes the file in which a course translates or rewords our texts."""

import json
from pathlib import Path

from coursesite.cache import write_whole
from coursesite.errors import Location
from coursesite.language import translations
from coursesite.reading.settings import read_settings
from coursesite.reading.text import read_text
from coursesite.reading.words import own_file
from coursesite.reading.yaml_file import parse_yaml

_HEADER = "# After each colon, write what students should read. An empty one stays as it is.\n"


def write_words(root: Path) -> str:
    """Adds the texts that the file lacks, and gives what to tell the instructor."""
    words = read_settings(root).words
    name = own_file(words.lang)
    text = read_text(root, name) if (root / name).exists() else _HEADER
    present = parse_yaml(text, Location(name, 1)).data() or {}
    lines = [
        json.dumps(english, ensure_ascii=False)
        + (f":  # {words.table[english]}" if english in words.table else ":")
        for english in translations()
        if english not in present
    ]
    if not lines:
        return f"{name} lists every text."
    write_whole(root / name, "\n".join([text.rstrip("\n"), *lines, ""]).encode())
    return f"Added {len(lines)} texts to {name}. Fill in those that you want to change."
