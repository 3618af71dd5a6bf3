"""`course preview`: serves the site from the cache, and keeps the open pages up with every edit.

An edit reaches a page in up to three steps, each replacing the one before:

1. `prose` sends changed paragraphs through Pandoc alone.
2. `sketch` has a resident Quarto render the page's frame and the sections that `skeleton` keeps.
3. `session` builds the page as `course build` does, and then the rest of the site.
"""

import os
import sys
import webbrowser
from contextlib import ExitStack, closing, suppress

from coursesite.build import Request
from coursesite.execution.kernel import preload
from coursesite.fingerprints import of_packages
from coursesite.preview.session import Session
from coursesite.preview.watching import Watcher
from coursesite.tools.server import serving


def preview(request: Request, port: int, open_browser: bool) -> None:
    packages = of_packages()
    preload(libraries=True)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        watcher = stack.enter_context(closing(Watcher(request.root, request.folder)))
        session = stack.enter_context(closing(Session(request, watcher.wake)))
        url = stack.enter_context(serving(session.board.read, "/", port))
        request.say(f"Preview at {url} (Ctrl+C stops it)")
        if open_browser:
            webbrowser.open(url)
        while True:
            changed = watcher.changes(session.outside_files)
            if session.follow(changed) and of_packages() != packages:
                # Kernels are forked from a process that holds the old ones.
                request.say("The installed packages changed: starting again")
                stack.close()
                os.execv(sys.executable, [*sys.orig_argv, "--no-browser"])
