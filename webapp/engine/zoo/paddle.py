"""PP-OCR's networks, as their publisher lays them out, turned into model files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from webapp.engine.zoo.model_files import NETWORK, WORDS, ModelFile, ModelFileError

WEIGHTS = "inference.onnx"  # the publisher's name for a stage's network
SETTINGS = "inference.yml"  # and for its settings


def locator(folder: Path) -> ModelFile:
    with _stage(folder) as (name, config, network):
        steps = {step: options for entry in config["PreProcess"]["transform_ops"] for step, options in entry.items()}
        post = config["PostProcess"]
        settings = {
            "mean": [float(value) for value in steps["NormalizeImage"]["mean"]],
            "deviation": [float(value) for value in steps["NormalizeImage"]["std"]],
            "threshold": float(post["thresh"]),
            "box_threshold": float(post["box_thresh"]),
            "unclip_ratio": float(post["unclip_ratio"]),
        }
        manifest = {"kind": "locator", "name": name, "settings": settings}
        return ModelFile.pack(str(folder / WEIGHTS), manifest, {NETWORK: network}, compress=False)


def reader(folder: Path, lender: ModelFile) -> ModelFile:
    """`lender` is a reader whose word list this one shares."""
    with lender.open() as (_, parts):
        words = parts[WORDS]
    with _stage(folder) as (name, config, network):
        classes = ["", *config["PostProcess"]["character_dict"], " "]
        manifest = {"kind": "lines", "name": name, "diet": "bgr", "classes": classes}
        return ModelFile.pack(str(folder / WEIGHTS), manifest, {NETWORK: network, WORDS: words}, compress=False)


@contextmanager
def _stage(folder: Path) -> Iterator[tuple[str, dict[str, Any], bytes]]:
    try:
        # Every value is loaded as text: some of the alphabet's characters would pass for numbers or for null.
        config = yaml.load((folder / SETTINGS).read_bytes(), yaml.CBaseLoader)
        yield config["Global"]["model_name"], config, (folder / WEIGHTS).read_bytes()
    except OSError as error:
        raise ModelFileError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelFileError(f"{folder / SETTINGS} does not hold this stage's settings. Download it again.") from error
