"""Pages that write files, for themselves and for each other."""

import random
import re
import shutil

import pytest

from coursesite.build import Request, begin
from coursesite.errors import CourseError, Problems
from coursesite.execution.products import undone
from coursesite.preparation import prepare
from support import make_course, prepared, write

pytestmark = pytest.mark.unit

INSERTS = """\
import sqlite3
con = sqlite3.connect("class.db")
con.execute("create table if not exists pets (name)")
con.execute("insert into pets values ('Rex')")
con.commit()
"""
COUNTS = (
    "import sqlite3\nprint(*next(sqlite3.connect('class.db').execute('select count(*) from pets')))"
)


def page(code):
    return f"```{{python}}\n{code}\n```\n"


def build(root, **options):
    """What each page printed, and the pages that ran."""
    documents, said = prepared(root, **options)
    printed = {
        path.removesuffix(".qmd"): "".join(output["text"]).strip()
        for path, document in documents.items()
        for cell in document.cells
        for output in cell.get("outputs", [])
        if "text" in output
    }
    return printed, re.findall(r"run +(\S+)\.qmd", said)


def passes_on(source, target):
    return page(f"v = open({source}).read()\nopen({target}, 'w').write(v)\nprint(v)")


@pytest.mark.parametrize("name", ["'out/{}.txt'", "'out/' + '{}'"], ids=["named", "computed"])
def test_a_chain_runs_in_its_order_from_a_fresh_clone(tmp_path, name):
    chain = "dbca"
    first = "out/0.txt" if "txt" in name else "out/0"
    files = {f"{p}.qmd": passes_on(name.format(n), name.format(n + 1)) for n, p in enumerate(chain)}
    make_course(tmp_path, files | {first: "1"})
    printed, ran = build(tmp_path)
    assert printed == dict.fromkeys(chain, "1")
    assert "txt" not in name or ran == list(chain)
    write(tmp_path, {first: "2"})
    assert build(tmp_path) == (dict.fromkeys(chain, "2"), list(chain))
    assert build(tmp_path)[1] == []


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_a_database_that_a_module_holds_open_is_complete_and_put_back(tmp_path, mode):
    opens = "import sqlite3\ncon = sqlite3.connect('class.db')\n"
    opens += f"con.execute('pragma journal_mode={mode}')"
    adds = "from db import con\n" + INSERTS.split("\n", 2)[2]
    make_course(tmp_path, {"code/db.py": opens, "b.qmd": page(COUNTS)})
    for edit in ("", "# edited"):
        assert build(write(tmp_path, {"a.qmd": page(adds + edit)}))[0] == {"b": "1"}
        assert build(tmp_path)[1] == []


def test_a_page_starts_from_the_same_database_on_every_run(tmp_path):
    make_course(tmp_path, {"a.qmd": page(INSERTS + COUNTS)})
    assert build(tmp_path) == ({"a": "1"}, ["a"])
    assert build(tmp_path) == ({"a": "1"}, [])
    write(tmp_path, {"a.qmd": page(INSERTS + COUNTS + "\n1 / 0")})
    with pytest.raises(CourseError, match="ZeroDivisionError"):
        build(tmp_path)
    write(tmp_path, {"a.qmd": page(INSERTS + COUNTS + " # edited")})
    assert build(tmp_path) == ({"a": "1"}, ["a"])

    # Without the code that made it, the database is the instructor's own.
    write(tmp_path, {"a.qmd": page(COUNTS)})
    assert build(tmp_path)[0] == {"a": "1"}
    assert build(tmp_path) == ({"a": "1"}, [])


def test_pages_take_turns_with_one_database(tmp_path):
    codes = {"a": COUNTS, "b": INSERTS + COUNTS, "c": COUNTS, "d": INSERTS + COUNTS}
    make_course(tmp_path, {f"{name}.qmd": page(code) for name, code in codes.items()})
    right = {"a": "1", "b": "1", "c": "1", "d": "2"}
    assert build(tmp_path)[0] == right
    assert build(tmp_path) == (right, [])
    write(tmp_path, {"c.qmd": page(COUNTS + " # edited")})
    assert build(tmp_path) == (right, ["c"])


def test_pages_with_a_scratch_file_of_one_name_keep_their_own(tmp_path):
    code = (
        "import time\nopen('t' + 'mp', 'w').write('{}')\ntime.sleep(0.3)\nprint(open('tmp').read())"
    )
    make_course(tmp_path, {f"{name}.qmd": page(code.format(name)) for name in "ab"})
    assert build(tmp_path)[0] == {"a": "a", "b": "b"}
    assert build(tmp_path)[1] == []


