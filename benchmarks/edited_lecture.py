"""A lecture that is edited in each of the ways that the preview is timed on."""

import re
from itertools import count
from pathlib import Path
from random import randrange

# Put in the middle of the lecture. Each edit replaces one number by a new one.
SECTION = """\
## Section 1{heading}

A sentence with 2{prose}, and $x = 3{formula}$.

- An item, 4{list}

{callout}

```{{python}}
print(5{chunk} + 1)
```

"""
CALLOUT = "::: {{.callout-tip}}\n## Tip 6{0}\n| a | b |\n|---|---|\n| 1 | 2 |\n:::"
FRONT = r"\g<0> 7{title}\ndoi: '8{option}'\ncode-summary: Code 9{code-summary}"
LEADS = {"heading": 1, "prose": 2, "formula": 3, "list": 4, "chunk": 5, "callout": 6}
LEADS |= {"title": 7, "option": 8, "code-summary": 9}
# Kind -> a file, a pattern for a place in it, and what goes there.
ELSEWHERE = {
    "_quarto.yml": ("_quarto.yml", r"\A(author: .*\n)?", "author: Staff {}\n"),
    "theme": ("_quarto.yml", r"\A(fontsize: .*\n)?", "fontsize: {}\n"),
    "bibliography": ("references.bib", r"(?s)(@\w+\{austin2015,.*?\btitle *= *\{)", r"\g<1>{} "),
}
_numbers = count(7_000_000, 10)


def _new_font_size() -> tuple[str, str]:
    """One that no earlier run has compiled a theme for, as written and as a browser gives it."""
    quarter = randrange(40_000, 45_000) / 10_000
    return f"{3 * quarter:g}pt", f"{4 * quarter:g}px"


class Lecture:
    def __init__(self, root: Path, source: str) -> None:
        self._root, self._path, self._values = root, root / source, dict.fromkeys(LEADS, 0)
        text = self._path.read_text("utf-8")
        starts = [match.start() for match in re.finditer(r"(?m)^## ", text)]
        middle = starts[len(starts) // 2]
        self._before, self._after = text[:middle], text[middle:]
        self._callouts: list[str] = []
        self.edit("prose")

    def edit(self, kind: str) -> str:
        """Gives the text, or the size of font, by which the change shows."""
        number = next(_numbers)
        if kind in ELSEWHERE:
            name, place, text = ELSEWHERE[kind]
            value, shown = _new_font_size() if kind == "theme" else (str(number), str(number))
            old = (self._root / name).read_text("utf-8")
            (self._root / name).write_text(re.sub(place, text.format(value), old), "utf-8")
            return shown
        self._values[kind] = number
        if kind == "callout":
            self._callouts.append(CALLOUT.format(number))
        front = FRONT.format(**self._values)
        section = SECTION.format(**self._values | {"callout": "\n\n".join(self._callouts)})
        before = re.sub(r"(?m)^title: .*", front, self._before, count=1)
        self._path.write_text(before + section + self._after, encoding="utf-8")
        if kind == "code-summary":  # It shows at every chunk. The author is looking at this one.
            return f"{number}\nprint(5"
        return f"{LEADS[kind]}{number + 1 if kind == 'chunk' else number}"
