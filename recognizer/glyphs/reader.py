"""The glyph reader: the eight steps in order, and the search for the best way to cut a line."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from recognizer import lexicon
from recognizer.crops import Region
from recognizer.glyphs import binarisation, features, normalisation, segmentation, spaces
from recognizer.lexicon import Choice
from recognizer.results import LEAST_RUNNER_UP, RUNNERS_UP, Character, Reading, Word
from verifier.ml.mlp import Mlp

SURE = 0.985  # a reading this confident is not tried again with other ink
_HOPELESS = 0.25  # nor one this poor with another threshold
_SURE_OF_DIRECTION = 0.9  # confidence; a line that is upside down is seldom read this surely
_BREAK_EVEN = 0.55  # a character less confident than this counts against a reading
_LISTED = 0.15  # for each character of a listed word
_CLUTTER_COST = 2.0  # nats for passing over ink, so that reading it is preferred
_CHOICE_RANGE = 5.0  # nats; the search for a word ignores paths this far behind the best
_SMALL_MARKS = ".,:;'-"
_LEAST_DOUBT = 0.01  # that a piece is a mark; it bounds the cost of taking the piece into a letter
_CHOICES = 4  # characters for each piece of the lattice that the search for a word tries


class LatticeReader(ABC):
    """Its classes are the characters of `alphabet`, then one for a wrong cut and one for clutter."""

    alphabet: str
    words: frozenset[str]

    @abstractmethod
    def _scores(self, strip: np.ndarray, lattice: segmentation.Lattice) -> np.ndarray:
        """Each span's log probability of each class."""

    @abstractmethod
    def space_odds(self, text: str, columns: np.ndarray) -> list[float]:
        """The log odds that each gap between these glyphs is a space."""

    def read(self, regions: Sequence[Region]) -> list[Reading]:
        readings = map(self._read_line, regions)
        return [replace(reading, may_be_upside_down=_may_be_upside_down(reading)) for reading in readings]

    def _read_line(self, region: Region) -> Reading:
        """Tries other ink while in doubt."""
        grey = binarisation.tone(binarisation.CROP_SPEC.crop(*region))
        usual, *others = binarisation.THRESHOLDS
        best = self._read_ink(grey, usual)
        if best.confidence < SURE and _merit(inverse := self._read_ink(-grey, usual)) > _merit(best):
            best, grey = inverse, -grey
        for threshold in others:
            if _HOPELESS < best.confidence < SURE:
                best = max(best, self._read_ink(grey, threshold), key=_merit)
        return best

    def _read_ink(self, grey: np.ndarray, threshold: float) -> Reading:
        strip = normalisation.normalise(binarisation.clean(binarisation.separate(grey, threshold)))
        if strip is None or not len((lattice := segmentation.propose(strip.ink)).spans):
            return Reading()
        columns = lattice.columns
        scores = self._scores(strip.ink, lattice)
        path, choices = self._search(lattice, scores)
        if not path:
            return Reading()

        length = grey.shape[1] - 2 * binarisation.MARGIN_X
        words = []
        for word in self._split_at_spaces(path, columns):
            first = int(lattice.spans[word[0].span, 0])
            if settled := lexicon.settle(choices, first, word[-1].end, self.words):
                spans = [choice.span for choice in settled]
                text = "".join(choice.text for choice in settled)
                places = (strip.crop_columns(columns[spans]) - binarisation.MARGIN_X) / length
                characters = self._characters(text, scores[spans], places)
                words.append(
                    Word(characters, len(text) >= lexicon.TELLING_LENGTH and lexicon.is_listed(text, self.words))
                )
        return Reading(tuple(words))

    def _search(self, lattice: segmentation.Lattice, scores: np.ndarray) -> tuple[list[Choice], list[list[Choice]]]:
        """The glyphs of the best path through the lattice, and for each piece the choices that come close to it."""
        names = [*self.alphabet, ""]
        usable = np.c_[scores[:, : len(self.alphabet)], scores[:, -1] - _CLUTTER_COST]
        usable[:, :-1] -= self._swallowed_marks(lattice, scores)[:, None]
        tops: list[float] = usable.max(axis=1).tolist()
        spans: list[list[int]] = lattice.spans.tolist()
        count = len(lattice.pieces)
        before, after, via = [0.0] + [-np.inf] * count, [-np.inf] * count + [0.0], [0] * (count + 1)
        for span, (start, end) in enumerate(spans):
            if before[start] + tops[span] > before[end]:
                before[end], via[end] = before[start] + tops[span], span
        for (start, end), top in zip(reversed(spans), reversed(tops), strict=True):
            after[start] = max(after[start], after[end] + top)

        behind = before[-1] - np.take(before, lattice.spans[:, 0]) - np.take(after, lattice.spans[:, 1])
        close = np.flatnonzero(behind - tops < _CHOICE_RANGE)
        choices: list[list[Choice]] = [[] for _ in range(count)]
        best_of = {}
        for span, ranked in zip(close.tolist(), np.argsort(-usable[close])[:, :_CHOICES].tolist(), strict=True):
            start, end = spans[span]
            options = [Choice(span, end, names[code], float(usable[span, code])) for code in ranked]
            choices[start] += [option for option in options if behind[span] - option.score < _CHOICE_RANGE]
            best_of[span] = options[0]
        path = []
        while count:
            path.append(best_of[via[count]])
            count = spans[via[count]][0]
        return [choice for choice in reversed(path) if choice.text], choices

    def _swallowed_marks(self, lattice: segmentation.Lattice, scores: np.ndarray) -> np.ndarray:
        """Each span's cost for starting or ending with what is plainly a mark.

        "4." looks much like "4" to the classifier, and 4.50 must not become 450.
        """
        first, last = lattice.spans[:, 0], lattice.spans[:, 1] - 1
        alone = first == last
        probability = np.exp(scores[alone][:, [at for at, c in enumerate(self.alphabet) if c in _SMALL_MARKS]]).sum(
            axis=1
        )
        cost = np.zeros(len(lattice.pieces), np.float32)
        cost[first[alone]] = -np.log(np.maximum(1 - probability, _LEAST_DOUBT))
        return np.where(alone, 0, np.maximum(cost[first], cost[last]))

    def _split_at_spaces(self, path: list[Choice], columns: np.ndarray) -> list[list[Choice]]:
        if len(path) == 1:
            return [path]
        text = "".join(choice.text for choice in path)
        bounds = lexicon.word_bounds(text, self.space_odds(text, columns[[choice.span for choice in path]]), self.words)
        return [path[start:end] for start, end in pairwise(bounds)]

    @cached_property
    def _kinds(self) -> np.ndarray:
        return np.array([lexicon.kind(character) for character in self.alphabet])

    def _characters(self, text: str, scores: np.ndarray, places: np.ndarray) -> tuple[Character, ...]:
        """Share out each glyph's probability of being a character at all, in the light of its neighbours' kinds."""
        kinds = np.array([lexicon.EDGE, *map(lexicon.kind, text), lexicon.EDGE])
        costs = lexicon.SWITCH_COST[kinds[:-2]] + lexicon.SWITCH_COST.T[kinds[2:]]
        alone = np.exp(scores[:, : len(self.alphabet)].astype(float)) + 1e-30
        probabilities = alone * np.exp(-costs[:, self._kinds])
        probabilities *= np.minimum(alone.sum(axis=1, keepdims=True), 1) / probabilities.sum(axis=1, keepdims=True)
        ranks = np.argsort(-probabilities)[:, : RUNNERS_UP + 1].tolist()
        characters = []
        for character, row, ranked, (left, right) in zip(
            text, probabilities.tolist(), ranks, places.tolist(), strict=True
        ):
            code = self.alphabet.index(character)
            others = [(self.alphabet[c], row[c]) for c in ranked if c != code and row[c] >= LEAST_RUNNER_UP]
            characters.append(Character(character, row[code], left, right, tuple(others[:RUNNERS_UP])))
        return tuple(characters)


