"""Builds one widget, or finds it in the cache. The result does not depend on its page."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from coursesite import runtime
from coursesite.cache import Record, digest
from coursesite.context import Context
from coursesite.fingerprints import of_tool
from coursesite.tools.templates import fill
from coursesite.widgets import shinylive_export
from coursesite.widgets.block import Block
from coursesite.widgets.choice import needs_shinylive
from coursesite.widgets.container import WEB, shared_files
from coursesite.widgets.native import start_natively
from coursesite.widgets.portable import edit_link, portable_files
from coursesite.widgets.shiny_library import SHINY, front_end

if TYPE_CHECKING:
    from coursesite.widgets.picture import Picture

_TO_ROOT = "../../"
_LONGEST_LINK_IN_A_PAGE = 64_000


def build(block: Block, context: Context) -> Record:
    """`data` is what `container` needs."""
    program = runtime.gather(
        block.files,
        context,
        block.where,
        data=block.data,
        requirements=block.requirements,
        libraries=[SHINY],
    )
    assets = None
    if needs_shinylive(block, program, context):
        assets = shinylive_export.find_assets(context, block.where)
    options = block.mode, block.layout, block.viewer_height, block.editor_height, list(block.files)
    key = digest(program.key, options, assets and assets[1], context.packages, of_tool("widgets"))

    def compute() -> Record:
        from coursesite.widgets.picture import draw

        front = front_end(context)
        data: dict[str, Any] = {"front": _TO_ROOT + front.data}
        portable = portable_files(block, program)
        if assets:
            picture = None
            if block.is_app:
                with start_natively(program, block, context) as python:
                    picture = draw(python, data["front"])
            data["shinylive"], files = shinylive_export.export(block, portable, *assets, context)
        else:
            with runtime.start(program, context, block.where) as interpreter:
                picture = draw(interpreter, data["front"])
                bundle = interpreter.bundle()
            data |= {"launch": bundle.launch, "client": bundle.client}
            files = bundle.files
        shown = _shown(picture, portable, front, context)
        return replace(shown, data=data | shown.data, files=front.files | files | shown.files)

    return context.cache.remember(key, compute)


def _shown(
    picture: "Picture | None", portable: dict[str, bytes], front: Record, context: Context
) -> Record:
    """All that needs no Python in the browser: the frame, the PDF's part and the Edit link."""
    from coursesite.widgets.frame import frame_page
    from coursesite.widgets.typst import code_for_print, for_print

    scripts = shared_files(context.cache)
    shared = scripts.paths
    if picture:
        available = {_TO_ROOT + path for path in front.files}
        ours = {name: _TO_ROOT + path for name, path in shared.items()}
        own = {**picture.files, "index.html": frame_page(picture, ours, available).encode()}
        typst = for_print(picture)
    else:
        code = next(iter(portable.values())).decode(errors="replace")
        own, typst = (
            {"index.html": fill(WEB / "code.html", code=code).encode()},
            code_for_print(code),
        )
    link = edit_link(portable)
    if link and len(link) > _LONGEST_LINK_IN_A_PAGE:
        own["edit.html"] = fill(WEB / "edit.html", link=link).encode()
    blobs = {path: context.cache.put(content) for path, content in sorted(own.items())}
    folder = f"widgets/{digest(blobs)[:12]}"
    files = {f"{folder}/{path}": blob for path, blob in blobs.items()}
    files |= scripts.files
    edit = f"{folder}/edit.html" if "edit.html" in own else link
    data = {"frame": f"{folder}/index.html", "edit": edit, "shared": shared, "typst": typst}
    return Record(data, files)
