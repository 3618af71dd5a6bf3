"""A site that holds nothing but a program and the runtime's client."""

import re

from msgspec import to_builtins

from coursesite.runtime.deno import BROWSER
from coursesite.tools.bundler import bundle


def write_site(packed, cache, site):
    """Gives what a script in its page needs to start the program."""
    client = bundle(BROWSER / "client.js", cache=cache)
    cache.export(packed.files | client.files, site)
    (site / "index.html").write_text('<link rel="icon" href="data:,">')
    launch = to_builtins(packed.launch)
    return {"client": client.paths["client.js"], "worker": packed.worker, "launch": launch}


def parts_of_python(sent):
    return {name for name in sent if re.match(r"runtime/(pyodide-|.*\.pack$)", name)}


def wait_until_stored(page, sent):
    """Until the browser has kept all of Python that is among these paths."""
    script = """async (count) => {
      const held = async ([name]) => (name ? (await (await caches.open(name)).keys()).length : 0);
      for (let tries = 0; (await caches.keys().then(held)) < count; tries++) {
        if (tries > 600) throw new Error("Python was not stored.");
        await new Promise((again) => setTimeout(again, 50));
      }
    }"""
    page.evaluate(script, len(parts_of_python(sent)))
