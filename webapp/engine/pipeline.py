"""Locate, verify and read the text of one picture, with the stages that it is handed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from recognizer.reading import Reading, Word
from verifier.candidates import Candidate
from webapp.engine import acceptance, geometry, lines
from webapp.engine.lines import PlacedWord
from webapp.engine.results import Line, PageResult

MOST_REJECTED = 300  # kept for each page, the best scored first
_SETTLED = 0.96  # confidence of a reading whose place need not be read again
_COVERED = 0.85  # share of a candidate's length that settled readings must cover
_TALLER = 1.7  # a candidate this much taller than a settled reading may be other text

Locator = Callable[[np.ndarray], Sequence[Candidate]]
Progress = Callable[[str, float], None]  # the stage, and the share of the picture that is done


class Verifier(Protocol):
    def verify(self, strips: Sequence[np.ndarray]) -> np.ndarray:
        """The probability that each strip is text."""


class Reader(Protocol):
    def read(self, pixels: np.ndarray, corners: np.ndarray) -> Reading:
        """The text within `corners` (4, 2) of a picture (H, W, 3)."""


@dataclass(frozen=True)
class Pipeline:
    locator: Locator
    verifier: Verifier
    reader: Reader

    def read(self, pixels: np.ndarray, number: int = 1, progress: Progress = lambda stage, share: None) -> PageResult:
        """Read a picture (H, W, 3). `progress` may raise to stop the work."""
        progress("locating", 0.0)
        candidates = self.locator(pixels)
        progress("verifying", 0.15)
        scores = self.verifier.verify([candidate.strip for candidate in candidates])
        boxes = np.array([candidate.corners for candidate in candidates]).reshape(-1, 4, 2)
        readings, rejected = self._read_candidates(pixels, boxes, scores, progress)

        found = lines.assemble(readings)
        rejected.sort(key=lambda line: -line.verifier_score)
        places, taken = ([np.array(line.polygon) for line in group] for group in (rejected, found))
        rejected = [rejected[index] for index in lines.distinct(places, taken, MOST_REJECTED)]
        height, width = pixels.shape[:2]
        return PageResult(number, width, height, _within(found, width, height), _within(rejected, width, height))

    def _read_candidates(
        self, pixels: np.ndarray, boxes: np.ndarray, scores: np.ndarray, progress: Progress
    ) -> tuple[list[list[PlacedWord]], list[Line]]:
        """Long, likely candidates go first, so that fragments and copies of them need no reading."""
        passed = scores >= acceptance.GATE
        rejected = [Line(lines.to_polygon(boxes[i]), round(float(scores[i]), 3)) for i in np.flatnonzero(~passed)]
        promise = scores * (boxes[:, 1, 0] - boxes[:, 0, 0])
        order = np.argsort(-promise * passed, kind="stable")[: passed.sum()]
        readings: list[list[PlacedWord]] = []
        settled = geometry.Boxes()
        for done, index in enumerate(order):
            progress("reading", 0.25 + 0.75 * done / len(order))
            box, score = boxes[index], float(scores[index])
            if _is_covered(box, settled):
                continue
            reading = self.reader.read(pixels, box)
            if kept := acceptance.accepted_words(reading.words, score):
                readings.append(_place(kept, box, score))
                if reading.confidence >= _SETTLED:
                    settled.add(geometry.stretch(box, kept[0].characters[0].left, kept[-1].characters[-1].right))
            else:
                unread = Line(lines.to_polygon(box), round(score, 3), confidence=0.0)
                line = lines.to_line(_place(reading.words, box, score)) if reading.words else unread
                rejected.append(replace(line, polygon=unread.polygon))
        return readings, rejected


def _place(words: Sequence[Word], box: np.ndarray, score: float) -> list[PlacedWord]:
    return [
        PlacedWord(
            word,
            geometry.stretch(box, word.characters[0].left, word.characters[-1].right),
            score,
            acceptance.merit(word),
        )
        for word in words
    ]


def _is_covered(box: np.ndarray, settled: geometry.Boxes) -> bool:
    """Whether settled readings leave no room in `box` for another letter."""
    height, length = geometry.height(box), geometry.length(box)
    covered = sum(
        shared / min(height, geometry.height(other))
        for other, shared in settled.meeting(box)
        if height < _TALLER * geometry.height(other)
    )
    return length - covered <= min((1 - _COVERED) * length, height)


def _within(found: Sequence[Line], width: int, height: int) -> tuple[Line, ...]:
    return tuple(replace(line, polygon=lines.to_polygon(np.clip(line.polygon, 0, [width, height]))) for line in found)
