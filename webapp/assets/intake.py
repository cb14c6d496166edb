"""Take a file into a team's library, and out again."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.db import transaction

from webapp.accounts import locks
from webapp.accounts.models import Team, User
from webapp.assets import files, incoming, quotas, store
from webapp.assets.models import Asset
from webapp.engine.runners.probing import inspect

Content = Iterable[bytes] | Path  # a path is that of a temporary file, which is taken away


def add(
    content: Content, name: str, team: Team, by: User | None, on_new: Callable[[Asset], object]
) -> tuple[Asset, bool]:
    """The asset with this content, and whether it is new. Raises UnreadableFile or OverQuota.

    `on_new` runs in the transaction that creates the asset.
    """
    locks.let_go()
    with incoming.scratch() as received:
        receive(content, received)
        asset = Asset(team=team, uploaded_by=by, name=name, sha256=store.checksum(received))
        same, asset.size = team.assets.filter(sha256=asset.sha256), received.stat().st_size
        if known := same.first():
            return known, False
        quotas.check(team, asset.size)
        locks.let_go()
        found = inspect(received)
        for field, value in found.facts.items():
            setattr(asset, field, value)
        store.prepare(files.original(asset), received)
        try:
            with locks.turn(team.pk):
                if known := same.first():
                    return known, False
                quotas.check(team, asset.size)  # another upload may have come in between
                asset.save()
                on_new(asset)
                store.write(files.thumbnail(asset), found.thumbnail)
                store.put(files.original(asset), received)
        except Exception:
            free_files(asset)
            raise
    return asset, True


def remove(asset: Asset) -> None:
    """Delete the asset, and its files once that has committed."""
    Asset.objects.filter(pk=asset.pk).delete()
    transaction.on_commit(lambda: free_files(asset))


@transaction.atomic
def free_files(asset: Asset) -> None:
    """Unless the team has that content: an upload of it would share the folder."""
    locks.hold(asset.team_id)
    if not Asset.objects.filter(team_id=asset.team_id, sha256=asset.sha256).exists():
        store.remove(files.folder(asset))


def content_of(upload: UploadedFile) -> Content:
    return Path(upload.temporary_file_path()) if isinstance(upload, TemporaryUploadedFile) else upload.chunks()


def receive(content: Content, path: Path) -> None:
    if isinstance(content, Path):
        shutil.move(content, path)
    else:
        with path.open("wb") as file:
            file.writelines(content)
