"""What one run of a page read and wrote, summed up from its journal."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from time import time_ns

from coursesite.cache import digest_bytes
from coursesite.context import Context
from coursesite.execution import inputs
from coursesite.execution.inputs import Condition
from coursesite.execution.journal import Action, Entry, time_stamp

_EMPTY = digest_bytes(b"")


@dataclass(frozen=True)
class Trace:
    reads: dict[str, str] = field(default_factory=dict)
    """File -> its state before the page touched it."""
    glances: dict[str, str] = field(default_factory=dict)
    writes: dict[str, str] = field(default_factory=dict)
    """File -> the state in which the page left it. One that is also read is updated in place."""
    folders: set[str] = field(default_factory=set)
    """Those that it made."""
    surveys: dict[str, dict[str, str]] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    conditions: dict[Condition, str] = field(default_factory=dict)
    seconds: list[float] = field(default_factory=list)
    """What each step took."""

    @property
    def touched(self) -> set[str]:
        return {*self.reads, *self.glances, *self.writes}

    def looks_at(self, name: str) -> bool:
        return name in self.glances or any(inputs.is_within(name, s) for s in self.surveys)


def summed_up(entries: list[Entry], context: Context) -> tuple[Trace, dict[str, Entry]]:
    """Also gives, for each file that the page changed, the entry from before that."""
    trace, first_change = Trace(), dict[str, Entry]()
    for entry in [*entries, *_implied(entries)]:
        name = entry.name
        replaced = name in first_change and first_change[name].action is Action.REPLACE
        if entry.action in (Action.READ, Action.UPDATE) and not replaced:
            trace.reads.setdefault(name, entry.state)
        if entry.action in (Action.REPLACE, Action.UPDATE):
            first_change.setdefault(name, entry)
        elif entry.action is Action.GLANCE:
            is_own_log = name.endswith(inputs.DATABASE_LOG)  # Merely opening it may change it.
            state = inputs.state_of(context.root, name) if is_own_log else entry.state
            trace.glances.setdefault(name, state)
        elif entry.action is Action.MAKE_FOLDER:
            trace.folders.add(name)
        elif entry.action is Action.SURVEY:
            trace.surveys.setdefault(name, entry.members)
        elif entry.action is Action.VARIABLE:
            trace.variables[name] = inputs.state_of_variable(name)
        elif entry.action is Action.CONDITION:
            trace.conditions[Condition(name)] = inputs.state_of_condition(Condition(name), context)

    changed = {}
    for name, before in first_change.items():
        after = inputs.state_of(context.root, name)
        is_stamped = time_stamp(context.root / name) != before.modified
        if inputs.FOLDER in (before.state, after):
            trace.folders.add(name)
        elif before.action is Action.REPLACE or after != before.state or is_stamped:
            changed[name] = before
            # Merely opening a database makes an empty file.
            if not (name in trace.reads and before.state == inputs.MISSING and after == _EMPTY):
                trace.writes[name] = after
    for name, after in _changed_unseen(trace, context).items():
        changed[name], trace.writes[name] = Entry(Action.REPLACE, name, time=time_ns()), after
    for name in [*trace.writes, *trace.folders, *trace.reads]:
        trace.glances.pop(name, None)
    for name in trace.folders:
        trace.reads.pop(name, None)
    return trace, changed


def _implied(entries: list[Entry]) -> Iterator[Entry]:
    yield Entry(Action.CONDITION, Condition.PACKAGES)
    runs_unseen = any(e.action is Action.SURVEY and e.name == inputs.WHOLE_COURSE for e in entries)
    if runs_unseen and any(e.action in (Action.POINT_OUTSIDE, Action.VARIABLE) for e in entries):
        yield Entry(Action.CONDITION, Condition.OUTSIDE)


def _changed_unseen(trace: Trace, context: Context) -> dict[str, str]:
    """What changed while a program or a compiled library ran is taken for its work."""
    if (before := trace.surveys.get(inputs.WHOLE_COURSE)) is None:
        return {}
    after = inputs.members_of(context.root, inputs.WHOLE_COURSE)
    names = (before.keys() | after.keys()) - trace.reads.keys() - trace.writes.keys()
    return {
        name: after.get(name, inputs.MISSING)
        for name in names
        if before.get(name) != after.get(name) and not name.endswith(inputs.WRITTEN_BY_HAND)
    }
