"""Writes a new course: the small starter, or this project's own course."""

import json
import re
from datetime import date, timedelta
from pathlib import Path
from uuid import uuid4

from coursesite.commands.installation import example_files, read_folder, requirement_files
from coursesite.errors import CourseError, Location
from coursesite.fingerprints import PACKAGE

# The parts of the starter that every course needs.
_HOUSEKEEPING = ("README.md", ".gitignore", ".github/")


def housekeeping_files() -> dict[str, bytes]:
    """What any course needs besides its content: the workflow, and how to install the tool."""
    starter = _starter_files().items()
    files = {name: content for name, content in starter if name.startswith(_HOUSEKEEPING)}
    return files | requirement_files()


def new_course(folder: Path, *, example: bool) -> None:
    files = housekeeping_files() | (example_files() if example else _starter_files())
    if example:
        # That the sources may be public is for each instructor to say.
        files["_quarto.yml"] = re.sub(rb"(?m)^  sources: public\b.*\n", b"", files["_quarto.yml"])
    else:
        files["schedule.yml"] = _from_this_week(files["schedule.yml"].decode()).encode()
        title = re.sub(r"[-_]+", " ", folder.resolve().name)
        named = json.dumps(title[:1].upper() + title[1:], ensure_ascii=False)
        files["_quarto.yml"] = files["_quarto.yml"].replace(b"My course", named.encode())
    own_id = f"  id: course-{uuid4().hex[:8]}".encode()
    files["_quarto.yml"] = re.sub(rb"(?m)^  id: \S+", own_id, files["_quarto.yml"])

    for name in files:
        parents = [parent for parent in (folder / name).parents if parent.is_file()]
        if clash := parents or [p for p in [folder / name] if p.exists() or p.is_symlink()]:
            raise CourseError(
                "This file exists, so nothing was written. Move it, or choose another folder.",
                Location(str(clash[0])),
            )
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(content)


def _starter_files() -> dict[str, bytes]:
    # Spelt dot-… in the package, where git and packaging tools would otherwise act on them.
    starter = read_folder(PACKAGE / "starter")
    return {re.sub("^dot-", ".", name): content for name, content in starter.items()}


def _from_this_week(schedule: str) -> str:
    """Moves all dates by whole weeks, in comments too, so that the first falls in this one."""
    pattern = re.compile(r"\d{4}-\d\d-\d\d")
    first = date.fromisoformat(pattern.findall(schedule)[0])
    shift = timedelta(weeks=((date.today() - first).days + first.weekday()) // 7)
    return pattern.sub(lambda match: str(date.fromisoformat(match[0]) + shift), schedule)
