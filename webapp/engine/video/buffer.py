"""The few seconds of a video that are in memory: a short past to trace lines back through, and a glimpse ahead."""

import math
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, Queue

from webapp.engine.geometry.rects import Rect
from webapp.engine.media.frames import Frame
from webapp.engine.video.detection.changes import Changes

PAST_SECONDS = 3.2  # how far back a line can be traced; it covers the time between two sweeps
AHEAD_SECONDS = 0.6  # long enough to see a line come back after a flash
_PAST_PIXELS = 170_000_000  # these three bound the memory for large frames; a pixel takes a byte and a half
_AHEAD_PIXELS = 50_000_000  # of the frames after the present one
_QUEUED_PIXELS = 50_000_000  # of the frames that wait between the decoding thread and the tracker
_MOST_QUEUED = 256  # frames, however small they are


@dataclass(frozen=True)
class BufferedFrame:
    """A frame, and what the cheap tests made of it. `number` only orders the frames of one buffer."""

    number: int
    frame: Frame
    arrivals: list[Rect]
    is_cut: bool


class FrameBuffer:
    def __init__(self, frames: Generator[Frame, None, None], size: tuple[int, int]) -> None:
        self._frames, self._pixels = frames, size[0] * size[1]
        self._held: deque[BufferedFrame] = deque()

    def buffered_frames(self) -> Generator[BufferedFrame, None, None]:
        """Each frame in turn, with its neighbours at hand."""
        ahead: deque[BufferedFrame] = deque()
        with closing(_prepared(self._frames, min(_QUEUED_PIXELS // self._pixels, _MOST_QUEUED))) as coming:
            for buffered in coming:
                self._held.append(buffered)
                ahead.append(buffered)
                while len(ahead) > 2 and (
                    buffered.frame.start - ahead[0].frame.end >= AHEAD_SECONDS
                    or len(ahead) * self._pixels > _AHEAD_PIXELS
                ):
                    yield self._make_present(ahead.popleft())
        while ahead:
            yield self._make_present(ahead.popleft())

    def _make_present(self, buffered: BufferedFrame) -> BufferedFrame:
        while (past := buffered.number - self._held[0].number) > 2 and (
            buffered.frame.start - self._held[0].frame.end > PAST_SECONDS or past * self._pixels > _PAST_PIXELS
        ):
            self._held.popleft()
        return buffered

    @property
    def oldest(self) -> BufferedFrame:
        return self._held[0]

    def beyond(self, buffered: BufferedFrame, direction: int) -> Iterator[BufferedFrame]:
        """The frames that follow, or with a `direction` of -1 those that precede, the nearest first."""
        first = buffered.number - self._held[0].number + direction
        return (self._held[index] for index in range(first, len(self._held) if direction > 0 else -1, direction))

    def between(self, start: float, end: float) -> list[BufferedFrame]:
        return [buffered for buffered in self._held if start <= buffered.frame.start < end]

    def just_outside(self, start: float, end: float) -> list[Frame]:
        """The frame before a span and the one after it, if they are at hand."""
        return [buffered.frame for buffered in (*self.between(-math.inf, start)[-1:], *self.between(end, math.inf)[:1])]


def _prepared(frames: Generator[Frame, None, None], most: int) -> Generator[BufferedFrame, None, None]:
    """Decoding and the cheap tests have a thread, so that they go on while a line is being read."""
    queue: Queue[BufferedFrame | BaseException | None] = Queue(most)
    stop = threading.Event()

    def produce() -> None:
        changes = Changes()
        try:
            with closing(frames):
                for number, frame in enumerate(frames):
                    queue.put(BufferedFrame(number, frame, changes.arrivals(frame), changes.is_cut(frame)))
                    if stop.is_set():
                        return
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while isinstance(item := queue.get(), BufferedFrame):
            yield item
        if item:
            raise item
    finally:
        stop.set()
        while thread.is_alive():
            with suppress(Empty):
                queue.get(timeout=0.01)
