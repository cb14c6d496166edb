"""Follow a line from frame to frame, forward or back. Pixels raise doubts, and the reader settles them."""

import math
from collections.abc import Callable
from itertools import chain, islice

import numpy as np

from webapp.engine import similarity
from webapp.engine.geometry import rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.results import Line
from webapp.engine.video import voting
from webapp.engine.video.buffer import AHEAD_SECONDS, BufferedFrame, FrameBuffer
from webapp.engine.video.detection import region_ocr
from webapp.engine.video.detection.region_ocr import RegionOcr
from webapp.engine.video.tracking.appearance import Anchor, InkChange, InkModel
from webapp.engine.video.tracking.track import Track

# Shares of a line's edges.
_CHANGED = 0.14  # removed in one letter: an 8 that becomes a 3 loses little more
_WIPED = 0.55  # removed in one letter
_MOVED = 0.08  # removed in the whole line, from which it may have moved
_GONE = 0.4  # removed in the whole line, from which it has gone
_HIDDEN = 0.65  # removed or hidden
_FALSE_ALARM = 0.04  # each doubt that comes to nothing raises the bar by this, and by what was removed
_NOISY = 0.4  # a line that has lost this much of a letter, and read the same, is faint or translucent
# Likeness of a moving line's anchor.
_FOUND = 0.78  # from this, the line is surely there
_LOST = 0.55  # below this, it is not; in between, the reader decides
_FLASH = 30  # grey levels by which the surroundings change in a flash
_FASTEST = 22  # line heights a second
_AT_REST_SECONDS = 0.4  # after which a line that has stopped is followed as a still one
_NOISY_CHECK_SECONDS = 2.0  # between readings of a noisy line, whose pixels tell little
_CHECK_SECONDS = 0.5  # between readings of a moving line that no longer looks quite the same
_LEAVING_SECONDS = 2.0  # a line that will be out of the frame so soon is no longer searched for
_IN_SIGHT = 0.1  # the share of a leaving line that must still be in the frame
_BEFORE_ARRIVAL = 0.17  # seconds; a little more than new edges take to be reported


