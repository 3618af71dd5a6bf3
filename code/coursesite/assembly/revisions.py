"""Tells calendar clients which events have changed since the feed that they hold (RFC 5545).

No source says how often an event has moved, so each feed takes its counts from the one before.
"""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from coursesite.cache import Cache, Record, digest, digest_bytes

MOVES = ("dtstart", "dtend", "location", "summary")
# A description follows the pages that are released, which `--as-of` varies at will.
ALL_CHANGES = (*MOVES, "description")


def is_feed(path: str) -> bool:
    return bool(re.fullmatch(r"schedule(-[^/]+)?\.ics", path))


def with_revisions(
    files: dict[str, str], earlier: Path, cache: Cache, counted: Collection[str] = MOVES
) -> dict[str, str]:
    """`earlier` is the folder of the site that these files replace."""
    revised = {}
    for path in filter(is_feed, files):
        if (earlier / path).is_file():
            old = (earlier / path).read_bytes()
            if digest_bytes(old) != files[path]:
                key = digest("revisions", digest_bytes(old), files[path], counted)
                revise = partial(_revised, old, files[path], counted, cache)
                revised[path] = cache.remember(key, revise).files["feed"]
    return files | revised


def _revised(old: bytes, blob: str, counted: Collection[str], cache: Cache) -> Record[None]:
    from icalendar import Calendar

    feed, now = Calendar.from_ical(cache.read(blob)), datetime.now(UTC).replace(microsecond=0)
    try:
        known = {event.uid: (event, event.DTSTAMP) for event in Calendar.from_ical(old).events}
    except ValueError:
        known = {}  # A damaged feed told the clients nothing.
    for event in feed.events:
        before, stamp = known.get(event.uid, (None, None))
        if before is None or stamp is None:
            continue
        event.sequence, event.DTSTAMP = before.sequence, stamp
        if any(event.get(name) != before.get(name) for name in counted):
            event.sequence = before.sequence + 1
            event.DTSTAMP = max(now, stamp + timedelta(seconds=1))
    return Record(None, {"feed": cache.put(feed.to_ical())})
