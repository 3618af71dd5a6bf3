"""Decides what a run of the workflow does. It needs no package, so an idle hour takes seconds.

The record holds `tried`, the last commit that was taken up, which this script writes. `course
workflow` adds `passed`, the commit that is on line, and `due`, the time of its next change.
"""

import json
import os
import time
from pathlib import Path
from typing import Any

RECORD = Path(".course/deployment/record.json")


def plan(event: str, head: str, public: bool, record: dict[str, Any], now: float) -> dict[str, str]:
    """The task is `check`, `build` or nothing."""
    # The timer also takes up a push whose own run was dropped from the queue, or never began.
    if event != "schedule" or record.get("tried") != [head, public]:
        return {"task": "check", "commit": head, "why": f"{head} is to be checked."}
    if record.get("due") is not None and record["due"] <= now:
        return {"task": "build", "commit": record["passed"], "why": "A release is due."}
    return {"task": "", "commit": "", "why": "Nothing is due."}


def main() -> None:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    public = not event.get("repository", {}).get("private")
    record = json.loads(RECORD.read_bytes()) if RECORD.exists() else {}
    head = os.environ["GITHUB_SHA"]
    outputs = plan(os.environ["GITHUB_EVENT_NAME"], head, public, record, time.time())
    print(outputs.pop("why"))

    RECORD.parent.mkdir(parents=True, exist_ok=True)
    RECORD.write_text(json.dumps(record | {"tried": [head, public]}), encoding="utf-8")
    outputs["publish"] = "yes" if os.environ["GITHUB_REF"] == "refs/heads/main" else ""
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in outputs.items())


if __name__ == "__main__":
    main()
