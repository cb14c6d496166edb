"""Where each character of a line lies, given its text."""

import numpy as np

from recognizer.crops import Region
from recognizer.glyphs import binarisation, features, normalisation, segmentation
from recognizer.glyphs.reader import GlyphReader

_UNKNOWN_SHAPE = 2.5  # nats against any whole glyph, so that an unusual font or alphabet can be cut too
_LEAST_MEAN = -3.5  # nats for each character; a line that fits its text worse is left out
_LEAST_SCORE = -5.0  # nats; a single character that fits worse is left out


def places(reader: GlyphReader, region: Region, letters: str) -> list[tuple[str, float, float]]:
    """The letters that were surely found, each with its sides as shares of the line's length."""
    grey = binarisation.tone(binarisation.CROP_SPEC.crop(*region))
    strip = normalisation.normalise(binarisation.clean(binarisation.separate(grey, binarisation.THRESHOLDS[0])))
    if strip is None or len((lattice := segmentation.propose(strip.ink)).pieces) < len(letters):
        return []
    probabilities = reader.glyphs.log_probabilities(features.describe(strip.ink, lattice.columns))
    whole = np.logaddexp.reduce(probabilities[:, : len(reader.alphabet)], axis=1) - _UNKNOWN_SHAPE
    codes = [reader.alphabet.find(letter) for letter in letters]
    scores = np.maximum(np.where(np.array(codes) >= 0, probabilities[:, codes], -np.inf), whole[:, None])

    # best[piece, count]: the best way to make `count` letters of the pieces before `piece`.
    best = np.full((len(lattice.pieces) + 1, len(letters) + 1), -np.inf)
    best[0, 0], via = 0, np.zeros(best.shape, int)
    for span, (start, end) in enumerate(lattice.spans.tolist()):
        reached = best[start, :-1] + scores[span]
        via[end, 1:][reached > best[end, 1:]] = span
        np.maximum(best[end, 1:], reached, out=best[end, 1:])
    if best[-1, -1] < _LEAST_MEAN * len(letters):
        return []
    sides = (strip.crop_columns(lattice.columns) - binarisation.MARGIN_X) / (grey.shape[1] - 2 * binarisation.MARGIN_X)
    found, piece = [], len(lattice.pieces)
    for at in reversed(range(len(letters))):
        span = via[piece, at + 1]
        piece = lattice.spans[span, 0]
        if scores[span, at] >= _LEAST_SCORE and sides[span, 0] < sides[span, 1]:
            found.append((letters[at], float(sides[span, 0]), float(sides[span, 1])))
    return found[::-1]
