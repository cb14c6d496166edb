"""Which gaps between glyphs are word spaces.

No fixed width will do: a gap is a space by comparison with the line's other gaps, and the narrow
1 or the overhanging f beside it changes what it means.
"""

import numpy as np

_UNIT = 8.0  # strip columns; about one word space


def describe_gaps(columns: np.ndarray, classes: np.ndarray, alphabet_size: int) -> np.ndarray:
    """Features (N - 1, F) of the gaps between N glyphs, given their columns (N, 2) and classes (N,)."""
    gaps = np.minimum((columns[1:, 0] - columns[:-1, 1]) / _UNIT, 4)
    pitches = np.minimum(np.diff(columns.mean(axis=1)) / _UNIT, 8)
    low, usual, high, widest = np.percentile(gaps, [25, 50, 80, 100])
    pitch = np.median(pitches)
    padded = np.r_[usual, gaps, usual]
    width = np.median(columns[:, 1] - columns[:, 0]) / _UNIT
    regularity = np.median(np.abs(pitches - pitch))  # near zero in a typewriter font
    own = np.stack([gaps, gaps - usual, padded[:-2], padded[2:], pitches - pitch, pitches / pitch], axis=1)
    line = np.tile([low, usual, high, widest, pitch, width, 4 * regularity, 1 / len(gaps)], (len(gaps), 1))
    identity = np.eye(alphabet_size)
    return np.hstack([own, line, identity[classes[:-1]], identity[classes[1:]]]).astype(np.float32)
