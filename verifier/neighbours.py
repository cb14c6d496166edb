"""Find each letter's neighbours, and the chains that links between neighbours make.

SciPy does both, but takes longer to import than a picture takes to read.
"""

from itertools import pairwise

import cv2
import numpy as np

_EXACT_TREE = 4  # FLANN's number for the algorithm


def nearest(points: np.ndarray, places: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of `places` (N, 2), the distances (N, K) and indexes (N, K) of the nearest `points`."""
    tree = cv2.flann.Index(points.astype(np.float32), {"algorithm": _EXACT_TREE})
    indexes, squares = tree.knnSearch(places.astype(np.float32), min(most, len(points)))
    return np.sqrt(squares), indexes


def groups(others: np.ndarray, linked: np.ndarray) -> list[np.ndarray]:
    """The indexes in each chain, where item `i` is joined to `others[i, k]` if `linked[i, k]`."""
    ends = np.array([np.nonzero(linked)[0], others[linked]])
    roots = np.arange(len(others))
    while (low := roots[ends].min(axis=0)).tolist() != (high := roots[ends].max(axis=0)).tolist():
        np.minimum.at(roots, high, low)
        while (roots != (higher := roots[roots])).any():
            roots = higher
    order = np.argsort(roots, kind="stable")
    bounds = [0, *(np.flatnonzero(np.diff(roots[order])) + 1).tolist(), len(order)]
    return [order[start:end] for start, end in pairwise(bounds)]
