"""From overlapping readings to lines: keep each word once, join neighbours, and put them in order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.reading import Word
from webapp.engine import geometry
from webapp.engine.results import Glyph, Line, Polygon

_MARGIN = 0.1  # line heights around the ink, so that a drawn box hides no letter
_SAME_PLACE = 0.3  # of the smaller box's area
_WIDEST_SPACE = 1.5  # line heights
_MOST_HEIGHT_RATIO = 1.8
_MOST_STEP = 0.35  # line heights between the centre lines of neighbours


@dataclass(frozen=True)
class PlacedWord:
    """A word, its corners (4, 2) in the picture, and how strongly it claims that place."""

    word: Word
    corners: np.ndarray
    verifier_score: float
    merit: float


def distinct(boxes: Sequence[np.ndarray], taken: Sequence[np.ndarray] = (), most: int | None = None) -> list[int]:
    """Indexes of the boxes that overlap no earlier one that was kept, and none of `taken`."""
    held = geometry.Boxes(taken)
    kept: list[int] = []
    for index, box in enumerate(boxes):
        if len(kept) == most:
            break
        if not held.overlapping(box, _SAME_PLACE):
            held.add(box)
            kept.append(index)
    return kept


def assemble(readings: Sequence[Sequence[PlacedWord]]) -> list[Line]:
    """Lines in reading order: from the top down, and from left to right where they share a row."""
    return _in_reading_order([to_line(row) for row in _join(_best_words(readings))])


def _best_words(readings: Sequence[Sequence[PlacedWord]]) -> list[PlacedWord]:
    """Where readings dispute a place, keep the side with more merit there, be it one word or several."""
    places = geometry.Boxes()
    words: list[PlacedWord] = []
    standing: set[int] = set()
    for reading in sorted(readings, key=lambda reading: -sum(word.merit for word in reading)):
        disputes: list[tuple[list[PlacedWord], set[int]]] = []
        for word in reading:
            rivals = places.overlapping(word.corners, _SAME_PLACE) & standing
            if disputes and rivals & disputes[-1][1]:
                disputes[-1] = ([*disputes[-1][0], word], disputes[-1][1] | rivals)
            else:
                disputes.append(([word], rivals))
        for challengers, rivals in disputes:
            if not rivals or sum(word.merit for word in challengers) > sum(words[index].merit for index in rivals):
                standing -= rivals
                for word in challengers:
                    standing.add(len(words))
                    words.append(word)
                    places.add(word.corners)
    return [words[index] for index in sorted(standing)]


def to_line(words: Sequence[PlacedWord]) -> Line:
    glyphs: list[Glyph] = []
    for placed in words:
        glyphs.append(Glyph(" ", 1.0))
        for character in placed.word.characters:
            runners_up = {text: round(chance, 3) for text, chance in character.runners_up}
            glyphs.append(Glyph(character.text, round(character.confidence, 3), runners_up))
    lengths = [len(placed.word.characters) for placed in words]
    return Line(
        polygon=to_polygon(_enclose(np.array([placed.corners for placed in words]))),
        verifier_score=round(float(np.average([placed.verifier_score for placed in words], weights=lengths)), 3),
        text=" ".join(placed.word.text for placed in words),
        confidence=round(float(np.average([placed.word.confidence for placed in words], weights=lengths)), 3),
        characters=tuple(glyphs[1:]),
    )


def to_polygon(corners: np.ndarray) -> Polygon:
    polygon: Polygon = corners.astype(float).round(1).tolist()
    return polygon


def _join(words: Sequence[PlacedWord]) -> list[list[PlacedWord]]:
    rows: list[list[PlacedWord]] = []
    ends = np.empty((len(words), 3))  # x, y and height of the right end of each row
    for word in sorted(words, key=lambda word: word.corners[0, 0]):
        (x, y), height = word.corners[[0, 3]].mean(axis=0), geometry.height(word.corners)
        end_x, end_y, end_height = ends[: len(rows)].T
        higher = np.maximum(height, end_height)
        fits = (
            (x - end_x <= _WIDEST_SPACE * higher)
            & (np.abs(y - end_y) <= _MOST_STEP * higher)
            & (higher <= _MOST_HEIGHT_RATIO * np.minimum(height, end_height))
        )
        index = int(np.where(fits, np.abs(y - end_y), np.inf).argmin()) if fits.any() else len(rows)
        if index == len(rows):
            rows.append([])
        rows[index].append(word)
        ends[index] = (*word.corners[[1, 2]].mean(axis=0), height)
    return rows


def _enclose(boxes: np.ndarray) -> np.ndarray:
    """The box around word boxes (N, 4, 2), at their mean slope."""
    run, rise = (boxes[:, 1] - boxes[:, 0]).sum(axis=0)
    slope = rise / max(run, 1)
    x, y = boxes.reshape(-1, 2).T
    level = y - slope * x
    margin = _MARGIN * np.ptp(level)
    left, right = x.min() - margin, x.max() + margin
    xs = np.array([left, right, right, left])
    return np.stack([xs, np.repeat([level.min() - margin, level.max() + margin], 2) + slope * xs], axis=1)


def _in_reading_order(lines: list[Line]) -> list[Line]:
    def middle(line: Line) -> float:
        return sum(y for _, y in line.polygon) / 4

    def height(line: Line) -> float:
        return line.polygon[3][1] - line.polygon[0][1]

    rows: list[list[Line]] = []
    for line in sorted(lines, key=middle):
        if not rows or middle(line) - middle(rows[-1][0]) > min(height(line), height(rows[-1][0])) / 2:
            rows.append([])
        rows[-1].append(line)
    return [line for row in rows for line in sorted(row, key=lambda line: line.polygon[0][0])]
