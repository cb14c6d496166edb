"""Set a line of text as a mask that remembers which character each pixel belongs to."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from recognizer.synthetic.fonts import Face

LIGATURES = {"\ufb01": "fi", "\ufb02": "fl"}  # drawn as one glyph, and read as two
_SMOOTH_SIZE = 44  # pixels to the em at which unhinted text is drawn before it is scaled


@dataclass(frozen=True)
class TypesetLine:
    """`cover` (H, W) runs from 0 to 1. `owner` (H, W) is 0, or 1 + the index in `text` of the character there."""

    text: str
    cover: np.ndarray
    owner: np.ndarray


def typeset(text: str, face: Face, size: float, random: Random, word_spacing: float = 1.0) -> TypesetLine | None:
    """Set `text` at `size` pixels to the em with random spacing, weight and width, cropped to its ink."""
    text = " ".join("".join(c for c in text if c == " " or c in face.characters).split())
    if not text:
        return None
    hinted = 9 <= size < 20 and random.random() < 0.35  # as screens draw small text
    font = face.at(round(size) if hinted else _SMOOTH_SIZE)
    joined = text
    for ligature, letters in LIGATURES.items():
        if ligature in face.characters and random.random() < 0.6:
            joined = joined.replace(letters, ligature)
    cover, owner = _draw(joined, font, word_spacing, random, bilevel=hinted and random.random() < 0.2)
    if not hinted:
        if random.random() < 0.15:
            pen = np.ones((random.randint(1, 3), random.randint(2, 3)), np.uint8)
            cover, owner = cv2.dilate(cover, pen), cv2.dilate(owner, pen)
        scale = size / _SMOOTH_SIZE
        stretch = random.choices([1.0, random.uniform(0.6, 1.0), random.uniform(1.0, 1.35)], [5, 3, 1.5])[0]
        shape = (max(round(cover.shape[1] * scale * stretch), 1), max(round(cover.shape[0] * scale), 1))
        cover = cv2.resize(cover, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
        owner = cv2.resize(cv2.dilate(owner, np.ones((2, 2), np.uint8)), shape, interpolation=cv2.INTER_NEAREST_EXACT)
    x, y, width, height = cv2.boundingRect((cover > 40).astype(np.uint8))
    if min(width, height) < 4:
        return None
    inked = np.s_[y : y + height, x : x + width]
    return TypesetLine(text, cover[inked].astype(np.float32) / cover.max(), owner[inked])


def _draw(
    text: str, font: ImageFont.FreeTypeFont, word_spacing: float, random: Random, bilevel: bool
) -> tuple[np.ndarray, np.ndarray]:
    em = int(font.size)
    tracking = em * random.choices([0, random.uniform(-0.07, 0.05), random.uniform(0.05, 0.4)], [5, 4, 1])[0]
    space = word_spacing * max(font.getlength(" ") * random.uniform(0.55, 1.25), 0.16 * em) + max(tracking, 0)
    width = int(font.getlength(text) + (abs(tracking) + 1) * len(text) + space * text.count(" ")) + 4 * em
    cover, owner = np.zeros((2, 2 * em, width), np.uint8)
    pen = float(em)
    number = 0
    for index, character in enumerate(text):
        number += 1
        if character == " ":
            pen += space + tracking
            continue
        glyph, left, top = _glyph(font, character, bilevel)
        place = np.s_[top : top + len(glyph), round(pen) + left : round(pen) + left + glyph.shape[1]]
        glyph = glyph[:, : cover[place].shape[1]]
        drawn = glyph > cover[place]
        owner[place][drawn] = number
        if character in LIGATURES:
            number += 1
            drawn[:, : max(round(0.56 * font.getlength(character)) - left, 0)] = False
            owner[place][drawn] = number
        np.maximum(cover[place], glyph, out=cover[place])
        following = text[index + 1 : index + 2]
        pen += font.getlength(character + following) - font.getlength(following) + tracking
    return cover, owner


@lru_cache(maxsize=400_000)
def _glyph(font: ImageFont.FreeTypeFont, character: str, bilevel: bool) -> tuple[np.ndarray, int, int]:
    """A character's ink, its first column counted from the pen, and its first row in the line."""
    em = int(font.size)
    tile = Image.new("L", (3 * em, 2 * em))
    draw = ImageDraw.Draw(tile)
    draw.fontmode = "1" if bilevel else "L"
    draw.text((em, round(1.4 * em)), character, 255, font, anchor="ls")
    left, top, right, bottom = tile.getbbox() or (em, 0, em + 1, 1)
    return np.asarray(tile.crop((left, top, right, bottom))), left - em, top
