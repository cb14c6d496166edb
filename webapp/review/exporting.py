"""An asset's reviewed text, as files that are made while they are sent."""

import codecs
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import PurePosixPath

from django.http import HttpResponseBase

from webapp.accounts import locks
from webapp.assets import files, incoming, sending, store
from webapp.assets.models import Asset
from webapp.detections import sources
from webapp.engine.errors import UnreadableFile
from webapp.engine.export import xml_formats, zip_stream
from webapp.engine.export.formats import FORMATS, Detail
from webapp.engine.export.pdf import searchable, text_layer
from webapp.engine.results import FileResult
from webapp.engine.runners.sandbox import Sandbox
from webapp.review.results import file_result

TYPES = {"pdf": "application/pdf", "annotated": "image/svg+xml"} | {
    name: f"{chosen.content_type}; charset=utf-8" for name, chosen in FORMATS.items()
}
_BLOCK_BYTES = 1 << 20  # read at a time, so that no PDF is held whole
_sandbox = Sandbox(2, 3600)  # of its own, so that a long book holds up no crop

File = tuple[str, Iterable[bytes]]  # a name, and the pieces of the content


class NothingToExport(Exception):
    """The message says why."""


def suits(asset: Asset, format_name: str) -> bool:
    """Whether something of it has been read, and the format can hold that."""
    run = sources.run_of(asset) if _can_hold(format_name, asset) else None
    return run is not None and sources.has_text(run)


def _can_hold(format_name: str, asset: Asset) -> bool:
    needs = FORMATS[format_name].needs if format_name in FORMATS else "picture"
    return format_name in TYPES and needs in ("", "video" if asset.is_video else "picture")


def one_file(asset: Asset, format_name: str, roles: Collection[str], page_number: str | None) -> File:
    """Raises NothingToExport or UnreadableFile."""
    for file in files_of(asset, format_name, roles, page_number):
        return file
    raise NothingToExport("Nothing has been read that suits this format. Subtitles need a video, and pages a picture.")


def download(asset: Asset, format_name: str, roles: Collection[str], page_number: str | None) -> HttpResponseBase:
    """The same, as a reply."""
    name, pieces = one_file(asset, format_name, roles, page_number)
    return sending.streamed(pieces, TYPES[format_name], name)


def files_of(
    asset: Asset, format_name: str, roles: Collection[str] = (), page_number: str | None = None
) -> Iterator[File]:
    """One file, or one for each annotated page. None unless the format `suits`. Raises UnreadableFile."""
    chosen = FORMATS.get(format_name)
    detail = chosen.detail if chosen else Detail.WORDS
    if not _can_hold(format_name, asset) or (result := file_result(asset, detail)) is None:
        return
    is_finished = asset.runs.filter(is_current=True).exists()
    stem = PurePosixPath(asset.base_name.replace("\\", "_")).stem + ("" if is_finished else " (unfinished)")
    if chosen:
        pieces = chain([chosen.header], chosen.render(result, roles))
        yield f"{stem}.{chosen.suffix}", codecs.iterencode(pieces, chosen.file_encoding)
    elif format_name == "pdf":
        blocks = _pdf(asset, result)
        yield f"{stem} (searchable).pdf", chain([next(blocks)], blocks)  # so that a failure comes before its name
    else:
        numbers = [number for number, page in sources.pages_of(asset).items() if not page.error]
        for page in (result.pages[at] for at, number in enumerate(numbers) if page_number in (None, str(number))):
            drawing = xml_formats.annotated(page, store.file(files.preview(asset, page.number)).read_bytes())
            yield f"{stem}{f', page {page.number}' if asset.paged else ''} (annotated).svg", [drawing.encode()]


def _pdf(asset: Asset, result: FileResult) -> Iterator[bytes]:
    layers = [text_layer.of(page) for page in result.pages]
    locks.let_go()
    with incoming.scratch() as out:
        with store.on_disk(files.original(asset)) as original:
            _sandbox.call(searchable.write, original, layers, out)
        with out.open("rb") as file:
            yield from iter(partial(file.read, _BLOCK_BYTES), b"")


def archive(assets: Sequence[Asset], format_name: str) -> Iterator[bytes]:
    """A ZIP file. What could not be exported is listed in it."""
    return zip_stream.zipped(_under_distinct_names(_all_files(assets, format_name)))


def _all_files(assets: Sequence[Asset], format_name: str) -> Iterator[File]:
    left_out = []
    for asset in assets:
        cause = "It has not been read, has been deleted, or does not suit the format."
        try:
            for file in files_of(asset, format_name):
                cause = ""
                yield file
        except UnreadableFile as error:
            cause = str(error)
        if cause:
            left_out.append(f"{xml_formats.printable(asset.name)}: {cause}\n".encode())
    if left_out:
        yield "Not exported.txt", left_out


def _under_distinct_names(made: Iterable[File]) -> Iterator[File]:
    taken = set[str]()
    for name, pieces in made:
        yield zip_stream.unused(xml_formats.printable(name), taken), pieces
