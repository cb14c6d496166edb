"""Stored files, by name. A file is written once, before the row that names it commits, and removed after that row."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings


@contextmanager
def scratch() -> Iterator[Path]:
    """A name for a file that is being made. It is gone after the block."""
    with tempfile.TemporaryDirectory(dir=settings.INCOMING_DIR) as folder:
        yield Path(folder, "file")


def path(name: str) -> Path:
    """Where to read it. Nothing is there if it is missing."""
    return Path(settings.MEDIA_ROOT, name)


def exists(name: str) -> bool:
    return path(name).is_file()


def write(name: str, content: bytes) -> None:
    with scratch() as made:
        made.write_bytes(content)
        put(name, made)


def put(name: str, made: Path) -> None:
    """Takes the file away from `made`."""
    flush(made)
    path(name).parent.mkdir(parents=True, exist_ok=True)
    shutil.move(made, path(name))


def flush(made: Path) -> None:
    """For a large file, call it before the transaction that puts it, which then holds its locks briefly."""
    with made.open("rb") as file:
        os.fsync(file.fileno())


def remove(name: str) -> None:
    """A file, or a folder with all that is in it."""
    if path(name).is_dir():
        shutil.rmtree(path(name))
    else:
        path(name).unlink(missing_ok=True)
