"""Whether a candidate is text, and how likely its words are right, by the verifier and the reader together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from recognizer.confusables import SAME_SHAPE
from recognizer.results import Character, Word

_CERTAIN = 0.997  # clutter is seldom read this surely
_LISTED = 0.15  # for each character of a word that the word list knows
_PLAIN_SHAPES = frozenset("Iil1oO0一二三口十")
_MOST_ODDS = 4.0  # nats; a stage's score counts for no more
_FULL_LENGTH = 2.5  # line heights; the verifier knows little of a shorter region, and counts for less there
_COMPANY = 0.5  # evidence that a short candidate gains from lying in a row with a sure line
_SURE_IN_COMPANY = 0.85  # confidence; in company, this alone is enough


@dataclass(frozen=True)
class CandidateInfo:
    """What is known of a candidate besides its reading."""

    verifier_score: float
    locator_score: float
    length: float  # in line heights
    turned: bool
    in_company: bool  # it is short, and level with a line that was surely read: a table's cell, say


@dataclass(frozen=True)
class Rule:
    """Each kind of reader has its own. The values come from the labelled sets, as docs/performance.md describes."""

    gate: float  # a candidate that the verifier scores lower is not read
    break_even: float  # a character less confident than this counts against its word
    certain_bonus: float  # for each character that is certain
    plain_weight: float  # of marks, and of the characters that railings, windows and wheels also make
    verifier_weight: float  # for each unit of the verifier's log odds
    locator_weight: float  # and of the locator's
    turned_cost: float  # for a line that is not level
    enough: float  # the evidence that a line needs
    shortest: int  # letters and digits
    settled: float  # confidence of a reading whose place need not be read again
    calibration: tuple[float, ...]  # a word's log odds of being right, for each of its `signs`

    def merit(self, word: Word) -> float:
        """Evidence that a word is real. It grows with each sure character, so whole words beat fragments."""
        total = 0.0
        for character in word.characters:
            sureness = _sureness(character)
            evidence = sureness - self.break_even + (self.certain_bonus if sureness >= _CERTAIN else 0)
            total += evidence * (1 if _is_telling(character.text) else self.plain_weight)
        return total + (_LISTED * len(word.text) if word.listed else 0)

    def accepted_words(self, words: Sequence[Word], context: CandidateInfo) -> list[Word]:
        """The words of one candidate that stand: none, or all but any clutter read at its ends."""
        merits = [self.merit(word) for word in words]
        sound = [index for index, merit in enumerate(merits) if merit > 0]
        kept = slice(sound[0], sound[-1] + 1) if sound else slice(0)
        letters = [character for word in words[kept] for character in word.characters if character.text.isalnum()]
        if context.in_company and letters and min(map(_sureness, letters)) >= _SURE_IN_COMPANY:
            return list(words[kept])
        if len(letters) < self.shortest:
            return []
        evidence = sum(merits[kept]) + self.locator_weight * _odds(context.locator_score)
        evidence += self.verifier_weight * _odds(context.verifier_score) * min(context.length / _FULL_LENGTH, 1)
        if context.in_company:
            evidence += _COMPANY
        if context.turned:
            evidence -= self.turned_cost
        return list(words[kept]) if evidence >= self.enough else []

    def confidence(self, word: Word, context: CandidateInfo) -> float:
        """The probability that the word is right."""
        odds = sum(weight * sign for weight, sign in zip(self.calibration, signs(word, context), strict=True))
        return 1 / (1 + math.exp(-odds))


def signs(word: Word, context: CandidateInfo) -> tuple[float, ...]:
    """What foretells that a word is right."""
    probability = math.prod(character.confidence for character in word.characters)
    reader = math.log((probability + 1e-3) / (1 - min(probability, 1) + 1e-4))
    stages = reader, _odds(context.verifier_score), _odds(context.locator_score)
    # A long listed word is seldom an accident, and a short line is often a logo or a fragment.
    listed = (1, math.log(len(word.text))) if word.listed else (0, 0)
    return 1, *stages, *listed, math.log(max(context.length, 1))


def _odds(probability: float) -> float:
    return max(min(math.log((probability + 1e-6) / (1 - probability + 1e-6)), _MOST_ODDS), -_MOST_ODDS)


def _sureness(character: Character) -> float:
    """Doubt between I and l, or o and O, is no doubt that there is text."""
    if not character.runners_up:
        return character.confidence
    shape = character.text.lower().translate(SAME_SHAPE)
    twins = (probability for text, probability in character.runners_up if text.lower().translate(SAME_SHAPE) == shape)
    return character.confidence + sum(twins)


def _is_telling(character: str) -> bool:
    return character.isalnum() and character not in _PLAIN_SHAPES


GLYPHS = Rule(
    gate=0.5,
    break_even=0.72,
    certain_bonus=0.25,
    plain_weight=0.3,
    verifier_weight=0.25,
    locator_weight=0.0,
    turned_cost=1.0,
    enough=1.0,
    shortest=2,
    settled=0.96,
    calibration=(-0.1, 0.45, 0.0, 0.0, 1.62, 0.0, 0.0),
)
OWN_NETWORK = replace(GLYPHS, break_even=0.8, enough=0.75, calibration=(-1.38, 0.62, 0.37, 0.0, -3.04, 2.49, 0.12))
PP_OCR = Rule(
    gate=0.0,  # this locator offers so little clutter that reading all of it costs less than a lost line
    break_even=0.78,
    certain_bonus=0.25,
    plain_weight=0.8,
    verifier_weight=0.25,
    locator_weight=0.5,
    turned_cost=0.0,
    enough=1.5,
    shortest=1,
    settled=0.9,
    calibration=(-3.02, 0.54, 0.13, 0.92, 1.39, 0.0, 0.0),
)
