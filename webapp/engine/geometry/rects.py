"""Level boxes of whole pixels, as frames are cut by."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from webapp.engine.media.conversion import Box


def around(corners: np.ndarray) -> Box:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def corners(box: Box) -> np.ndarray:
    return np.take(box, [[0, 1], [2, 1], [2, 3], [0, 3]]).astype(float)


def grown(box: Box, across: float, down: float) -> Box:
    return round(box[0] - across), round(box[1] - down), round(box[2] + across), round(box[3] + down)


def shifted(box: Box, across: float, down: float) -> Box:
    across, down = round(across), round(down)
    return box[0] + across, box[1] + down, box[2] + across, box[3] + down


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def common(one: Box, other: Box) -> Box:
    """It has no area if the two do not meet."""
    left, top = max(one[0], other[0]), max(one[1], other[1])
    return left, top, max(min(one[2], other[2]), left), max(min(one[3], other[3]), top)


def area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def share_in(box: Box, other: Box) -> float:
    return area(common(box, other)) / max(area(box), 1)


def meet(one: Box, other: Box) -> bool:
    """Whether two boxes are in the same place. Those of neighbouring lines overlap less."""
    return area(common(one, other)) > 0.4 * min(area(one), area(other))


def of(pixels: np.ndarray) -> Box:
    return 0, 0, pixels.shape[1], pixels.shape[0]


def cut(pixels: np.ndarray, box: Box) -> np.ndarray:
    """A part of `pixels` (H, W, ...). Where the box leaves the picture, its edge is repeated."""
    height, width = pixels.shape[:2]
    if box[0] >= 0 and box[1] >= 0 and box[2] <= width and box[3] <= height:
        return pixels[box[1] : box[3], box[0] : box[2]]
    centre = ((box[0] + box[2] - 1) / 2, (box[1] + box[3] - 1) / 2)
    return cv2.getRectSubPix(pixels, (box[2] - box[0], box[3] - box[1]), centre)
