"""Has the resident Quarto render a page, or its skeleton, to show until the build is done."""

from coursesite.context import Context
from coursesite.errors import CourseError, Stopped
from coursesite.preview.board import Interim
from coursesite.preview.resident import ResidentQuarto
from coursesite.rendering import stage
from coursesite.rendering.stage import Job, Project, QuartoFailed


def sketched(
    job: Job, project: Project, quarto: ResidentQuarto, built: dict[str, str], context: Context
) -> Interim | None:
    """`built` has the site's files. None if it fails; the build that follows will say why."""
    try:
        [record] = stage.render([job], project, context, quarto.run)
    except (OSError, QuartoFailed, CourseError, Stopped):
        return None
    # A new figure gets an address of its own, as the built page may use this one for another.
    html, files = context.cache.read(record.files[job.output]).decode(), {}
    for path, blob in record.files.items():
        folder, found, name = path.partition("_files/")
        if found and blob != built.get(path):
            html = html.replace(f"{found}{name}", f"{found}{blob}/{name}")
            path = f"{folder}{found}{blob}/{name}"
        files[path] = blob
    return Interim(sketch=context.cache.put(html.encode()), files=files)
