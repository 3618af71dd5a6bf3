"""What `course publish` and the workflow both do to a site before it goes on line."""

import re
from pathlib import Path

from coursesite.assembly.limits import past_limits
from coursesite.assembly.revisions import ALL_CHANGES, is_feed, with_revisions
from coursesite.cache import Cache
from coursesite.errors import Location, Problems
from coursesite.fingerprints import files_under
from coursesite.tools.bundler import FOLDER

# Lists the files that are on line only for the sake of the site before.
CARRIED = f"{FOLDER}/carried.txt"
# Our scripts and Python. A program, or a lab's JSON, is the course's and may be hidden again.
_OF_THE_TOOL = re.compile(
    rf"{FOLDER}/(?!program-)[\w.-]+-([0-9a-f]{{12}}|[A-Z2-7]{{8}})(\.(js|css|wasm|pack|woff2)|/.+)"
)


def is_needed_later(path: str) -> bool:
    """Whether the next publication reads this file of the site."""
    return is_feed(path) or path == CARRIED or bool(_OF_THE_TOOL.fullmatch(path))


def succeeding(files: dict[str, str], earlier: Path, cache: Cache) -> dict[str, str]:
    """The site as it replaces the one in `earlier`.

    A page that is open, or in a cache, names the earlier scripts and Python, so they stay until
    those change again. They are named by content and hold nothing of the course's own.
    """
    own = with_revisions(files, earlier, cache, ALL_CHANGES)
    names = (path.relative_to(earlier).as_posix() for path in files_under(earlier / FOLDER))
    present = set(filter(_OF_THE_TOOL.fullmatch, names))
    carried = set()
    if (earlier / CARRIED).is_file():
        carried = set((earlier / CARRIED).read_text("utf-8").splitlines()) & present
    dropped = present - carried - own.keys()
    wanted = sorted((dropped or carried) - own.keys())
    kept = {path: cache.put((earlier / path).read_bytes()) for path in wanted}
    if kept:
        kept[CARRIED] = cache.put("".join(f"{path}\n" for path in wanted).encode())

    problems = Problems()
    for path, cause in past_limits(own | kept, cache):
        problems.add(cause, Location(path))
    problems.stop_if_any()
    return own | kept
