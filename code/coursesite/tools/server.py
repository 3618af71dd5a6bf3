"""Serves a site on loopback as GitHub Pages would: under a sub-path, with its 404 page."""

import mimetypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from coursesite.errors import CourseError

Reader = Callable[[str], bytes | None]
"""Gives a file's content from its path in the site, or None."""

# Python's own table: the system's is wrong for scripts on some machines.
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("font/woff2", ".woff2")


def media_type(path: str) -> str:
    return _TYPES.types_map[True].get(PurePosixPath(path).suffix, "application/octet-stream")


def folder_reader(folder: Path) -> Reader:
    def read(path: str) -> bytes | None:
        file = (folder / path).resolve()
        inside = file.is_relative_to(folder.resolve())
        return file.read_bytes() if inside and file.is_file() else None

    return read


@contextmanager
def serving(read: Reader, prefix: str = "/course/", port: int = 0) -> Iterator[str]:
    """Yields the site's address, which ends in `prefix`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            path = unquote(urlsplit(self.path).path)
            path += "index.html" if path.endswith("/") else ""
            # A page elsewhere could reach us under a name of its own that resolves to loopback.
            local = urlsplit(f"//{self.headers['Host']}").hostname in ("127.0.0.1", "localhost")
            body = None
            if local and path.startswith(prefix):
                body = read(path.removeprefix(prefix))
                if body is None and not PurePosixPath(path).suffix:
                    path += ".html"
                    body = read(path.removeprefix(prefix))
            self.send_response(404 if body is None else 200)
            if body is None:
                path, body = "404.html", (local and read("404.html")) or b""
            self.send_header("Content-Type", media_type(path))
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-cache")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise CourseError(f"Port {port}: {error.strerror}. Choose another with --port.") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{prefix}"
        finally:
            server.shutdown()
