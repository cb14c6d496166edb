"""The store, in a folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4


@dataclass(frozen=True)
class Disk:
    root: Path

    def file(self, name: str) -> Path:
        return self.root / name

    def on_disk(self, name: str) -> nullcontext[Path]:
        return nullcontext(self.file(name))

    def size(self, name: str) -> int | None:
        try:
            return self.file(name).stat().st_size
        except FileNotFoundError:
            return None

    def prepare(self, name: str, made: Path) -> None:
        _flush(made)

    def put(self, name: str, made: Path) -> None:
        """Through a draft, so that no reader sees a part of the file, even where moving it means copying it."""
        target = self.file(name)
        draft = target.with_name(f".{uuid4().hex}")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            _flush(Path(shutil.move(made, draft)))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def remove(self, name: str) -> None:
        if self.file(name).is_dir():
            shutil.rmtree(self.file(name))
        else:
            self.file(name).unlink(missing_ok=True)

    def listing(self, folder: str) -> Iterator[str]:
        for parent, _, names in os.walk(self.file(folder)):
            yield from (Path(parent, name).relative_to(self.root).as_posix() for name in names)


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
