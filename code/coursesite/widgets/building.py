"""Builds one widget, or finds it in the cache. The result does not depend on its page."""

from typing import TYPE_CHECKING

from coursesite import runtime
from coursesite.cache import Record, digest
from coursesite.context import Context
from coursesite.fingerprints import of_tool
from coursesite.tools.templates import fill
from coursesite.widgets import shinylive_export
from coursesite.widgets.block import Block
from coursesite.widgets.choice import needs_shinylive
from coursesite.widgets.container import WEB, Bundled, OnShinylive, Scripts, Widget, scripts
from coursesite.widgets.features import IMPORTS_OF, features_of
from coursesite.widgets.native import start_natively
from coursesite.widgets.portable import edit_link, portable_files
from coursesite.widgets.shiny_library import SHINY, front_end

if TYPE_CHECKING:
    from coursesite.widgets.picture import Picture

_TO_ROOT = "../../"
_LONGEST_LINK_IN_A_PAGE = 64_000


def program_of(block: Block, context: Context) -> runtime.Program:
    def gather(also: list[runtime.Source]) -> runtime.Program:
        return runtime.gather(
            block.files,
            context,
            block.where,
            data=block.data,
            also=also,
            requirements=block.requirements,
            libraries=[SHINY],
        )

    program = gather([])
    implied = [
        runtime.Source(f"import {IMPORTS_OF[feature]}".encode(), where)
        for feature, where in features_of(program, context).items()
        if feature in IMPORTS_OF
    ]
    return gather(implied) if implied else program


def build(block: Block, context: Context) -> Record[Widget]:
    program = program_of(block, context)
    assets = None
    if needs_shinylive(block, program, context):
        assets = shinylive_export.find_assets(context, block.where)
    shared = scripts(context.cache)

    def compute() -> Record[Widget]:
        from coursesite.widgets.picture import draw

        front = front_end(context)
        portable = portable_files(block, program)
        running: Bundled | OnShinylive
        if assets:
            picture = None
            if block.is_app:
                with start_natively(program, block, context) as python:
                    picture = draw(python, _TO_ROOT + front.data)
            page, files = shinylive_export.export(block, portable, assets, context)
            running = OnShinylive(page)
        else:
            with runtime.start(program, context, block.where) as interpreter:
                picture = draw(interpreter, _TO_ROOT + front.data)
                bundle = interpreter.bundle()
            running = Bundled(bundle.launch, bundle.worker, _TO_ROOT + front.data)
            files = bundle.files
        shown = _shown(picture, portable, running, shared, front, context)
        return Record(shown.data, front.files | shared.files | files | shown.files)

    options = block.mode, block.layout, block.viewer_height, block.editor_height, list(block.files)
    tool = of_tool("widgets"), shared.paths, context.words
    key = digest(program.key, options, assets and assets.release, context.packages, tool)
    return context.cache.remember(key, compute, Widget)


def _shown(
    picture: "Picture | None",
    portable: dict[str, bytes],
    running: Bundled | OnShinylive,
    shared: Scripts,
    front: Record[str],
    context: Context,
) -> Record[Widget]:
    """Adds all that needs no Python in the browser: the frame, the PDF's part and the Edit link."""
    from coursesite.widgets.frame import frame_page
    from coursesite.widgets.typst import code_for_print, for_print

    words = context.words
    if picture:
        available = {_TO_ROOT + path for path in front.files}
        page = frame_page(picture, shared, _TO_ROOT, available, words)
        own, typst = {**picture.files, "index.html": page.encode()}, for_print(picture, words)
    else:
        code = next(iter(portable.values())).decode(errors="replace")
        page = fill(WEB / "code.html", code=code, start=shared.frame_start, words=words)
        own, typst = {"index.html": page.encode()}, code_for_print(code, words)
    link = edit_link(portable)
    if len(link) > _LONGEST_LINK_IN_A_PAGE:
        own["edit.html"] = fill(WEB / "edit.html", link=link, words=words).encode()
    blobs = {path: context.cache.put(content) for path, content in sorted(own.items())}
    folder = f"widgets/{digest(blobs)[:12]}"
    edit = f"{folder}/edit.html" if "edit.html" in own else link
    widget = Widget(running, f"{folder}/index.html", edit, typst)
    return Record(widget, {f"{folder}/{path}": blob for path, blob in blobs.items()})
