"""Take a video's frames in turn, keep a track for each line on screen, and give each line when it has gone."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from itertools import takewhile
from typing import Any

import numpy as np

from webapp.engine import similarity
from webapp.engine.geometry import rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.ocr import line_builder
from webapp.engine.ocr.pipeline import Pipeline
from webapp.engine.results import Line
from webapp.engine.video import roles, voting
from webapp.engine.video.buffer import BufferedFrame, FrameBuffer
from webapp.engine.video.detection import region_ocr
from webapp.engine.video.detection.region_ocr import RegionOcr
from webapp.engine.video.detection.scheduler import Scheduler
from webapp.engine.video.tracking import box_refinement, finalising
from webapp.engine.video.tracking.follower import Follower
from webapp.engine.video.tracking.ticker import Tape, TickerFollower
from webapp.engine.video.tracking.track import Track

_INSIDE = 0.5  # share of a box
_EXPLAINED = 0.75  # share of an arrival
_FRESH_SECONDS = 0.25  # what changes faster than this, such as a timecode, is not chased
_AFTERMATH_SECONDS = 0.07  # from a change of text to the look at it, when its own arrival is told too

State = dict[str, list[dict[str, Any]]]


class Tracker:
    def __init__(self, pipeline: Pipeline, buffer: FrameBuffer, earliest: float) -> None:
        """No line starts before `earliest`."""
        self._buffer, self._ocr, self._earliest = buffer, RegionOcr(pipeline), earliest
        self._scheduler = Scheduler(self._ocr)
        self._followers: list[Follower] = []
        self._tickers: list[TickerFollower] = []
        self._changed: list[tuple[float, Rect]] = []  # where a line became another, and when to look
        self._replaced: deque[tuple[float, Rect]] = deque(maxlen=50)  # no line there is traced back past that time
        self._rolling_in: list[tuple[float, Rect]] = []  # where not to look, and until when
        self._done: list[Line] = []

    def state(self) -> State:
        """The lines on screen, as JSON can hold them."""
        return {
            "tracks": [asdict(follower.track) for follower in self._followers],
            "tapes": [asdict(ticker.tape) for ticker in self._tickers],
        }

    def restore(self, state: State, buffered: BufferedFrame) -> None:
        """`buffered` is the last that was fed before `state` was taken."""
        tools = (self._buffer, self._ocr)
        self._followers = [Follower(Track.from_dict(fields), buffered, 1, *tools) for fields in state["tracks"]]
        self._tickers = [TickerFollower(Tape.from_dict(fields), buffered, *tools) for fields in state["tapes"]]

    @property
    def can_pause(self) -> bool:
        return not self._changed and not any(follower.is_skipping for follower in self._followers)

    @property
    def starts(self) -> tuple[list[float], list[float]]:
        """Of the lines on screen, and of each ticker's first sentence."""
        return [each.track.start for each in self._followers], [ticker.tape.earliest for ticker in self._tickers]

    def feed(self, buffered: BufferedFrame) -> list[Line]:
        """The lines that have ended."""
        self._follow(buffered)
        now = buffered.frame.start
        self._rolling_in = [(until, box) for until, box in self._rolling_in if until > now]
        spots = [spot for arrival in buffered.arrivals for spot in self._unexplained(arrival)]
        spots += [box for due, box in self._changed if due <= now]
        self._changed = [(due, box) for due, box in self._changed if due > now]
        # A line that something arrived in may have gained a stroke or a word, so it is read again.
        untouched = [box for box in self._boxes() if not any(rects.share_in(box, spot) > _INSIDE for spot in spots)]

        def admit(found: Sequence[Line]) -> bool:
            before = list(self._followers)
            for line in found:
                self._admit(line, buffered)
            return any(each not in before and not voting.is_poor(each.track.best) for each in self._followers)

        self._scheduler.at_arrivals(buffered.frame, spots, untouched, admit)
        self._scheduler.at_dense_edges(buffered.frame, self._boxes(), admit)
        well_read = [each.box for each in self._followers if not voting.is_poor(each.track.best)]
        self._scheduler.at_everything(buffered.frame, [*well_read, *(ticker.box for ticker in self._tickers)], admit)
        done, self._done = self._done, []
        return done

    def finish(self) -> list[Line]:
        for follower in list(self._followers):
            self._close(follower, on_a_cut=False)
        for ticker in self._tickers:
            ticker.read_the_rest(self._still_boxes())
            self._done += ticker.tape.take_sentences(ticker.last.frame.end, ended=True)
        return self._done

    def _boxes(self) -> list[Rect]:
        return [*(rects.grown(each.box, 2, 2) for each in self._followers), *(ticker.box for ticker in self._tickers)]

    def _still_boxes(self) -> list[Rect]:
        return [follower.box for follower in self._followers if not follower.is_moving]

    def _unexplained(self, spot: Rect) -> list[Rect]:
        """Where to look. Nowhere, if what arrived is a line that is being followed, or the picture behind one."""
        busy = [*(ticker.box for ticker in self._tickers), *(rects.grown(box, 0, 8) for _, box in self._rolling_in)]
        explained = sum(rects.share_in(spot, box) for box in busy)
        spots = [spot]
        for follower in self._followers:
            if share := rects.share_in(spot, rects.grown(follower.box, follower.track.height, 4)):
                is_beside = rects.share_in(spot, rects.grown(follower.box, 0, follower.track.height)) < _EXPLAINED
                if is_beside and not (follower.is_moving or follower.is_noisy) and follower.has_gained_ink(spot):
                    spots.append(follower.box)
                else:
                    explained += share
        return spots if explained < _EXPLAINED else []

    def _follow(self, buffered: BufferedFrame) -> None:
        for follower in list(self._followers):
            if not follower.step(buffered):
                self._close(follower, on_a_cut=buffered.is_cut)
                if follower.became_other_text and follower.track.end - follower.track.start >= _FRESH_SECONDS:
                    self._changed.append((buffered.frame.start + _AFTERMATH_SECONDS, follower.box))
                    self._replaced.append((buffered.frame.start, follower.box))
        for ticker in list(self._tickers):
            read_at, ended = ticker.tape.read_at, not ticker.step(buffered, self._still_boxes())
            if ended or ticker.tape.read_at != read_at:
                self._done += ticker.tape.take_sentences(buffered.frame.start, ended=ended)
            if ended:
                self._tickers.remove(ticker)
        for follower in list(self._followers):
            if follower.is_moving and self._in_a_ticker(follower.box):
                self._followers.remove(follower)
            elif started := TickerFollower.of(follower, self._earliest, self._buffer, self._ocr):
                self._followers.remove(follower)
                self._tickers.append(started)

    def _in_a_ticker(self, box: Rect) -> bool:
        return any(rects.share_in(box, ticker.box) > _INSIDE for ticker in self._tickers)

    def _admit(self, line: Line, buffered: BufferedFrame) -> None:
        """Trace a line back to its first frame. If it is as old as the one in its place, the two are one."""
        frame = buffered.frame
        track = Track(
            line_builder.ink_of(line).tolist(), [line], frame.start, frame.end, opens_on_a_cut=buffered.is_cut
        )
        box = track.box(np.zeros(2))
        if self._in_a_ticker(box):
            return
        self._followers = [each for each in self._followers if not _is_a_jumble(each, track)]
        rivals = [follower for follower in self._followers if rects.meet(box, follower.box)]
        if all(similarity.differ_at_all(line, rival.track.best) for rival in rivals):
            self._trace_back(track, buffered)
            horizon = max([self._earliest, self._buffer.oldest.frame.start, *(rival.track.start for rival in rivals)])
            if not rivals or track.start > horizon + finalising.SHORTEST_SECONDS:
                if not any(rival.is_moving or rival.is_noisy for rival in rivals):
                    self._take_over(track, rivals, buffered)
                return
        eldest, *parts = sorted(rivals, key=lambda rival: rival.track.start)
        is_longer = box[2] - box[0] > eldest.box[2] - eldest.box[0] + track.height / 2
        is_better = voting.merit(line) > voting.merit(eldest.track.best)
        eldest.track.add(region_ocr.shifted(line, -eldest.shift))
        if is_longer and is_better:
            eldest.track.corners = (track.corners - eldest.shift).tolist()
            eldest.learn(buffered)
            self._followers = [follower for follower in self._followers if follower not in parts]

    def _trace_back(self, track: Track, buffered: BufferedFrame) -> None:
        back = Follower(track, buffered, -1, self._buffer, self._ocr)
        earliest = max([self._earliest, *(time for time, box in self._replaced if rects.meet(box, back.box))])
        for earlier in self._buffer.beyond(buffered, -1):
            if earlier.frame.end <= earliest or not back.step(earlier):
                break

    def _take_over(self, track: Track, rivals: list[Follower], buffered: BufferedFrame) -> None:
        follower = Follower(track, buffered, 1, self._buffer, self._ocr)
        _, top, _, bottom = follower.box
        ahead = list(takewhile(follower.shows_in, self._buffer.beyond(buffered, 1)))
        if (top <= 0 or bottom >= buffered.frame.luma.shape[0]) and len(ahead) < 2 and track.end - track.start < 0.5:
            self._rolling_in.append((buffered.frame.start + _FRESH_SECONDS, follower.box))  # only a part of it shows
            return
        if not track.path:
            before = self._buffer.just_outside(track.start, math.inf)
            box_refinement.fit(track, finalising.spread([buffered, *ahead]), before)
            follower.learn(buffered)
        for rival in rivals:
            rival.track.end = track.start
            self._close(rival, on_a_cut=False)
        self._followers.append(follower)

    def _close(self, follower: Follower, *, on_a_cut: bool) -> None:
        self._followers.remove(follower)
        track = follower.track
        if line := finalising.settle(track, self._buffer, self._ocr):
            in_the_picture = (follower.is_noisy or (track.opens_on_a_cut and on_a_cut)) and not track.outlasts_a_cut
            self._done.append(roles.by_its_movement(line, in_the_picture=in_the_picture))


def _is_a_jumble(follower: Follower, found: Track) -> bool:
    """Whether a track was two lines taken for one, of which one has now been read well."""
    is_within = rects.share_in(found.box(np.zeros(2)), follower.box) > _INSIDE
    is_taller = found.height < 0.65 * follower.track.height
    return is_within and is_taller and voting.is_poor(follower.track.best) and not voting.is_poor(found.best)
