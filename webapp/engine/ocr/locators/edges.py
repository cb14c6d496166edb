"""The locator that needs no model: edges and baselines, at every scale of a picture."""

import math
from collections.abc import Callable

import numpy as np

from verifier.baselines import LOWEST
from verifier.candidates import find_lines
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr.locators.tiles import TiledSearch
from webapp.engine.ocr.stages import Candidate

NAME = "edges-and-baselines"
_ENLARGE_UP_TO = 900_000  # pixels; pictures smaller than 720p often hold print under LOWEST pixels high
_TILE_SIDE = 2048  # pixels; it bounds the memory that the edge maps take
_SURELY_FOUND = 11  # pixels of line height


class EdgeLocator:
    def locate(self, picture: Picture, tick: Callable[[float], None] = lambda share: None) -> list[Candidate]:
        return _from_scale(picture, 2.0 if picture.width * picture.height <= _ENLARGE_UP_TO else 1.0, tick)

    def locate_quickly(self, picture: Picture, smallest: float) -> list[Candidate]:
        return _from_scale(picture, min(2.0 ** math.ceil(math.log2(_SURELY_FOUND / smallest)), 2), lambda share: None)


def _from_scale(picture: Picture, scale: float, tick: Callable[[float], None]) -> list[Candidate]:
    search = TiledSearch(_find, _TILE_SIDE)
    found = search.at(picture, scale, lambda share: tick(0.75 * share))  # the finest scale's share
    while min(picture.width, picture.height) * (scale := scale / 2) >= LOWEST:
        found += search.at(picture, scale, lambda share: tick(0.75))
    return found


def _find(tile: np.ndarray) -> list[Candidate]:
    return [Candidate(corners) for corners in find_lines(tile)]
