"""Decode a video one frame at a time, with times from its timestamps, and note the spans that are lost."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import av

from webapp.engine.errors import Readable, UnreadableFile
from webapp.engine.media import container as containers
from webapp.engine.media.container import Bookmark, Container, Packet, open_container
from webapp.engine.media.frames import Display, Frame, Viewport

_USUAL_STEP = 0.04  # seconds, for a lone frame that states no duration
_LEAST_STEP = 0.001  # seconds between two frames; results are given to the millisecond
_SEEK_MARGIN = 1.0  # seconds; frames are shown later than they are decoded
_SEEK_MARGINS = (_SEEK_MARGIN, 30, 300, 3000)  # each is tried in turn, and then the start of the file
_MOST_HELD_BYTES = 64_000_000  # of packets, while looking for the key frame to start from
_NEAR = 1.0  # seconds between missing data and the gap that it explains
_SHORTFALL = 1.0  # seconds; a file that ends this much sooner than it says is cut short
_LATE = 0.1  # seconds; browsers disagree on the clock of a file that starts later
UNSTATED_MATRIX = 2  # colour matrices are numbered as in H.273
_BT_709 = 1  # the usual matrix of high definition
_BT_601 = 6  # the usual matrix of standard definition
_HIGH_DEFINITION = 720  # rows from which players assume BT.709
_NO_FRAME = "No frame of the video can be decoded. The file is damaged, or protected against copying."

# By container: its type, and the codecs of picture and sound that every browser plays in it.
_FOR_BROWSERS = {
    "mov": ("video/mp4", {"h264"}, {"aac", "mp3"}),
    "matroska": ("video/webm", {"vp8", "vp9"}, {"vorbis", "opus"}),
}

Listener = Callable[[av.AudioFrame, float], None]  # a piece of sound, and the time at which it starts


@dataclass(frozen=True)
class Video:
    """`origin` is the first frame's time on the file's own clock. Every other time counts from there."""

    path: Readable
    display: Display
    origin: float
    duration: float | None  # as the file states it
    has_sound: bool
    browser_type: str  # empty unless browsers play the file as it is
    matrix: int  # the colour matrix of those of its frames that state none

    @property
    def size(self) -> tuple[int, int]:
        return self.display.width, self.display.height

    def frames(
        self,
        viewport: Viewport,
        start: float = 0.0,
        bookmark: Bookmark | None = None,
        threads: int = 1,
        listener: Listener | None = None,
    ) -> Generator[Frame, None, None]:
        """From the frame that shows at `start`. `bookmark` is that of any frame before it. Raises UnreadableFile."""
        for margin in (*(margin for margin in _SEEK_MARGINS if margin < start), math.inf):
            with open_container(self.path) as container:
                container.pictures.codec_context.thread_type = "AUTO"
                container.pictures.codec_context.thread_count = threads
                target = self.origin + start - margin
                seeking = margin < start and container.kind != "gif"  # each of its frames is drawn over the last
                if seeking:
                    container.seek(target, bookmark if margin == _SEEK_MARGIN else None)
                packets = _from_key_frame(container, target) if seeking else container.packets()
                frames = _timed(_Decoder(container, self.origin, listener).frames(packets), container, self.origin)
                first = next(frames, None)
                if seeking and not (first and first.start <= start):  # damage, or an index that is wrong
                    continue
                if first:
                    wanted = (frame for frame in chain([first], frames) if frame.end > start or _lost_at(frame, start))
                    yield from viewport.apply(wanted)
                return


def open_video(path: Readable) -> Video:
    """Check a file's kind and limits, and that a frame of it decodes. Raises UnreadableFile."""
    with open_container(path) as container:
        stream, decoder = container.pictures, _Decoder(container, 0.0, None)
        first = next(decoder.frames(container.packets()), None)
        if first is None:
            raise UnreadableFile(_NO_FRAME)
        origin = first.start
        if first.loss and stream.start_time is not None and stream.time_base:  # the true first frame is lost
            origin = min(origin, float(stream.start_time * stream.time_base))
        display = Display.of(first.picture, stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio)
        duration = container.duration and max(container.start + container.duration - origin, _USUAL_STEP)
        browser_type = _browser_type(container, first.picture, display) if abs(origin) < _LATE else ""
        return Video(path, display, origin, duration, container.sound is not None, browser_type, _matrix(first.picture))


def _matrix(picture: av.VideoFrame) -> int:
    """Players go by the size where the file states none. Where it states one, FFmpeg's filters convert to BT.601."""
    is_unstated = picture.colorspace == UNSTATED_MATRIX and picture.format.name.startswith(("yuv4", "nv"))
    return _BT_709 if is_unstated and picture.height >= _HIGH_DEFINITION else _BT_601


def _browser_type(container: Container, picture: av.VideoFrame, display: Display) -> str:
    name, picture_codecs, sound_codecs = _FOR_BROWSERS.get(container.kind, ("", set(), set()))
    is_plain = (
        container.pictures.codec_context.codec.canonical_name in picture_codecs
        and (container.sound is None or container.sound.codec_context.codec.canonical_name in sound_codecs)
        and picture.format.name in ("yuv420p", "yuvj420p")
        and not picture.interlaced_frame
        and {picture.width, picture.height} == {display.width, display.height}
        and container.duration is not None
        and (container.kind == "mov" or (b"webm" in container.head and not display.turns))
    )
    return name if is_plain else ""


