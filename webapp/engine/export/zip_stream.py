"""Write a ZIP archive as a stream of bytes, without holding it in memory or on a disk."""

import io
import time
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any


class _Sink(io.RawIOBase):
    """It cannot seek, which tells `zipfile` to put each entry's size after its content."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(piece)

    def drain(self) -> bytes:
        content, self._pieces = b"".join(self._pieces), []
        return content


def zipped(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """`files` are names, each with the pieces of its content."""
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, pieces in files:
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED  # some readers take no other in a stream
            entry.external_attr = 0o644 << 16
            with archive.open(entry, "w", force_zip64=name.endswith(".pdf")) as content:  # one may pass 2 GB
                for piece in pieces:
                    content.write(piece)
                    yield sink.drain()
    yield sink.drain()


def unused(name: str, taken: set[str]) -> str:
    """The name, with a number if it is among those `taken`, to which it is added. Some file systems ignore case."""
    path, number = PurePosixPath(name), 1
    while name.casefold() in taken:
        number += 1
        name = str(path.with_name(f"{path.stem} ({number}){path.suffix}"))
    taken.add(name.casefold())
    return name
