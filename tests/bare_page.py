"""A site that holds nothing but a program and the runtime's client."""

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
