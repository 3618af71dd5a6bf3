"""The words and dates that we put before students, in the course's language.

The English text is the key: `words("Hint {number} of {count}", number=1, count=3)`. Templates,
Lua filters, browser scripts and labs make the same call, and a test finds each by that name.
"""

import json
import re
import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cache
from pathlib import Path

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@cache
def translations() -> dict[str, dict[str, str]]:
    """English text -> language -> translation."""
    return tomllib.loads(Path(__file__).with_name("translations.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Words:
    """Put this in the key of any cached result that holds words."""

    lang: str = "en"
    table: dict[str, str] = field(default_factory=dict, hash=False)
    """English text -> what to show in its place."""

    def __call__(self, english: str, /, **values: object) -> str:
        """Plain text, which the caller escapes."""
        text = self.table.get(english, english)
        return PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), text)

    def weekday(self, day: date) -> str:
        if self.lang == "en":
            return _WEEKDAYS[day.weekday()]
        from babel.dates import get_day_names

        return str(get_day_names("abbreviated", locale=self.lang.replace("-", "_"))[day.weekday()])

    def date(self, when: date | datetime, *, year: bool = True, weekday: bool = False) -> str:
        """With the time of day, unless that is midnight."""
        timed = isinstance(when, datetime) and when.time() != time()
        clock = f", {when:%H:%M}" if timed else ""
        if self.lang == "en":  # Babel is slow to load, and would take this for American.
            name = f"{self.weekday(when)} " if weekday else ""
            number = f" {when.year}" if year else ""
            return f"{name}{when.day} {_MONTHS[when.month - 1]}{number}{clock}"
        from babel.dates import format_skeleton

        skeleton = ("y" if year else "") + "MMM" + ("E" if weekday else "") + "d"
        day = datetime(when.year, when.month, when.day)
        return format_skeleton(skeleton, day, locale=self.lang.replace("-", "_")) + clock

    @property
    def html(self) -> str:
        """The tag that gives a page's scripts the table. It goes in the head."""
        if not self.table:
            return ""
        # Escapes keep the text from closing the tag, or being read as a shortcode.
        data = json.dumps(self.table, ensure_ascii=False, separators=(",", ":"))
        safe = data.replace("<", "\\u003c").replace("`", "\\u0060")
        return f'<script type="application/json" id="course-words">{safe}</script>'
