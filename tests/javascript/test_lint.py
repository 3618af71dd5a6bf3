"""ESLint passes every script, and holds them to what Safari 16.4 has."""

import subprocess
from pathlib import Path

from coursesite.tools.deno import deno_environment, quarto_tool
from coursesite.tools.quarto import user_cache
from support import ROOT

TOO_NEW = [
    "Promise.withResolvers();",
    "document.body.checkVisibility();",
    "document.fonts.addEventListener('loadingdone', () => {});",
    "Object.groupBy([], String);",
    "URL.canParse('a');",
    "AbortSignal.any([]);",
    "new Set().union(new Set());",
    "document.body.showPopover();",
    "requestIdleCallback(() => {});",
    "/[a--b]/v.test('a');",
]
OLD_ENOUGH = "[1].toSorted().at(-1); structuredClone(new DecompressionStream('gzip'));"


def findings(paths):
    script = Path(__file__).with_name("lint.js")
    command = [quarto_tool("deno"), "run", "--quiet", "--frozen", "--allow-read", "--allow-env"]
    environment = deno_environment(user_cache() / "linter")
    result = subprocess.run(
        [*command, script, *paths], env=environment, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_every_script_passes():
    scripts = [p for part in ("code", "benchmarks", "tests") for p in (ROOT / part).rglob("*.js")]
    assert not (found := findings(scripts)), found


def test_what_the_oldest_safari_lacks_is_refused(tmp_path):
    scripts = {tmp_path / f"{i}.js": code for i, code in enumerate([*TOO_NEW, OLD_ENOUGH])}
    for path, code in scripts.items():
        path.write_text(code)
    found = findings(scripts)
    assert [code for path, code in scripts.items() if f"{path}:" in found] == TOO_NEW
