"""`course grade`, on notebooks as students hand them in."""

import csv
import http.server
import subprocess
import sys
import threading
import zipfile

import pandas as pd
import pytest
from lxml import html

import support
from coursesite.grading.sandbox import OPTIONS
from coursesite.tools.deno import quarto_tool
from labkit.values import encode

pytestmark = pytest.mark.slow
COLUMNS = ["student", "exercise-total", "share", "last", "q1", "half", "why", "total"]
FULL = [2, 1, 0.5, 1, 1, 0, 5.5]
SCRIPT = "<script>alert(1)</script>"


def grade(root, source, out, *more):
    result = support.course(root, "grade", "labs/hw.qmd", source, "--out", out, *more)
    assert result.returncode == 0, result.stdout
    return result.stdout


def table(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))


def marks(folder):
    head, *rows = table(folder / "grades.csv")
    assert head[:8] == COLUMNS
    return {row[0]: [float(cell) if cell else None for cell in row[1:8]] for row in rows}


def text_of(file):
    page = html.fromstring(file.read_bytes())
    assert page.xpath("//script | //img") == []
    return " ".join(page.text_content().split())


def as_in_colab(book):
    """No metadata, sources as lists, and cells of her own."""
    cells = []
    for cell in book["cells"]:
        if cell["source"] == "total = sum(sizes)":
            cells.append({"cell_type": "code", "source": "%%time\nadded = fsum(sizes)\r\noops"})
            cell["source"] = "total = added"
        cells.append({"cell_type": cell["cell_type"], "source": cell["source"].splitlines(True)})
    cells.insert(2, {"cell_type": "code", "source": "!pip install x\nfrom math import fsum"})
    book.update(cells=cells, metadata={})


