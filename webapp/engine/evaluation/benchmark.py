"""Read a labelled folder, and report accuracy, time and memory."""

import resource
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from webapp.engine.datasets import box_formats, bundles
from webapp.engine.datasets.labels import Label
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.evaluation.metrics import Tally
from webapp.engine.results import FileFailure, FileResult
from webapp.engine.runners import batch
from webapp.engine.zoo.presets import Preset

_LABELS = "labels.jsonl"
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes; the two systems count peak memory differently


def read_labels(folder: Path) -> dict[Path, Sequence[Label]]:
    """Raises DatasetError."""
    labels: dict[Path, Sequence[Label]] = {}
    with bundles.opened(folder) as bundle:
        if _LABELS not in bundle.names:
            raise DatasetError(f"{folder} holds no {_LABELS}.")
        for (where, _), each in zip(bundle.rows(_LABELS), box_formats.jsonl(bundle, _LABELS), strict=True):
            if (path := folder / bundle.spelt[each.picture]) in labels:
                raise DatasetError(f"{where}: {each.picture} is listed twice.")
            labels[path] = each.labels
    if not labels:
        raise DatasetError(f"{_LABELS} lists no pictures.")
    return labels


def measure(folder: Path, preset: Preset, first: int | None) -> dict[str, object]:
    """Raises DatasetError or ModelFileError."""
    labels = read_labels(folder)
    pictures = sorted(labels)[:first]
    started = time.perf_counter()
    results = list(batch.read_files([batch.Input(str(path), named=True) for path in pictures], preset))
    seconds = time.perf_counter() - started
    tally = Tally()
    for path, result in zip(pictures, results, strict=True):
        if isinstance(result, FileFailure):
            raise DatasetError(f"{result.file}: {result.error}")
        if isinstance(result, FileResult):
            tally.add(labels[path], result.pages[0].lines)
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cost = {"seconds": round(seconds, 2), "peak_megabytes": round(peak * _RSS_UNIT / 1e6)}
    return {"pictures": len(pictures), **tally.summary(), **cost, "models": preset.model_names}
