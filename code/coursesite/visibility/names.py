"""Tells the name of a file of solutions, or of an answer key."""

import re
import unicodedata
from functools import cache

_SOLUTIONS = (
    r"solutions?|solns?|sols|answers?|answer ?(key|sheet)s?|mark(ing)? ?schemes?"
    r"|(muster)?loe?sung(en)?|solucion(es)?|soluzion[ei]|corriges?|gabaritos?"
)
_WORK = (
    r"hw|homework|ps|pset|set|assignment|lab|exam|quiz|test|midterm|final|exercises?|ex"
    r"|problems?|worksheet|sheet|tutorial|project|practice|grading"
)
_BESIDE_WORK = re.compile(
    rf"\b({_WORK}) ?(\d+ )*[a-z]? ?({_SOLUTIONS}|sol|keys?|solved)\b"
    rf"|\d ([a-z] )?({_SOLUTIONS}|key|solved)$"
)
_ALONE = re.compile(rf"(?<!\band )\b({_SOLUTIONS})\b|\bsol$|^keys?( \d+)?$|^(key|sol) ({_WORK})\b")
_PLAINLY = re.compile(rf"\banswer ?key|\b({_SOLUTIONS}) (to )?({_WORK})\b")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_TOOLS = (".css", ".scss", ".lua")


@cache
def named_like_solution(path: str) -> bool:
    if path.lower().endswith(_TOOLS) or path.startswith("_extensions/"):
        return False
    *folders, name = path.split("/")
    stem = _words(name.rpartition(".")[0] or name)
    # A figure of an equation's solution is common, so an image's name must say more.
    own = _PLAINLY if path.lower().endswith(_IMAGES) else _ALONE
    if own.search(stem) or _BESIDE_WORK.search(stem):
        return True
    return any(_ALONE.search(part) or _BESIDE_WORK.search(part) for part in map(_words, folders))


def _words(name: str) -> str:
    """`HW1Solutions_final` becomes `hw 1 solutions final`."""
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
    return " ".join(re.findall(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+", plain)).casefold()
