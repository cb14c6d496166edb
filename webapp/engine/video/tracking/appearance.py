"""What a line looks like, in forms that are cheap to compare with another frame."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from webapp.engine.geometry import rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.video.detection.changes import over

_STRONG = 0.45  # of the line's usual contrast; weaker edges are the picture behind it
_FAINTEST = 12  # grey levels; a weaker step is the encoder's noise
_BROKEN = 0.15  # the share of its contrast below which an edge no longer shows
_BLEACHED = 0.3  # the share of that contrast which its ink must lose in order to count as removed
_INK_RANGE = (-0.4, 0.3)  # of brightness about the ink's own that is taken for ink, in shares of the usual contrast
_PURE_RANGE = (-0.25, 0.2)  # a stricter one, for ink that is new
_RAISED = 0.4  # the share of the usual contrast by which a stroke stands out
_INWARDS = 0.33  # the share of a mask's border that faces inwards if the mask is the outline of letters
_MOST_EDGES = 6000  # sampled from one line, since they are compared in every frame
_ANCHOR_LENGTH = 8  # line heights; a longer part is slower to search for, and no surer


@dataclass(frozen=True)
class InkChange:
    """Shares of a line's edges. An edge is `hidden` if its ink remains, but no longer stands out."""

    removed: float
    hidden: float
    worst: float  # removed, in the letter that lost most


class InkModel:
    """A still line's edges, each a pixel of ink and one beside it. The picture behind can hide them, never remove."""

    def __init__(self, luma: np.ndarray, box: Rect, height: float, light: bool | None = None) -> None:
        self.box, self._height = box, height
        patch = rects.crop(luma, box)
        around = rects.crop(luma, rects.grown(box, height / 2, height / 4))
        self.is_light = _is_light(around, height) if light is None else light
        inked = patch if self.is_light else ~patch
        reach = max(round(height / 16), 2)
        inside, outside = _pairs(inked, reach, height)
        stride = len(inside) // _MOST_EDGES + 1
        self._inside, self._outside = inside[::stride], outside[::stride]
        values = inked.ravel().astype(np.int16)
        contrast = values[self._inside] - values[self._outside]
        self._least_ink = values[self._inside] - _BLEACHED * contrast
        self._least_contrast = _BROKEN * contrast
        self._column = (self._inside % patch.shape[1] / (0.3 * height)).astype(np.intp)  # about half a letter wide
        counts = _letters(np.bincount(self._column, minlength=2))
        self._per_letter = max(float(np.median(counts[counts > 0])), 8) if len(inside) else 1.0
        self._level = float(np.percentile(values[inside], 75)) if len(inside) else 255.0
        self._contrast = float(np.median(contrast)) if len(inside) else 255.0

    def strokes(self, patch: np.ndarray, within: tuple[float, float] = _INK_RANGE) -> np.ndarray:
        """A mask of what is narrow, and of the ink's brightness."""
        inked = patch if self.is_light else ~patch
        raised = cv2.morphologyEx(inked, cv2.MORPH_TOPHAT, _wider_than_a_stroke(self._height))
        like_ink = cv2.inRange(inked, *(np.array([self._level + side * self._contrast]) for side in within))
        return cv2.bitwise_and(like_ink, over(raised, _RAISED * self._contrast))

    def shade(self, patch: np.ndarray) -> np.ndarray:
        """How much each pixel is like the ink, from 0 to 1."""
        inked = (patch if self.is_light else ~patch).astype(np.float32)
        likeness: np.ndarray = (1 - (self._level - inked) / self._contrast).clip(0, 1)
        return likeness

    def gained(self, before: np.ndarray, after: Iterable[np.ndarray], box: Rect) -> bool:
        """Whether a stroke's worth of this ink comes into `box` after one frame, and stays in those that follow."""
        rim, least = round(self._height / 5) + 1, max(self._height**2 / 120, 3)
        box = rects.grown(box, 0, rim)
        old = rects.crop(before, box)
        come = np.full_like(old, 255)
        for luma in after:
            new = rects.crop(luma, box)
            step = cv2.subtract(new, old) if self.is_light else cv2.subtract(old, new)
            risen = over(step, _RAISED * self._contrast)
            if cv2.countNonZero(come := cv2.bitwise_and(come, risen)) < least:
                return False
            # What spills over the line's top or bottom is the picture behind it.
            blots = cv2.connectedComponents(over(step, _RAISED * self._contrast / 2), connectivity=4)[1]
            clear = np.isin(blots, np.r_[0, blots[0], blots[-1]], invert=True).view(np.uint8) * np.uint8(255)
            if cv2.countNonZero(come := cv2.bitwise_and(come, self.strokes(new, _PURE_RANGE) & clear)) < least:
                return False
        return True

    def change(self, luma: np.ndarray) -> InkChange:
        if not len(self._inside):
            return InkChange(1, 0, 1)
        patch = rects.crop(luma, self.box)
        values = (patch if self.is_light else ~patch).ravel()
        ink = values.take(self._inside).astype(np.int16)
        broken = ink - values.take(self._outside) < self._least_contrast
        removed = self._column[broken & (ink < self._least_ink)]
        worst = int(_letters(np.bincount(removed, minlength=2)).max()) / self._per_letter
        return InkChange(len(removed) / len(ink), (np.count_nonzero(broken) - len(removed)) / len(ink), worst)


