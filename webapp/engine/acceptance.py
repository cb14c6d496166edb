"""Whether a candidate is text, by the verifier's score and the reader's confidence together."""

import math
from collections.abc import Sequence

from recognizer.reading import Word

GATE = 0.5  # a candidate that the verifier scores lower is not read
_BREAK_EVEN = 0.6  # a character less confident than this counts against its word
_LISTED = 0.15  # for each character of a word that the word list knows
_PLAIN_SHAPE = 0.3  # weight of the characters that railings, windows and wheels also make
_PLAIN_SHAPES = frozenset("Iil1oO0")
_VERIFIER = 0.25  # for each unit of the verifier's log odds
_VERIFIER_CAP = 4.0
_ENOUGH = 1.0
_LEAST_CONFIDENCE = 0.55


def merit(word: Word) -> float:
    """Evidence that a word is real. It grows with each sure character, so whole words beat fragments."""
    total = sum(
        (character.confidence - _BREAK_EVEN) * (1 if _is_telling(character.text) else _PLAIN_SHAPE)
        for character in word.characters
    )
    return total + (_LISTED * len(word.text) if word.listed and len(word.text) > 2 else 0)


def accepted_words(words: Sequence[Word], verifier_score: float) -> list[Word]:
    """The words of one candidate that stand: none, or all but any clutter read at its ends."""
    sound = [index for index, word in enumerate(words) if word.confidence >= _LEAST_CONFIDENCE and merit(word) > 0]
    kept = list(words[sound[0] : sound[-1] + 1]) if sound else []
    if sum(character.isalnum() for word in kept for character in word.text) < 2:
        return []
    odds = min(math.log((verifier_score + 1e-6) / (1 - verifier_score + 1e-6)), _VERIFIER_CAP)
    return kept if sum(map(merit, kept)) + _VERIFIER * odds >= _ENOUGH else []


def _is_telling(character: str) -> bool:
    return character.isalnum() and character not in _PLAIN_SHAPES
