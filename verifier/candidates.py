"""Candidate text regions at one scale, and the strip of each that the verifier looks at."""

import math

import cv2
import numpy as np

from verifier.baselines import lines_from_blobs, lines_from_outlines
from verifier.edges import find_edges, find_outlines
from verifier.rotated_lines import turned_lines

STRIP_HEIGHT = 16  # pixels; the paper's
_LONGEST_STRIP = 80  # columns; the verdict gives no weight to what lies farther from the centre
_CENTRES = (0.5, 0.27, 0.77)  # shares of the length; no two fall in the gutters of equal columns


def find_lines(pixels: np.ndarray) -> list[np.ndarray]:
    """The corners (4, 2) of every region of a picture (H, W, 3) that might be a line of text of ordinary size."""
    edges = find_edges(pixels)
    outlines = find_outlines(edges)
    level = []
    for left, right, top, height, slope in [*lines_from_outlines(outlines), *lines_from_blobs(edges)]:
        end = top + slope * (right - left)
        level.append(np.array([[left, top], [right, end], [right, end + height], [left, top + height]], float))
    return [*level, *turned_lines(outlines)]


def strips(pixels: np.ndarray, corners: np.ndarray) -> list[np.ndarray]:
    """Strips (STRIP_HEIGHT, W, 3) of the region at `corners` (4, 2), level and normalised in height.

    The first is from its middle. A long region has two more, since its middle may be a gap between words or columns.
    """
    along, down = corners[1] - corners[0], corners[3] - corners[0]
    length = STRIP_HEIGHT * math.hypot(*along) / math.hypot(*down)
    columns = int(min(max(length, STRIP_HEIGHT), _LONGEST_STRIP))
    # Sampled at twice the size and then averaged, so that no stroke falls between samples.
    across, below = along / (2 * length), down / (2 * STRIP_HEIGHT)
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (2 * columns, 2 * STRIP_HEIGHT)
    found = []
    for centre in _CENTRES if length > 2 * _LONGEST_STRIP else _CENTRES[:1]:
        start = corners[0] + centre * along + across * (0.5 - columns) + below / 2 - 0.5
        transform = np.array([across, below, start]).T
        doubled = cv2.warpAffine(pixels, transform, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        found.append(cv2.resize(doubled, (columns, STRIP_HEIGHT), interpolation=cv2.INTER_AREA))
    return found
