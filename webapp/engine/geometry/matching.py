"""Match the lines of one page or video with others, by place and time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from webapp.engine import similarity
from webapp.engine.geometry import quads
from webapp.engine.results import Line

_MOST_HEIGHT_RATIO = 2.0  # between two boxes of one line; beyond it, one is a heading or a note
_INSIDE = 0.7  # the share of a line's height that must lie in a loose box
_SAME_SENTENCE = 0.6  # of two sentences' time together; all of a ticker's share one box
_SHORTEST_REMAINDER = 0.5  # seconds; less is only a disagreement on when a line began or ended


def corners_at(line: Line, time: float) -> np.ndarray:
    corners: np.ndarray = np.array(line.polygon, float)
    if line.path:
        times, *shifts = np.array(line.path).T
        corners += [np.interp(time, times, shift) for shift in shifts]
    return corners


class LineIndex:
    """`loose` are the indexes of boxes that a person placed, which may be far higher than a line in them."""

    def __init__(self, held: Sequence[Line], loose: Collection[int] = ()) -> None:
        self.held, self._loose = held, loose
        self._bounds = np.reshape([bounds(line) for line in held], (-1, 2, 3)).transpose(1, 2, 0).copy()

    def meeting(self, line: Line) -> Iterator[tuple[int, np.ndarray]]:
        """The index of each line that shows with this one and in its place, and its corners beside this one's own."""
        own = np.array(line.polygon)
        for index, corners in self._showing_with(line):
            heights = sorted((quads.height(corners), quads.height(own)))
            if heights[1] <= _MOST_HEIGHT_RATIO * heights[0] and quads.intersection(corners, own):
                yield index, corners

    def around(self, line: Line) -> Iterator[tuple[int, np.ndarray]]:
        """The same for each loose box that the line runs through."""
        own = np.array(line.polygon)
        down = quads.axes(own)[1]
        top, bottom = own[[0, 3]] @ down
        for index, corners in self._showing_with(line) if self._loose else ():
            inside = min(bottom, (corners @ down).max()) - max(top, (corners @ down).min())
            if index in self._loose and inside >= _INSIDE * (bottom - top) and quads.intersection(corners, own):
                yield index, corners

    def _showing_with(self, line: Line) -> Iterator[tuple[int, np.ndarray]]:
        if not self.held:
            return
        (lows, highs), (low, high) = self._bounds, bounds(line)[..., None]
        for index in np.flatnonzero(((lows <= high) & (highs >= low)).all(axis=0)).tolist():
            other = self.held[index]
            start, end = max(line.start, other.start), min(line.end, other.end)
            shorter, longer = sorted((line.end - line.start, other.end - other.start))
            if end - start < (_SAME_SENTENCE * longer if "ticker" in (line.role, other.role) else shorter / 2):
                continue
            middle = (start + end) / 2
            yield index, corners_at(other, middle) - corners_at(line, middle)[0] + line.polygon[0]

    def twin(self, line: Line) -> int | None:
        """The one whose box is most nearly this line's, if they have more in common than not."""
        fits = {index: quads.iou(corners, np.array(line.polygon)) for index, corners in self.meeting(line)}
        return max((index for index, fit in fits.items() if fit > 0.5), key=fits.__getitem__, default=None)

    def remainder(self, line: Line, *, was_listed: bool = False) -> list[Line]:
        """What none of these covers of a line: all of it, some runs of its words, a span of its time, or nothing.

        One that `was_listed` beside a loose box may be its neighbour, so the box covers it only if it says the same.
        """
        met = dict(self.meeting(line))
        for index, corners in self.around(line):
            if not was_listed or similarity.overlap(line, self.held[index]) or line.text in self.held[index].text:
                met[index] = corners
        held = quads.QuadIndex(met.values())

        def is_free(polygon: list[list[float]]) -> bool:
            return not met or held.length_covered(np.array(polygon)) < quads.length(np.array(polygon)) / 2

        if not line.words or line.role == "ticker":
            return [line] if is_free(line.polygon) else []
        free = [is_free(word.polygon) for word in line.words]
        if all(free):
            return [line]
        if any(free):
            runs = groupby(range(len(free)), free.__getitem__)
            return [_words_of(line, list(indexes)) for is_left, indexes in runs if is_left]
        spans, reached = [], line.start
        for start, end in [*sorted((self.held[at].start, self.held[at].end) for at in met), (line.end, line.end)]:
            if start - reached >= _SHORTEST_REMAINDER:
                spans.append((reached, start))
            reached = max(reached, end)
        return [replace(line, start=start, end=end) for start, end in spans]


def bounds(line: Line) -> np.ndarray:
    """The least and the greatest (2, 3) of its x, y and time."""
    shifts = np.array([point[1:] for point in line.path] or [[0, 0]])
    low, high = np.min(line.polygon, axis=0) + shifts.min(axis=0), np.max(line.polygon, axis=0) + shifts.max(axis=0)
    return np.array([[*low, line.start], [*high, line.end]])


def _words_of(line: Line, indexes: Sequence[int]) -> Line:
    words = line.words[indexes[0] : indexes[-1] + 1]
    first, text = sum(len(word.text) + 1 for word in line.words[: indexes[0]]), " ".join(word.text for word in words)
    corners = quads.enclose(np.array([word.polygon for word in words]), quads.axes(np.array(line.polygon))[0])
    characters = line.characters[first : first + len(text)]
    return replace(line, polygon=quads.to_polygon(corners), text=text, words=words, characters=characters)
