"""Add samples to a dataset, as a job. It adds all of them or none."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from webapp.accounts import audit
from webapp.accounts.models import Membership, Team, User
from webapp.assets import quotas, store
from webapp.datasets import curating
from webapp.datasets.models import Addition, Dataset, DatasetVersion, Sample
from webapp.engine.samples import bundles, importing, rendering, sealed
from webapp.engine.samples import sample as engine
from webapp.engine.samples.sample import DatasetError
from webapp.jobs import queue
from webapp.jobs.claims import Claim, JobFailed, Superseded
from webapp.jobs.models import Queue, State

TASK = "textsift.fill_dataset"
LONGEST_ALPHABET = 500
_AT_ONCE = 200  # samples

Tick = Callable[[float], None]
Reviewed = Callable[[Team, str, Tick], Iterator[engine.Sample]]  # for a kind of dataset


def from_review(dataset: Dataset, by: Membership) -> Addition:
    return _start(dataset, by, Addition.Way.REVIEW, "reviewed lines", {}, None)


def from_archive(dataset: Dataset, by: Membership, archive: Path, name: str) -> Addition:
    """Takes the file. Raises DatasetError if it is no archive within the limits."""
    with bundles.opened(archive):
        pass
    return _start(dataset, by, Addition.Way.IMPORT, name, {}, archive)


def from_fonts(
    dataset: Dataset, by: Membership, alphabet: str, families: Sequence[str], archive: Path | None
) -> Addition:
    """`archive` holds uploaded fonts. With neither that nor `families`, every installed font is used."""
    alphabet = "".join(dict.fromkeys(filter(str.isprintable, "".join(alphabet.split()))))
    if not 0 < len(alphabet) <= LONGEST_ALPHABET:
        raise DatasetError(f"Give an alphabet of 1 to {LONGEST_ALPHABET} characters.")
    options = {"alphabet": alphabet, "families": list(families), "uploaded": archive is not None}
    return _start(dataset, by, Addition.Way.FONTS, "fonts", options, archive)


def _start(dataset: Dataset, by: Membership, way: str, what: str, options: object, archive: Path | None) -> Addition:
    addition = Addition(dataset=dataset, way=way, options=options)
    quotas.check(by.team, archive.stat().st_size if archive else 1)
    if archive:
        store.put(addition.upload, archive)
    with transaction.atomic():
        addition.job = queue.enqueue(TASK, f"{dataset}: adding {what}", by.team, by.user, queue=Queue.TRAINING)
        addition.save()
        audit.record(by, "added samples to", f"{dataset}, from {what}")
    return addition


def work(claim: Claim, reviewed: Reviewed) -> None:
    addition = Addition.objects.select_related("dataset__team").get(job=claim.job)
    dataset, progress = addition.dataset, 0.0

    def tick(share: float) -> None:
        nonlocal progress
        claim.report("cutting samples", progress := 0.98 * share)

    with claim.step(0, resumable=False):
        addition.samples.all().delete()  # those of an earlier attempt
    try:
        found = (
            reviewed(dataset.team, dataset.kind, tick) if addition.way == Addition.Way.REVIEW else _made(addition, tick)
        )
        _insert(claim, addition, found, lambda: progress)
        with claim.last_step():
            _make_present(addition)
            quotas.check(dataset.team, 0)
    except (DatasetError, quotas.OverQuota) as error:
        with claim.step(0, resumable=False):
            addition.samples.all().delete()
        store.remove(addition.upload)
        raise JobFailed(f"Nothing was added. {error}") from error
    except Superseded:
        addition.samples.filter(addition__job__state=State.CANCELLED).delete()
        raise
    store.remove(addition.upload)


def adopt(claim: Claim, made: Path, name: str, kind: str, author: User) -> DatasetVersion:
    """The team's version with this sealed set's content. If there is none, the job makes a dataset of it."""
    team = claim.job.team
    if same := DatasetVersion.objects.filter(dataset__team=team, sha256=store.checksum(made)).first():
        return same
    with sealed.opened(made) as samples:
        with claim.step(0, resumable=False):
            Addition.objects.filter(job=claim.job).delete()  # that of an earlier attempt
            dataset = Dataset.objects.create(team=team, name=name, kind=kind)
            addition = Addition.objects.create(dataset=dataset, job=claim.job, way=Addition.Way.FONTS)
        _insert(claim, addition, iter(samples), lambda: 0)
    with claim.step(0, resumable=False):
        _make_present(addition)
    dataset.refresh_from_db()
    return curating.keep(dataset, made, author)


def _insert(claim: Claim, addition: Addition, samples: Iterator[engine.Sample], progress: Callable[[], float]) -> None:
    rows = _rows(addition, samples)
    while batch := list(islice(rows, _AT_ONCE)):
        with claim.step(progress(), resumable=False):
            Sample.objects.bulk_create(batch)


def _made(addition: Addition, tick: Tick) -> Iterator[engine.Sample]:
    kind, options = addition.dataset.kind, addition.options
    if (addition.way == Addition.Way.IMPORT or options["uploaded"]) and not store.exists(addition.upload):
        raise DatasetError("The upload was not kept. Send it again.")
    if addition.way == Addition.Way.IMPORT:
        with store.on_disk(addition.upload) as archive, bundles.opened(archive) as bundle:
            yield from importing.samples(bundle, kind, tick)
        return
    installed = rendering.installed_families()
    chosen = options["families"] or ([] if options["uploaded"] else installed)
    fonts = [path for family in chosen for path in installed.get(family, ())]
    with tempfile.TemporaryDirectory(dir=settings.INCOMING_DIR) as folder:
        if options["uploaded"]:
            with store.on_disk(addition.upload) as archive, bundles.opened(archive) as bundle:
                for number, name in enumerate(bundle.names):
                    fonts.append(Path(folder, f"{number}{PurePosixPath(name).suffix[:6]}"))
                    fonts[-1].write_bytes(bundle.read(name))
                    rendering.check_font(fonts[-1], name)
        yield from rendering.samples(fonts, options["alphabet"], kind, tick)


def _rows(addition: Addition, samples: Iterator[engine.Sample]) -> Iterator[Sample]:
    first, seen = (addition.dataset.samples.aggregate(last=Max("serial"))["last"] or 0) + 1, set()
    for serial, sample in enumerate(samples, first):
        digest = hashlib.sha256(repr((sample.source, sample.corners)).encode() + sample.png).hexdigest()[:32]
        if (digest, sample.label) not in seen:
            seen.add((digest, sample.label))
            yield Sample(
                dataset_id=addition.dataset_id, addition=addition, serial=serial, digest=digest, **vars(sample)
            )


def _make_present(addition: Addition) -> None:
    """A sample that is added again takes its old self's place, unless someone relabelled or removed that here."""
    curating.changed(addition.dataset)
    new, old = addition.samples.all(), addition.dataset.samples.exclude(addition=addition)
    new.filter(digest__in=old.filter(is_edited=True).values("digest")).delete()
    replaced, _ = old.filter(is_present=True, digest__in=new.values("digest")).delete()
    addition.count = max(new.update(is_present=True) - replaced, 0)
    addition.save(update_fields=["count"])
