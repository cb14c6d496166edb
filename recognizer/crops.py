"""Cut a line and its surroundings out of the picture, level and at the size that a reader wants."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

_LONGEST = 12_000  # crop columns, some 500 characters; OpenCV remaps nothing wider than 32,767


class Region(NamedTuple):
    """Where a line lies: its `corners` (4, 2), clockwise from its top left, in `pixels` (H, W, 3)."""

    pixels: np.ndarray
    corners: np.ndarray


@dataclass(frozen=True)
class CropSpec:
    """A crop's layout, in its own pixels: the height of the ink, and the margins around it."""

    text_height: int
    margin_x: int
    margin_y: int

    @property
    def height(self) -> int:
        return self.text_height + 2 * self.margin_y

    def transform(self, corners: np.ndarray) -> tuple[np.ndarray, int]:
        """The affine map (2, 3) from crop to picture for a line's corners (4, 2), and the crop's width.

        Both sides count from pixel corners, not centres.
        """
        along, down = corners[1] - corners[0], corners[3] - corners[0]
        length = int(np.clip(self.text_height * np.linalg.norm(along) / np.linalg.norm(down), 4, _LONGEST))
        axes = np.stack([along / length, down / self.text_height], axis=1)
        return np.c_[axes, corners[0] - axes @ [self.margin_x, self.margin_y]], length + 2 * self.margin_x

    def crop(self, pixels: np.ndarray, corners: np.ndarray) -> np.ndarray:
        """The crop (height, W, ...) of the line at `corners` (4, 2) in a picture (H, W, ...)."""
        transform, width = self.transform(corners)
        reached = transform @ np.array([[0, width, width, 0], [0, 0, self.height, self.height], [1, 1, 1, 1]])
        limits = np.array(pixels.shape[1::-1])
        start = np.clip(reached.min(axis=1) - 2, 0, limits - 1).astype(int)
        end = np.clip(reached.max(axis=1) + 3, start + 1, limits).astype(int)
        patch = pixels[start[1] : end[1], start[0] : end[0]]
        transform[:, 2] -= start
        shrink = float(np.linalg.norm(transform[:, 1]))
        if shrink > 1.3:  # warping alone would skip pixels and break thin strokes
            size = np.maximum(np.round((end - start) / shrink), 1).astype(int)
            patch = cv2.resize(patch, size.tolist(), interpolation=cv2.INTER_AREA)
            transform *= (size / (end - start))[:, None]
        transform[:, 2] += transform[:, :2].sum(axis=1) / 2 - 0.5
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(patch, transform, (width, self.height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
