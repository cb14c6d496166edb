"""A backup is one ZIP file: a manifest, the rows as an SQLite database, and the files that they name.

It is the same whichever database and store it came from, and so it moves an installation between them.
"""

import hashlib
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from webapp.accounts.models import Team, User
from webapp.assets import incoming, store
from webapp.engine.errors import Invalid
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.jobs.outages import Refused
from webapp.operations import databases, inventory

FORMAT_VERSION = 1  # a backup of a later version is refused
_MANIFEST = "manifest.json"  # lists every file with its checksum
_ROWS = "database.sqlite3"  # the rows, as SQLite, whichever database they came from
_FILES = "files"  # the folder of the stored files
_BLOCK_BYTES = 1 << 20  # copied at a time, so that no file is held whole

Tick = Callable[[], None]


def write(path: Path, tick: Tick = lambda: None) -> tuple[int, list[str]]:
    """The number of files, and a sentence on each that is missing or damaged. `path` appears once it is whole."""
    draft = path.with_name(f".textsift-{uuid4().hex}.part")
    try:
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w") as archive:
            outcome = _fill(archive, tick)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return outcome


def _fill(archive: zipfile.ZipFile, tick: Tick) -> tuple[int, list[str]]:
    """A file may be deleted after the rows were copied. Then the rows are copied again, and only new files fetched."""
    digests: dict[str, str] = {}
    missed: set[str] = set()
    while True:
        with incoming.scratch() as rows:
            databases.snapshot(rows)
            with databases.attached(rows):
                wanted = {file.name: file for file in inventory.named(databases.FILE)}
            for name in sorted(wanted.keys() - digests.keys()):
                with suppress(FileNotFoundError):
                    digests[name] = _add(archive, name)
                tick()
            missing = {name for name, file in wanted.items() if file.is_needed and name not in digests}
            if missing <= missed:
                archive.write(rows, _ROWS, zipfile.ZIP_DEFLATED, 1)
                break
            missed |= missing
    held = {name: digests[name] for name in wanted if name in digests}
    about = {
        "format": FORMAT_VERSION,
        "textsift": version("textsift"),
        "made": timezone.now().isoformat(),
        "files": held,
    }
    archive.writestr(_MANIFEST, json.dumps(about, indent=1), zipfile.ZIP_DEFLATED)
    faults = dict.fromkeys(missing, "is missing") | {
        name: "has the wrong checksum" for name, digest in held.items() if wanted[name].sha256 not in ("", digest)
    }
    return len(held), [f"{name}, of “{wanted[name].owner}”, {fault}." for name, fault in sorted(faults.items())]


def _add(archive: zipfile.ZipFile, name: str) -> str:
    digest = hashlib.sha256()
    with store.file(name).open("rb") as file, archive.open(f"{_FILES}/{name}", "w", force_zip64=True) as entry:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
            entry.write(block)
    return digest.hexdigest()


def restore(path: Path, tick: Tick = lambda: None) -> int:
    """Into an installation with no accounts. Gives the number of files. If it raises Refused, no row has changed."""
    _require_empty()
    with _opened(path) as archive, incoming.scratch() as rows:
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] > FORMAT_VERSION:
            raise Refused(f"{path} was written by a newer Textsift ({manifest['textsift']}). Upgrade first.")
        _extract(archive, _ROWS, rows)
        with databases.attached(rows):
            for name, digest in manifest["files"].items():
                _restore_file(archive, name, digest)
                tick()
            with transaction.atomic():
                _require_empty()
                databases.copy(databases.FILE, "default")
                for job in Job.in_hand():
                    queue.requeue(job, {})
    return len(manifest["files"])


def _require_empty() -> None:
    if User.objects.exists() or Team.objects.exists():
        raise Refused("Restoring would replace this installation. Give a new TEXTSIFT_DATA_DIR, or an empty database.")


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        cause = error if isinstance(error, Invalid) else "it is cut short, damaged or of another kind"
        raise Refused(f"{path} is not a whole Textsift backup: {cause}. Copy it again, or use another.") from error


def _restore_file(archive: zipfile.ZipFile, name: str, digest: str) -> None:
    if name.startswith("/") or ".." in PurePosixPath(name).parts:
        raise Invalid(f"it names a file outside the store, {name!r}")
    with incoming.scratch() as made:
        _extract(archive, f"{_FILES}/{name}", made)
        if store.checksum(made) != digest:
            raise Invalid(f"{name} has the wrong checksum")
        store.put(name, made)


def _extract(archive: zipfile.ZipFile, name: str, path: Path) -> None:
    with archive.open(name) as entry, path.open("wb") as file:
        shutil.copyfileobj(entry, file, _BLOCK_BYTES)
