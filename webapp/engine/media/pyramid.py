"""Any part of a picture at any scale, in bounded memory."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from recognizer.crops import Region
from webapp.engine.geometry import quads
from webapp.engine.geometry.rects import Rect
from webapp.engine.media.conversion import Source, bands

_KEPT_PIXELS = 16_000_000  # a larger level is cut from the source each time that a part of it is wanted


@dataclass(frozen=True)
class View:
    """`pixels` (H, W, 3) show the picture from `origin` (2,), with `scale` (2,) pixels for each of its own."""

    pixels: np.ndarray
    origin: np.ndarray
    scale: np.ndarray

    def to_picture(self, points: np.ndarray) -> np.ndarray:
        placed: np.ndarray = points / self.scale + self.origin
        return placed


class Picture:
    """Each level is the source shrunk by a power of two."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.width, self.height = source.size
        self._levels: dict[int, np.ndarray] = {}

    def view(self, box: Rect, scale: float) -> View:
        shrink = _power_of_two(1 / scale)
        part = self._part(box, shrink)
        if scale * shrink == 1:
            return part
        shape = np.array(part.pixels.shape[1::-1])
        size = np.maximum(np.round(shape * scale * shrink), 1).astype(int)
        how = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        return View(cv2.resize(part.pixels, size.tolist(), interpolation=how), part.origin, part.scale * size / shape)

    def around(self, corners: np.ndarray, least_height: int) -> Region:
        """A line and its surroundings, from the smallest level at which it is `least_height` pixels high."""
        height = quads.height(corners)
        (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        reach = 1.6 * height + 4  # more than any reader's margins
        box = (int(left - reach), int(top - reach), int(right + reach), int(bottom + reach))
        part = self._part(box, _power_of_two(height / least_height))
        return Region(part.pixels, (corners - part.origin) * part.scale)

    def _part(self, box: Rect, shrink: int) -> View:
        left, top = min(max(box[0], 0), self.width - 1) // shrink, min(max(box[1], 0), self.height - 1) // shrink
        right, bottom = max(-(-box[2] // shrink), left + 1), max(-(-box[3] // shrink), top + 1)
        if self._is_kept(shrink):
            pixels = self._level(shrink)[top:bottom, left:right]
        else:
            pixels = self._cut((left * shrink, top * shrink, right * shrink, bottom * shrink), shrink)
        return View(pixels, np.array([left * shrink, top * shrink]), np.full(2, 1 / shrink))

    def _is_kept(self, shrink: int) -> bool:
        return self.width * self.height <= _KEPT_PIXELS * shrink**2

    def _level(self, shrink: int) -> np.ndarray:
        if shrink not in self._levels:
            if shrink > 1 and self._is_kept(shrink // 2):
                finer = self._level(shrink // 2)
                even = cv2.copyMakeBorder(finer, 0, finer.shape[0] % 2, 0, finer.shape[1] % 2, cv2.BORDER_REPLICATE)
                self._levels[shrink] = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            else:
                self._levels[shrink] = self._cut((0, 0, self.width, self.height), shrink)
        return self._levels[shrink]

    def _cut(self, box: Rect, shrink: int) -> np.ndarray:
        inside = (box[0], box[1], min(box[2], self.width), min(box[3], self.height))
        return np.concatenate([np.asarray(self.source.crop(band).reduce(shrink)) for band in bands(inside, shrink)])


def _power_of_two(most: float) -> int:
    return 1 << int(math.log2(max(most, 1)))
