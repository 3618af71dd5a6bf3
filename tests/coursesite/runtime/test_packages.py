import hashlib
from importlib.metadata import version

import pytest

from coursesite.errors import CourseError, Location
from coursesite.runtime import Source, gather
from coursesite.runtime.edits import edited
from coursesite.runtime.wheels import VARIABLE, Wheel, download
from coursesite.widgets.shiny_library import SHINY
from support import write

WHERE = Location("a.qmd", 3)
TINY = Wheel("tiny", "1", "tiny-1.whl", hashlib.sha256(b"right").hexdigest(), ("tiny",), ())


def program(context, code, *listed):
    files = {"main.py": Source(code.encode(), WHERE)}
    return gather(files, context, WHERE, requirements=dict.fromkeys(listed, WHERE))


def from_pyodide(found):
    return {name for name, package in found.packages.found.items() if package.wheel}


def test_compiled_packages_come_from_pyodide_with_what_they_were_built_against(context):
    found = program(context, "import dateutil, sklearn", "statsmodels>=0.14")
    assert not found.unavailable
    assert {"scikit-learn", "scipy", "statsmodels", "patsy", "python-dateutil"} < from_pyodide(
        found
    )
    assert found.packages.direct["sklearn"] == ["scikit-learn"]


def test_pure_python_needs_nothing_from_pyodides_distribution(context):
    found = program(context, "import dateutil, jinja2, numpy, zoneinfo")
    assert {"markupsafe", "tzdata"} < found.packages.found.keys()
    assert not from_pyodide(found)


def test_a_version_that_pyodide_lacks_is_unavailable(context):
    listed = f"pillow=={version('pillow')},!=12.2.0"
    assert program(context, "", listed).unavailable == {listed: WHERE}


@pytest.mark.parametrize(
    ("listed", "message"), [("a b", "is not a requirement"), ("sklearn", "Its package is scikit")]
)
def test_a_mistyped_package(context, listed, message):
    with pytest.raises(CourseError, match=f"^a.qmd:3: .*{message}"):
        program(context, "", listed)


def test_a_lazy_package_brings_only_the_parts_that_are_named(context):
    lazy = (
        "if TYPE_CHECKING:\n    from .a import f\n    from .key import g\ndef __getattr__(n): ..."
    )
    write(context.root, {"code/own/__init__.py": lazy, "code/own/a.py": "", "code/own/key.py": ""})
    found = program(context, "import own\nfrom own import f")
    assert set(found.files) == {"main.py", "own/__init__.py", "own/a.py"}

    whole = program(context, "import causalstats")
    assert "causalstats/estimators.py" in whole.files and not whole.unavailable
    assert "pandas" in from_pyodide(whole)


@pytest.mark.unit
@pytest.mark.parametrize("as_mirror", [False, True])
def test_a_wheel_is_checked_kept_and_explained(context, tmp_path, serve, monkeypatch, as_mirror):
    folder = write(tmp_path / "é wheels", {"other.whl": ""})
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv(VARIABLE, serve(folder) if as_mirror else str(folder))
    with pytest.raises(CourseError, match=rf"(?s)could not be had.*tiny-1\.whl.*{VARIABLE}"):
        download(TINY, context)
    write(folder, {"tiny-1.whl": "wrong"})
    with pytest.raises(CourseError, match="is not the pinned file"):
        download(TINY, context)
    write(folder, {"tiny-1.whl": "right"})
    download(TINY, context).write_bytes(b"damaged")
    assert download(TINY, context).read_bytes() == b"right"
    (folder / "tiny-1.whl").unlink()
    assert download(TINY, context).read_bytes() == b"right"


@pytest.mark.unit
@pytest.mark.parametrize("files", [{}, {"shiny/render/_data_frame_utils/_tbl_data.py": b"pass"}])
def test_an_edit_that_no_longer_applies_is_an_error(files):
    with pytest.raises(CourseError, match=r"_tbl_data\.py.*Install the version"):
        edited("shiny", files)


def test_what_a_given_library_needs_is_not_looked_for(context):
    files = {"main.py": Source(b"", WHERE)}
    found = gather(files, context, WHERE, requirements={"shiny": WHERE}, libraries=[SHINY])
    assert not found.packages.found and not found.unavailable
