"""Candidate text regions, from edges and baselines at every scale of a picture."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from verifier.baselines import LOWEST, Box, lines_from_blobs, lines_from_outlines
from verifier.edges import find_edges

STRIP_HEIGHT = 16  # pixels; the paper's
_LONGEST_STRIP = 512  # columns about the centre; the verdict gives no weight to what lies farther out

_ENLARGE_UP_TO = 900_000  # pixels; pictures smaller than 720p often hold print under LOWEST pixels high
_FINEST_LEVEL = 40_000_000  # pixels; a larger picture is searched from half its size, to bound memory


@dataclass(frozen=True)
class Candidate:
    """`corners` (4, 2) run clockwise from the top left. `strip` (STRIP_HEIGHT, W, 3) is the region, normalised."""

    corners: np.ndarray
    strip: np.ndarray


def find_candidates(pixels: np.ndarray) -> list[Candidate]:
    """Every region of a picture (H, W, 3) that might be a line of text. Several may show the same line."""
    candidates = []
    for level in _pyramid(pixels):
        scale = np.array(pixels.shape[1::-1]) / level.shape[1::-1]
        edges = find_edges(level)
        for box in [*lines_from_outlines(edges), *lines_from_blobs(edges)]:
            left, right, top, height, slope = box
            end = top + slope * (right - left)
            corners = np.array([[left, top], [right, end], [right, end + height], [left, top + height]])
            candidates.append(Candidate(corners * scale, _strip(level, box)))
    return candidates


def _pyramid(pixels: np.ndarray) -> Iterator[np.ndarray]:
    if pixels.shape[0] * pixels.shape[1] <= _ENLARGE_UP_TO:
        yield cv2.resize(pixels, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    while min(pixels.shape[:2]) >= LOWEST:
        if pixels.shape[0] * pixels.shape[1] <= _FINEST_LEVEL:
            yield pixels
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _strip(level: np.ndarray, box: Box) -> np.ndarray:
    left, right, top, height, slope = box
    step = height / STRIP_HEIGHT
    columns = int(np.clip((right - left) / step, STRIP_HEIGHT, _LONGEST_STRIP))
    start = (left + right - columns * step) / 2
    # Sampled at twice the size and then averaged, so that no stroke falls between samples.
    half = step / 2
    transform = np.array([[half, 0, start], [half * slope, half, top + slope * (start - left)]])
    transform[:, 2] += half / 2 - 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (2 * columns, 2 * STRIP_HEIGHT)
    doubled = cv2.warpAffine(level, transform, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(doubled, (columns, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
