"""Whether a run found what the page would find now, at its turn in the order."""

from collections import defaultdict

from coursesite.context import Context
from coursesite.execution import inputs
from coursesite.execution.inputs import MISSING, PRESENT, WHOLE_COURSE
from coursesite.execution.order import Order
from coursesite.execution.products import UNKNOWN, Products
from coursesite.execution.task import Run
from coursesite.execution.trace import Trace


class Judge:
    """For one pass over the pages. It looks at each file once, until told of a run."""

    def __init__(
        self,
        order: Order,
        likely: dict[str, Trace],
        runs: dict[str, Run],
        products: Products,
        context: Context,
    ) -> None:
        self._rank, self._runs, self._products = order.rank, runs, products
        self._context = context
        self._updated_in_place: dict[str, bool] = {}
        for trace in map(likely.__getitem__, order.rank):
            for name in trace.writes:
                self._updated_in_place.setdefault(name, name in trace.reads)
        self.look_again()

    def look_again(self) -> None:
        self._states: dict[str, str] = {}
        self._members: dict[str, dict[str, str]] = {}
        self._writers: dict[str, list[str]] = defaultdict(list)
        for page in filter(self._runs.__contains__, self._rank):
            for name in self._runs[page].writes:
                self._writers[name].append(page)

    def expected(self, name: str, page: str | None) -> str:
        """The state of a file at a page's turn, or after the last."""
        if name not in self._products:
            if name not in self._states:
                self._states[name] = inputs.state_of(self._context.root, name)
            return self._states[name]
        if earlier := self._earlier_writers(name, page):
            return self._runs[earlier[-1]].writes[name]
        if page and self._updated_in_place.get(name):
            return self._products.original(name)
        return self._products.found(name)

    def reason_to_run(self, page: str, *, has_just_run: bool) -> str:
        """Empty when its results are current."""
        if page not in self._runs:
            return "its code is new or changed"
        trace = self._runs[page].trace
        for name, state in (trace.glances | trace.reads).items():
            if self._counts(name, page) and self.expected(name, page) not in (state, UNKNOWN):
                return f"{name} changed"
        for name, state in trace.writes.items():
            left = [state, *(self._runs[other].writes[name] for other in self._writers[name])]
            if name not in self._products and self.expected(name, page) not in left:
                return f"{name}, which it writes, changed"
        for scope, members in trace.surveys.items():
            if name := self._changed_member(scope, members, page, has_just_run):
                if scope == WHOLE_COURSE:
                    return f"{name} changed, and it runs compiled code that may read it"
                return f"the files in {scope}/ changed"
        for name, state in trace.variables.items():
            if inputs.state_of_variable(name) != state:
                return f"the variable {name} changed"
        for condition, state in trace.conditions.items():
            if inputs.state_of_condition(condition, self._context) != state:
                return condition.value
        return ""

    def _earlier_writers(self, name: str, page: str | None) -> list[str]:
        writers = self._writers[name]
        return [other for other in writers if not page or self._rank[other] < self._rank[page]]

    def _counts(self, name: str, page: str) -> bool:
        """A page's own work doesn't, nor that of a later page which it only looked at."""
        run, earlier = self._runs[page], self._earlier_writers(name, page)
        trace = run.trace
        if name in trace.writes:
            is_rewound = name in self._products and bool(name in run.writes or earlier)
            return name in trace.reads and is_rewound
        is_made_later = self._writers[name] and not earlier
        return name in trace.reads or not is_made_later

    def _changed_member(
        self, scope: str, seen: dict[str, str], page: str, has_just_run: bool
    ) -> str:
        if scope not in self._members:
            self._members[scope] = inputs.members_of(self._context.root, scope)
        now = dict(self._members[scope])
        for name in self._products.names:
            if inputs.is_within(name, scope) and (state := self.expected(name, page)) != UNKNOWN:
                now[name] = state if scope == WHOLE_COURSE or state == MISSING else PRESENT
        makers = {
            folder: other
            for other in reversed(self._rank)
            if other in self._runs
            for folder in self._runs[other].trace.folders
        }
        for name in sorted(now.keys() | seen.keys()):
            if now.get(name, MISSING) == seen.get(name, MISSING) or not self._counts(name, page):
                continue
            if name in makers and self._rank[makers[name]] >= self._rank[page]:
                continue
            # A log that grows as we build must not keep the page running.
            if self._writers[name] or name in makers or not has_just_run:
                return name
        return ""
