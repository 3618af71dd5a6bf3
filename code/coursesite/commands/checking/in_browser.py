"""Opens each changed page in Chromium, and notes what it requests and which scripts fail."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urljoin

from coursesite.assembly.versions import page_version
from coursesite.cache import Record, digest
from coursesite.commands.checking.findings import Finding
from coursesite.context import Context
from coursesite.fingerprints import of_tool
from coursesite.tools.bundler import bundle
from coursesite.tools.processes import WORKERS, side_by_side
from coursesite.tools.server import serving

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page, Request


def check_in_browser(pages: list[str], files: dict[str, str], context: Context) -> list[Finding]:
    """A page that was clean, and has not changed since, is not opened again."""
    cache, tool = context.cache, (of_tool("commands/checking"), context.packages)
    keys = {page: digest("clean", tool, page_version(page, files, cache)) for page in pages}
    pending = [page for page in reversed(pages) if cache.load(keys[page]) is None]
    if not pending:
        return []
    from coursesite.tools.browser import chromium

    bundled = bundle(Path(__file__).with_name("probes.js"), cache=cache, classic=True)
    probes = cache.read(bundled.files[bundled.paths["probes.js"]]).decode()

    def work(_worker: int) -> list[Finding]:
        findings: list[Finding] = []
        with chromium() as browser:
            tab = _open_tab(browser, probes, site)
            while pending and not context.stop.is_set():
                with suppress(IndexError):  # Another worker took the last one.
                    page = pending.pop()
                    context.say(f"check   {page}")
                    findings += (found := _visit(tab, site, page))
                    if found:  # It may have crashed or hung the tab.
                        tab.context.close()
                        tab = _open_tab(browser, probes, site)
                    else:
                        cache.save(keys[page], Record(None))
        return findings

    with serving(lambda path: cache.read(files[path]) if path in files else None) as site:
        shares = side_by_side(work, range(min(WORKERS, len(pending))), context.stop)
    return sorted(finding for share in shares for finding in share)


def _open_tab(browser: "Browser", probes: str, site: str) -> "Page":
    from axe_playwright_python.base import AXE_SCRIPT

    profile = browser.new_context(reduced_motion="reduce")
    profile.add_init_script(AXE_SCRIPT)
    profile.add_init_script(probes)
    profile.route(_elsewhere(site), lambda route: route.abort())
    return profile.new_page()


def _elsewhere(site: str) -> re.Pattern[str]:
    return re.compile(f"^(?!{re.escape(urljoin(site, '/'))})https?:")


def _is_embedded(request: "Request", tab: "Page") -> bool:
    """A video, a frame, or a picture in a frame, such as a map's tiles."""
    if request.resource_type not in ("document", "image") or request.service_worker:
        return request.resource_type in ("media", "texttrack")
    return request.frame != tab.main_frame


def _visit(tab: "Page", site: str, page: str) -> list[Finding]:
    from playwright.sync_api import Error

    from coursesite.commands.checking.visit import LAPTOP, Visit

    found: list[Finding] = []

    def requested(request: "Request") -> None:
        if _elsewhere(site).match(request.url) and not _is_embedded(request, tab):
            found.append(Finding(page, f"It loads {request.url} from another host.", request.url))

    def failed(error: Error) -> None:
        found.append(Finding(page, f"A script failed: {error}"))

    tab.context.on("request", requested)
    tab.on("pageerror", failed)
    try:
        tab.set_viewport_size(LAPTOP)
        tab.goto(site + quote(page))
        found += Visit(tab, page).findings()
    except Error as error:
        found.append(Finding(page, f"The browser could not check it: {error.message}"))
    tab.context.remove_listener("request", requested)
    tab.remove_listener("pageerror", failed)
    return found
