"""The sets of models that come with the product, and the pipeline that a set makes."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import cv2

from webapp.engine.errors import Readable
from webapp.engine.ocr.locators import edges
from webapp.engine.ocr.pipeline import Pipeline
from webapp.engine.zoo import paddle, serialisation
from webapp.engine.zoo.model_files import SHIPPED, ModelFile


@dataclass(frozen=True)
class Preset:
    """With no `locator`, lines are found by their edges."""

    name: str
    locator: ModelFile | None
    verifier: ModelFile
    reader: ModelFile
    verifies: bool = True

    @property
    def model_names(self) -> dict[str, str]:
        return model_names(self.name, self.locator, self.verifier if self.verifies else "none", self.reader)


def from_files(name: str, locator: Readable | None, verifier: Readable, reader: Readable) -> Preset:
    return Preset(name, ModelFile.read(locator) if locator else None, ModelFile.read(verifier), ModelFile.read(reader))


def cores() -> int:
    """Those that this process may use: OpenCV heeds a container's quota."""
    return cv2.getNumberOfCPUs()


def ready(preset: Preset, threads: int = 1) -> Pipeline:
    """Set this process up to read on `threads` cores. Raises ModelFileError."""
    cv2.setNumThreads(threads)
    return _pipeline(preset, threads)


@lru_cache(maxsize=2)
def _pipeline(preset: Preset, threads: int) -> Pipeline:
    locator = serialisation.load_locator(preset.locator, threads) if preset.locator else edges.EdgeLocator()
    verifier = serialisation.load_verifier(preset.verifier) if preset.verifies else None
    return Pipeline(locator, verifier, *serialisation.load_reader(preset.reader, threads))


def fallback_notice(cause: Exception) -> str:
    return f"Reading with the builtin models: the more accurate PP-OCRv6 models could not be fetched. {cause}"


def model_names(preset: str, locator: object, verifier: object, reader: object) -> dict[str, str]:
    """What a result says of the models that made it."""
    locator = locator or edges.NAME
    return {"preset": preset, "locator": str(locator), "verifier": str(verifier), "reader": str(reader)}


def classic() -> Preset:
    return Preset("classic", None, shipped("verifier"), shipped("glyphs"))


def builtin() -> Preset:
    return Preset("builtin", None, shipped("verifier"), shipped("line-reader"))


IN_THE_PACKAGE = {"classic": classic, "builtin": builtin}  # these need no download


@cache
def pretrained(folder: Path) -> Preset:
    """From a folder that holds PP-OCR's `det/` and `rec/`. Raises ModelFileError."""
    locator, reader = paddle.locator(folder / "det"), paddle.reader(folder / "rec", shipped("glyphs"))
    return Preset("pretrained", locator, shipped("verifier"), reader)


@cache
def shipped(name: str) -> ModelFile:
    return ModelFile.read(SHIPPED / f"{name}.zip")
