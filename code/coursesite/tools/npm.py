"""Fetches pinned npm packages into the user's cache, from the registry that the user has set up."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from coursesite.cache import Cache, Record, digest
from coursesite.errors import CourseError
from coursesite.fingerprints import files_under
from coursesite.tools.deno import deno_environment, quarto_tool
from coursesite.tools.processes import run
from coursesite.tools.quarto import user_cache


@dataclass(frozen=True)
class Pins:
    name: str
    """What messages call them."""
    versions: dict[str, str]
    """Of every package that is wanted, dependencies included."""
    digest: str
    """Of all their files. After a change of versions, the error gives the new one."""

    @classmethod
    def read(cls, path: Path) -> "Pins":
        return cls(**tomllib.loads(path.read_text(encoding="utf-8")))

    def files(self, say: Callable[[str], None]) -> dict[str, bytes]:
        """Each file by its package's name and its path, such as "pyodide/package.json"."""
        cache = Cache(downloads_folder())

        def fetch() -> Record[None]:
            say(f"Downloading {self.name}")
            files = {path: cache.put(content) for path, content in self.install().items()}
            if (found := digest(files)) != self.digest:
                raise CourseError(
                    f"The download of {self.name} is not as pinned: its digest is {found}."
                )
            return Record(files=files)

        with FileLock(cache.folder / f"{self.digest}.lock"):
            record = cache.remember(self.digest, fetch)
        return {path: cache.read(blob) for path, blob in record.files.items()}

    def licences(self, files: Mapping[str, bytes]) -> bytes:
        notices = []
        for package, version in self.versions.items():
            notice = re.compile(rf"{re.escape(package)}/(licen[cs]e|notice)[^/]*", re.IGNORECASE)
            notices += [f"{package} {version}".encode()]
            notices += [content for path, content in files.items() if notice.fullmatch(path)]
        return b"\n\n".join(notices)

    def install(self) -> dict[str, bytes]:
        """Unchecked and uncached. Deno follows npm's settings, and runs no package's scripts."""
        with TemporaryDirectory(prefix="course-npm-") as temporary:
            folder = Path(temporary)
            (folder / "package.json").write_text(json.dumps({"dependencies": self.versions}))
            command = [quarto_tool("deno"), "install", "--quiet", "--no-lock"]
            result = run(command, folder=folder, environment=deno_environment(folder))
            if result.code:
                raise CourseError(
                    f"{self.name} could not be downloaded. Try again, or name a mirror in "
                    f"NPM_CONFIG_REGISTRY.\n{result.log.strip()}"
                )
            modules = folder / "node_modules"
            files = (file for name in self.versions for file in files_under(modules / name))
            return {file.relative_to(modules).as_posix(): file.read_bytes() for file in files}


def downloads_folder() -> Path:
    folder = user_cache() / "downloads"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
