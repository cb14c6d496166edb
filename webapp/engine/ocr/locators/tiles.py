"""Search a picture tile by tile, and mend the lines that the seams cut."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from webapp.engine.geometry import quads, rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr.stages import Candidate

OVERLAP = 128  # pixels of a tile; a line that is taller is whole at a coarser scale
_SMALL_SIDE = 576  # pixels, of the tiles that cover a few scattered places
_FLAT = 3  # grey levels between neighbouring rows; a tile with no greater step holds no text
_MOST_HEIGHT_RATIO = 1.6  # between two parts of one line
_MOST_STEP = 0.4  # line heights between their centre lines
_LEAST_COSINE = 0.97  # of the angle between them, which is about 14 degrees


@dataclass(frozen=True)
class TiledSearch:
    """`find` takes a tile (H, W, 3) of at most `side` squared pixels, and gives its candidates."""

    find: Callable[[np.ndarray], Sequence[Candidate]]
    side: int

    def at(
        self, picture: Picture, scale: float, tick: Callable[[float], None], near: Sequence[np.ndarray] | None = None
    ) -> list[Candidate]:
        """The candidates at one scale, in every tile or in those `near` some boxes. `tick` is told the share done."""
        box = (0, 0, picture.width, picture.height)
        tiles = list(_tiles(box, scale, self.side))
        if near is not None:  # a few hints are cheaper to cover with small tiles
            hints = quads.QuadIndex(near)
            layouts = (tiles, list(_tiles(box, scale, _SMALL_SIDE)))
            plans = ([t for t in plan if hints.meeting(rects.corners(t))] for plan in layouts)
            tiles = min(
                plans, key=lambda plan: sum((right - left) * (bottom - top) for left, top, right, bottom in plan)
            )
        found: list[Candidate] = []
        merger = _SeamMerger()
        for done, tile in enumerate(tiles):
            tick(done / len(tiles))
            view = picture.view(tile, scale)
            if len(view.pixels) < 2 or cv2.norm(view.pixels[1:], view.pixels[:-1], cv2.NORM_INF) <= _FLAT:
                continue
            seams = np.not_equal(tile, box)
            shared = []
            for candidate in self.find(view.pixels):
                low, high = candidate.corners.min(axis=0), candidate.corners.max(axis=0)
                size = view.pixels.shape[1::-1]
                near, far = np.r_[low, size - high][seams], np.r_[high, size - low][seams]  # from each seam
                placed = replace(candidate, corners=view.to_picture(candidate.corners))
                if not (near < OVERLAP).any():
                    found.append(placed)
                elif not ((far < 0.75 * OVERLAP) & (near < OVERLAP / 8)).any():  # or the next tile sees all of it
                    shared.append(placed)
            merger.add_tile(shared)
        return found + merger.lines()


def _tiles(box: Rect, scale: float, pixels: int) -> Iterator[Rect]:
    left, top, right, bottom = box
    side, overlap = pixels / scale, OVERLAP / scale
    # A narrow picture has long tiles, and so fewer seams.
    across = list(_spans(left, right, max(side, min(side**2 / (bottom - top), 4 * side)), overlap))
    for first, last in _spans(top, bottom, min(side**2 / (across[0][1] - left), 4 * side), overlap):
        yield from ((start, first, end, last) for start, end in across)


def _spans(start: int, end: int, longest: float, overlap: float) -> Iterator[tuple[int, int]]:
    count = max(math.ceil((end - start - overlap) / (longest - overlap) - 0.01), 1)
    step = (end - start - overlap) / count
    for index in range(count):
        yield round(start + index * step), round(end - (count - 1 - index) * step)


class _SeamMerger:
    """Groups the candidates of different tiles that are parts, or copies, of one line."""

    def __init__(self) -> None:
        self._places = quads.QuadIndex()
        self._parts: list[Candidate] = []
        self._groups: list[list[int]] = []  # for each part, its group

    def add_tile(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            group = [len(self._parts)]
            for index in sorted(self._places.overlapping(candidate.corners, 0)):
                if index not in group and _same_line(candidate.corners, self._parts[index].corners):
                    group += self._groups[index]
            self._parts.append(candidate)
            self._groups.append(group)
            for index in group:
                self._groups[index] = group
        for candidate in candidates:
            self._places.add(candidate.corners)

    def lines(self) -> list[Candidate]:
        groups = [[self._parts[i] for i in group] for index, group in enumerate(self._groups) if group[0] == index]
        return [
            replace(max(group, key=lambda part: quads.length(part.corners)), corners=_joined(group)) for group in groups
        ]


def _same_line(one: np.ndarray, other: np.ndarray) -> bool:
    longer, shorter = sorted((one, other), key=quads.length, reverse=True)
    along, down = quads.axes(longer)
    low, high = sorted(map(quads.height, (one, other)))
    step = abs((shorter.mean(axis=0) - longer.mean(axis=0)) @ down)
    parallel = abs(along @ quads.axes(shorter)[0]) > _LEAST_COSINE
    return bool(parallel and high < _MOST_HEIGHT_RATIO * low and step < _MOST_STEP * high)


def _joined(parts: Sequence[Candidate]) -> np.ndarray:
    boxes = np.array([part.corners for part in parts])
    runs = boxes[:, 1] - boxes[:, 0]
    return quads.enclose(boxes, np.sign(runs @ runs[0]) @ runs)
