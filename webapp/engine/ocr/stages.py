"""The three stages that a pipeline is handed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from recognizer.crops import Region
from recognizer.results import Reading
from webapp.engine.media.pyramid import Picture


@dataclass(frozen=True)
class Candidate:
    """`corners` (4, 2) fit the ink of what may be a line, clockwise, with the first edge along it.

    Unless it `is_upright`, the line may be upside down. `score` is the locator's own belief, if it has one.
    """

    corners: np.ndarray
    score: float = 0.5
    is_upright: bool = False


class Locator(Protocol):
    def locate(self, picture: Picture, tick: Callable[[float], None]) -> list[Candidate]:
        """Several candidates may show the same line. `tick` is told the share of the work that is done."""

    def locate_quickly(self, picture: Picture, smallest: float) -> list[Candidate]:
        """The same, but quickly: no line lower than `smallest` pixels need be found."""


class Verifier(Protocol):
    def verify(self, strips: Sequence[np.ndarray]) -> np.ndarray:
        """The probability that each strip is text."""


class Reader(Protocol):
    def read(self, regions: Sequence[Region]) -> list[Reading]: ...
