"""What plain `quarto render` and `quarto preview` call before and after rendering."""

import json
import re
import shutil
from pathlib import Path

from coursesite.assembly.extras import search_index, site_wide
from coursesite.build import Request, begin, exclusive
from coursesite.cache import digest_file
from coursesite.errors import Problems
from coursesite.fingerprints import files_under
from coursesite.preparation import prepare
from coursesite.reading.course import list_files
from coursesite.reading.settings import GENERATED
from coursesite.rendering.mentions import Mentions
from coursesite.rendering.project import install_extension, write_json
from coursesite.rendering.stage import write_notebook

_PLAN = ".course/plan.json"


def before(request: Request) -> None:
    """Runs the pages, and leaves them and our settings where Quarto and the engine look."""
    root, problems = request.root, Problems()
    with exclusive(request):
        edition, context = begin(request)
        prepared = prepare(edition, edition.pages, context, problems)
        problems.stop_if_any()
        install_extension(root, edition.course.settings)
        # Quarto's index of pages goes by time stamps.
        for name in (".course/pages", ".quarto/idx"):
            shutil.rmtree(root / name, ignore_errors=True)
        for document in prepared.documents:
            write_notebook(root, document, document.page.formats)

        # The patterns make a new page part of the project when it is rendered by name.
        visible = [page.path for page in edition.pages]
        others = [
            path for path in list_files(root) if path.endswith(".qmd") and path not in visible
        ]
        render = [*map(_glob, visible), "/*.qmd", "/lectures/*.qmd", "/labs/*.qmd"]
        project = {"render": render + [f"!{_glob(path)}" for path in others]}
        write_json(root / GENERATED, prepared.configuration | {"project": project})
        files = site_wide(edition, prepared.files, context.cache) | prepared.files
        if any(page.stem == "404" for page in edition.pages):
            del files["404.html"]
        write_json(root / _PLAN, {"files": files, "usable": sorted(prepared.sources.usable)})


def after(request: Request, site: Path) -> None:
    """Adds the browser runtime, and removes whatever no visible page leads to."""
    with exclusive(request):
        edition, context = begin(request)
        plan = json.loads((request.root / _PLAN).read_bytes())
        present = {path.relative_to(site).as_posix() for path in files_under(site)}
        pages = {page.output(name) for page in edition.pages for name in page.formats} & present
        hidden = [page for page in edition.course.pages if not edition.shows(page)]
        refused = {path for page in hidden for path in page.outputs.values()}
        refused |= set(list_files(request.root)) - set(plan["usable"])
        kept = Mentions(site, (present - refused).__contains__).closure(pages)
        for path in present - kept - plan["files"].keys() - {"search.json", "listings.json"}:
            if not path.startswith("site_libs/"):
                (site / path).unlink()
        for folder in sorted(site.rglob("*"), reverse=True):
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
        changed = {p: blob for p, blob in plan["files"].items() if digest_file(site / p) != blob}
        context.cache.export(changed, site)
        if (index := site / "search.json").exists():
            entries = json.loads(index.read_bytes())
            index.write_bytes(
                search_index([e for e in entries if e["href"].partition("#")[0] in pages])
            )


def _glob(path: str) -> str:
    return "/" + re.sub(r"[\[\](){}*!+@]", "?", path)
