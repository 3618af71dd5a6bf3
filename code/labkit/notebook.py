"""The checks in a downloaded notebook."""

import json
from dataclasses import dataclass
from pathlib import Path

from .checks import Namespace, grade

CHECKS_FILE = "checks.json"


@dataclass(frozen=True)
class Feedback:
    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    _repr_markdown_ = __repr__


def check_exercise(name: str, namespace: Namespace) -> Feedback:
    exercise = json.loads(Path(__file__).with_name(CHECKS_FILE).read_bytes())[name]
    verdict = grade(exercise["key"], namespace)
    if verdict.passed:
        return Feedback(f"✓ **{verdict.message}**\n\n{exercise['explanation']}".strip())
    return Feedback(f"✗ **Not yet.**\n\n{verdict.message}")