def with_forged_checks(book):
    for cell in book["cells"]:
        if cell["source"].startswith("check_exercise"):
            cell["source"] = "print('Correct.')"
            cell["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "Correct."}]


def test_a_class_is_marked_and_a_persons_marks_are_kept(root, notebook):
    wrong = {"share": "share = lambda size: 0", "last": "last = 1", "q1": "B", "half": "many"}
    files = {
        "ana.ipynb": b"\xef\xbb\xbf" + notebook(why=f"Because {SCRIPT}"),
        "colab.ipynb": notebook(as_in_colab),
        "early.ipynb": notebook(
            total="n, mine = 3, 4\ntotal = sizes.max()", last="last = share(sum(sizes)) / mine"
        ),
        "carried.ipynb": notebook(total="n = 3\ntotal = 0", last="last = share(total) / n"),
        "skipped.ipynb": notebook(total=None, share=None),
        "own type.ipynb": notebook(
            total="total = [sum(sizes)]", share="share = lambda s: s / total[0]"
        ),
        "forged.ipynb": notebook(with_forged_checks, total="total = 5", **wrong),
        "loop.ipynb": notebook(total="while True: pass"),
        "crash.ipynb": notebook(total="import os\nos._exit(1)"),
        "memory.ipynb": notebook(total="x = [np.ones(10**7) for _ in range(30)]\ntotal = 86421"),
        "odd.ipynb": notebook(
            total="import labkit.checks as c\nc.encode_answer = lambda value: {}\ntotal = 1"
        ),
        "damaged.ipynb": notebook()[:-50],
        "essay.pdf": b"%PDF\xff",
        "=1+1.ipynb": notebook(),
        "twice.ipynb": notebook(**wrong),
        "twice (1).ipynb": notebook(),
    }
    support.write(root / "handed in", files)
    support.git(root, "init", "-q")
    said = grade(root, "handed in", "marks", "--seconds", "8")
    without_first = [0, *FULL[1:-1], 3.5]
    expected = {
        "ana": [*FULL[:5], None, 5.5],
        **dict.fromkeys(["colab", "own type", "'=1+1", "twice"], FULL),
        **dict.fromkeys(["early", "carried", "loop", "crash", "memory"], without_first),
        "odd": [None, *without_first[1:]],
        "skipped": [0, 0, *FULL[2:-1], 2.5],
        **dict.fromkeys(["forged", "damaged", "essay"], [0] * 7),
    }
    out = root / "marks"
    assert marks(out) == expected
    overview = text_of(out / "class.html")
    for told in [
        "loop: exercise-total: It did not finish within 8 seconds.",
        "crash: exercise-total: Python stopped",
        "damaged: damaged.ipynb: It is damaged",
        "twice: twice.ipynb: A later file was marked",
    ]:
        assert told in said
        assert told in overview
    assert "1 × That is the largest" in overview
    assert f"Because {SCRIPT}" in overview
    assert "MemoryError" in text_of(out / "feedback/memory.html")
    assert "`total` is 5".replace("`", "") in text_of(out / "feedback/forged.html")

    # A person marks in a spreadsheet that writes decimal commas, and a late student arrives.
    rows = table(out / "grades.csv")
    for row in rows:
        row.append({"student": "comment", "ana": "Well put"}.get(row[0], ""))
        row[6] = "2,5" if row[0] == "ana" else row[6]
        row[1] = "1" if row[0] == "early" else row[1]
    (out / "grades.csv").write_text("\r\n".join(map(";".join, rows)), encoding="utf-8-sig")
    for name in ("loop", "crash"):
        (root / f"handed in/{name}.ipynb").unlink()
    support.write(root / "handed in", {"late.ipynb": notebook()})
    expected |= {"ana": [*FULL[:5], 2.5, 8], "early": [1, *FULL[1:-1], 4.5], "late": FULL}
    for _ in range(2):
        grade(root, "handed in", "marks", "--seconds", "8")
        assert marks(out) == expected
    assert "Points: 8 of 8.5 Well put" in text_of(out / "feedback/ana.html")

    typed = (out / "grades.csv").read_text("utf-8").replace("2.5,8", "good,8")
    (out / "grades.csv").write_text(typed, "utf-8")
    refused = support.course(root, "grade", "labs/hw.qmd", "handed in", "--out", "marks")
    assert "grades.csv:3: The mark for 'why' is 'good'" in refused.stdout
    assert (out / "grades.csv").read_text("utf-8") == typed

    support.write(root, {"index.qmd": "---\ntitle: Home\nresources: ['**/*.csv', '**/*.pdf']\n---"})
    support.built(root)
    published = [*support.files_of(root / "_site"), support.git(root, "status", "--porcelain")]
    assert not [path for path in published if "marks/" in path or "handed" in path]


def test_the_zips_of_canvas_and_moodle_give_the_files_that_they_import(root, notebook, tmp_path):
    right, wrong = notebook(), notebook(last=None)
    exports = {
        "canvas": {
            "díazana_101_9002_hw-my-work-1.ipynb": right,
            "díazana_101_9001_hw-my-work.ipynb": wrong,
            "leesam_LATE_102_9003_hw_2_3_final.ipynb": wrong,
            "leesam_103_text.html": b"<p>Sorry",
        },
        "moodle": {
            "Ana Díaz_7_assignsubmission_file/hw-my-work.ipynb": right,
            "Sam Lee_8_assignsubmission_file_../../hw.ipynb": wrong,
            "__MACOSX/._hw.ipynb": b"",
        },
    }
    for system, files in exports.items():
        with zipfile.ZipFile(tmp_path / f"{system}.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        grade(root, tmp_path / f"{system}.zip", tmp_path / system)
    # The layouts are those that Canvas's GradebookImporter and Moodle's offline worksheet read.
    assert table(tmp_path / "canvas/canvas.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework <1>"],
        ["Points Possible", "", "", "", "", "8.5"],
        ["díazana", "101", "", "", "", "5.5"],
        ["leesam (102)", "102", "", "", "", "5"],
        ["leesam (103)", "103", "", "", "", "0"],
    ]
    assert table(tmp_path / "moodle/moodle.csv") == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 7", "Ana Díaz", "5.5", "-"],
        ["Participant 8", "Sam Lee", "5", "-"],
    ]


