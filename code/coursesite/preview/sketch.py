"""Has the resident Quarto render a page, or its skeleton, to show until the build is done."""

from coursesite.context import Context
from coursesite.errors import CourseError, Stopped
from coursesite.preview.board import Interim
from coursesite.preview.resident import ResidentQuarto
from coursesite.rendering import stage
from coursesite.rendering.stage import Job, Project, QuartoFailed


def sketched(
    job: Job, project: Project, quarto: ResidentQuarto, context: Context
) -> Interim | None:
    """None if it fails. The build that follows will say why."""
    try:
        [record] = stage.render([job], project, context, quarto.run)
    except (OSError, QuartoFailed, CourseError, Stopped):
        return None
    # Its figures get addresses of their own, as the built page may use theirs for others.
    html, files = context.cache.read(record.files[job.output]).decode(), {}
    for path, blob in record.files.items():
        folder, found, name = path.partition("_files/")
        if found:
            html = html.replace(f"{found}{name}", f"{found}{blob}/{name}")
            path = f"{folder}{found}{blob}/{name}"
        files[path] = blob
    return Interim(sketch=context.cache.put(html.encode()), files=files)
