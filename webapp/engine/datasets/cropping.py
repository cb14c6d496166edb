"""From labelled boxes to the boxes that each stage learns from."""

from collections.abc import Iterator, Sequence
from functools import cache

import cv2
import numpy as np

from recognizer.crops import CropSpec
from recognizer.glyphs import alignment
from recognizer.glyphs.reader import GlyphReader
from webapp.engine.datasets.sample import NOT_TEXT, TEXT
from webapp.engine.geometry import quads
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr.locators.edges import EdgeLocator
from webapp.engine.zoo import presets, serialisation

_MOST_OF_A_CLASS = 40  # regions from one picture's candidates
_HEIGHT = 48  # pixels at which a box is looked at
_LEAST_CONTRAST = 30  # grey levels; a fainter box shows no ink to fit to
_PLAIN_GROUND = 0.75  # the share of a box's rim that must be free of ink


def sorted_candidates(
    picture: Picture, texts: Sequence[np.ndarray], ignored: Sequence[np.ndarray], random: np.random.Generator
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The edge locator's candidates that are no line of text, and those that are. Doubtful ones are left out."""
    labelled, unknown = quads.QuadIndex(texts), quads.QuadIndex(ignored)
    others: list[np.ndarray] = []
    found: list[np.ndarray] = []
    candidates = EdgeLocator().locate(picture)
    for index in random.permutation(len(candidates)):
        corners = candidates[index].corners
        area, height = quads.area(corners), quads.height(corners)
        met = [(shared / area, height / quads.height(line)) for line, shared in labelled.meeting(corners)]
        if sum(share for share, ratio in met if 0.7 < ratio < 1.5) > 0.65:
            found.append(corners)
        elif not any(share > 0.1 and 0.4 < ratio < 2.4 for share, ratio in met) and not unknown.overlapping(
            corners, 0.1
        ):
            others.append(corners)
    return others, found


def regions(
    picture: Picture, texts: Sequence[np.ndarray], ignored: Sequence[np.ndarray]
) -> Iterator[tuple[np.ndarray, str]]:
    """For a picture whose text is all labelled: those boxes, and some of what the locator offers there."""
    others, found = sorted_candidates(picture, texts, ignored, np.random.default_rng(0))
    yield from ((corners, TEXT) for corners in [*texts, *found[:_MOST_OF_A_CLASS]])
    yield from ((corners, NOT_TEXT) for corners in others[:_MOST_OF_A_CLASS])


def fit_to_ink(picture: Picture, corners: np.ndarray) -> np.ndarray:
    """People leave margins in a box or a crop, and a locator leaves none. On a busy ground the box stays as it is."""
    crop = CropSpec(_HEIGHT, 0, 0).crop(*picture.around(corners, _HEIGHT)).astype(np.float32)
    rim = np.ones(crop.shape[:2], bool)
    rim[1:-1, 1:-1] = False
    contrast = np.abs(cv2.blur(crop, (2, 2)) - np.median(crop[rim], axis=0)).max(axis=2)
    ink = contrast > 0.35 * contrast.max()
    if contrast.max() < _LEAST_CONTRAST or 1 - ink[rim].mean() < _PLAIN_GROUND:
        return corners
    left, top, width, height = cv2.boundingRect(ink.astype(np.uint8))
    if height < _HEIGHT / 5:  # a dash or a dot, whose box tells its size
        top, height = 0, _HEIGHT
    along = quads.stretch(corners, left / crop.shape[1], (left + max(width, 3)) / crop.shape[1])
    return quads.stretch(along[[0, 3, 2, 1]], top / _HEIGHT, (top + height) / _HEIGHT)[[0, 3, 2, 1]]


def characters(picture: Picture, corners: np.ndarray, text: str) -> Iterator[tuple[np.ndarray, str]]:
    """Each is as high as its line. None are given if the ink does not fall into the text's characters."""
    if len(letters := text.replace(" ", "")) == 1:
        yield corners, letters
        return
    for letter, left, right in alignment.places(_glyph_reader(), picture.around(corners, 32), letters):
        yield quads.stretch(corners, left, right), letter


@cache
def _glyph_reader() -> GlyphReader:
    return serialisation.load_glyph_reader(presets.classic().reader)
