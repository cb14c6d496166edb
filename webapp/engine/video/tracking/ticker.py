"""A ticker: read its band again as it crawls, lay the words along one long tape, and cut that into sentences."""

import math
import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import Any

import cv2
import numpy as np

from webapp.engine.geometry import quads, rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.results import Glyph, Line, WordBox
from webapp.engine.video.buffer import BufferedFrame, FrameBuffer
from webapp.engine.video.detection.region_ocr import RegionOcr
from webapp.engine.video.tracking.appearance import Anchor
from webapp.engine.video.tracking.follower import Follower

_PROOF_SECONDS = 0.6  # of even movement; a caption that slides in is quicker
_SLOWEST = 1.0  # line heights a second
_STRIDE = 0.3  # of the band's length, between readings: each word is read about three times
_ANCHOR = 6  # line heights of the band that are searched for in each frame
_LOST = 0.55  # likeness of the anchor
_BREAK = 2.0  # line heights between two items
_MOST_WORDS = 80  # in a sentence
_BULLET = re.compile(r"[•·●○■□▪◆♦★|*+/>»]+|[-–—]{2,}")
_SENTENCE_END = re.compile(r"(?:[^\W_]{4}|\b[a-z\d]+)[.!?][\"”’']?$|[。！？]$")  # but not Dr. or U.S.
_WIDE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")  # Chinese and Japanese, which have no spaces
_TOKEN = re.compile(rf"{_WIDE.pattern}|(?:(?!{_WIDE.pattern})\S)+")


@dataclass(frozen=True)
class Sighting:
    """One reading of one word: `word.start` is its time, and `travel` is how far the tape had then crawled."""

    word: Line
    travel: float

    @property
    def left(self) -> float:
        return self.word.polygon[0][0] + self.travel

    @property
    def right(self) -> float:
        return self.word.polygon[1][0] + self.travel


@dataclass
class Tape:
    """All that is known of a ticker. It can be saved. `band` is where its words were seen."""

    band: Rect
    height: float
    speed: float  # pixels a second, to the left
    since: float
    travel: float = 0.0
    read_at: float = 0.0  # the travel at the last reading
    sightings: list[Sighting] = field(default_factory=list)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Tape":
        sightings = [Sighting(Line.from_dict(each["word"]), each["travel"]) for each in fields["sightings"]]
        return cls(**{**fields, "band": tuple(fields["band"]), "sightings": sightings})

    def take_sentences(self, now: float, *, ended: bool) -> list[Line]:
        """Those that have left the band or, if the ticker has `ended`, all."""
        taken = []
        sentences = self._sentences()
        for sentence in sentences if ended else sentences[:-1]:
            if not ended and sentence[-1].right > self.travel + self.band[0]:
                break
            self.sightings = [each for each in self.sightings if (each.left + each.right) / 2 > sentence[-1].right]
            taken.append(self._line(sentence, now))
        return taken

    @property
    def earliest(self) -> float:
        """When the first word that is still on the tape came into the band."""
        return min((self._arrival(each.word) for each in self.sightings), default=math.inf)

    def _arrival(self, word: Line) -> float:
        return max(word.start - (self.band[2] - word.polygon[0][0]) / self.speed, self.since)

    def _words(self) -> list[Sighting]:
        """For each place on the tape, the text with most weight. Near the band's ends, words are cut."""

        def weight(each: Sighting) -> float:
            room = min(each.left - each.travel - self.band[0], self.band[2] - each.right + each.travel) / self.height
            return min(max(room - 0.5, 0.05), 1) * math.prod(glyph.confidence for glyph in each.word.characters)

        def meet(one: Sighting, other: Sighting) -> bool:
            shared = min(one.right, other.right) - max(one.left, other.left)
            return rects.is_same_place(shared, one.right - one.left, other.right - other.left)

        def backing(each: Sighting) -> tuple[float, float]:
            same = (other for other in self.sightings if other.word.text == each.word.text and meet(each, other))
            return sum(map(weight, same)), weight(each)

        kept: list[Sighting] = []
        for each in sorted(self.sightings, key=backing, reverse=True):
            if not any(meet(each, other) for other in kept):
                kept.append(each)
        return sorted(kept, key=lambda each: each.left)

    def _sentences(self) -> list[list[Sighting]]:
        sentences: list[list[Sighting]] = [[]]
        for each in self._words():
            if _BULLET.fullmatch(each.word.text):
                sentences.append([])
                continue
            if (sentence := sentences[-1]) and (
                each.left - sentence[-1].right > _BREAK * self.height
                or (_SENTENCE_END.search(sentence[-1].word.text) and not each.word.text[0].islower())
                or len(sentence) == _MOST_WORDS
            ):
                sentences.append([])
            sentences[-1].append(each)
        return [sentence for sentence in sentences if any(map(str.isalnum, "".join(s.word.text for s in sentence)))]

    def _line(self, sentence: Sequence[Sighting], now: float) -> Line:
        """Its box is the band, and each word's is where that word was read."""
        first, last = sentence[0].word, sentence[-1].word
        glyphs, words = list(first.characters), list(first.words)
        for before, after in pairwise(each.word for each in sentence):
            if _WIDE.match(before.text[-1]) or _WIDE.match(after.text):
                words[-1] = replace(words[-1], text=words[-1].text + after.text)
            else:
                glyphs.append(Glyph(" ", 1.0))
                words += after.words
            glyphs += after.characters
        return Line(
            polygon=quads.to_polygon(rects.corners(self.band)),
            verifier_score=round(statistics.fmean(each.word.verifier_score for each in sentence), 3),
            text="".join(glyph.text for glyph in glyphs),
            confidence=round(math.prod(word.confidence for word in words), 3),
            words=tuple(words),
            characters=tuple(glyphs),
            start=self._arrival(first),
            end=min(last.start + (last.polygon[1][0] - self.band[0]) / self.speed, now),
            role="ticker",
        )


