"""Which chunks Quarto itself would run, for a course that was written for it."""

import re
from collections.abc import Callable, Iterable

from coursesite.reading.markdown import Code, Node, rewrite, walk
from coursesite.reading.options import read_chunk

SHELLS = ("bash", "sh", "zsh")
IN_THE_PAGE = {"css": "style", "js": "script"}
"""As with knitr, such a chunk goes into the page, in this tag."""
OTHER_LANGUAGES = re.compile(
    r"r|rscript|rcpp|julia|sql|stata|sas|stan|matlab|octave|ruby|perl|node|go|scala|haskell"
    r"|c|cc|cpp|fortran\d*|java|py|i?python\d|ipython|code-cell|shell|powershell"
)


def is_other_language(node: Node) -> bool:
    """Whether it is a chunk for knitr or another kernel. Any other name is a filter's."""
    language = node.engine if isinstance(node, Code) else None
    return bool(
        language and (language in (*SHELLS, *IN_THE_PAGE) or OTHER_LANGUAGES.fullmatch(language))
    )


def as_under_jupyter(nodes: Iterable[Node], warn: Callable[[str], None]) -> list[Node]:
    """Beside Python, Quarto only shows other languages. Their author never meant them to run."""
    nodes = list(nodes)
    languages = {node.engine for node in walk(nodes) if isinstance(node, Code)}
    if "r" in languages or "python" not in languages:
        return nodes

    def change(node: Node) -> list[Node] | None:
        if not (isinstance(node, Code) and is_other_language(node)):
            return None
        if "eval" in (chunk := read_chunk(node)).options:
            return None
        if node.engine in SHELLS:
            warn(f"{node.where}: As under Quarto, this is only shown. '#| eval: true' runs it.")
        shown = chunk.flag("include", default=True)
        return [node.with_content(chunk.lines).with_info(node.engine or "")] if shown else []

    return rewrite(nodes, change)
