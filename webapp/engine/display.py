"""A decoded picture as a viewer shows it: upright, opaque, in 8-bit RGB."""

import io
import math
import struct
from contextlib import suppress

import numpy as np
from PIL import Image, ImageChops, ImageOps, TiffImagePlugin

THUMBNAIL_PIXELS = 150_000
PREVIEW_PIXELS = 16_000_000  # the most that a phone's browser will draw
_LONGEST_SIDE = 32_000  # pixels; browsers show nothing longer

_GROUNDS = (255, 0, 128)  # grey levels to put behind a transparent picture, in order of choice
_VISIBLE = 48  # grey levels between a shape and a ground that it shows against
_NEGLIGIBLE = 0.03  # share of outlines that may vanish into the ground


def as_displayed(image: Image.Image) -> Image.Image:
    tags = image.tag_v2 if isinstance(image, TiffImagePlugin.TiffImageFile) else {}
    stretch = _fax_stretch(image) if tags else 1.0
    picture = _upright(image)
    if picture.mode.startswith(("I", "F")):
        picture = _to_8_bits(picture, white_is_zero=tags.get(TiffImagePlugin.PHOTOMETRIC_INTERPRETATION) == 0)
    picture = _on_a_ground(picture.convert("RGBA")) if picture.has_transparency_data else picture.convert("RGB")
    return picture.resize((picture.width, round(picture.height * stretch))) if stretch != 1 else picture


def to_jpeg(picture: Image.Image, most_pixels: int) -> bytes:
    """A copy for the browser, with the picture's proportions."""
    scale = min(1, math.sqrt(most_pixels / math.prod(picture.size)), _LONGEST_SIDE / max(picture.size))
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    smaller = picture.resize(size, reducing_gap=3)
    smaller.info = {}
    encoded = io.BytesIO()
    smaller.save(encoded, "JPEG", quality=88, subsampling="4:4:4")
    return encoded.getvalue()


def _upright(image: Image.Image) -> Image.Image:
    image.load()
    with suppress(SyntaxError, TypeError, ValueError, struct.error):  # viewers pass over damaged EXIF too
        ImageOps.exif_transpose(image, in_place=True)
    return image


def _fax_stretch(image: Image.Image) -> float:
    """A fax at normal quality has half as many rows to the inch as columns."""
    across, down = map(float, image.info.get("dpi", (1, 1)))
    return across / down if image.mode == "1" and 1.5 * down < across < 2.5 * down else 1.0


def _to_8_bits(picture: Image.Image, white_is_zero: bool) -> Image.Image:
    """Scale by the range in use: scanners put 10 or 12 bits into 16."""
    values = np.nan_to_num(np.array(picture, np.float32), copy=False, posinf=0, neginf=0)
    hidden = values == picture.info["transparency"] if "transparency" in picture.info else None
    values -= min(values.min(), 0)
    values *= 255 / (values.max() or 1)
    grey = Image.fromarray(values.round().astype(np.uint8))
    if white_is_zero:
        grey = ImageOps.invert(grey)
    if hidden is not None:
        grey.putalpha(Image.fromarray(~hidden))
    return grey


def _on_a_ground(picture: Image.Image) -> Image.Image:
    """Flatten onto a ground that the picture's outlines show against, so that white letters are not lost."""
    alpha = picture.getchannel("A")
    outlines = ImageChops.subtract(alpha, ImageChops.offset(alpha, 2, 2), offset=-64)
    levels = np.array(picture.convert("L").histogram(outlines))
    lost = {ground: levels[max(ground - _VISIBLE, 0) : ground + _VISIBLE].sum() for ground in _GROUNDS}
    ground = min(_GROUNDS, key=lambda level: max(lost[level], _NEGLIGIBLE * levels.sum()))
    flat = Image.new("RGB", picture.size, (ground,) * 3)
    flat.paste(picture, mask=alpha)
    return flat
