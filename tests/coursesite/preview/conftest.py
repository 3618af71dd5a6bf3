import re
import signal
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from coursesite.tools.processes import started


class Preview:
    def __init__(self, root, process, log):
        self.root, self.process, self._log = root, process, log
        self.url = self.wait_for(r"http://127\.0\.0\.1:\d+/")[0]

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def wait_for(self, pattern, start=0, seconds=240):
        deadline = time.monotonic() + seconds
        while not (found := re.search(pattern, self.log[start:])):
            assert self.process.poll() is None, self.log
            if time.monotonic() > deadline:
                raise TimeoutError(self.log)
            time.sleep(0.05)
        return found

    def save(self, name, text):
        """Gives the place in the log from which to wait."""
        start = len(self.log)
        (self.root / name).write_text(text, encoding="utf-8")
        return start

    def settle(self, start=0):
        self.wait_for("The preview is current", start)

    def stop(self):
        """Gives the processes that outlive it."""
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)
        alive = psutil.wait_procs(children, timeout=10)[1]
        return [child.cmdline() for child in alive if child.status() != psutil.STATUS_ZOMBIE]


@pytest.fixture
def preview(tmp_path_factory):
    """`preview(root)` runs the real command."""

    def start(root, *arguments):
        log = tmp_path_factory.mktemp("preview") / "log"
        output = stack.enter_context(log.open("wb"))
        command = [sys.executable, "-m", "coursesite", "preview", "--port", "0", *arguments]
        process = stack.enter_context(started(command, cwd=root, stdout=output, stderr=output))
        return Preview(root, process, log)

    with ExitStack() as stack:
        yield start
