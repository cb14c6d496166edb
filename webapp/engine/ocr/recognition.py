"""One pass over a picture's candidates: score them, and read each place once, whichever way up it lies."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from recognizer.results import Reading
from verifier.candidates import STRIP_HEIGHT, strips
from verifier.confidence import region_probability
from webapp.engine.geometry import quads
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr import line_builder
from webapp.engine.ocr.line_builder import PlacedWord
from webapp.engine.ocr.scoring import CandidateInfo, Rule
from webapp.engine.ocr.stages import Candidate, Reader, Verifier
from webapp.engine.results import Line

_VERIFIED_AT_ONCE = 256  # candidates between two reports of progress
_READ_AT_ONCE = 12  # candidates; a small batch lets sure readings spare the copies that follow them
_READING_HEIGHT = 32  # pixels; no reader gains from a taller line
_COVERED = 0.85  # share of a candidate's length that settled readings must cover
_TALLER = 1.7  # a candidate this much taller than a settled reading may be other text
_SHORT = 1.6  # line heights; a shorter candidate holds only a character or two
_ROW_REACH = 25  # line heights within which a sure line vouches for a short one in its row
_TURNING_COST = 0.5  # merit; level text is seldom upside down
_ENOUGH_TO_TURN = 3.0  # merit of turned text, about 7 sure letters, for which the page is turned
_PLAINLY_TURNED = 15.0  # merit, about 35 sure letters, for which it is turned without reading on


class RecognitionPass:
    def __init__(self, picture: Picture, reader: Reader, rule: Rule) -> None:
        self.readings: list[list[PlacedWord]] = []
        self.rejected: list[Line] = []
        self._picture, self._reader, self._rule = picture, reader, rule
        self._settled = quads.QuadIndex()
        self._merit_by_turns = np.zeros(4)

    @property
    def turns(self) -> int:
        """Quarter turns clockwise of the page: that of most of its text."""
        most = self._merit_by_turns.max()
        return int(self._merit_by_turns.argmax()) if most >= _ENOUGH_TO_TURN + 2 * self._merit_by_turns[0] else 0

    @property
    def is_plainly_turned(self) -> bool:
        return bool(self._merit_by_turns[1:].max() >= _PLAINLY_TURNED + 4 * self._merit_by_turns[0])

    def verify(self, candidates: Sequence[Candidate], verifier: Verifier, tick: Callable[[float], None]) -> list[float]:
        scores: list[float] = []
        while chunk := candidates[len(scores) : len(scores) + _VERIFIED_AT_ONCE]:
            tick(len(scores) / len(candidates))
            samples = [strips(*self._picture.around(candidate.corners, STRIP_HEIGHT)) for candidate in chunk]
            probabilities = iter(verifier.verify([strip for sample in samples for strip in sample]).tolist())
            scores += [region_probability(islice(probabilities, len(sample))) for sample in samples]
        return scores

    def read(self, candidates: Sequence[Candidate], scores: Sequence[float]) -> Iterator[float]:
        """Long, likely candidates go first, so that fragments and copies of them need no reading.

        Yields the share that is done before each batch.
        """
        queue = sorted(zip(candidates, scores, strict=True), key=lambda pair: -pair[1] * quads.length(pair[0].corners))
        long, short = ([pair for pair in queue if _is_short(pair[0].corners) == kind] for kind in (False, True))
        yield from (0.9 * share for share in self._read_queue(long))
        yield from (0.9 + 0.1 * share for share in self._read_queue(short))

    def _read_queue(self, queue: Sequence[tuple[Candidate, float]]) -> Iterator[float]:
        passed = []
        for candidate, score in queue:
            if score >= self._rule.gate or self._in_company(candidate.corners):
                passed.append((candidate, score))
            else:
                self.rejected.append(Line(quads.to_polygon(candidate.corners), round(score, 3)))
        batch: list[tuple[Candidate, float]] = []
        places = quads.QuadIndex()
        for done, (candidate, score) in enumerate(passed):
            if len(batch) == _READ_AT_ONCE or places.overlapping(candidate.corners, line_builder.SAME_PLACE):
                yield done / len(passed)
                self._read_batch(batch)
                batch, places = [], quads.QuadIndex()
            if not self._is_covered(candidate.corners):
                batch.append((candidate, score))
                places.add(candidate.corners)
        yield 1 - len(batch) / max(len(passed), 1)
        self._read_batch(batch)

    def _read_batch(self, batch: Sequence[tuple[Candidate, float]]) -> None:
        readings = self._read([candidate.corners for candidate, _ in batch])
        doubtful = [
            index
            for index, ((candidate, _), reading) in enumerate(zip(batch, readings, strict=True))
            if reading.may_be_upside_down and not candidate.is_upright and not _is_short(candidate.corners)
        ]
        turned = self._read([quads.turned_over(batch[index][0].corners) for index in doubtful])
        others = dict(zip(doubtful, turned, strict=True))
        for index, ((candidate, score), reading) in enumerate(zip(batch, readings, strict=True)):
            cost = 0 if quads.quarter_turns(candidate.corners) else _TURNING_COST
            if index in others and self._merit(others[index]) > self._merit(reading) + cost:
                self._judge(others[index], replace(candidate, corners=quads.turned_over(candidate.corners)), score)
            else:
                self._judge(reading, candidate, score)

    def _read(self, boxes: Sequence[np.ndarray]) -> list[Reading]:
        return self._reader.read([self._picture.around(box, _READING_HEIGHT) for box in boxes])

    def _merit(self, reading: Reading) -> float:
        return sum(max(self._rule.merit(word), 0) for word in reading.words)

    def _judge(self, reading: Reading, candidate: Candidate, score: float) -> None:
        box, rule = candidate.corners, self._rule
        length, turned = quads.length(box) / quads.height(box), bool(quads.quarter_turns(box))
        context = CandidateInfo(score, candidate.score, length, turned, self._in_company(box))
        kept = rule.accepted_words(reading.words, context)
        placed = [
            PlacedWord(
                word,
                quads.stretch(box, word.characters[0].left, word.characters[-1].right),
                score,
                rule.merit(word),
                rule.confidence(word, context),
            )
            for word in kept or reading.words
        ]
        if kept:
            self.readings.append(placed)
            if reading.confidence >= rule.settled and not _is_short(box):
                self._settled.add(quads.stretch(box, kept[0].characters[0].left, kept[-1].characters[-1].right))
                self._merit_by_turns[quads.quarter_turns(box)] += sum(word.merit for word in placed)
        elif placed:
            self.rejected.append(replace(line_builder.to_line(placed), polygon=quads.to_polygon(box)))
        else:
            self.rejected.append(Line(quads.to_polygon(box), round(score, 3), confidence=0.0))

    def _in_company(self, box: np.ndarray) -> bool:
        """Whether a short box stands clear of every settled line, and in a row with one of its own height."""
        if not _is_short(box) or self._settled.overlapping(box, 0.05):
            return False
        height, centre = quads.height(box), box.mean(axis=0)
        row = quads.rectangle(centre, box[1] - box[0], 2 * _ROW_REACH * height, height / 4)
        return any(
            shared and 1 / _TALLER < height / quads.height(other) < _TALLER
            for other, shared in self._settled.meeting(row)
        )

    def _is_covered(self, box: np.ndarray) -> bool:
        """Whether settled readings leave no room in `box` for another letter."""
        height, length = quads.height(box), quads.length(box)
        covered = self._settled.length_covered(box, lambda ratio: ratio < _TALLER)
        return length - covered <= min((1 - _COVERED) * length, height)


def _is_short(box: np.ndarray) -> bool:
    return quads.length(box) < _SHORT * quads.height(box)
