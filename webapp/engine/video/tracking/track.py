"""All that is known of one showing of a line. It can be saved, so that a job can go on where it stopped."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from webapp.engine.geometry import quads, rects
from webapp.engine.geometry.rects import Rect
from webapp.engine.results import Line, Polygon
from webapp.engine.video import voting

_MOST_READINGS = 9  # kept for the vote, which compares every pair
_MOST_WAYPOINTS = 2000  # of a path; beyond this it is thinned, so that memory does not grow with time


@dataclass
class Track:
    """`corners` fit the ink. They and the `readings` lie where the line was found, and `path` holds its shifts."""

    corners: Polygon
    readings: list[Line]
    start: float
    end: float
    path: list[list[float]] = field(default_factory=list)  # a time, and the shift across and down
    opens_on_a_cut: bool = False
    outlasts_a_cut: bool = False
    is_light: bool | None = None  # than its surroundings, if that is known
    noise: float = 0.0  # the change of ink that the line has shown without changing

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Track":
        readings = [Line.from_dict(reading) for reading in fields["readings"]]
        return cls(**{**fields, "readings": readings})

    @property
    def height(self) -> float:
        return max(quads.height(np.array(self.corners)), 4)

    @property
    def best(self) -> Line:
        return voting.winner(self.readings)

    def box(self, shift: np.ndarray) -> Rect:
        return rects.shifted(rects.grown(rects.around(np.array(self.corners)), *[self.height / 8 + 1] * 2), *shift)

    def shift_at(self, time: float) -> np.ndarray:
        if not self.path:
            return np.zeros(2)
        times, *shifts = np.array(self.path).T
        return np.array([np.interp(time, times, shift) for shift in shifts])

    def pass_through(self, time: float, shift: np.ndarray, direction: int) -> None:
        self.path.insert(len(self.path) if direction > 0 else 0, [time, *shift.tolist()])
        if len(self.path) > _MOST_WAYPOINTS:
            del self.path[1 : _MOST_WAYPOINTS // 2 : 2]

    def add(self, reading: Line) -> None:
        self.readings.append(reading)
        if len(self.readings) > _MOST_READINGS:
            self.readings.remove(min(self.readings, key=voting.merit))
