"""Training samples for the glyph reader, cut from synthetic scenes by the reader's own first steps."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from recognizer.glyphs import binarisation, features, normalisation, segmentation, spaces
from recognizer.synthetic.scenes import PlacedLine, Scene

# A span shows a character by the ink that the two share, over the ink that either has.
_WHOLE = 0.72
_AS_GOOD_AS_THE_BEST = 0.04  # a span this little below a character's best also shows it whole
_CLEARLY_WRONG = 0.14  # below the character's best span
_MISCUTS_FOR_EACH_GLYPH = 1.5  # wrong cuts far outnumber right ones, so only some are kept
_CLUTTER_FOR_EACH_CROP = 12  # spans, so that no one region outweighs the rest
_INVERTED_SHARE = 0.1  # of lines also teach that the ground between letters is not text


@dataclass
class Samples:
    """Glyph features are stored as bytes: millions of them must fit in memory."""

    alphabet: str
    glyphs: list[np.ndarray] = field(default_factory=list)
    classes: list[np.ndarray] = field(default_factory=list)
    gaps: list[np.ndarray] = field(default_factory=list)
    is_space: list[np.ndarray] = field(default_factory=list)

    @property
    def miscut(self) -> int:
        """The class of a span that holds part of a character, or parts of several."""
        return len(self.alphabet)

    @property
    def clutter(self) -> int:
        """The class of a span that holds no text."""
        return len(self.alphabet) + 1

    def add_scene(self, scene: Scene, random: np.random.Generator) -> None:
        for line in scene.lines:
            self._add_line(scene.pixels, line, random)

    def add_clutter(self, pixels: np.ndarray, corners: np.ndarray, random: np.random.Generator) -> None:
        """Learn from a region that holds no text."""
        self._add_as_clutter(binarisation.tone(binarisation.CROP_SPEC.crop(pixels, corners)), random)

    def _add_as_clutter(self, grey: np.ndarray, random: np.random.Generator) -> None:
        if (strip := _strip(grey, random)) and len(columns := segmentation.propose(strip.ink).columns):
            columns = random.permutation(columns)[:_CLUTTER_FOR_EACH_CROP]
            self._add(strip, columns, np.full(len(columns), self.clutter))

    def _add_line(self, pixels: np.ndarray, line: PlacedLine, random: np.random.Generator) -> None:
        corners = _as_located(line.corners, random)
        grey = binarisation.tone(binarisation.CROP_SPEC.crop(pixels, corners))
        owner = _owners_in_crop(line, corners)
        near = cv2.dilate(owner, np.ones((7, 7), np.uint8)) > 0
        if not owner.any() or not (near & (owner == 0)).any():
            return
        grey *= np.sign(grey[owner > 0].mean() - grey[near & (owner == 0)].mean())
        if random.random() < _INVERTED_SHARE:
            self._add_as_clutter(-grey, random)
        strip = _strip(grey, random)
        if strip is None or not len(columns := segmentation.propose(strip.ink).columns):
            return
        owner = np.where(owner > 0, owner, cv2.dilate(owner, np.ones((3, 3), np.uint8)))
        owner = cv2.remap(owner, strip.source_x, strip.source_y, cv2.INTER_NEAREST)
        overlap, text_share, held = _overlaps(strip.ink, owner, columns, len(line.text))

        codes = np.array([self.alphabet.find(character) for character in line.text])
        overlap[:, held > 1] = 0  # a letter and its full stop are two characters, however little ink the stop has
        best, nearest, fit = overlap.max(axis=1), overlap.argmax(axis=0), overlap.max(axis=0)
        whole = (fit >= _WHOLE) & (fit >= best[nearest] - _AS_GOOD_AS_THE_BEST)
        clutter = text_share < 0.15
        miscut = np.flatnonzero(~clutter & (fit < np.maximum(best[nearest], _WHOLE) - _CLEARLY_WRONG))
        chosen = np.r_[
            np.flatnonzero(whole),
            random.permutation(miscut)[: int(_MISCUTS_FOR_EACH_GLYPH * whole.sum())],
            random.permutation(np.flatnonzero(clutter))[:3],
        ]
        classes = np.where(whole, codes[nearest], np.where(clutter, self.clutter, self.miscut))
        if len(chosen):
            self._add(strip, columns[chosen], classes[chosen])

        printed = np.flatnonzero(codes >= 0)
        if len(printed) > 1 and best[printed].min() > 0.5:
            found = columns[overlap[printed].argmax(axis=1)]
            if (np.diff(found.mean(axis=1)) > 0).all():
                self.gaps.append(spaces.describe_gaps(found, codes[printed], len(self.alphabet)).astype(np.float16))
                self.is_space.append(np.diff(printed) > 1)

    def _add(self, strip: normalisation.Strip, columns: np.ndarray, classes: np.ndarray) -> None:
        self.glyphs.append((features.describe(strip.ink, columns) * 255).round().astype(np.uint8))
        self.classes.append(classes)


def _strip(grey: np.ndarray, random: np.random.Generator) -> normalisation.Strip | None:
    threshold = float(random.choice(binarisation.THRESHOLDS, p=[0.7, 0.3]))
    return normalisation.normalise(binarisation.clean(binarisation.separate(grey, threshold)))


def _as_located(corners: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A line's corners, off by as much as a locator's are."""
    down = (corners[3] - corners[0] + corners[2] - corners[1]) / 2
    across = np.array([down[1], -down[0]])
    top, bottom = np.clip(random.normal(0.02, 0.09, 2), -0.2, 0.25)
    before, after = random.triangular(-0.6, 0.1, 0.4, 2)
    if np.linalg.norm(corners[1] - corners[0]) < 2 * np.linalg.norm(down):
        before, after = abs(before), abs(after)
    tilt = random.normal(0, 0.04)
    start = corners[0] - before * across - (top + tilt) * down
    end = corners[1] + after * across - (top - tilt) * down
    down = down * (1 + top + bottom)
    return np.array([start, end, end + down, start + down])


def _owners_in_crop(line: PlacedLine, corners: np.ndarray) -> np.ndarray:
    height, width = line.owner.shape
    own_corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    transform, crop_width = binarisation.CROP_SPEC.transform(corners)
    to_setting = cv2.getPerspectiveTransform(line.corners, own_corners) @ np.vstack([transform, [0, 0, 1]])
    centres = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    matrix = np.linalg.inv(centres) @ to_setting @ centres
    return cv2.warpPerspective(line.owner, matrix, (crop_width, binarisation.CROP_HEIGHT), flags=flags)


def _overlaps(strip: np.ndarray, owner: np.ndarray, columns: np.ndarray, length: int) -> tuple[np.ndarray, ...]:
    """How well each span shows each character (length, N), the share of its ink that is text, and its characters."""
    width = strip.shape[1]
    cells = owner.astype(int) * width + np.arange(width)
    amounts = np.bincount(cells.ravel(), strip.ravel(), (length + 1) * width).reshape(length + 1, width)
    sums = np.pad(amounts.cumsum(axis=1), ((0, 0), (1, 0)))
    inside = sums[:, columns[:, 1]] - sums[:, columns[:, 0]]
    text = inside[1:].sum(axis=0)
    overlap = inside[1:] / (sums[1:, -1:] + text - inside[1:] + 0.3 * inside[0] + 1e-6)
    return overlap, text / (text + inside[0] + 1e-6), (inside[1:] > 0.75 * sums[1:, -1:] + 0.5).sum(axis=0)
