"""The Quarto settings, theme and engine that every course gets."""

import json
import re
from pathlib import Path
from typing import Any

from coursesite.cache import write_whole
from coursesite.reading.inline import as_markdown
from coursesite.reading.pages import Format, Page
from coursesite.reading.settings import Settings
from coursesite.visibility.audience import Edition

EXTENSION = ".course/extension"
_STAFF_BANNER = '<div class="course-staff" role="note">Staff copy: do not publish</div>'


def merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """As Quarto merges settings: mappings key by key, and lists end to end."""
    result = dict(base)
    for key, value in over.items():
        if isinstance(value, dict) and isinstance(result.get(key), dict):
            value = merged(result[key], value)
        elif isinstance(result.get(key), list):
            added = value if isinstance(value, list) else [value]
            value = result[key] + [item for item in added if item not in result[key]]
        result[key] = value
    return result


def title_markdown(title: str) -> str:
    """A title may hold maths, code and emphasis. Nothing in it is HTML, a citation or a list."""
    pattern = r"(`[^`]*`|\$\S[^$]*\$)|[<>@&\[\]]|^[#+-]"
    # As entities, because Quarto also puts titles into HTML without passing them through Pandoc.
    escaped = re.sub(pattern, lambda match: match[1] or f"&#{ord(match[0])};", title)
    return re.sub(r"^(\w{1,4})([.)]) ", lambda match: f"{match[1]}&#{ord(match[2])}; ", escaped)


def configuration(edition: Edition) -> dict[str, Any]:
    """Our defaults under the instructor's own settings."""
    settings = edition.course.settings
    own = dict(settings.quarto)
    formats = own.get("format")
    own["format"] = {
        name: options
        for name, options in (formats.items() if isinstance(formats, dict) else ())
        if name in list(Format) and isinstance(options, dict)
    }
    own["project"] = {"type": "website"}
    own["website"] = {key: value for key, value in own["website"].items() if key != "drafts"}
    defaults = {
        "engines": [{"path": f"{EXTENSION}/engine.js"}],
        "filters": [
            {"at": "pre-ast", "path": f"{EXTENSION}/before.lua"},
            {"at": "pre-ast", "path": f"{EXTENSION}/paper.lua"},
            {"at": "post-render", "path": f"{EXTENSION}/after.lua"},
        ],
        "execute": {"warning": False},
        "format-links": False,
        "notebook-links": False,
        "lang": "en",
        "website": _website(edition),
        "format": _formats(settings, edition.staff),
    }
    return merged(defaults, own)


def install_extension(folder: Path, settings: Settings) -> None:
    dark = settings.dark_colour or f"mix(white, {settings.colour}, 58%)"
    colours = f"/*-- scss:defaults --*/\n$course-colour: {settings.colour};\n"
    files = {
        path.name: path.read_bytes() for path in Path(__file__).with_name("extension").iterdir()
    }
    files["colours.scss"] = f"{colours}$course-dark-colour: {dark};\n".encode()
    files["words.json"] = json.dumps(settings.words.table).encode()
    for name, content in files.items():
        write_if_changed(folder / EXTENSION / name, content)


def write_json(path: Path, value: object) -> None:
    write_if_changed(path, json.dumps(value, ensure_ascii=False, indent=1).encode())


def write_if_changed(path: Path, content: bytes) -> None:
    """`quarto preview` renders again whenever one of these files is touched."""
    if not path.is_file() or path.read_bytes() != content:
        write_whole(path, content)


def _website(edition: Edition) -> dict[str, Any]:
    settings = edition.course.settings
    navbar: dict[str, Any] = {"search": True, "collapse": False}
    footer = " · ".join(filter(None, (settings.title, settings.instructor)))
    website = {
        "title": title_markdown(settings.title),
        "navbar": navbar,
        "sidebar": {"style": "floating", "search": False, "contents": _navigation(edition)},
        "search": {"location": "navbar", "type": "overlay"},
        "page-navigation": True,
        "bread-crumbs": False,
        "page-footer": {"left": as_markdown(footer), "right": "[Licences](/licences.html)"},
    }
    if settings.logo:
        navbar |= {"logo": settings.logo, "logo-alt": "Logo"}
        website["favicon"] = settings.logo
    return website | ({"site-url": settings.url} if settings.url else {})


def _navigation(edition: Edition) -> list[dict[str, Any]]:
    """By built file and title, so that Quarto needs no other page to render one."""

    def entry(page: Page) -> dict[str, Any]:
        title = "Home" if page.stem == "index" else title_markdown(page.title)
        remark = edition.withheld(page)
        return {"text": f"{title} ({remark})" if remark else title, "href": f"/{page.output()}"}

    sections: dict[str, list[dict[str, Any]]] = {"": [], "lectures": [], "labs": []}
    for page in sorted(edition.pages, key=lambda page: page.stem != "index"):
        if page.stem != "404":
            sections.setdefault(page.section, []).append(entry(page))
    return sections.pop("") + [
        {"section": title_markdown(name.capitalize()), "contents": entries}
        for name, entries in sections.items()
        if entries
    ]


def _formats(settings: Settings, staff: bool) -> dict[str, Any]:
    def theme(*names: str) -> list[str]:
        # Quarto reads the defaults of the last file first.
        return ["default", *(f"{EXTENSION}/{name}.scss" for name in (*names, "colours"))]

    banner = {"include-after-body": [{"text": _STAFF_BANNER}]} if staff else {}
    headers = ["paper", "staff"] if staff else ["paper"]
    web = {"html-math-method": "mathml", "syntax-highlighting": "a11y", **banner}
    return {
        Format.NOTES: {
            **web,
            "theme": {"light": theme("notes", "shared"), "dark": theme("notes", "shared", "dark")},
            "respect-user-color-scheme": True,
            "toc": True,
            "toc-depth": 2,
            "code-fold": True,
            "code-overflow": "wrap",
        },
        Format.SLIDES: {
            **web,
            "reference-section-title": "References",
            "theme": theme("slides", "shared"),
            "width": 1280,
            "height": 720,
            "margin": 0.12,
            "slide-number": "c/t",
            "scrollable": False,
            "search": False,
        },
        Format.PDF: {
            # Without other top-level headings, Quarto makes this one a paragraph.
            "reference-section-title": "**References**",
            "callout-icon": False,  # With conda-forge's Quarto it prints as an empty box.
            "execute": {"echo": False},
            "margin": {"x": "1.1in", "y": "1in"},
            "citeproc": True,  # The same style of citation as on the web.
            "linkcolor": settings.colour,
            "include-in-header": [f"{EXTENSION}/{name}.typ" for name in headers],
        },
    }
