"""The part of a video that is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

Region = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture
WHOLE: Region = (0, 0, 1, 1)

_LEAST_SIDE = 0.02


@dataclass(frozen=True)
class Limits:
    """Raises ValueError if they leave nothing."""

    start: float = 0.0
    end: float | None = None
    region: Region = WHOLE

    @classmethod
    def in_percent(cls, start: float, end: float | None, region: Sequence[float]) -> "Limits":
        left, top, right, bottom = (side / 100 for side in region)
        return cls(start, end, (left, top, right, bottom))

    @property
    def has_region(self) -> bool:
        return self.region != WHOLE

    @property
    def is_partial(self) -> bool:
        return self != Limits()

    def __post_init__(self) -> None:
        left, top, right, bottom = self.region
        if self.end is not None and self.end <= self.start:
            raise ValueError("The end must be after the start.")
        if not all(0 <= side <= 1 for side in self.region):
            raise ValueError("Each side of the region is a percentage, from 0 to 100.")
        if min(right - left, bottom - top) < _LEAST_SIDE - 1e-9:
            raise ValueError(f"The region must be at least {_LEAST_SIDE:.0%} wide and high.")
