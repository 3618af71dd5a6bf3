"""Files on other hosts that a PDF has to hold: pictures, a map's tiles, a chart's data."""

import time
from dataclasses import dataclass
from urllib.parse import quote

from coursesite.cache import Cache, Record, digest

MAX_MB = 50
_SECONDS = 15
_FRESH_SECONDS = 24 * 3600
# A host that never answers would cost every build the whole wait.
_SILENT_SECONDS = 600


class Unreachable(Exception):
    pass


@dataclass(frozen=True)
class _Visit:
    again_at: float
    failure: str = ""


def fetched(address: str, cache: Cache) -> str:
    """The digest of its content. It is fetched again after a day, and kept if that fails."""
    key = digest("remote", address)
    record = cache.load(key, _Visit) or Record(_Visit(0))
    if record.data.again_at <= time.time():
        try:
            files = {"content": cache.put(_download(address))}
            record = Record(_Visit(time.time() + _FRESH_SECONDS), files)
        except Unreachable as error:
            pause = _SILENT_SECONDS if record.files or "timed out" in str(error) else 0
            record = Record(_Visit(time.time() + pause, str(error)), record.files)
        cache.save(key, record)
    if not record.files:
        raise Unreachable(record.data.failure)
    return record.files["content"]


def _download(address: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    try:
        # Some hosts refuse Python's own name.
        request = Request(quote(address, safe="%/:=&?~#+!$,;'@()*[]"))
        request.add_header("User-Agent", "coursesite (builds a course's PDFs)")
        with urlopen(request, timeout=_SECONDS) as response:
            content: bytes = response.read(MAX_MB * 2**20 + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise Unreachable(str(getattr(error, "reason", error))) from None
    if len(content) > MAX_MB * 2**20:
        raise Unreachable(f"larger than {MAX_MB} MB")
    return content
