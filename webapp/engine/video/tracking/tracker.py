"""Take a video's moments in turn, keep a track for each line on screen, and give each line when it has gone."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import asdict
from itertools import takewhile
from typing import Any

import numpy as np

from webapp.engine.geometry import rects
from webapp.engine.media.conversion import Box
from webapp.engine.ocr import line_builder
from webapp.engine.ocr.pipeline import Pipeline
from webapp.engine.results import Line
from webapp.engine.video import roles, voting
from webapp.engine.video.buffer import Moment, Window
from webapp.engine.video.detection import region_ocr
from webapp.engine.video.detection.region_ocr import Looker
from webapp.engine.video.detection.scheduler import Attention
from webapp.engine.video.tracking import box_refinement, finalising
from webapp.engine.video.tracking.follower import Follower
from webapp.engine.video.tracking.ticker import Crawl, Tape
from webapp.engine.video.tracking.track import Track

_INSIDE = 0.5  # share of a box
_EXPLAINED = 0.75  # share of an arrival
_FRESH_SECONDS = 0.25  # what changes faster than this, such as a timecode, is not chased
_AFTERMATH_SECONDS = 0.07  # from a change of text to the look at it, when its own arrival is told too

State = dict[str, list[dict[str, Any]]]


class Tracker:
    def __init__(self, pipeline: Pipeline, window: Window, earliest: float) -> None:
        """No line starts before `earliest`."""
        self._window, self._looker, self._earliest = window, Looker(pipeline), earliest
        self._attention = Attention(self._looker)
        self._followers: list[Follower] = []
        self._crawls: list[Crawl] = []
        self._changed: list[tuple[float, Box]] = []  # where a line became another, and when to look
        self._replaced: deque[tuple[float, Box]] = deque(maxlen=50)  # no line there is traced back past that time
        self._rolling_in: list[tuple[float, Box]] = []  # where not to look, and until when
        self._done: list[Line] = []

    def state(self) -> State:
        """The lines on screen, as JSON can hold them."""
        return {
            "tracks": [asdict(follower.track) for follower in self._followers],
            "tapes": [asdict(crawl.tape) for crawl in self._crawls],
        }

    def restore(self, state: State, moment: Moment) -> None:
        """`moment` is the last that was fed before `state` was taken."""
        tools = (self._window, self._looker)
        self._followers = [Follower(Track.from_dict(fields), moment, 1, *tools) for fields in state["tracks"]]
        self._crawls = [Crawl(Tape.from_dict(fields), moment, *tools) for fields in state["tapes"]]

    @property
    def can_pause(self) -> bool:
        return not self._changed and not any(follower.is_skipping for follower in self._followers)

    @property
    def starts(self) -> tuple[list[float], list[float]]:
        """Of the lines on screen, and of each ticker's first sentence."""
        return [each.track.start for each in self._followers], [crawl.tape.earliest for crawl in self._crawls]

    def feed(self, moment: Moment) -> list[Line]:
        """The lines that have ended."""
        self._follow(moment)
        now = moment.frame.start
        self._rolling_in = [(until, box) for until, box in self._rolling_in if until > now]
        spots = [spot for arrival in moment.arrivals for spot in self._unexplained(arrival)]
        spots += [box for due, box in self._changed if due <= now]
        self._changed = [(due, box) for due, box in self._changed if due > now]
        # A line that something arrived in may have gained a stroke or a word, so it is read again.
        untouched = [box for box in self._boxes() if not any(rects.share_in(box, spot) > _INSIDE for spot in spots)]

        def admit(found: Sequence[Line]) -> bool:
            before = list(self._followers)
            for line in found:
                self._admit(line, moment)
            return any(each not in before and not voting.is_poor(each.track.best) for each in self._followers)

        self._attention.at_arrivals(moment.frame, spots, untouched, admit)
        self._attention.at_dense_edges(moment.frame, self._boxes(), admit)
        well_read = [each.box for each in self._followers if not voting.is_poor(each.track.best)]
        self._attention.at_everything(moment.frame, [*well_read, *(crawl.box for crawl in self._crawls)], admit)
        done, self._done = self._done, []
        return done

    def finish(self) -> list[Line]:
        for follower in list(self._followers):
            self._close(follower, on_a_cut=False)
        for crawl in self._crawls:
            crawl.read_the_rest(self._still_boxes())
            self._done += crawl.tape.take_sentences(crawl.last.frame.end, ended=True)
        return self._done

    def _boxes(self) -> list[Box]:
        return [*(rects.grown(each.box, 2, 2) for each in self._followers), *(crawl.box for crawl in self._crawls)]

    def _still_boxes(self) -> list[Box]:
        return [follower.box for follower in self._followers if not follower.is_moving]

    def _unexplained(self, spot: Box) -> list[Box]:
        """Where to look. Nowhere, if what arrived is a line that is being followed, or the picture behind one."""
        busy = [*(crawl.box for crawl in self._crawls), *(rects.grown(box, 0, 8) for _, box in self._rolling_in)]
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

    def _follow(self, moment: Moment) -> None:
        for follower in list(self._followers):
            if not follower.step(moment):
                self._close(follower, on_a_cut=moment.is_cut)
                if follower.became_other_text and follower.track.end - follower.track.start >= _FRESH_SECONDS:
                    self._changed.append((moment.frame.start + _AFTERMATH_SECONDS, follower.box))
                    self._replaced.append((moment.frame.start, follower.box))
        for crawl in list(self._crawls):
            read_at, ended = crawl.tape.read_at, not crawl.step(moment, self._still_boxes())
            if ended or crawl.tape.read_at != read_at:
                self._done += crawl.tape.take_sentences(moment.frame.start, ended=ended)
            if ended:
                self._crawls.remove(crawl)
        for follower in list(self._followers):
            if follower.is_moving and self._in_a_crawl(follower.box):
                self._followers.remove(follower)
            elif started := Crawl.of(follower, self._earliest, self._window, self._looker):
                self._followers.remove(follower)
                self._crawls.append(started)

    def _in_a_crawl(self, box: Box) -> bool:
        return any(rects.share_in(box, crawl.box) > _INSIDE for crawl in self._crawls)

    def _admit(self, line: Line, moment: Moment) -> None:
        """Trace a line back to its first frame. If it is as old as the one in its place, the two are one."""
        frame = moment.frame
        track = Track(line_builder.ink_of(line).tolist(), [line], frame.start, frame.end, opens_on_a_cut=moment.is_cut)
        box = track.box(np.zeros(2))
        if self._in_a_crawl(box):
            return
        self._followers = [each for each in self._followers if not _is_a_jumble(each, track)]
        rivals = [follower for follower in self._followers if rects.meet(box, follower.box)]
        if all(voting.differ_at_all(line, rival.track.best) for rival in rivals):
            self._trace_back(track, moment)
            horizon = max([self._earliest, self._window.oldest.frame.start, *(rival.track.start for rival in rivals)])
            if not rivals or track.start > horizon + finalising.SHORTEST_SECONDS:
                if not any(rival.is_moving or rival.is_noisy for rival in rivals):
                    self._take_over(track, rivals, moment)
                return
        eldest, *parts = sorted(rivals, key=lambda rival: rival.track.start)
        is_longer = box[2] - box[0] > eldest.box[2] - eldest.box[0] + track.height / 2
        is_better = voting.merit(line) > voting.merit(eldest.track.best)
        eldest.track.add(region_ocr.shifted(line, -eldest.shift))
        if is_longer and is_better:
            eldest.track.corners = (track.corners - eldest.shift).tolist()
            eldest.learn(moment)
            self._followers = [follower for follower in self._followers if follower not in parts]

    def _trace_back(self, track: Track, moment: Moment) -> None:
        back = Follower(track, moment, -1, self._window, self._looker)
        earliest = max([self._earliest, *(time for time, box in self._replaced if rects.meet(box, back.box))])
        for earlier in self._window.beyond(moment, -1):
            if earlier.frame.end <= earliest or not back.step(earlier):
                break

    def _take_over(self, track: Track, rivals: list[Follower], moment: Moment) -> None:
        follower = Follower(track, moment, 1, self._window, self._looker)
        _, top, _, bottom = follower.box
        ahead = list(takewhile(follower.shows_in, self._window.beyond(moment, 1)))
        if (top <= 0 or bottom >= moment.frame.luma.shape[0]) and len(ahead) < 2 and track.end - track.start < 0.5:
            self._rolling_in.append((moment.frame.start + _FRESH_SECONDS, follower.box))  # only a part of it shows
            return
        if not track.path:
            before = self._window.just_outside(track.start, math.inf)
            box_refinement.fit(track, finalising.spread([moment, *ahead]), before)
            follower.learn(moment)
        for rival in rivals:
            rival.track.end = track.start
            self._close(rival, on_a_cut=False)
        self._followers.append(follower)

    def _close(self, follower: Follower, *, on_a_cut: bool) -> None:
        self._followers.remove(follower)
        track = follower.track
        if line := finalising.settle(track, self._window, self._looker):
            in_the_picture = (follower.is_noisy or (track.opens_on_a_cut and on_a_cut)) and not track.outlasts_a_cut
            self._done.append(roles.by_its_movement(line, in_the_picture=in_the_picture))


def _is_a_jumble(follower: Follower, found: Track) -> bool:
    """Whether a track was two lines taken for one, of which one has now been read well."""
    is_within = rects.share_in(found.box(np.zeros(2)), follower.box) > _INSIDE
    is_taller = found.height < 0.65 * follower.track.height
    return is_within and is_taller and voting.is_poor(follower.track.best) and not voting.is_poor(found.best)
