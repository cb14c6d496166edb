"""Read lines with a classifier of lone glyphs that a team trained, beside the shipped glyph reader."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognizer import lexicon
from recognizer.crops import Region
from recognizer.glyphs import isolated, segmentation
from recognizer.glyphs.classifiers import Classifier
from recognizer.glyphs.reader import SURE, GlyphReader, LatticeReader
from recognizer.results import Reading
from verifier.ml.mlp import log_softmax

_STAND_INS = {lexicon.SMALL: "n", lexicon.CAPITAL: "H", lexicon.DIGIT: "0", lexicon.MARK: "+"}  # for spacing
_LEEWAY = 0.055  # of the line's height, for a glyph's top and bottom
_MOST_COST = 7.0  # nats; the most that a character loses for being of the wrong size or in the wrong place
_FORGIVEN = 3.0  # nats of that loss, before a shape becomes less likely to be a character at all
_LISTED = 0.25  # confidence that a reading gains if the word list knows all of it
_CLUTTER = -7.0  # nats; the fixed score for passing over ink, since a team's classifier has no class for it


@dataclass(frozen=True)
class CustomGlyphs(LatticeReader):
    """`classifier` has a last class for wrong cuts, and `sharpness` turns its scores into log odds.

    `extents` (K, 2) are each character's top and bottom in a line of height 1.
    """

    alphabet: str
    features: tuple[str, ...]
    classifier: Classifier
    sharpness: float
    extents: np.ndarray
    shipped: GlyphReader
    words: frozenset[str] = frozenset()

    def classify(self, pictures: np.ndarray) -> np.ndarray:
        """(N, SIDE, SIDE) to log probabilities (N, K + 1)."""
        return log_softmax(self.sharpness * self.classifier.scores(isolated.describe(pictures, self.features)))

    def _scores(self, strip: np.ndarray, lattice: segmentation.Lattice) -> np.ndarray:
        """A lone glyph has lost its size and place. The best path shows where the line lies, and so gives them back."""
        pictures, rows = isolated.normalise([strip[:, left:right] for left, right in lattice.columns.tolist()])
        scores: np.ndarray = np.c_[self.classify(pictures), np.full(len(rows), _CLUTTER)]
        if not (path := [choice.span for choice in self._search(lattice, scores)[0]]):
            return scores
        # Each glyph, taken for either of its two likeliest characters, proposes a height and a place for the line.
        guessed = self.extents[np.argsort(-scores[path, :-2])[:, :2]]
        heights = np.maximum(np.diff(rows[path]), 1) / np.maximum(np.diff(guessed)[..., 0], 0.05)
        tops = rows[path, :1] - heights * guessed[..., 0]

        lines = zip(heights.ravel().tolist(), tops.ravel().tolist(), strict=True)
        height, top = max(
            lines, key=lambda line: self.placed(scores[path, :-2], (rows[path] - line[1]) / line[0]).max(axis=1).sum()
        )
        placed = self.placed(scores[:, :-2], (rows - top) / height)
        # A shape keeps its probability of being a character at all, unless none would be of its size.
        whole, fitting = (np.logaddexp.reduce(each, axis=1, keepdims=True) for each in (scores[:, :-2], placed))
        scores[:, :-2] = placed - fitting + np.minimum(whole, fitting + _FORGIVEN)
        return scores

    def placed(self, scores: np.ndarray, extents: np.ndarray) -> np.ndarray:
        """The characters' scores (N, K), less what each costs at these places (N, 2) in the line."""
        costs = np.square((extents[:, None] - self.extents) / _LEEWAY).sum(axis=2) / 2
        lowered: np.ndarray = scores - np.minimum(costs, _MOST_COST)
        return lowered

    def space_odds(self, text: str, columns: np.ndarray) -> list[float]:
        known = "".join(c if c in self.shipped.alphabet else _STAND_INS[lexicon.kind(c)] for c in text)
        return self.shipped.space_odds(known, columns)


@dataclass(frozen=True)
class CustomReader:
    """A line goes to the team's classifier only if its `advantage` is over the `handicap`, so nothing is forgotten."""

    custom: CustomGlyphs
    handicap: float

    def read(self, regions: Sequence[Region]) -> list[Reading]:
        readings = self.custom.shipped.read(regions)
        for index, (region, usual) in enumerate(zip(regions, readings, strict=True)):
            is_settled = usual.confidence >= SURE and any(word.listed for word in usual.words)
            if not is_settled and advantage(own := self.custom.read([region])[0], usual) > self.handicap:
                readings[index] = own
        return readings


def advantage(own: Reading, usual: Reading) -> float:
    """In confidence, which rises for listed words and falls for passing over ink that the other has read."""

    def worth(reading: Reading, other: Reading) -> float:
        count = max(len(reading.characters), 1)
        listed = sum(len(word.text) for word in reading.words if word.listed) / count
        return (reading.confidence + _LISTED * listed) * min(1.6 * count / max(len(other.characters), 1), 1)

    return worth(own, usual) - worth(usual, own)
