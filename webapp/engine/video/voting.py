"""Compare readings of a line, and choose among them."""

import math
import statistics
import unicodedata
from collections.abc import Callable, Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from webapp.engine.results import Line

_SURE = 0.9  # the confidence from which a character is believed
_SURE_OF_A_DIGIT = 0.5  # lower, because a changed digit must not be missed
_CLEAR = 0.75  # the confidence that every character of a clear reading has
_ALIKE = 0.6
_TWINS = str.maketrans("il1|0", "llllo")
_LEAST_WEIGHT = 0.1  # so that even a poor reading has a vote
_MOST_LOST = 3  # characters at the ends of a reading that make it a fragment, and not another text
_FRAGMENT_WEIGHT = 0.5  # for a reading that leaves out what another read surely


def likeness(one: str, other: str) -> float:
    """From 0 to 1, whatever the case, spaces and small marks."""
    return Levenshtein.normalized_similarity(_plain(one), _plain(other))


def overlap(one: Line, other: Line) -> bool:
    """Whether one text is much like a good part of the other."""
    return fuzz.partial_ratio(_plain(one.text), _plain(other.text)) >= 75 and min(len(one.text), len(other.text)) > 5


def are_alike(one: Line, other: Line) -> bool:
    return likeness(one.text, other.text) >= _ALIKE


def are_unalike(one: Line, other: Line) -> bool:
    return not are_alike(one, other)


def differ_at_all(one: Line, other: Line) -> bool:
    return _plain(one.text) != _plain(other.text)


def differ(one: Line, other: Line) -> bool:
    """Whether two readings are of different texts: they are unalike, or sure of a character in which they disagree."""
    ones, others = ([glyph for glyph in line.characters if _plain(glyph.text)] for line in (one, other))
    # A character that a reader passed over has no confidence of its own, so the whole reading answers for it.
    are_clear = min(glyph.confidence for glyph in (*one.characters, *other.characters)) >= _CLEAR
    for kind, at, to in _edits(*([_plain(glyph.text) for glyph in glyphs] for glyphs in (ones, others))):
        disputed = ones[at : at + (kind != "insert")] + others[to : to + (kind != "delete")]
        least = _SURE_OF_A_DIGIT if kind == "replace" and any(glyph.text.isdigit() for glyph in disputed) else _SURE
        if min(glyph.confidence for glyph in disputed) >= least and (kind == "replace" or are_clear):
            return True
    return are_unalike(one, other)


def are_twins(one: Line, other: Line) -> bool:
    """Whether two clear readings differ in what a character is, and not in how many: a clock's, or a score's."""
    is_clear = all(glyph.confidence >= _CLEAR for glyph in (*one.characters, *other.characters))
    return is_clear and len(_plain(one.text)) == len(_plain(other.text)) and differ(one, other)


def is_settled(readings: Sequence[Line]) -> bool:
    """Whether more readings would hardly change the vote."""
    text = winner(readings).text
    backers = [line for line in readings if line.text == text]
    sure = any(min(glyph.confidence for glyph in line.characters) >= _SURE for line in backers)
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
    return statistics.fmean(glyph.confidence for glyph in line.characters) < _SURE


def merit(line: Line) -> float:
    """It grows with each sure character."""
    return sum(glyph.confidence - 0.75 for glyph in line.characters if glyph.text != " ")


def _weight(line: Line) -> float:
    return _LEAST_WEIGHT + math.prod(glyph.confidence for glyph in line.characters)


def _is_part(part: Line, whole: Line) -> bool:
    """Whether it only lacks a mark or a short word at an end."""
    if not 0 < len(whole.text) - len(part.text) <= _MOST_LOST:
        return False
    lost = [to for kind, _, to in _edits(part.text, whole.text) if kind == "insert"]
    ends = [whole.characters[at] for index, at in enumerate(lost) if at in (index, len(part.text) + index)]
    ends = [glyph for glyph in ends if glyph.text != " "]
    return bool(ends) and sum(glyph.confidence for glyph in ends) / len(ends) >= _CLEAR


def _edits(one: Sequence[str], other: Sequence[str]) -> list[tuple[str, int, int]]:
    return [(edit.tag, edit.src_pos, edit.dest_pos) for edit in Levenshtein.editops(one, other)]


def _plain(text: str) -> str:
    kept = (sign for sign in unicodedata.normalize("NFKC", text).casefold() if sign.isalnum() or sign in "?!")
    return "".join(kept).translate(_TWINS)
