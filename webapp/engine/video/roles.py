"""Say what part each line plays: first by its own movement, then by its place and times among all the others."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from webapp.engine import similarity
from webapp.engine.geometry import quads, rects
from webapp.engine.results import Glyph, Interval, Line
from webapp.engine.video import voting
from webapp.engine.video.merging import Showing, families, joined, merged

_LEVEL = 0.05  # sine of the angle
_ROLL = 3  # line heights that credits rise, at least
_MOSTLY = 0.6  # of its time
# Places are shares of the picture, and times are seconds.
_OFF_CENTRE = 0.05  # how far a centred line may lie from the middle
_LOW = 0.62  # subtitles lie below this
_HIGH = 0.2  # subtitles that make way for a caption lie above this
_MARGINS = (0.12, 0.2, 0.88, 0.85)  # a logo's centre is outside this box
_LONGEST_SENTENCE = 45.0  # that a whole sentence may stay and still be a subtitle
_LONGEST_CUE = 15.0  # the same for a part of a sentence
_SPEECH_PACE = 7.0  # the same for any other text; subtitlers keep a cue to about this
_LOGO_SECONDS = 60.0  # that a line must keep to a margin in order to be a logo
_LOGO_SHARE = 0.5  # of a shorter video, which is enough there
_LOGO_GAP = 15.0  # for which a faint logo may be lost and still be the same one
_BRIEFEST_OTHER = 0.3  # a briefer overlay is a flicker
_BRIEFEST_SCENE = 0.5  # briefer text in the scene is a flicker
_LONE_LETTER = 0.85  # the confidence that it needs; many shapes pass for one
_JUMBLED = 0.55  # confidence below which a poorly read line is rejected
_OTHER_SIZE = 1.4  # times the subtitles' usual height and pitch
_ADDRESS = re.compile(r"www|://|\w\.(?:com|org|net|html?)\b")
_SENTENCE = re.compile(r"[.,?!…。，？！][\"”’']?$")
_SPOKEN = re.compile(rf"{_SENTENCE.pattern}|\b[a-z]+ [a-z]+\b")


def by_its_movement(line: Line, *, in_the_picture: bool) -> Line:
    """`caption` for whatever seems to be laid over the picture and stands still. It may yet prove a subtitle."""
    corners = np.array(line.polygon)
    (_, slope), height = quads.axes(corners)[0], quads.height(corners)
    role = "scene" if in_the_picture or abs(slope) > _LEVEL + 0.2 * height / quads.length(corners) else "caption"
    if not line.path:
        return replace(line, role=role)
    times, across, down = np.array(line.path).T
    if max(np.ptp(across), np.ptp(down)) <= 2:
        return replace(line, role=role, path=())
    rise = down[0] - down[-1]
    speeds = np.diff(down) / np.maximum(np.diff(times), 1e-3)
    is_even = np.diff(times)[np.abs(speeds * np.ptp(times) + rise) < 0.25 * rise].sum() > _MOSTLY * np.ptp(times)
    if rise >= _ROLL * height and np.ptp(across) <= 3 and is_even:
        return replace(line, role="credits")
    # A caption may slide in or out. Its place is where it rests.
    stops = np.r_[line.start, times, line.end]
    points = np.array([across, down]).T[[0, *range(len(times)), -1]]
    rests = np.where(np.abs(np.diff(points, axis=0)).max(axis=1) <= 1, np.diff(stops), 0)
    if rests.max() < _MOSTLY * (line.end - line.start):
        return replace(line, role="scene")
    rest = points[rests.argmax()]
    path = tuple([time, x - float(rest[0]), y - float(rest[1])] for time, x, y in line.path)
    return replace(line.moved(lambda polygon: (polygon + rest).tolist()), role=role, path=path)


def likely(piece: Line, size: tuple[int, int]) -> str:
    """The role that a line will probably be given, before the others are known."""
    return "subtitle" if _subtitles([Showing(piece, size)]) else piece.role


def conclude(found: Sequence[Line], size: tuple[int, int], read: Interval) -> tuple[list[Line], list[Line]]:
    """Join the pieces of each showing, and settle the roles. The lines that stand, and those that are rejected."""
    logos, others = _logos(joined(found, size), read[1] - read[0])
    subtitles = {id(each) for each in _subtitles(others)}
    settled = [replace(each.line, role="logo", path=()) for each in logos]
    settled += [replace(each.line, role="subtitle") if id(each) in subtitles else each.line for each in others]
    settled.sort(key=lambda line: (round(line.start, 1), line.polygon[0][1], line.polygon[0][0]))
    kept, rejected = ([line for line in settled if _is_a_scrap(line, read) == verdict] for verdict in (False, True))
    return kept, rejected


def among(lines: Sequence[Line], others: Sequence[Line], size: tuple[int, int]) -> list[Line]:
    """Lines from a part of a video, as subtitles where the rest of the video shows them to be."""

    def settled(line: Line, role: str) -> Showing:
        """Its text has been voted on, so no character is in doubt any more."""
        return Showing(replace(line, role=role, characters=tuple(Glyph(each, 1.0) for each in line.text)), size)

    own = [settled(line, line.role) for line in lines]
    rest = [settled(line, "caption") for line in others if line.role == "subtitle" and line.text]
    subtitles = {id(each) for each in _subtitles(sorted([*own, *rest], key=lambda each: each.line.start))}
    pairs = zip(lines, own, strict=True)
    return [replace(line, role="subtitle") if id(each) in subtitles else line for line, each in pairs]


def _is_a_scrap(line: Line, read: Interval) -> bool:
    """A flicker, a shape that passes for a letter, or a jumble."""
    letters, confidence = sum(map(str.isalnum, line.text)), line.confidence or 0
    briefest = {"subtitle": 0.0, "scene": _BRIEFEST_SCENE}.get(line.role, _BRIEFEST_OTHER)
    is_jumbled = confidence < _JUMBLED and voting.is_poor(line) and line.role != "subtitle"  # whose times still serve
    is_brief = line.end - line.start < min(briefest, read[1] - read[0] - 1e-3)
    return is_brief or is_jumbled or (letters < 2 and confidence < _LONE_LETTER)


def _logos(showings: Sequence[Showing], total: float) -> tuple[list[Showing], list[Showing]]:
    """A logo keeps to a margin for long. It is often translucent, and then found in pieces that are misread."""

    def in_a_margin(each: Showing) -> bool:
        (x, y), (left, top, right, bottom) = each.centre, _MARGINS
        return each.line.role in ("caption", "scene") and not (left < x < right and top < y < bottom)

    def belong(one: Showing, other: Showing) -> bool:
        is_alike = similarity.are_alike(one.line, other.line) or similarity.overlap(one.line, other.line)
        return rects.meet(one.box, other.box) and is_alike and not similarity.are_twins(one.line, other.line)

    logos, taken = [], set()
    needed = min(_LOGO_SECONDS, max(_LOGO_SHARE * total, min(0.9 * total, _LONGEST_CUE)))
    for family in families([each for each in showings if in_a_margin(each)], belong, _LOGO_GAP):
        seconds = sum(each.seconds for each in family)
        if seconds >= needed and not _is_speech(family):
            logos.append(merged(family))
            taken |= {id(each) for each in family}

    def is_a_piece(each: Showing) -> bool:
        return any(
            rects.share_in(each.box, rects.grown(logo.box, logo.height, 2)) > 0.7
            and logo.line.start <= each.line.start < logo.line.end
            and each.height < 2 * logo.height
            and not _is_speech([each])
            for logo in logos
        )

    return logos, [each for each in showings if id(each) not in taken and not is_a_piece(each)]


def _is_speech(family: Sequence[Showing]) -> bool:
    """Short cues that differ by a word are alike, but no logo. A misread logo is seldom read surely."""
    if not _is_centred(family[0]) or not all(map(_is_brief, family)):
        return False
    return _is_spoken(family) or not any(
        voting.is_poor(each.line) or _ADDRESS.search(each.line.text) for each in family
    )


def _subtitles(showings: Sequence[Showing]) -> list[Showing]:
    brief = [each for each in showings if _stands(each) and _is_brief(each)]
    centred = [each for each in brief if _is_centred(each)]
    low = [each for each in centred if each.centre[1] >= _LOW]
    # Subtitles that are set elsewhere, or flush left, show by a run of spoken lines in one place.
    rest = [each for each in brief if not (_is_centred(each) and each.centre[1] >= _LOW)]
    runs = [family for family in _places(rest) if _turns(family) >= max(3, len(low) / 10) and _is_spoken(family)]
    main = _in_one_style(low) + [each for family in runs for each in family]
    chosen = {id(each) for each in main}
    high = [each for each in centred if each.centre[1] <= _HIGH and id(each) not in chosen]
    main += [each for each in high if len(low) >= 3 and _is_sized_like(each, low) and _is_spoken([each])]
    chosen = {id(each) for each in main}
    by_start = {round(each.line.start, 1): each for each in main}
    partners = ((each, by_start.get(round(each.line.start, 1))) for each in brief if id(each) not in chosen)
    return main + [each for each, other in partners if other and _share_a_cue(each, other)]


def _places(showings: Sequence[Showing]) -> list[list[Showing]]:
    """Those that start at one left edge, or are centred on one point, in about the same row."""
    places: dict[tuple[int, int], list[Showing]] = {}
    for side in (0, 1):
        anchors: list[tuple[float, float]] = []
        for each in showings:
            x, y = each.centre[0] * each.size[0] if side else each.box[0], each.centre[1] * each.size[1]
            near = (abs(x - ax) < 0.6 * each.height and abs(y - ay) < 0.5 * each.height for ax, ay in anchors)
            index = next((index for index, is_near in enumerate(near) if is_near), len(anchors))
            if index == len(anchors):
                anchors.append((x, y))
            places.setdefault((side, index), []).append(each)
    return list(places.values())


def _stands(each: Showing) -> bool:
    """Whether it is level, and overlaid as far as its movement tells. A cue may well last just one shot."""
    is_level = abs(quads.axes(np.array(each.line.polygon))[0, 1]) < 3 * _LEVEL
    return each.line.role == "caption" or (each.line.role == "scene" and not each.line.path and is_level)


def _is_centred(each: Showing) -> bool:
    return abs(each.centre[0] - 0.5) <= _OFF_CENTRE


def _is_brief(each: Showing) -> bool:
    """The more that it reads like a sentence, the longer it may stay and still be a subtitle."""
    text = each.line.text
    return each.seconds <= (
        _LONGEST_SENTENCE if _SENTENCE.search(text) else _LONGEST_CUE if _SPOKEN.search(text) else _SPEECH_PACE
    )


def _turns(family: Sequence[Showing]) -> int:
    return 1 + sum(similarity.differ(one.line, other.line) for one, other in pairwise(family))


def _is_spoken(family: Sequence[Showing]) -> bool:
    spoken = sum(bool(_SPOKEN.search(each.line.text)) for each in family)
    return spoken >= _MOSTLY * len(family) and statistics.median(each.seconds for each in family) <= _SPEECH_PACE


def _in_one_style(showings: Sequence[Showing]) -> list[Showing]:
    """Without the odd title or sign that lies where subtitles do. A second language is no oddity."""
    odd = [each for each in showings if not _is_sized_like(each, showings[:200])] if len(showings) >= 5 else []
    strays = (
        {id(each) for each in odd if len(each.line.text) > 4 and not _is_spoken([each])}
        if len(odd) < len(showings) / 4
        else set()
    )
    return [each for each in showings if id(each) not in strays]


def _is_sized_like(each: Showing, others: Sequence[Showing]) -> bool:
    height = each.height / statistics.median(other.height for other in others)
    pitch = each.pitch / statistics.median(other.pitch for other in others)
    return not (min(height, pitch) > _OTHER_SIZE or max(height, pitch) < 1 / _OTHER_SIZE)


def _share_a_cue(one: Showing, other: Showing) -> bool:
    near = rects.area(rects.common(one.box, rects.grown(other.box, 3 * other.height, 1.5 * other.height)))
    return bool(near) and abs(one.line.end - other.line.end) < 0.2 and _is_sized_like(one, [other])
