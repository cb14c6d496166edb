"""Take a folder tree into a team's library."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, Literal

from django.conf import settings

from webapp.accounts.models import Team
from webapp.assets.models import Imported
from webapp.detections import library
from webapp.engine.errors import InternalError, UnknownKind, UnreadableFile, open_file
from webapp.engine.runners import batch
from webapp.engine.runners.probing import inspect

_BLOCK_BYTES = 1 << 20  # copied at a time, so that no file is held whole


@dataclass(frozen=True)
class Outcome:
    kind: Literal["added", "known", "skipped", "refused"]
    cause: str = ""


def files_in(folder: Path) -> list[Path]:
    """As `textsift read` finds them, but never the installation's own."""
    found = (Path(each.name) for each in batch.expand([str(folder)]))
    return [path for path in found if not path.resolve().is_relative_to(settings.DATA_DIR)]


def take(path: Path, folder: Path, team: Team) -> Outcome:
    """It is named as a browser would name it, with the folder that was chosen. Raises OverQuota."""
    try:
        with open_file(path) as file:
            facts = os.fstat(file.fileno())
            mark = hashlib.sha256(
                repr((path.resolve(), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)).encode()
            ).hexdigest()
            if Imported.objects.filter(mark=mark, asset__team=team).exists():
                return Outcome("known")
            if not batch.is_named_like_media(path.name):
                inspect(path)  # before it is copied, since it may be a large thing of another kind
            if facts.st_size > settings.MAX_UPLOAD_BYTES:
                return Outcome("refused", library.too_large_message())
            name = os.fsencode(Path(folder.resolve().name, path.relative_to(folder))).decode(errors="replace")
            asset, is_new = library.upload(_blocks(file), name, team)
    except (UnreadableFile, InternalError) as error:
        is_other = isinstance(error, UnknownKind) and not batch.is_named_like_media(path.name)
        return (
            Outcome("skipped", "Skipped: not a picture, PDF or video.") if is_other else Outcome("refused", str(error))
        )
    Imported.objects.create(asset=asset, mark=mark)
    return Outcome("added" if is_new else "known")


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    try:
        yield from iter(partial(file.read, _BLOCK_BYTES), b"")
    except OSError as error:
        raise UnreadableFile(f"The file cannot be read: {error.strerror}.") from error
