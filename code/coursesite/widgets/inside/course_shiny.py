"""Serves a Shiny app to a frame: in the browser's worker, and at build time for the picture.

Shiny's own messages go out through `emit` as {session, texts}, and errors as {session, failure}.
"""

import asyncio
import base64
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import course_shiny_ui
from course_calls import describe, patch
from course_runtime import emit
from shiny import App
from shiny._connection import MockConnection
from shiny.types import SafeException

_PROGRESS_MARKS = ('{"recalculating"', '{"busy"', '{"progress": {"type": "binding"')
_apps: dict[str, App] = {}
_connections: dict[str, "Connection"] = {}


class Connection(MockConnection):
    """Tells when the session has dealt with a message, so that the frame can hold back the next."""

    def __init__(self, name: str, app: App, folder: str) -> None:
        super().__init__()
        self.name, self.folder = name, folder
        self.idle = asyncio.Event()
        self.unsent: list[str] = []
        self.announced = False
        self.session = session = app._create_session(self)
        queues = session._outbound_message_queues
        self._before(queues, "set_error", lambda output, *_, **__: self._report(output))
        self._before(session, "_unhandled_error", lambda error: self._report(None, error))
        self._before(session, "_print_error_message", lambda _: self._report(None))
        self.task = asyncio.ensure_future(session._run())
        self.task.add_done_callback(lambda _: self.idle.set())

    async def send(self, message: str) -> None:
        """Most messages only mark progress. Once the frame knows of the work, they can wait."""
        self.unsent.append(message)
        starts_work = message.startswith('{"recalculating"') and not self.announced
        if starts_work or not message.startswith(_PROGRESS_MARKS):
            self._send_unsent()
            self.announced = starts_work
        elif len(self.unsent) == 1 and self.idle.is_set():
            asyncio.get_running_loop().call_soon(self._send_unsent)

    def _send_unsent(self) -> None:
        if self.unsent:
            emit({"session": self.name, "texts": self.unsent})
            self.unsent = []

    async def receive(self) -> str:
        self._send_unsent()
        if self._queue.empty():
            self.idle.set()
        return await super().receive()

    async def close(self, code: int, reason: str | None) -> None:
        self.cause_disconnect()

    def _report(self, output: str | None, error: BaseException | None = None) -> None:
        """Without an output, the error has ended the session."""
        error = error or sys.exception()
        if error and not (output and isinstance(error, SafeException)):
            emit({"session": self.name, "output": output, "failure": describe(error, self.folder)})

    @staticmethod
    def _before(owner: object, method: str, first: Callable[..., None]) -> None:
        def both(*arguments: Any, **options: Any) -> Any:
            first(*arguments, **options)
            return original(*arguments, **options)

        original = patch(owner, method, both)


def load(front: str) -> None:
    """Runs app.py in the current folder. `front` is the address of Shiny's scripts."""
    course_shiny_ui.front = front
    _apps[str(Path.cwd())] = _load(Path.cwd() / "app.py")


def connect(session: str) -> None:
    folder = str(Path.cwd())
    _connections[session] = Connection(session, _apps[folder], folder)


async def deliver(message: dict[str, str]) -> None:
    """Returns when every output has been redrawn."""
    connection = _connections[message["session"]]
    if not connection.task.done():
        connection.idle.clear()
        connection.cause_receive(message["text"])
        await connection.idle.wait()


def disconnect(session: str) -> None:
    if connection := _connections.pop(session, None):
        connection.cause_disconnect()


async def request(wanted: dict[str, Any]) -> dict[str, Any]:
    """Answers an HTTP request, for the page itself, an upload or a download. Bodies are base64."""
    path, _, query = wanted["url"].partition("?")
    scope = {"type": "http", "asgi": {"spec_version": "2.4"}, "headers": [], "scheme": "http"}
    scope |= {"method": wanted["method"], "path": f"/{path}", "query_string": query.encode()}
    events: list[Any] = []

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": base64.b64decode(wanted.get("body", ""))}

    async def send(event: Any) -> None:
        events.append(event)

    await _apps[str(Path.cwd())](scope, receive, send)
    return {
        "status": events[0]["status"],
        "headers": {name.decode().lower(): value.decode() for name, value in events[0]["headers"]},
        "body": base64.b64encode(b"".join(event.get("body", b"") for event in events)).decode(),
    }


def assets(_: None) -> dict[str, Any]:
    """For the build: what the app has asked a page to load so far, and the files that it serves."""
    return course_shiny_ui.assets(_apps[str(Path.cwd())])


def _load(file: Path) -> App:
    if b"express" in file.read_bytes():
        from shiny.express import is_express_app, wrap_express_app

        if is_express_app(str(file), None):
            return wrap_express_app(file)
    # As on Shinylive, app.py is in a package, so that relative imports work.
    package = ModuleType(f"course_app_{file.parent.name}")
    package.__path__ = [str(file.parent)]
    sys.modules[package.__name__] = package
    app = getattr(importlib.import_module(f"{package.__name__}.app"), "app", None)
    if not isinstance(app, App):
        raise TypeError("app.py must define `app = App(...)`, or import from shiny.express.")
    return app