class Follower:
    def __init__(
        self, track: Track, buffered: BufferedFrame, direction: int, buffer: FrameBuffer, ocr: RegionOcr
    ) -> None:
        """The line is in `buffered`. With a `direction` of -1 it is followed back."""
        self.track, self.last = track, buffered
        self.shift = track.shift_at(buffered.frame.start)
        self.velocity = (self.shift - track.shift_at(buffered.frame.start - 0.2)) / 0.2  # pixels a second
        self.is_moving = bool(self.velocity.any())
        self.became_other_text = False
        self._direction, self._buffer, self._ocr = direction, buffer, ocr
        self._moved_at = self._read_at = buffered.frame.start
        self._skip_to = buffered.number  # it is known to last until that frame
        self.learn(buffered)

    @property
    def box(self) -> Rect:
        return self.track.box(self.shift)

    @property
    def is_noisy(self) -> bool:
        return self.track.noise >= _NOISY

    @property
    def is_skipping(self) -> bool:
        return self._skip_to > self.last.number

    def learn(self, buffered: BufferedFrame) -> None:
        """Take the line's looks from this frame."""
        luma, height = buffered.frame.luma, self.track.height
        self._ink, self._anchor = InkModel(luma, self.box, height, self.track.is_light), Anchor(luma, self.box, height)
        self._learnt_shift, self._learnt_at = self.shift, buffered.frame.start

    def shows_in(self, buffered: BufferedFrame) -> bool:
        """Whether a still line is plainly there."""
        change = self._ink.change(buffered.frame.luma)
        return self._is_unchanged(change) and change.removed + change.hidden < _HIDDEN

    def has_gained_ink(self, spot: Rect) -> bool:
        """Whether what has arrived at a spot is more of the line, and not the picture behind it."""
        now = self.last.frame
        before = self._buffer.between(-math.inf, now.start - _BEFORE_ARRIVAL)[-1:] or [self._buffer.oldest]
        return self._ink.gained(before[0].frame.luma, [now.luma], rects.grown(spot, self.track.height / 3, 0))

    def step(self, buffered: BufferedFrame) -> bool:
        """Go on to the next frame. False if the line is not in it."""
        skipping = (self._skip_to - buffered.number) * self._direction > 0
        if not (skipping or (self._keep_up(buffered) if self.is_moving else self._stays(buffered))):
            return False
        self.track.outlasts_a_cut |= (buffered if self._direction > 0 else self.last).is_cut and not self.is_moving
        self.last = buffered
        if self._direction > 0:
            self.track.end = max(self.track.end, buffered.frame.end)
        else:
            self.track.start, self.track.opens_on_a_cut = buffered.frame.start, buffered.is_cut
        return True

    def _stays(self, buffered: BufferedFrame) -> bool:
        change = self._ink.change(buffered.frame.luma)
        is_overdue = self.is_noisy and abs(buffered.frame.start - self._read_at) >= _NOISY_CHECK_SECONDS
        if self._is_unchanged(change) and not (is_overdue or self._gains(buffered)):
            return change.removed + change.hidden < _HIDDEN or self._shows_again(buffered)
        self.became_other_text = False
        if change.removed > _MOVED and self._sets_off(buffered):
            return True
        if self.became_other_text:
            return self._is_obscured(buffered, change) and self._shows_again(buffered)
        if change.removed > _GONE + self.track.noise / 4 or change.removed + change.hidden > _HIDDEN:
            return self._shows_again(buffered)
        settled, differ = self._settled(buffered, change), similarity.differ
        if self.is_noisy or voting.is_poor(self.track.best):
            differ = similarity.are_unalike
        elif change.worst > _WIPED + self.track.noise:  # the pixels leave little doubt, so the reader need not be sure
            differ = similarity.differ_at_all
        if not self._reads_the_same(settled, self.shift, differ):
            if settled is not buffered and change.worst < _WIPED and self._reads_the_same(buffered, self.shift, differ):
                return True  # the true change is yet to come
            return not is_overdue and self._is_obscured(buffered, change) and self._shows_again(buffered)
        self.track.noise += min(_FALSE_ALARM + change.removed, max(change.worst - self.track.noise, _FALSE_ALARM / 2))
        if change.worst >= _CHANGED / 2:
            self.learn(settled)
        self._skip_to = settled.number
        return True

    def _is_obscured(self, buffered: BufferedFrame, change: InkChange) -> bool:
        return bool(buffered.frame.loss) or change.hidden > 1 - _HIDDEN or self.is_noisy

    def _gains(self, buffered: BufferedFrame) -> bool:
        """A 3 that becomes an 8 loses no ink."""
        coming = chain([buffered], islice(self._buffer.beyond(buffered, self._direction), 1, 4, 2))
        lumas = (each.frame.luma for each in coming)
        return not self.is_noisy and self._ink.gained(self.last.frame.luma, lumas, self._ink.box)

    def _is_unchanged(self, change: InkChange) -> bool:
        noise = self.track.noise
        return change.worst < max(_CHANGED, 1.3 * noise) and change.removed < _MOVED + noise / 3

    def _settled(self, buffered: BufferedFrame, change: InkChange) -> BufferedFrame:
        """The first frame after a change is often blurred by the encoder, or a blend of two."""
        for later in islice(self._buffer.beyond(buffered, self._direction), 2):
            if abs(self._ink.change(later.frame.luma).removed - change.removed) > _MOVED:
                break
            buffered = later
        return buffered

    def _shows_again(self, buffered: BufferedFrame) -> bool:
        """Whether the line is back soon, having been only hidden by a flash or by damage. A true gap ends it."""
        if not (buffered.frame.loss or self.is_noisy or self._may_be_swamped(buffered)):
            return False
        for later in (buffered, *self._buffer.beyond(buffered, self._direction)):
            change = self._ink.change(later.frame.luma)
            if later is not buffered and self.shows_in(later):
                self._skip_to = later.number
                return True
            excused = later.frame.loss or change.removed < max(_MOVED, change.hidden / 4) or self.is_noisy
            if not excused or abs(later.frame.start - buffered.frame.start) > AHEAD_SECONDS:
                return False
        return False

    def _may_be_swamped(self, buffered: BufferedFrame) -> bool:
        """A line that vanishes at once from unchanged surroundings is gone, even if they are the colour of its ink."""
        height = self.track.height
        sides = [rects.shifted(self.box, 0, way * 1.5 * height) for way in (-1, 1)]
        before, after = ([rects.crop(each.frame.luma, side).mean() for side in sides] for each in (self.last, buffered))
        return (
            bool(np.abs(np.subtract(after, before)).max() > _FLASH)
            or self._ink.change(self.last.frame.luma).hidden > 0.3
        )

    def _sets_off(self, buffered: BufferedFrame) -> bool:
        shift, likeness = self._search(buffered, wide=True)
        if likeness < _FOUND or (shift == self.shift).all():
            return False
        is_slight = np.abs(shift - self.shift).max() <= 2
        if not is_slight:  # a like text that takes its place jumps once, and then stays
            for later in islice(self._buffer.beyond(buffered, self._direction), 1, 2):
                further, likeness = self._anchor.find(later.frame.luma, shift - self._learnt_shift, (1, 1))
                if likeness >= _FOUND and (further == shift - self._learnt_shift).all():
                    return False
        if not self._reads_the_same(
            buffered, shift, similarity.differ if is_slight and not self.track.path else similarity.are_unalike
        ):
            return False
        self.track.pass_through(self.last.frame.start, self.shift, self._direction)
        self.is_moving = True
        self._move(buffered, shift)
        return True

    def _keep_up(self, buffered: BufferedFrame) -> bool:
        expected = self.shift + self.velocity * (buffered.frame.start - self.last.frame.start)
        frame, anchor = rects.of(buffered.frame.luma), rects.shifted(self._anchor.box, *expected - self._learnt_shift)
        if rects.share_in(anchor, frame) < 1 and self._leaves(anchor, frame):
            self._move(buffered, expected)
            return rects.share_in(self.box, frame) > _IN_SIGHT
        shift, likeness = self._search(buffered, wide=False)
        if likeness < _FOUND:
            shift, likeness = self._search(buffered, wide=True)
        is_due = likeness < _FOUND and abs(buffered.frame.start - self._learnt_at) >= _CHECK_SECONDS
        if likeness < _LOST or (is_due and not self._reads_the_same(buffered, shift, similarity.are_unalike)):
            return False
        self._move(buffered, shift)
        if abs(buffered.frame.start - self._moved_at) >= _AT_REST_SECONDS:
            self.is_moving, self.velocity = False, np.zeros(2)
        if is_due or not self.is_moving:
            self.learn(buffered)
        return True

    def _leaves(self, box: Rect, frame: Rect) -> bool:
        """Whether it is crossing the frame's edge at such a pace that it will soon be out. Then it is not searched."""
        ahead = rects.shifted(box, *self.velocity * self._direction * _LEAVING_SECONDS)
        return not rects.share_in(ahead, frame)

    def _search(self, buffered: BufferedFrame, *, wide: bool) -> tuple[np.ndarray, float]:
        seconds = buffered.frame.start - self.last.frame.start
        expected = self.shift + self.velocity * seconds
        reach = round(min(_FASTEST * abs(seconds), 4) * self.track.height) + 3 if wide else 3
        found, likeness = self._anchor.find(buffered.frame.luma, expected - self._learnt_shift, (reach, reach))
        return found + self._learnt_shift, likeness

    def _move(self, buffered: BufferedFrame, shift: np.ndarray) -> None:
        speed = (shift - self.shift) / (buffered.frame.start - self.last.frame.start)
        self.velocity = (self.velocity + speed) / 2 if self.velocity.any() else speed
        if (shift != self.shift).any():
            self._moved_at = buffered.frame.start
        self.shift = shift
        self.track.pass_through(buffered.frame.start, shift, self._direction)

    def _reads_the_same(self, buffered: BufferedFrame, shift: np.ndarray, differ: Callable[[Line, Line], bool]) -> bool:
        track, self._read_at = self.track, buffered.frame.start
        reading = self._ocr.reread(buffered.frame.rgb(), track.corners + shift)
        if reading is None:
            return False
        known = [track.best, track.readings[-1]]
        if differ is not similarity.are_unalike and all(similarity.differ_at_all(reading, line) for line in known):
            # The frame before shares this one's box and much of its background, and so the reader's mistakes.
            before = self._ocr.reread(self.last.frame.rgb(), track.corners + self.shift)
            known = [before] if before else known
        if all(differ(reading, line) for line in known):
            self.became_other_text = True
            return False
        track.add(region_ocr.shifted(reading, -shift))
        return True
