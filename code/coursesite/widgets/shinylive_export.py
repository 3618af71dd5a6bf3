"""Exports an app with the `shinylive` package. Widgets share the runtime that it copies."""

import json
import os
import sys
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from filelock import FileLock

from coursesite.cache import digest, digest_file
from coursesite.context import Context
from coursesite.errors import CourseError, Location
from coursesite.fingerprints import files_under
from coursesite.runtime.distributions import canonical, licence_of
from coursesite.runtime.pyodide import LICENCES
from coursesite.tools.processes import run
from coursesite.widgets.block import APP, Block
from coursesite.widgets.native import folder_of
from coursesite.widgets.portable import as_json

VARIABLE = "COURSE_SHINYLIVE_ASSETS"
"""A folder that holds the assets, or the address of a copy of their archive."""
_HERE = Path(__file__).parent
COMMAND = _HERE / "inside/shinylive_command.py"
_TELLING_FILES = ("shinylive/shinylive.js", "shinylive/pyodide/pyodide-lock.json")


@dataclass(frozen=True)
class Assets:
    folder: Path
    release: str
    """A digest that tells one from another."""


def installed_assets() -> Path:
    """Where the assets are, or will be once they are downloaded."""
    from shinylive._assets import shinylive_assets_dir

    setting = os.environ.get(VARIABLE, "")
    return Path(setting if setting and "://" not in setting else shinylive_assets_dir()).absolute()


def find_assets(context: Context, where: Location) -> Assets:
    assets, setting = installed_assets(), os.environ.get(VARIABLE, "")
    if not assets.exists() and (not setting or "://" in setting):
        assets.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(assets.with_name(f".{assets.name}.lock")):
            if not assets.exists():
                context.say("Downloading Shinylive's assets (once on this machine; several 100 MB)")
                if cause := _run(context, assets, "download", *filter(None, [setting])):
                    raise _no_assets(f"They could not be downloaded: {cause}", where)
    digests = [digest_file(assets / name) for name in _TELLING_FILES]
    if not all(digests):
        raise _no_assets(f"{assets} does not hold them.", where)
    return Assets(assets, digest(digests))


def export(
    block: Block, files: dict[str, bytes], assets: Assets, context: Context
) -> tuple[str, dict[str, str]]:
    """The site path of the app's page, and the digest of every file that it needs."""
    options = {"layout": block.layout, "viewerHeight": block.viewer_height}
    options |= {"editorHeight": block.editor_height}
    settings = json.dumps({"mode": block.mode, **{k: v for k, v in options.items() if v}})
    template = (_HERE / "web/export.html").read_bytes()
    root = f"shinylive-{assets.release[:12]}"
    # The export lists files in the order of the disk, and drops hidden ones, so we list them.
    own = {"app.json": as_json(files).encode(), "settings.json": settings.encode()}
    own["index.html"] = template
    folder = f"{root}/{digest(own)[:12]}"
    with folder_of({APP: b"", **files}) as app:
        site = app.with_name("site")
        if cause := _run(context, assets.folder, "export", app, site):
            raise CourseError(f"Shinylive could not export this widget: {cause}", block.where)
        paths = {path.relative_to(site).as_posix(): path for path in files_under(site)}
        found = {
            f"{root}/{name}": context.cache.put(path.read_bytes())
            for name, path in paths.items()
            if not name.startswith("app/") and (block.mode != "viewer" or "/pyright/" not in name)
        }
        found |= _licences([path for path in paths.values() if path.suffix == ".whl"], context)
    found |= {f"{folder}/{name}": context.cache.put(content) for name, content in own.items()}
    return f"{folder}/index.html", found


def _licences(wheels: list[Path], context: Context) -> dict[str, str]:
    notices = {path.name: path.read_bytes() for path in LICENCES.iterdir()}
    notices["shinylive.txt"] = (_HERE / "licences/shinylive.txt").read_bytes()
    for package in distributions(path=list(map(str, wheels))):
        notices[f"shinylive-{canonical(package.name)}.txt"] = licence_of(package)
    return {f"licences/{name}": context.cache.put(text) for name, text in notices.items()}


def _run(context: Context, assets: Path, *arguments: str | Path) -> str:
    """The cause of a failure, or nothing."""
    command = (sys.executable, COMMAND, assets, *arguments)
    result = run(command, stop=context.stop, environment={**os.environ, "PYTHONUTF8": "1"})
    if not result.code:
        return ""
    return result.log.strip().rpartition("\n")[2] or "no reason given"


def _no_assets(cause: str, where: Location) -> CourseError:
    from shinylive._assets import shinylive_bundle_url

    return CourseError(
        f"This widget needs Shinylive's assets. {cause}\n"
        f"Get {shinylive_bundle_url()} some other way and unpack it. Then run "
        f"`shinylive assets install-from-local FOLDER`, or name the folder in {VARIABLE}.",
        where,
    )
