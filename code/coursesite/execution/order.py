"""Puts pages in the order of what they read and write, and otherwise in the course's order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from heapq import heappop, heappush

from coursesite.execution.trace import Trace


@dataclass(frozen=True)
class Link:
    first: str
    then: str
    file: str
    binding: bool
    """Whether the second page reads what the first writes. Other links yield in a cycle."""


@dataclass(frozen=True)
class Order:
    earlier: dict[str, dict[str, Link]]
    """Page -> the pages that it waits for, in the course's order."""
    cycle: list[Link]

    @cached_property
    def rank(self) -> dict[str, int]:
        """Page -> its place if the pages ran one at a time."""
        pages = list(self.earlier)
        place = {page: index for index, page in enumerate(pages)}
        sorter, ready, rank = TopologicalSorter(self.earlier), list[int](), dict[str, int]()
        sorter.prepare()
        while sorter.is_active():
            for page in sorter.get_ready():
                heappush(ready, place[page])
            page = pages[heappop(ready)]
            rank[page] = len(rank)
            sorter.done(page)
        return rank

    def needed_by(self, pages: set[str]) -> set[str]:
        """These pages, and all that they wait for."""
        found, pending = set(pages), list(pages)
        while pending:
            new = self.earlier[pending.pop()].keys() - found
            found |= new
            pending += new
        return found


def order_of(traces: dict[str, Trace]) -> Order:
    """`traces` are in the course's order."""
    earlier: dict[str, dict[str, Link]] = {page: {} for page in traces}
    touching: dict[str, dict[str, Trace]] = {
        name: {} for trace in traces.values() for name in trace.writes
    }
    for page, trace in traces.items():
        for name in touching.keys() if trace.surveys else touching.keys() & trace.touched:
            if name in trace.reads or name in trace.writes or trace.looks_at(name):
                touching[name][page] = trace
    links = [link for name in sorted(touching) for link in _links(name, touching[name])]
    cycle: list[Link] = []
    for link in sorted(links, key=lambda link: not link.binding):
        if link.first in earlier[link.then]:
            continue
        if (way_back := _path(link.then, link.first, earlier)) is None:
            earlier[link.then][link.first] = link
        elif link.binding and not cycle:
            cycle = [link, *way_back]
    return Order(earlier, cycle)


def _links(name: str, traces: dict[str, Trace]) -> Iterator[Link]:
    """The page that makes the file goes first. The others take turns with it."""
    writers = [page for page, trace in traces.items() if name in trace.writes]
    writer = next((page for page in writers if name not in traces[page].reads), writers[0])
    readers: list[str] = []
    for page in [page for page in traces if page != writer]:
        yield Link(writer, page, name, binding=name in traces[page].reads)
        if page in writers:
            yield from (Link(reader, page, name, binding=False) for reader in readers)
            writer, readers = page, []
        else:
            readers.append(page)


def _path(first: str, last: str, earlier: dict[str, dict[str, Link]]) -> list[Link] | None:
    """The links by which `last` already waits for `first`."""
    ways, pending = {last: list[Link]()}, [last]
    while pending and first not in ways:
        page = pending.pop()
        for link in earlier[page].values():
            if link.first not in ways:
                ways[link.first] = [link, *ways[page]]
                pending.append(link.first)
    return ways.get(first)
