"""When a line has gone, settle its text by a vote over a few of its frames and their mean."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from webapp.engine.geometry import rects
from webapp.engine.media.frames import Frame
from webapp.engine.results import Line
from webapp.engine.video import voting
from webapp.engine.video.buffer import BufferedFrame, FrameBuffer
from webapp.engine.video.detection import region_ocr
from webapp.engine.video.detection.region_ocr import RegionOcr
from webapp.engine.video.tracking import box_refinement
from webapp.engine.video.tracking.box_refinement import Stencil
from webapp.engine.video.tracking.track import Track

SHORTEST_SECONDS = 0.1  # a briefer line, such as a timecode's frame count, is not read
_AVERAGED = 7  # frames; enough to blur what moves behind the line
_TRIED = (0.25, 0.75)  # shares of the line's time
_WAYPOINT_ERROR = 1.5  # pixels by which a simplified path may stray


def settle(track: Track, buffer: FrameBuffer, ocr: RegionOcr) -> Line | None:
    """None if the readings agree on nothing."""
    if track.end - track.start < SHORTEST_SECONDS:
        return None
    buffered_frames = _whole(track, buffer.between(track.start, track.end))
    stencil = (
        box_refinement.fit(track, spread(buffered_frames), buffer.just_outside(track.start, track.end))
        if buffered_frames
        else None
    )
    clean = None  # it counts twice: the other views share one background, and so one another's mistakes
    for pixels, origin in _views(track, buffered_frames, stencil):
        if reading := ocr.reread(pixels, track.corners - origin):
            track.add(region_ocr.shifted(reading, origin))
            clean = track.readings[-1] if stencil and pixels is stencil.pixels else clean
        if voting.is_settled(track.readings):
            break
    best = voting.winner(track.readings, lambda line: 2 if line is clean else 1)
    if voting.support(best, track.readings) < min(2, len(buffered_frames)):
        return None
    best = _with_whole_ellipses(best, *(stencil.ellipses if stencil else (False, False)))
    return replace(best, start=track.start, end=track.end, path=_waypoints(track.path))


def _views(
    track: Track, buffered_frames: Sequence[BufferedFrame], stencil: Stencil | None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Pictures of the line, the clearest first, each with the place (2,) of its corner beside the track's own."""
    if not buffered_frames:
        return
    if stencil:
        yield stencil.pixels, stencil.origin
    yield _mean(track, spread(buffered_frames))
    for index in dict.fromkeys(int(share * len(buffered_frames)) for share in _TRIED):
        yield buffered_frames[index].frame.rgb(), -track.shift_at(buffered_frames[index].frame.start)


def _whole(track: Track, buffered_frames: Sequence[BufferedFrame]) -> list[BufferedFrame]:
    """Those in which the line is undamaged, and all in the frame."""

    def is_whole(buffered: BufferedFrame) -> bool:
        inside = rects.share_in(track.box(track.shift_at(buffered.frame.start)), rects.of(buffered.frame.luma))
        return not buffered.frame.loss and inside > 0.9

    return [buffered for buffered in buffered_frames if is_whole(buffered)]


def spread(buffered_frames: Sequence[BufferedFrame]) -> list[Frame]:
    """A few frames from all through the line's time but its very ends, which may be a fade."""
    chosen = np.unique((np.linspace(0.1, 0.9, _AVERAGED) * len(buffered_frames)).astype(int)) if buffered_frames else ()
    return [buffered_frames[index].frame for index in chosen]


def _mean(track: Track, frames: Sequence[Frame]) -> tuple[np.ndarray, np.ndarray]:
    """In the mean of several frames, whatever moves behind the line is a blur."""
    part = rects.grown(track.box(np.zeros(2)), track.height, track.height)
    total = np.zeros((part[3] - part[1], part[2] - part[0], 3), np.float32)
    for frame in frames:
        cv2.accumulate(rects.crop(frame.rgb(), rects.shifted(part, *track.shift_at(frame.start))), total)
    return cv2.convertScaleAbs(total, alpha=1 / len(frames)), np.array(part[:2])


def _with_whole_ellipses(line: Line, opens: bool, closes: bool) -> Line:
    """Readers miscount dots. Three were meant if the ink shows three, or if two were read."""
    opening, closing = len(line.text) - len(line.text.lstrip(".")), len(line.text) - len(line.text.rstrip("."))
    if opening == len(line.text):
        return line
    before = "." * (3 - opening) if opening == 2 or (opens and opening == 1) else ""
    after = "." * (3 - closing) if closing == 2 or (closes and closing == 1) else ""
    words = list(line.words)
    words[0] = replace(words[0], text=before + words[0].text)
    words[-1] = replace(words[-1], text=words[-1].text + after)
    characters = line.characters[:1] * len(before) + line.characters + line.characters[-1:] * len(after)
    return replace(line, text=before + line.text + after, words=tuple(words), characters=characters)


def _waypoints(path: list[list[float]]) -> tuple[list[float], ...]:
    """As few of the path's points as describe it."""
    points, kept = np.array(path), sorted({0, len(path) - 1})
    while path:
        times, *shifts = points.T
        errors = np.abs([shift - np.interp(times, times[kept], shift[kept]) for shift in shifts]).max(axis=0)
        if errors.max() <= _WAYPOINT_ERROR or int(errors.argmax()) in kept:
            return tuple(points[kept].tolist())
        kept = sorted([*kept, int(errors.argmax())])
    return ()
