"""Finds the settings that Quarto would act on and we do not, so that a build can name them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from coursesite.errors import Location
from coursesite.reading.book import TITLE_KEYS, WEBSITE_KEYS
from coursesite.reading.formats import SHARED_WITH_LATEX, Format, is_latex, kind_of
from coursesite.reading.layers import Layers
from coursesite.reading.yaml_file import Value

_SHARED = "pages share the site's scripts, styles and fonts"
_NOT_KEPT = "it would leave files among the sources"
_OPTIONS = {
    "embed-resources": _SHARED,
    "self-contained": _SHARED,
    "keep-md": _NOT_KEPT,
    "keep-ipynb": _NOT_KEPT,
    "keep-typ": _NOT_KEPT,
    "format-links": "a page's formats are linked under its title",
    "html-math-method": "maths is drawn at build time, as MathJax draws it",
    "cache": "a page runs again whenever what it reads has changed",
    "fig-format": "figures are SVG, or PNG where that is much smaller",
    "fig-dpi": "figures are SVG, or PNG where that is much smaller",
    "ipynb-filters": "notebooks are read as they are saved",
    "server": "the site is static. Write the app as a widget",
    "params": "set the values in the page's first chunk",
}
_PROJECT = {
    ("project", "post-render"): "run the script after 'course build'",
    ("project", "lib-dir"): "libraries go to site_libs/",
    ("website", "draft-mode"): "only a staff build shows drafts",
    ("website", "llms-txt"): "only pages are written",
}
_BOOK_KEYS = (*TITLE_KEYS, *WEBSITE_KEYS, "chapters", "appendices", "references", "cover-image")
HOOKS = ("course hook before", "course hook after")


@dataclass(frozen=True)
class Notice:
    where: Location
    text: str


def of_project(layers: Layers) -> Iterator[Notice]:
    for keys, reason in _PROJECT.items():
        for value in layers.items(*keys):
            if value.data() not in (*HOOKS, "site_libs", "gone", False):
                yield Notice(value.where, f"'{keys[1]}' has no effect: {reason}.")
    kind = layers.get("project", "type")
    if kind and kind.text() not in ("website", "book", "default"):
        yield Notice(kind.where, f"A project of type '{kind.text()}' is built as a website.")
    for book in layers.all("book"):
        for key, value in book.mapping().items():
            if key not in _BOOK_KEYS:
                yield Notice(value.where, f"'{key}' has no effect: a book is built as a website.")
    for name, value in named_formats(layers):
        if kind and kind.text() == "book" and kind_of(name) is Format.PDF:
            yield Notice(value.where, "Each chapter gets a PDF of its own, not the whole book one.")
    yield from of_options(layers)


def of_running(layers: Layers, *, stored_outputs: bool) -> Iterator[Notice]:
    """For a page whose code runs here."""
    kernel = layers.get("jupyter", "kernelspec", "name") or layers.get("jupyter")
    if kernel and not kernel.is_mapping and kernel.data() not in ("python3", "python", None):
        text = f"The kernel '{kernel.data()}' is not used: code runs in the Python of 'course'."
        yield Notice(kernel.where, text)
    freeze = layers.get("execute", "freeze") or layers.get("freeze")
    if freeze and freeze.data() and not stored_outputs:
        yield Notice(freeze.where, f"'freeze' has no effect: {_OPTIONS['cache']}.")


def of_options(layers: Layers) -> Iterator[Notice]:
    groups = list(layers.documents)
    for name, value in named_formats(layers):
        if kind_of(name) is None:
            yield Notice(
                value.where, f"The format '{name}' is not built, so the site does not offer it."
            )
        elif is_latex(name):
            yield from _of_latex(name, value)
        else:
            groups.append(value)
    options = Layers(tuple(groups))
    options += Layers(tuple(options.all("execute")))
    for key, reason in _OPTIONS.items():
        for value in options.all(key):
            if value.data():
                yield Notice(value.where, f"'{key}' has no effect: {reason}.")


def named_formats(layers: Layers) -> list[tuple[str, Value]]:
    found: list[tuple[str, Value]] = []
    for item in layers.items("format"):
        found += item.mapping().items() if item.is_mapping else [(item.text(), item)]
    return found


def summary(notices: Iterable[Notice]) -> tuple[str, ...]:
    """One line for each text, at its first place."""
    places: dict[str, dict[Location, None]] = {}
    for notice in notices:
        places.setdefault(notice.text, {})[notice.where] = None
    return tuple(
        f"{first}{f' and {len(others)} more' if others else ''}: {text}"
        for text, (first, *others) in places.items()
    )


def _of_latex(name: str, value: Value) -> Iterator[Notice]:
    if name != "pdf":
        yield Notice(value.where, f"'{name}' needs LaTeX, so the page gets the usual PDF.")
    elif value.is_mapping and (keys := set(map(str, value.data())) - set(SHARED_WITH_LATEX)):
        text = f"PDFs are set by Typst, so these have no effect: {', '.join(sorted(keys))}."
        yield Notice(value.where, f"{text} Give its options under 'format: typst:'.")
