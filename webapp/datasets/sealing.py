"""Seal a dataset's samples into a version that never changes: at once, or as a job."""

from collections.abc import Callable, Iterator
from pathlib import Path

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership, User
from webapp.assets import incoming, quotas, store
from webapp.datasets import curating
from webapp.datasets.models import Dataset, DatasetVersion, Sealing
from webapp.engine.datasets import sealed
from webapp.engine.datasets.sample import DatasetError, Sample
from webapp.engine.training.settings import objection
from webapp.jobs import queue
from webapp.jobs.claims import Claim, JobFailed
from webapp.jobs.models import ACTIVE, Job, Queue

TASK = "textsift.seal_dataset"
MOST_AT_ONCE = 5000  # samples, which take about a second


def is_quick(dataset: Dataset) -> bool:
    return dataset.versions.filter(revision=dataset.revision).exists() or dataset.present.count() <= MOST_AT_ONCE


def seal(dataset: Dataset, author: User, tick: Callable[[float], None] = lambda share: None) -> DatasetVersion:
    """The version that holds its samples as they now are. Raises DatasetError or OverQuota.

    A new one is made only if they have changed.
    """
    dataset.refresh_from_db()
    if same := dataset.versions.filter(revision=dataset.revision).first():
        return same
    if not (count := dataset.present.count()):
        raise DatasetError("The dataset has no samples yet.")

    def counted() -> Iterator[Sample]:
        for done, sample in enumerate(curating.copies(dataset)):
            tick(min(done / count, 1))
            yield sample

    with incoming.scratch() as made:
        sealed.write(made, counted(), dataset.kind)
        quotas.check(dataset.team, made.stat().st_size)
        version = keep(dataset, made, author)
    audit.record(Membership(team=dataset.team, user=author), "sealed", version)
    return version


def start(dataset: Dataset, by: Membership) -> Job:
    """The job that seals it. One that is under way serves."""
    with locks.turn(dataset.team_id):
        if known := dataset.sealings.filter(job__state__in=ACTIVE).first():
            return known.job
        job = queue.enqueue(TASK, f"{dataset}: sealing", by.team, by.user, queue=Queue.TRAINING)
        return Sealing.objects.create(dataset=dataset, job=job, author=by.user).job


def work(claim: Claim) -> None:
    sealing = Sealing.objects.select_related("dataset__team", "author").get(job=claim.job)
    try:
        seal(sealing.dataset, sealing.author, lambda share: claim.report("sealing", share))
    except (DatasetError, quotas.OverQuota) as error:
        raise JobFailed(f"Nothing was sealed. {error}") from error
    with claim.last_step():
        pass


def keep(dataset: Dataset, made: Path, author: User) -> DatasetVersion:
    """Take a sealed set as the dataset's next version, unless its revision has one by now."""
    version = DatasetVersion(dataset=dataset, revision=dataset.revision, author=author, sha256=store.checksum(made))
    version.size = made.stat().st_size
    with sealed.opened(made) as samples:
        version.trained, version.held_out = len(samples.trained), len(samples.held_out)
        version.sources = len(set(samples.sources))
        version.objection = objection(dataset.teaches, [samples.labels[index] for index in samples.trained])
    store.put(version.file, made)
    with locks.turn(dataset.team_id):
        if same := dataset.versions.filter(revision=dataset.revision).first():
            return same
        version.number = dataset.versions.count() + 1
        version.save()
        queue.announce(dataset.team_id)
    return version
