"""From a CTC network's columns to words, with a place, a confidence and runners-up for each character."""

import math
import statistics
from collections.abc import Container, Sequence
from itertools import pairwise

import numpy as np

from recognizer import lexicon
from recognizer.results import LEAST_RUNNER_UP, RUNNERS_UP, Character, Word

UPSIDE_DOWN = "↻"  # our own network's answer in every column of a line that must be turned over
_SPACE_BIAS = 0.6  # nats; networks miss more spaces than they invent
_MARK_IN_MARGIN = 0.75  # confidence that a mark needs if it lies outside the line's box
_SURE = 0.995  # a character this confident has no runner-up worth the search


def decode(
    probabilities: np.ndarray, classes: Sequence[str], places: np.ndarray, height: float, listed: Container[str]
) -> tuple[Word, ...]:
    """Read the best path through `probabilities` (T, C), where the first class is the blank and the last the space.

    `places` (T,) are the columns' centres and `height` is the line's, all as shares of its length.
    """
    best = probabilities.argmax(axis=1)
    codes, peaks = best.tolist(), probabilities[np.arange(len(best)), best]
    starts = np.flatnonzero(np.diff(best, prepend=-1)).tolist()
    runs = [(start, end) for start, end in pairwise([*starts, len(best)]) if classes[codes[start]].strip()]
    # A crop's margins often show specks of the picture behind the line.
    runs = [
        (start, end)
        for start, end in runs
        if 0 <= places[start] <= 1 or classes[codes[start]].isalnum() or peaks[start:end].max() >= _MARK_IN_MARGIN
    ]
    if not runs:
        return ()
    text = "".join(classes[codes[start]] for start, _ in runs)
    if text.endswith("..") and not text.endswith("...") and peaks[slice(*runs[-1])].max() < _SURE:
        runs.pop()  # no sentence ends in two full stops
    rows = [probabilities[start + int(peaks[start:end].argmax())] for start, end in runs]
    centres = [float(places[start] + places[end - 1]) / 2 for start, end in runs]
    # A network marks about the middle of each character, so neighbours meet half way.
    reach = 0.6 * min(statistics.median(np.diff(centres).tolist() or [0.7 * height]), height)

    spaces = [0, *np.cumsum(probabilities[:, -1], dtype=float).tolist()]
    gaps = (min(max(spaces[start] - spaces[end], 1e-6), 1 - 1e-6) for (_, end), (start, _) in pairwise(runs))
    odds = [math.log(gap / (1 - gap)) + _SPACE_BIAS for gap in gaps]
    words = []
    for first, last in pairwise(lexicon.word_bounds("".join(classes[codes[at]] for at, _ in runs), odds, listed)):
        marks = centres[first:last]
        left = max(marks[0] - reach, min(marks[0] - reach / 2, 0))  # the line's own ends are truer
        right = min(marks[-1] + reach, max(marks[-1] + reach / 2, 1))
        bounds = [left, *((one + other) / 2 for one, other in pairwise(marks)), right]
        characters = (
            _character(row, codes[start], classes, place)
            for row, (start, _), place in zip(rows[first:last], runs[first:last], pairwise(bounds), strict=True)
        )
        words.append(Word(tuple(characters)))
    return tuple(lexicon.respelled(word, listed) for word in lexicon.with_pronouns(words))


def _character(row: np.ndarray, code: int, classes: Sequence[str], place: tuple[float, float]) -> Character:
    confidence = float(row[code])
    others = np.flatnonzero(row >= LEAST_RUNNER_UP).tolist() if confidence < _SURE else []
    rivals = [(classes[other], float(row[other])) for other in others if other != code and classes[other].strip()]
    return Character(classes[code], confidence, *place, tuple(sorted(rivals, key=lambda pair: -pair[1])[:RUNNERS_UP]))
