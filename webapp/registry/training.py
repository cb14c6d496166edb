"""Train a model version on a dataset version, as a job."""

import time
from collections.abc import Callable
from dataclasses import asdict, replace

from django.db import transaction

from webapp.accounts import audit
from webapp.accounts.models import Membership
from webapp.assets import store
from webapp.datasets import curating
from webapp.datasets.models import DatasetVersion
from webapp.engine.datasets import sealed
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings
from webapp.jobs import queue
from webapp.jobs.claims import Claim, JobFailed
from webapp.jobs.models import Queue
from webapp.registry import activation, defaults, versions
from webapp.registry.models import Training

TASK = "textsift.train"
_SAVE_SECONDS = 0.5  # between two writes of a training's curves


def start(version: DatasetVersion, by: Membership, settings: Settings, notes: str = "") -> Training:
    """A reader adapts the network of the team's preset, unless the settings name one.

    Raises DatasetError or PresetUnavailable.
    """
    if version.objection:
        raise DatasetError(version.objection)
    name = "classic"
    if settings.kind == "reader":
        name = settings.models if settings.models not in ("", "auto") else activation.current(by.team).preset
        name = "builtin" if name == "classic" else name
    preset = defaults.preset(name)
    settings = replace(settings, models=preset.name if settings.kind == "reader" else "")
    base = versions.register(preset.verifier if settings.kind == "verifier" else preset.reader)
    with transaction.atomic():
        job = queue.enqueue(TASK, f"Training on {version}", by.team, by.user, queue=Queue.TRAINING)
        audit.record(by, "started a training on", version)
        fields = {"settings": asdict(settings), "notes": notes, "base": base}
        return Training.objects.create(job=job, dataset_version=version, author=by.user, **fields)


def monitor_for(claim: Claim, save: Callable[[Monitor], object]) -> Monitor:
    """It shows a job's progress, and stops the work if the job is cancelled. `save` runs every so often."""
    saved_at = 0.0

    def on_change(monitor: Monitor) -> None:
        nonlocal saved_at
        claim.report(monitor.stage, monitor.share)
        if time.monotonic() - saved_at >= _SAVE_SECONDS:
            with claim.step(monitor.share, resumable=False):
                save(monitor)
            saved_at = time.monotonic()

    return Monitor(on_change)


def work(claim: Claim) -> None:
    from webapp.engine.training import trainer  # only a trainer has need of scikit-learn
    from webapp.engine.training.context import TrainingContext

    training = Training.objects.select_related("dataset_version__dataset", "base", "author").get(job=claim.job)
    row, version, settings = (
        Training.objects.filter(pk=training.pk),
        training.dataset_version,
        Settings(**training.settings),
    )
    monitor = monitor_for(
        claim, lambda monitor: row.update(progress={"folds": monitor.folds, "losses": monitor.losses})
    )
    base = versions.load(training.base.source)
    try:
        with store.on_disk(version.file) as path, sealed.opened(path) as samples:
            trained = trainer.train(TrainingContext(samples, settings, base, monitor, curating.cache(version)))
    except DatasetError as error:
        raise JobFailed(str(error)) from error
    fields = {"notes": training.notes, "dataset_version": version, "summary": trained.summary, "report": trained.report}
    made = versions.stored(claim.job.team, training.author, trained.file, **fields)
    with claim.last_step():
        row.update(result=versions.numbered(made), progress={"folds": monitor.folds, "losses": monitor.losses})
