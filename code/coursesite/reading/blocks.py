"""Settings in the body of a page. Quarto reads every YAML block, not just the one at the top."""

import re
from itertools import pairwise

from coursesite.errors import CourseError
from coursesite.reading.layers import Layers
from coursesite.reading.markdown import Line, Text, parse
from coursesite.reading.yaml_file import parse_yaml

_KEY = re.compile(r"[\w-]+:(\s|$)")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BLOCK = re.compile(r"(?:\A|\n[ \t]*\n|\A\n)--- *\n([\w-]+:\s.*?)\n(?:---|\.\.\.) *$", re.M | re.S)


def later_settings(lines: list[Line]) -> Layers:
    """Not those inside a div, which may be hidden, nor a `draft`, which is refused there."""
    if not any(a.text.rstrip() == "---" and _KEY.match(b.text) for a, b in pairwise(lines)):
        return Layers()
    documents = []
    # Broken fences are reported when the page is read in full.
    for node in parse(lines, lambda *_: None):
        if isinstance(node, Text):
            text = _COMMENT.sub(lambda match: re.sub(".", " ", match[0]), node.source)
            for match in _BLOCK.finditer(text):
                try:
                    document = parse_yaml(match[1], node.place(match.start(1)))
                    if "draft" not in document.mapping():
                        documents.append(document)
                except CourseError:
                    continue  # Prose between two rules.
    return Layers(tuple(documents))
