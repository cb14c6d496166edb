"""The sets of models that come with the product."""

from dataclasses import dataclass
from pathlib import Path

from verifier.candidates import find_candidates
from webapp.engine import model_files
from webapp.engine.pipeline import Pipeline

SHIPPED = Path(__file__).parent / "shipped"
LOCATOR = "edges-and-baselines"


@dataclass(frozen=True)
class Preset:
    name: str
    verifier: Path
    reader: Path


CLASSIC = Preset("classic", SHIPPED / "verifier.zip", SHIPPED / "glyphs.zip")
PRESETS = {"auto": CLASSIC, "classic": CLASSIC}


def model_names(preset: str, verifier: str, reader: str) -> dict[str, str]:
    """What a result says of the models that made it."""
    return {"preset": preset, "locator": LOCATOR, "verifier": verifier, "reader": reader}


def load(preset: Preset) -> tuple[Pipeline, dict[str, str]]:
    """A preset's pipeline, and the names of its models. Raises ModelFileError."""
    verifier, reader = model_files.load_verifier(preset.verifier), model_files.load_glyph_reader(preset.reader)
    names = (model_files.identify(path).label for path in (preset.verifier, preset.reader))
    return Pipeline(find_candidates, verifier, reader), model_names(preset.name, *names)
