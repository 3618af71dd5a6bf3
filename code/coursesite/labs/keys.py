"""Takes out of an assignment all that tells its answers, until its solutions are released."""

from collections.abc import Iterable
from dataclasses import replace

from coursesite.labs.attributes import role_of
from coursesite.labs.questions import as_graded, without_key
from coursesite.labs.syntax import is_python
from coursesite.reading.markdown import Div, Node, rewrite
from labkit.cells import Cell


def without_keys(nodes: Iterable[Node]) -> list[Node]:
    """Solutions are left to the caller, as in any lab."""

    def change(node: Node) -> list[Node] | None:
        role = role_of(node)
        if isinstance(node, Div) and role == "question":
            bare = without_key(node)
            return [replace(bare, children=tuple(rewrite(bare.children, change)))]
        return [] if role in ("mistake", "explanation") else None

    return rewrite(as_graded(nodes), change)


def without_solution_text(nodes: Iterable[Node]) -> list[Node]:
    """A solution keeps only its code, without which an exercise can't be read."""

    def change(node: Node) -> list[Node] | None:
        if isinstance(node, Div) and role_of(node) == "solution":
            return [replace(node, children=tuple(filter(is_python, node.children)))]
        return None

    return rewrite(nodes, change)


def without_values(cell: Cell) -> Cell:
    """Later cells then get her own values in place of the right ones."""
    return replace(cell, key=None, own=[*cell.own, *filter(str.isidentifier, cell.forms)])