def _letters(halves: np.ndarray) -> np.ndarray:
    counts: np.ndarray = halves[1:] + halves[:-1]
    return counts


def _wider_than_a_stroke(height: float) -> np.ndarray:
    return np.ones((round(height / 6) * 2 + 3,) * 2, np.uint8)


def _is_light(patch: np.ndarray, height: float) -> bool:
    """Whether strokes are lighter than what is around them."""
    soft = cv2.GaussianBlur(patch, (0, 0), max(height / 24, 0.6))
    light, dark = (
        cv2.norm(cv2.morphologyEx(soft, kind, _wider_than_a_stroke(height)), cv2.NORM_L2)
        for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
    )
    ground = float(np.median(patch))
    low, high = np.percentile(patch, (2, 98)).tolist()
    if light * (high - ground + _FAINTEST) ** 0.5 >= 0.8 * dark * (ground - low + _FAINTEST) ** 0.5:
        return True
    return _encloses((patch < low + 0.35 * (high - low)).view(np.uint8))


def _encloses(mask: np.ndarray) -> bool:
    """Whether a mask is the outline of letters: about half of its border then faces inwards."""
    outlines, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    inner = (
        sum(len(outline) for outline, link in zip(outlines, links[0], strict=True) if link[3] >= 0) if outlines else 0
    )
    return inner > _INWARDS * sum(map(len, outlines))


def _pairs(inked: np.ndarray, reach: int, height: float) -> tuple[np.ndarray, np.ndarray]:
    """Flat indexes of pixels of ink, and of a much darker pixel `reach` away from each."""
    values, places = inked.astype(np.int16), np.arange(inked.size).reshape(inked.shape)
    near = [np.s_[:, reach:], np.s_[:, :-reach], np.s_[reach:, :], np.s_[:-reach, :]]
    sides = list(zip(near, (near[1], near[0], near[3], near[2]), strict=True))
    steps = np.concatenate([(values[one] - values[other]).ravel() for one, other in sides])
    if not len(steps):
        return steps, steps
    usual = float(np.percentile(steps, 98))
    strong = steps > max(_STRONG * usual, _FAINTEST)
    inside, outside = (np.concatenate([places[side[end]].ravel() for side in sides])[strong] for end in (0, 1))
    is_narrow = cv2.morphologyEx(inked, cv2.MORPH_TOPHAT, _wider_than_a_stroke(height)).ravel()[inside] > 0.3 * usual
    if is_narrow.any():
        inside, outside = inside[is_narrow], outside[is_narrow]
    ink = values.ravel()[inside]
    pure = ink >= np.percentile(ink, 75) - 0.3 * usual if len(ink) else strong[:0]
    return inside[pure], outside[pure]


class Anchor:
    """A part of a moving line, to search for."""

    def __init__(self, luma: np.ndarray, box: Rect, height: float) -> None:
        left, top, right, bottom = rects.common(box, rects.of(luma))
        spare = max(right - left - round(_ANCHOR_LENGTH * height), 0) // 2
        self.box = (left + spare, top, max(right - spare, left + 1), max(bottom, top + 1))
        self._height = height
        self._pattern = self._strokes(luma, self.box)

    def find(self, luma: np.ndarray, shift: np.ndarray, reach: tuple[int, int]) -> tuple[np.ndarray, float]:
        """Its shift (2,) within `reach` of the one expected, and the likeness there. None is left out of frame."""
        expected = rects.shifted(self.box, *shift)
        if rects.share_in(expected, rects.of(luma)) < 0.9:
            return shift, 0.0
        likeness = cv2.matchTemplate(
            self._strokes(luma, rects.grown(expected, *reach)), self._pattern, cv2.TM_CCOEFF_NORMED
        )
        _, best, _, place = cv2.minMaxLoc(likeness)
        return np.round(shift) + place - reach, best

    def _strokes(self, luma: np.ndarray, box: Rect) -> np.ndarray:
        """Without the broad shapes of the picture behind, or the finest detail, which changes as it moves."""
        margin = round(self._height / 5) + 1
        patch = rects.crop(luma, rects.grown(box, margin, margin)).astype(np.float32)
        detail: np.ndarray = cv2.blur(patch, (3, 3)) - cv2.blur(patch, (2 * margin + 1, 2 * margin + 1))
        return detail[margin:-margin, margin:-margin]
