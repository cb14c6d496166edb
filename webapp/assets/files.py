"""The names of an asset's files in the store: one folder, named by team and SHA-256."""

from webapp.assets.models import Asset


def folder(asset: Asset) -> str:
    return f"teams/{asset.team_id}/{asset.sha256[:2]}/{asset.sha256}"


def original(asset: Asset) -> str:
    return f"{folder(asset)}/original"


def thumbnail(asset: Asset) -> str:
    return f"{folder(asset)}/thumbnail.jpg"


def preview(asset: Asset, page: int) -> str:
    return f"{folder(asset)}/page-{page}.jpg"


def proxy(asset: Asset) -> str:
    return f"{folder(asset)}/proxy.mp4"


def proxy_parts(asset: Asset) -> str:
    return f"{folder(asset)}/proxy-parts"


def proxy_part(asset: Asset, number: int) -> str:
    return f"{proxy_parts(asset)}/{number}.nut"
