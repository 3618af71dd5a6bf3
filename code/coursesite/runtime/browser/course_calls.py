"""Calls a function by name with JSON, describes failures and patches. It runs on any Python."""

import importlib
import inspect
import json
import os
import traceback
from pathlib import Path
from typing import Any


async def answer(folder: str, target: str, argument: str) -> str:
    module, _, function = target.partition(":")
    try:
        value = getattr(importlib.import_module(module), function)(json.loads(argument))
        if inspect.isawaitable(value):
            value = await value
        return json.dumps({"value": json.dumps(value)})
    except BaseException as error:  # `sys.exit()` must not end the interpreter either.
        return json.dumps({"error": describe(error, folder)})


def patch(owner: object, name: str, value: object) -> Any:
    """Gives what it replaces, which must exist: a release that has renamed it fails here."""
    original = getattr(owner, name)
    setattr(owner, name, value)
    return original


def describe(error: BaseException, folder: str) -> dict[str, Any]:
    """The cause, and the lines inside `folder` that led to it."""
    while error.__cause__ and error.args == (error.__cause__,):
        error = error.__cause__  # It was only wrapped.
    frames = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    cause = str(error)
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno or 1))
        cause = error.msg
    if folder:
        cause = cause.replace(folder + os.sep, "")
    return {
        "cause": f"{type(error).__name__}: {cause}",
        "frames": [
            (Path(path).relative_to(folder).as_posix(), line)
            for path, line in frames
            if Path(path).is_relative_to(folder)
        ],
    }
