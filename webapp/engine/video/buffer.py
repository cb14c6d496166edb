"""The few seconds of a video that are in memory: a short past to trace lines back through, and a glimpse ahead."""

import math
import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, Queue

from webapp.engine.media.conversion import Box
from webapp.engine.media.frames import Frame
from webapp.engine.video.detection.changes import Changes

PAST_SECONDS = 3.2  # how far back a line can be traced; it covers the time between two sweeps
AHEAD_SECONDS = 0.6  # long enough to see a line come back after a flash
_PAST_PIXELS = 170_000_000  # these three bound the memory for large frames; a pixel takes a byte and a half
_AHEAD_PIXELS = 50_000_000  # of the frames after the present one
_QUEUED_PIXELS = 50_000_000  # of the frames that wait between the decoding thread and the tracker
_MOST_QUEUED = 256  # frames, however small they are


@dataclass(frozen=True)
class Moment:
    """A frame, and what the cheap tests made of it. `number` only orders the moments of one window."""

    number: int
    frame: Frame
    arrivals: list[Box]
    is_cut: bool


class Window:
    def __init__(self, frames: Generator[Frame, None, None], size: tuple[int, int]) -> None:
        self._frames, self._pixels = frames, size[0] * size[1]
        self._held: deque[Moment] = deque()

    def moments(self) -> Generator[Moment, None, None]:
        """Each moment in turn, with its neighbours at hand."""
        ahead: deque[Moment] = deque()
        with closing(_prepared(self._frames, min(_QUEUED_PIXELS // self._pixels, _MOST_QUEUED))) as coming:
            for moment in coming:
                self._held.append(moment)
                ahead.append(moment)
                while len(ahead) > 2 and (
                    moment.frame.start - ahead[0].frame.end >= AHEAD_SECONDS
                    or len(ahead) * self._pixels > _AHEAD_PIXELS
                ):
                    yield self._make_present(ahead.popleft())
        while ahead:
            yield self._make_present(ahead.popleft())

    def _make_present(self, moment: Moment) -> Moment:
        while (past := moment.number - self._held[0].number) > 2 and (
            moment.frame.start - self._held[0].frame.end > PAST_SECONDS or past * self._pixels > _PAST_PIXELS
        ):
            self._held.popleft()
        return moment

    @property
    def oldest(self) -> Moment:
        return self._held[0]

    def beyond(self, moment: Moment, direction: int) -> Iterator[Moment]:
        """The moments that follow, or with a `direction` of -1 those that precede, the nearest first."""
        first = moment.number - self._held[0].number + direction
        return (self._held[index] for index in range(first, len(self._held) if direction > 0 else -1, direction))

    def between(self, start: float, end: float) -> list[Moment]:
        return [moment for moment in self._held if start <= moment.frame.start < end]

    def just_outside(self, start: float, end: float) -> list[Frame]:
        """The frame before a span and the one after it, if they are at hand."""
        return [moment.frame for moment in (*self.between(-math.inf, start)[-1:], *self.between(end, math.inf)[:1])]


def _prepared(frames: Generator[Frame, None, None], most: int) -> Generator[Moment, None, None]:
    """Decoding and the cheap tests have a thread, so that they go on while a line is being read."""
    queue: Queue[Moment | BaseException | None] = Queue(most)
    stop = threading.Event()

    def produce() -> None:
        changes = Changes()
        try:
            with closing(frames):
                for number, frame in enumerate(frames):
                    queue.put(Moment(number, frame, changes.arrivals(frame), changes.is_cut(frame)))
                    if stop.is_set():
                        return
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while isinstance(item := queue.get(), Moment):
            yield item
        if item:
            raise item
    finally:
        stop.set()
        while thread.is_alive():
            with suppress(Empty):
                queue.get(timeout=0.01)
