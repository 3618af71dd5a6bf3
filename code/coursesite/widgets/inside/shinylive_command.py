"""`python shinylive_command.py ASSETS ...` calls the `shinylive` package with those assets.

ASSETS download [ADDRESS]
ASSETS export APP SITE
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from shinylive import _assets


def download(assets: Path, address: str | None = None) -> None:
    # Unpacked aside, so that an interrupted download is never taken for the assets.
    with tempfile.TemporaryDirectory(dir=assets.parent, prefix=".") as partial:
        try:
            _assets.download_shinylive(partial, url=address, status=False)
            [unpacked] = Path(partial).iterdir()
        except Exception as error:  # of the network, the archive or the disk
            sys.exit(str(error))
        unpacked.rename(assets)


def export(assets: Path, app: str, site: str) -> None:
    with (
        patch.object(_assets, "shinylive_assets_dir", lambda version=None: str(assets)),
        patch.object(_assets, "ensure_shinylive_assets", lambda: assets),
    ):
        from shinylive._export import export

        export(app, site, subdir="app")


if __name__ == "__main__":
    {"download": download, "export": export}[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])  # type: ignore[operator]
