"""The folder for files that are being received or made."""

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
