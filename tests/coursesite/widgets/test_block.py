import base64
import random

import pytest

from coursesite.errors import CourseError, Location
from coursesite.reading.markdown import numbered, parse
from coursesite.widgets.block import read_block

pytestmark = pytest.mark.unit


def block(text, indent=""):
    lines = ["```{shinylive-python}", *text.split("\n"), "```"]
    return read_block(parse(numbered("\n".join(indent + line for line in lines), "a.qmd"))[0])


def test_options_and_files():
    read = block(
        "#| standalone: true\n# | viewerHeight: 20rem\n##| components: [viewer, editor]\n"
        "#| data:\n#|   - data/a.csv\n\nimport util\n## file: util.py\nx = 1\n"
        "## file: requirements.txt\n# a comment\nhumanize >= 4  # why\n"
        "https://example.org/w/tiny-1.0-py3-none-any.whl",
        indent="  ",
    )
    assert (read.mode, read.viewer_height, read.data) == ("editor-viewer", 320, ["data/a.csv"])
    assert read.files["app.py"].content == b"import util\n"
    assert read.files["util.py"].locate(1) == Location("a.qmd", 10)
    assert read.requirements["humanize>=4"] == Location("a.qmd", 13)
    assert list(read.requirements)[1].startswith("tiny")


def test_code_without_a_viewer_is_no_app():
    assert list(block("#| components: [editor, cell]\n1 + 1").files) == ["code.py"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#| viewerHieght: 5\nx", "a.qmd:2: Unknown key 'viewerHieght'. Did you mean"),
        ("#| standalone: true\n#| viewerHeight: tall\nx", "a.qmd:3: Write a height in pixels"),
        ("#| components: [viewer, terminal]\nx", "a.qmd:2: Shinylive has these sets"),
        ("#| runtime: bundle\nx", "Did you mean 'bundled'"),
        ('#| label: a"b\nx', "a.qmd:2: Write a letter"),
        ("#| data: [a\nx", "a.qmd:2: This YAML can't be read"),
        ("#| standalone: true", "a.qmd:1: This block holds no code"),
        ("## file: util.py\nx", "a.qmd:1: A widget needs a file named app.py"),
        ("x\n## file: app.py\ny", "a.qmd:3: This block already has a file named app.py"),
        ("x\n## file: a\n## file: a/b", "a.qmd:4: This block already has a file named a"),
        ("x\n## file: ../up.py", "a.qmd:3: '../up.py' must be a relative path"),
        ("x\n## file: C:\\up.py", "must be a relative path"),
        ("x\n## file: a.png\n## type: binary\né!", "a.qmd:4: A binary file must be"),
        ("x\n## file: requirements.txt\n-e .", "a.qmd:4: '-e .' is not a requirement"),
    ],
)
def test_mistakes_name_their_line(text, message):
    with pytest.raises(CourseError) as error:
        block(text)
    assert message in str(error.value)


@pytest.mark.parametrize("seed", range(30))
def test_any_files_come_back_with_their_lines(seed):
    rng = random.Random(seed)
    lines, expected = ["#| standalone: true"], {}
    for name in ["app.py", *rng.sample(["a.py", "b c.txt", "www/é.png", "d/e/f.py"], 3)]:
        lines.append(f"## file: {name}")
        if name != "app.py" and rng.random() < 0.3:
            content = rng.randbytes(rng.randrange(1, 60))
            lines += ["## type: binary", base64.b64encode(content).decode()]
            expected[name] = content, None
        else:
            body = [*rng.choices(["", "  x", "#| a: 1", "## files", "é = 1"], k=4), "end"]
            expected[name] = "\n".join([*body, ""]).encode(), len(lines) + 2
            lines += body
    files = block("\n".join(lines)).files
    assert list(files) == list(expected)
    for name, (content, line) in expected.items():
        assert files[name].content == content
        assert line in (None, files[name].locate(1).line)


@pytest.mark.parametrize("seed", range(100))
def test_nonsense_is_read_or_refused(seed):
    rng = random.Random(seed)
    starts = [
        "#| ",
        "#| data: ",
        "#| components: ",
        "#| viewerHeight: ",
        "## file:",
        "## type:",
        "",
    ]
    ends = ["", "[", "{a: b}", "binary", "app.py", "requirements.txt", "..", "é", "[[1]]", "\t"]
    text = "\n".join(rng.choice(starts) + rng.choice(ends) for _ in range(rng.randrange(1, 5)))
    try:
        assert block(text).files
    except CourseError as error:
        assert str(error).startswith("a.qmd:")
