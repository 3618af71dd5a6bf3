"""Each case changes one thing that a page used, keeping its size and time stamp."""

import os
import py_compile
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from support import make_course, prepared, write

pytestmark = pytest.mark.unit


def page(code):
    return f"```{{python}}\n{code}\n```\n"


def output_of(root, name="a.qmd"):
    documents, said = prepared(root)
    outputs = [output for cell in documents[name].cells for output in cell.get("outputs", [])]
    return "".join(outputs[-1]["text"]).strip(), said


def overwrite(path, text):
    stamps = path.exists() and path.stat()
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    if stamps:
        os.utime(path, ns=(stamps.st_atime_ns, stamps.st_mtime_ns))


CASES = {
    "indirect module": ("import outer\nprint(outer.n)", "code/pkg/inner.py", "n = {}"),
    "file": ("print(open('oth' + 'er/n').read())", "other/n", "{}"),
    "file outside": ("print(open('../n.txt').read())", "../n.txt", "{}"),
    "include": ("{{< include _code.py >}}", "_code.py", "print({})"),
    "listing": ("import glob\nprint(len(glob.glob('other/*')))", "other/{}", ""),
    "existence": ("import os\nprint(1 + os.path.exists('other/' + '2'))", "other/{}", ""),
    "new module": (
        "try:\n  import m2\n  print(2)\nexcept ImportError:\n  print(1)",
        "code/m{}.py",
        "",
    ),
    "worker": (
        "from concurrent.futures import ProcessPoolExecutor\n"
        "def read(name):\n  return open(name).read()\n"
        "with ProcessPoolExecutor(1) as pool:\n  print(*pool.map(read, ['../n']))",
        "../n",
        "{}",
    ),
    "pool": (
        "import multiprocessing\ndef read(name):\n  return open(name).read()\n"
        "with multiprocessing.Pool(1) as pool:\n  print(*pool.map(read, ['n']))",
        "n",
        "{}",
    ),
    "user's cache": (
        "import os\nprint(open(os.path.expanduser('~/.cache/' + 'n')).read())",
        "../.cache/n",
        "{}",
    ),
    "duckdb": (
        "import duckdb\nend = 'csv'\n"
        "print(duckdb.connect().sql(f\"select n from '../n.{end}'\").fetchall()[0][0])",
        "../n.csv",
        "n\n{}\n",
    ),
    "duckdb pattern": (
        "import duckdb\nprint(duckdb.sql(\"select count(*) from 'parts/*.csv'\").fetchall()[0][0])",
        "parts/{}.csv",
        "n\n0\n",
    ),
    "pyarrow": (
        "from pyarrow.csv import read_csv\nprint(read_csv('../n.' + 'csv')['n'][0])",
        "../n.csv",
        "n\n{}\n",
    ),
    "polars": (
        "import polars\nprint(polars.scan_csv('../n.' + 'csv').collect().item())",
        "../n.csv",
        "n\n{}\n",
    ),
    "unknown compiled library": (
        "import ctypes, watchfiles\n"
        "c, text = ctypes.CDLL(None), ctypes.create_string_buffer(1)\n"
        "c.read(c.open(b'n', 0), text, 1)\nprint(text.raw.decode())",
        "n",
        "{}",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_page_runs_again_when_what_it_used_changes(tmp_path, monkeypatch, case):
    monkeypatch.setenv("HOME", str(tmp_path))
    code, name, content = CASES[case]
    root = make_course(
        tmp_path / "c", {"a.qmd": page(code), "code/outer.py": "from pkg.inner import n"}
    )
    overwrite(root / name.format(1), content.format(1))
    if case == "indirect module":
        py_compile.compile(root / name)
    assert output_of(root)[0] == "1"
    assert output_of(root) == ("1", "")
    overwrite(root / name.format(2), content.format(2))
    result, said = output_of(root)
    assert result == "2"
    assert "changed" in said


def test_a_database_is_seen(tmp_path):
    code = "import sqlite3 as s\nprint(*next(s.connect('d' + 'b').execute('pragma user_version')))"
    make_course(tmp_path, {"a.qmd": page(code)})
    for version in "12":
        with closing(sqlite3.connect(tmp_path / "db")) as database:
            database.execute(f"pragma user_version = {version}")
        assert output_of(tmp_path)[0] == version


def test_an_hdf5_file_is_seen(tmp_path):
    import h5py

    code = "import h5py\nprint(h5py.File('../n.' + 'h5').attrs['n'])"
    root = make_course(tmp_path / "c", {"a.qmd": page(code)})
    for value in "12":
        with h5py.File(tmp_path / "n.h5", "w") as file:
            file.attrs["n"] = value
        assert output_of(root)[0] == value
    assert output_of(root)[1] == ""


@pytest.mark.parametrize(
    "code",
    [
        "import subprocess, sys\nsubprocess.run([sys.executable, '-V'])\nprint(1)",
        "!echo 1",
        "import multiprocessing as m\nwith m.get_context('spawn').Pool(1) as p:\n  print(1)",
    ],
)
def test_a_page_that_starts_a_program_runs_on_every_build(tmp_path, code):
    make_course(tmp_path, {"a.qmd": page(code)})
    assert output_of(tmp_path)[1].count("run ") == 1
    assert output_of(tmp_path) == (
        "1",
        "run     a.qmd: it starts a program, which may read anything",
    )


def test_compiled_code_that_may_read_outside_the_course_runs_on_every_build(tmp_path):
    root = make_course(tmp_path / "c", {"a.qmd": page("import watchfiles\nprint(f'../{1}')")})
    output_of(root)
    assert "may name files outside" in output_of(root)[1]


def test_variables_count_where_the_course_reads_them(tmp_path, monkeypatch):
    files = {"a.qmd": page("import m\nprint(m.n)"), "code/m.py": "import os\nn = os.getenv('N')"}
    make_course(tmp_path, files)
    assert output_of(tmp_path)[0] == "None"
    monkeypatch.setenv("OTHER", "1")
    monkeypatch.setenv("COLUMNS", "70")  # Read by IPython.
    assert output_of(tmp_path)[1] == ""
    monkeypatch.setenv("N", "a secret")
    assert output_of(tmp_path) == ("a secret", "run     a.qmd: the variable N changed")


def test_the_date_counts_where_the_course_reads_it(tmp_path, monkeypatch):
    files = {
        "a.qmd": page("import term\nprint(1)"),
        "code/term.py": "from datetime import date\nleft = date(2030, 1, 1) - date.today()",
        "b.qmd": page("import datetime") + "It is `{python} datetime.datetime.now().year`.",
        "c.qmd": page("import datetime\nprint(datetime.date(2027, 1, 1), datetime.time(9))"),
    }
    make_course(tmp_path, files)
    output_of(tmp_path)
    assert output_of(tmp_path)[1] == ""
    monkeypatch.setattr("coursesite.execution.inputs.date", SimpleNamespace(today=lambda: "later"))
    said = sorted(output_of(tmp_path)[1].splitlines())
    assert said == [f"run     {name}.qmd: it reads the date" for name in "ab"]


def test_existence_is_seen_where_it_does_not_go_through_stat(tmp_path):
    """As on Windows from Python 3.12."""
    code = (
        "import genericpath, os, posix\ngenericpath.os = posix\nname = 'n'\n"
        "print(os.path.exists(name))\ngenericpath.os = os"
    )
    make_course(tmp_path, {"a.qmd": page(code)})
    assert output_of(tmp_path)[0] == "False"
    write(tmp_path, {"n": ""})
    assert output_of(tmp_path)[0] == "True"


def test_only_changes_that_matter_run_code(tmp_path, monkeypatch):
    source = "Prose\n\n" + page("#| fig-cap: One\nimport used\nprint(1)")
    make_course(tmp_path, {"a.qmd": source, "code/used.py": "", "data/unread.csv": "1"})
    assert output_of(tmp_path)[1] == "run     a.qmd: its code is new or changed"

    (tmp_path / "code/used.py").touch()
    edited = source.replace("Prose", "New\n\nprose").replace("One", "Two")
    write(tmp_path, {"a.qmd": edited, "code/unused.py": "", "b.qmd": ""})
    assert output_of(tmp_path)[1] == ""

    overwrite(tmp_path / "data/unread.csv", "2")
    assert output_of(tmp_path)[1] == ""

    write(tmp_path, {".x/site-packages/new-1.0.dist-info/RECORD": "new.py,,"})
    monkeypatch.syspath_prepend(tmp_path / ".x/site-packages")
    assert output_of(tmp_path)[1] == "run     a.qmd: the installed packages changed"


def test_pages_share_no_state(tmp_path):
    code = "import json, numpy\nprint(hasattr(json, 'x'), numpy.random.rand())\njson.x = 1"
    names = [f"{letter}.qmd" for letter in "abcde"]
    make_course(tmp_path, dict.fromkeys(names, page(code)))
    results = {output_of(tmp_path, name)[0] for name in names}
    assert len(results) == len(names)
    assert all(result.startswith("False") for result in results)
