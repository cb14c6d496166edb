"""Step 5 of the glyph reader: bring a line to one size, level and upright.

The whole line is normalised, not each glyph, because height and place tell c from C and , from '.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from recognizer.glyphs.binarisation import CROP_HEIGHT, MARGIN_X, MARGIN_Y, TEXT_HEIGHT

STRIP_HEIGHT = 32  # rows; the shipped classifier was trained on strips of this height
# Ink's mean distance from the centre line, in strip rows: the letters' bodies fill the middle half.
_SPREAD = 4.0
_DRIFT = 5 * TEXT_HEIGHT  # crop columns over which the centre line and the size may change
_SLANTS = np.array([0.0, 0.1, 0.2, 0.3, -0.1, -0.2])  # columns per row
_UPRIGHT_BIAS = 1.03  # a slant must sharpen the column profile this much: A and V lean by nature
_LEAST_INK = 12.0  # pixels; less is a speck, and no line

_ROWS = np.arange(CROP_HEIGHT, dtype=np.float32)[:, None]
_TRUST = np.clip(1 - (np.abs(_ROWS - (CROP_HEIGHT - 1) / 2) - TEXT_HEIGHT / 2) / (MARGIN_Y - 2), 0, 1)


@dataclass(frozen=True)
class Strip:
    """A line's ink (STRIP_HEIGHT, W), and the crop's column and row that each of its pixels shows."""

    ink: np.ndarray
    source_x: np.ndarray
    source_y: np.ndarray

    def crop_columns(self, columns: np.ndarray) -> np.ndarray:
        """Where these strip columns cross the centre line in the crop."""
        found: np.ndarray = self.source_x[STRIP_HEIGHT // 2].take(columns, mode="clip")
        return found


def normalise(ink: np.ndarray) -> Strip | None:
    """Resample a crop's ink (CROP_HEIGHT, W) by its moments. None if it has next to no ink."""
    weight = ink * _TRUST
    weight[:, : MARGIN_X - 8] = weight[:, 8 - MARGIN_X :] = 0
    if weight.sum() < _LEAST_INK:
        return None
    mass = weight.sum(axis=0)
    centre = _drifting_mean((weight * _ROWS).sum(axis=0), mass)
    spread = _drifting_mean((weight * np.abs(_ROWS - centre)).sum(axis=0), mass)
    step = np.clip(spread, 2.2, 8.0) / _SPREAD  # crop pixels for each strip pixel
    reached = np.cumsum(1 / step)
    columns = np.arange(ink.shape[1])
    x = np.interp(np.arange(int(reached[-1])), reached, columns)
    rise = (np.arange(STRIP_HEIGHT)[:, None] - (STRIP_HEIGHT - 1) / 2) * np.interp(x, columns, step)
    source_x = (x - _slant(weight, centre) * rise).astype(np.float32)
    source_y = (np.interp(x, columns, centre) + rise).astype(np.float32)
    return Strip(cv2.remap(ink, source_x, source_y, cv2.INTER_LINEAR), source_x, source_y)


def _drifting_mean(total: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Each column's local value of total / mass. The line's own mean stands in where ink is scarce."""
    both: np.ndarray = np.stack([total, mass]).astype(np.float32)
    for _ in range(2):
        both = cv2.blur(both, (_DRIFT + 1, 1), borderType=cv2.BORDER_CONSTANT)
    prior = 0.1 * mass.mean()
    mean: np.ndarray = (both[0] + prior * total.sum() / mass.sum()) / (both[1] + prior)
    return mean


def _slant(weight: np.ndarray, centre: np.ndarray) -> float:
    """The lean, in columns per row, whose removal gives the sharpest column profile."""
    ys, xs = np.nonzero(weight > 0.1)
    amount, rise = weight[ys, xs], ys - centre[xs]
    sharpness = np.array(
        [
            np.square(np.bincount((xs + slant * rise + CROP_HEIGHT).round().astype(int), amount)).sum()
            for slant in _SLANTS
        ]
    )
    sharpness[0] *= _UPRIGHT_BIAS
    return float(_SLANTS[sharpness.argmax()])