class TickerFollower:
    def __init__(self, tape: Tape, buffered: BufferedFrame, buffer: FrameBuffer, ocr: RegionOcr) -> None:
        self.tape, self.last = tape, buffered
        self._buffer, self._ocr = buffer, ocr
        self._hold_on(buffered)

    @classmethod
    def of(cls, follower: Follower, earliest: float, buffer: FrameBuffer, ocr: RegionOcr) -> "TickerFollower | None":
        """The ticker that a followed line turns out to be part of, if it does."""
        track, buffered = follower.track, follower.last
        if not (speed := _even_speed(follower)) or _is_a_pan(follower, buffer):
            return None
        width = buffered.frame.luma.shape[1]
        entered = track.box(track.shift_at(track.start))[2] > width
        band = rects.common(follower.box, rects.of(buffered.frame.luma))
        ticker = cls(Tape(band, track.height, speed, earliest if entered else track.start), buffered, buffer, ocr)
        first = buffer.between(track.start, track.end)[0]
        ticker._read(first, (follower.shift - track.shift_at(first.frame.start))[0], ())
        ticker._read(buffered, 0.0, ())
        ticker._hold_on(buffered)
        return ticker

    @property
    def box(self) -> Rect:
        return 0, self.tape.band[1], self.last.frame.luma.shape[1], self.tape.band[3]

    def step(self, buffered: BufferedFrame, known: Sequence[Rect]) -> bool:
        """Go on to the next frame. False if the ticker is not in it. `known` are the still lines."""
        tape = self.tape
        if not self._keep_up(buffered):
            self.read_the_rest(known)
            self._hold_on(self.last)
            if not self._keep_up(buffered):
                return False
        if tape.travel - tape.read_at >= _STRIDE * max(tape.band[2] - tape.band[0], 12 * tape.height):
            self._read(buffered, tape.travel, known)
            self._hold_on(buffered)
        return True

    def read_the_rest(self, known: Sequence[Rect]) -> None:
        if self.tape.travel - self.tape.read_at > self.tape.height:
            self._read(self.last, self.tape.travel, known)

    def _hold_on(self, buffered: BufferedFrame) -> None:
        """Anchor on the last words that were read, which stay in view longest."""
        tape = self.tape
        right = round(max((each.right - tape.travel for each in tape.sightings), default=tape.band[2]))
        box = (right - round(_ANCHOR * tape.height), tape.band[1], right - round(tape.height / 2), tape.band[3])
        self._anchor = Anchor(buffered.frame.luma, box, tape.height)
        self._anchored_at, self._anchored_since = tape.travel, buffered.frame.start

    def _keep_up(self, buffered: BufferedFrame) -> bool:
        tape, step = self.tape, self.tape.speed * (buffered.frame.start - self.last.frame.start)
        expected = np.array([self._anchored_at - tape.travel - step, 0])
        left, _, right, _ = rects.shifted(self._anchor.box, *expected)
        if left < tape.band[0] and right < tape.band[0] + _ANCHOR * tape.height:  # the last words are leaving
            tape.travel, self.last = tape.travel + step, buffered
            return right + tape.height > tape.band[0]
        shift, likeness = self._anchor.find(buffered.frame.luma, expected, (round(step) + 3, 0))
        seconds = buffered.frame.start - self._anchored_since
        if likeness < _LOST or (seconds > _PROOF_SECONDS and -shift[0] < 0.5 * tape.speed * seconds):
            return False
        tape.travel, self.last = self._anchored_at - float(shift[0]), buffered
        if seconds > _PROOF_SECONDS:
            tape.speed += 0.1 * (float(-shift[0]) / seconds - tape.speed)
        return True

    def _read(self, buffered: BufferedFrame, travel: float, known: Sequence[Rect]) -> None:
        tape, frame = self.tape, buffered.frame
        row = rects.grown(self.box, 0, -tape.height / 3)
        found = self._ocr.read_around(frame.rgb(), [row], known, expecting=True, height=tape.height)
        others = [*islice(self._buffer.beyond(buffered, 1), 2, 3), *islice(self._buffer.beyond(buffered, -1), 2, 3)]
        for word in (word for line in found for word in _tokens(line)):
            box = rects.common(rects.around(np.array(word.polygon)), rects.of(frame.luma))
            if rects.share_in(box, self.box) > 0.5 and not any(self._stands(box, buffered, o) for o in others[:1]):
                tape.sightings.append(Sighting(replace(word, start=frame.start), float(travel)))
                tape.band = (min(tape.band[0], box[0]), tape.band[1], max(tape.band[2], box[2]), tape.band[3])
        tape.read_at = float(travel)

    def _stands(self, box: Rect, buffered: BufferedFrame, other: BufferedFrame) -> bool:
        """A label or a clock may share the band."""
        return _mismatch(box, buffered, other, 0) < 0.5 * _mismatch(box, buffered, other, self.tape.speed)


