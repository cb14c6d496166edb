"""From overlapping readings to lines: keep each word once, and join neighbours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognizer.results import Word
from webapp.engine.geometry import quads
from webapp.engine.results import Glyph, Line, Polygon, WordBox

_MARGIN = 0.1  # line heights around the ink, so that a drawn box hides no letter
SAME_PLACE = 0.3  # of the smaller box's area
_WIDEST_SPACE = 1.5  # line heights; a wider gap starts another line
_MOST_HEIGHT_RATIO = 1.8  # between neighbours, such as a word with tall letters and one without
_MOST_STEP = 0.35  # line heights between the centre lines of neighbours
_LEAST_COSINE = 0.95  # of the angle between them


@dataclass(frozen=True)
class PlacedWord:
    """A word, its corners (4, 2) in the picture, how strongly it claims that place, and its confidence."""

    word: Word
    corners: np.ndarray
    verifier_score: float
    merit: float
    confidence: float


def distinct(boxes: Sequence[np.ndarray], taken: Sequence[np.ndarray] = (), most: int | None = None) -> list[int]:
    """Indexes of the boxes that overlap no earlier one that was kept, and none of `taken`."""
    held = quads.QuadIndex(taken)
    kept: list[int] = []
    for index, box in enumerate(boxes):
        if len(kept) == most:
            break
        if not held.overlapping(box, SAME_PLACE):
            held.add(box)
            kept.append(index)
    return kept


def best_words(readings: Sequence[Sequence[PlacedWord]]) -> list[PlacedWord]:
    """Where readings dispute a place, keep the side with more merit there, be it one word or several."""
    places = quads.QuadIndex()
    words: list[PlacedWord] = []
    standing: set[int] = set()
    for reading in sorted(readings, key=lambda reading: -sum(word.merit for word in reading)):
        disputes: list[tuple[list[PlacedWord], set[int]]] = []
        for word in reading:
            rivals = places.overlapping(word.corners, SAME_PLACE) & standing
            if disputes and rivals & disputes[-1][1]:
                disputes[-1] = ([*disputes[-1][0], word], disputes[-1][1] | rivals)
            else:
                disputes.append(([word], rivals))
        for challengers, rivals in disputes:
            if not rivals or _beats(challengers, [words[index] for index in sorted(rivals)]):
                standing -= rivals
                for word in challengers:
                    standing.add(len(words))
                    words.append(word)
                    places.add(word.corners)
    return [words[index] for index in sorted(standing)]


def _beats(challengers: Sequence[PlacedWord], holders: Sequence[PlacedWord]) -> bool:
    """The same words in another box would only make their line ragged."""
    differ = [placed.word.text for placed in challengers] != [placed.word.text for placed in holders]
    return differ and sum(word.merit for word in challengers) > sum(word.merit for word in holders)


def join(words: Sequence[PlacedWord]) -> list[list[PlacedWord]]:
    """Rows of the words that follow one another, in whatever direction they run."""

    def place(word: PlacedWord) -> float:
        x, y = word.corners[0].tolist()
        return float((x, y, -x, -y)[quads.quarter_turns(word.corners)])

    rows: list[list[PlacedWord]] = []
    ends = np.empty((len(words), 5))  # the last point of each row, its direction and its height there
    for word in sorted(words, key=place):
        corners, (along, down) = word.corners, quads.axes(word.corners)
        height, known = quads.height(corners), ends[: len(rows)]
        gaps = (corners[0] + corners[3]) / 2 - known[:, :2]
        higher, step = np.maximum(height, known[:, 4]), np.abs(gaps @ down)
        fits = (
            (np.abs(gaps @ along) <= _WIDEST_SPACE * higher)
            & (step <= _MOST_STEP * higher)
            & (higher <= _MOST_HEIGHT_RATIO * np.minimum(height, known[:, 4]))
            & (known[:, 2:4] @ along >= _LEAST_COSINE)
        )
        index = int(np.where(fits, step, np.inf).argmin()) if fits.any() else len(rows)
        if index == len(rows):
            rows.append([])
        rows[index].append(word)
        ends[index] = (*(corners[1] + corners[2]) / 2, *along, height)
    return rows


def to_line(words: Sequence[PlacedWord]) -> Line:
    """The line is right only if all of its words are."""
    glyphs: list[Glyph] = []
    for placed in words:
        glyphs.append(Glyph(" ", 1.0))
        for character in placed.word.characters:
            runners_up = {text: round(probability, 3) for text, probability in character.runners_up}
            glyphs.append(Glyph(character.text, round(character.confidence, 3), runners_up))
    text = " ".join(placed.word.text for placed in words)
    score = sum(placed.verifier_score * len(placed.word.characters) for placed in words) / (len(glyphs) - len(words))
    return Line(
        polygon=_outline(words),
        verifier_score=round(score, 3),
        text=text,
        confidence=round(math.prod(placed.confidence for placed in words), 3),
        words=tuple(WordBox(placed.word.text, round(placed.confidence, 3), _outline([placed])) for placed in words),
        characters=tuple(glyphs[1:]),
    )


def ink_of(line: Line) -> np.ndarray:
    """The corners of a line without its margin, as a locator would give them."""
    corners = np.array(line.polygon)
    return quads.enclose(corners[None], corners[1] - corners[0], -_MARGIN / (1 + 2 * _MARGIN))


def _outline(words: Sequence[PlacedWord]) -> Polygon:
    boxes = np.array([placed.corners for placed in words])
    return quads.to_polygon(quads.enclose(boxes, (boxes[:, 1] - boxes[:, 0]).sum(axis=0), _MARGIN))
