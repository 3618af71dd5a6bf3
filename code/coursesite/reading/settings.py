"""Reads _quarto.yml: our settings under `course`, and the rest for Quarto."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.language import Words
from coursesite.reading.text import read_text
from coursesite.reading.words import read_words
from coursesite.reading.yaml_file import Value, parse_yaml

FILE_NAME = "_quarto.yml"
GENERATED = ".course/quarto.yml"
KEYS = (
    *("title", "instructor", "id", "url", "logo", "colour", "dark-colour", "color", "dark-color"),
    *("runtime", "time-limit", "pages", "publish-to", "sources"),
)


class Runtime(StrEnum):
    AUTO = "auto"
    BUNDLED = "bundled"
    SHINYLIVE = "shinylive"


@dataclass(frozen=True)
class Settings:
    title: str
    instructor: str
    id: str
    url: str
    """The site's address with its final slash, or empty."""
    logo: str
    colour: str
    dark_colour: str
    runtime: Runtime
    time_limit: float
    pages: tuple[str, ...]
    """Patterns for pages outside the usual places."""
    drafts: tuple[str, ...]
    publish_to: str
    public_sources: bool
    """The instructor accepts that the repository shows hidden material."""
    output_dir: str
    runs_beside_page: bool
    words: Words
    quarto: dict[str, Any]


def find_root(start: Path) -> Path:
    for folder in (start, *start.parents):
        if (folder / FILE_NAME).is_file():
            return folder.resolve()
    raise CourseError(
        f"There is no {FILE_NAME} here or above. Go to your course's folder, "
        "or start one with: course new DIR"
    )


def read_settings(root: Path) -> Settings:
    document = parse_yaml(read_text(root, FILE_NAME), Location(FILE_NAME, 1))
    top = document.mapping()
    if "course" not in top:
        raise document.error("The 'course:' section is missing. It needs at least a title.")
    fields = top["course"].mapping(KEYS)
    fields = {key.replace("color", "colour"): value for key, value in fields.items()}
    if "title" not in fields:
        raise top["course"].error("The course has no title. Add 'title: …' under 'course:'.")
    project = top["project"].mapping() if "project" in top else {}
    for key, advice in {
        "render": "List further pages under 'course: pages:', and hide one with 'draft: true'.",
        "output-dir": "The site goes to _site/.",
    }.items():
        if key in project and project[key].data() != "_site":
            raise project[key].error(f"Remove '{key}'. {advice}")
    quarto = {key: value for key, value in document.data().items() if key.lower() != "course"}
    website = top["website"].mapping() if "website" in top else {}
    quarto |= {key: quarto.get(key) or {} for key in ("project", "website")}
    quarto["metadata-files"] = [n for n in _texts(top, "metadata-files") if n != GENERATED]

    def text(key: str, default: str = "") -> str:
        return fields[key].text() if key in fields else default

    logo = text("logo").replace("\\", "/")
    if logo and not (root / logo).is_file():
        raise fields["logo"].error(f"There is no file '{logo}'.")
    url = text("url") or "".join(_texts(website, "site-url")) or os.environ.get("COURSE_URL", "")
    if "url" in fields and not re.fullmatch(r"https?://\S+", url):
        raise fields["url"].error("The address must begin with https:// and hold no spaces.")
    return Settings(
        title=text("title"),
        instructor=text("instructor"),
        id=text("id", text("title")),
        url=url and url.rstrip("/") + "/",
        logo=logo,
        colour=_colour(fields["colour"]) if "colour" in fields else "#0b5d8a",
        dark_colour=_colour(fields["dark-colour"]) if "dark-colour" in fields else "",
        runtime=Runtime(_choice(fields, "runtime", tuple(Runtime))),
        time_limit=_seconds(fields["time-limit"]) if "time-limit" in fields else 300,
        pages=_texts(fields, "pages"),
        drafts=_texts(website, "drafts"),
        publish_to=text("publish-to"),
        public_sources=_choice(fields, "sources", ("private", "public")) == "public",
        output_dir="_site",
        runs_beside_page=_choice(project, "execute-dir", ("project", "file")) == "file",
        words=read_words(root, quarto.get("lang"), top.get("lang", document).where),
        quarto=quarto,
    )


def _texts(fields: dict[str, Value], key: str) -> tuple[str, ...]:
    return tuple(item.text() for item in fields[key].items()) if key in fields else ()


def _colour(value: Value) -> str:
    typed = str(value.node.value).strip().removeprefix("#")
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}", typed, re.I):
        raise value.error('Write a colour in hex and in quotes, as in "#0b5d8a".')
    return f"#{typed.lower()}"


def _choice(fields: dict[str, Value], key: str, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    name = fields[key].text().lower() if key in fields else choices[0]
    if name not in choices:
        hint = did_you_mean(name, choices)
        raise fields[key].error(f"'{key}' is one of {', '.join(choices)}.{hint}")
    return name


def _seconds(value: Value) -> float:
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", value.text()) or not float(value.text()):
        raise value.error("The time limit is a number of seconds, such as 600.")
    return float(value.text())
