"""YAML whose values know their lines."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import yaml

from coursesite.errors import CourseError, Location, did_you_mean

MAX_VALUES = 100_000
MAX_DEPTH = 50
_NULL = "tag:yaml.org,2002:null"
_TEXT = "tag:yaml.org,2002:str"
_TITLES = ("title", "subtitle")
_PROSE = re.compile(r"(.*-)?((sub)?title|(sub)?cap|alt)|description|text|section|topic")
# A comment that stands two spaces away is meant as one.
_CUT_OFF = re.compile(r"(?P<number>(?: # ?\d(?:(?! +#).)*)+)?(?P<unclear> #| +#[^\s#])?")
_START = yaml.Mark("", 0, 0, 0, None, 0)
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class _Loader(yaml.SafeLoader):
    """YAML 1.2, as Quarto reads it: `no`, `9:30` and dates stay text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Keys are text, as in JSON."""
        self.flatten_mapping(node)
        for key, _ in node.value:
            key.tag = _TEXT
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|Null|NULL|",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?[0-9]*\.[0-9]+",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)
_Loader.yaml_constructors = {
    tag: construct
    for tag, construct in yaml.SafeLoader.yaml_constructors.items()
    if not str(tag).endswith(("binary", "set", "timestamp"))  # JSON can't hold these.
}


@dataclass(frozen=True)
class Value:
    node: yaml.Node
    start: Location
    """Where the YAML text begins."""

    @property
    def where(self) -> Location:
        return replace(self.start, line=(self.start.line or 1) + self.node.start_mark.line)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def error(self, cause: str) -> CourseError:
        return CourseError(cause, self.where)

    def data(self) -> Any:
        try:
            return _Loader("").construct_document(self.node)
        except (yaml.YAMLError, ValueError) as error:
            raise self.error(f"This YAML can't be read: {error}") from None

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("One line of text belongs here. Put quotes around it.")
        if not self.node.value.strip():
            raise self.error("The value is missing. Fill it in, or remove the line.")
        return str(self.node.value).strip()

    def flag(self) -> bool:
        if (flag := _FLAGS.get(self.text().lower())) is None:
            raise self.error(f"Write true or false, not '{self.text()}'.")
        return flag

    def items(self) -> list["Value"]:
        """A list's entries. A single value counts as a list of one."""
        if isinstance(self.node, yaml.SequenceNode):
            return [Value(node, self.start) for node in self.node.value]
        return [] if self.node.tag == _NULL else [self]

    def mapping(self, known: Collection[str] | None = None) -> dict[str, "Value"]:
        """The entries by lower-case key. With `known`, any other key is an error."""
        if self.node.tag == _NULL:
            return {}
        if not self.is_mapping:
            raise self.error("Lines of the form 'key: value' belong here.")
        entries: dict[str, Value] = {}
        for key_node, node in self.node.value:
            key = Value(key_node, self.start)
            name = key.text().lower()
            if name in entries:
                first = entries[name].where.line
                raise key.error(f"'{name}' is given twice, also at line {first}. Keep one.")
            if known is not None and name not in known:
                hint = did_you_mean(name, known) or f" Known keys: {', '.join(known)}."
                raise key.error(f"Unknown key '{key.text()}'.{hint}")
            entries[name] = Value(node, self.start)
        return entries


@lru_cache(maxsize=4096)  # A chunk's options are read at several stages, and at every edit.
def parse_yaml(text: str, start: Location) -> Value:
    # Text copied from a web page has non-breaking spaces where YAML needs plain ones.
    text = re.sub(r"(?m)^[ \xa0-]+|:\xa0+", lambda match: match[0].replace("\xa0", " "), text)
    try:
        node = yaml.compose(text, _Loader) or yaml.ScalarNode(_NULL, "", _START, _START)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        if error.context_mark and "quoted" in str(error.context):
            mark = error.context_mark
        where = replace(start, line=(start.line or 1) + (mark.line if mark else 0))
        raise CourseError(
            f"This YAML can't be read: {_advice(str(error.problem))}", where
        ) from None
    except yaml.reader.ReaderError as error:
        where = replace(start, line=(start.line or 1) + text.count("\n", 0, error.position))
        cause = f"Remove the invisible character U+{error.character:04X}."
        raise CourseError(cause, where) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise CourseError(f"This YAML can't be read: {error}", start) from None
    _check_size(node, start)
    if "#" in text:
        _keep_number_signs(Value(node, start), text)
    return Value(node, start)


def _keep_number_signs(value: Value, text: str) -> None:
    """YAML would read `title: Problem set #2` as "Problem set" and a comment."""
    if isinstance(value.node, yaml.SequenceNode):
        for item in value.items():
            _keep_number_signs(item, text)
    for key, node in value.node.value if value.is_mapping else ():
        entry, name = Value(node, value.start), str(key.value).lower()
        if not isinstance(node, yaml.ScalarNode):
            _keep_number_signs(entry, text)
        elif not node.style and _PROSE.fullmatch(name):
            cut = _CUT_OFF.match(text, node.end_mark.index)
            if cut and cut["number"]:
                node.value, node.tag = (node.value + cut["number"]).strip(), _TEXT
            if cut and cut["unclear"] and name in _TITLES:
                raise entry.error(
                    f"YAML cuts this {name} at ' #'. Put quotes around it, with or without "
                    "that part."
                )


def _advice(problem: str) -> str:
    if "mapping values" in problem:
        return (
            "a value that holds a colon needs quotes around it, or this line is indented wrongly."
        )
    if r"'\t'" in problem:
        return "indent with spaces, not tabs."
    return f"{problem}. Check the indentation, and put quotes around text with signs in it."


def _check_size(root: yaml.Node, start: Location) -> None:
    """Aliases let a few lines stand for endless data."""
    level, count = [root], 0
    for _ in range(MAX_DEPTH):
        inner = []
        for node in level:
            if isinstance(node, yaml.CollectionNode):
                pairs = isinstance(node, yaml.MappingNode)
                inner += [entry[1] if pairs else entry for entry in node.value]
            if count + len(inner) > MAX_VALUES:
                raise CourseError(f"YAML may hold {MAX_VALUES:,} values at most.", start)
        if not inner:
            return
        level, count = inner, count + len(inner)
    raise CourseError(f"YAML may nest {MAX_DEPTH} deep at most.", start)
