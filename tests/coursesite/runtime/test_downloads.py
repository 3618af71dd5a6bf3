import hashlib
import json
import shutil
import zipfile

import pytest

from coursesite.cache import digest
from coursesite.errors import CourseError, Location
from coursesite.runtime import Source, gather
from coursesite.tools.npm import Pins
from coursesite.tools.quarto import find_quarto
from support import write


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    find_quarto()  # While it is still in the cache.
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))


def test_an_npm_package_is_pinned_kept_and_mended(tmp_path, serve, monkeypatch):
    files = {"tiny/package.json": b'{"name": "tiny", "version": "1.0.0"}', "tiny/lib/a.js": b"one"}
    shutil.make_archive(tmp_path / "registry/a", "gztar", write(tmp_path, files), "tiny")
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", registry := serve(tmp_path / "registry"))
    checksum = hashlib.sha1((tmp_path / "registry/a.tar.gz").read_bytes()).hexdigest()
    release = {"version": "1.0.0", "dist": {"tarball": f"{registry}a.tar.gz", "shasum": checksum}}
    about = {"name": "tiny", "versions": {"1.0.0": release}, "dist-tags": {}}
    write(tmp_path, {"registry/tiny": json.dumps(about)})
    blobs = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
    pinned, said = digest(blobs), []

    with pytest.raises(CourseError, match="not as pinned"):
        Pins("Tiny", {"tiny": "1.0.0"}, "0" * 64).files(print)
    with pytest.raises(CourseError, match=r"(?s)Tiny could not be downloaded.*2\.0\.0"):
        Pins("Tiny", {"tiny": "2.0.0"}, pinned).files(print)
    for _ in range(2):
        assert Pins("Tiny", {"tiny": "1.0.0"}, pinned).files(said.append) == files
    assert len(said) == 1
    (tmp_path / "cache/downloads/blobs" / blobs["tiny/lib/a.js"]).write_bytes(b"on")
    assert Pins("Tiny", {"tiny": "1.0.0"}, pinned).files(print) == files


def test_a_requirement_that_is_not_installed_is_fetched(context, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "tiny_thing-1.0-py3-none-any.whl", "w") as wheel:
        about = "tiny_thing-1.0.dist-info"
        wheel.writestr("tiny/__init__.py", "")
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: tiny-thing\nVersion: 1.0")
        wheel.writestr(
            f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(f"{about}/RECORD", "tiny/__init__.py,,\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    where = Location("a.qmd", 4)
    files = {"main.py": Source(b"import tiny", where)}

    found = gather(files, context, where, requirements={"tiny-thing": where})
    assert not found.unavailable
    assert any(
        path.endswith("/tiny/__init__.py") for path in found.libraries[1].contents(context).files
    )
    with pytest.raises(CourseError, match=r"a\.qmd:4: pip could not fetch tiny-thing>1"):
        gather(files, context, where, requirements={"tiny-thing>1": where})
