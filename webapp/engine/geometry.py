"""Boxes of four corners (4, 2), clockwise from the text's top left."""

import cv2
import numpy as np


def height(corners: np.ndarray) -> float:
    return float(np.hypot(*(corners[3] - corners[0])))


def area(corners: np.ndarray) -> float:
    return cv2.contourArea(corners.astype(np.float32))


def stretch(corners: np.ndarray, start: float, end: float) -> np.ndarray:
    """The part of a box between two shares of its length."""
    top, bottom = corners[1] - corners[0], corners[2] - corners[3]
    return np.array(
        [corners[0] + start * top, corners[0] + end * top, corners[3] + end * bottom, corners[3] + start * bottom]
    )


def shared_areas(box: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that `box` shares with each of `others` (N, 4, 2)."""
    shared = np.zeros(len(others))
    near = ((others.min(axis=1) < box.max(axis=0)) & (others.max(axis=1) > box.min(axis=0))).all(axis=1)
    for index in np.flatnonzero(near):
        shared[index] = cv2.intersectConvexConvex(box.astype(np.float32), others[index].astype(np.float32))[0]
    return shared
