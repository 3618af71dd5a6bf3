"""What plain `quarto render` and `quarto preview` call before and after rendering.

The first hook builds the site. Quarto then renders blank pages, or none, and the second hook puts
the site back. So Quarto never reads a page as it is on disk, and has nothing left to fail on.
"""

import os
from pathlib import Path

from coursesite.build import Request, build, exclusive, restore_last_site
from coursesite.reading.layers import GENERATED
from coursesite.rendering.project import write_if_changed, write_json
from coursesite.tools.quarto import require_supported_caller

_ENGINE = Path(__file__).with_name("blank-engine.js")


def before(request: Request) -> None:
    root = request.root
    with exclusive(request):
        # Quarto has emptied the folder by now.
        restore_last_site(request, Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]))
        require_supported_caller()
        write_if_changed(root / ".course" / _ENGINE.name, _ENGINE.read_bytes())
        _direct_quarto(root, renders=True)
    build(request)
    # Where it was asked for certain pages, it needs a result for each.
    _direct_quarto(root, renders="QUARTO_PROJECT_RENDER_ALL" not in os.environ)


def after(request: Request, site: Path) -> None:
    with exclusive(request):
        _direct_quarto(request.root, renders=True)
        restore_last_site(request, site)
        if (request.root / ".quarto/preview/lock").exists():
            _fill_in_for_preview(request.root)


def _fill_in_for_preview(root: Path) -> None:
    """`quarto preview` ends if a file that it rendered is gone."""
    for name in os.environ.get("QUARTO_PROJECT_OUTPUT_FILES", "").splitlines():
        if not (root / name).exists():
            write_if_changed(root / name, b"This is not a page of the student site.")


def _direct_quarto(root: Path, *, renders: bool) -> None:
    # A name replaces all other formats. A book is rendered in each, whatever its pages say.
    settings: dict[str, object] = {
        "engines": [{"path": f".course/{_ENGINE.name}"}],
        "format": "html",
    }
    if not renders:
        settings["project"] = {"render": ["!**"]}
    write_json(root / GENERATED, settings)
