"""The cheap tests that say where in a frame text may be. They look only at upright strokes, in every other row."""

import math
from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np

from webapp.engine.geometry.rects import Rect
from webapp.engine.media.frames import Frame

# A slope is half the step in brightness across two pixels, about a middle of 128.
_FLAT = 128
_STEEP = 15  # the slope of an edge that has come to stay
_STEEP_IN_PASSING = 22  # the slope of any other edge, for which there is less evidence
_STEADY_SECONDS = 0.11  # three frames at 25 a second
_SLIDE_SECONDS = 0.3  # a frame that lasts this long is steady by itself
_DENSE_NEW = 0.11  # the share of pixels, in a window of about one letter, that must be new edges
_DENSE = 0.2  # the same for edges of any age, of which ordinary pictures have more
_FEWEST_EDGES = 24  # pixels; about two letters
_CUT = 18  # mean step in brightness from one frame to the next
_USUAL_PIXELS = 1280 * 720  # the size of frame for which the lengths here are given


class Changes:
    """Takes each frame in turn. Overlaid text is the thing whose edges come at once and then hold still."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, np.ndarray]] = deque()
        self._known: np.ndarray | None = None  # each pixel's slope when it was last weak or steady
        self._sketch: np.ndarray | None = None

    def arrivals(self, frame: Frame) -> list[Rect]:
        """Where dense new edges have now held still for a moment. Each is told once."""
        slopes = _slopes(frame.luma)
        if self._known is None:
            self._known = np.full_like(slopes, _FLAT)
        recent = self._recent
        while len(recent) > 1 and frame.end - recent[1][0] >= _STEADY_SECONDS:
            recent.popleft()
        novelty = cv2.min(_strength(slopes), cv2.absdiff(slopes, self._known))
        evidence = novelty if frame.end - frame.start >= _SLIDE_SECONDS else np.zeros_like(novelty)
        if recent and frame.end - frame.start < _SLIDE_SECONDS:
            drift = cv2.max(cv2.absdiff(slopes, recent[0][1]), cv2.absdiff(slopes, recent[-1][1]))
            evidence = cv2.subtract(novelty, cv2.add(drift, cv2.add(drift, drift)))  # so a moving edge has none
        recent.append((frame.start, slopes))
        new = over(evidence, _STEEP)
        cv2.copyTo(slopes, cv2.bitwise_or(new, cv2.bitwise_not(over(novelty, _STEEP))), self._known)
        return _spots(new, _DENSE_NEW)

    def is_cut(self, frame: Frame) -> bool:
        last, self._sketch = self._sketch, sketch(frame)
        return last is None or cv2.norm(last, self._sketch, cv2.NORM_L1) > _CUT * last.size


def sketch(frame: Frame) -> np.ndarray:
    """A few thousand of the frame's pixels."""
    step = max(round(16 * _unit(frame.luma.size)), 1)
    return frame.luma[::step, ::step].copy()


def dense_spots(frame: Frame, known: Iterable[Rect]) -> list[Rect]:
    """Where edges are as dense as in a line of text, moving or not, outside the `known` boxes."""
    edges = over(_strength(_slopes(frame.luma)), _STEEP_IN_PASSING)
    for left, top, right, bottom in known:
        cv2.rectangle(edges, (left, top // 2), (right, bottom // 2), [0], cv2.FILLED)
    return [spot for spot in _spots(edges, _DENSE) if spot[2] - spot[0] > 1.5 * (spot[3] - spot[1])]


def _slopes(luma: np.ndarray) -> np.ndarray:
    halves = luma[::2] // 2
    slopes: np.ndarray = np.empty_like(halves)
    np.subtract(halves.ravel()[2:], halves.ravel()[:-2], out=slopes.ravel()[1:-1])  # it wraps, and then wraps back
    slopes += _FLAT
    slopes[:, 0] = slopes[:, -1] = _FLAT
    return slopes


def _strength(slopes: np.ndarray) -> np.ndarray:
    return cv2.absdiff(slopes, np.array([[_FLAT]] * 4, float))


def over(values: np.ndarray, least: float) -> np.ndarray:
    """A mask of 0 and 255."""
    return cv2.threshold(values, least, 255, cv2.THRESH_BINARY)[1]


def _unit(pixels: int) -> float:
    """Text grows with the picture."""
    return max(math.sqrt(pixels / _USUAL_PIXELS), 0.5)


def _spots(edges: np.ndarray, density: float) -> list[Rect]:
    """Boxes, in the frame's pixels, around the dense runs in a mask (H / 2, W)."""
    unit = _unit(2 * edges.size)
    fewest = _FEWEST_EDGES * min(unit, 1)
    if len(edges) < 2 or cv2.countNonZero(edges) < fewest:
        return []
    halved = cv2.resize(edges[: len(edges) // 2 * 2], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    cells = cv2.blur(halved, (round(12 * unit), 2))[:, ::2]  # each stands for 4 × 4 pixels of the frame
    space = np.ones((1, round(4 * unit) * 2 + 1), np.uint8)
    runs = cv2.morphologyEx(over(np.ascontiguousarray(cells), int(255 * density)), cv2.MORPH_CLOSE, space)
    outlines = cv2.findContours(runs, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [
        (4 * x, 4 * y, 4 * (x + width), 4 * (y + height))
        for x, y, width, height in map(cv2.boundingRect, outlines)
        if height >= 2
        and width >= max(0.8 * height, 3)
        and cv2.countNonZero(edges[2 * y : 2 * (y + height), 4 * x : 4 * (x + width)]) >= fewest
    ]
