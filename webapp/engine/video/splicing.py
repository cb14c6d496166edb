"""Fit a new reading of a part of a video into the lines that were read before."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from webapp.engine import similarity
from webapp.engine.geometry import matching, quads, rects
from webapp.engine.results import Line
from webapp.engine.selection import Selection
from webapp.engine.video import roles

_ROUNDING = 0.001  # seconds; times are stored to the millisecond
_GAP = 0.15  # seconds between two readings of one showing, which met at an edge
_FOUND_LATE = 1.0  # seconds; a line that was on screen at an edge is found at least so near to it
_OVERHANG = 0.3  # line heights by which a box may leave a region, since it has a margin
_COMPANY = 200  # earlier lines that help to judge the new ones' roles


@dataclass(frozen=True)
class Splice:
    """By index: the earlier lines that stay, and the new ones that are added. Some have other times or roles."""

    kept: dict[int, Line]
    added: dict[int, Line]


def lies_in(line: Line, selection: Selection, size: tuple[int, int]) -> bool:
    """Whether a reading within this selection would have seen all of it."""
    return not any(_crossings(line, selection)) and _is_in_region(line, selection, size)


def splice(
    earlier: Sequence[Line],
    found: Sequence[Line],
    selection: Selection,
    size: tuple[int, int],
    fixed: Collection[int] = (),
) -> Splice:
    """Earlier lines that lie in the part give way. One that crosses its edge becomes one line with its new piece.

    Those whose indexes are `fixed` are a person's. They only lend their roles, and are left out of the result.
    """
    result = Splice({}, dict(enumerate(_in_their_roles(found, earlier, selection, size))))
    end = selection.until
    for index, line in enumerate(earlier):
        if index in fixed or lies_in(line, selection, size):
            continue
        result.kept[index] = line
        if line.start - _GAP <= end and selection.start <= line.end + _GAP and _is_in_region(line, selection, size):
            _join(index, result, selection)
    return result


def _crossings(line: Line, selection: Selection) -> tuple[bool, bool]:
    """Whether it shows before the part, and whether after."""
    return line.start < selection.start - _ROUNDING, line.end > selection.until + _ROUNDING


def _is_in_region(line: Line, selection: Selection, size: tuple[int, int]) -> bool:
    if not selection.has_region:
        return True
    low, high = matching.bounds(line)[:, :2].clip(0, size)
    corner, opposite = np.reshape(selection.region, (2, 2)) * size
    return bool(max(*(corner - low), *(high - opposite)) <= _OVERHANG * quads.height(np.array(line.polygon)))


def _in_their_roles(
    found: Sequence[Line], earlier: Sequence[Line], selection: Selection, size: tuple[int, int]
) -> list[Line]:
    """A few seconds say little of a line's role, so each takes that of the earlier line in its place."""
    company = sorted(earlier, key=lambda line: abs(line.start - selection.start))[:_COMPANY]
    places, settled = matching.LineIndex(earlier), []
    for line in roles.among(found, company, size):
        before = [earlier[index] for index in _in_its_place(line, places)]
        best = max(before, key=lambda other: similarity.likeness(line.text, other.text), default=line)
        settled.append(replace(line, role=best.role))
    return settled


def _in_its_place(line: Line, places: matching.LineIndex) -> list[int]:
    """The boxes of two rows may overlap too, but by less."""
    own = rects.around(np.array(line.polygon))
    return [index for index, corners in places.meeting(line) if rects.meet(own, rects.around(corners))]


def _join(index: int, result: Splice, selection: Selection) -> None:
    line, end = result.kept[index], selection.until
    is_before, is_after = _crossings(line, selection)
    pieces = {
        at: piece
        for at, piece in result.added.items()
        if (not is_before or piece.start <= selection.start + _FOUND_LATE)
        and (not is_after or piece.end >= end - _FOUND_LATE)
        and _is_one_showing(line, piece)
    }
    if not pieces:
        return
    longest = max(pieces.values(), key=lambda piece: piece.end - piece.start)
    start = line.start if is_before else min(piece.start for piece in pieces.values())
    stop = line.end if is_after else max(piece.end for piece in pieces.values())
    is_still = not (line.path or longest.path) and "ticker" not in (line.role, longest.role)
    if is_still and 2 * (longest.end - longest.start) >= stop - start:  # the new reading saw the most of it
        del result.kept[index]
        for at, piece in pieces.items():
            first, last = start if is_before else piece.start, stop if is_after else piece.end
            result.added[at] = replace(piece, role=line.role, start=first, end=last)
        return
    result.kept[index] = replace(line, start=start, end=stop, path=_path_through(line, longest))
    for at in pieces:
        del result.added[at]


def _is_one_showing(line: Line, piece: Line) -> bool:
    if piece.start > line.end + _GAP or line.start > piece.end + _GAP:
        return False
    if "ticker" in (line.role, piece.role):  # its sentences share a box, and several show at once
        return similarity.overlap(line, piece) and len(piece.text) <= len(line.text)
    if _in_its_place(piece, matching.LineIndex([line])):
        return True
    # They may only touch, where two parts met.
    time = max(line.start, piece.start)
    one, other = (replace(each, start=time, end=time) for each in (line, piece))
    return not similarity.differ_at_all(line, piece) and bool(_in_its_place(other, matching.LineIndex([one])))


def _path_through(line: Line, piece: Line) -> tuple[list[float], ...]:
    """The line's own path, and the piece's where that goes further."""
    if not line.path:
        return ()
    across, down = (np.mean(piece.polygon, axis=0) - np.mean(line.polygon, axis=0)).tolist()
    further = [[time, x + across, y + down] for time, x, y in piece.path if not line.start <= time <= line.end]
    return tuple(sorted([*line.path, *further]))
