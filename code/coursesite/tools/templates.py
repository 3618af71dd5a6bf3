"""Fills Jinja templates. In HTML and XML values are escaped; elsewhere they go in as they are."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

# Entities keep Quarto from reading braces as shortcodes, backticks as code and lines as blocks.
_MARKDOWN_SIGNS = {ord(sign): f"&#{ord(sign)};" for sign in "{`\n"}


def fill(template: Path, /, **values: object) -> str:
    return _environment(template).get_template(template.name).render(values)


def fill_macro(template: Path, macro: str, /, **values: object) -> str:
    """One `{% macro %}` of a file that holds several pieces."""
    module = _environment(template).get_template(template.name).module
    return str(getattr(module, macro)(**values)).strip()


@cache
def _environment(template: Path) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    is_markup = template.suffix in (".html", ".svg", ".xml")
    return Environment(
        loader=FileSystemLoader(template.parent),
        autoescape=is_markup,
        finalize=_escaped if is_markup else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _escaped(value: object) -> str:
    from markupsafe import Markup, escape

    return value if isinstance(value, Markup) else Markup(escape(value).translate(_MARKDOWN_SIGNS))
