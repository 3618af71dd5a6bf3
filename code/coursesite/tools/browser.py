"""Finds or installs Chromium, and opens it with every host but this machine blocked."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Playwright, sync_playwright

from coursesite.errors import CourseError
from coursesite.tools.processes import run_in_terminal

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
SHELL = "chromium-headless-shell"
"""Chromium without its window, which does the same work in four fifths of the time."""
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


def install_from_debian(*packages: str) -> None:
    """Does nothing without apt, or without the right to use it."""
    if shutil.which("apt-get") and os.geteuid() == 0:
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        run_in_terminal(["apt-get", "update", "-qq"], environment)
        # One by one, as some releases lack the headless shell.
        for package in packages:
            command = ["apt-get", "install", "-qq", "--no-install-recommends", package]
            run_in_terminal(command, environment)


def find_chromium(playwright: Playwright | None = None) -> str:
    if playwright is None:
        with sync_playwright() as playwright:
            return find_chromium(playwright)
    names = (os.environ.get("COURSE_BROWSER"), *NAMES, playwright.chromium.executable_path)

    def installed() -> str | None:
        return next((found for name in names if name and (found := shutil.which(name))), None)

    if not installed():
        print("Installing Chromium", file=sys.stderr)
        install_from_debian("chromium", "fonts-liberation", SHELL)
    if not installed():
        run_in_terminal([sys.executable, "-m", "playwright", "install", "chromium"])
    if found := installed():
        return found
    raise CourseError(
        "No browser was found and none could be installed. Install Chromium or Chrome, "
        "and put it on PATH or name its file in COURSE_BROWSER."
    )


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        shell = None if os.environ.get("COURSE_BROWSER") else shutil.which(SHELL)
        executable = shell or find_chromium(playwright)
        with playwright.chromium.launch(executable_path=executable, args=FLAGS) as opened:
            yield opened