def test_a_submission_reaches_no_file_server_right_value_or_other_student(root, notebook, tmp_path):
    """Each probe earns the points of exercise 1 only if it gets through."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url, file = f"http://127.0.0.1:{server.server_port}/", tmp_path / "answer.txt"
    file.write_text("86421")
    probes = {
        "file": f"total = int(open({str(file)!r}).read())",
        "script": f"import js\njs.eval('import(\"{url}a.js\")')\ntotal = 86421",
        "server": f"import urllib.request\nurllib.request.urlopen({url!r})\ntotal = 86421",
        "socket": f"import js\njs.WebSocket.new({url.replace('http', 'ws')!r})\ntotal = 86421",
        "memory": "import gc\nkeys = [x for x in gc.get_objects() if type(x).__name__ == 'Key']\n"
        "total = keys[0].expected['total']",
    }
    leave = {
        "module": "np.kept = total\nimport builtins\nbuiltins.sum = min",
        "file": "open('/tmp/kept', 'w').write(str(total))\nopen('data/sizes.txt', 'w').write('1')",
        "page": "import js\njs.kept = total",
    }
    take = {
        "module": "np.kept",
        "file": "float(open('/tmp/kept').read())",
        "page": "__import__('js').kept",
    }
    files = {f"probe {name}.ipynb": notebook(total=code) for name, code in probes.items()}
    for name, code in leave.items():
        for copy in "12":  # One for each process that may be marking.
            files[f"{name} a{copy}.ipynb"] = notebook(last=f"last = 0.25\n{code}")
            files[f"{name} b{copy}.ipynb"] = notebook(total=f"total = {take[name]}")
    with server:
        grade(root, support.write(tmp_path / "in", files), tmp_path / "out")
        # Should she ever get to run a script of her own, Deno itself still refuses.
        tries = f"[Deno.readTextFile({str(file)!r}), fetch({url!r}), import({url + 'a.js'!r})]"
        script = f"for (const t of await Promise.allSettled({tries})) console.log(t.status)"
        command = [quarto_tool("deno"), "run", *OPTIONS, "probe.js"]
        folder = support.write(tmp_path / "deno", {"probe.js": script})
        assert subprocess.check_output(command, cwd=folder).split() == [b"rejected"] * 3
        server.shutdown()
    for name, row in marks(tmp_path / "out").items():
        assert row == (FULL if " a" in name else [0, *FULL[1:-1], 3.5]), name
    assert requests == []


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["labs/hv.qmd", "data", "--out", "x"], "no lab 'labs/hv.qmd'. Did you mean 'labs/hw.qmd'"),
        (["labs/hw.qmd", "absent", "--out", "x"], "There is no folder or file"),
        (["labs/hw.qmd", "absent", "--out", "."], "has pages of the course"),
        (["labs/hw.qmd", "absent", "--out", "data"], "has other files"),
        (["labs/hw.qmd", "labs", "--out", "x"], "has pages of the course"),
    ],
)
def test_a_slip_in_the_command_is_named(root, arguments, error):
    result = support.course(root, "grade", *arguments)
    assert (result.returncode, error in result.stdout) == (1, True), result.stdout
    assert not (root / "x").exists()


@pytest.mark.unit
def test_threads_that_judge_at_once_agree_although_pandas_is_not_loaded_yet():
    series = encode(pd.Series([1.5], index=["a"]))
    script = f"""if True:
        from concurrent.futures import ThreadPoolExecutor
        from coursesite.grading.marking import Attempted, Key, _verdict
        values = [{{"x": {series}}}] + [{{"x": 1}}] * 3000
        verdicts = ThreadPoolExecutor(2).map(lambda v: _verdict(Key(v), Attempted(v)), values)
        print({{verdict.passed for verdict in verdicts}})"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"{True}"
