"""The YAML files that Quarto lays over each other: the project's, a folder's and a page's."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from coursesite.errors import Location
from coursesite.reading.paths import resolve
from coursesite.reading.text import read_text
from coursesite.reading.yaml_file import Value, parse_yaml

FILE_NAME = "_quarto.yml"
GENERATED = ".course/quarto.yml"
FOLDER_FILES = ("_metadata.yml", "_metadata.yaml")


@dataclass(frozen=True)
class Layers:
    documents: tuple[Value, ...] = ()
    """The last is on top."""

    def __add__(self, over: "Layers") -> "Layers":
        return Layers(self.documents + over.documents)

    def all(self, *keys: str) -> list[Value]:
        """What each layer has under these nested keys."""
        values = list(self.documents)
        for key in keys:
            values = [
                Value(node, value.start)
                for value in values
                if value.is_mapping
                for name, node in value.node.value
                if str(name.value).lower() == key
            ]
        return values

    def get(self, *keys: str) -> Value | None:
        return next(reversed(self.all(*keys)), None)

    def items(self, *keys: str) -> list[Value]:
        return [item for value in self.all(*keys) for item in value.items()]

    def texts(self, *keys: str) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items(*keys))

    def data(self) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for document in self.documents:
            document.mapping()  # Refuses a list, and a key that is given twice.
            own = {str(key): value for key, value in (document.data() or {}).items()}
            if "format" in own:
                own["format"] = _by_name(own["format"])
            result = merged(result, own)
        return {key: value for key, value in result.items() if not key.startswith("metadata-file")}


def merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """As Quarto merges settings: mappings key by key, and lists end to end."""
    result = dict(base)
    for key, value in over.items():
        below = result.get(key)
        if isinstance(value, dict) and isinstance(below, dict):
            value = merged(below, value)
        elif below and (isinstance(below, list) or isinstance(value, list)):
            value = as_list(below) + [item for item in as_list(value) if item not in as_list(below)]
        result[key] = value
    return result


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def project_layers(root: Path) -> tuple[Layers, tuple[str, ...]]:
    """_quarto.yml, the active profiles and the files that these name; and the profiles' names."""
    layers = Layers((_read(root, FILE_NAME),))
    local = _existing(root, "_quarto.yml.local", "_quarto.yaml.local")
    profiles = _active_profiles(layers, local)
    for name in reversed(profiles):
        layers += _existing(root, f"_quarto-{name}.yml", f"_quarto-{name}.yaml")
    return with_named_files(root, FILE_NAME, layers + local), profiles


def folder_settings(root: Path, page: str) -> list[str]:
    """The _metadata.yml files that apply to a page, outermost first."""
    folders = reversed(Path(page).parents)
    files = (folder / name for folder in folders for name in FOLDER_FILES)
    return [file.as_posix() for file in files if (root / file).is_file()]


def file_layers(root: Path, path: str) -> Layers:
    return with_named_files(root, path, Layers((_read(root, path),)))


def with_named_files(root: Path, path: str, layers: Layers) -> Layers:
    """Each file under `metadata-files` goes on top, and so do those that it names."""
    seen = {path, GENERATED}
    pending = [(path, layers)]
    while pending:
        origin, naming = pending.pop(0)
        for value in [*naming.items("metadata-file"), *naming.items("metadata-files")]:
            if (name := resolve(origin, value.text())) in seen:
                continue
            if not (root / name).is_file():
                raise value.error(f"There is no file '{name}'.")
            seen.add(name)
            pending.append((name, Layers((_read(root, name),))))
            layers += pending[-1][1]
    return layers


def names_file(root: Path, text: str) -> bool:
    """For any text in a setting. `Path.is_file` raises on one that is too long for a name."""
    return os.path.isfile(root / text)  # noqa: PTH113


def _read(root: Path, path: str) -> Value:
    return parse_yaml(read_text(root, path), Location(path, 1))


def _existing(root: Path, *paths: str) -> Layers:
    return Layers(tuple(_read(root, path) for path in paths if (root / path).is_file()))


def _active_profiles(project: Layers, local: Layers) -> tuple[str, ...]:
    active = re.findall(r"[^\s,]+", os.environ.get("QUARTO_PROFILE", ""))
    active = active or [*(local.texts("profile", "default") or project.texts("profile", "default"))]
    group = project.get("profile", "group")
    groups = as_list(group.data()) if group else []
    for names in groups if all(isinstance(names, list) for names in groups) else [groups]:
        if names and set(active).isdisjoint(map(str, names)):
            active.append(str(names[0]))
    return tuple(active)


def _by_name(formats: Any) -> dict[str, Any]:
    """`format` may be a name, a list or a mapping."""
    result = {}
    for entry in as_list(formats):
        for name, options in (entry if isinstance(entry, dict) else {entry: None}).items():
            result[str(name)] = options if isinstance(options, dict) else {}
    return result
