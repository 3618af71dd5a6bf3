"""Our own words in the course's language. The English text is the key."""

import re

TABLE: dict[str, str] = {}


def words(english: str, /, **values: object) -> str:
    text = TABLE.get(english, english)
    return re.sub(r"\{(\w+)\}", lambda hole: str(values.get(hole[1], hole[0])), text)
