"""`course check`: what a reader would stumble on in the built site."""

from pathlib import Path

from coursesite.build import Request, build
from coursesite.commands.checking.content import check_content
from coursesite.commands.checking.files import check_limits, check_markup
from coursesite.commands.checking.findings import Finding
from coursesite.commands.checking.in_browser import check_in_browser
from coursesite.errors import Location, Problems
from coursesite.reading.source import with_includes
from coursesite.visibility.audience import Edition


def check(request: Request) -> int:
    """Builds and checks the site. Gives the number of pages checked, or raises all findings."""
    edition, context, files = build(request)
    outputs = [page.output(name) for page in edition.pages for name in page.formats]
    pages = [path for path in outputs if path.endswith(".html")]
    findings = [
        *check_limits(files, context.cache),
        *check_markup(pages, files, context.cache),
        *check_content(edition.pages, files, context.cache),
        *check_in_browser(pages, files, context),
    ]
    problems = Problems()
    for finding in findings:
        problems.add(finding.cause, _source_of(finding, edition))
    problems.stop_if_any()
    return len(pages)


def _source_of(finding: Finding, edition: Edition) -> Location:
    for page in edition.pages:
        if finding.path in page.outputs.values():
            lines = with_includes(edition.course.root, page.path, page.lines)
            clues = (finding.clue, finding.clue.replace(".html", ".qmd"), Path(finding.clue).name)
            places = (line.where for clue in clues if clue for line in lines if clue in line.text)
            return next(places, Location(page.path))
    return Location(finding.path)
