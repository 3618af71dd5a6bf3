"""Which formats a page gets, under what names, and with what options."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from coursesite.reading.layers import merged


class Format(StrEnum):
    NOTES = "html"
    SLIDES = "revealjs"
    PDF = "typst"
    NOTEBOOK = "ipynb"
    WORD = "docx"
    POWERPOINT = "pptx"


# Quarto writes these as it always does: none of our styles or checks apply.
DOWNLOADS = (Format.NOTEBOOK, Format.WORD, Format.POWERPOINT)
_SUFFIXES = {Format.NOTES: ".html", Format.SLIDES: ".html", Format.PDF: ".pdf"}

_KINDS = {
    **dict.fromkeys(("html", "html4", "html5", "dashboard"), Format.NOTES),
    "revealjs": Format.SLIDES,
    **dict.fromkeys(("typst", "pdf", "beamer"), Format.PDF),
    **{kind.value: kind for kind in DOWNLOADS},
}
# The options of a LaTeX PDF that mean the same to Typst.
SHARED_WITH_LATEX = (
    *("toc", "toc-depth", "toc-title", "number-sections", "number-depth", "fontsize", "lang"),
    *("title", "subtitle", "author", "date", "date-format", "abstract", "bibliography", "csl"),
    *(
        "papersize",
        "execute",
        "echo",
        "warning",
        "output-file",
        "fig-align",
        "fig-cap-location",
        "crossref",
    ),
    *("tbl-cap-location", "shift-heading-level-by", "highlight-style", "syntax-highlighting"),
)
# These are read for their macros alone.
LATEX_HEADERS = ("include-in-header", "header-includes", "include-before-body")


@dataclass(frozen=True)
class Target:
    """One format of one page."""

    name: str
    """As Quarto is asked for it: `revealjs`, or an extension's such as `clean-revealjs`."""
    path: str
    """In the site."""
    options: dict[str, Any]
    """All that the instructor set for it, in any file."""


def kind_of(name: str) -> Format | None:
    return _KINDS.get(name.partition("+")[0].rpartition("-")[2].lower())


def is_latex(name: str) -> bool:
    return kind_of(name) is Format.PDF and "typst" not in name


def for_quarto(formats: Mapping[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The options by format, with `pdf` as `typst` and without the formats that are not built."""
    result: dict[str, dict[str, Any]] = {}
    for name, options in formats.items():
        if is_latex(name):
            shared = {key: value for key, value in options.items() if key in SHARED_WITH_LATEX}
            if size := str(options.get("papersize", "")).lower().removesuffix("paper"):
                shared["papersize"] = f"us-{size}" if size in ("letter", "legal") else size
            if headers := {key: options[key] for key in LATEX_HEADERS if key in options}:
                shared["course-latex"] = headers
            result[Format.PDF] = merged(shared, result.get(Format.PDF, {}))
        elif kind_of(name):
            result[name] = merged(result.get(name, {}), options)
    return result


def options_for(name: str, *levels: dict[str, Any]) -> dict[str, Any]:
    """In each level, what stands under the format's name outranks what stands beside `format`."""
    result: dict[str, Any] = {}
    for level in levels:
        beside = {key: value for key, value in level.items() if key not in ("format", "website")}
        for options in (beside, level.get("format", {}).get(name, {})):
            execute = options.get("execute", {})
            if not isinstance(execute, dict):
                execute = {"enabled": execute}
            # Quarto takes the options of `execute` outside it too.
            result = merged(merged(result, options), execute)
    return result


def targets(
    source: str, stem: str, names: Mapping[Format, str], *levels: dict[str, Any]
) -> dict[Format, Target]:
    found: dict[Format, Target] = {}
    for kind, name in sorted(names.items(), key=lambda entry: list(Format).index(entry[0])):
        options, suffix = options_for(name, *levels), _SUFFIXES.get(kind, f".{kind}")
        path = stem
        if chosen := options.get("output-file"):
            file = posixpath.basename(str(chosen)).removesuffix(".html").removesuffix(suffix)
            path = posixpath.join(posixpath.dirname(stem), file)
        notes = found.get(Format.NOTES)
        if kind is Format.SLIDES and notes and notes.path == path + suffix:
            path += "-slides"
        if path + suffix == source:
            path += ".out"
        found[kind] = Target(name, path + suffix, options)
    return found
