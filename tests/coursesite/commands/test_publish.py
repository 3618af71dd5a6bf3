import pytest

from support import built, course, files_of, git, make_course, write

pytestmark = pytest.mark.slow
SCHEDULE = """\
timezone: UTC
meetings:
  - {date: 2090-01-01, title: A, pages: later.qmd, release: 2090-01-01}
"""
WIDGET = """
```{shinylive-python}
#| standalone: true
from shiny.express import input, render, ui
ui.input_numeric("n", "Number", 2)
@render.text
def square():
    return f"Square {input.n() ** 2}"
```
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("publish")
    files = {
        "index.qmd": WIDGET,
        "later.qmd": "HUSH",
        "now.qmd": "Regretted",
        "schedule.yml": SCHEDULE,
    }
    root = make_course(folder / "private", files)
    earlier = write(folder / "earlier", {"CNAME": "course.example.org", "index.html": "old"})
    git(folder, "init", "--bare", "public.git")
    for repository, branch in ((root, "main"), (earlier, "gh-pages")):
        git(repository, "init", "-b", branch)
        git(repository, "add", "-A")
        git(repository, "commit", "-m", "Start")
    git(earlier, "push", "../public.git", "gh-pages")
    return root


def publish(root, *arguments):
    return course(root, "publish", "--repo", "../public.git", *arguments)


def test_a_dry_run_changes_nothing(root):
    before = files_of(root.parent / "public.git")
    result = publish(root, "--dry-run")
    assert result.returncode == 0, result.stdout
    assert "A\tnow.html" in result.stdout
    assert files_of(root.parent / "public.git") == before


def test_the_student_site_of_today_is_published(root, tmp_path, page, serve):
    built(root, "--as-of", "2090-01-02")
    before = {name: data for name, data in files_of(root).items() if not name.startswith(".course")}
    result = publish(root)
    assert result.returncode == 0, result.stdout
    assert {n: d for n, d in files_of(root).items() if not n.startswith(".course")} == before
    assert "already current" in publish(root).stdout

    git(tmp_path, "clone", "-b", "gh-pages", str(root.parent / "public.git"), "clone")
    site = files_of(tmp_path / "clone")
    assert site["CNAME"] == b"course.example.org"
    assert ".nojekyll" in site
    assert not [name for name, data in site.items() if b"HUSH" in data and name[0] != "."]
    page.goto(serve(tmp_path / "clone"))
    page.wait_for_selector("[data-widget-state=live]")
    frame = page.frame_locator("[data-widget-state] iframe")
    frame.get_by_label("Number").fill("7")
    frame.get_by_text("Square 49").wait_for()
    assert page.errors == []


def test_a_page_that_is_hidden_again_leaves_the_history(root):
    write(root, {"now.qmd": "---\ndraft: true\n---\nRegretted"})
    assert publish(root).returncode == 0
    public = root.parent / "public.git"
    assert "now.html" not in git(public, "log", "--name-only", "gh-pages")
    assert git(public, "log", "--format=%s", "gh-pages").split("\n")[1] == "Start"


def test_a_branch_of_sources_is_never_replaced(root):
    result = course(root, "publish", "--repo", ".", "--branch", "main")
    assert result.returncode == 1
    assert "holds sources" in result.stdout


@pytest.mark.parametrize("option", ["--staff", "--as-of=2090-01-02"])
def test_there_is_no_way_to_publish_hidden_pages(root, option):
    assert publish(root, option).returncode == 2
