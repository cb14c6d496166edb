"""A decoded picture as a viewer shows it: upright, opaque, in 8-bit RGB.

It is converted a part at a time, because a second copy of 200 megapixels would not fit in memory.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageOps, TiffImagePlugin

from webapp.engine.geometry.rects import Rect

Turn = Image.Transpose

_GROUNDS = (255, 0, 128)  # grey levels to put behind a transparent picture, in order of choice
_VISIBLE = 48  # grey levels between a shape and a ground that it shows against
_NEGLIGIBLE = 0.03  # share of outlines that may vanish into the ground
_BAND_PIXELS = 4_000_000  # converted at a time, which is some tens of megabytes

_EXIF_TURNS = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_270,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_90,
}
# Undoing a turn is swapping the axes, then mirroring x, then mirroring y: each where the turn is listed.
_SWAPS = (Turn.ROTATE_90, Turn.ROTATE_270, Turn.TRANSPOSE, Turn.TRANSVERSE)
_MIRRORS_X = (Turn.FLIP_LEFT_RIGHT, Turn.ROTATE_180, Turn.ROTATE_90, Turn.TRANSVERSE)
_MIRRORS_Y = (Turn.FLIP_TOP_BOTTOM, Turn.ROTATE_180, Turn.ROTATE_270, Turn.TRANSVERSE)


class Source(Protocol):
    """Pillow's RGB images are sources."""

    @property
    def size(self) -> tuple[int, int]: ...

    def crop(self, box: Rect, /) -> Image.Image:
        """A part of the picture, in RGB."""


def as_displayed(image: Image.Image) -> Source:
    """Decodes `image`, which must stay open, and on this frame, while the result is in use."""
    image.load()
    turn, flat = turn_of(image), _Flattened(_with_square_pixels(image))
    flat.crop((0, 0, 1, 1))  # a mode that cannot be converted fails here, with the decoding
    return flat if turn is None else Turned(flat, turn)


def turn_of(image: Image.Image) -> Turn | None:
    """What stands a decoded image upright."""
    with suppress(SyntaxError, TypeError, ValueError, struct.error):  # viewers pass over damaged EXIF too
        return _EXIF_TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def bands(box: Rect, multiple: int = 1) -> Iterator[Rect]:
    """A box cut into parts that are cheap to hold, each a `multiple` of rows high, bar the last."""
    left, top, right, bottom = box
    rows = max(_BAND_PIXELS // (right - left) // multiple, 1) * multiple
    return ((left, row, right, min(row + rows, bottom)) for row in range(top, bottom, rows))


class Turned:
    def __init__(self, source: Source, turn: Turn) -> None:
        self._source, self._turn = source, turn
        self.size = source.size[::-1] if turn in _SWAPS else source.size

    def crop(self, box: Rect) -> Image.Image:
        corners = self.to_source(np.reshape(box, (2, 2)))
        left, top, right, bottom = np.sort(corners, axis=0).ravel().tolist()
        return self._source.crop((left, top, right, bottom)).transpose(self._turn)

    def to_source(self, points: np.ndarray) -> np.ndarray:
        """Where points (..., 2) lie before the turn."""
        points = points[..., ::-1] if self._turn in _SWAPS else points
        return np.where([self._turn in _MIRRORS_X, self._turn in _MIRRORS_Y], self._source.size - points, points)


def _with_square_pixels(image: Image.Image) -> Image.Image:
    """A fax at normal quality has half as many rows to the inch as columns."""
    across, down = map(float, image.info.get("dpi", (1, 1))) if image.format == "TIFF" else (1, 1)
    if image.mode == "1" and 1.5 * down < across < 2.5 * down:
        return image.convert("L").resize((image.width, round(image.height * across / down)))
    return image


class _Flattened:
    def __init__(self, image: Image.Image) -> None:
        self._image, self.size = image, image.size
        self._range = self._range_in_use() if image.mode.startswith(("I", "F")) else None
        self._ground = self._best_ground() if image.has_transparency_data else None

    def crop(self, box: Rect) -> Image.Image:
        part = self._in_8_bits(box)
        if self._ground is None:
            return part if part.mode == "RGB" else part.convert("RGB")
        flat, part = Image.new("RGB", part.size, (self._ground,) * 3), part.convert("RGBA")
        flat.paste(part, mask=part)
        return flat

    def _values(self, box: Rect) -> np.ndarray:
        return np.nan_to_num(np.array(self._image.crop(box), np.float32), copy=False, posinf=0, neginf=0)

    def _range_in_use(self) -> tuple[float, float]:
        """Scanners put 10 or 12 bits into 16."""
        extremes = [(values.min(), values.max()) for values in map(self._values, bands((0, 0, *self.size)))]
        return min(float(np.min(extremes)), 0), float(np.max(extremes))

    def _in_8_bits(self, box: Rect) -> Image.Image:
        image = self._image
        if self._range is None:
            return image.crop(box)
        values, (low, high) = self._values(box), self._range
        grey = Image.fromarray(((values - low) * (255 / (high - low or 1))).round().astype(np.uint8))
        tags = image.tag_v2 if isinstance(image, TiffImagePlugin.TiffImageFile) else {}
        if tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0:  # white is zero
            grey = ImageOps.invert(grey)
        if "transparency" in image.info:
            grey.putalpha(Image.fromarray(values != image.info["transparency"]))
        return grey

    def _best_ground(self) -> int:
        """A ground that the picture's outlines show against, so that white letters are not lost."""
        levels = np.zeros(256)
        for band in bands((0, 0, *self.size)):
            part = self._in_8_bits(band).convert("RGBA")
            alpha = part.getchannel("A")
            outlines = ImageChops.subtract(alpha, ImageChops.offset(alpha, 2, 2), offset=-64)
            levels += part.convert("L").histogram(outlines)
        lost = {ground: levels[max(ground - _VISIBLE, 0) : ground + _VISIBLE].sum() for ground in _GROUNDS}
        return min(_GROUNDS, key=lambda level: max(lost[level], _NEGLIGIBLE * levels.sum()))
