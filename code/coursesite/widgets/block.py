"""Reads Shinylive's block format: `#|` options, then the app, perhaps in `## file:` sections."""

import base64
import binascii
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from coursesite.context import Runtime
from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.reading.markdown import Code, Line
from coursesite.reading.options import read_chunk
from coursesite.reading.yaml_file import Value
from coursesite.runtime import Source
from coursesite.runtime.data import inside_path

ENGINE = "shinylive-python"
APP = "app.py"
_OPTIONS = "standalone components layout viewerheight editorheight data runtime label title column"
_MODES = ("viewer", "editor-viewer", "editor-terminal-viewer", "editor-terminal", "editor-cell")


@dataclass(frozen=True)
class Block:
    where: Location
    files: dict[str, Source]
    mode: str = "viewer"
    """Shinylive's name for the components."""
    data: Sequence[str] = ()
    requirements: dict[str, Location] = field(default_factory=dict)
    runtime: Runtime | None = None
    label: str = ""
    title: str = ""
    column: str = ""
    layout: str = "horizontal"
    viewer_height: int | None = None
    editor_height: int | None = None

    @property
    def is_app(self) -> bool:
        return "viewer" in self.mode


def read_block(code: Code, packages: Sequence[str] = ()) -> Block:
    chunk = read_chunk(code, _OPTIONS.split())
    options = chunk.options
    mode = _mode(options["components"]) if "components" in options else "viewer"
    files = _files(list(chunk.lines), APP if "viewer" in mode else "code.py", code.where)
    if "viewer" in mode and APP not in files:
        raise CourseError(f"A widget needs a file named {APP}.", code.where)
    if "standalone" in options:
        options["standalone"].flag()
    runtime = _choice(options.get("runtime"), list(Runtime))
    return Block(
        code.where,
        files,
        mode,
        data=[value.text() for value in options["data"].items()] if "data" in options else (),
        requirements=dict.fromkeys(packages, code.where)
        | _requirements(files.get("requirements.txt")),
        runtime=Runtime(runtime) if runtime else None,
        label=_word(options.get("label")),
        title=options["title"].text() if "title" in options else "",
        column=_word(options.get("column")),
        layout=_choice(options.get("layout"), ["horizontal", "vertical"]) or "horizontal",
        viewer_height=_pixels(options.get("viewerheight")),
        editor_height=_pixels(options.get("editorheight")),
    )


def _mode(components: Value) -> str:
    given = sorted(value.text() for value in components.items())
    for mode in _MODES:
        if given == sorted(mode.split("-")):
            return mode
    known = "; ".join(f"[{mode.replace('-', ', ')}]" for mode in _MODES)
    raise components.error(f"Shinylive has these sets of components: {known}.")


def _choice(value: Value | None, choices: Sequence[str]) -> str:
    if value and (text := value.text()) not in choices:
        raise value.error(f"Write one of: {', '.join(choices)}.{did_you_mean(text, choices)}")
    return value.text() if value else ""


def _word(value: Value | None) -> str:
    if value and not re.fullmatch(r"[^\W\d_][\w-]*", value.text()):
        raise value.error("Write a letter, and then only letters, digits, - and _.")
    return value.text() if value else ""


def _pixels(value: Value | None) -> int | None:
    if value is None:
        return None
    match = re.fullmatch(r"([0-9]{1,5}(?:\.[0-9]+)?) ?(px|r?em|vh|%)?|auto", value.text())
    if not match:
        raise value.error(f"Write a height in pixels, such as 500, not '{value.text()}'.")
    scale = {None: 1, "px": 1, "em": 16, "rem": 16}.get(match[2])
    return round(float(match[1]) * scale) if match[1] and scale else None


def _files(lines: list[Line], default_name: str, where: Location) -> dict[str, Source]:
    starts = [i for i, line in enumerate(lines) if line.text.startswith("## file:")]
    leading = lines[: starts[0] if starts else None]
    files = {}
    if any(line.text.strip() for line in leading):
        files[default_name] = _source(leading, where)
    for start, end in pairwise([*starts, len(lines)]):
        opening = lines[start]
        name = inside_path(opening.text.partition(":")[2].strip(), opening.where).as_posix()
        if clash := next((other for other in files if _collide(name, other)), None):
            raise CourseError(f"This block already has a file named {clash}.", opening.where)
        files[name] = _source(lines[start + 1 : end], opening.where)
    if not files:
        raise CourseError("This block holds no code.", where)
    return files


def _collide(one: str, other: str) -> bool:
    return f"{one}/".startswith(f"{other}/") or other.startswith(f"{one}/")


def _source(lines: list[Line], where: Location) -> Source:
    kind = "text"
    if lines and lines[0].text.startswith("## type:"):
        kind, where, lines = lines[0].text.partition(":")[2].strip(), lines[0].where, lines[1:]
    text = "\n".join(line.text for line in lines).rstrip("\n") + "\n"
    if kind == "text":
        return Source(text.encode(), lines[0].where if lines else where)
    if kind != "binary":
        raise CourseError(f"A file's type is text or binary, not '{kind}'.", where)
    try:
        return Source(base64.b64decode("".join(text.split()), validate=True), where)
    except (binascii.Error, ValueError):
        raise CourseError("A binary file must be written in base64.", where) from None


def _requirements(source: Source | None) -> dict[str, Location]:
    if source is None:
        return {}
    from packaging.requirements import InvalidRequirement, Requirement

    found = {}
    for number, line in enumerate(source.content.decode(errors="replace").splitlines(), 1):
        if not (text := re.sub(r"(^|\s)#.*", "", line).strip()):
            continue
        if wheel := re.fullmatch(r"https?://\S+/([^/-]+)-[^/]+\.whl", text):
            text = f"{wheel[1]} @ {text}"
        try:
            found[str(Requirement(text))] = source.locate(number)
        except InvalidRequirement:
            cause = f"'{text}' is not a requirement. Write one package a line, as in humanize>=4."
            raise CourseError(cause, source.locate(number)) from None
    return found
