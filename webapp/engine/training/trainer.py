"""One training from start to end: check the set, fit, and measure the saved model."""

import hashlib
import time
from dataclasses import asdict, dataclass

import numpy as np

from webapp.engine.datasets.sample import DatasetError
from webapp.engine.training import evaluation, glyphs, readers, verifiers
from webapp.engine.training.context import TrainingContext
from webapp.engine.training.settings import objection
from webapp.engine.zoo.model_files import ModelFile

_KINDS = {
    "verifier": (verifiers.train, verifiers.measure),
    "glyphs": (glyphs.train, glyphs.measure),
    "reader": (readers.train, readers.measure),
}
_MOST_MEASURED = {"verifier": 20_000, "glyphs": 10_000, "reader": 1000}
_TIMED = 30  # samples, where none are held out


@dataclass(frozen=True)
class Trained:
    file: ModelFile
    summary: evaluation.Report
    report: evaluation.Report


def train(context: TrainingContext) -> Trained:
    """Narrows the set as the settings ask. Raises DatasetError.

    The file's manifest holds the settings and the measures, but no sample's text.
    """
    samples, settings, monitor, started = context.samples, context.settings, context.monitor, time.monotonic()
    samples.trained = samples.among(samples.trained, settings.alphabet, settings.most_of_each)
    samples.held_out = samples.among(samples.held_out, settings.alphabet)
    if fault := objection(settings.kind, [samples.labels[index] for index in samples.trained]):
        raise DatasetError(fault)
    fit, measure = _KINDS[settings.kind]
    fit_result = fit(context)
    monitor.begin("measuring", 0.95, 1)
    record: dict[str, object] = {
        "settings": asdict(settings),
        "samples": len(samples.trained),
        "method": fit_result.method,
    }
    record["sources"] = sorted({source_mark(samples.sources[index]) for index in samples.trained})
    shuffled = np.random.default_rng(0).permutation(samples.held_out or samples.trained[:_TIMED])
    indexes = sorted(shuffled[: _MOST_MEASURED[settings.kind]].tolist())
    tested = [samples[index] for index in indexes]
    file, since = fit_result.pack(record), time.process_time()
    report = measure(file, tested, indexes, context.threads)
    speed = round(1000 * (time.process_time() - since) / len(tested), 2)
    if not samples.held_out:
        report = {}
    elif settings.kind != "glyphs":
        report["before"] = measure(context.base, tested, indexes, context.threads)["measures"]
    record |= {name: report[name] for name in ("count", "measures", "before") if name in report}
    summary = {name: value for name, value in record.items() if name != "sources"}
    summary |= {"milliseconds": speed, "seconds": round(time.monotonic() - started, 1)}
    details = {name: value for name, value in report.items() if name not in summary}
    return Trained(fit_result.pack(record), summary, {**details, "folds": monitor.folds, "losses": monitor.losses})


def source_mark(source: str) -> str:
    """What a model file records of each source that it was trained on, so that no trial flatters it."""
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()[:12]
