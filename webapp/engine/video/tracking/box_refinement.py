"""Fit a line's box to its ink. Over a busy picture, locators take in clutter and leave out a dash or some dots."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from webapp.engine.geometry import quads, rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.media.frames import Frame
from webapp.engine.video.detection import region_ocr
from webapp.engine.video.tracking.appearance import InkModel
from webapp.engine.video.tracking.track import Track

# Lengths are in line heights.
_LEVEL = 0.45  # that one end may lie above the other
_TOUCHING = 0.3  # between the line and a mark that was there before it, which may be scenery
_SPACE = 0.8  # between the line and any other mark that belongs to it
_WIDE_SPACE = 1.35  # the same, if the two are known to have come together
_LEAST_HEIGHT = 0.5  # of the box as it was; less means that the ink was not recognised
_DOT = 0.3  # a mark no higher than this is a dot, and no letter
_RUN_TOGETHER = 1.3  # times as wide as letters would be
_SCENERY = 0.7  # share of a mark that also shows when the line does not
_OTHER_HUE = 28  # levels of chroma
_SURE = 0.9  # confidence of a word that the box must keep
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class Stencil:
    """The ink alone, black on white, in `pixels` (H, W, 3) that start at `origin` (2,) of the frame."""

    pixels: np.ndarray
    origin: np.ndarray
    ellipses: tuple[bool, bool]  # whether three dots open the line, and close it


def fit(track: Track, showing: Sequence[Frame], without: Sequence[Frame]) -> Stencil | None:
    """From frames that show the line, and any beside them that do not. None if its ink is not clear."""
    corners, height = np.array(track.corners), track.height
    is_level = abs(corners[1, 1] - corners[0, 1]) <= _LEVEL * height + 0.02 * quads.length(corners)
    if not is_level or quads.quarter_turns(corners):
        return None
    part = rects.grown(region_ocr.surroundings(rects.around(corners), height), 8 * height, 0)
    box = rects.shifted(rects.around(corners), -part[0], -part[1])

    def place(frame: Frame) -> Rect:
        return rects.shifted(part, *track.shift_at(frame.start))

    patches, others = ([rects.crop(frame.luma, place(frame)) for frame in frames] for frames in (showing, without))
    mean, middle = np.asarray(np.mean(patches, axis=0, dtype=np.float32), np.uint8), showing[len(showing) // 2]
    colours = rects.crop(middle.rgb(), place(middle))

    def marks_in(ink: InkModel) -> _Marks:
        strokes = np.minimum.reduce([ink.strokes(patch) for patch in patches])
        hued = strokes & _of_the_same_hue(colours, strokes, box)
        count, labels, stats, _ = cv2.connectedComponentsWithStats(hued, connectivity=8)
        is_new = np.ones(count, bool)
        if others:
            scenery = np.minimum.reduce([ink.strokes(patch) for patch in others])
            is_new = np.bincount(labels[scenery > 0], minlength=count) < _SCENERY * stats[:, 4]
        taken = _marks_of_the_line(stats, is_new, box, height, _WIDE_SPACE if others else _SPACE)
        return _Marks(ink, stats[taken][np.argsort(stats[taken, 0])], taken[labels].view(np.uint8))

    marks = marks_in(InkModel(mean, rects.grown(box, 2, 2), height))
    if marks.stats[:, 2].sum() >= _RUN_TOGETHER * marks.lettering:  # an outline may have been taken for the ink
        other = marks_in(InkModel(mean, rects.grown(box, 2, 2), height, light=not marks.ink.is_light))
        marks = other if other.lettering > marks.lettering else marks
    if not marks.lettering:
        return None
    x, y, width, tall = marks.stats[:, :4].T
    fitted = rects.shifted((x.min() - 1, y.min() - 1, (x + width).max() + 1, (y + tall).max() + 1), *part[:2])
    track.corners = rects.corners(rects.union([fitted, *_sure_words(track, fitted)])).tolist()
    track.is_light = marks.ink.is_light
    shade = marks.ink.shade(mean) * cv2.dilate(marks.mask, _CROSS)
    opens, closes = (_are_dots(three, fitted[3] - fitted[1]) for three in (marks.stats[:3], marks.stats[-3:]))
    pixels = cv2.cvtColor((255 - 255 * shade).astype(np.uint8), cv2.COLOR_GRAY2RGB)
    return Stencil(pixels, np.array(part[:2]), (opens, closes))


@dataclass(frozen=True)
class _Marks:
    """The connected marks of a line: rows (N, 5) of left, top, width, height and area, and their `mask` (H, W)."""

    ink: InkModel
    stats: np.ndarray
    mask: np.ndarray

    @property
    def lettering(self) -> int:
        """Their width in all. Outlines run together, so a wide mark counts for no more than a letter."""
        _, _, width, tall, _ = self.stats.T
        return int(np.minimum(width, tall).sum())


def _of_the_same_hue(pixels: np.ndarray, strokes: np.ndarray, box: Rect) -> np.ndarray:
    """A mask (H, W) of what has the colour of the strokes in `box`, whatever its brightness."""
    chroma = np.ascontiguousarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[..., 1:])
    samples = rects.crop(chroma, box)[rects.crop(strokes, box) > 0]
    if not len(samples):
        return strokes
    hue = np.median(samples, axis=0)
    reach = _OTHER_HUE + np.abs(hue - 128) / 3  # a vivid colour bleeds at the edge of a stroke
    return cv2.inRange(chroma, hue - reach, hue + reach)


def _marks_of_the_line(stats: np.ndarray, is_new: np.ndarray, box: Rect, height: float, space: float) -> np.ndarray:
    """Flags (N,) for the connected marks (N, 5): the letters in `box`, and whatever follows on in their row."""
    (x, y, width, tall, area), (left, top, right, bottom) = stats.T, box
    is_mark = (y >= top - height / 5) & (y + tall <= bottom + height / 5) & (area >= max(height**2 / 250, 2))
    within = is_mark & (x + width > left) & (x < right)
    letters: np.ndarray = within & (tall >= _DOT * height) & (y < (top + bottom) / 2) & (y + tall > (top + bottom) / 2)
    if (letters & is_new).sum() > letters.sum() / 2:
        letters &= is_new
    if not letters.any() or width[letters].sum() < 0.35 * (right - left):
        return np.zeros_like(letters)
    top, bottom = y[letters].min(), (y + tall)[letters].max()
    if (size := bottom - top) < _LEAST_HEIGHT * height:
        return np.zeros_like(letters)
    in_row = is_mark & (y >= top - size / 3) & (y + tall <= bottom + size / 3) & (y < bottom)
    taken, reach = letters, size * np.where(is_new, space, np.where(within, _TOUCHING, -np.inf))
    while True:
        start, end = x[taken].min(), (x + width)[taken].max()
        is_between = (x >= start) & (x < end)  # where an accent may lie above the row
        more = in_row & ~taken & (x + width > start - reach) & (x < end + reach) & (is_between | (y + tall > top))
        if not more.any():
            return taken
        taken = taken | more


def _are_dots(marks: np.ndarray, size: int) -> bool:
    """Whether the marks (N, 5) are three small ones, level and evenly spaced."""
    x, y, width, tall, _ = marks.T
    is_small, slack = max(width.max(), tall.max()) <= _DOT * size, 1 + size / 20
    if len(marks) < 3 or not is_small:
        return False
    return bool(max(np.ptp(y), np.ptp(np.diff(x))) <= slack and np.diff(x).min() > width.max())


def _sure_words(track: Track, fitted: Rect) -> list[Rect]:
    """A letter that the picture behind swallows must not be cut off."""
    best, first, kept = track.best, 0, []
    for word in best.words:
        letters = [glyph for glyph in best.characters[first : first + len(word.text)] if glyph.text.isalnum()]
        first += len(word.text) + 1
        left, _, right, _ = rects.grown(rects.around(np.array(word.polygon)), -track.height / 4, 0)
        if len(letters) > 1 and min(glyph.confidence for glyph in letters) >= _SURE:
            kept.append((left, fitted[1], right, fitted[3]))
    return kept
