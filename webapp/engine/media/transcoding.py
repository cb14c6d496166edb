"""A copy of a video that every browser plays: H.264 and AAC in MP4, on the clock of the results.

It is made in parts, so that the work can pause, and the parts are then joined.
"""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import asdict
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorRange

from webapp.engine.errors import Readable
from webapp.engine.media.container import Bookmark
from webapp.engine.media.decoder import UNSTATED_MATRIX, Video
from webapp.engine.media.frames import Frame, Viewport
from webapp.engine.selection import WHOLE

_MOST_PIXELS = 1280 * 720  # 720p; the copy is only for looking at, and must be quick to make
_TICKS = 90_000  # of the picture's clock in a second, as in MPEG
_RATE = 48_000  # samples of sound in a second
_LEAD_SECONDS = 1  # added to every time in a part, since the sound's encoder starts before zero
_SLIP = _RATE // 10  # samples; sound that is further from its time is padded or dropped
_H264 = {"preset": "veryfast", "crf": "24", "bf": "0", "g": "50"}  # with no B-frames, parts join at any frame

Place = dict[str, Any]


def write_part(
    video: Video, path: Path, place: Place | None, threads: int, go_on: Callable[[Frame], bool]
) -> Place | None:
    """From `place`, while `go_on` agrees to each frame. The next place, or None at the end of the video."""
    place = place or {"time": 0.0, "heard": 0, "bookmark": None}
    viewport, bookmark = (
        Viewport.of(video.display, WHOLE, _MOST_PIXELS),
        place["bookmark"] and Bookmark(**place["bookmark"]),
    )
    with av.open(str(path), "w", "nut") as out:
        stream = out.add_stream("libx264", options=dict(_H264))
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = viewport.size
        codec.thread_count, codec.thread_type = threads, "AUTO"
        stream.time_base = codec.time_base = Fraction(1, _TICKS)
        sound = _Sound(out, place["heard"]) if video.has_sound else None
        following, written = None, False
        with closing(video.frames(viewport, place["time"], bookmark, threads, sound.add if sound else None)) as frames:
            for frame in frames:
                if written and not go_on(frame):
                    following = {
                        "time": (frame.start + frame.end) / 2,
                        "bookmark": frame.bookmark and asdict(frame.bookmark),
                    }
                    break
                picture = _in_studio_range(frame.picture)
                if not written:
                    _describe_colours(stream, picture, video)
                written = True
                picture.pts, picture.time_base = round((frame.start + _LEAD_SECONDS) * _TICKS), Fraction(1, _TICKS)
                picture.pict_type = PictureType.NONE
                out.mux(stream.encode(picture))
        out.mux(stream.encode(None))
        heard = sound.finish() if sound else 0
    return following and {**following, "heard": heard}


def _in_studio_range(picture: av.VideoFrame) -> av.VideoFrame:
    """Some players take every H.264 picture to run from 16 to 235, whatever it states."""
    if picture.color_range != ColorRange.JPEG:
        return picture
    return picture.reformat(src_color_range=ColorRange.JPEG, dst_color_range=ColorRange.MPEG)


def _describe_colours(stream: av.VideoStream, picture: av.VideoFrame, video: Video) -> None:
    """Where no matrix is stated, players go by the size, and the copy's is not the original's."""
    codec = stream.codec_context
    codec.color_range = ColorRange.MPEG
    codec.colorspace = video.matrix if picture.colorspace == UNSTATED_MATRIX else picture.colorspace
    codec.color_primaries, codec.color_trc = picture.color_primaries, picture.color_trc


class _Sound:
    def __init__(self, out: OutputContainer, start: int) -> None:
        self._out, self._next = out, start  # in samples
        self._stream = out.add_stream("aac", rate=_RATE, layout="stereo")
        self._kind: tuple[str, str, int] | None = None
        self._resampler = av.AudioResampler()

    def add(self, piece: av.AudioFrame, time: float) -> None:
        """A broadcast changes between stereo and surround as it goes."""
        if self._kind != (kind := (piece.format.name, piece.layout.name, piece.sample_rate)):
            self._kind, self._resampler = kind, av.AudioResampler("fltp", "stereo", _RATE)
        late = round(time * _RATE) - self._next
        if late < -(_SLIP if self._stream.frames else 0):
            return
        for start in range(0, late if late > _SLIP else 0, _RATE):
            self._write(np.zeros((2, min(_RATE, late - start)), np.float32))
        piece.pts = None
        for resampled in self._resampler.resample(piece):
            self._write(resampled.to_ndarray())

    def finish(self) -> int:
        self._out.mux(self._stream.encode(None))
        return self._next

    def _write(self, samples: np.ndarray) -> None:
        piece = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
        piece.sample_rate, piece.time_base = _RATE, Fraction(1, _RATE)
        piece.pts = self._next + _LEAD_SECONDS * _RATE
        self._next += piece.samples
        self._out.mux(self._stream.encode(piece))


def join(parts: Iterable[Readable], path: Path, tick: Callable[[], None]) -> None:
    first, *rest = parts
    options = {"movflags": "+faststart"}
    with first.open("rb") as start, av.open(start, "r", "nut") as model, av.open(str(path), "w", "mp4", options) as out:
        streams = [out.add_stream_from_template(stream) for stream in model.streams]
        reached = [-np.inf] * len(streams)
        for part in chain([first], rest):
            with part.open("rb") as file, av.open(file, "r", "nut") as source:
                for packet in source.demux():
                    if packet.pts is None or not packet.time_base:
                        continue
                    packet.pts = packet.dts = packet.pts - round(_LEAD_SECONDS / packet.time_base)
                    index = packet.stream.index
                    if packet.pts > reached[index]:  # each part's sound starts a little early
                        reached[index], packet.stream = packet.pts, streams[index]
                        out.mux(packet)
                        tick()
