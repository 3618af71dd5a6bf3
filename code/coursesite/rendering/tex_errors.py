"""Places the TeX and the images that the filters refused at the page's own lines."""

import re
from difflib import SequenceMatcher

from coursesite.errors import CourseError, Location
from coursesite.reading.markdown import Line

# As maths.lua and pictures.lua write them.
_REFUSED = re.compile(r"^ERROR: (This TeX is wrong\. .*?)\. It reads: (.*)$", re.MULTILINE)
_UNREADABLE = re.compile(r"^ERROR: (This image can't be read\. .*?: (.*))$", re.MULTILINE)
_UNDEFINED = re.compile(r"Undefined control sequence (\\\w+)")
_SHOWN_CHARACTERS = 120
_TELLING_CHARACTERS = 8


def tex_errors(log: str, page: str, lines: list[Line]) -> list[CourseError]:
    errors = [
        CourseError(cause, place_of(name, lines) or Location(page))
        for cause, name in _UNREADABLE.findall(log)
    ]
    for cause, tex in dict.fromkeys(_REFUSED.findall(log)):
        undefined = _UNDEFINED.search(cause)
        remedy = ". Mend its spelling, or define it with \\newcommand" if undefined else ""
        shown = tex.strip()[:_SHOWN_CHARACTERS]
        where = place_of(tex, lines, undefined[1] if undefined else "") or Location(page)
        errors.append(CourseError(f"{cause}{remedy}. It reads: {shown}", where))
    return errors


def place_of(tex: str, lines: list[Line], fault: str = "") -> Location | None:
    """Pandoc has expanded some macros, and inline code has run, so the likest text serves."""
    squeezed = ["".join(line.text.split()) for line in lines]
    source, wanted = "".join(squeezed), "".join(tex.split())
    places = [line.where for line, text in zip(lines, squeezed, strict=True) for _ in text]
    starts = (source.find(text) for text in (f"${wanted}$", wanted, fault) if text)
    if (start := next((found for found in starts if found >= 0), None)) is None:
        match = SequenceMatcher(None, source, wanted, autojunk=False).find_longest_match()
        if match.size < _TELLING_CHARACTERS:
            return None
        start = match.a
    return places[max(start, source.find(fault, start))] if places else None
