"""Installs the tool as an instructor would, away from this checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from support import ROOT, course, files_of, git, write


def run(*command, cwd):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    result = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    """Installs into one fresh environment, and gives its `course`."""
    folder = tmp_path_factory.mktemp("installed")
    uv = [sys.executable, "-m", "uv", "--system-certs"]
    run(*uv, "venv", "--python", sys.executable, "env", cwd=folder)

    def installed(*arguments, cwd):
        again = ["--reinstall-package", "coursesite"]
        run(*uv, "pip", "install", "--python", folder / "env", *again, *arguments, cwd=cwd)
        return shutil.which(
            "course", path=folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        )

    return installed


@pytest.mark.slow
def test_from_a_wheel_and_again_as_the_workflow_does(tmp_path, install):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    pins = write(tmp_path, {"pins.txt": (ROOT / "requirements.txt").read_bytes()}) / "pins.txt"
    command = install("--constraints", pins, *tmp_path.glob("*.whl"), cwd=tmp_path)
    run(command, "new", "my été course", cwd=tmp_path)
    root = tmp_path / "my été course"
    run(install("-r", "requirements.txt", cwd=root), "check", cwd=root)
    site = files_of(root / "_site")
    assert site.keys() > {"syllabus.html", "lectures/first-lecture.pdf", "labs/first-lab.ipynb"}
    assert "My été course".encode() in site["index.html"]
    assert b'aria-current="date"' in site["index.html"]


@pytest.mark.slow
def test_the_example_from_a_git_url(tmp_path, install, site):
    names = git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    tracked = {name: (ROOT / name).read_bytes() for name in names if (ROOT / name).is_file()}
    source = write(tmp_path / "source", tracked)
    for step in (["init"], ["add", "-A"], ["commit", "-m", "All"]):
        git(source, *step)
    command = install("-c", source / "requirements.txt", f"git+{source.as_uri()}", cwd=tmp_path)
    run(command, "new", "--example", "copy", cwd=tmp_path)
    copy = files_of(tmp_path / "copy")
    content = ("lectures/", "labs/", "data/", "code/lessons/", "schedule.yml")
    assert {n: d for n, d in copy.items() if n.startswith((*content, "code/"))} == {
        name: data for name, data in tracked.items() if name.startswith(content)
    }
    # All code runs again in the new environment. Only what comes out the same is not rendered.
    unfinished = shutil.ignore_patterns("*.partial")
    shutil.copytree(
        site.parent / ".course/cache", tmp_path / "copy/.course/cache", ignore=unfinished
    )
    settings = re.sub(rb"id: course-\w+", b"id: causal-inference", copy["_quarto.yml"])
    assert copy["_quarto.yml"] != settings
    assert settings == re.sub(rb"  sources: public.*\n", b"", tracked["_quarto.yml"])
    write(tmp_path / "copy", {"_quarto.yml": settings})
    run(command, "build", cwd=tmp_path / "copy")
    assert b"1.418" in (tmp_path / "copy/_site/lectures/iptw-and-regression.html").read_bytes()


@pytest.mark.unit
def test_the_wheel_for_the_workflow_holds_every_package(tmp_path):
    assert course(tmp_path, "new", ".").returncode == 0
    [wheel] = tmp_path.glob("tools/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {f"code/{name.split('/')[0]}" for name in archive.namelist()}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    assert held > set(project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"])
    assert (tmp_path / ".github/plan.py").is_file()


@pytest.mark.unit
def test_no_file_is_overwritten(tmp_path):
    write(tmp_path, {"notes.txt": "mine", "syllabus.qmd": "mine"})
    result = course(tmp_path, "new", ".")
    assert result.returncode == 1
    assert "syllabus.qmd: This file exists" in result.stdout
    assert files_of(tmp_path) == {"notes.txt": b"mine", "syllabus.qmd": b"mine"}
