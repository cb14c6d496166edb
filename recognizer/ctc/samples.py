"""Synthetic lines for the line reader: printed, painted, subtitled, photographed, faxed and badly cropped."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from recognizer.crops import CropSpec
from recognizer.ctc.decoding import UPSIDE_DOWN
from recognizer.ctc.preprocessing import HEIGHT, standardise
from recognizer.synthetic import degradation
from recognizer.synthetic.corpus import ALPHABET, Corpus
from recognizer.synthetic.fonts import Face
from recognizer.synthetic.typesetting import TypesetLine, typeset

WIDEST = 1024  # columns; a wider line is drawn again, so that a batch stays small
_WHOLE_CROP = CropSpec(HEIGHT, 0, 0)
_SMALLEST_EM = 7.5  # pixels; smaller print cannot be read
_USUAL_EM = 13  # pixels; most lines are small, since those are the hard ones
_LARGEST_EM = 44  # pixels; larger text looks the same once it is scaled down
_KNOWN = frozenset(ALPHABET + " ")
_COMMON_SHARE = 0.35  # of lines that are set in the few faces which most real text uses
_WORD_SPACING = 1.25  # a space that cannot be seen would teach the network to guess
_NO_TEXT_SHARE = 0.05  # of samples; they teach the network to read nothing in clutter
_UPSIDE_DOWN_SHARE = 0.025  # of samples; they teach it to say that a line must be turned over
_BETWEEN_LINES_SHARE = 0.015  # of samples; they teach it to read nothing in a box that straddles two rows


@dataclass(frozen=True)
class Sample:
    """`pixels` (HEIGHT, W) is the network's input. `text` is empty where there is no line to read."""

    pixels: np.ndarray
    text: str


