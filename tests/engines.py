"""Drives Firefox and WebKitGTK, as Debian ships them. Playwright drives only its own builds."""

import base64
import json
import os
import shutil
import socket
import time
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

from coursesite.tools.browser import install_from_debian
from coursesite.tools.processes import started

SECONDS = 120
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Escape": "\ue00c",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_SHOWN = "document.body.innerText.slice(0, 2000)"
_CAPABILITIES = {"timeouts": {"script": SECONDS * 1000}}
# WebDriver's commands, by their names in Firefox's Marionette.
_ROUTES = {
    "Navigate": ("POST", "/url"),
    "ExecuteScript": ("POST", "/execute/sync"),
    "ElementClick": ("POST", "/element/{id}/click"),
    "PerformActions": ("POST", "/actions"),
    "SwitchToFrame": ("POST", "/frame"),
    "SetWindowRect": ("POST", "/window/rect"),
    "TakeScreenshot": ("GET", "/screenshot"),
}


class Tab:
    """The few things that tests do, named as in Playwright."""

    def __init__(self, send):
        self._send = send
        self.resize(1280, 900)

    def resize(self, width, height):
        """Of the window, with its toolbar. Neither browser goes below about 500 px."""
        self._send("SetWindowRect", width=width, height=height)

    def goto(self, url):
        self._send("Navigate", url=url)

    def evaluate(self, script, argument=None):
        """The value of an expression, or of a function called with `argument`; awaited."""
        body = f"const v = ({script}); return typeof v === 'function' ? v(arguments[0]) : v;"
        return self._send("ExecuteScript", script=body, args=[argument])

    def wait_for_function(self, script, argument=None):
        found = _wait(lambda: self.evaluate(script, argument))
        assert found, f"Waited for {script} ({argument}) in: {self.evaluate(_SHOWN)}"
        return found

    def wait_for_selector(self, selector):
        return self.wait_for_function("selector => document.querySelector(selector)", selector)

    def click(self, selector):
        element = self.wait_for_selector(selector)
        self.evaluate("e => e.scrollIntoView({ block: 'center', behavior: 'instant' })", element)
        self._send("ElementClick", id=element[_ELEMENT])

    def press(self, *keys):
        """Each is a character, or a name in KEYS."""
        strokes = [
            {"type": kind, "value": KEYS.get(key, key)}
            for key in keys
            for kind in ("keyDown", "keyUp")
        ]
        self._send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    @contextmanager
    def frame(self, selector):
        self._send("SwitchToFrame", id=self.wait_for_selector(selector))
        try:
            yield
        finally:
            self._send("SwitchToFrame", id=None)

    def screenshot(self):
        return base64.b64decode(self._send("TakeScreenshot", full=False))


@contextmanager
def firefox():
    _need({"firefox-esr": "firefox-esr"})
    with ExitStack() as stack:
        home, port = Path(stack.enter_context(TemporaryDirectory())), _free_port()
        proxy = stack.enter_context(_dead_end())
        settings = {"marionette.port": port, "network.proxy.type": 1}
        for scheme in ("http", "ssl"):
            settings[f"network.proxy.{scheme}"] = "127.0.0.1"
            settings[f"network.proxy.{scheme}_port"] = proxy
        settings["network.proxy.failover_direct"] = settings["network.proxy.allow_bypass"] = False
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
        (home / "user.js").write_text("".join(lines))
        command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", home]
        stack.enter_context(_quietly(command, HOME=str(home)))
        stream = stack.enter_context(stack.enter_context(_connect(port)).makefile("rwb"))

        def receive():
            length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
            return json.loads(stream.read(int(length)))

        def send(name, **values):
            if name == "SwitchToFrame" and values["id"]:
                values = {"element": values["id"][_ELEMENT]}
            message = json.dumps([0, 1, f"WebDriver:{name}", values]).encode()
            stream.write(b"%d:%s" % (len(message), message))
            stream.flush()
            _, _, error, result = receive()
            assert not error, f"{name}: {error['error']}: {error['message']}"
            return (result or {}).get("value")

        receive()  # Its greeting.
        send("NewSession", **_CAPABILITIES)
        yield Tab(send)


@contextmanager
def webkit():
    with ExitStack() as stack:
        try:
            tab = stack.enter_context(_webkit())
        except TimeoutError:  # Now and then its driver never finds the browser that it started.
            tab = stack.enter_context(_webkit())
        yield tab


@contextmanager
def _webkit():
    _need({"WebKitWebDriver": "webkit2gtk-driver", "Xvfb": "xvfb"})
    with ExitStack() as stack:
        home, port = stack.enter_context(TemporaryDirectory()), _free_port()
        proxy = f"http://127.0.0.1:{stack.enter_context(_dead_end())}"
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
        screen = stack.enter_context(started(command, stdout=PIPE, stderr=DEVNULL))
        stack.callback(screen.wait)
        stack.callback(screen.terminate)  # Killed, it would leave its socket behind.
        display = f":{int(screen.stdout.readline())}"
        command = ["WebKitWebDriver", f"--port={port}"]
        stack.enter_context(_quietly(command, HOME=home, DISPLAY=display, NO_AT_BRIDGE="1"))
        _connect(port).close()

        def request(method, path, values, seconds=2 * SECONDS):
            connection = HTTPConnection("127.0.0.1", port, timeout=seconds)
            connection.request(method, path, json.dumps(values) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
            connection.close()
            assert response.status == 200, f"{path}: {value}"
            return value

        def send(name, **values):
            method, route = _ROUTES[name]
            return request(method, f"/session/{session}{route.format_map(values)}", values)

        address = proxy.removeprefix("http://")
        blocked = {"httpProxy": address, "sslProxy": address, "noProxy": ["127.0.0.1"]}
        wanted = _CAPABILITIES | {"proxy": {"proxyType": "manual", **blocked}}
        opened = request("POST", "/session", {"capabilities": {"alwaysMatch": wanted}}, seconds=45)
        session = opened["sessionId"]
        yield Tab(send)


ENGINES = {"firefox": firefox, "webkit": webkit}


def _need(programs):
    """Program -> its Debian package."""
    with FileLock(Path(gettempdir()) / "coursesite-browsers.lock"):
        if not all(map(shutil.which, programs)):
            install_from_debian(*programs.values())
    assert all(map(shutil.which, programs)), f"Install {' and '.join(programs.values())}."


def _quietly(command, **variables):
    return started(command, env=os.environ | variables, stdout=DEVNULL, stderr=DEVNULL)


@contextmanager
def _dead_end():
    """A port of ours that refuses everything. As the proxy, it blocks all other hosts."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def _free_port():
    with _dead_end() as port:
        return port


def _connect(port):
    def attempt():
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), timeout=2 * SECONDS)

    connection = _wait(attempt)
    assert connection, "The browser did not start."
    return connection


def _wait(attempt):
    deadline = time.monotonic() + SECONDS
    while not (result := attempt()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return result