def test_own_writes_never_run_a_page_again(tmp_path):
    code = """\
import os, time
os.listdir(".")
if not os.path.exists("out"):
    os.mkdir("out")
left_open = open("out/log", "a")
left_open.write("line")
open("stamp.txt", "w").write(str(time.perf_counter()))
"""
    make_course(tmp_path, {"a.qmd": page(code)})
    assert build(tmp_path)[1] == ["a"]
    assert build(tmp_path)[1] == []
    assert (tmp_path / "out/log").read_text() == "line"
    (tmp_path / "stamp.txt").unlink()
    assert build(tmp_path)[1] == ["a"]
    assert (tmp_path / "out/log").read_text() == "line"


def test_a_file_that_the_instructor_replaced_is_kept(tmp_path):
    code = "import os\nos.path.exists('n') or open('n', 'w').write('1')\nprint(open('n').read())"
    make_course(tmp_path, {"a.qmd": page(code)})
    assert build(tmp_path)[0] == {"a": "1"}
    write(tmp_path, {"n": "hers"})
    assert build(tmp_path)[0] == {"a": "hers"}


def test_a_cycle_names_its_pages_and_goes_when_mended(tmp_path):
    files = {"a.qmd": passes_on("'x.txt'", "'y.txt'"), "b.qmd": passes_on("'y.txt'", "'x.txt'")}
    make_course(tmp_path, files)
    for _ in ("without the files", "with one", "from the cache"):
        with pytest.raises(CourseError, match="wait for each other") as error:
            build(tmp_path)
        assert "b.qmd reads y.txt, which a.qmd writes" in str(error.value)
        assert "a.qmd reads x.txt, which b.qmd writes" in str(error.value)
        write(tmp_path, {"x.txt": "1"})
    write(tmp_path, {"b.qmd": passes_on("'y.txt'", "'z.txt'")})
    assert build(tmp_path)[0] == {"a": "1", "b": "1"}


def test_a_staff_build_leaves_the_folder_as_it_was(tmp_path):
    code = "open('ans' + 'wer', 'w').write('key')\nopen('sheet', 'a').write(' key')"
    make_course(tmp_path, {"a.qmd": f"::: {{.solution}}\n{page(code)}:::", "sheet": "task"})
    for expected_runs in (1, 0):
        said = []
        edition, context = begin(Request(tmp_path, staff=True, say=said.append))
        with undone(context):
            prepare(edition, edition.pages, context, Problems())
            assert (tmp_path / "sheet").read_text() == "task key"
        assert len(said) == expected_runs
        assert (tmp_path / "sheet").read_text() == "task"
        assert not (tmp_path / "answer").exists()


def test_a_missing_file_beside_the_page_gets_a_hint(tmp_path):
    make_course(tmp_path, {"lectures/a.qmd": page("open('x.csv')"), "lectures/x.csv": ""})
    with pytest.raises(CourseError, match=r"a\.qmd:2: FileNotFoundError.* beside the page"):
        build(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_random_edits_give_what_arithmetic_and_a_clean_build_give(tmp_path, seed):
    dice = random.Random(seed)
    names = dice.sample("abcde", 5)  # A page reads only from those before it here.
    root, raw = tmp_path / "edited", 1

    def recipe(index):
        sources = ["raw", *names[:index]]
        return dice.sample(sources, min(len(sources), dice.randint(1, 2))), dice.randint(0, 9)

    def sources():
        files = {"out/raw": str(raw)}
        for name, (inputs, added) in recipes.items():
            total = f"v = {added} + sum(int(open('out/' + n).read()) for n in {inputs})"
            saved = f"open('out/' + '{name}', 'w').write(str(v))"
            files[f"{name}.qmd"] = page(f"{total}\n{saved}\nprint(v)")
        return files

    recipes = {name: recipe(index) for index, name in enumerate(names)}
    for _ in range(7):
        values = {"raw": raw}
        for name, (inputs, added) in recipes.items():
            values[name] = added + sum(values[source] for source in inputs)
        right = {name: str(values[name]) for name in names}
        assert build(make_course(root, sources()))[0] == right
        assert build(root) == (right, [])
        assert {name: (root / "out" / name).read_text() for name in names} == right
        last = sources()

        index, edit = dice.randrange(5), dice.choice(["data", "code", "code", "product", "cache"])
        if edit == "data":
            raw += 1
        elif edit == "code":
            recipes[names[index]] = recipe(index)
        elif edit == "product":
            write(root, {f"out/{names[index]}": "999"})
        else:
            shutil.rmtree(root / ".course")
    assert build(make_course(tmp_path / "clean", last))[0] == right
