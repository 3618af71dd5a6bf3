"""What the stages of one build share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from uuid import uuid4

from coursesite.cache import Cache
from coursesite.errors import Stopped
from coursesite.language import Words
from coursesite.reading.markdown import Node
from coursesite.reading.settings import Runtime


@dataclass(frozen=True)
class Context:
    root: Path
    cache: Cache
    packages: str
    """A digest of the installed packages, for cache keys."""
    runtime: Runtime = Runtime.AUTO
    time_limit: float = 300
    """Seconds that one chunk, app start or lab may take."""
    say: Callable[[str], None] = print
    """Shows a line of progress."""
    stop: Event = field(default_factory=Event)
    """Set when the build's result is no longer wanted."""
    words: Words = field(default_factory=Words)
    session: str = field(default_factory=lambda: uuid4().hex)
    """What can't be tracked, such as the network, counts as unchanged within one of these."""
    withheld: Callable[[str], str] = lambda _path: ""
    """Why one of the course's files may not go out with the page at hand; empty if it may."""
    daily: set[str] = field(default_factory=set)
    """Filled by the build: the pages whose code reads the date or the network."""

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise Stopped


@dataclass(frozen=True)
class Expanded:
    """A page's blocks after a widget or lab has been put in, and the files that they need."""

    nodes: list[Node]
    files: dict[str, str] = field(default_factory=dict)
    """Path from the site's root -> digest in the cache."""
