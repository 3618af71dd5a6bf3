import copy
import json
from pathlib import Path

import pytest

import support

RIGHT = {
    "exercise-total": "total = sum(sizes)",
    "exercise-share": "share = lambda size: size / total",
    "exercise-last": "last = np.mean([share(size) for size in sizes])",
    "question-q1": "a, c",
    "question-half": "43 210,5",
    "question-why": "",
}


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    """A built course with one assignment. Its sizes add up to 86421."""
    files = {"labs/hw.qmd": Path(__file__).with_name("homework.md").read_bytes()}
    files["data/sizes.txt"] = "1\n20\n400\n86000\n"
    support.built(folder := support.make_course(tmp_path_factory.mktemp("course"), files))
    return folder


@pytest.fixture(scope="session")
def notebook(root):
    """`notebook(total="total = 1")` is the published one, done right but for that."""
    published = json.loads((root / "_site/labs/hw.ipynb").read_bytes())

    def done(edit=None, **changes):
        book = copy.deepcopy(published)
        for cell in book["cells"]:
            if name := cell["metadata"].get("saved_as"):
                answer = changes.get(name.partition("-")[2], RIGHT[name])
                if answer is not None:
                    label = cell["source"] if name.startswith("question") else ""
                    cell["source"] = label + answer
        if edit:
            edit(book)
        return json.dumps(book).encode()

    return done
