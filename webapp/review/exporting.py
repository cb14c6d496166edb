"""An asset's reviewed text, as files."""

from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.engine import page_markup, sandbox, searchable_pdf
from webapp.engine.exports import FORMATS
from webapp.review.results import file_result

TYPES = {"pdf": "application/pdf", "annotated": "image/svg+xml"} | {
    name: f"{chosen.content_type}; charset=utf-8" for name, chosen in FORMATS.items()
}


def files_of(
    asset: Asset, format_name: str, roles: Collection[str] = (), page_number: str | None = None
) -> Iterator[tuple[str, bytes]]:
    """Names and contents: one file, or one for each annotated page. None if the format does not suit the asset."""
    if (result := file_result(asset)) is None:
        return
    is_finished = asset.runs.filter(is_current=True).exists()
    stem = PurePosixPath(asset.base_name.replace("\\", "_")).stem + ("" if is_finished else " (unfinished)")
    if chosen := FORMATS.get(format_name):
        if chosen.suits(result):
            # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
            encoding = "utf-8-sig" if format_name == "csv" else "utf-8"
            yield f"{stem}.{chosen.suffix}", (chosen.header + chosen.render(result, roles)).encode(encoding)
    elif format_name == "pdf" and not asset.is_video:
        with store.scratch() as out:
            pictures = [store.file(files.preview(asset, page.number)) for page in result.pages]
            sandbox.call(searchable_pdf.write, result.pages, pictures, out)
            yield f"{stem} (searchable).pdf", out.read_bytes()
    elif format_name == "annotated" and not asset.is_video:
        for page in (page for page in result.pages if page_number in (None, str(page.number))):
            drawing = page_markup.annotated(page, store.file(files.preview(asset, page.number)).read_bytes())
            yield f"{stem}{f', page {page.number}' * asset.paged} (annotated).svg", drawing.encode()
