"""Decides when to build, and builds: the open pages first, and then the whole site."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from threading import Event, Lock, Thread

from coursesite.build import (
    Request,
    begin,
    exclusive,
    leaving_nothing_hidden,
    notices,
    pages_for,
    render_site,
)
from coursesite.cache import Cache
from coursesite.context import Context
from coursesite.errors import CourseError, Problems, Stopped, explained
from coursesite.execution.inputs import WRITTEN_BY_HAND, is_outside, state_of
from coursesite.execution.pre_render import run_pre_render
from coursesite.execution.products import Products
from coursesite.preparation import prepare
from coursesite.preview.board import Board
from coursesite.preview.following import Follower
from coursesite.rendering.inputs import outside_files
from coursesite.visibility.audience import Edition


class Session:
    def __init__(self, request: Request, wake: Callable[[], None]) -> None:
        """`wake` has `follow` called soon."""
        self._request, self._wake = request, wake
        self._cache = Cache(request.root / ".course/cache")
        self.board = Board(self._cache, wake)
        self.outside_files: set[str] = set()
        """What the site is made from, beyond the course's folder."""
        self._follower = Follower(self.board)
        self._stop, self._is_idle = Event(), Event()
        self._showing = Lock()
        self._builder: Thread | None = None
        self._first: list[str] = []
        self._put_off: set[str] = set()
        self._unbuilt: set[str] = set()
        self._states: dict[str, str] = {}
        self._products: set[str] = set()
        self._notices: list[str] = []
        self._has_run_scripts = False

    def follow(self, changed: set[str]) -> bool:
        """True if it started a build."""
        edits = set(filter(self._is_edit, changed))
        # A page may have written any other file, and must not cancel its own run.
        self._put_off |= {name for name in changed if not self._is_by_hand(name)}
        if self._is_idle.is_set() and self._put_off:
            edits |= self._not_ours(self._put_off)
            self._put_off = set()
        has_new_reader = not set(self.board.open_pages) <= set(self._first)
        if edits or has_new_reader or self._builder is None:
            self._rebuild(edits)
            return True
        return False

    def close(self) -> None:
        stop, self._stop = self._stop, Event()
        stop.set()
        if self._builder:
            self._builder.join()
        self._follower.close()

    def _is_by_hand(self, name: str) -> bool:
        is_ours = name in self._products or name in self._follower.kernels.written()
        return name.lower().endswith(WRITTEN_BY_HAND) and not is_ours

    def _is_edit(self, name: str) -> bool:
        if not self._is_by_hand(name):
            return False
        before, self._states[name] = self._states.get(name), state_of(self._request.root, name)
        return before != self._states[name]

    def _not_ours(self, names: set[str]) -> set[str]:
        return names - set(Products(Context(self._request.root, self._cache, "")).names)

    def _rebuild(self, edits: set[str]) -> None:
        earlier, stop = self._builder, self._stop
        self._stop, self._is_idle = Event(), Event()
        stop.set()
        self._first = self.board.open_pages
        self._unbuilt |= edits
        request = replace(self._request, stop=self._stop)
        arguments = earlier, request, self._first, set(self._unbuilt), self._is_idle
        self._builder = Thread(target=self._attempt, args=arguments)
        self._builder.start()

    def _attempt(
        self,
        earlier: Thread | None,
        request: Request,
        first: list[str],
        edits: set[str],
        is_idle: Event,
    ) -> None:
        try:
            try:
                self.board.copy_again(edits, request.root)
                with self._showing:
                    self._follower.follow(edits, request.stop)
            finally:
                if earlier:
                    earlier.join()
            with exclusive(request):
                self._build(request, first, edits)
        except Stopped:
            pass
        except (CourseError, OSError) as error:
            self._report(explained(error), request)
        except Exception:
            self._report(f"This is a fault in coursesite.\n{traceback.format_exc()}", request)
        finally:
            is_idle.set()
            self._wake()

    def _report(self, error: str, request: Request) -> None:
        with suppress(Exception):  # The first error is the one to show.
            self._follower.finish_sketches()
        # A failure sets `stop` too, to end the work beside it.
        if request.stop is self._stop:
            self.board.show_error(error)
            request.say(error)

    def _build(self, request: Request, first: list[str], edits: set[str]) -> None:
        self._follower.finish_sketches()
        if not self._has_run_scripts:
            run_pre_render(request.root, request.say, request.stop)
            self._has_run_scripts = True
        edition, context = begin(request)
        context.check_stop()
        try:
            with leaving_nothing_hidden(edition, context):
                if first:
                    self._make(edition, context, only=first)
                    self._unbuilt -= edits
                self._make(edition, context, only=None)
                self._unbuilt -= edits
        finally:
            self._products = set(Products(context).names)
        for line in notices(edition):
            if line not in self._notices:
                request.say(line)
        self._notices = notices(edition)
        request.say("The preview is current")

    def _make(self, edition: Edition, context: Context, only: list[str] | None) -> None:
        pages, problems = pages_for(only, edition), Problems()
        prepared = prepare(edition, pages, context, problems, self._follower.kernels)
        self._follower.sketch_what_is_left(prepared, edition, context)
        files = render_site(prepared, edition, context, problems, only)
        with self._showing:
            context.check_stop()
            self.board.show(files, only)
            self._follower.built(files, prepared, edition, context)
        self.outside_files = set(filter(is_outside, prepared.runner.used)) | {
            path
            for page, settings in [
                ("", prepared.configuration),
                *((p.path, p.front) for p in pages),
            ]
            for path in outside_files(context.root, page, settings)
        }
