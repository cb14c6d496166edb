"""Whether a candidate is text, by the verifier's score and the reader's confidence together."""

import math
from collections.abc import Sequence

from recognizer.reading import Character, Word

GATE = 0.5  # a candidate that the verifier scores lower is not read
_BREAK_EVEN = 0.72  # a character less confident than this counts against its word
_CERTAIN, _CERTAIN_BONUS = 0.997, 0.25  # clutter is seldom this sure, so two such characters can stand alone
_LISTED = 0.15  # for each character of a word that the word list knows
_PLAIN_SHAPE = 0.3  # weight of the characters that railings, windows and wheels also make
_PLAIN_SHAPES = frozenset("Iil1oO0")
_VERIFIER = 0.25  # for each unit of the verifier's log odds
_VERIFIER_CAP = 4.0
_ENOUGH = 1.0
_TWINS = str.maketrans("l10", "iio")  # with case ignored, characters that many fonts draw alike


def merit(word: Word) -> float:
    """Evidence that a word is real. It grows with each sure character, so whole words beat fragments."""
    total = sum(
        _evidence(_sureness(character)) * (1 if _is_telling(character.text) else _PLAIN_SHAPE)
        for character in word.characters
    )
    return total + (_LISTED * len(word.text) if word.listed else 0)


def accepted_words(words: Sequence[Word], verifier_score: float) -> list[Word]:
    """The words of one candidate that stand: none, or all but any clutter read at its ends."""
    sound = [index for index, word in enumerate(words) if merit(word) > 0]
    kept = list(words[sound[0] : sound[-1] + 1]) if sound else []
    if sum(character.isalnum() for word in kept for character in word.text) < 2:
        return []
    odds = min(math.log((verifier_score + 1e-6) / (1 - verifier_score + 1e-6)), _VERIFIER_CAP)
    return kept if sum(map(merit, kept)) + _VERIFIER * odds >= _ENOUGH else []


def _evidence(sureness: float) -> float:
    return sureness - _BREAK_EVEN + (_CERTAIN_BONUS if sureness >= _CERTAIN else 0)


def _sureness(character: Character) -> float:
    """Doubt between I and l, or o and O, is no doubt that there is text."""
    shape = character.text.lower().translate(_TWINS)
    return character.confidence + sum(p for text, p in character.runners_up if text.lower().translate(_TWINS) == shape)


def _is_telling(character: str) -> bool:
    return character.isalnum() and character not in _PLAIN_SHAPES
