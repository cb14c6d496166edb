"""A sample: a copy of a small part of a picture, a box in it, and a label."""

import unicodedata
from dataclasses import dataclass

import cv2
import numpy as np

from recognizer.crops import CropSpec, Region
from webapp.engine.errors import Invalid
from webapp.engine.geometry import quads
from webapp.engine.media.pyramid import Picture
from webapp.engine.results import Polygon

REGIONS = "regions"  # the kind of dataset that trains a verifier
CHARACTERS = "characters"  # the kind that trains a glyph reader
LINES = "lines"  # the kind that trains a line reader
KINDS = (REGIONS, CHARACTERS, LINES)
TEXT = "text"  # the label of a region that holds text
NOT_TEXT = "not text"  # the label of any other region
LONGEST_LABEL = 500  # characters; about the longest line that a reader takes
_HEIGHT = 40  # pixels; a taller box is shrunk to this, since no stage looks closer
_REACH = np.array([2.4, 1.2])  # box heights of surroundings, along and across, both sides together
_NAMES = {
    **dict.fromkeys(("text", "texts", "positive", "positives", "pos", "1", "true", "yes"), TEXT),
    **dict.fromkeys(("nottext", "nontext", "notext", "background", "clutter"), NOT_TEXT),
    **dict.fromkeys(("negative", "negatives", "neg", "0", "false", "no"), NOT_TEXT),
}


class DatasetError(Exception):
    """The message gives the cause, and the file and row where there is one."""


@dataclass(frozen=True)
class Sample:
    """Samples with one `source`, a file's SHA-256 or a font's family, stay on one side of a split.

    `corners` fit the ink in `png`. `origin` tells a person where it came from.
    """

    png: bytes
    corners: Polygon
    label: str
    source: str
    origin: str

    @classmethod
    def from_picture(cls, picture: Picture, corners: np.ndarray, label: str, source: str, origin: str) -> "Sample":
        height = quads.height(corners)
        size = (quads.length(corners), height) + _REACH * height
        around = quads.rectangle(corners.mean(axis=0), corners[1] - corners[0], *size)
        (left, top), (right, bottom) = np.floor(around.min(axis=0)).tolist(), np.ceil(around.max(axis=0)).tolist()
        view = picture.view((int(left), int(top), int(right), int(bottom)), min(_HEIGHT / height, 1))
        return cls(to_png(view.pixels), quads.to_polygon((corners - view.origin) * view.scale), label, source, origin)

    @property
    def region(self) -> Region:
        pixels = cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_COLOR_RGB)
        return Region(np.asarray(pixels), np.array(self.corners))

    def crop(self, margin: float = 0.2) -> bytes:
        """A PNG of the box alone, level, with `margin` times its height around it."""
        region = self.region
        height = max(round(quads.height(region.corners)), 1)
        return to_png(CropSpec(height, *[round(margin * height)] * 2).crop(*region))


def to_png(pixels: np.ndarray) -> bytes:
    return cv2.imencode(".png", pixels[..., ::-1])[1].tobytes()


def as_label(kind: str, text: str) -> str:
    """The label that `text` stands for in a dataset of this kind. Raises ValueError."""
    label = " ".join(unicodedata.normalize("NFC", text).split())
    if kind == REGIONS:
        if (name := "".join(filter(str.isalnum, label.lower()))) not in _NAMES:
            raise Invalid(f"a region's label must be “{TEXT}” or “{NOT_TEXT}”, and this is “{label[:40]}”")
        return _NAMES[name]
    if not label:
        raise Invalid("the label is empty")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in label):
        raise Invalid("the label holds a control character")
    if kind == CHARACTERS and len(label) > 1:
        raise Invalid(f"a character's label must be one character, and this is “{label[:40]}”")
    if len(label) > LONGEST_LABEL:
        raise Invalid(f"the label is longer than {LONGEST_LABEL} characters")
    return label
