"""Room that is kept in hand. Deleting must write to the database, which a full disk would not allow."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

_BYTES = 16 * 10**6  # the database's log grows to a quarter of this before it is used again
_LEFT_FREE = 10**6  # for the next page's session


def _path() -> Path:
    return Path(settings.DATA_DIR, "reserve")


def is_needed() -> bool:
    return shutil.disk_usage(settings.DATA_DIR).free < _BYTES


def fill() -> None:
    """As far as there is room. Its bytes are random, since some file systems store zeros in no room at all."""
    with suppress(OSError), _path().open("ab") as file:
        room = shutil.disk_usage(settings.DATA_DIR).free - _LEFT_FREE
        file.write(os.urandom(max(min(_BYTES - file.tell(), room), 0)))


@contextmanager
def released() -> Iterator[None]:
    if is_short := is_needed():
        _path().unlink(missing_ok=True)
    try:
        yield
    finally:
        if is_short:
            fill()
