"""Join the pieces in which one showing of a line was found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from webapp.engine import similarity
from webapp.engine.geometry import rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.results import Line
from webapp.engine.video import voting

# Seconds.
_FLICKER = 0.05  # a gap that does not end the showing of any line
_OCCLUSION = 1.0  # a gap that does not end the showing of text in the scene, which things pass in front of
_WRITING = 0.75  # a part of a line that shows for less is a step towards the whole
_PAUSE = 0.25  # for so long between two steps it may change too fast to be read


@dataclass(frozen=True)
class Showing:
    line: Line
    size: tuple[int, int]  # of the picture

    @cached_property
    def box(self) -> Rect:
        return rects.around(np.array(self.line.polygon))

    @cached_property
    def centre(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2 / self.size[0], (self.box[1] + self.box[3]) / 2 / self.size[1]

    @property
    def height(self) -> float:
        return max(self.box[3] - self.box[1], 1)

    @property
    def pitch(self) -> float:
        return max(self.box[2] - self.box[0], 1) / len(self.line.text)

    @property
    def seconds(self) -> float:
        return self.line.end - self.line.start

    def box_at(self, end: int) -> Rect:
        """At its start (0) or its end (-1)."""
        return rects.shifted(self.box, *self.line.path[end][1:]) if self.line.path else self.box


def joined(found: Sequence[Line], size: tuple[int, int]) -> list[Showing]:
    pieces = [Showing(line, size) for line in sorted(found, key=lambda line: line.start)]
    return [merged(family) for family in families(pieces, _is_resumed, _OCCLUSION)]


def _is_resumed(one: Showing, other: Showing) -> bool:
    gap, roles = other.line.start - one.line.end, {one.line.role, other.line.role}
    if "ticker" in roles:
        return False
    if one.line.path or other.line.path:
        here = rects.grown(one.box_at(-1), *[one.height * (1 + 4 * abs(gap))] * 2)
        least = 0.95 if "credits" in roles else 0.7
        near = gap <= _OCCLUSION and rects.meet(here, other.box_at(0))
        is_alike = similarity.likeness(one.line.text, other.line.text) >= least
        return near and is_alike and not similarity.are_twins(one.line, other.line)
    if gap <= _PAUSE and rects.meet(one.box, other.box) and _is_being_written(one, other):
        return True
    if gap > _FLICKER or not rects.meet(one.box, other.box):
        return False
    is_in_place = min(abs(one.box[side] - other.box[side]) for side in (0, 2)) < one.height / 2
    return gap < -0.2 or (is_in_place and not similarity.differ(one.line, other.line))


def _is_being_written(one: Showing, other: Showing) -> bool:
    """A line may be typed or wiped in from the left."""
    part, whole = one.line.text, other.line.text
    grows = abs(one.box[0] - other.box[0]) < one.height / 2 and other.box[2] > one.box[2] + one.height / 2
    return one.seconds < _WRITING and grows and similarity.likeness(part, whole[: len(part)]) >= 0.7


def families(
    showings: Sequence[Showing], belong: Callable[[Showing, Showing], bool], gap: float
) -> list[list[Showing]]:
    """Each showing joins the first family, of those seen within `gap`, that has a late member which it belongs with."""
    found: list[list[Showing]] = []
    recent: list[list[Showing]] = []
    for each in showings:
        recent = [family for family in recent if each.line.start - family[-1].line.end <= gap]
        family = next((family for family in recent if any(belong(late, each) for late in family[-3:])), None)
        if family is None:
            found.append(family := [])
            recent.append(family)
        if family and family[-1].line.end > each.line.end:  # the one that ends last stays last
            family.insert(-1, each)
        else:
            family.append(each)
    return found


def merged(pieces: Sequence[Showing]) -> Showing:
    if len(pieces) == 1:
        return pieces[0]
    whole = [one for one, other in pairwise(pieces) if not _is_being_written(one, other)] + [pieces[-1]]
    longest = sorted(whole, key=lambda each: -each.seconds * max(voting.merit(each.line), 0.01))[:9]
    alike = [each.line for each in longest if similarity.are_alike(each.line, longest[0].line)]
    best, role = voting.winner(alike, lambda line: line.end - line.start), longest[0].line.role
    origin = np.mean(best.polygon, axis=0)
    path = list(best.path) if role == "caption" else []
    if role != "caption" and any(each.line.path for each in pieces):
        for line in (each.line for each in pieces):
            x, y = (np.mean(line.polygon, axis=0) - origin).tolist()
            points = line.path or ([line.start, 0, 0], [line.end, 0, 0])
            path += [[time, round(x + across, 1), round(y + down, 1)] for time, across, down in points]
    start, end = min(each.line.start for each in pieces), max(each.line.end for each in pieces)
    return Showing(replace(best, start=start, end=end, role=role, path=tuple(sorted(path))), pieces[0].size)
