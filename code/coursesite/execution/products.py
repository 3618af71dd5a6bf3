"""The files in the course's folder that pages write, and what each held before they did.

So a page that adds to a file can start from the same content on every run, and a build with
hidden material can leave nothing behind. A file is put back only while it is just as a build left
it: what the instructor has changed since is hers.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from coursesite.cache import Record
from coursesite.context import Context
from coursesite.execution.inputs import DATABASE_LOG, MISSING, is_outside, state_of
from coursesite.execution.journal import Entry, Journal

_KEY = "products"
_LOGS = (DATABASE_LOG, "-shm", "-journal", ".wal")
UNKNOWN = "unknown"
"""The state of a file of which no copy was made in time."""


@dataclass(frozen=True)
class _Product:
    original: str
    now: str
    page: str


class Products:
    def __init__(self, context: Context) -> None:
        self._root, self._cache = context.root, context.cache
        self._saved = self._cache.load(_KEY, dict[str, _Product])
        known = self._saved.data if self._saved else {}
        self._products = {
            name: product
            for name, product in known.items()
            if state_of(self._root, name) == product.now
        }
        self._found = {name: product.now for name, product in self._products.items()}
        self._first_changed_at: dict[str, int] = {}
        self._rewound: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._products

    @property
    def names(self) -> list[str]:
        return list(self._products)

    @property
    def writers(self) -> dict[str, str]:
        """File that holds a page's work -> the page, be it from an earlier build."""
        products = self._products.items()
        return {name: p.page for name, p in products if p.now not in (p.original, MISSING)}

    def original(self, name: str) -> str:
        return self._products[name].original

    def found(self, name: str) -> str:
        """Its state when this build began."""
        return self._found[name]

    def note(self, page: str, before: Entry, journal: Journal) -> None:
        """A run has changed a file."""
        name, copy = before.name, journal.copy_of(before.state)
        now = state_of(self._root, name)
        if is_outside(name) or (name not in self and now == before.state == MISSING):
            return
        if now != MISSING:
            now = self._cache.put_file(self._root / name)
        is_kept = before.state == MISSING or (
            copy.exists() and self._cache.put_file(copy) == before.state
        )
        original = before.state if is_kept else UNKNOWN
        # Of two pages that ran side by side, the later may have found the other's work.
        if name not in self or before.time < self._first_changed_at.get(name, 0):
            self._first_changed_at[name] = before.time
            self._found[name] = original
        elif name not in self._rewound or before.state != self._found[name]:
            # Otherwise the page could not work from the older content, and starts from this.
            original = self.original(name)
        self._products[name] = _Product(original, now, page)

    def place(self, name: str, state: str) -> bool:
        """Gives a file this content. False if it has it, or if it is no longer ours to change."""
        product = self._products[name]
        if state in (product.now, UNKNOWN):
            return False
        if state_of(self._root, name) != product.now:
            del self._products[name]
            return False
        # A killed run may have left a database's log, which would be played onto this content.
        for ending in _LOGS:
            (self._root / f"{name}{ending}").unlink(missing_ok=True)
        if state == MISSING:
            (self._root / name).unlink()
        else:
            self._cache.export({name: state}, self._root)
        if state == product.original:
            self._rewound.add(name)
        self._products[name] = replace(product, now=state)
        return True

    def save(self) -> None:
        if self._products != (self._saved.data if self._saved else {}):
            states = {s for p in self._products.values() for s in (p.original, p.now)}
            states -= {MISSING, UNKNOWN}
            self._saved = Record(dict(self._products), {state: state for state in states})
            self._cache.save(_KEY, self._saved)


@contextmanager
def undone(context: Context) -> Iterator[None]:
    """Afterwards, every file that pages wrote within the block is as it was before."""
    before = Products(context)
    try:
        yield
    finally:
        after = Products(context)
        for name in after.names:
            after.place(name, before.found(name) if name in before else after.original(name))
        after.save()
