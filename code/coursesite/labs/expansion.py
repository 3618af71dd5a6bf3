"""Makes a lab's page, notebook and site files from its blocks."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec

from coursesite.cache import Record, digest, digest_bytes
from coursesite.context import Context, Expanded
from coursesite.fingerprints import of_tool
from coursesite.labs.attributes import is_question
from coursesite.labs.blocks import WEB
from coursesite.labs.forms import Home, with_forms
from coursesite.labs.keys import without_keys, without_solution_text, without_values
from coursesite.labs.notebook import NotebookWriter, read_images
from coursesite.labs.page import Python, Scripts, lab_page
from coursesite.labs.programs import Packages, own_modules, programs_of
from coursesite.labs.proof import Proof, refuse_telling_values, solve
from coursesite.labs.questions import as_graded
from coursesite.labs.syntax import read_lab
from coursesite.reading.footnotes import without_uncited
from coursesite.reading.markdown import Line, Node, flatten, lines_of, parse, walk
from coursesite.reading.paths import address_from
from coursesite.reading.text import folded
from coursesite.tools.bundler import PROGRAMS, bundle, hashed_name
from labkit.cells import Lab

_ENTRIES = ("python.js", "lab.js", "editor.js", "lab.css")


@dataclass(frozen=True)
class _Kept:
    lines: list[Line]
    notices: list[str]


def saved_as(page: str) -> str:
    """The page's name in saved answers, which a change of extension or letter case leaves alone."""
    return folded(posixpath.splitext(page)[0])


def expand_questions(nodes: list[Node], page: str, context: Context, *, course_id: str) -> Expanded:
    def expand(_: list[str]) -> Expanded:
        made = bundle(WEB / "questions.js", WEB / "questions.css", cache=context.cache)
        styles, script = (address_from(page, made.paths[f"questions.{x}"]) for x in ("css", "js"))
        home = Home(course_id, saved_as(page), styles=styles, script=script)
        return Expanded(with_forms(nodes, home, context.words), made.files)

    return _remembered(expand, context, nodes, page, course_id)


def expand_lab(
    nodes: list[Node],
    page: str,
    title: str,
    context: Context,
    *,
    course_id: str,
    solutions: bool,
    graded: bool = False,
    packages: Packages | None = None,
) -> Expanded:
    """Solutions stay in the blocks, for the caller to remove.

    `solutions` fills in the notebook, and gives an assignment its right values and keys.
    """
    programs = programs_of(read_lab(nodes), page, context, packages or {})
    images = read_images(nodes, page, context.root)
    home = Home(course_id, saved_as(page), graded)

    def expand(notices: list[str]) -> Expanded:
        solved = solve(as_graded(nodes) if graded else nodes, page, programs, context, solutions)
        if names := ", ".join(solved.withheld):
            notices.append(
                f"hide    {page}: {names}, which only solutions use. To send one, name it."
            )
        shown, cells = solved.nodes, solved.proof.cells
        if graded and not solutions:
            seen = read_lab(without_uncited(without_solution_text(without_keys(nodes))))
            refuse_telling_values(seen, solved.values, programs.notebook, context)
            shown, cells = without_keys(shown), list(map(without_values, cells))
        if not solutions:
            shown = without_uncited(without_solution_text(shown))
        lab = Lab(cells, own_modules(programs.notebook), context.words.table)
        writer = NotebookWriter(shown, page, home, context.words, images, solutions)
        notebook = context.cache.put(writer.write(title, lab, solved.sent.notebook))
        web = _web_page(shown, page, home, lab, solved.proof, context)
        return replace(web, files=web.files | {_notebook_path(page): notebook})

    pictures = {path: digest_bytes(content) for path, content in images.items()}
    inputs = programs.browser.key, programs.notebook.key, pictures, context.packages
    return _remembered(expand, context, nodes, page, title, home, solutions, inputs)


def _notebook_path(page: str) -> str:
    return f"{posixpath.splitext(page)[0]}.ipynb"


def _web_page(
    nodes: list[Node], page: str, home: Home, lab: Lab, proof: Proof, context: Context
) -> Expanded:
    entries, pins = [WEB / name for name in _ENTRIES], WEB / "editor-packages.toml"
    made = bundle(*entries, cache=context.cache, packages=pins, say=context.say)
    addresses = {name: address_from(page, path) for name, path in made.paths.items()}
    files, python = dict(made.files), None
    if proof.bundle:
        content = msgspec.json.encode(lab)
        path = f"{PROGRAMS}/{hashed_name('lab.json', content)}"
        files |= proof.bundle.files | {path: context.cache.put(content)}
        launch = msgspec.json.encode(proof.bundle.launch).decode()
        worker, cells = address_from(page, proof.bundle.worker), address_from(page, path)
        python = Python(addresses["python.js"], worker, cells, launch, addresses["editor.js"])
    scripts = Scripts(
        styles=addresses["lab.css"],
        lab=addresses["lab.js"] if python or any(map(is_question, walk(nodes))) else "",
        shared=[address_from(page, path) for path in sorted(made.files) if "/chunk-" in path],
        notebook=address_from(page, _notebook_path(page)),
        python=python,
    )
    blocks = lab_page(nodes, lab.cells, home, scripts, context.words)
    return Expanded(with_forms(blocks, home, context.words), files)


def _remembered(
    expand: Callable[[list[str]], Expanded], context: Context, *inputs: object
) -> Expanded:
    """Blocks are kept as their lines. `expand` gets a list for what every build should say."""

    def make() -> Record[_Kept]:
        kept = _Kept([], [])
        expanded = expand(kept.notices)
        for block in flatten(expanded.nodes):
            kept.lines.extend([*lines_of(block), Line("", block.where)])
        return Record(kept, expanded.files)

    key = digest("expanded", inputs, context.words, of_tool())
    record = context.cache.remember(key, make, _Kept)
    for notice in record.data.notices:
        context.say(notice)
    return Expanded(parse(record.data.lines), record.files)
