"""A store of build results, addressed by content. Whatever is damaged counts as missing."""

import hashlib
import json
import os
import shutil
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any, Generic

import msgspec
from typing_extensions import TypeVar

KEPT_FOR_SECONDS = 14 * 24 * 3600

Data = TypeVar("Data", default=None)
_NO_DATA: Any = type(None)


def digest(*parts: object) -> str:
    """A key for any values that JSON can hold, and for dataclasses and sets of them."""
    return digest_bytes(json.dumps(parts, sort_keys=True, default=_plain).encode())


def _plain(value: object) -> object:
    if is_dataclass(value) or isinstance(value, set | frozenset):
        return msgspec.to_builtins(value, order="deterministic", enc_hook=str)
    return str(value)


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_file(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def write_whole(path: Path, content: bytes) -> None:
    """Write so that no reader, and no kill, ever meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    partial.write_bytes(content)
    partial.replace(path)


@dataclass(frozen=True)
class Record(Generic[Data]):
    """A result: data, and files given as name -> digest from `Cache.put`."""

    data: Data = None  # type: ignore[assignment]
    files: dict[str, str] = field(default_factory=dict)


class _Stored(msgspec.Struct):
    data: msgspec.Raw
    files: dict[str, str]


def _read_record(path: Path) -> _Stored | None:
    try:
        checksum, _, body = path.read_bytes().partition(b"\n")
        intact = checksum == digest_bytes(body).encode()
        return msgspec.json.decode(body, type=_Stored) if intact else None
    except (OSError, msgspec.DecodeError):
        return None


class Cache:
    """Safe to share between threads and between processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._intact: set[str] = set()
        self._computing: dict[str, threading.Lock] = {}

    def path(self, blob: str) -> Path:
        return self.folder / "blobs" / blob

    def read(self, blob: str) -> bytes:
        return self.path(blob).read_bytes()

    def put(self, content: bytes) -> str:
        blob = digest_bytes(content)
        if not self._has(blob):
            write_whole(self.path(blob), content)
            self._intact.add(blob)
        return blob

    def put_file(self, source: Path) -> str:
        """As `put`, without holding the content in memory."""
        partial = self.path(f".{uuid.uuid4().hex}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, partial)
        blob = digest_file(partial)
        assert blob
        partial.replace(self.path(blob))
        self._intact.add(blob)
        return blob

    def export(self, files: dict[str, str], folder: Path) -> None:
        for name, blob in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.path(blob), folder / name)

    def load(self, key: str, shape: type[Data] = _NO_DATA) -> Record[Data] | None:
        """`shape` is the type of the data. A record of another shape counts as missing."""
        path = self.folder / "records" / key
        stored = _read_record(path)
        if stored is None or not all(map(self._has, stored.files.values())):
            return None
        os.utime(path)
        try:
            return Record(msgspec.json.decode(stored.data, type=shape), stored.files)
        except msgspec.ValidationError:
            return None

    def save(self, key: str, record: Record[Data]) -> None:
        body = msgspec.json.encode(record)
        write_whole(self.folder / "records" / key, digest_bytes(body).encode() + b"\n" + body)

    def forget(self, key: str) -> None:
        (self.folder / "records" / key).unlink(missing_ok=True)

    def remember(
        self, key: str, compute: Callable[[], Record[Data]], shape: type[Data] = _NO_DATA
    ) -> Record[Data]:
        """The record under `key`, computed once even when several threads ask."""
        with self._computing.setdefault(key, threading.Lock()):
            if (record := self.load(key, shape)) is None:
                self.save(key, record := compute())
            return record

    def forget_unused(self) -> None:
        """Drop what no build has used for two weeks."""
        limit = time.time() - KEPT_FOR_SECONDS
        old = [path for path in self.folder.glob("records/*") if path.stat().st_mtime < limit]
        if not old:
            return
        for path in old:
            path.unlink()
        kept = filter(None, map(_read_record, self.folder.glob("records/*")))
        named = {blob for record in kept for blob in record.files.values()}
        for path in self.folder.glob("blobs/*"):
            if path.name not in named:
                path.unlink()

    def _has(self, blob: str) -> bool:
        if blob not in self._intact and digest_file(self.path(blob)) == blob:
            self._intact.add(blob)
        return blob in self._intact
