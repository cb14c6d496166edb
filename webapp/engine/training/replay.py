"""Synthetic samples of what the shipped models know. Training goes over them, so that a small set erases nothing."""

from collections.abc import Sequence

import cv2
import numpy as np

from verifier import features
from webapp.engine.datasets.sample import Sample
from webapp.engine.zoo import presets
from webapp.engine.zoo.model_files import ModelFile

_COLUMNS = features.WINDOW + 2  # a window, and what its filters reach
_LEVELS = 16  # to a standard deviation of grey


def pack(regions: Sequence[tuple[np.ndarray, bool]], lines: Sequence[Sample], random: np.random.Generator) -> ModelFile:
    """Of each region's strip one window is kept. A line with no label is clutter."""
    pieces = []
    for strip, _ in regions:
        grey = np.pad(features.grey_levels(strip), ((0, 0), (0, 2)), "edge")
        start = random.integers(grey.shape[1] - _COLUMNS + 1)
        pieces.append((grey[:, start : start + _COLUMNS] * _LEVELS).round().clip(-127, 127).astype(np.int8))
    parts: dict[str, np.ndarray | bytes] = {
        "pieces": np.stack(pieces),
        "is_text": np.array([is_text for _, is_text in regions]),
    }
    for index, line in enumerate(lines):
        parts[f"{index}.jpg"] = cv2.imencode(".jpg", line.region.pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[
            1
        ].tobytes()
    manifest = {"kind": "rehearsal", "name": "rehearsal", "lines": [[line.label, line.corners] for line in lines]}
    return ModelFile.pack("The replay samples", manifest, parts)


def windows(feature: str) -> tuple[np.ndarray, np.ndarray]:
    """Feature vectors (N, D), and whether each is text."""
    with presets.shipped("replay").open() as (_, parts):
        pieces = parts["pieces"].astype(np.float32) / _LEVELS
        return np.stack([features.FEATURES[feature](piece)[0] for piece in pieces]), parts["is_text"]


def lines() -> list[Sample]:
    with presets.shipped("replay").open() as (manifest, parts):
        rows = enumerate(manifest["lines"])
        return [Sample(bytes(parts[f"{index}.jpg"]), corners, label, "", "") for index, (label, corners) in rows]
