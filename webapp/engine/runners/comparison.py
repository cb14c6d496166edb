"""Read one picture with several sets of models. For the sandbox."""

from collections.abc import Sequence
from pathlib import Path

from webapp.engine.errors import Readable
from webapp.engine.media import previews
from webapp.engine.media.documents import open_document
from webapp.engine.results import PageResult

Files = tuple[str, Readable | None, Readable, Readable]  # a preset's name, locator, verifier and reader
_SHOWN_PIXELS = 1_000_000  # the picture is shown at half of the page's width


def read(path: Path, choices: Sequence[Files]) -> tuple[bytes, list[PageResult]]:
    """A JPEG of its first page, and each choice's reading of that. Raises UnreadableFile."""
    from webapp.engine.zoo import presets  # a process that only crops has no need of the networks

    with open_document(path) as document:
        page = document.page(1)
        readings = [presets.ready(presets.from_files(*files)).read(page) for files in choices]
        return previews.to_jpeg(page, _SHOWN_PIXELS), readings
