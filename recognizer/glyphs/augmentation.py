"""Clean glyphs as a reader meets them: small, blurred and leaning, or wrongly cut."""

import cv2
import numpy as np


def worn(ink: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """From an ink (H, W), another of any size."""
    padded = np.pad(ink, 8)
    height, width = padded.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), random.normal(0, 1.5), 1)
    matrix[0, 1:] += np.array([1, -height / 2]) * random.normal(0, 0.05)
    scale = random.uniform(0.25, 0.6)
    size = max(round(width * scale * random.uniform(0.88, 1.12)), 3), round(height * scale)
    small = cv2.resize(cv2.warpAffine(padded, matrix, (width, height)), size, interpolation=cv2.INTER_AREA)
    smooth = cv2.resize(small, None, fx=0.6 / scale, fy=0.6 / scale, interpolation=cv2.INTER_CUBIC)
    floor = random.uniform(0.1, 0.45)
    thresholded: np.ndarray = np.clip((smooth / (smooth.max() + 1e-6) - floor) / (0.9 - floor), 0, 1)
    return thresholded


def miscut(one: np.ndarray, other: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """From two inks of one height: part of the first, both together, or parts of both."""
    first, second = _inked_columns(one), _inked_columns(other)
    cuts = [max(round(each.shape[1] * random.uniform(0.3, 0.7)), 1) for each in (first, second)]
    gap = np.zeros((len(first), random.integers(0, 6)), np.float32)
    ways = (
        [first[:, : cuts[0]]],
        [first[:, -cuts[0] :]],
        [first, gap, second],
        [first, gap, second],
        [first, gap, second[:, : cuts[1]]],
        [first[:, -cuts[0] :], gap, second],
        [first[:, -cuts[0] :], gap, second[:, : cuts[1]]],
    )
    return np.hstack(ways[random.integers(len(ways))])


def _inked_columns(ink: np.ndarray) -> np.ndarray:
    left, _, width, _ = cv2.boundingRect((ink > 0.4).astype(np.uint8))
    return ink[:, left : left + max(width, 1)]