@dataclass(frozen=True)
class GlyphReader(LatticeReader):
    """The shipped one, whose classifier sees each glyph among its neighbours."""

    alphabet: str
    glyphs: Mlp
    gaps: Mlp
    words: frozenset[str]

    def _scores(self, strip: np.ndarray, lattice: segmentation.Lattice) -> np.ndarray:
        return self.glyphs.log_probabilities(features.describe(strip, lattice.columns))

    def space_odds(self, text: str, columns: np.ndarray) -> list[float]:
        codes = np.array([self.alphabet.index(character) for character in text])
        joined, parted = self.gaps.log_probabilities(spaces.describe_gaps(columns, codes, len(self.alphabet))).T
        odds: list[float] = (parted - joined).tolist()
        return odds


def _may_be_upside_down(reading: Reading) -> bool:
    """Half of all letters still look like letters, but they spell nothing."""
    return len(reading.characters) >= lexicon.TELLING_LENGTH * 2 and _HOPELESS < reading.confidence < _SURE_OF_DIRECTION


def _merit(reading: Reading) -> float:
    """Favours listed words, and more characters if they are sure ones."""
    if not reading.words:
        return -np.inf
    listed = sum(len(word.text) for word in reading.words if word.listed)
    return sum(character.confidence - _BREAK_EVEN for character in reading.characters) + _LISTED * listed
