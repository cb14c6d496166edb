"""Decide where the costly stages look in a frame: at what arrived, at dense edges, and now and then at all of it."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from webapp.engine.geometry import rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.media.frames import Frame
from webapp.engine.results import Line
from webapp.engine.video.detection import changes, region_ocr
from webapp.engine.video.detection.region_ocr import RegionOcr

_SCAN_SECONDS = 0.5  # between looks at dense edges
_SWEEP_SECONDS = 3.0  # between looks at the whole frame; it is within the buffer's past, so that no start is missed
_LARGE = 1 / 21  # of the frame's mean side; sweeps are for lines so tall that their edges are not dense
_FEW = 4  # arrivals; among more, as after a cut, the verifier chooses
_MOST_VERIFIED = 200  # spots in a frame, the largest first
_POSSIBLE = 0.2  # the verifier's score that a spot needs in a calm picture
_LIKELY = 0.5  # the score that it needs among many
_REST_SECONDS = 3.0  # that a look in vain is remembered for
_CHANGED = 12  # grey levels by which some pixel must differ for a frame to be swept again

Admit = Callable[[Sequence[Line]], bool]  # takes the lines that were found, and says whether any is new and clear


class Scheduler:
    def __init__(self, ocr: RegionOcr) -> None:
        self._ocr = ocr
        self._resting: list[tuple[float, Rect]] = []
        self._swept: np.ndarray | None = None
        self._in_vain: list[tuple[float, list[Rect]]] = []
        self._last: dict[str, float] = {}

    def at_arrivals(self, frame: Frame, spots: Sequence[Rect], known: Sequence[Rect], admit: Admit) -> None:
        """In a calm picture each arrival is looked at. Where looks keep finding nothing new, fewer are."""
        self._in_vain = [(time, group) for time, group in self._in_vain if time > frame.start - _REST_SECONDS]
        are_few = len(spots) <= _FEW
        is_calm = are_few and len(self._in_vain) <= _FEW
        spots = [spot for spot in spots if is_calm or self._times_in_vain(spot) < 2]
        if not spots:
            return
        pixels = frame.rgb()
        likely = self._likely(pixels, spots, _POSSIBLE if are_few else _LIKELY)
        for group in _groups(spots if is_calm else likely, rects.of(pixels)):
            found = self._ocr.read_around(pixels, group, known, expecting=are_few)
            if not found and are_few:
                found = [line for spot in group if spot in likely and (line := self._ocr.read_spot(pixels, spot))]
            if not admit(found):
                self._in_vain.append((frame.start, group))

    def at_dense_edges(self, frame: Frame, known: Sequence[Rect], admit: Admit) -> None:
        """For text that moves or fades in slowly."""
        if not self._is_due("scan", frame, _SCAN_SECONDS) or len(self._last) == 1:
            return
        self._resting = [(time, spot) for time, spot in self._resting if time > frame.start - _REST_SECONDS]
        if spots := changes.dense_spots(frame, [*known, *(spot for _, spot in self._resting)]):
            pixels = frame.rgb()
            for group in _groups(self._likely(pixels, spots, _LIKELY), rects.of(pixels)):
                if not admit(self._ocr.read_around(pixels, group, known, expecting=False)):
                    self._resting += [(frame.start, spot) for spot in group]

    def at_everything(self, frame: Frame, known: Sequence[Rect], admit: Admit) -> None:
        """For text so large or so faint that its edges are not dense."""
        if self._is_due("sweep", frame, _SWEEP_SECONDS):
            swept, self._swept = self._swept, changes.sketch(frame)
            if swept is None or cv2.norm(swept, self._swept, cv2.NORM_INF) > _CHANGED:
                admit(self._ocr.read_whole_frame(frame.rgb(), _LARGE * math.sqrt(frame.luma.size), known))

    def _is_due(self, task: str, frame: Frame, seconds: float) -> bool:
        last, self._last[task] = self._last.get(task), frame.start // seconds
        return last != self._last[task]

    def _times_in_vain(self, spot: Rect) -> int:
        """How often something of its kind was lately looked at in its place."""

        def is_like(other: Rect) -> bool:
            near = rects.grown(other, *[(other[3] - other[1]) / 2] * 2)
            return rects.share_in(spot, near) > 0.7 and other[3] - other[1] < 2 * (spot[3] - spot[1])

        return sum(any(map(is_like, group)) for _, group in self._in_vain)

    def _likely(self, pixels: np.ndarray, spots: Sequence[Rect], least: float) -> list[Rect]:
        spots = sorted(spots, key=rects.area, reverse=True)[:_MOST_VERIFIED]
        return [
            spot
            for spot, probability in zip(spots, self._ocr.probabilities(pixels, spots), strict=True)
            if probability >= least
        ]


def _groups(spots: Sequence[Rect], frame: Rect) -> list[list[Rect]]:
    """Spots whose surroundings overlap are looked at together."""

    def reach(group: Sequence[Rect]) -> Rect:
        return region_ocr.surroundings(rects.union(group), region_ocr.guess_height(group, frame))

    groups: list[list[Rect]] = []
    for spot in spots:
        group = [spot]
        while near := [other for other in groups if rects.area(rects.common(reach(other), reach(group)))]:
            groups = [other for other in groups if other not in near]
            group += [member for other in near for member in other]
        groups.append(group)
    return groups
