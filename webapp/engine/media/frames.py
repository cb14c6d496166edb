"""Decoded frames as a viewer shows them: upright, with square pixels, progressive, in 8 bits."""

import math
import struct
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from PIL import Image

from webapp.engine.media.container import Bookmark
from webapp.engine.results import Interval
from webapp.engine.selection import WHOLE, RelativeRect

_MOST_STRETCH = 4  # a pixel's stated shape beyond this is a fault in the file


@dataclass(frozen=True)
class Frame:
    """`loss` is a span, in or beside this frame, that could not be decoded. `bookmark` leads back to the frame.

    `duration` is the whole video's, as the file states it or, failing that, as its bytes so far suggest.
    """

    start: float
    end: float
    picture: av.VideoFrame = field(repr=False)
    loss: Interval | None = None
    bookmark: Bookmark | None = None
    duration: float = 0.0

    @property
    def luma(self) -> np.ndarray:
        """Brightness (H, W), without a copy."""
        plane = self.picture.planes[0]
        values = np.frombuffer(plane, np.uint8)  # type: ignore[call-overload]
        rows: np.ndarray = values.reshape(-1, plane.line_size)
        return rows[: plane.height, : plane.width]

    def rgb(self) -> np.ndarray:
        return self.picture.to_ndarray(format="rgb24", threads=1)

    def image(self) -> Image.Image:
        return Image.fromarray(self.rgb())


@dataclass(frozen=True)
class Display:
    """The size at which a video is shown, and the filters that stand it upright."""

    width: int
    height: int
    turns: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, picture: av.VideoFrame, pixel_shape: Fraction | None) -> "Display":
        stretch = pixel_shape if pixel_shape and 1 / _MOST_STRETCH <= pixel_shape <= _MOST_STRETCH else 1
        width, height = max(round(picture.width * stretch), 1), picture.height
        matrix = picture.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        swapped = abs(b) > abs(a)
        across, down = (c, b) if swapped else (a, d)
        steps = {("transpose", "cclock_flip"): swapped, ("hflip", ""): across < 0, ("vflip", ""): down < 0}
        turns = tuple(step for step, wanted in steps.items() if wanted)
        return cls(height, width, turns) if swapped else cls(width, height, turns)


@dataclass(frozen=True)
class Viewport:
    """What frames are made to hold: a `region` of the display, at a `size` in pixels."""

    display: Display
    region: RelativeRect
    size: tuple[int, int]

    @classmethod
    def of(cls, display: Display, region: RelativeRect, most_pixels: int) -> "Viewport":
        width, height = (region[2] - region[0]) * display.width, (region[3] - region[1]) * display.height
        scale = min(math.sqrt(most_pixels / (width * height)), 1)
        return cls(display, region, (max(2 * round(scale * width / 2), 2), max(2 * round(scale * height / 2), 2)))

    def to_display(self, points: np.ndarray) -> np.ndarray:
        low, high = np.reshape(self.region, (2, 2)) * [self.display.width, self.display.height]
        placed: np.ndarray = low + points / self.size * (high - low)
        return placed

    def apply(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        """A stream may change its size or colour format at any frame, and each kind needs filters of its own."""
        waiting: deque[Frame] = deque()  # the deinterlacer holds one back
        graph, kind, interlaced = None, None, False
        for count, frame in enumerate(frames):
            picture = frame.picture
            interlaced |= picture.interlaced_frame and min(picture.width, picture.height) > 8
            if kind != (kind := (picture.width, picture.height, picture.format.name, interlaced)):
                yield from _pushed(graph, None, waiting)
                graph = self._graph(picture, interlaced)
            if graph is None:
                yield frame
            else:
                picture.pts, picture.time_base = count, Fraction(1)
                waiting.append(frame)
                yield from _pushed(graph, picture, waiting)
        yield from _pushed(graph, None, waiting)

    def _graph(self, picture: av.VideoFrame, interlaced: bool) -> Graph | None:
        steps = [("bwdif", "mode=send_frame:deint=interlaced")] if interlaced else []
        steps += self.display.turns
        if self.region != WHOLE:
            left, top, right, bottom = self.region
            steps.append(("crop", f"max(2,iw*{right - left}):max(2,ih*{bottom - top}):iw*{left}:ih*{top}:exact=1"))
        if not steps and (picture.width, picture.height, picture.format.name) == (*self.size, "yuv420p"):
            return None
        steps += [("scale", "{}:{}:flags=bilinear".format(*self.size)), ("format", "yuv420p")]
        graph = Graph()
        graph.threads = 1
        source = graph.add_buffer(None, picture.width, picture.height, picture.format, time_base=Fraction(1))
        filters = (graph.add(name, options or None) for name, options in steps)
        graph.link_nodes(source, *filters, graph.add("buffersink")).configure()
        return graph


def _pushed(graph: Graph | None, picture: av.VideoFrame | None, waiting: deque[Frame]) -> Iterator[Frame]:
    if graph is None:
        return
    graph.vpush(picture)
    while waiting:
        try:
            picture = graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            return
        yield replace(waiting.popleft(), picture=picture)
