"""A video file's packets, on one clock that runs forward."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from webapp.engine.errors import Readable, UnknownKind, UnreadableFile, open_file

MAX_SIDE = 8192  # pixels, the width of 8K
MAX_PIXELS = 8192 * 4320  # of 8K; the frames that are held in memory grow with it
MAX_SECONDS = 24 * 3600  # a day's recording

_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,mpegvideo,mxf,gif,asf,flv,live_flv,ogg,rm,wtv,dv",
    "protocol_whitelist": "none",  # or a playlist that is named .mp4 could read other files
    "fflags": "+genpts+sortdts",  # the second makes an AVI follow its index, so that damage does not shift its clock
}
# Without this, a tag that is not UTF-8 stops PyAV 18, the last for Python 3.11. Later ones lack the option.
_LENIENCE: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
_PICTURE_BRANDS = (b"mif1", b"msf1", b"miaf", b"avif", b"heic")  # of HEIC and AVIF, which are built like MP4
_READ_BYTES = 1 << 18  # at a time; FFmpeg's own small buffer would make many calls into Python
_LATEST_STEP = 60.0  # seconds between two packets; after a longer step, a stream's clock was reset
_EARLIEST_STEP = -0.5  # the same for a step backwards
_SKIPPED_BYTES = 512  # Matroska puts less than this between two packets, unless the demuxer passed over damage

Packet: TypeAlias = "av.Packet[Any]"


@dataclass(frozen=True)
class Bookmark:
    """A key frame's place in a stream that has no index, and the seconds that were added to the clock there."""

    position: int
    shift: float


@contextmanager
def open_container(path: Readable) -> Iterator["Container"]:
    """Raises UnreadableFile."""
    with open_file(path) as file:
        head = file.read(64)
        if not head:
            raise UnknownKind("The file is empty.")
        if any(brand in head for brand in _PICTURE_BRANDS):
            raise UnknownKind
        file.seek(0)
        try:
            options = {"max_pixels": str(2 * MAX_PIXELS)}  # probing decodes a frame, before any limit can be checked
            opened = av.open(
                file, "r", options=options, container_options=dict(_OPTIONS), buffer_size=_READ_BYTES, **_LENIENCE
            )
        except (av.FFmpegError, OSError) as error:
            if head[4:8] == b"ftyp":
                cause = "The video's index is missing or damaged. Its recording or copying may have been cut short."
                raise UnreadableFile(cause) from error
            raise UnknownKind from error
        with opened:
            yield Container(opened, head)


class Container:
    def __init__(self, opened: InputContainer, head: bytes) -> None:
        self._opened, self.head = opened, head
        self.kind = opened.format.name.partition(",")[0]
        self.is_stream = self.kind in ("mpeg", "mpegts")  # it has no index, and its clock may be reset
        pictures = [stream for stream in opened.streams.video if not stream.disposition & Disposition.attached_pic]
        sound = opened.streams.best("audio")
        self.sound = sound if isinstance(sound, av.AudioStream) and sound.codec_context else None
        if not pictures:
            raise UnknownKind("The file holds sound, but no picture.") if opened.streams.audio else UnknownKind()
        if not (known := [stream for stream in pictures if stream.codec_context]):
            raise UnreadableFile("The video's codec is one that cannot be decoded.")
        self.pictures = max(known, key=lambda stream: stream.codec_context.width * stream.codec_context.height)
        self.duration = self._stated_duration()
        self.shift = 0.0  # seconds added to the file's own clock
        self.bookmark: Bookmark | None = None  # of the latest key frame
        self.share_read = 0.0  # of the file's bytes
        self.reached = self.pictures_reached = 0.0  # the latest time in any stream, and in the picture's
        self.suspect_times: list[float] = []  # where data seems to be missing
        check_size(self.pictures.codec_context.width, self.pictures.codec_context.height)
        if self.duration and self.duration > MAX_SECONDS:
            raise UnreadableFile(f"The video lasts {self.duration / 3600:.1f} hours, over the limit of 24 hours.")

    def _stated_duration(self) -> float | None:
        if self.kind == "avi" and self.pictures.frames:  # FFmpeg shortens the duration of one that is cut short
            return float(self.pictures.frames * (self.pictures.time_base or 0))
        if self.kind == "mpegvideo":  # FFmpeg only guesses, from the bit rate
            return None
        seconds = (self._opened.duration or 0) / av.time_base
        if self.kind in ("matroska", "flv"):  # these state when they end
            seconds -= self.start
        return seconds if seconds > 0 and (seconds <= MAX_SECONDS or not self.is_stream) else None

    @property
    def start(self) -> float:
        """When the earliest stream starts."""
        return (self._opened.start_time or 0) / av.time_base

    def seek(self, seconds: float, bookmark: Bookmark | None) -> None:
        """Go to a key frame before that time, where the file allows it."""
        with suppress(av.FFmpegError):
            if bookmark:
                self._opened.seek(bookmark.position, unsupported_byte_offset=True)
                self.shift, self.bookmark = bookmark.shift, bookmark
            elif not self.is_stream and self.pictures.time_base:
                self._opened.seek(int(seconds / self.pictures.time_base), stream=self.pictures)

    def packets(self) -> Iterator[Packet]:
        """The picture's packets and the sound's, as far as they can be found."""
        latest: float | None = None  # the time of the last picture
        step, next_position = 0.0, None
        for packet in self._demuxed():
            is_picture = packet.stream.index == self.pictures.index
            skipped = packet.pos - next_position if packet.pos and next_position and self.kind == "matroska" else 0
            self.share_read = max(self.share_read, (packet.pos or 0) / (self._opened.size or math.inf))
            next_position = packet.pos and max(packet.pos, next_position or 0) + packet.size
            if (packet.is_corrupt or skipped > _SKIPPED_BYTES) and latest is not None:
                self.suspect_times.append(latest)
            if (now := seconds(packet)) is not None:
                now += self.shift
                is_reset = self.is_stream and latest is not None and not _EARLIEST_STEP < now - latest < _LATEST_STEP
                if is_reset and not is_picture:
                    continue
                if is_picture and latest is not None:
                    if is_reset:
                        self.shift += latest + step - now
                        now = latest + step
                    step = now - latest
                if is_picture:
                    latest = self.pictures_reached = now
                self.reached = max(self.reached, now + float((packet.duration or 0) * (packet.time_base or 0)))
                _delay(packet, self.shift)
                if self.is_stream and is_picture and packet.is_keyframe and packet.pos:
                    self.bookmark = Bookmark(packet.pos, self.shift)
            if is_picture or (self.sound and packet.stream.index == self.sound.index):
                yield packet

    def _demuxed(self) -> Iterator[Packet]:
        # PyAV raises IndexError at the end of a broadcast in which a new stream turned up.
        with suppress(av.FFmpegError, IndexError):
            yield from (packet for packet in self._opened.demux() if packet.size)


def seconds(packet: Packet) -> float | None:
    """When it is decoded."""
    stamp = packet.pts if packet.dts is None else packet.dts
    return None if stamp is None or not packet.time_base else float(stamp * packet.time_base)


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise UnreadableFile(f"The video has {width:,} × {height:,} pixels, over the limit of 8K.")


def _delay(packet: Packet, by: float) -> None:
    if ticks := round(by / (packet.time_base or 1)):
        packet.pts = None if packet.pts is None else packet.pts + ticks
        packet.dts = None if packet.dts is None else packet.dts + ticks
