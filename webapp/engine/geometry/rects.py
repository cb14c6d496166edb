"""Level boxes of whole pixels, as frames are cut by."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

Rect = tuple[int, int, int, int]  # left, top, right and bottom

_SAME_PLACE = 0.4  # of the smaller one's size; the boxes of neighbouring lines overlap less


def around(corners: np.ndarray) -> Rect:
    (left, top), (right, bottom) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


def corners(box: Rect) -> np.ndarray:
    return np.take(box, [[0, 1], [2, 1], [2, 3], [0, 3]]).astype(float)


def grown(box: Rect, across: float, down: float) -> Rect:
    return round(box[0] - across), round(box[1] - down), round(box[2] + across), round(box[3] + down)


def shifted(box: Rect, across: float, down: float) -> Rect:
    across, down = round(across), round(down)
    return box[0] + across, box[1] + down, box[2] + across, box[3] + down


def union(boxes: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def common(one: Rect, other: Rect) -> Rect:
    """It has no area if the two do not meet."""
    left, top = max(one[0], other[0]), max(one[1], other[1])
    return left, top, max(min(one[2], other[2]), left), max(min(one[3], other[3]), top)


def area(box: Rect) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def share_in(box: Rect, other: Rect) -> float:
    return area(common(box, other)) / max(area(box), 1)


def meet(one: Rect, other: Rect) -> bool:
    """Whether two boxes are in the same place."""
    return is_same_place(area(common(one, other)), area(one), area(other))


def is_same_place(shared: float, one: float, other: float) -> bool:
    """For two things of these areas or lengths, which have `shared` in common."""
    return shared > _SAME_PLACE * min(one, other)


def of(pixels: np.ndarray) -> Rect:
    return 0, 0, pixels.shape[1], pixels.shape[0]


def crop(pixels: np.ndarray, box: Rect) -> np.ndarray:
    """A part of `pixels` (H, W, ...). Where the box leaves the picture, its edge is repeated."""
    height, width = pixels.shape[:2]
    if box[0] >= 0 and box[1] >= 0 and box[2] <= width and box[3] <= height:
        return pixels[box[1] : box[3], box[0] : box[2]]
    centre = ((box[0] + box[2] - 1) / 2, (box[1] + box[3] - 1) / 2)
    return cv2.getRectSubPix(pixels, (box[2] - box[0], box[3] - box[1]), centre)
