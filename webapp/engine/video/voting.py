"""Choose among the readings of a line."""

import math
import statistics
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from webapp.engine.results import Line
from webapp.engine.similarity import CLEAR, SURE, edits, likeness

_LEAST_WEIGHT = 0.1  # so that even a poor reading has a vote
_MOST_LOST = 3  # characters at the ends of a reading that make it a fragment, and not another text
_FRAGMENT_WEIGHT = 0.5  # for a reading that leaves out what another read surely


def is_settled(readings: Sequence[Line]) -> bool:
    """Whether more readings would hardly change the vote."""
    text = winner(readings).text
    backers = [line for line in readings if line.text == text]
    sure = any(min(glyph.confidence for glyph in line.characters) >= SURE for line in backers)
    return len(backers) - (len(readings) - len(backers)) >= (2 if sure else 3)


def winner(readings: Sequence[Line], say: Callable[[Line], float] = lambda line: 1) -> Line:
    """The reading that is nearest to all the others. Each counts by its `say`, and for more the surer it is."""
    weights = [
        say(line) * _weight(line) * (_FRAGMENT_WEIGHT if any(_is_part(line, other) for other in readings) else 1)
        for line in readings
    ]

    def distance(line: Line) -> float:
        return sum(w * Levenshtein.distance(line.text, other.text) for w, other in zip(weights, readings, strict=True))

    return min(readings, key=lambda line: (distance(line), -_weight(line)))


def support(line: Line, readings: Sequence[Line]) -> int:
    """How many of the readings say much the same."""
    return sum(likeness(line.text, other.text) >= 0.8 for other in readings)


def is_poor(line: Line) -> bool:
    return statistics.fmean(glyph.confidence for glyph in line.characters) < SURE


def merit(line: Line) -> float:
    """It grows with each sure character."""
    return sum(glyph.confidence - 0.75 for glyph in line.characters if glyph.text != " ")


def _weight(line: Line) -> float:
    return _LEAST_WEIGHT + math.prod(glyph.confidence for glyph in line.characters)


def _is_part(part: Line, whole: Line) -> bool:
    """Whether it only lacks a mark or a short word at an end."""
    if not 0 < len(whole.text) - len(part.text) <= _MOST_LOST:
        return False
    lost = [to for kind, _, to in edits(part.text, whole.text) if kind == "insert"]
    ends = [whole.characters[at] for index, at in enumerate(lost) if at in (index, len(part.text) + index)]
    ends = [glyph for glyph in ends if glyph.text != " "]
    return bool(ends) and sum(glyph.confidence for glyph in ends) / len(ends) >= CLEAR
