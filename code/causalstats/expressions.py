"""Read the Python expressions in a formula, and refuse those that mean something else in R."""

import ast
import keyword
import re
from collections.abc import Iterator

from causalstats.errors import SpecificationError, quoted

QUOTED = re.compile(r"`([^`]*)`")
# formulaic cannot read a keyword inside a call, as in C(`class`), so such a name gets this mark.
KEYWORD_MARK = "\N{WORD JOINER}"
LOGICAL_METHODS = {"isin", "between", "isna", "notna", "eq", "ne", "lt", "le", "gt", "ge"}


def marked(name: str) -> str:
    return name + KEYWORD_MARK if keyword.iskeyword(name) else name


def unmarked(text: str) -> str:
    return text.replace(KEYWORD_MARK, "")


class Expression:
    """One factor of a formula, such as `I(age > 50)`."""

    def __init__(self, text: str) -> None:
        self.text = unmarked(text)
        aliases = {name: f"_quoted_{i}" for i, name in enumerate(QUOTED.findall(self.text))}
        self._originals = {alias: name for name, alias in aliases.items()}
        self._tree = ast.parse(QUOTED.sub(lambda match: aliases[match[1]], self.text).strip())
        for node in ast.walk(self._tree):
            if isinstance(node, ast.BinOp):
                self._check_operator(node)

    def names(self, tree: ast.AST | None = None) -> list[str]:
        """The names that it reads, other than those of functions."""
        nodes = list(ast.walk(tree or self._tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        used = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
        return [self._originals.get(name, name) for name in used]

    def comparisons(self) -> Iterator[tuple[str, object]]:
        """Each column that is tested for being equal to a literal, with that literal."""
        for node in ast.walk(self._tree):
            match node:
                case (
                    ast.Compare(ast.Name() as column, [ast.Eq() | ast.NotEq()], [other])
                    | ast.Compare(other, [ast.Eq() | ast.NotEq()], [ast.Name() as column])
                    | ast.Call(ast.Attribute(ast.Name() as column, "isin" | "eq" | "ne"), [other])
                ):
                    many = isinstance(other, ast.List | ast.Tuple | ast.Set)
                    for value in ast.iter_child_nodes(other) if many else [other]:
                        if isinstance(value, ast.Constant):
                            yield self.names(column)[0], value.value

    def _check_operator(self, node: ast.BinOp) -> None:
        if isinstance(node.op, ast.BitXor):
            raise SpecificationError(f"In {self.text!r}, ^ is not a power in Python. Write **.")
        if isinstance(node.op, ast.Add | ast.Sub) and _logical(node.left) and _logical(node.right):
            raise SpecificationError(
                f"In {self.text!r}, Python would not count the comparisons of "
                f"{quoted(dict.fromkeys(self.names(node)))}: True + True is True there. "
                "For a count write 1 * (…) + 1 * (…), and for 'either' write (…) | (…)."
            )


def _logical(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.Mult(), right):
            return _logical(left) and _logical(right)
        case ast.UnaryOp(ast.Invert(), inner) | ast.Call(ast.Name("I"), [inner]):
            return _logical(inner)
        case ast.Call(ast.Attribute(attr=method)):
            return method in LOGICAL_METHODS
    return isinstance(node, ast.Compare)
