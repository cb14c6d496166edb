"""Stored files, by name. A file is written once, before the row that names it commits, and removed after that row."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, cast

from django.conf import settings

from webapp.assets import incoming
from webapp.assets.disk import Disk
from webapp.engine.errors import Readable


class _Place(Protocol):
    def file(self, name: str) -> Readable: ...
    def on_disk(self, name: str) -> AbstractContextManager[Path]: ...
    def size(self, name: str) -> int | None: ...
    def prepare(self, name: str, made: Path) -> None: ...
    def put(self, name: str, made: Path) -> None: ...
    def remove(self, name: str) -> None: ...
    def listing(self, folder: str) -> Iterator[str]: ...


def _place() -> _Place:
    if not settings.STORAGE_URL:
        return Disk(settings.MEDIA_ROOT)
    from webapp.assets.bucket import Bucket  # its client is slow to import

    return Bucket.at(settings.STORAGE_URL)


def file(name: str) -> Readable:
    """Opening it raises FileNotFoundError if it is missing. Only the parts that are read are fetched."""
    return _place().file(name)


def on_disk(name: str) -> AbstractContextManager[Path]:
    """For a file that is read all over, in any order."""
    return _place().on_disk(name)


def size(name: str) -> int | None:
    """None if it is missing."""
    return _place().size(name)


def exists(name: str) -> bool:
    return size(name) is not None


def write(name: str, content: bytes) -> None:
    with incoming.scratch() as made:
        made.write_bytes(content)
        put(name, made)


def prepare(name: str, made: Path) -> None:
    """The slow part of `put`, so that the transaction which puts a large file holds its locks briefly.

    The file may be in the store from now on. If it is not put after all, remove it.
    """
    _place().prepare(name, made)


def put(name: str, made: Path) -> None:
    """`made` is a scratch file, and is of no more use."""
    _place().put(name, made)


def remove(name: str) -> None:
    """A file, or a folder with all that is in it."""
    _place().remove(name)


def listing(folder: str = "") -> Iterator[str]:
    """The names of all the files under a folder."""
    return _place().listing(folder)


def checksum(source: Readable) -> str:
    with source.open("rb") as opened:
        return hashlib.file_digest(cast(io.BufferedReader, opened), "sha256").hexdigest()
