"""Fixtures that the whole suite shares."""

import json
import os
from contextlib import ExitStack

import pytest
from filelock import FileLock

import browser_packages
from coursesite.cache import Cache
from coursesite.context import Context
from coursesite.fingerprints import of_packages
from coursesite.tools.browser import chromium
from coursesite.tools.server import folder_reader, serving
from support import ROOT, course

os.environ["COURSE_PYODIDE_PACKAGES"] = str(browser_packages.FOLDER)


@pytest.fixture(scope="session")
def scientific_stack():
    """Lets labs and widgets have pandas, matplotlib, SciPy and scikit-learn."""
    return browser_packages.filled()


@pytest.fixture(scope="session")
def reference():
    """`reference("whatif")` is tests/reference/whatif.json."""
    return lambda name: json.loads((ROOT / "tests/reference" / f"{name}.json").read_bytes())


@pytest.fixture(scope="session")
def site():
    """The folder of this repository's own built site."""
    (ROOT / ".course").mkdir(exist_ok=True)
    with FileLock(ROOT / ".course/tests.lock"):
        result = course(ROOT, "build")
    assert result.returncode == 0, result.stdout
    return ROOT / "_site"


@pytest.fixture(scope="session")
def site_url(site):
    with serving(folder_reader(site)) as url:
        yield url


@pytest.fixture
def serve():
    """`serve(folder)` gives the folder's address, under a sub-path."""
    with ExitStack() as stack:
        yield lambda folder, **options: stack.enter_context(
            serving(folder_reader(folder), **options)
        )


@pytest.fixture(scope="module")
def browser():
    """Chromium with other hosts blocked. Without one the test fails; it never skips."""
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    """A tab in a fresh profile. `page.errors` gathers console errors and uncaught exceptions."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as profile:
        tab = profile.new_page()
        tab.errors = []
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        tab.on("console", lambda entry: entry.type == "error" and tab.errors.append(entry.text))
        tab.set_default_timeout(60_000)
        yield tab


@pytest.fixture
def context(tmp_path):
    """A build's context for a course in `tmp_path`."""
    return Context(tmp_path, Cache(tmp_path / ".course/cache"), of_packages())
