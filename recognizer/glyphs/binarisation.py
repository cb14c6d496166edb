"""Steps 2 and 3 of the glyph reader: separate ink from ground, and clean it."""

import cv2
import numpy as np

from recognizer.crops import CropSpec

# A crop shows the line's box TEXT_HEIGHT pixels high, with this much of its surroundings on each side.
TEXT_HEIGHT = 24
MARGIN_Y = 8  # room for ascenders and descenders that the box missed
MARGIN_X = 26  # room for a whole letter that the box missed
CROP_SPEC = CropSpec(TEXT_HEIGHT, MARGIN_X, MARGIN_Y)
CROP_HEIGHT = CROP_SPEC.height

# Ink is what lies above this share of the local contrast. The higher one parts letters that have run together.
THRESHOLDS = (0.15, 0.45)

_BOX = np.s_[MARGIN_Y:-MARGIN_Y, MARGIN_X:-MARGIN_X]
_WIDER_THAN_A_STROKE = np.ones((15, 15), np.uint8)
_CONTRAST_REACH = np.ones((1, 2 * TEXT_HEIGHT + 1), np.uint8)
_LEAST_LOCAL_CONTRAST = 0.4  # of the line's; stops an empty stretch from being amplified into ink
_RULE = np.ones((1, 5 * TEXT_HEIGHT // 2 + 1), np.uint8)  # no letter has a straight stroke this long


def tone(crop: np.ndarray) -> np.ndarray:
    """Project a colour crop (CROP_HEIGHT, W, 3) on its axis of most contrast, with the likelier ink positive."""
    pixels = crop.astype(np.float32)
    inside = pixels[_BOX].reshape(-1, 3)
    inside = inside - inside.mean(axis=0)
    axis = np.linalg.eigh(inside.T @ inside)[1][:, -1]
    grey: np.ndarray = pixels @ axis
    # The rows just outside the box are mostly ground.
    around = np.concatenate([grey[MARGIN_Y - 3 : MARGIN_Y], grey[-MARGIN_Y : -MARGIN_Y + 3]])
    ground = np.median(around[:, MARGIN_X:-MARGIN_X])
    return grey if grey[_BOX].mean() >= ground else -grey


def separate(grey: np.ndarray, threshold: float) -> np.ndarray:
    """The ink of a crop's bright strokes, from 0 to 1, in the shape of `grey`.

    Grey levels above the threshold are kept: in small print they are all that tells an e from a c.
    """
    strokes = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, _WIDER_THAN_A_STROKE, borderType=cv2.BORDER_REPLICATE)
    # Between outlined letters the ground looks like a stroke too, but it reaches the crop's edge with no dip.
    from_above, from_below = np.minimum.accumulate(grey), np.minimum.accumulate(grey[::-1])[::-1]
    strokes = np.minimum(strokes, grey - np.maximum(from_above, from_below))
    peaks = strokes[MARGIN_Y + 3 : -MARGIN_Y - 3].max(axis=0, keepdims=True)
    ranked = np.sort(peaks[0, MARGIN_X:-MARGIN_X])
    floor = max(float(ranked[len(ranked) * 9 // 10]) * _LEAST_LOCAL_CONTRAST, 1.0)
    contrast = cv2.blur(cv2.dilate(peaks, _CONTRAST_REACH), (TEXT_HEIGHT, 1))
    ink: np.ndarray = np.clip((strokes / np.maximum(contrast, floor) - threshold) / (0.9 - threshold), 0, 1)
    return ink


def clean(ink: np.ndarray) -> np.ndarray:
    """Remove rules, pieces of the neighbouring lines, and letters that the crop's ends cut through."""
    rules = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _RULE, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    rules[MARGIN_Y + 3 : -MARGIN_Y - 4] = 0  # there, it is small letters that have run together
    ink = ink - rules
    _, labels, stats, _ = cv2.connectedComponentsWithStats((ink > 0.3).astype(np.uint8))
    left, top, width, height = stats[:, :4].T
    right, bottom = left + width, top + height
    above = (bottom <= MARGIN_Y - 3) | ((top == 0) & (bottom <= MARGIN_Y + 6))
    below = (top >= CROP_HEIGHT - MARGIN_Y + 1) | ((bottom == CROP_HEIGHT) & (top >= CROP_HEIGHT - MARGIN_Y - 6))
    end = ink.shape[1]
    beside = ((left == 0) & (right <= MARGIN_X + 2)) | ((right == end) & (left >= end - MARGIN_X - 2))
    kept = (~(above | below | beside)).astype(np.uint8)
    kept[0] = 0
    cleaned: np.ndarray = ink * cv2.dilate(kept[labels], np.ones((5, 5), np.uint8))
    return cleaned
