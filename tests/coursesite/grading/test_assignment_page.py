"""What students get of an assignment."""

import base64
import csv
import gzip
import io
import json
import re
import subprocess
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

import support
from coursesite.errors import CourseError
from coursesite.fingerprints import PACKAGE
from coursesite.grading.numbers import to_number
from coursesite.tools.deno import quarto_tool
from labs.student import Cell, download_work, run_notebook

pytestmark = pytest.mark.slow


def published(root):
    """The site's files, but for Python itself, with archives opened."""
    files = support.files_of(root / "_site")
    for path, content in list(files.items()):
        if path.startswith("programs/") and path.endswith(".pack"):
            files[path] = gzip.decompress(content)
        if path.endswith(".ipynb"):
            packed = base64.b64decode(re.search(rb'_files = \\"(.*?)\\"', content)[1])
            archive = zipfile.ZipFile(io.BytesIO(packed))
            files |= {f"{path}/{name}": archive.read(name) for name in archive.namelist()}
    return {p: c for p, c in files.items() if not p.startswith(("runtime/", "site_libs/"))}


def test_no_file_depends_on_the_answers_until_they_are_released(root, tmp_path):
    source = (root / "labs/hw.qmd").read_text("utf-8")
    files = {"data/sizes.txt": (root / "data/sizes.txt").read_bytes(), "labs/hw.qmd": source}
    other = support.make_course(tmp_path, files)
    changes = {
        "sizes.sum()": "sizes.sum() + 1",
        "size / total": "size / total / 3",
        "ZQSECRET": "other words",
        "[x] The mean\n- [ ]": "[ ] The mean\n- [x]",
    }
    for old, new in changes.items():
        source = source.replace(old, new)
    support.built(support.write(other, {"labs/hw.qmd": source}))
    ours, theirs = (
        {p: c for p, c in published(each).items() if "hw" in p or "programs" in p}
        for each in (root, other)
    )
    assert [path for path in ours if ours[path] != theirs.get(path)] == []
    assert not [path for path, content in published(root).items() if b"ZQSECRET" in content]

    telling = source.replace("len(sizes)` sizes", "len(sizes)`").replace("Why?", "`{python} n`?")
    with pytest.raises(CourseError, match=r"hw\.qmd:\d+: `n` depends on a solution"):
        support.prepared(support.write(other, {"labs/hw.qmd": telling}))
    meeting = "{date: 2020-01-06, title: A, pages: [labs/hw.qmd], solutions: 2020-01-07}"
    schedule = f"timezone: UTC\nmeetings: [{meeting}]"
    support.built(support.write(other, {"labs/hw.qmd": source, "schedule.yml": schedule}))
    assert b"They come to 86422" in published(other)["labs/hw.html"]


def test_she_runs_hears_only_of_form_and_hands_in_one_file(root, page, serve, tmp_path):
    page.goto(serve(root / "_site") + "labs/hw.html")
    total, share = Cell(page, "total"), Cell(page, "share")
    assert "It should be one number" in total.check("total = sizes")
    assert total.check("total = 7") == total.check("total = sizes.sum()")
    assert share.run("def share(size):\n return size / total\ntotal").strip() == "86421.0"
    for name in ("The mean", "The median"):
        page.get_by_role("checkbox", name=name).check()
    page.get_by_role("textbox", name="Your number").fill("43,210.5")
    page.get_by_role("textbox", name="Your answer").fill("It is so.\n\nÉ <b>")
    expect(page.locator("#lab-count")).to_have_text("4 of 6 done")
    expect(total.box).to_contain_text("2 points")
    assert page.errors == []

    (tmp_path / "in").mkdir()
    verdicts = run_notebook(book := download_work(page), tmp_path / "empty")
    assert ["right form" in verdict for verdict in verdicts] == [True, True, False]
    nbformat.write(book, tmp_path / "in/ana.ipynb")
    result = support.course(
        root, "grade", "labs/hw.qmd", tmp_path / "in", "--out", tmp_path / "out"
    )
    assert "has yet to mark: 1." in result.stdout
    [_, row] = csv.reader((tmp_path / "out/grades.csv").read_text("utf-8").splitlines())
    assert row == ["ana", "2", "1", "0", "1", "1", "", "5"]
    assert "É &lt;b&gt;" in (tmp_path / "out/class.html").read_text("utf-8")


def test_the_page_and_the_marker_read_numbers_alike():
    numbers = {"0,5": 0.5, "−.5": -0.5, "1,250": 1250, "0,250": 0.25, "1 000": 1000, "5E-1": 0.5}
    numbers |= {"1/4": 0.25, "12.5 %": 0.125, "1,250%": 12.5}
    numbers |= dict.fromkeys(["", "1/0", "1/2/3", "0x10", "inf", "1_0", "1e999", "٣", "1,2,3"])
    module = (PACKAGE / "labs/web/numbers.js").as_uri()
    script = f"""import {{ toNumber }} from {json.dumps(module)};
        console.log(JSON.stringify({json.dumps(list(numbers))}.map(toNumber)));"""
    in_page = json.loads(subprocess.check_output([quarto_tool("deno"), "eval", script]))
    assert in_page == list(map(to_number, numbers)) == list(numbers.values())