class LineMaker:
    def __init__(
        self, faces: Sequence[Face], common: Sequence[Face], texts: Corpus, grounds: Sequence[np.ndarray]
    ) -> None:
        """`common` are the look-alikes of the faces that most text is set in. `grounds` are grey, with no text."""
        families: dict[str, list[Face]] = defaultdict(list)
        for face in faces:
            families[face.family.split()[0]].append(face)
        self._faces = [*(face for members in families.values() for face in members), *common]
        weights = np.array([len(members) ** -0.5 for members in families.values() for _ in members])
        weights = np.r_[weights / weights.sum() * (1 - _COMMON_SHARE), [_COMMON_SHARE / len(common)] * len(common)]
        self._totals = np.cumsum(weights * [0.3 if face.italic else 1 for face in self._faces]).tolist()
        self._texts, self._grounds = texts, grounds

    def make(self, random: Random) -> Sample:
        while True:
            sample = self._no_text(random) if random.random() < _NO_TEXT_SHARE else self._line(random)
            if sample and sample.pixels.shape[1] <= WIDEST:
                return sample

    def _no_text(self, random: Random) -> Sample:
        height = round(math.exp(random.uniform(2.3, 4.2)))
        width = round(height * random.uniform(1, 5))
        patch = max((self._ground((height, width), random) for _ in range(4)), key=lambda p: np.abs(np.diff(p)).mean())
        return Sample(standardise(cv2.resize(patch, (width * HEIGHT // height, HEIGHT))), "")

    def _ground(self, shape: tuple[int, int], random: Random) -> np.ndarray:
        picture = random.choice(self._grounds)
        height, width = (min(side, limit) for side, limit in zip(shape, picture.shape, strict=True))
        top, left = random.randint(0, picture.shape[0] - height), random.randint(0, picture.shape[1] - width)
        return cv2.resize(picture[top : top + height, left : left + width], shape[::-1]).astype(np.float32)

    def _line(self, random: Random) -> Sample | None:
        face = random.choices(self._faces, cum_weights=self._totals)[0]
        size = math.exp(random.triangular(math.log(_SMALLEST_EM), math.log(_LARGEST_EM), math.log(_USUAL_EM)))
        text = self._texts.line(random)
        text = "".join(c for c in (text.upper() if face.capitals_only else text) if c in _KNOWN)
        typeset_line = typeset(text, face, size, random, _WORD_SPACING)
        if typeset_line is None or len(typeset_line.cover) < 0.5 * size:
            return None
        height, width = typeset_line.cover.shape
        between = random.random() < _BETWEEN_LINES_SHARE
        pad = height + 2
        cover = np.pad(typeset_line.cover, pad)
        if between or random.random() < 0.35:
            _add_neighbours(cover, typeset_line.cover, size, between, random)
        left, right, text = _ends(typeset_line, random)
        box = (pad, pad, pad + width, pad + height)
        pixels = degradation.render(cover, box, size, lambda: self._ground(cover.shape, random), random)

        if between:
            top, bottom, text = random.uniform(-0.1, 0.6) * height, random.uniform(1.7, 2.0) * height, ""
            top -= (bottom + top - 2.2 * height) / 2
        else:
            top, bottom = (height * random.triangular(-0.05, 0.5, 0.14) for _ in range(2))
            top, bottom = -top, height + bottom
        corners = _skewed(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]) + pad, random)
        if sum(map(str.isalpha, text)) >= 4 and random.random() < _UPSIDE_DOWN_SHARE / 0.7:
            corners, text = np.roll(corners, 2, axis=0), UPSIDE_DOWN
        crop = _WHOLE_CROP.crop(pixels, corners)
        stretched = max(round(crop.shape[1] * random.triangular(0.72, 1.2, 0.92)), HEIGHT // 2, 6 * len(text))
        return Sample(standardise(cv2.resize(crop, (stretched, HEIGHT))), text)


def _add_neighbours(cover: np.ndarray, line: np.ndarray, size: float, close: bool, random: Random) -> None:
    """Copies of the line stand in for the lines above and below it: only their edges show."""
    height, width = line.shape
    pad = (len(cover) - height) // 2
    gap = max(round(size * random.uniform(0.04, 0.25 if close else 0.45)), 1)
    rows = min(pad - gap, height)
    if rows > 0 and (close or random.random() < 0.7):
        below = np.roll(line[:rows], random.randrange(width), axis=1)
        cover[pad + height + gap :][:rows, pad : pad + width] = below
    if rows > 0 and random.random() < 0.7:
        cover[pad - gap - rows : pad - gap, pad : pad + width] = np.roll(line[-rows:], random.randrange(width), axis=1)


def _ends(typeset_line: TypesetLine, random: Random) -> tuple[float, float, str]:
    """The columns where a crop starts and ends, and the text within. A sliver of a letter is not read."""
    height, width = typeset_line.cover.shape
    left, right = (height * random.triangular(-0.04, 0.9, 0.25) for _ in range(2))
    left, right, first, last = -left, width + right, 0, len(typeset_line.text)
    if last >= 5 and random.random() < 0.2:
        at_start = random.random() < 0.5
        index = random.randrange(2) if at_start else last - 1 - random.randrange(2)
        columns = np.flatnonzero((typeset_line.owner == index + 1).any(axis=0))
        if len(columns) > 0.4 * height:
            sliver = len(columns) * random.uniform(0, 0.3)
            if at_start:
                left, first = columns[-1] - sliver, index + 1
            else:
                right, last = columns[0] + sliver, index
    return left, right, typeset_line.text[first:last].strip()


def _skewed(corners: np.ndarray, random: Random) -> np.ndarray:
    """A locator's box is seldom quite level, and signs are seldom seen from straight ahead."""
    height = corners[3, 1] - corners[0, 1]
    if random.random() < 0.4:
        corners[:, 1] += height * random.uniform(-0.09, 0.09) * np.array([1, -1, -1, 1])
    if random.random() < 0.25:
        lean = height * random.triangular(-0.2, 0.2)
        corners[:, 0] += lean * np.array([1, 1, -1, -1]) + abs(lean) * np.array([-0.6, 0.6, 0.6, -0.6])
    return corners
