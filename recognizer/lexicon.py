"""Step 8 of the glyph reader, and the last of the line readers: settle each word among its runners-up.

Two things tip the balance: words seldom switch between digits, capitals and small letters, and the
word list breaks ties. Neither can overrule a glyph that the classifier is sure of.
"""

import heapq
import math
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from recognizer.results import Character, Word

# The kinds of character, as rows and columns of SWITCH_COST.
SMALL = 0
CAPITAL = 1
DIGIT = 2
MARK = 3
EDGE = 4  # the start or the end of a word
# Cost, in nats, of one kind (row) being followed by another (column).
SWITCH_COST = np.array(
    [
        [0.0, 3.5, 4.0, 0.8, 0.0],
        [0.6, 0.0, 2.5, 0.8, 0.0],
        [2.5, 2.5, 0.0, 0.5, 0.0],
        [1.2, 1.2, 0.6, 1.5, 0.0],
        [0.0, 0.0, 0.0, 1.0, 0.0],
    ]
)
_COSTS: list[list[float]] = SWITCH_COST.tolist()
_SMALL_AFTER_CAPITALS = 2.5  # nats; "FOx" is rarer than "Fox"
TIE = 3.0  # nats; a listed word wins if it is within this of the best reading
_RIVAL = 0.04  # the share of a character's confidence that a runner-up needs in order to be tried
_RIVAL_OF_AN_ACCENT = 0.25  # the same where the character has an accent, which the English list would drop
_DIGIT_TWINS = {"O": "0", "l": "1"}  # standing alone, the digit is far commoner
_AFTER_I = ("'m", "'ll", "'ve", "'d")
_BEAM = 16  # readings kept at each piece, so that a long word's search stays short
TELLING_LENGTH = 3  # nearly any two letters are in the word list
_MARKS = ".,:;!?'\"()*"


class Choice(NamedTuple):
    """One reading of one span. An empty `text` passes over clutter."""

    span: int
    end: int  # the piece after the span
    text: str
    score: float


class _Path(NamedTuple):
    score: float
    text: str
    choices: tuple[Choice, ...]


def kind(character: str) -> int:
    if not character:
        return EDGE
    if character.isalpha():
        return CAPITAL if character.isupper() else SMALL
    return DIGIT if character.isdigit() else MARK


def is_listed(word: str, listed: Container[str]) -> bool:
    return word.strip(_MARKS).lower().removesuffix("'s") in listed


def word_bounds(text: str, odds: Sequence[float], listed: Container[str]) -> list[int]:
    """Where the words of unspaced `text` start, and its length, given each gap's log odds of being a space.

    A gap that is nearly a space becomes one if that turns an unknown word into listed ones, and a gap
    that is barely one closes if that turns unknown words into a listed one.
    """
    spaces = [0]
    for at, end in pairwise([*(at for at, value in enumerate(odds, 1) if value > 0), len(text)]):
        parts = (text[spaces[-1] : at], text[at:end])
        if odds[at - 1] > TIE or not is_listed("".join(parts), listed) or all(is_listed(p, listed) for p in parts):
            spaces.append(at)
    bounds = [0]
    for start, end in pairwise([*spaces, len(text)]):
        ties = [at for at in range(start + 1, end) if odds[at - 1] > -TIE]
        best: dict[int, tuple[float, list[int]]] = {start: (0.0, [])}
        for stop in [*ties, end]:
            gap = odds[stop - 1] if stop < end else 0.0
            ways = [(s + gap, [*ends, stop]) for at, (s, ends) in best.items() if is_listed(text[at:stop], listed)]
            if ways:
                best[stop] = max(ways)
        bounds += best[end][1] if end in best else [end]
    return bounds


def settle(choices: Sequence[Sequence[Choice]], first: int, last: int, listed: Container[str]) -> list[Choice]:
    """The best reading of pieces `first` to `last`, given the choices that start at each piece."""
    arrivals: dict[int, dict[str, _Path]] = {first: {"": _Path(0.0, "", ())}}
    for piece in range(first, last):
        for path in heapq.nlargest(_BEAM, arrivals.pop(piece, {}).values()):
            costs, shouting = _COSTS[kind(path.text[-1:])], len(path.text) > 1 and path.text[-2:].isupper()
            for choice in choices[piece]:
                if choice.end > last:
                    continue
                score = path.score + choice.score - costs[kind(choice.text)]
                if shouting and choice.text.islower() and path.text[-2:].isalpha():
                    score -= _SMALL_AFTER_CAPITALS
                text, there = path.text + choice.text, arrivals.setdefault(choice.end, {})
                if text not in there or there[text].score < score:
                    there[text] = _Path(score, text, (*path.choices, choice))
    ranked = sorted(arrivals[last].values(), reverse=True)
    best = ranked[0]
    if 2 * sum(map(str.isdigit, best.text)) < len(best.text):  # a number is never respelled
        best = next((p for p in ranked if p.score >= best.score - TIE and is_listed(p.text, listed)), best)
    return [choice for choice in best.choices if choice.text]


def with_pronouns(words: Sequence[Word]) -> list[Word]:
    """Many fonts draw I as they draw l. Alone before a word, or in I'm, it is the pronoun; after a number, litres."""
    settled = list(words)
    for at, word in enumerate(words):
        first, around = word.characters[0], [other.text for other in words[max(at - 1, 0) : at + 2]]
        is_alone = len(word.text) == 1 and at + 1 < len(words) and around[-1].islower() and not around[0].isdigit()
        if first.text in "l|" and (is_alone or word.text[1:] in _AFTER_I) and "I" in dict(first.runners_up):
            sure = replace(first, confidence=first.confidence + dict(first.runners_up)["I"])
            settled[at] = Word((_read_as(sure, "I"), *word.characters[1:]))
    return settled


def respelled(word: Word, listed: Container[str]) -> Word:
    """A line reader's word, with each doubtful letter or digit settled."""
    twin = _DIGIT_TWINS.get(word.text, "")
    if twin in dict(word.characters[0].runners_up):
        return Word((_read_as(word.characters[0], twin),))
    choices = [
        [Choice(at, at + 1, text, math.log(probability)) for text, probability in _rivals(character)]
        for at, character in enumerate(word.characters)
    ]
    is_telling = len(word.text) >= TELLING_LENGTH
    if any(len(rivals) > 1 for rivals in choices):
        settled = settle(choices, 0, len(choices), listed if is_telling else ())
        word = Word(tuple(_read_as(word.characters[choice.span], choice.text) for choice in settled))
    return replace(word, listed=is_telling and is_listed(word.text, listed))


def _rivals(character: Character) -> list[tuple[str, float]]:
    """The word list is English, so it takes away only an accent that is very doubtful."""
    least = character.confidence * (_RIVAL if character.text.isascii() else _RIVAL_OF_AN_ACCENT)
    others = [pair for pair in character.runners_up if pair[1] >= least and (character.text + pair[0]).isalnum()]
    return [(character.text, character.confidence), *others]


def _read_as(character: Character, text: str) -> Character:
    """The chosen reading takes the place, and the confidence, of the network's first."""
    if text == character.text:
        return character
    others = tuple(
        (character.text if other == text else other, probability) for other, probability in character.runners_up
    )
    return replace(character, text=text, runners_up=others)
