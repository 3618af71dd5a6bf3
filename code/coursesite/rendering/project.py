"""The Quarto settings, theme and engine that every course gets."""

import json
from pathlib import Path
from typing import Any

from coursesite.cache import write_whole
from coursesite.reading.formats import DOWNLOADS, Format, options_for
from coursesite.reading.inline import as_markdown
from coursesite.reading.layers import as_list, merged
from coursesite.reading.settings import Settings
from coursesite.rendering.navigation import Navigation, title_markdown
from coursesite.visibility.audience import Edition

EXTENSION = ".course/extension"
_STAFF_BANNER = '<div class="course-staff" role="note">Staff copy: do not publish</div>'
_LOOK: dict[Format, dict[str, Any]] = {
    Format.NOTES: {"toc": True, "toc-depth": 2, "code-fold": True, "code-overflow": "wrap"},
    Format.SLIDES: {
        "width": 1280,
        "height": 720,
        "margin": 0.12,
        "slide-number": "c/t",
        "scrollable": False,
    },
    Format.PDF: {},
}


def configuration(edition: Edition) -> dict[str, Any]:
    """Our defaults under the instructor's own settings."""
    settings = edition.course.settings
    own = {
        key: value for key, value in settings.quarto.items() if key not in ("project", "website")
    }
    names = {t.name: kind for page in edition.pages for kind, t in page.targets.items()}
    formats = {}
    for name, kind in sorted((names | {kind.value: kind for kind in Format}).items()):
        # A deck or an extension that was made for Quarto's defaults would not fit ours.
        styled = name == kind and not settings.as_quarto
        if kind in DOWNLOADS:
            continue
        ours = _needed(kind, settings, edition.staff) | (_LOOK[kind] if styled else {})
        formats[name] = _unless_set(ours, options_for(name, own))
    defaults: dict[str, Any] = {
        "project": {"type": "website"},
        "engines": [{"path": f"{EXTENSION}/engine.js"}],
        "filters": [
            {"at": "pre-ast", "path": f"{EXTENSION}/before.lua"},
            {"at": "pre-ast", "path": f"{EXTENSION}/paper.lua"},
            {"at": "post-render", "path": f"{EXTENSION}/after.lua"},
        ],
        "notebook-links": False,
        "lang": "en",
        "website": _website(edition),
        "format": formats,
    }
    if settings.book:
        defaults["filters"].insert(0, {"at": "pre-ast", "path": f"{EXTENSION}/chapters.lua"})
    if not settings.as_quarto and "warning" not in own:
        defaults["execute"] = {"warning": False}
    return merged(defaults, own)


def install_extension(folder: Path, settings: Settings) -> None:
    dark = settings.dark_colour or f"mix(white, {settings.colour}, 58%)"
    colours = f"/*-- scss:defaults --*/\n$course-colour: {settings.colour};\n"
    files = {
        path.name: path.read_bytes() for path in Path(__file__).with_name("extension").iterdir()
    }
    bars = ", ".join(_coloured_bars(settings.quarto["website"]))
    colours += f"$course-dark-colour: {dark};\n$course-coloured-bars: ({bars});\n"
    files["colours.scss"] = colours.encode()
    files["words.json"] = json.dumps(settings.words.table).encode()
    for name, content in files.items():
        write_if_changed(folder / EXTENSION / name, content)


def _coloured_bars(website: dict[str, Any]) -> list[str]:
    """Our theme would outrank the colours that the course gives these."""
    return [
        name
        for name in ("navbar", "sidebar", "page-footer")
        for bar in as_list(website.get(name, []))
        if isinstance(bar, dict) and {"background", "foreground"} & bar.keys()
    ]


def write_json(path: Path, value: object) -> None:
    write_if_changed(path, json.dumps(value, ensure_ascii=False, indent=1).encode())


def write_if_changed(path: Path, content: bytes) -> None:
    """`quarto preview` renders again whenever one of these files is touched."""
    if not path.is_file() or path.read_bytes() != content:
        write_whole(path, content)


