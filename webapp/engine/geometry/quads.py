"""Boxes of four corners (4, 2), clockwise from the text's top left."""

import math
from collections.abc import Callable, Iterable

import cv2
import numpy as np

from webapp.engine.results import Polygon

_UNIT = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)


def height(corners: np.ndarray) -> float:
    return math.dist(corners[3], corners[0])


def length(corners: np.ndarray) -> float:
    return math.dist(corners[1], corners[0])


def area(corners: np.ndarray) -> float:
    return cv2.contourArea(corners.astype(np.float32))


def intersection(one: np.ndarray, other: np.ndarray) -> float:
    """The area that two boxes share."""
    return cv2.intersectConvexConvex(one.astype(np.float32, copy=False), other.astype(np.float32, copy=False))[0]


def iou(one: np.ndarray, other: np.ndarray) -> float:
    """Intersection over union. At least one box must have an area."""
    shared = intersection(one, other)
    return shared / (area(one) + area(other) - shared)


def to_polygon(corners: np.ndarray) -> Polygon:
    polygon: Polygon = corners.astype(float).round(1).tolist()
    return polygon


def axes(corners: np.ndarray) -> np.ndarray:
    """Unit vectors (2, 2): along the line, and down across it."""
    return _frame(corners[1] - corners[0])


def _frame(direction: np.ndarray) -> np.ndarray:
    x, y = direction / (math.hypot(*direction) or 1)
    return np.array([[x, y], [-y, x]])


def quarter_turns(corners: np.ndarray) -> int:
    """How far the line is turned clockwise from level, from 0 to 3."""
    x, y = corners[1] - corners[0]
    return round(math.atan2(y, x) / (math.pi / 2)) % 4


def turned_over(corners: np.ndarray) -> np.ndarray:
    return corners[[2, 3, 0, 1]]


def rectangle(centre: np.ndarray, direction: np.ndarray, length: float, height: float) -> np.ndarray:
    corners: np.ndarray = centre + ((_UNIT - 0.5) * [length, height]) @ _frame(direction)
    return corners


def enclose(boxes: np.ndarray, direction: np.ndarray, margin: float = 0) -> np.ndarray:
    """The rectangle that runs in `direction` around boxes (N, 4, 2), with `margin` times its height to spare."""
    frame = _frame(direction)
    points = boxes.reshape(-1, 2) @ frame.T
    low, high = points.min(axis=0), points.max(axis=0)
    return rectangle((low + high) / 2 @ frame, direction, *(high - low + 2 * margin * (high - low)[1]))


def as_rectangle(points: np.ndarray) -> np.ndarray:
    """The rectangle around a labelled outline (N, 2). Four corners that run clockwise tell the text's direction."""
    outline = points.astype(np.float32)
    if len(points) == 4 and cv2.contourArea(outline, oriented=True) > 0:
        return enclose(points, points[1] - points[0] + points[2] - points[3])
    turn = math.radians((cv2.minAreaRect(outline)[2] + 45) % 90 - 45)
    return enclose(points, np.array([math.cos(turn), math.sin(turn)]))


def stretch(corners: np.ndarray, start: float, end: float) -> np.ndarray:
    """The part of a box between two shares of its length."""
    top, bottom = corners[1] - corners[0], corners[2] - corners[3]
    return np.array(
        [corners[0] + start * top, corners[0] + end * top, corners[3] + end * bottom, corners[3] + start * bottom]
    )


class QuadIndex:
    """A growing set of boxes that quickly finds those that meet another: a newspaper page has thousands."""

    def __init__(self, boxes: Iterable[np.ndarray] = ()) -> None:
        self._boxes: list[np.ndarray] = []
        self._bounds = np.empty((4, 16))  # left, top, -right and -bottom of each, with room for more
        for box in boxes:
            self.add(box)

    def add(self, box: np.ndarray) -> None:
        if len(self._boxes) == self._bounds.shape[1]:
            self._bounds = np.tile(self._bounds, 2)
        self._bounds[:, len(self._boxes)] = [*box.min(axis=0), *-box.max(axis=0)]
        self._boxes.append(box.astype(np.float32))

    def meeting(self, box: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """Each box near `box`, with the area that the two share."""
        return [(self._boxes[index], shared) for index, shared in self._shared_areas(box)]

    def length_covered(self, box: np.ndarray, fits: Callable[[float], bool] = lambda ratio: True) -> float:
        """How much of the length of `box` lies in others. `fits` is asked about its height over each of theirs."""
        own = height(box)
        return sum(shared / min(own, height(other)) for other, shared in self.meeting(box) if fits(own / height(other)))

    def overlapping(self, box: np.ndarray, share: float) -> set[int]:
        """Indexes of the boxes that have more than `share` of the smaller one's area in common with `box`."""
        found = self._shared_areas(box)
        return {index for index, shared in found if shared > share * min(area(box), area(self._boxes[index]))}

    def _shared_areas(self, box: np.ndarray) -> list[tuple[int, float]]:
        xs, ys = box.T.tolist()
        reach = np.array([[max(xs)], [max(ys)], [-min(xs)], [-min(ys)]])
        near = np.flatnonzero((self._bounds[:, : len(self._boxes)] < reach).all(axis=0)).tolist()
        return [(index, intersection(box, self._boxes[index])) for index in near]
