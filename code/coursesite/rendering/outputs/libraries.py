"""The scripts that outputs would load from other hosts, as files of the site."""

import json
import posixpath
import re
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from filelock import FileLock

from coursesite.cache import Cache, Record, digest
from coursesite.context import Context
from coursesite.errors import CourseError
from coursesite.tools.bundler import FOLDER, bundle
from coursesite.tools.npm import Pins, downloads_folder

WEB = Path(__file__).with_name("web")
_KEPT = (".js", ".css", ".woff2", ".png", ".gif")
_NOTICE = re.compile(r"(.*/)?licen[cs]e[^/]*", re.IGNORECASE)
_FONT_OR_PICTURE = re.compile(rb"(?<![\w./-])[\w./-]{1,200}\.(?:woff2|png|gif)\b")


class CannotShow(Exception):
    """Says why, and what the instructor can do."""


class Libraries:
    """Each method gives an address for one page, and adds to `files` what the site then needs."""

    def __init__(self, to_root: str, context: Context) -> None:
        self._to_root, self._context = to_root, context
        self.files: dict[str, str] = {}

    def own(self, name: str, *, classic: bool = False) -> str:
        made = bundle(WEB / name, cache=self._context.cache, classic=classic)
        self.files |= made.files
        return self._to_root + made.paths[name]

    def installed(self, package: str, path: str) -> str:
        """A file of a Python package, which is sure to suit what that package wrote."""

        def copy() -> Record[str]:
            found = distribution(package)
            named = (file for file in found.files or () if ".dist-info" in str(file))
            notices = [file.read_binary() for file in named if _NOTICE.fullmatch(file.as_posix())]
            content = Path(str(found.locate_file(path))).read_bytes()
            return self._published(package, found.version, {path: content}, path, notices)

        try:
            return self._address(digest("installed", package, path, self._context.packages), copy)
        except (PackageNotFoundError, FileNotFoundError):
            raise CannotShow(f"Its script comes with {package}. Install that package.") from None

    def npm(self, package: str, version: str, path: str) -> str:
        """`path` may be a file's name alone."""

        def copy() -> Record[str]:
            contents = _from_npm(package, version, self._context)
            # Hosts of scripts make a .min.js where the package has none.
            spellings = (path, path.replace(".min.", "."))
            found = [name for name in spellings if name in contents]
            found += sorted((n for n in contents if posixpath.basename(n) in spellings), key=len)
            if not found:
                raise CannotShow(f"npm's {package} {version} has no file {path}.")
            wanted = {name: contents[name] for name in _with_assets(found[0], contents)}
            notices = [content for name, content in contents.items() if _NOTICE.fullmatch(name)]
            exact = json.loads(contents["package.json"])["version"]
            return self._published(package, exact, wanted, found[0], notices)

        return self._address(digest("npm", package, version, path), copy)

    def _address(self, key: str, copy: Callable[[], Record[str]]) -> str:
        record = self._context.cache.remember(key, copy, str)
        self.files |= record.files
        return self._to_root + record.data

    def _published(
        self,
        package: str,
        version: str,
        contents: dict[str, bytes],
        main: str,
        notices: list[bytes],
    ) -> Record[str]:
        name = package.removeprefix("@").replace("/", "-")
        folder = f"{FOLDER}/{name}-{version}"
        files = {f"{folder}/{path}": content for path, content in contents.items()}
        if notices:
            files[f"licences/{name}.txt"] = b"\n\n".join(notices)
        blobs = {path: self._context.cache.put(content) for path, content in files.items()}
        return Record(f"{folder}/{main}", blobs)


def _from_npm(package: str, version: str, context: Context) -> dict[str, bytes]:
    cache, key = Cache(downloads_folder()), digest("for outputs", package, version)

    def download() -> Record[None]:
        context.say(f"Downloading {package} {version}")
        found = Pins(package, {package: version}, "").install()
        own = {path.removeprefix(f"{package}/"): content for path, content in found.items()}
        kept = (p for p in own if p.endswith(_KEPT) or p == "package.json" or _NOTICE.fullmatch(p))
        return Record(files={path: cache.put(own[path]) for path in kept})

    try:
        with FileLock(cache.folder / f"{key}.lock"):
            record = cache.remember(key, download, type(None))
    except CourseError as error:
        raise CannotShow(str(error).splitlines()[0]) from None
    return {path: cache.read(blob) for path, blob in record.files.items()}


def _with_assets(path: str, contents: dict[str, bytes]) -> set[str]:
    """The file, and the fonts and pictures that it names."""
    names = {name.decode() for name in _FONT_OR_PICTURE.findall(contents[path])}
    # Leaflet's script names its markers without their folder.
    folders = (posixpath.dirname(path), posixpath.join(posixpath.dirname(path), "images"))
    beside = {posixpath.normpath(posixpath.join(f, name)) for f in folders for name in names}
    return {path} | (beside & contents.keys())
