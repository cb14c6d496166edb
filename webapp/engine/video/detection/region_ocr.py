"""Run the costly stages on a part of a frame."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from verifier.candidates import strips
from webapp.engine.geometry import quads, rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr.pipeline import Pipeline
from webapp.engine.ocr.stages import Candidate
from webapp.engine.results import Line

_SIDES = 3.0  # line heights that the locator is shown on each side, where the line may go on
_ABOVE = 0.8  # line heights that it is shown above and below
_ROOM_FOR_A_WORD = 1.5  # line heights; a line that ends nearer than this to a side of the part may go on
_TALLEST_GUESS = 1 / 27  # of the frame's mean side; a taller spot may well be two lines
_EXPECTED_GATE = 0.2  # the verifier's score that is enough where there is other evidence of text
_EXPECTED_EVIDENCE = 0.75  # how much less is asked of a reading there
_LOCATED = 0.9  # the locator's score for a line that is known to be there
_KEPT = 0.4  # confidence that a word at the end of such a line needs
_COVERED = 0.8  # share of a candidate


class RegionOcr:
    def __init__(self, pipeline: Pipeline) -> None:
        rule = pipeline.rule
        self._strict = pipeline
        expecting = replace(rule, gate=min(rule.gate, _EXPECTED_GATE), enough=rule.enough - _EXPECTED_EVIDENCE)
        self._lenient = replace(pipeline, rule=expecting)
        self._unconditional = replace(
            pipeline, rule=replace(rule, gate=0.0, break_even=_KEPT, enough=-math.inf, shortest=1)
        )

    def probabilities(self, pixels: np.ndarray, spots: Sequence[Rect]) -> list[float]:
        """The verifier's belief that each spot of a frame (H, W, 3) is text."""
        if self._strict.verifier is None or not spots:
            return [1.0] * len(spots)
        samples = [
            [strip for margin in (-1, 3) for strip in strips(pixels, rects.corners(rects.grown(spot, 0, margin)))]
            for spot in spots
        ]
        scores = iter(self._strict.verifier.verify([strip for sample in samples for strip in sample]).tolist())
        return [max(next(scores) for _ in sample) for sample in samples]

    def read_whole_frame(self, pixels: np.ndarray, smallest: float, known: Sequence[Rect]) -> list[Line]:
        """The lines anywhere in a frame, but for those that are `known`."""

        def is_wanted(box: Rect) -> bool:
            return box[2] - box[0] > 1.2 * (box[3] - box[1]) and _is_new(box, known)

        return _read(self._strict, pixels, rects.of(pixels), smallest, is_wanted)

    def read_around(
        self, pixels: np.ndarray, spots: Sequence[Rect], known: Sequence[Rect], *, expecting: bool, height: float = 0
    ) -> list[Line]:
        """The lines, each whole, that run through some spots which lie close together."""
        frame, pipeline = rects.of(pixels), self._lenient if expecting else self._strict
        height = height or guess_height(spots, frame)
        part = rects.common(surroundings(rects.union(spots), height), frame)

        def is_wanted(box: Rect) -> bool:
            rows = (rects.grown(spot, frame[2], 0) for spot in spots)
            return any(rects.area(rects.common(box, row)) for row in rows) and _is_new(box, known)

        found = _read(pipeline, pixels, part, 0.8 * height, is_wanted)
        wider = part
        for line in found:
            box, own = rects.around(np.array(line.polygon)), quads.height(np.array(line.polygon))
            left, top, right, bottom = rects.common(rects.grown(box, _ROOM_FOR_A_WORD * own, 0), frame)
            if left < part[0] or right > part[2]:
                wider = rects.union([wider, (0, top, frame[2], bottom)])
            if top < part[1] or bottom > part[3]:
                wider = rects.union([wider, rects.common(surroundings(box, own), frame)])
        return found if wider == part else _read(pipeline, pixels, wider, 0.8 * height, is_wanted)

    def read_spot(self, pixels: np.ndarray, spot: Rect) -> Line | None:
        """Locators miss a short word in a busy picture, though its arrival shows just where it is."""
        return _read_at(self._strict, pixels, rects.corners(rects.grown(spot, 0, -1)))

    def reread(self, pixels: np.ndarray, corners: np.ndarray) -> Line | None:
        """Whatever the reader makes of the ink at `corners` (4, 2)."""
        return _read_at(self._unconditional, pixels, corners)


def guess_height(spots: Sequence[Rect], frame: Rect) -> float:
    tallest = max(spot[3] - spot[1] for spot in spots)
    return min(tallest, max(_TALLEST_GUESS * math.sqrt(rects.area(frame)), 16))


def surroundings(box: Rect, height: float) -> Rect:
    return rects.grown(box, _SIDES * height + 8, _ABOVE * height + 4)


def shifted(line: Line, shift: np.ndarray) -> Line:
    return line.moved(lambda polygon: quads.to_polygon(polygon + shift))


def _is_new(box: Rect, known: Sequence[Rect]) -> bool:
    return sum(rects.share_in(box, other) for other in known) < _COVERED


def _read_at(pipeline: Pipeline, pixels: np.ndarray, corners: np.ndarray) -> Line | None:
    part = rects.grown(rects.around(corners), *[quads.height(corners)] * 2)
    picture = Picture(Image.fromarray(rects.crop(pixels, part)))
    found = pipeline.read_candidates(picture, [Candidate(corners - part[:2], _LOCATED, is_upright=True)])
    return shifted(max(found, key=lambda line: len(line.text)), np.array(part[:2])) if found else None


def _read(
    pipeline: Pipeline, pixels: np.ndarray, part: Rect, smallest: float, is_wanted: Callable[[Rect], bool]
) -> list[Line]:
    if not rects.area(part):
        return []
    picture, origin = Picture(Image.fromarray(rects.crop(pixels, part))), np.array(part[:2])
    candidates = [
        replace(candidate, is_upright=not quads.quarter_turns(candidate.corners))
        for candidate in pipeline.locator.locate_quickly(picture, smallest)
        if is_wanted(rects.around(candidate.corners + origin))
    ]
    return [shifted(line, origin) for line in pipeline.read_candidates(picture, candidates)]
