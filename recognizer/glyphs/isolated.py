"""A glyph by itself, as the classifier paper has it: 40 × 40 pixels of ink, and the features of that picture."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from recognizer.crops import CropSpec, Region
from recognizer.glyphs import rotation

SIDE = 40  # pixels; the paper's
_INK_SIDE = 34  # pixels; the rest is a margin for the filters
_CROP_SPEC = CropSpec(48, 3, 10)
_INKED = 0.4  # the share of a glyph's darkest ink from which a pixel counts for its extent
_DIRECTIONS = 8  # of edges, 45 degrees apart
_CELLS = 8  # each way in the grid of edges, so that a cell is about a stroke wide


def ink_of(region: Region) -> np.ndarray:
    """The ink (H, W) of a character's box and its margins, from 0 to 1. Every such crop is equally high."""
    crop = _CROP_SPEC.crop(*region).astype(np.float32)
    inside = crop[_CROP_SPEC.margin_y : -_CROP_SPEC.margin_y].reshape(-1, 3)
    grey: np.ndarray = crop @ np.linalg.eigh(np.cov(inside.T))[1][:, -1].astype(np.float32)
    grey = cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX)
    above = (
        grey
        > cv2.threshold(grey[_CROP_SPEC.margin_y : -_CROP_SPEC.margin_y].astype(np.uint8), 0, 1, cv2.THRESH_OTSU)[0]
    )
    if above.all() or not above.any():
        return np.zeros_like(grey)
    rim = np.r_[above[_CROP_SPEC.margin_y - 2], above[1 - _CROP_SPEC.margin_y], above[:, 0], above[:, -1]]
    marked = ~above if rim.mean() > 0.5 else above
    ground, full = np.median(grey[~marked]), np.median(grey[marked])
    ink = np.clip(((grey - ground) / (full - ground) - 0.2) / 0.7, 0, 1)
    # Pieces of its neighbours reach in from the edges.
    _, labels, stats, centres = cv2.connectedComponentsWithStats(marked.astype(np.uint8))
    sides = np.array([max(_CROP_SPEC.margin_x, min(ink.shape[1] // 8, 6)), _CROP_SPEC.margin_y - 4])
    kept = ((centres >= sides - 1) & (centres <= ink.shape[::-1] - sides)).all(axis=1)
    kept[1 + stats[1:, cv2.CC_STAT_AREA].argmax()], kept[0] = True, False
    cleaned: np.ndarray = ink * cv2.dilate(kept[labels].astype(np.uint8), np.ones((5, 5), np.uint8))
    return cleaned.astype(np.float32)


def in_box(rows: np.ndarray) -> np.ndarray:
    """Rows of what `ink_of` gave, as shares of the box's height."""
    return np.asarray((rows - _CROP_SPEC.margin_y) / _CROP_SPEC.text_height)


def normalise(inks: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each ink fitted into a picture (N, SIDE, SIDE) with its shape kept, and its first and last rows (N, 2)."""
    pictures, extents = np.zeros((len(inks), SIDE, SIDE), np.float32), np.zeros((len(inks), 2), np.float32)
    for picture, extent, ink in zip(pictures, extents, inks, strict=True):
        left, top, width, height = cv2.boundingRect((ink > _INKED * ink.max()).astype(np.uint8))
        if width:
            scale, extent[:] = _INK_SIDE / max(width, height), (top, top + height)
            across, down = max(round(width * scale), 1), max(round(height * scale), 1)
            how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
            x, y = (SIDE - across) // 2, (SIDE - down) // 2
            part = ink[top : top + height, left : left + width] / ink.max()
            picture[y : y + down, x : x + across] = cv2.resize(part, (across, down), interpolation=how)
    return pictures, extents


def describe(pictures: np.ndarray, features: Sequence[str]) -> np.ndarray:
    """(N, SIDE, SIDE) to (N, D), each value from 0 to 1. The pictures' margins let one filter run down them all."""
    column = pictures.reshape(-1, SIDE).astype(np.float32)
    return np.hstack([FEATURES[name](column).reshape(len(pictures), -1) for name in features]).astype(np.float32)


def _smooth(values: np.ndarray, sigma: float = 1.0) -> np.ndarray:
    return cv2.GaussianBlur(values, (5, 5), sigma)


def _derivative(values: np.ndarray, x: int, y: int) -> np.ndarray:
    return cv2.Sobel(values, cv2.CV_32F, x, y)


def _smaller_eigenvalue(xx: np.ndarray, xy: np.ndarray, yy: np.ndarray) -> np.ndarray:
    smaller: np.ndarray = (xx + yy) / 2 - np.hypot((xx - yy) / 2, xy)
    return smaller


def _black_and_white(values: np.ndarray, share: float) -> np.ndarray:
    """What is above a share of its own picture's greatest value."""
    each = values.reshape(-1, SIDE * SIDE)
    marked: np.ndarray = each > share * each.max(axis=1, keepdims=True) + 1e-6
    return marked


def _tensor(column: np.ndarray) -> np.ndarray:
    """Corners and the ends of strokes. Unsmoothed, the tensor's smaller eigenvalue would be zero everywhere."""
    x, y = _derivative(column, 1, 0), _derivative(column, 0, 1)
    return _black_and_white(_smaller_eigenvalue(_smooth(x * x, 2), _smooth(x * y, 2), _smooth(y * y, 2)), 0.15)


def _hessian(column: np.ndarray) -> np.ndarray:
    """Ridges of ink."""
    smooth = _smooth(column)
    return _black_and_white(-_smaller_eigenvalue(*(_derivative(smooth, x, 2 - x) for x in (2, 1, 0))), 0.25)


def _edges(column: np.ndarray) -> np.ndarray:
    return _black_and_white(np.hypot(_derivative(column, 1, 0), _derivative(column, 0, 1)), 0.4)


def _directions(column: np.ndarray) -> np.ndarray:
    """Not the paper's: the strength of the edges that face each way, in each cell of a grid."""
    smooth = _smooth(column, 0.8)
    strength, angle = cv2.cartToPolar(_derivative(smooth, 1, 0), _derivative(smooth, 0, 1))
    pitch, turn = SIDE / _CELLS, angle * np.float32(_DIRECTIONS / (2 * np.pi))
    cells = np.exp(-np.square((np.arange(SIDE) + 0.5 - pitch * (np.arange(_CELLS)[:, None] + 0.5)) / (0.8 * pitch)))
    cells = (cells / cells.sum(axis=1, keepdims=True)).astype(np.float32)
    planes = []
    for direction in range(_DIRECTIONS):
        apart = np.abs(turn - direction)
        facing = np.maximum(1 - np.minimum(apart, _DIRECTIONS - apart), 0) * strength
        planes.append(cells @ (facing @ cells.T).reshape(-1, SIDE, _CELLS))
    values = np.stack(planes, axis=1).reshape(len(column) // SIDE, -1)
    evened: np.ndarray = np.sqrt(values / (values.max(axis=1, keepdims=True) + 1e-6))
    return evened


FEATURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "pixels": lambda column: column > 0.5,
    "tensor": _tensor,
    "hessian": _hessian,
    "edges": _edges,
    "directions": _directions,
    "ten": lambda column: rotation.ten_features(column.reshape(-1, SIDE, SIDE)),
    "eight": lambda column: rotation.eight_features(column.reshape(-1, SIDE, SIDE)),
    "invariant": lambda column: rotation.invariant_features(column.reshape(-1, SIDE, SIDE)),
}
