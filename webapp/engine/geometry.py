"""Boxes of four corners (4, 2), clockwise from the text's top left."""

from collections.abc import Iterable

import cv2
import numpy as np


def height(corners: np.ndarray) -> float:
    return float(np.hypot(*(corners[3] - corners[0])))


def length(corners: np.ndarray) -> float:
    return float(np.hypot(*(corners[1] - corners[0])))


def area(corners: np.ndarray) -> float:
    return cv2.contourArea(corners.astype(np.float32))


def stretch(corners: np.ndarray, start: float, end: float) -> np.ndarray:
    """The part of a box between two shares of its length."""
    top, bottom = corners[1] - corners[0], corners[2] - corners[3]
    return np.array(
        [corners[0] + start * top, corners[0] + end * top, corners[3] + end * bottom, corners[3] + start * bottom]
    )


class Boxes:
    """A growing set of boxes that quickly finds those that meet another: a newspaper page has thousands."""

    def __init__(self, boxes: Iterable[np.ndarray] = ()) -> None:
        self._boxes: list[np.ndarray] = []
        self._bounds = np.empty((4, 0))  # left, top, -right and -bottom of each
        for box in boxes:
            self.add(box)

    def add(self, box: np.ndarray) -> None:
        self._boxes.append(box.astype(np.float32))
        self._bounds = np.column_stack([self._bounds, [*box.min(axis=0), *-box.max(axis=0)]])

    def meeting(self, box: np.ndarray) -> list[tuple[np.ndarray, float]]:
        """Each box near `box`, with the area that the two share."""
        return [(self._boxes[index], shared) for index, shared in self._shared_areas(box)]

    def overlapping(self, box: np.ndarray, share: float) -> set[int]:
        """Indexes of the boxes that have more than `share` of the smaller one's area in common with `box`."""
        found = self._shared_areas(box)
        return {index for index, shared in found if shared > share * min(area(box), area(self._boxes[index]))}

    def _shared_areas(self, box: np.ndarray) -> list[tuple[int, float]]:
        reach = np.concatenate([box.max(axis=0), -box.min(axis=0)])
        near = np.flatnonzero((self._bounds < reach[:, None]).all(axis=0)).tolist()
        return [(index, cv2.intersectConvexConvex(box.astype(np.float32), self._boxes[index])[0]) for index in near]
