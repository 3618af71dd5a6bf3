"""Chooses a widget's runtime from its source, never from the state of the network."""

from coursesite.context import Context, Runtime
from coursesite.errors import CourseError, Location, did_you_mean
from coursesite.runtime import Program
from coursesite.widgets.block import Block
from coursesite.widgets.features import ONLY_ON_SHINYLIVE, features_of


def needs_shinylive(block: Block, program: Program, context: Context) -> bool:
    _check_imports(block, program, context)
    # `--runtime shinylive` means every widget. Otherwise a block may have its own setting.
    everywhere = context.runtime is Runtime.SHINYLIVE
    wanted = context.runtime if everywhere else block.runtime or context.runtime
    if wanted is Runtime.SHINYLIVE:
        return True
    if not (lack := _lack(block, program, context)):
        return False
    what, where = lack
    if wanted is Runtime.BUNDLED:
        raise CourseError(
            f"This widget needs {what}, which the bundled runtime lacks. "
            "Use the runtime auto or shinylive.",
            where,
        )
    context.say(f"{block.where}: this widget runs on Shinylive, because it needs {what}.")
    return True


def _lack(block: Block, program: Program, context: Context) -> tuple[str, Location] | None:
    if block.mode != "viewer":
        return "the editor", block.where
    features = features_of(program, context)
    lacking = program.unavailable | {n: features[n] for n in features if n in ONLY_ON_SHINYLIVE}
    return next(iter(lacking.items()), None)


def _check_imports(block: Block, program: Program, context: Context) -> None:
    """The build runs every app, so each import must be known."""
    for name, owners in program.packages.direct.items():
        if block.is_app and not owners and name in program.outside:
            known = [path.stem for path in (context.root / "code").glob("*")]
            hint = did_you_mean(name, [*known, "numpy", "shiny"])
            raise CourseError(
                f"ModuleNotFoundError: No module named '{name}'.{hint} A widget may import from "
                "code/, installed packages, Pyodide's, and those that the page lists under "
                "'packages:' or the block in a '## file: requirements.txt'.",
                program.outside[name],
            )
