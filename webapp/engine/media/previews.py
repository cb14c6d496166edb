"""Copies of a picture for the browser."""

import io
import math

from PIL import Image

from webapp.engine.media.conversion import Source, bands

THUMBNAIL_PIXELS = 150_000  # enough for a library card on a sharp screen
PREVIEW_PIXELS = 16_000_000  # the most that a phone's browser will draw
_LONGEST_SIDE = 32_000  # pixels; browsers show nothing longer


def to_jpeg(picture: Source, most_pixels: int) -> bytes:
    width, height = picture.size
    scale = min(1, math.sqrt(most_pixels / (width * height)), _LONGEST_SIDE / max(width, height))
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    shrink = int(1 / scale)  # done a band at a time, so that the whole is never held twice
    reduced = Image.new("RGB", (math.ceil(width / shrink), math.ceil(height / shrink)))
    for band in bands((0, 0, width, height), shrink):
        reduced.paste(picture.crop(band).reduce(shrink), (0, band[1] // shrink))
    encoded = io.BytesIO()
    reduced.resize(size).save(encoded, "JPEG", quality=88, subsampling="4:4:4")
    return encoded.getvalue()
