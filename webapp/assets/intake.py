"""Take a file into a team's library, and out again."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from uuid import UUID

from django.db import transaction

from webapp.accounts.models import Membership, Team
from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.engine.inspection import inspect


def add(chunks: Iterable[bytes], name: str, by: Membership, on_new: Callable[[Asset], object]) -> tuple[Asset, bool]:
    """The asset with this content, and whether it is new. Raises UnreadableFile.

    `on_new` runs in the transaction that creates the asset.
    """
    with store.scratch() as incoming:
        sha256 = receive(chunks, incoming)
        same = Asset.objects.filter(team=by.team, sha256=sha256)
        if known := same.first():
            return known, False
        found = inspect(incoming)
        with transaction.atomic():
            _lock_files(by.team_id)
            if known := same.first():
                return known, False
            asset = Asset.objects.create(
                team=by.team,
                uploaded_by=by.user,
                name=name,
                sha256=sha256,
                size=incoming.stat().st_size,
                **found.facts,
            )
            on_new(asset)
            store.write(files.thumbnail(asset), found.thumbnail)
            store.put(files.original(asset), incoming)
    return asset, True


def remove(asset: Asset) -> None:
    """Delete the asset, and its files once that has committed."""
    Asset.objects.filter(pk=asset.pk).delete()
    transaction.on_commit(lambda: _free_files(asset))


@transaction.atomic
def _free_files(asset: Asset) -> None:
    _lock_files(asset.team_id)
    uploaded_again = Asset.objects.filter(team_id=asset.team_id, sha256=asset.sha256).exists()
    if not uploaded_again:
        store.remove(files.folder(asset))


def _lock_files(team_id: UUID) -> None:
    """An upload and a deletion of the same content share a folder, so they take turns."""
    Team.objects.select_for_update().get(pk=team_id)


def receive(chunks: Iterable[bytes], path: Path) -> str:
    """Gives the SHA-256."""
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    store.flush(path)
    return digest.hexdigest()
