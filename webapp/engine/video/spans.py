"""Cut a long video into spans that can be read side by side, and join what they give.

A span's reading starts a little early, and goes on past its end until the lines that began in it have gone. So each
line is seen whole by one of them. The cuts depend on the file alone, and so the result does not depend on who reads it.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from webapp.engine import similarity
from webapp.engine.geometry import rects
from webapp.engine.media.container import Bookmark, open_container
from webapp.engine.media.decoder import Video
from webapp.engine.results import Line, Timing
from webapp.engine.selection import Selection
from webapp.engine.video.buffer import PAST_SECONDS

# Seconds.
LEAD = 4.0  # by when the tracker knows what is on screen, and where looking is in vain
DOUBT = 1.0  # two readings may differ by this on when a line began, so both give one that began so near their seam
_LEAST_OVERRUN = DOUBT + PAST_SECONDS  # a line may be found this long after it began
_MOST_OVERRUN = 60.0  # for a ticker's sentence
_LASTING = 15.0  # a line that has shown this long is not waited for: it is given in two pieces, which are joined
_SLACK = 0.2  # by which two spans' readings of one line may differ at either end
_MOST_SCANNING = 300  # spent on finding the key frames of a stream that has no index


@dataclass(frozen=True)
class SpanBounds:
    """It answers for the lines that begin in it. The last has no `end`. `bookmark` lies before its lead."""

    start: float
    end: float | None = None
    bookmark: Bookmark | None = None

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "SpanBounds":
        return cls(fields["start"], fields["end"], fields["bookmark"] and Bookmark(**fields["bookmark"]))

    def is_over(self, now: float, lines: Sequence[float], sentences: Sequence[float]) -> bool:
        """`lines` and a ticker's `sentences` are the starts of those on screen."""
        if self.end is None or now < self.end + _LEAST_OVERRUN:
            return False
        awaited = [*(start for start in lines if now - start < _LASTING), *sentences]
        return now >= self.end + _MOST_OVERRUN or min(awaited, default=math.inf) >= self.end + DOUBT

    def wants(self, line: Line, *, is_first: bool) -> bool:
        """Of the lines that began before it, it gives those that the span before may have left unfinished."""
        if line.start < self.start and not is_first:
            return line.role != "ticker" and line.end > self.start + _LEAST_OVERRUN
        return self.end is None or line.start < self.end + DOUBT


def plan(
    video: Video, selection: Selection, longest: float, tick: Callable[[], None] = lambda: None
) -> list[SpanBounds]:
    """An even number of them, so that two workers end together, or else one. Raises UnreadableFile."""
    end, marks = min(selection.until, video.duration or 0), dict[float, Bookmark]()
    if end - selection.start <= longest:
        return [SpanBounds(selection.start)]
    with open_container(video.path) as container:
        if container.kind == "gif":  # each of its frames is drawn over the last
            return [SpanBounds(selection.start)]
        if container.is_stream:  # it has no index, and may misstate its length
            deadline = time.monotonic() + _MOST_SCANNING
            for _ in container.packets():
                now = container.pictures_reached - video.origin
                if container.bookmark:
                    marks.setdefault(math.ceil(now), container.bookmark)
                tick()
                if now > selection.until or time.monotonic() > deadline:
                    break
            end = min(selection.until, container.pictures_reached - video.origin)
    count = max(2 * math.ceil((end - selection.start) / longest / 2), 1)
    starts = [selection.start, *np.linspace(selection.start, end, count + 1)[1:-1].round(3).tolist()]

    def mark(start: float) -> Bookmark | None:
        return marks.get(max((second for second in marks if second < start - LEAD - 2), default=-1))

    return [
        SpanBounds(start, following, mark(start)) for start, following in zip(starts, [*starts[1:], None], strict=True)
    ]


@dataclass(frozen=True)
class SpanResult:
    """What the reading of one span has given. With `ran_out`, the frames ended before it did."""

    span: SpanBounds
    pieces: Sequence[Line]
    timing: Timing
    ran_out: bool = False


def join(readings: Sequence[SpanResult]) -> tuple[list[Line], Timing]:
    """The pieces and the timing, as one reading would give them. `readings` are in order."""
    pieces = list(readings[0].pieces)
    (start, end), lost = readings[0].timing.read, list(readings[0].timing.lost)
    for before, after in pairwise(readings):
        if before.ran_out:
            break
        seam, stop = after.span.start, before.timing.read[1]
        near = [line for line in before.pieces if line.end > seam - LEAD]
        pieces += [
            line
            for line in after.pieces
            if line.start >= stop
            or not ((line.start < seam and line.end <= stop) or any(_holds(each, line) for each in near))
        ]
        end = max(end, after.timing.read[1]) if end >= seam else end  # unless the span before is still being read
        for first, last in after.timing.lost:
            lost = with_loss(lost, max(first, seam), last)
    return pieces, Timing((start, end), tuple(lost))


def with_loss(lost: Sequence[tuple[float, float]], start: float, end: float) -> list[tuple[float, float]]:
    """Losses that touch become one."""
    if end <= start:
        return list(lost)
    touched = [each for each in lost if each[0] <= end + 1e-3 and start <= each[1] + 1e-3]
    whole = min([start, *(each[0] for each in touched)]), max([end, *(each[1] for each in touched)])
    return sorted([*(each for each in lost if each not in touched), whole])


def _holds(known: Line, line: Line) -> bool:
    """Whether one span's line is all that the next span's is."""
    if (known.role == "ticker") != (line.role == "ticker"):
        return False
    meet = rects.meet(rects.around(np.array(known.polygon)), rects.around(np.array(line.polygon)))
    if line.role == "ticker":
        return (
            meet
            and min(abs(known.start - line.start), abs(known.end - line.end)) < DOUBT
            and known.end > line.end - DOUBT
        )
    is_the_same = similarity.are_alike(known, line) if known.path or line.path else meet
    return is_the_same and known.start - _SLACK <= line.start and line.end <= known.end + _SLACK
