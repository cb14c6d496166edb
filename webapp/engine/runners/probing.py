"""Decide at once whether a file can be read, in a process of its own.

A decoder that hangs or crashes on a stranger's file must not take the web server with it.
"""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from webapp.engine.errors import UnreadableFile, blaming_no_file
from webapp.engine.media.conversion import Source
from webapp.engine.media.decoder import Video
from webapp.engine.media.frames import Viewport
from webapp.engine.media.opening import open_media
from webapp.engine.media.previews import THUMBNAIL_PIXELS, to_jpeg
from webapp.engine.runners.sandbox import Sandbox
from webapp.engine.selection import WHOLE

_STILL_SECONDS = 10  # the latest time from which a thumbnail is taken, so that checking an upload stays quick
_sandbox = Sandbox(3, 120)  # of its own, so that a pile of uploads holds up no crop


@dataclass(frozen=True)
class Inspection:
    """`facts` are `page_count` and `paged`, and for a video what an asset's row holds of it."""

    facts: dict[str, Any]
    thumbnail: bytes


def inspect(path: Path) -> Inspection:
    """Raises UnreadableFile unless the file is within the limits and a page or frame decodes. Raises InternalError."""
    with blaming_no_file():
        return _sandbox.call(_examine, path.absolute())


def _examine(path: Path) -> Inspection:
    with open_media(path) as media:
        if isinstance(media, Video):
            facts = {"duration": media.duration, "origin": media.origin, "browser_type": media.browser_type}
            size = {"width": media.display.width, "height": media.display.height}
            return _reply(_still_of(media), page_count=1, paged=False, is_video=True, **size, **facts)
        errors = []
        for number in range(1, media.page_count + 1):
            try:
                return _reply(media.page(number), page_count=media.page_count, paged=media.paged)
            except UnreadableFile as error:
                errors.append(error)
        raise errors[0]


def _still_of(video: Video) -> Source:
    """From a little way in, since many start in black."""
    viewport = Viewport.of(video.display, WHOLE, 2 * THUMBNAIL_PIXELS)
    later, first = video.frames(viewport, min((video.duration or 0) / 5, _STILL_SECONDS)), video.frames(viewport)
    return next(chain(later, first)).image()


def _reply(picture: Source, **facts: object) -> Inspection:
    return Inspection(facts, to_jpeg(picture, THUMBNAIL_PIXELS))
