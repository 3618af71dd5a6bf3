"""Takes in an existing Quarto project, or a folder of pages. It changes no page."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

import yaml

from coursesite.cache import write_whole
from coursesite.commands.new import housekeeping_files
from coursesite.commands.yaml_edits import one_line, with_setting
from coursesite.errors import CourseError, Location
from coursesite.fingerprints import PACKAGE
from coursesite.reading.course import list_files, page_sources, read_course
from coursesite.reading.layers import FILE_NAME, Layers, as_list, project_layers
from coursesite.reading.pages import section_of
from coursesite.reading.schedule import schedule_file
from coursesite.reading.text import folded, read_text
from coursesite.reading.yaml_file import parse_yaml

Say = Callable[[str], None]
_Change = tuple[list[str], Any, str]
"""A setting's keys, its value and what it is for."""


def init_course(root: Path, say: Say) -> None:
    sources = _sources(root)
    present = (root / FILE_NAME).is_file()
    text = read_text(root, FILE_NAME) if present else ""
    own = Layers((parse_yaml(text, Location(FILE_NAME, 1)),))
    layers = project_layers(root)[0] if present else own
    title = _title(root, layers)
    changes = [] if _is_course(layers) else list(_course_settings(root, title, layers, sources))
    changes += _hooks(own.data(), layers)
    if changes:
        text = _edited(text, changes, own.data())
        saved = (root / FILE_NAME).read_bytes() if present else b""
        newline = "\r\n" if b"\r\n" in saved else "\n"
        write_whole(root / FILE_NAME, text.replace("\n", newline).encode())
        say(f"{'Added to' if present else 'Wrote'} {FILE_NAME}:")
        for keys, value, reason in changes:
            say(f"  {': '.join(keys)}: {one_line(value)}" + (f"\n      {reason}" if reason else ""))

    files = {name: data for name, data in housekeeping_files().items() if name != "README.md"}
    if not any(re.fullmatch(r"index\.\w+", folded(path)) for path in sources):
        files["index.qmd"] = f"---\ntitle: {one_line(title)}\nformat: html\n---\n".encode()
    done = [line for name, content in files.items() if (line := _add(root, name, content))]
    for line in done or ([] if changes else ["Nothing was missing."]):
        say(line)
    _report(root, say)


def _sources(root: Path) -> list[str]:
    if (root / "_quarto.yaml").is_file():
        raise CourseError(f"Rename it to {FILE_NAME}, and try again.", Location("_quarto.yaml"))
    above = [folder for folder in root.resolve().parents if (folder / FILE_NAME).is_file()]
    if above and not (root / FILE_NAME).is_file():
        raise CourseError(f"This folder is part of the project in {above[0]}. Go there first.")
    if not (sources := page_sources(list_files(root), as_quarto=True)):
        raise CourseError(
            "There is no .qmd, .md or .ipynb file here. To start a course, run: course new DIR"
        )
    return sources


def _is_course(layers: Layers) -> bool:
    """A project may have had a `course` of its own, for its pages to print."""
    section = layers.get("course")
    if section and not section.is_mapping:
        raise section.error("We need the key 'course' for our settings. Rename yours.")
    hooked = "course hook before" in layers.texts("project", "pre-render")
    return bool(section and (hooked or layers.get("course", "layout")))


def _title(root: Path, layers: Layers) -> str:
    places = [("website", "title"), ("book", "title"), ("website", "navbar", "title")]
    for keys in (("course", "title"), *places, ("website", "sidebar", "title"), ("title",)):
        title = value.data() if (value := layers.get(*keys)) else None
        if isinstance(title, str) and title.strip() and "{{<" not in title:
            return " ".join(title.split())
    words = re.sub(r"[-_]+", " ", root.resolve().name)
    return words[:1].upper() + words[1:]


def _course_settings(
    root: Path, title: str, layers: Layers, sources: list[str]
) -> Iterator[_Change]:
    if not layers.get("course", "title"):
        yield ["course", "title"], title, ""
    if not layers.get("course", "id"):
        yield ["course", "id"], f"course-{uuid4().hex[:8]}", ""
    yield ["course", "layout"], "quarto", "Pages, addresses and defaults stay as under Quarto."
    plain = ["lectures/"] if "lectures" in map(section_of, sources) else []
    if plain := plain + [path for path in sources if section_of(path) == "labs"]:
        yield ["course", "plain"], plain, "These stay plain pages. A new file in labs/ is a lab."
    if (root / "_freeze").is_dir() or any(path.lower().endswith(".ipynb") for path in sources):
        reason = "Notebooks show their saved outputs, and _freeze/ serves where code can't run."
        yield ["course", "outputs"], "stored", reason
    if not layers.get("project", "execute-dir"):
        yield ["project", "execute-dir"], "file", "Code runs in its page's folder."


def _hooks(own: dict[str, Any], layers: Layers) -> list[_Change]:
    """The starter's lines for plain `quarto render`, around the project's own scripts."""
    starter = yaml.safe_load((PACKAGE / "starter" / FILE_NAME).read_bytes())
    project = own.get("project") or {}
    changes: list[_Change] = []
    if not layers.get("project", "type"):
        changes.append((["project", "type"], "website", ""))
    for key in ("pre-render", "post-render"):
        ours, theirs = starter["project"][key], as_list(project.get(key))
        if ours not in theirs:
            scripts = [*theirs, ours] if key == "pre-render" else [ours, *theirs]
            changes.append((["project", key], scripts if theirs else ours, ""))
    named = [item.text() for item in Layers(layers.documents[:1]).items("metadata-files")]
    if added := [name for name in starter.get("metadata-files", ()) if name not in named]:
        changes.append((["metadata-files"], named + added, "Plain 'quarto render' hides the same."))
    return changes


def _edited(text: str, changes: list[_Change], before: dict[str, Any]) -> str:
    """Anchors and flow style can defeat an edit by lines, so the result is read back."""
    try:
        for keys, value, _ in changes:
            text = with_setting(text, keys, value)
        after = Layers((parse_yaml(text, Location(FILE_NAME, 1)),)).data()
    except (CourseError, yaml.YAMLError):
        after = {}
    if "course" not in after or any(
        after.get(key) != value for key, value in before.items() if key not in ("course", "project")
    ):
        raise CourseError(
            "Nothing was changed: write this file as lines of 'key: value' first.",
            Location(FILE_NAME),
        )
    return text


def _add(root: Path, name: str, content: bytes) -> str:
    """Writes a file, or adds to a list that is there. Gives what it did."""
    path = root / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return f"Wrote {name}"
    if name not in (".gitignore", "requirements.txt"):
        return "" if path.read_bytes() == content else f"Kept your {name}"
    text = read_text(root, name)
    have = {line.strip().strip("/") for line in text.splitlines()}
    # Our constraints could contradict the versions that the course has pinned.
    wanted = [line for line in content.decode().splitlines() if not line.startswith("-c ")]
    if not (lines := [line for line in wanted if line.strip("/") not in have]):
        return ""
    opening = "" if text.endswith("\n") or not text else "\n"
    with path.open("a", encoding="utf-8") as file:
        file.write(opening + "\n".join(lines) + "\n")
    return f"Added to {name}: {', '.join(lines)}"


def _report(root: Path, say: Say) -> None:
    if not schedule_file(root) and any(root.glob("schedule.y*ml")):
        say("Your schedule.yml stays yours. For release dates and a calendar, write _schedule.yml.")
    course = read_course(root)
    for notice in course.notices:
        say(notice)
    say(f"The course has {len(course.pages)} pages, and none was changed. Now run: course build")
