"""The paper's four texture features, and one of our own. Each is mapped once for a strip, then cut into windows."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from verifier.candidates import STRIP_HEIGHT

WINDOW = STRIP_HEIGHT
STEP = 4  # pixels between windows
_NEIGHBOURHOOD = (3, 3)  # the paper's "9 pixels"; 9×9 did no better
_STRONG_EDGE = 1.0  # gradient of a strip whose grey levels have unit deviation
_DIAGONAL = 1.4  # Roberts' differences span that much less than the level ones
_FARTHEST = 8.0  # pixels; the distance given where a window has no strong edge


def windows(strip: np.ndarray, feature: str) -> np.ndarray:
    """One feature vector for each window of a colour strip (16, W, 3): (N, size), from left to right."""
    return FEATURES[feature](grey_levels(strip)).astype(np.float32, copy=False)


def grey_levels(strip: np.ndarray) -> np.ndarray:
    """Grey levels along the axis of most contrast, with unit deviation, the rarer extreme positive."""
    colours = strip.reshape(-1, 3).astype(np.float32)
    colours -= np.array(cv2.mean(strip)[:3], np.float32)
    _, variances, axes = cv2.eigen(colours.T @ colours / len(colours))
    grey = colours @ (axes[0] / np.sqrt(variances[0, 0] + 4))
    signed: np.ndarray = grey if (grey * grey) @ grey >= 0 else -grey
    return signed.reshape(strip.shape[:2])


def _slide(maps: np.ndarray, width: int = WINDOW, step: int = STEP) -> np.ndarray:
    """Windows of maps (rows, W), each flattened: (N, rows * width)."""
    return maps.take(_window_cells(*maps.shape, width, step))


@lru_cache(maxsize=256)
def _window_cells(rows: int, columns: int, width: int, step: int) -> np.ndarray:
    views = sliding_window_view(np.arange(rows * columns).reshape(rows, columns), width, axis=1)[:, ::step]
    return views.transpose(1, 0, 2).reshape(views.shape[1], -1)


def _roberts(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = cv2.copyMakeBorder(grey, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    return padded[:-1, :-1] - padded[1:, 1:], padded[:-1, 1:] - padded[1:, :-1]


def _distance_map(grey: np.ndarray) -> np.ndarray:
    flat = (np.hypot(*_roberts(grey)) < _STRONG_EDGE).astype(np.uint8)
    return _slide(np.minimum(cv2.distanceTransform(flat, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), _FARTHEST))


def _derivatives(grey: np.ndarray) -> np.ndarray:
    return _slide(np.vstack(_roberts(grey)))


def _constant_variance(grey: np.ndarray) -> np.ndarray:
    contrast = np.hypot(*_roberts(grey))
    mean = cv2.blur(contrast, _NEIGHBOURHOOD)
    variance = np.maximum(cv2.blur(contrast * contrast, _NEIGHBOURHOOD) - mean * mean, 0)
    return _slide((contrast - mean) / np.sqrt(variance + 0.01))


_DCT = cv2.dct(np.eye(8, dtype=np.float32), flags=cv2.DCT_ROWS)
_DCT_OF_BLOCKS = np.kron(_DCT, _DCT)  # the 2-D transform of a flattened 8×8 block, as one product


def _dct(grey: np.ndarray) -> np.ndarray:
    even = grey[:, : grey.shape[1] // 2 * 2]
    halved = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    coefficients: np.ndarray = _slide(halved, WINDOW // 2, STEP // 2) @ _DCT_OF_BLOCKS
    return coefficients


def _directions(grey: np.ndarray) -> np.ndarray:
    """Not the paper's: the strength of the edges in four directions, in cells of 2 × 4 pixels.

    Unlike the derivatives it hardly changes when a stroke moves by a pixel, or when ink and ground change places.
    """
    level = [cv2.Sobel(grey, cv2.CV_32F, x, 1 - x, ksize=1) for x in (1, 0)]
    strengths = np.abs(np.vstack([*level, *(_DIAGONAL * plane for plane in _roberts(grey))]))
    whole = strengths[:, : grey.shape[1] // STEP * STEP]
    return _slide(
        np.sqrt(cv2.resize(whole, None, fx=1 / STEP, fy=1 / 2, interpolation=cv2.INTER_AREA)), WINDOW // STEP, 1
    )


FEATURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "distance-map": _distance_map,
    "derivatives": _derivatives,
    "constant-variance": _constant_variance,
    "dct": _dct,
    "directions": _directions,
}
