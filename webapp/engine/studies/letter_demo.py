"""Name one letter in a picture, at any angle, with a rotation study's machines."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from recognizer.glyphs import isolated
from recognizer.glyphs.classifiers import LetterSvms
from webapp.engine.errors import Readable, UnreadableFile
from webapp.engine.media import previews
from webapp.engine.media.documents import open_document
from webapp.engine.zoo.model_files import ModelFile

_PIXELS = 40_000  # the picture is shrunk to so many; a glyph is described at 40 × 40
_LEAST_CONTRAST = 30  # grey levels; a fainter picture is blank
_GUESSES = 3  # shown for each feature
_ARRAYS = tuple(LetterSvms.__dataclass_fields__)


def pack(alphabet: str, machines: Mapping[str, LetterSvms]) -> ModelFile:
    """`machines` are by feature."""
    parts = {
        f"{feature}-{name}": getattr(each, name).astype(np.float32)
        for feature, each in machines.items()
        for name in _ARRAYS
    }
    return ModelFile.pack(
        "The letter namer", {"kind": "letters", "name": "letters", "alphabet": alphabet, "features": [*machines]}, parts
    )


def name(picture: Path, machines: Readable) -> dict[str, list[tuple[str, float]]]:
    """For each feature, the likeliest letters and their scores. For the sandbox. Raises UnreadableFile."""
    with open_document(picture) as document:
        jpeg = previews.to_jpeg(document.page(1), _PIXELS)
    grey = np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE), np.float32)
    ink = np.abs(grey - np.median(np.r_[grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    if ink.max() < _LEAST_CONTRAST:
        raise UnreadableFile("There is no letter in that picture.")
    pictures, guesses = isolated.normalise([np.clip(ink / ink.max() - 0.2, 0, 0.6)])[0], {}
    with ModelFile.read(machines).open("letters") as (manifest, parts):
        for feature in manifest["features"]:
            model = LetterSvms(*(parts[f"{feature}-{name}"].astype(float) for name in _ARRAYS))
            scores = model.scores(isolated.describe(pictures, (feature,)))[0, :-1]
            guesses[feature] = [(manifest["alphabet"][at], float(scores[at])) for at in np.argsort(-scores)[:_GUESSES]]
    return guesses