def _mismatch(box: Rect, buffered: BufferedFrame, other: BufferedFrame, speed: float) -> float:
    """Between a box in one frame, and where it would be in the other at that speed."""
    there = rects.shifted(box, speed * (buffered.frame.start - other.frame.start), 0)
    return cv2.norm(rects.crop(buffered.frame.luma, box), rects.crop(other.frame.luma, there), cv2.NORM_L1)


def _even_speed(follower: Follower) -> float:
    """To the left, of a line that has crawled evenly and level. Otherwise zero."""
    track = follower.track
    if not follower.is_moving or len(track.path) < 3 or track.path[-1][0] - track.path[0][0] < _PROOF_SECONDS:
        return 0.0
    speed = -follower.velocity[0]
    if speed < _SLOWEST * track.height / 2 or abs(follower.velocity[1]) > speed / 5:
        return 0.0
    times, across, down = np.array(track.path).T
    slope, offset = np.polyfit(times, across, 1).tolist()
    judder = 2 + abs(slope) * float(np.diff(times).max())
    is_even = np.ptp(down) <= 2 and np.abs(slope * times + offset - across).max() <= judder
    is_level = quads.axes(np.array(track.corners))[0, 0] > 0.999
    return -slope if is_even and is_level and -slope >= _SLOWEST * track.height else 0.0


def _is_a_pan(follower: Follower, buffer: FrameBuffer) -> bool:
    """Whether the picture above and below a line moves with it."""
    buffered, height = follower.last, follower.track.height
    other = [buffered, *islice(buffer.beyond(buffered, -1), 4)][-1]
    frame = rects.of(buffered.frame.luma)
    sides = (rects.grown(rects.shifted(follower.box, 0, way * 4 * height), 2 * height, height) for way in (-1, 1))
    seen = [box for side in sides if rects.area(box := rects.common(side, frame))]
    moved, unmoved = (
        sum(_mismatch(box, buffered, other, speed) for box in seen) for speed in (-follower.velocity[0], 0)
    )
    return bool(moved < 0.5 * unmoved)


def _tokens(line: Line) -> Iterator[Line]:
    """Each word as a line of its own, and each Chinese or Japanese character."""
    first = 0
    for word in line.words:
        for token in _TOKEN.finditer(word.text):
            shares = (token.start() / len(word.text), token.end() / len(word.text))
            polygon = quads.to_polygon(quads.stretch(np.array(word.polygon), *shares))
            glyphs = line.characters[first + token.start() : first + token.end()]
            own = (WordBox(token[0], word.confidence, polygon),)
            yield Line(polygon, line.verifier_score, token[0], word.confidence, own, glyphs)
        first += len(word.text) + 1
