"""Whether two readings are of the same text."""

import unicodedata
from collections.abc import Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from recognizer.confusables import SAME_SHAPE
from webapp.engine.results import Line

SURE = 0.9  # the confidence from which a character is believed
CLEAR = 0.75  # the confidence that every character of a clear reading has
_SURE_OF_A_DIGIT = 0.5  # lower, because a changed digit must not be missed
_ALIKE = 0.6  # the likeness that even a poor reading keeps to its text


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
    are_clear = min(glyph.confidence for glyph in (*one.characters, *other.characters)) >= CLEAR
    for kind, at, to in edits(*([_plain(glyph.text) for glyph in glyphs] for glyphs in (ones, others))):
        disputed = ([] if kind == "insert" else [ones[at]]) + ([] if kind == "delete" else [others[to]])
        least = _SURE_OF_A_DIGIT if kind == "replace" and any(glyph.text.isdigit() for glyph in disputed) else SURE
        if min(glyph.confidence for glyph in disputed) >= least and (kind == "replace" or are_clear):
            return True
    return are_unalike(one, other)


def are_twins(one: Line, other: Line) -> bool:
    """Whether two clear readings differ in what a character is, and not in how many: a clock's, or a score's."""
    is_clear = all(glyph.confidence >= CLEAR for glyph in (*one.characters, *other.characters))
    return is_clear and len(_plain(one.text)) == len(_plain(other.text)) and differ(one, other)


def edits(one: Sequence[str], other: Sequence[str]) -> list[tuple[str, int, int]]:
    return [(edit.tag, edit.src_pos, edit.dest_pos) for edit in Levenshtein.editops(one, other)]


def _plain(text: str) -> str:
    kept = (sign for sign in unicodedata.normalize("NFKC", text).casefold() if sign.isalnum() or sign in "?!")
    return "".join(kept).translate(SAME_SHAPE)