def _lost_at(frame: Frame, time: float) -> bool:
    return frame.loss is not None and frame.loss[1] > time


def _from_key_frame(container: Container, time: float) -> Iterator[Packet]:
    """Passes over the packets before the last key frame that precedes `time`."""
    held: deque[Packet] = deque()
    packets, size = container.packets(), 0
    for packet in packets:
        is_picture = packet.stream.type == "video"
        is_due = is_picture and (now := containers.seconds(packet)) is not None and now > time
        if is_picture and packet.is_keyframe and not is_due:
            held.clear()
            size = 0
        held.append(packet)
        size += packet.size
        if is_due or size > _MOST_HELD_BYTES:
            break
    while held:
        yield held.popleft()
    yield from packets


class _Decoder:
    def __init__(self, container: Container, origin: float, listener: Listener | None) -> None:
        self._container, self._origin, self._listener = container, origin, listener
        self._failed = False  # since the last frame
        self._bookmarks: deque[tuple[float, Bookmark]] = deque()

    def frames(self, packets: Iterator[Packet]) -> Iterator[Frame]:
        """Each `end` is only the frame's own claim. `loss` marks damage, which lasts until the next key frame."""
        container = self._container
        last, step, tainted, bookmark = None, _USUAL_STEP, False, None
        for picture in self._pictures(packets):
            containers.check_size(picture.width, picture.height)
            base = container.pictures.time_base or 0
            stamp = picture.dts if container.kind == "avi" else picture.pts  # AVI stores no times of showing
            start = 0.0 if stamp is None else float(stamp * base) - self._origin
            is_guessed = last is not None and (stamp is None or start < last.start + _LEAST_STEP)
            if last and is_guessed:  # half a step lets the file's own clock catch up
                start = last.start + max(step if stamp is None else step / 2, _LEAST_STEP)
            due = last.start + step if last else min(start, 0.0)
            is_gap = start - due > 0.75 * step
            failed = self._failed and (last is not None or not container.is_stream)  # a capture starts anywhere
            # A decoder that reorders frames gives those that it held first, so the gap comes after the failure.
            missing = failed or (is_gap and last is not None and (tainted or self._is_suspect(due, start)))
            tainted = picture.is_corrupt or (not picture.key_frame and (tainted or missing))
            if last and not (missing or is_guessed):
                step = start - last.start
            end = start + (float((picture.duration or 0) * base) or step)
            loss = (min(due, start) if missing else start, end if tainted else start)
            while self._bookmarks and self._bookmarks[0][0] < start + self._origin - _SEEK_MARGIN:
                bookmark = self._bookmarks.popleft()[1]
            last = Frame(start, end, picture, loss if loss[1] > loss[0] else None, bookmark, self._duration())
            self._failed = False
            yield last

    def _duration(self) -> float:
        """A stream states only its first and last times, and its clock may be reset between them."""
        container = self._container
        stated, reckoned = container.duration or 0, (container.reached - self._origin) / max(container.share_read, 1e-9)
        return stated if stated and (not container.is_stream or reckoned / 2 < stated < 2 * reckoned) else reckoned

    def _is_suspect(self, start: float, end: float) -> bool:
        times = self._container.suspect_times
        times[:] = [time for time in times if time - self._origin > start - _NEAR]
        return any(time - self._origin < end + _NEAR for time in times)

    def _pictures(self, packets: Iterator[Packet]) -> Iterator[av.VideoFrame]:
        container, marked = self._container, None
        for packet in chain(packets, [None]):
            if packet is not None and packet.stream.type == "audio":
                self._listen(packet)
                continue
            if container.bookmark and container.bookmark is not marked:
                marked = container.bookmark
                self._bookmarks.append((container.reached, marked))
            try:
                yield from container.pictures.codec_context.decode(packet)
            except av.FFmpegError:
                self._failed = True

    def _listen(self, packet: Packet) -> None:
        if self._listener and self._container.sound:
            with suppress(av.FFmpegError):  # damaged sound becomes silence
                for sound in self._container.sound.codec_context.decode(packet):
                    if sound.pts is not None and packet.time_base:
                        self._listener(sound, float(sound.pts * packet.time_base) - self._origin)


def _timed(frames: Iterator[Frame], container: Container, origin: float) -> Iterator[Frame]:
    """A frame lasts until the next starts, or until a loss does. The last tells of whatever is missing after it."""
    last = None
    for frame in frames:
        if last and frame.start > containers.MAX_SECONDS + 1e-6:
            yield replace(last, loss=(last.end, max(container.duration or 0, frame.end)))
            return
        if last:
            yield replace(last, end=frame.loss[0] if frame.loss else frame.start)
        last = frame
    if last is None:
        return
    stated = container.start + (container.duration or 0)
    if not container.is_stream and container.duration and stated - container.reached > _SHORTFALL:
        last = replace(last, loss=(last.loss[0] if last.loss else last.end, stated - origin))
    elif container.pictures_reached - origin - last.end > _SHORTFALL:  # its last packets gave no frames
        last = replace(last, loss=(last.loss[0] if last.loss else last.end, container.pictures_reached - origin))
    yield last
