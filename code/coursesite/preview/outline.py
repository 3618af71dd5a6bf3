"""A document's cells as one tree of blocks, in which each chunk is a block, and back."""

from dataclasses import dataclass
from typing import Any

from coursesite.cache import digest
from coursesite.reading.markdown import Code, Node, flatten, numbered, parse, to_markdown
from coursesite.rendering.document import Document

Cell = dict[str, Any]
_CHUNK = "{=course-chunk}"


@dataclass(frozen=True)
class Outline:
    nodes: list[Node]
    chunks: dict[str, Cell]
    """By a digest of their code and outputs, which is all that their blocks hold."""

    @classmethod
    def of(cls, document: Document) -> "Outline":
        chunks, parts = {}, []
        for cell in document.cells:
            if cell["cell_type"] == "code":
                chunks[name := digest(cell["source"], cell["outputs"])] = cell
                parts.append(f"```{_CHUNK}\n{name}\n```\n")
            else:
                parts += cell["source"]
        return cls(parse(numbered("".join(parts), document.page.path), lambda *_: None), chunks)

    def chunk(self, node: Node) -> Cell | None:
        return self.chunks[node.source] if isinstance(node, Code) and node.info == _CHUNK else None

    def cells(self, nodes: list[Node]) -> list[Cell]:
        cells: list[Cell] = []
        for block in flatten(nodes):
            if chunk := self.chunk(block):
                cells.append(chunk)
                continue
            if not cells or cells[-1]["cell_type"] == "code":
                cells.append({"cell_type": "markdown", "metadata": {}, "source": []})
            cells[-1]["source"].append(f"\n{to_markdown([block])}")
        return cells
