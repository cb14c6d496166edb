"""Add samples to a dataset, as a job. It adds all of them or none."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max, QuerySet, Sum
from django.db.models.functions import Length

from webapp.accounts import audit, batches, locks
from webapp.accounts.models import Membership, Team, User
from webapp.assets import quotas, store
from webapp.datasets import curating, sealing
from webapp.datasets.models import Addition, Dataset, DatasetVersion, Sample
from webapp.engine.datasets import bundles, importing, rendering, sealed
from webapp.engine.datasets import sample as engine
from webapp.engine.datasets.sample import DatasetError
from webapp.jobs import queue
from webapp.jobs.claims import Claim, JobFailed, Superseded
from webapp.jobs.models import Queue, State

TASK = "textsift.fill_dataset"
LONGEST_ALPHABET = 500  # characters; a classifier of lone glyphs can learn no more
_AT_ONCE = 200  # samples in one transaction; each holds its picture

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
    if unknown := set(families) - set(rendering.installed_families()):
        raise DatasetError(f"The server has no font of the family “{min(unknown)[:100]}”.")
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

    step = partial(claim.step, resumable=False)
    if not addition.is_complete:
        batches.delete(addition.samples.all(), step)  # those of an earlier attempt
        try:
            is_from_review = addition.way == Addition.Way.REVIEW
            found = reviewed(dataset.team, dataset.kind, tick) if is_from_review else _made(addition, tick)
            _insert(claim, addition, found, lambda: progress)
            _complete(claim, addition)
        except (DatasetError, quotas.OverQuota) as error:
            batches.delete(addition.samples.all(), step)
            store.remove(addition.upload)
            raise JobFailed(f"Nothing was added. {error}") from error
        except Superseded:
            cancelled = addition.samples.filter(addition__job__state=State.CANCELLED)
            batches.delete(cancelled, partial(locks.turn, dataset.team_id))
            raise
    _make_present(claim, addition)
    with claim.last_step():
        pass
    store.remove(addition.upload)


def adopt(claim: Claim, made: Path, name: str, kind: str, author: User) -> DatasetVersion:
    """The team's version with this sealed set's content. If there is none, the job makes a dataset of it."""
    team = claim.job.team
    if same := DatasetVersion.objects.filter(dataset__team=team, sha256=store.checksum(made)).first():
        return same
    batches.delete(Sample.objects.filter(addition__job=claim.job), partial(claim.step, resumable=False))
    with sealed.opened(made) as samples:
        with claim.step(0, resumable=False):
            Addition.objects.filter(job=claim.job).delete()  # that of an earlier attempt
            dataset = Dataset.objects.create(team=team, name=name, kind=kind)
            addition = Addition.objects.create(dataset=dataset, job=claim.job, way=Addition.Way.FONTS)
        _insert(claim, addition, iter(samples), lambda: 0)
    addition.count = batches.update(addition.samples.all(), partial(claim.step, resumable=False), is_present=True)
    with claim.step(resumable=False):
        addition.save(update_fields=["count"])
        curating.changed(dataset)
    dataset.refresh_from_db()
    return sealing.keep(dataset, made, author)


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


def _replaced_by(addition: Addition) -> QuerySet[Sample]:
    others = addition.dataset.samples.exclude(addition=addition)
    return others.filter(is_present=True, digest__in=addition.samples.values("digest"))


def _complete(claim: Claim, addition: Addition) -> None:
    """A sample that is added again takes its old self's place, unless someone relabelled or removed that here.

    Raises OverQuota.
    """
    edited = addition.dataset.samples.exclude(addition=addition).filter(is_edited=True)
    batches.delete(addition.samples.filter(digest__in=edited.values("digest")), partial(claim.step, resumable=False))
    replaced = _replaced_by(addition).aggregate(count=Count("pk"), bytes=Sum(Length("png"), default=0))
    quotas.check(addition.dataset.team, -replaced["bytes"])
    addition.count, addition.is_complete = max(addition.samples.count() - replaced["count"], 0), True
    claim.begin_saving()
    with claim.step():
        addition.save(update_fields=["count", "is_complete"])


def _make_present(claim: Claim, addition: Addition) -> None:
    claim.begin_saving()
    batches.update(addition.samples.filter(is_present=False), claim.step, is_present=True)
    batches.delete(_replaced_by(addition), claim.step)
    with claim.step():
        curating.changed(addition.dataset)
