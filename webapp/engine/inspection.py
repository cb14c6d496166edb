"""Decide at once whether a file can be read, in a process of its own.

A decoder that hangs or crashes on a stranger's file must not take the web server with it.
"""

import multiprocessing
import signal
import threading
from dataclasses import dataclass
from itertools import chain
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from webapp.engine.display import Source
from webapp.engine.media import open_media
from webapp.engine.previews import THUMBNAIL_PIXELS, to_jpeg
from webapp.engine.unreadable import UnreadableFile
from webapp.engine.video.decoding import Video
from webapp.engine.video.frames import Cut
from webapp.engine.video.limits import WHOLE

_STILL_SECONDS = 10
_TIME_LIMIT = 120  # seconds
_AT_ONCE = threading.Semaphore(4)  # each may take a gigabyte

# Forked from a process that has the decoders loaded, since loading them takes longer than most files do.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([__name__])


@dataclass(frozen=True)
class Inspection:
    """`facts` are `page_count` and `paged`, and for a video what an asset's row holds of it."""

    facts: dict[str, Any]
    thumbnail: bytes


def inspect(path: Path) -> Inspection:
    """Raises UnreadableFile unless the file is within the limits and one of its pages or frames decodes."""
    ours, theirs = _processes.Pipe(duplex=False)
    process = _processes.Process(target=_answer, args=(path.absolute(), theirs), daemon=True)
    with _AT_ONCE, ours:
        with theirs:
            process.start()
        try:
            reply: Inspection | UnreadableFile | None = ours.recv()
        except EOFError:
            reply = None
        process.join()
    if isinstance(reply, Inspection):
        return reply
    if process.exitcode == -signal.SIGALRM:
        raise UnreadableFile(f"The file took more than {_TIME_LIMIT} seconds to open.")
    raise reply or UnreadableFile("The decoder crashed on this file, which is probably damaged.")


def _answer(path: Path, pipe: Connection) -> None:
    signal.alarm(_TIME_LIMIT)  # which ends the process, even inside a decoder
    try:
        pipe.send(_examine(path))
    except UnreadableFile as refusal:
        pipe.send(refusal)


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
    cut = Cut.of(video.display, WHOLE, 2 * THUMBNAIL_PIXELS)
    later, first = video.frames(cut, min((video.duration or 0) / 5, _STILL_SECONDS)), video.frames(cut)
    return next(chain(later, first)).image()


def _reply(picture: Source, **facts: object) -> Inspection:
    return Inspection(facts, to_jpeg(picture, THUMBNAIL_PIXELS))
