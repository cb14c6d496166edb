"""Step 6 of the glyph reader: describe each possible glyph by its pixels, edges and neighbours.

The maps are made once for a strip and summed along it, so a cell of any width costs one subtraction.
"""

import cv2
import numpy as np

from recognizer.glyphs.normalisation import STRIP_HEIGHT

_PIXEL_ROWS = 20  # of the grid of mean ink
_PIXEL_CELLS = 10  # across the glyph, in that grid
_PIXEL_CONTEXT = (2, 5, 10)  # far sides of the cells beside the glyph, in strip columns
_DIRECTIONS = 8  # of edges, 45 degrees apart
_EDGE_ROWS = 8  # of the grid of edges, which is coarser so that a shifted stroke changes little
_EDGE_CELLS = 4  # across the glyph, in that grid
_EDGE_CONTEXT = (6,)  # the far side of the one cell of edges beside the glyph, in strip columns
_PROFILE_ROWS = 16  # of the ink's profile around the glyph
_PROFILE_REACH = 64  # columns on each side; shows where this stretch of the line has its baselines
_WIDTHS = np.array([2, 4, 6, 8, 11, 14, 17, 21, 26, 32], np.float32)

SIZE = (
    _PIXEL_ROWS * (_PIXEL_CELLS + 2 * len(_PIXEL_CONTEXT))
    + _DIRECTIONS * _EDGE_ROWS * (_EDGE_CELLS + 2 * len(_EDGE_CONTEXT))
    + _PROFILE_ROWS
    + len(_WIDTHS)
)


def describe(ink: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Features (N, SIZE), each from 0 to 1, of the column ranges (N, 2) of a strip's ink."""
    left, right = columns.T.astype(np.float32)
    pixels = _cell_means(_shrink_rows(ink, _PIXEL_ROWS), _cell_edges(left, right, _PIXEL_CELLS, _PIXEL_CONTEXT))
    edges = _cell_means(_edge_maps(ink), _cell_edges(left - 1, right + 1, _EDGE_CELLS, _EDGE_CONTEXT))
    around = np.stack([left - _PROFILE_REACH, right + _PROFILE_REACH], axis=1)
    profile = _cell_means(_shrink_rows(ink, _PROFILE_ROWS), around)
    profile /= profile.max(axis=1, keepdims=True) + 1e-6
    width = (right - left)[:, None] / _WIDTHS
    features: np.ndarray = np.clip(np.hstack([pixels, np.sqrt(np.abs(edges)), profile, width - 0.5]), 0, 1)
    return features


def _shrink_rows(image: np.ndarray, rows: int) -> np.ndarray:
    """(STRIP_HEIGHT, W) to (W, rows)."""
    return cv2.resize(image, (image.shape[1], rows), interpolation=cv2.INTER_AREA).T


def _edge_maps(ink: np.ndarray) -> np.ndarray:
    """Gradient strength by direction and band of rows: (W, _DIRECTIONS * _EDGE_ROWS)."""
    strength, angle = cv2.cartToPolar(cv2.Sobel(ink, cv2.CV_32F, 1, 0), cv2.Sobel(ink, cv2.CV_32F, 0, 1))
    turn = angle * np.float32(_DIRECTIONS / (2 * np.pi))
    apart = np.abs(turn - np.arange(_DIRECTIONS, dtype=np.float32)[:, None, None])
    shares = np.maximum(1 - np.minimum(apart, _DIRECTIONS - apart), 0) * strength
    band = STRIP_HEIGHT / _EDGE_ROWS
    centres = (np.arange(_EDGE_ROWS)[:, None] + 0.5) * band - 0.5
    bands = np.maximum(1 - np.abs(np.arange(STRIP_HEIGHT) - centres) / band, 0) / (2 * band)
    maps: np.ndarray = (bands.astype(np.float32) @ shares).reshape(-1, ink.shape[1]).T
    return maps


def _cell_edges(left: np.ndarray, right: np.ndarray, cells: int, context: tuple[int, ...]) -> np.ndarray:
    reach = np.array(context, np.float32)
    inner = left[:, None] + (right - left)[:, None] * (np.arange(cells + 1, dtype=np.float32) / cells)
    return np.hstack([left[:, None] - reach[::-1], inner, right[:, None] + reach])


def _cell_means(maps: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Means of maps (W, C) between fractional columns (N, K + 1): (N, K * C)."""
    maps = np.vstack([maps, np.zeros_like(maps[:1])])
    sums = np.cumsum(maps, axis=0) - maps
    inside = np.clip(edges, 0, len(maps) - 1)
    whole = inside.astype(int)
    at_edges = sums[whole] + maps[whole] * (inside - np.floor(inside))[..., None]
    means: np.ndarray = np.diff(at_edges, axis=1) / np.diff(edges, axis=1)[..., None]
    return means.reshape(len(edges), -1)
