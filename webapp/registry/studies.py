"""Run a study as a job, and make a model version of any of its cells."""

from dataclasses import asdict

from django.db import transaction

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership
from webapp.assets import incoming, store
from webapp.datasets import filling
from webapp.datasets.models import DatasetVersion
from webapp.engine.datasets import sealed
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.studies import synthetic_data
from webapp.engine.studies.catalogue import STUDIES
from webapp.engine.studies.findings import Findings
from webapp.engine.training.progress import Monitor
from webapp.engine.training.settings import Settings
from webapp.jobs import queue
from webapp.jobs.claims import Claim, JobFailed
from webapp.jobs.models import Queue
from webapp.registry import training
from webapp.registry.models import Study, Training

TASK = "textsift.study"


@transaction.atomic
def start(name: str, version: DatasetVersion | None, by: Membership) -> Study:
    """Raises DatasetError."""
    listing = STUDIES[name]
    if version and (version.objection or version.dataset.kind != listing.kind):
        raise DatasetError(version.objection or f"This study needs a dataset of {listing.kind}.")
    job = queue.enqueue(TASK, f"Study: {listing.title}", by.team, by.user, queue=Queue.TRAINING)
    audit.record(by, "started the study", listing.title)
    return Study.objects.create(
        job=job, name=name, dataset_version=version, author=by.user, is_rendered=version is None
    )


def save_cell(study: Study, number: int, by: Membership) -> Training:
    """Train with that row's settings, on the study's dataset version. Raises DatasetError."""
    rows = study.findings.rows
    if study.dataset_version is None or not 0 <= number < len(rows):
        raise DatasetError("The study has no such cell.")
    return training.start(study.dataset_version, by, Settings(**rows[number]["settings"]), f"From the study “{study}”")


@transaction.atomic
def delete(study: Study, by: Membership) -> None:
    """The dataset that it rendered stays, with the job that made it."""
    locks.hold(by.team_id)
    file, job = study.file, study.job
    audit.record(by, "deleted the study", study)
    queue.cancel(job)
    study.delete()
    if not hasattr(job, "addition"):
        job.delete()
    queue.announce(by.team_id)
    transaction.on_commit(lambda: store.remove(file))


def work(claim: Claim) -> None:
    from webapp.engine.studies import runner  # only a trainer has need of scikit-learn

    study = Study.objects.filter(job=claim.job).select_related("dataset_version", "author", "job").first()
    if study is None:
        raise JobFailed("The study was deleted.")
    row, findings, saved = Study.objects.filter(pk=study.pk), Findings(study.name, study.is_rendered), -1

    def save(monitor: Monitor) -> None:
        nonlocal saved
        if saved != (saved := len(findings.rows) + len(findings.notes)):
            row.update(found=asdict(findings))

    monitor = training.monitor_for(claim, save)
    try:
        version = study.dataset_version or _render(claim, study, monitor)
        with store.on_disk(version.file) as path, sealed.opened(path) as samples:
            machines = runner.run(samples, findings, monitor, seed=0)
    except DatasetError as error:
        raise JobFailed(str(error)) from error
    with claim.last_step():
        row.update(found=asdict(findings))
        if machines:
            store.write(study.file, machines.content)


def _render(claim: Claim, study: Study, monitor: Monitor) -> DatasetVersion:
    kind = STUDIES[study.name].kind
    monitor.begin("rendering", 0, 0.001)
    with incoming.scratch() as made:
        sealed.write(made, synthetic_data.samples(study.name, monitor), kind)
        version = filling.adopt(claim, made, f"Rendered {kind}", kind, study.author)
    with claim.step(0, resumable=False):
        Study.objects.filter(pk=study.pk).update(dataset_version=version)
    return version
