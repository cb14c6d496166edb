"""What people do to a dataset. Each of these raises DatasetError, and `seal` OverQuota too."""

import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, RestrictedError
from django.http import StreamingHttpResponse

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership, User
from webapp.assets import quotas, sending, store
from webapp.datasets.models import Dataset, DatasetVersion, Sample
from webapp.engine.samples import exporting, sealed
from webapp.engine.samples import sample as engine
from webapp.engine.samples.sample import LINES, DatasetError
from webapp.engine.training.settings import objection
from webapp.jobs import queue
from webapp.jobs.models import Job

_AT_ONCE = 500  # samples


@transaction.atomic
def create(by: Membership, name: str, kind: str) -> Dataset:
    audit.record(by, "created the dataset", name)
    return Dataset.objects.create(team=by.team, name=name, kind=kind)


@transaction.atomic
def delete(dataset: Dataset, by: Membership) -> None:
    locks.hold(dataset.team_id)
    folder, cached = dataset.folder, [cache(version) for version in dataset.versions.all()]
    audit.record(by, "deleted the dataset", dataset)
    jobs = [
        *dataset.additions.values_list("job", flat=True),
        *dataset.versions.values_list("trainings__job", flat=True),
    ]
    try:
        dataset.delete()
    except RestrictedError as error:
        raise DatasetError("A model version or a study was made from this dataset, so it is kept.") from error
    Job.objects.filter(pk__in=jobs).delete()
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
    return (sample.copy() for sample in dataset.present.iterator(_AT_ONCE))


def export(dataset: Dataset, format_name: str, by: Membership) -> StreamingHttpResponse:
    exporting.write(archive := sending.new_archive(), copies(dataset), dataset.kind, format_name)
    audit.record(by, "exported the dataset", dataset)
    return sending.archive(archive, f"{dataset} ({format_name}).zip")


def seal(dataset: Dataset, by: Membership) -> DatasetVersion:
    """The version that holds its samples as they now are. A new one is made only if they have changed."""
    dataset.refresh_from_db()
    if same := dataset.versions.filter(revision=dataset.revision).first():
        return same
    if not dataset.present.exists():
        raise DatasetError("The dataset has no samples yet.")
    with store.scratch() as made:
        sealed.write(made, copies(dataset), dataset.kind)
        quotas.check(by.team, made.stat().st_size)
        version = keep(dataset, made, by.user)
    audit.record(by, "sealed", version)
    return version


def keep(dataset: Dataset, made: Path, author: User) -> DatasetVersion:
    """Take a sealed set as the dataset's next version, unless its revision has one by now."""
    version = DatasetVersion(dataset=dataset, revision=dataset.revision, author=author, sha256=store.checksum(made))
    version.size = made.stat().st_size
    with sealed.opened(made) as samples:
        version.trained, version.held_out = len(samples.trained), len(samples.held_out)
        version.sources = len(set(samples.sources))
        version.objection = objection(dataset.teaches, [samples.labels[index] for index in samples.trained])
    store.put(version.file, made)
    with transaction.atomic():
        locks.hold(dataset.team_id)
        if same := dataset.versions.filter(revision=dataset.revision).first():
            return same
        version.number = dataset.versions.count() + 1
        version.save()
        queue.announce(dataset.team_id)
    return version


def cache(version: DatasetVersion) -> Path:
    """Where this machine keeps a version's features. It may be deleted at any time."""
    return Path(settings.CACHE_DIR, "features", str(version.pk))
