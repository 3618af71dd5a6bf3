"""Tables from pandas, polars, great-tables and the like, fitted to the site's look."""

import re
from hashlib import sha256
from html import escape

from lxml import html

_FROM_A_LIBRARY = (
    "//table[contains(@class, 'gt_table') or contains(@class, 'dataframe')"
    " or starts-with(@id, 'T_')]"
)
# A Styler writes plain rules: no comments, no nesting.
_RULE = re.compile(r"([^{}]+)\{([^{}]*)\}")


def tidied_tables(markup: str) -> str | None:
    """Without the library's style sheet and random ids, but with the colours that were asked for.

    None if the markup holds no such table, or is a program that may need all of itself.
    """
    tree = html.fragment_fromstring(markup, create_parent="div")
    tables = tree.xpath(_FROM_A_LIBRARY)
    if not tables or tree.xpath("//script | //input"):
        return None
    sheets = [style.text or "" for style in tree.iter("style")]
    for style in list(tree.iter("style")):
        style.drop_tree()
    kept = "".join(_with_styler_rules(table, "\n".join(sheets)) for table in tables)
    for table in tables:
        if table.xpath(".//*[contains(@style, 'color') or contains(@style, 'background')]"):
            table.classes.add("course-true-colours")
        # The site puts a table in a box of its own.
        while (box := table.getparent()) is not tree and box.tag == "div":
            box.drop_tag()
    parts = [html.tostring(child, encoding="unicode") for child in tree]
    sheet = f"<style>{kept}</style>" if kept else ""
    return (sheet + escape(tree.text or "", quote=False) + "".join(parts)).strip()


def _with_styler_rules(table: html.HtmlElement, sheet: str) -> str:
    """Moves each cell's rule into the cell, where the PDF finds it too. Gives the other rules."""
    own = f"#{table.get('id')}"
    cells = {f"#{cell.get('id')}": cell for cell in table.xpath(".//*[@id]")}
    others = []
    for selectors, declarations in _RULE.findall(sheet) if own.startswith("#T_") else ():
        style = " ".join(declarations.split())
        for selector in map(str.strip, selectors.split(",")):
            if (cell := cells.get(selector)) is not None:
                cell.set("style", f"{cell.get('style', '')} {style}".strip())
            elif selector.split()[:1] == [own]:
                others.append(f"{selector.removeprefix(own)} {{ {style} }}")
    for element in table.xpath(". | .//tr | .//th | .//td"):
        for name in ("id", "headers"):
            element.attrib.pop(name, None)
    if not others:
        return ""
    name = f"styled-{sha256(''.join(others).encode()).hexdigest()[:8]}"
    table.classes.update([name, "course-true-colours"])
    # Three times, to outweigh the site's rules as the id did.
    return "".join(f".{name}.{name}.{name}{rule}" for rule in others)
