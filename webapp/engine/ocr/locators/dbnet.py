"""The locator that runs a network of PP-OCR's kind, which draws a shrunken band along each line."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from recognizer.inference import Network
from webapp.engine.geometry import quads
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr.locators.tiles import TiledSearch
from webapp.engine.ocr.stages import Candidate

_INK_SHARE = 0.75  # of the height of a box as PP-OCR grows it
_MULTIPLE = 32  # the network's sides are multiples of this
_TILE_SIDE = 1152  # pixels; the network needs about 250 MB for a tile
_FIRST_LOOK = (300_000, 400_000)  # pixels; a picture is scaled into this range
_MOST_ENLARGED = 1.5  # the largest scale for a small picture; time grows with its square
_TOO_FAR = 0.33  # a scale below which small print leaves no trace at all
_NEAR_ENOUGH = 0.5  # the scale of a second look at such a picture
_CLOSEST = 1.25  # the largest scale at which small print is looked at
_MOST_TO_ENLARGE = 4_000_000  # pixels; a larger picture is never seen above its own size, which would be slow
_WORTH_A_LOOK = 1.25  # times the scale of the last
# Heights of ink, in the network's pixels. It misses small lines, and runs them together.
_SMALL = 11  # lower ink gets a closer look
_COMFORTABLE = 16  # the height that a closer look aims at
_LARGE = 16  # ink of this height was seen well enough from afar
_CLEAR = 0.6  # the score from which a distant candidate is trusted
_TOUCHING = 0.1  # of the smaller box's area
_STEEP = 1.9  # a box this much taller than wide holds turned text, and not one letter


@dataclass(frozen=True)
class NetworkLocator:
    """The network takes BGR, less `mean` and over `deviation`. The other settings are as the publisher names them."""

    network: Network
    mean: tuple[float, ...]
    deviation: tuple[float, ...]
    threshold: float
    box_threshold: float
    unclip_ratio: float

    def locate(self, picture: Picture, tick: Callable[[float], None] = lambda share: None) -> list[Candidate]:
        """Look at the whole picture in small, then more closely where the text was too small for that."""
        search = TiledSearch(self._find, _TILE_SIDE)
        pixels = picture.width * picture.height
        fewest, most = _FIRST_LOOK
        scale = min(math.sqrt(min(max(pixels, fewest), most) / pixels), _MOST_ENLARGED)
        found = search.at(picture, scale, lambda share: tick(0.0))
        if scale < _TOO_FAR:
            found = self._merged(found, scale, search.at(picture, _NEAR_ENOUGH, lambda share: tick(0.4 * share)))
            scale = _NEAR_ENOUGH
        small = [candidate.corners for candidate in found if _is_small_print(candidate.corners * scale)]
        if small:
            closest = _CLOSEST if pixels <= _MOST_TO_ENLARGE else 1.0
            closer = min(_COMFORTABLE / min(map(quads.height, small)), closest)
            if closer > _WORTH_A_LOOK * scale:
                found = self._merged(found, scale, search.at(picture, closer, lambda s: tick(0.4 + 0.6 * s), small))
        return [candidate for candidate in found if candidate.score >= self.box_threshold]

    def locate_quickly(self, picture: Picture, smallest: float) -> list[Candidate]:
        found = TiledSearch(self._find, _TILE_SIDE).at(
            picture, min(_COMFORTABLE / smallest, _MOST_ENLARGED), lambda _: None
        )
        return [candidate for candidate in found if candidate.score >= self.box_threshold]

    def _merged(self, distant: list[Candidate], scale: float, close: list[Candidate]) -> list[Candidate]:
        """Large text as it was seen at `scale`, and the rest as it was seen from closer."""
        large: list[Candidate] = []
        small: list[Candidate] = []
        for candidate in distant:
            is_clear = quads.height(candidate.corners) * scale >= _LARGE and candidate.score >= _CLEAR
            (large if is_clear else small).append(candidate)
        places = quads.QuadIndex(candidate.corners for candidate in large)
        close = [candidate for candidate in close if not _is_seen_better_from_afar(candidate.corners, places, scale)]
        places = quads.QuadIndex(candidate.corners for candidate in close if candidate.score >= self.box_threshold)
        return large + close + [candidate for candidate in small if not _is_part(candidate.corners, places, 0)]

    def _find(self, tile: np.ndarray) -> list[Candidate]:
        height, width = tile.shape[:2]
        padded = cv2.copyMakeBorder(tile, 0, -height % _MULTIPLE, 0, -width % _MULTIPLE, cv2.BORDER_REPLICATE)
        planes = np.empty((1, 3, *padded.shape[:2]), np.float32)
        for plane, channel, mean, deviation in zip(planes[0], (2, 1, 0), self.mean, self.deviation, strict=True):
            np.multiply(padded[..., channel], np.float32(1 / (255 * deviation)), out=plane)
            plane -= mean / deviation
        probabilities = self.network.run(planes)[0, 0, :height, :width]
        bands = cv2.findContours(
            (probabilities > self.threshold).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
        )[0]
        return [candidate for band in bands if (candidate := self._candidate(band, probabilities))]

    def _candidate(self, band: np.ndarray, probabilities: np.ndarray) -> Candidate | None:
        centre, (length, height), degrees = cv2.minAreaRect(band)
        if min(length, height) < 1 or max(length, height) < 3:
            return None
        left, top, columns, rows = cv2.boundingRect(band)
        inside = cv2.fillPoly(np.zeros((rows, columns), np.uint8), [band], [1], offset=(-left, -top))
        score = cv2.mean(probabilities[top : top + rows, left : left + columns], inside)[0]
        growth = self.unclip_ratio * length * height / (length + height)  # twice area over perimeter
        length, height, angle = length + growth, height + growth, math.radians(degrees)
        if abs(math.sin(angle)) > abs(math.cos(angle)):
            length, height, angle = height, length, angle + math.pi / 2
        if height > _STEEP * length:
            length, height, angle = height, length, angle + math.pi / 2
        along = np.array([math.cos(angle), math.sin(angle)]) * math.copysign(1, math.cos(angle))
        margin = (1 - _INK_SHARE) * min(length, height)
        return Candidate(quads.rectangle(np.add(centre, 0.5), along, length - margin, height - margin), score)


def _is_small_print(corners: np.ndarray) -> bool:
    """A speck is not worth a closer look."""
    return quads.height(corners) < _SMALL and quads.length(corners) > max(1.5 * quads.height(corners), 6)


def _is_seen_better_from_afar(corners: np.ndarray, large: quads.QuadIndex, scale: float) -> bool:
    """From close by, the network draws wild boxes around the parts of huge letters that a tile shows."""
    is_large = quads.height(corners) * scale >= 2 * _LARGE
    return _is_part(corners, large, 0.6) or (is_large and bool(large.overlapping(corners, _TOUCHING)))


def _is_part(corners: np.ndarray, others: quads.QuadIndex, least_ratio: float) -> bool:
    """Whether a box lies in others, of whose height it has `least_ratio` or more, with no room left for a word."""
    length = quads.length(corners)
    left = length - others.length_covered(corners, lambda ratio: ratio >= least_ratio)
    return left < min(0.4 * length, 1.5 * quads.height(corners))
