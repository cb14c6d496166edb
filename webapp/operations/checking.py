"""Compare rows, files and checksums. It changes nothing, and may run while the server does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from django.db import connection
from django.db.models import Count, Exists, F, OuterRef, Q

from webapp.assets import store
from webapp.assets.models import Asset
from webapp.detections.models import Run
from webapp.jobs.models import State
from webapp.operations import inventory
from webapp.operations.upgrading import MARKS
from webapp.review.models import SHOWN, Entry, Revision, Summary


@dataclass
class Report:
    """`strays` are files that no row names. They waste room, and do no other harm."""

    files: int = 0
    faults: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)


def check(*, checksums: bool, tick: Callable[[], None] = lambda: None) -> Report:
    listed = {name for name in store.listing() if not name.startswith(f"{MARKS}/")}
    report, suspects = Report(faults=list(_row_faults())), set()
    for file in inventory.named():
        report.files += file.is_needed
        listed.discard(file.name)
        if _fault(file, checksums):
            suspects.add(file.name)
        tick()
    for file in inventory.named() if suspects or listed else ():  # a file may have come or gone with its row meanwhile
        listed.discard(file.name)
        if file.name in suspects and (fault := _fault(file, checksums)):
            report.faults.append(f"{file.name}, of “{file.owner}”, {fault}.")
    report.strays = sorted(filter(store.exists, listed))
    return report


def _fault(file: inventory.Named, checksums: bool) -> str:
    try:
        if (size := store.size(file.name)) is None:
            return "is missing" if file.is_needed else ""
        if size == 0 or file.size not in (0, size):
            return f"has the wrong size: {size:,} bytes"
        if checksums and file.sha256 and store.checksum(store.file(file.name)) != file.sha256:
            return "has the wrong checksum"
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    return ""


def _row_faults() -> Iterator[str]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            yield from (
                f"The database is damaged: {row[0]}"
                for row in cursor.execute("PRAGMA quick_check").fetchall()
                if row != ("ok",)
            )
            for table, _, other, _ in cursor.execute("PRAGMA foreign_key_check").fetchall():
                yield f"A row of {table} names one of {other} that is gone."
    runs, same = Run.objects.filter(asset=OuterRef("pk")), Revision.objects.filter(key=OuterRef("key"))
    verdicts = Revision.objects.filter(is_owned=True).exclude(Exists(same.filter(number__gt=OuterRef("number"))))
    kept = Entry.objects.filter(id=OuterRef("key"), text=OuterRef("text"), state=OuterRef("state"))
    counted = Summary.objects.annotate(lines=Count("asset__entries", filter=Q(asset__entries__state__in=SHOWN)))
    suspects = {
        "has no run": Asset.objects.exclude(Exists(runs)),
        "was read, but has no current run": Asset.objects.filter(Exists(runs.filter(job__state=State.DONE))).exclude(
            Exists(runs.filter(is_current=True))
        ),
        "has a line that differs from its last review": Asset.objects.filter(
            pk__in=verdicts.exclude(Exists(kept)).values("asset")
        ),
        "has a wrong count of lines": Asset.objects.filter(pk__in=counted.exclude(lines=F("shown")).values("asset")),
    }
    for fault, assets in suspects.items():
        yield from (f"The asset {asset.pk}, “{asset.name}”, {fault}." for asset in assets)
