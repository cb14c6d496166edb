"""What people do to a dataset. Each of these raises DatasetError."""

import shutil
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Count, F, QuerySet, RestrictedError
from django.db.models.deletion import Collector

from webapp.accounts import audit, batches, locks
from webapp.accounts.models import Membership
from webapp.assets import store
from webapp.datasets.models import Dataset, DatasetVersion, Sample
from webapp.engine.datasets import sample as engine
from webapp.engine.datasets.sample import LINES, DatasetError
from webapp.jobs import queue
from webapp.jobs.models import ACTIVE, Job

_AT_ONCE = 500  # samples that are held in memory with their pictures
_IS_KEPT = "A model version or a study was made from this dataset, so it is kept."


@transaction.atomic
def create(by: Membership, name: str, kind: str) -> Dataset:
    audit.record(by, "created the dataset", name)
    return Dataset.objects.create(team=by.team, name=name, kind=kind)


def delete(dataset: Dataset, by: Membership) -> None:
    step = partial(locks.turn, dataset.team_id)
    with step():
        try:  # a dry run, so that no sample is deleted from a dataset that must be kept
            Collector(DEFAULT_DB_ALIAS).collect(list(dataset.versions.all()))
        except RestrictedError as error:
            raise DatasetError(_IS_KEPT) from error
        for job in _jobs(dataset).filter(state__in=ACTIVE, study=None):
            queue.cancel(job)
    batches.delete(dataset.samples.all(), step)
    with step():
        _delete_the_rest(dataset, by)


def _jobs(dataset: Dataset) -> QuerySet[Job]:
    keys = [
        *dataset.additions.values_list("job", flat=True),
        *dataset.sealings.values_list("job", flat=True),
        *dataset.versions.values_list("trainings__job", flat=True),
    ]
    return Job.objects.filter(pk__in=keys)


def _delete_the_rest(dataset: Dataset, by: Membership) -> None:
    folder, cached = dataset.folder, [cache(version) for version in dataset.versions.all()]
    audit.record(by, "deleted the dataset", dataset)
    jobs = _jobs(dataset)
    try:
        dataset.delete()
    except RestrictedError as error:
        raise DatasetError(_IS_KEPT) from error
    jobs.delete()
    queue.announce(by.team_id)
    transaction.on_commit(lambda: store.remove(folder))
    for path in cached:
        shutil.rmtree(path, ignore_errors=True)


def relabel(sample: Sample, text: str) -> None:
    try:
        sample.label = engine.as_label(sample.dataset.kind, text)
    except ValueError as error:
        raise DatasetError(f"It was not saved: {error}.") from error
    _edit(sample, label=sample.label)


def remove(sample: Sample) -> None:
    _edit(sample, is_present=False, png=b"", label="", origin="")


@transaction.atomic
def _edit(sample: Sample, **fields: object) -> None:
    locks.hold(sample.dataset.team_id)
    Sample.objects.filter(pk=sample.pk, is_present=True).update(is_edited=True, **fields)
    changed(sample.dataset)


def changed(dataset: Dataset) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(revision=F("revision") + 1)
    queue.announce(dataset.team_id)


def balance(dataset: Dataset) -> list[tuple[str, int]]:
    """How many there are of each class or, for lines, of each character; the commonest first."""
    counts = Counter[str]()
    for label, count in dataset.present.values_list("label").annotate(Count("serial")).order_by("label").iterator():
        for name in label.replace(" ", "") if dataset.kind == LINES else [label]:
            counts[name] += count
    return counts.most_common()


def copies(dataset: Dataset) -> Iterator[engine.Sample]:
    """No query stays open between two batches, so a slow download holds nothing in the database."""
    keys = list(dataset.present.values_list("pk", flat=True))
    for first in range(0, len(keys), _AT_ONCE):
        batch = Sample.objects.filter(pk__in=keys[first : first + _AT_ONCE]).order_by("serial")
        yield from (sample.copy() for sample in batch if sample.is_present)


def cache(version: DatasetVersion) -> Path:
    """Where this machine keeps a version's features. It may be deleted at any time."""
    return Path(settings.CACHE_DIR, "features", str(version.pk))
