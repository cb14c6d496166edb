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


def proxy(asset: Asset) -> Path:
    return folder(asset) / "proxy.mp4"


def proxy_part(asset: Asset, number: int) -> Path:
    return folder(asset) / "proxy-parts" / f"{number}.nut"


def write(path: Path, content: bytes) -> None:
    """Write a file that a row is about to name. It is on the disk before that row commits."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    flush(path)


def flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