def _website(edition: Edition) -> dict[str, Any]:
    settings, navigation = edition.course.settings, Navigation(edition)
    own = {k: v for k, v in settings.quarto["website"].items() if not k.startswith("draft")}
    own = navigation.linked(own)
    # Our search goes where Quarto's would. A course that sets that one up keeps it.
    search = own.pop("search", True)
    navbar: dict[str, Any] = {"search": bool(search)}
    in_sidebar = {"search": bool(search) and own.get("navbar") is False}
    has_menu = isinstance(bar := own.get("navbar"), dict) and bool({"left", "right"} & bar.keys())
    if not has_menu:
        navbar["collapse"] = False
    website: dict[str, Any] = {
        "title": title_markdown(settings.title),
        "navbar": navbar,
        "search": isinstance(search, dict) and {"location": "navbar", "type": "overlay", **search},
    }
    sidebars = as_list(own.get("sidebar", {}))
    if any(isinstance(each, dict) and "contents" in each for each in sidebars):
        own["sidebar"] = [{"style": "floating"} | each | in_sidebar for each in sidebars]
    elif not (settings.as_quarto and has_menu):
        contents = navigation.by_folder()
        website["sidebar"] = {"style": "floating", **in_sidebar, "contents": contents}
    if not settings.as_quarto:
        website["bread-crumbs"] = False
    if settings.book or not settings.as_quarto:
        website["page-navigation"] = True
    if settings.logo:
        navbar |= {"logo": settings.logo, "logo-alt": settings.words("Logo")}
        website["favicon"] = settings.logo
    website = merged(website, own) | {"page-footer": _footer(settings, own.get("page-footer"))}
    return website | ({"site-url": settings.url} if settings.url else {})


def _footer(settings: Settings, own: Any) -> dict[str, Any]:
    """The licences of what the site ships stay linked, whatever else the footer holds."""
    names = " · ".join(filter(None, (settings.title, settings.instructor)))
    footer = {"center": own} if isinstance(own, str) else dict(own or {})
    if not own or not settings.as_quarto:
        footer.setdefault("left", as_markdown(names))
    label, right = settings.words("Licences"), footer.get("right")
    if isinstance(right, list):
        return footer | {"right": [*right, {"text": label, "href": "/licences.html"}]}
    return footer | {"right": " · ".join(filter(None, (right, f"[{label}](/licences.html)")))}


def _unless_set(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Under a format's name, a default would outrank what the instructor set for all formats."""
    given = own.keys() | ({"syntax-highlighting"} if "highlight-style" in own else set())
    return {k: v for k, v in defaults.items() if k not in given or isinstance(v, list | dict)}


def _needed(kind: Format, settings: Settings, staff: bool) -> dict[str, Any]:
    def theme(*names: str) -> list[str]:
        # Quarto reads the defaults of the last file first.
        return [f"{EXTENSION}/{name}.scss" for name in (*names, "colours")]

    references = settings.words("References")
    if kind is Format.PDF:
        headers = ["paper", "staff"] if staff else ["paper"]
        return {
            # Without other top-level headings, Quarto makes this one a paragraph.
            "reference-section-title": f"**{references}**",
            "callout-icon": False,  # With conda-forge's Quarto it prints as an empty box.
            "margin": {"x": "1.1in", "y": "1in"},
            "citeproc": True,  # The same style of citation as on the web.
            "linkcolor": settings.colour,
            "include-in-header": [f"{EXTENSION}/{name}.typ" for name in headers],
        }
    banner = {"include-after-body": [{"text": _STAFF_BANNER}]} if staff else {}
    web: dict[str, Any] = {"syntax-highlighting": "a11y", **banner}
    web["code-copy"] = True  # By default the button shows only under a mouse.
    if kind is Format.SLIDES:
        return web | {
            "reference-section-title": references,
            # Else a phone gets the scrolling view, which opens any link at the first slide.
            "view": "paged",
            "scrollActivationWidth": 0,
            "scrollLayout": "full",
            "scrollSnap": "mandatory",
            "course-theme": {"light": theme("slides", "shared")},
        }
    return web | {
        "respect-user-color-scheme": True,
        # The engine lays the instructor's own theme over this one.
        "course-theme": {
            "light": theme("notes", "shared"),
            "dark": theme("notes", "shared", "dark"),
        },
    }
