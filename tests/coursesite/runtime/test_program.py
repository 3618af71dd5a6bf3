import random

import pytest

from coursesite.errors import CourseError, Location
from coursesite.runtime import Source, gather
from coursesite.runtime.imports import imports_in
from support import write

WHERE = Location("a.qmd", 10)


def program(context, code, **options):
    return gather({"main.py": Source(code.encode(), WHERE)}, context, WHERE, **options)


def test_imports_are_followed_through_packages_and_functions(context):
    modules = {
        "pkg/__init__": "from . import a",
        "pkg/a": "def f():\n    from .sub import b\n    import watchfiles",
        "pkg/sub/b": "import importlib, json\nimportlib.import_module('named')",
        "pkg/sub/unused": "",
        "named": "if TYPE_CHECKING: import typed\ntry: import scipy\nexcept ImportError: 0",
        "typed": "",
    }
    write(context.root, {f"code/{name}.py": code for name, code in modules.items()})
    found = program(context, "import pkg")
    followed = ["main", "named", "pkg/__init__", "pkg/a", "pkg/sub/b"]
    assert sorted(found.files) == [f"{name}.py" for name in followed]
    assert found.unavailable == {"watchfiles": Location("code/pkg/a.py", 3)}
    assert [library.name for library in found.libraries] == ["python"]


def test_unlisted_code_counts_but_stays_out(context):
    found = program(context, "", also=[Source(b"\nimport numpy, tkinter", Location("b.qmd", 5))])
    assert list(found.files) == ["main.py"]
    assert found.unavailable == {"tkinter": Location("b.qmd", 6)}
    assert len(found.libraries) == 2 > len(program(context, "").libraries)


def test_a_package_installed_with_the_tool_is_followed_too(context):
    found = program(context, "from causalstats.arrays import naive")
    assert "causalstats/arrays/__init__.py" in found.files and not found.unavailable
    assert "causalstats/tables.py" not in found.files


@pytest.mark.unit
@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("../outside.csv", "must be a relative path"),
        ("/outside.csv", "must be a relative path"),
        ("data/out.csv", "is a link that leaves the course"),
        ("data/page.csv", "is a source of the site"),
        ("lectures/a.qmd", "is a source of the site"),
        ("schedule.yml", "is a source of the site"),
        ("_staff/key.csv", "is private"),
        ("data", "Name each file in it"),
        ("data/bigg.csv", "Did you mean 'data/big.csv'"),
        ("data/big.csv", "The limit is 20 MB"),
    ],
)
def test_data_that_must_not_be_published(context, tmp_path_factory, path, message):
    names = ["lectures/a.qmd", "schedule.yml", "_staff/key.csv", "data/big.csv"]
    root = write(context.root, dict.fromkeys(names, "x"))
    (root / "data/out.csv").symlink_to(write(tmp_path_factory.mktemp("out"), {"a": "x"}) / "a")
    (root / "data/page.csv").symlink_to(root / "lectures/a.qmd")
    with (root / "data/big.csv").open("wb") as file:
        file.truncate(21_000_000)
    with pytest.raises(CourseError, match=f"^a.qmd:10: .*{message}"):
        program(context, "", data=[path])


@pytest.mark.unit
@pytest.mark.parametrize("seed", range(30))
def test_an_import_is_found_at_any_depth(seed):
    rng = random.Random(seed)
    openers = ["def f():", "class C:", "if x:", "with x:", "for x in y:", "async def g():"]
    depth = rng.randrange(6)
    lines = ["    " * level + rng.choice(openers) for level in range(depth)]
    statement = rng.choice(["import a.b", "import a.b as c", "from a.b import c"])
    lines += ["    " * depth + text for text in ("'import decoy'  # import decoy", statement)]
    [found] = imports_in(rng.choice(["\n", "\r\n"]).join(lines).encode("utf-8-sig"))
    assert (found.module, found.line, found.optional) == ("a.b", depth + 2, False)
