"""The part of a video that is to be read."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from webapp.engine import timecodes

RelativeRect = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture
WHOLE: RelativeRect = (0, 0, 1, 1)

LONGEST_SPAN_SECONDS = 180  # longer spans are shared less evenly among workers, and shorter ones overlap more
_LEAST_SIDE = 0.02  # the share of the picture's width or height below which a region can hold no line


@dataclass(frozen=True)
class Selection:
    """Raises ValueError if its times or its region leave nothing to read."""

    start: float = 0.0
    end: float | None = None
    region: RelativeRect = WHOLE

    @classmethod
    def in_percent(cls, start: float, end: float | None, region: Sequence[float]) -> "Selection":
        left, top, right, bottom = (side / 100 for side in region)
        return cls(start, end, (left, top, right, bottom))

    @property
    def until(self) -> float:
        """Its end, which is infinite if it has none."""
        return self.end or math.inf

    @property
    def has_region(self) -> bool:
        return self.region != WHOLE

    @property
    def is_partial(self) -> bool:
        return self != Selection()

    @classmethod
    def outermost(cls, parts: Iterable["Selection"], duration: float | None) -> list["Selection"]:
        """What these cover together, in as few parts as can say it."""
        joined: list[Selection] = []
        for part in sorted(parts, key=lambda part: (part.region, part.start)):
            last = joined[-1] if joined else None
            if last and last.region == part.region and part.start <= last.until:
                joined.pop()
                part = cls(last.start, last.end and part.end and max(last.end, part.end), part.region)
            joined.append(replace(part, end=None) if duration and (part.end or 0) >= duration > part.start else part)
        return [part for part in joined if not any(other != part and other.covers(part) for other in joined)]

    def covers(self, other: "Selection") -> bool:
        starts = zip((self.start, *self.region[:2]), (other.start, *other.region[:2]), strict=True)
        ends = zip((self.until, *self.region[2:]), (other.until, *other.region[2:]), strict=True)
        return all(own <= theirs for own, theirs in starts) and all(own >= theirs for own, theirs in ends)

    def __str__(self) -> str:
        end = "the end" if self.end is None else timecodes.clock(self.end)
        times = [f"{timecodes.clock(self.start)} to {end}"] if self.start or self.end else []
        region = "the picture from {0:.0%} to {2:.0%} across and {1:.0%} to {3:.0%} down".format(*self.region)
        return ", and ".join([*times, region if self.has_region else "the whole picture"])

    def __post_init__(self) -> None:
        left, top, right, bottom = self.region
        if self.end is not None and self.end <= self.start:
            raise ValueError("The end must be after the start.")
        if not all(0 <= side <= 1 for side in self.region):
            raise ValueError("Each side of the region is a percentage, from 0 to 100.")
        if min(right - left, bottom - top) < _LEAST_SIDE - 1e-9:
            raise ValueError(f"The region must be at least {_LEAST_SIDE:.0%} wide and high.")
