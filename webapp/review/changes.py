"""What a person may ask of a line, checked."""

import unicodedata
from typing import Annotated, Literal
from uuid import UUID

import cv2
import numpy as np
from pydantic import AfterValidator, BaseModel, Field, StrictInt

from webapp.engine.export.xml_formats import printable
from webapp.engine.results import ROLES

LONGEST_TEXT = 2000  # characters; several times the longest line that a reader gives
_SETTABLE = ("text", "role", "polygon", "start", "end")
_LEAST_AREA = 9  # pixels; a smaller box is a slip of the mouse


def _one_line(text: str) -> str:
    return " ".join(printable(unicodedata.normalize("NFC", text)).split())


def _a_box(polygon: list[tuple[float, float]]) -> list[list[float]]:
    corners = np.array(polygon, np.float32)
    if not cv2.isContourConvex(corners) or cv2.contourArea(corners, oriented=True) < _LEAST_AREA:
        raise ValueError("A box is four corners, clockwise, around at least a few pixels")
    return [[round(x, 1), round(y, 1)] for x, y in polygon]


def _a_role(role: str) -> str:
    if role not in ROLES:
        raise ValueError(f"A role is one of {', '.join(ROLES)}")
    return role


Pixel = Annotated[float, Field(ge=-1e6, le=1e6)]
Time = Annotated[float, Field(ge=0, le=1e6), AfterValidator(lambda time: round(time, 3))]
Text = Annotated[str, Field(max_length=LONGEST_TEXT), AfterValidator(_one_line)]
Quad = Annotated[list[tuple[Pixel, Pixel]], Field(min_length=4, max_length=4), AfterValidator(_a_box)]


class Seen(BaseModel):
    """A line, and the revision of it that the person saw. With none, whatever it now is gives way."""

    id: UUID
    revision: StrictInt | None = None


class Change(Seen):
    """Without a verdict, the line's state stays as it is."""

    verdict: Literal["accept", "reject", "correct"] | None = None
    text: Text | None = None
    role: Annotated[str, AfterValidator(_a_role)] | None = None
    polygon: Quad | None = None
    start: Time | None = None
    end: Time | None = None

    @property
    def fields(self) -> dict[str, object]:
        """Those of the line that it sets."""
        return {name: value for name in _SETTABLE if (value := getattr(self, name)) is not None}
