"""One line in one picture or frame: its crop, its surroundings, and a fresh reading. For the sandbox."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image

from recognizer.crops import CropSpec
from webapp.engine.errors import Readable, UnreadableFile, open_file
from webapp.engine.geometry import quads, rects
from webapp.engine.media import previews
from webapp.engine.media.decoder import open_video
from webapp.engine.media.frames import Viewport
from webapp.engine.ocr import line_builder
from webapp.engine.results import Line, Polygon
from webapp.engine.selection import WHOLE

_CROP = CropSpec(56, 14, 8)
_FRAME_PIXELS = 2560 * 1440  # as many as the frames had when they were read
_SHOWN_PIXELS = 400_000  # enough for half of the review page
_REACH = 9  # line heights of surroundings
_MARKER = (255, 184, 0)  # the amber of the boxes on the pages


@dataclass(frozen=True)
class Still:
    """A page's JPEG or, with a `time`, a video. `width` is that in which lines are measured."""

    path: Readable
    width: int
    time: float | None = None


def crop(still: Still, polygon: Polygon) -> bytes:
    """A JPEG of the line, level."""
    pixels, corners = place(still, polygon)
    return previews.to_jpeg(Image.fromarray(_CROP.crop(pixels, corners)), _SHOWN_PIXELS)


def surroundings(still: Still, polygon: Polygon) -> bytes:
    """A JPEG of the whole frame, or of a part of the page, with the line's box drawn in."""
    pixels, corners = place(still, polygon)
    reach = max(_REACH * quads.height(corners), 100)
    part = rects.common(rects.grown(rects.around(corners), 1.5 * reach, reach), rects.of(pixels))
    part = part if still.time is None and rects.area(part) else rects.of(pixels)
    shown, outline = rects.crop(pixels, part).copy(), (corners - part[:2]).round().astype(np.int32)
    cv2.polylines(shown, [outline], True, _MARKER, max(shown.shape[1] // 400, 1), cv2.LINE_AA)
    return previews.to_jpeg(Image.fromarray(shown), _SHOWN_PIXELS)


def read(
    still: Still, polygon: Polygon, preset: str, locator: Readable | None, verifier: Readable, reader: Readable
) -> Line | None:
    """What these model files make of a box that a person drew. None if they read nothing."""
    from webapp.engine.video.detection.region_ocr import RegionOcr
    from webapp.engine.zoo import presets  # a process that only crops has no need of the networks

    ocr = RegionOcr(presets.ready(presets.from_files(preset, locator, verifier, reader)))
    pixels, corners = place(still, polygon)
    drawn = Line(quads.to_polygon(corners), 0)
    # People draw loosely, so each closer fit is tried too.
    fits = (
        quads.rectangle(
            corners.mean(axis=0), corners[1] - corners[0], quads.length(corners), share * quads.height(corners)
        )
        for share in (0.8, 0.6, 0.45)
    )
    found = [line for fit in (line_builder.ink_of(drawn), *fits) if (line := ocr.reread(pixels, fit))]
    return max(found, key=lambda line: sum(glyph.confidence - 0.7 for glyph in line.characters), default=None)


def place(still: Still, polygon: Polygon) -> tuple[np.ndarray, np.ndarray]:
    pixels = _pixels(still)
    corners = np.array(polygon, float) * (pixels.shape[1] / still.width)
    if min(quads.height(corners), quads.length(corners)) < 1:  # it was clipped to the picture's edge
        corners = rects.corners(rects.grown(rects.around(corners), 2, 2))
    return pixels, corners


@lru_cache(maxsize=3)
def _pixels(still: Still) -> np.ndarray:
    if still.time is None:
        with open_file(still.path) as file:
            return np.asarray(Image.open(file, formats=["JPEG"]))
    video = open_video(still.path)
    for frame in video.frames(Viewport.of(video.display, WHOLE, _FRAME_PIXELS), still.time):
        return frame.rgb()
    raise UnreadableFile("The video has no frame at that time.")
