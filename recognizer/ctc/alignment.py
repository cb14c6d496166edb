"""Which of a CTC network's columns shows each character of a known text."""

from itertools import pairwise

import numpy as np

_ANY_MARK = 0.1  # the share of a column's probability of showing something that any character may claim
_FLOOR = 1e-3  # added to every probability, so that no alignment is impossible
_DRIFT = 2.5  # characters by which a text strays from even spacing


def align(probabilities: np.ndarray, marked: np.ndarray, places: np.ndarray, text: str) -> np.ndarray | None:
    """The index in `text` of the character in each column (T,), or -1. None if there are too few columns.

    `probabilities` (T, len(text)) are those of the text's characters, `marked` (T,) that of anything but the blank, and
    `places` (T,) the columns' centres as shares of the line. Where the network misreads, it mostly still marks
    something. Where it does not, even spacing decides.
    """
    count = len(text)
    strays = (places[:, None] * count - np.arange(count) - 0.5) / min(_DRIFT, 0.3 + 0.12 * count)
    emissions = np.empty((len(places), 2 * count + 1))
    emissions[:, ::2] = np.log(1 - marked + _FLOOR)[:, None]
    emissions[:, 1::2] = np.log(probabilities + _ANY_MARK * marked[:, None] + _FLOOR) - strays**2 / 2
    skips = np.full(2 * count + 1, -np.inf)
    skips[3::2] = [0 if one != other else -np.inf for one, other in pairwise(text)]
    best, steps = np.full(2 * count + 3, -np.inf), np.zeros(emissions.shape, int)
    best[2] = 0
    for column, emitted in enumerate(emissions):
        ways = np.stack([best[2:], best[1:-1], best[:-2] + skips])
        steps[column], best[2:] = ways.argmax(axis=0), ways.max(axis=0) + emitted
    if not np.isfinite(best[-2:].max()):
        return None
    state, states = 2 * count - 1 + int(best[-2:].argmax()), np.zeros(len(places), int)
    for column in reversed(range(len(places))):
        states[column] = state
        state -= steps[column, state]
    return np.where(states % 2, states // 2, -1)
