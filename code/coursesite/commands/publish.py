"""Pushes the student site to a Pages branch, through a repository of its own."""

import os
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from coursesite.build import Request, begin, current_site, exclusive
from coursesite.commands.outgoing import is_needed_later, succeeding
from coursesite.errors import CourseError
from coursesite.reading.old_dates import about_old_solutions
from coursesite.tools.processes import run

SUBJECT = "Publish the course site"
_OF_A_NEW_REPOSITORY = re.compile(r"CNAME|\.nojekyll|\.git\w+|(README|LICEN[CS]E)(\.\w+)?", re.I)
_NAMES_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def publish(
    request: Request, repository: str | None, branch: str, dry_run: bool, old_dates: bool
) -> None:
    # Built afresh, for students and as of now. Whatever _site/ holds is never used.
    request = replace(request, as_of=None, staff=False)
    with exclusive(request), TemporaryDirectory(ignore_cleanup_errors=True) as name:
        edition, _ = begin(request)
        if not old_dates and (cause := about_old_solutions(edition.course.schedule, edition.now)):
            raise CourseError(
                f"{cause}\nNothing was published. If they are right, add --old-dates."
            )
        remote = _address(request.root, repository or edition.course.settings.publish_to)
        folder, earlier = Path(name, "site"), Path(name, "earlier")
        folder.mkdir()
        _git(folder, "init", "--quiet", "--template=")
        ref = _git(
            folder,
            "check-ref-format",
            "--normalize",
            f"refs/heads/{branch}",
            fault=f"'{branch}' can't name a branch.",
        )
        tip = _fetch(folder, remote, ref)
        if tip:
            _copy_out(folder, tip, earlier)

        edition, context, files = current_site(request)
        files = succeeding(files, earlier, context.cache)
        context.cache.export(files, folder)
        _git(folder, "add", "--all", "--force")
        if tip and "CNAME" not in files and _git(folder, "ls-tree", tip, "CNAME"):
            _git(folder, "checkout", tip, "--", "CNAME")

        changes = _git(
            folder, "diff", "--cached", "--name-status", "--no-renames", *filter(None, [tip])
        )
        place = f"{branch} of {re.sub(r'//[^/@]*@', '//', remote)}"
        if not changes:
            request.say(f"{place} is already current")
        elif dry_run:
            request.say(f"{changes}\nDry run: these files would change on {place}")
        else:
            commit = _commit(folder, request.root, tip)
            _git(folder, "push", f"--force-with-lease={ref}:{tip}", "--", remote, f"{commit}:{ref}")
            request.say(f"Published {len(edition.pages)} pages to {place}")


def _address(root: Path, typed: str) -> str:
    name = typed or "origin"
    if address := _git(root, "remote", "get-url", "--push", "--", name, optional=True):
        name = address
    elif not typed:
        raise CourseError(
            "There is no git remote 'origin' to publish to. Name a repository with --repo, or "
            "with 'publish-to' under 'course' in _quarto.yml."
        )
    return str((root / name).resolve()) if os.path.isdir(root / name) else name  # noqa: PTH112


def _fetch(folder: Path, remote: str, ref: str) -> str:
    """The branch's last commit, or nothing for a new branch."""
    if not _git(folder, "ls-remote", "--", remote, ref):
        return ""
    _git(folder, "fetch", "--quiet", "--depth=2", "--", remote, ref)
    names = _git(folder, "ls-tree", "--name-only", "FETCH_HEAD").splitlines()
    is_site = "index.html" in names or all(map(_OF_A_NEW_REPOSITORY.fullmatch, names))
    if "_quarto.yml" in names or not is_site:
        raise CourseError(
            f"{ref} holds sources or other files, not a built site, and publishing would replace "
            "them. Choose another with --branch."
        )
    return _git(folder, "rev-parse", "FETCH_HEAD")


def _copy_out(folder: Path, tip: str, target: Path) -> None:
    """What the next site needs of the one on the branch. Links are left out."""
    listing = _git(folder, "ls-tree", "-r", "-z", tip).split("\0")
    entries = (entry.partition("\t")[2] for entry in listing if entry.startswith("100"))
    names = "\0".join(filter(is_needed_later, entries))
    _git(folder, "read-tree", tip)
    _git(folder, "checkout-index", f"--prefix={target.as_posix()}/", "-z", "--stdin", given=names)
    _git(folder, "read-tree", "--empty")


def _commit(folder: Path, root: Path, tip: str) -> str:
    """Takes the place of our last commit, so that history keeps no page that is hidden again."""
    parents = [tip] if tip else []
    if tip and _git(folder, "log", "-1", "--format=%s", tip) == SUBJECT:
        parents = _git(folder, "log", "-1", "--format=%P", tip).split()
    identity = []
    for key, default in {"user.name": "course publish", "user.email": "course@localhost"}.items():
        identity += ["-c", f"{key}={_git(root, 'config', key, optional=True) or default}"]
    lineage = [word for parent in parents for word in ("-p", parent)]
    return _git(
        folder, *identity, "commit-tree", _git(folder, "write-tree"), *lineage, "-m", SUBJECT
    )


def _git(
    folder: Path, *arguments: str, optional: bool = False, fault: str = "", given: str = ""
) -> str:
    result = run(
        ["git", "-c", "core.autocrlf=false", "-c", "core.quotepath=false", *arguments],
        folder=folder,
        environment={k: v for k, v in os.environ.items() if k not in _NAMES_A_REPOSITORY},
        given=given.encode(),
        may_prompt=True,
    )
    if result.code and not optional:
        raise CourseError(fault or f"Nothing was published. Git says:\n{result.log.strip()}")
    return result.output.decode(errors="replace").strip()
