"""Where an asset's files lie: one folder, named by team and SHA-256."""

import os
from pathlib import Path

from django.conf import settings

from webapp.assets.models import Asset


def folder(asset: Asset) -> Path:
    return Path(settings.MEDIA_ROOT, "teams", str(asset.team_id), asset.sha256[:2], asset.sha256)


def original(asset: Asset) -> Path:
    return folder(asset) / "original"


def thumbnail(asset: Asset) -> Path:
    return folder(asset) / "thumbnail.jpg"


def preview(asset: Asset, page: int) -> Path:
    return folder(asset) / f"page-{page}.jpg"


def write(path: Path, content: bytes) -> None:
    """Write a file that a row is about to name. It is on the disk before that row commits."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
