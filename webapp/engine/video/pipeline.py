"""Read a video, or a part of it, from the start or from a saved place."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from typing import Any

import cv2
import numpy as np

from webapp.engine import timecodes
from webapp.engine.errors import UnreadableFile
from webapp.engine.geometry import quads
from webapp.engine.media.container import Bookmark
from webapp.engine.media.decoder import Video
from webapp.engine.media.frames import Viewport
from webapp.engine.results import FileResult, Interval, Line, PageResult, Timing
from webapp.engine.selection import LONGEST_SPAN_SECONDS, Selection
from webapp.engine.video import roles, spans
from webapp.engine.video.buffer import PAST_SECONDS, BufferedFrame, FrameBuffer
from webapp.engine.video.tracking.tracker import Tracker
from webapp.engine.zoo import presets

_MOST_PIXELS = 2560 * 1440  # a larger frame is shrunk to this
_MOST_LISTED = 20  # lost spans in the warning


class SpanReader:
    """Of one span. `saved` is what `place` gave. The lines that were given before then are not given again."""

    def __init__(
        self,
        video: Video,
        preset: presets.Preset,
        selection: Selection,
        cores: int,
        saved: dict[str, Any] | None = None,
        span: spans.SpanBounds | None = None,
    ) -> None:
        self._span = span or spans.SpanBounds(selection.start)
        self._is_first = self._span.start == selection.start
        self._selection = selection = replace(selection, start=max(self._span.start - spans.LEAD, selection.start))
        self._saved, self.ran_out = saved, False
        self._viewport = Viewport.of(video.display, selection.region, _MOST_PIXELS)
        self._lost: list[Interval] = [(start, end) for start, end in saved["lost"]] if saved else []
        self._reached: float = saved["reached"] if saved else selection.start
        # The buffer is filled again, so that a line found just after the pause can be traced back.
        start = max(saved["time"] - PAST_SECONDS, selection.start) if saved else selection.start
        bookmark = Bookmark(**saved["bookmark"]) if saved and saved["bookmark"] else self._span.bookmark
        self._buffer = FrameBuffer(video.frames(self._viewport, start, bookmark, cores), self._viewport.size)
        pipeline = presets.ready(preset, max(cores // 2, 1))  # decoding keeps the other half busy
        cv2.setNumThreads(1)  # its work here comes in pieces too small to share out
        self._tracker = Tracker(pipeline, self._buffer, selection.start)
        self._current: BufferedFrame | None = None
        self._duration = math.inf

    @property
    def timing(self) -> Timing:
        lost = tuple((round(start, 3), round(end, 3)) for start, end in self._lost)
        return Timing((self._selection.start, round(self._reached, 3)), lost)

    @property
    def progress(self) -> float:
        start, end = self._selection.start, self._span.end or min(self._selection.until, self._duration)
        return min((self._reached - start) / max(end - start, 1e-3), 1.0)

    @property
    def can_pause(self) -> bool:
        return self._current is not None and self._tracker.can_pause

    def place(self) -> dict[str, Any]:
        """For JSON. Ask only while `can_pause` holds."""
        assert self._current
        bookmark = self._buffer.oldest.frame.bookmark
        return {
            "time": (self._current.frame.start + self._current.frame.end) / 2,
            "reached": self._reached,
            "bookmark": bookmark and asdict(bookmark),
            "lost": list(self._lost),
            "tracker": self._tracker.state(),
        }

    def steps(self) -> Generator[list[Line], None, None]:
        """After each frame, the lines that ended with it, for `conclude`. Raises UnreadableFile."""
        saved, end = self._saved, self._selection.until
        with closing(self._buffer.buffered_frames()) as buffered_frames:
            for buffered in buffered_frames:
                frame = buffered.frame
                if saved:
                    if frame.end > saved["time"]:
                        self._tracker.restore(saved["tracker"], buffered)
                        saved = None
                    continue
                if frame.loss:
                    self._lost = spans.with_loss(
                        self._lost, max(frame.loss[0], self._selection.start), min(frame.loss[1], end)
                    )
                if frame.start >= end:
                    break
                self._current, self._reached = buffered, max(min(frame.end, end), self._selection.start)
                self._duration = frame.duration
                yield self._wanted(self._tracker.feed(buffered))
                if (
                    self._span.end
                    and frame.end > self._span.end
                    and self._span.is_over(frame.end, *self._tracker.starts)
                ):
                    break
            else:
                self.ran_out = self._reached < (self._span.end or 0)
        if self._reached <= self._selection.start and self._is_first:
            raise UnreadableFile(f"The video has no frame to read from {timecodes.clock(self._selection.start)} on.")
        self._current = None
        yield self._wanted(self._tracker.finish())

    def _wanted(self, ended: Sequence[Line]) -> list[Line]:
        return [line for line in map(self._finished, ended) if self._span.wants(line, is_first=self._is_first)]

    def _finished(self, line: Line) -> Line:
        """In the display's pixels, and to the millisecond."""
        viewport, display = self._viewport, self._viewport.display
        zero = viewport.to_display(np.zeros(2))
        path = [
            [round(time, 3), *(viewport.to_display(np.array(by)) - zero).round(1).tolist()] for time, *by in line.path
        ]
        edge = np.inf if path else 0  # a moving line may have been found as it came in

        def placed(polygon: list[list[float]]) -> list[list[float]]:
            corners = viewport.to_display(np.array(polygon))
            return quads.to_polygon(corners.clip(-edge, np.add((display.width, display.height), edge)))

        start, end = max(line.start, self._selection.start), min(line.end, self._selection.until)
        return replace(line.moved(placed), start=round(start, 3), end=round(end, 3), path=tuple(path))


def conclude(found: Sequence[Line], size: tuple[int, int], timing: Timing) -> PageResult:
    kept, rejected = roles.conclude(found, size, timing.read)
    return PageResult(1, *size, tuple(kept), tuple(rejected))


def read_whole(
    name: str,
    video: Video,
    preset: presets.Preset,
    selection: Selection,
    tick: Callable[[float], None],
    longest_span: float = LONGEST_SPAN_SECONDS,
) -> FileResult:
    """In one go, on every core. `tick` is told the share that is done. Raises UnreadableFile."""
    plan, results = spans.plan(video, selection, longest_span), list[spans.SpanResult]()
    for span in plan:
        reading, found = SpanReader(video, preset, selection, presets.cores(), span=span), []
        with closing(reading.steps()) as steps:
            for ended in steps:
                found += ended
                tick((len(results) + reading.progress) / len(plan))
        results.append(spans.SpanResult(span, found, reading.timing, reading.ran_out))
        if reading.ran_out:
            break
    pieces, timing = spans.join(results)
    page = conclude(pieces, video.size, timing)
    return FileResult(name, False, preset.model_names, (page,), tuple(warnings(timing)), timing)


def warnings(timing: Timing) -> list[str]:
    if not timing.lost:
        return []
    spans = [f"{timecodes.clock(start)} to {timecodes.clock(end)}" for start, end in timing.lost[:_MOST_LISTED]]
    more = f", and {len(timing.lost) - _MOST_LISTED} more" if len(timing.lost) > _MOST_LISTED else ""
    return [f"The video is damaged or cut short. Text may be missing from {', '.join(spans)}{more}."]
