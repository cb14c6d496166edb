"""Read a labelled folder, and report accuracy, time and memory."""

import resource
import sys
import time
from pathlib import Path

from webapp.engine import batch
from webapp.engine.labels import LabelError, read_labels
from webapp.engine.metrics import Tally
from webapp.engine.presets import Preset
from webapp.engine.results import FileFailure, FileResult

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


def measure(folder: Path, preset: Preset, first: int | None) -> dict[str, object]:
    """Raises LabelError or ModelFileError."""
    labels = read_labels(folder)
    pictures = sorted(labels)[:first]
    started = time.perf_counter()
    results = list(batch.read_files([batch.Input(str(path), named=True) for path in pictures], preset))
    seconds = time.perf_counter() - started
    tally = Tally()
    for path, result in zip(pictures, results, strict=True):
        if isinstance(result, FileFailure):
            raise LabelError(f"{result.file}: {result.error}")
        if isinstance(result, FileResult):
            tally.add(labels[path], result.pages[0].lines)
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cost = {"seconds": round(seconds, 2), "peak_megabytes": round(peak * _RSS_UNIT / 1e6)}
    return {"pictures": len(pictures), **tally.summary(), **cost, "models": preset.model_names}
