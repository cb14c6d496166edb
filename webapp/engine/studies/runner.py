"""Run any study."""

from webapp.engine.datasets.sample import DatasetError
from webapp.engine.datasets.sealed import Sealed
from webapp.engine.studies import glyphs, rotation, verifier
from webapp.engine.studies.findings import Findings
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import objection
from webapp.engine.zoo.model_files import ModelFile


def run(samples: Sealed, findings: Findings, monitor: Monitor, seed: int) -> ModelFile | None:
    """Fills in `findings`. The rotation study gives the machines that name a letter. Raises DatasetError."""
    if fault := objection(
        "verifier" if findings.study == "verifier" else "glyphs", [samples.labels[index] for index in samples.trained]
    ):
        raise DatasetError(fault)
    if findings.study == "rotation":
        return rotation.run(samples, findings, monitor, seed)
    (verifier if findings.study == "verifier" else glyphs).run(samples, findings, monitor, seed)
    return None
