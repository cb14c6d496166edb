"""Make an asset's entries from a run and the revisions. What a person has had a say in stays; the rest is the run's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Count, Max, Min, Q, QuerySet

from webapp.assets.models import Asset
from webapp.detections import stored
from webapp.detections.models import Page, Run
from webapp.engine import folding, results
from webapp.engine.matching import Places
from webapp.jobs import queue
from webapp.review.models import SHOWN, Entry, Revision, State, Summary, Wording

NEAR_MISSES = 20  # for each page of a picture: the rejected candidates that the verifier scored best
ORDER = ("page", "start", "position", "serial")
_BOXES_ON_A_CARD, _LINES_ON_A_CARD = 150, 12


def page_was_read(run: Run, number: int) -> None:
    """An asset's first reading shows page by page. A later one takes over only when it is done."""
    if not run.asset.runs.filter(is_current=True).exists():
        rebuild(run, run.pages.filter(number=number))


def run_is_done(run: Run) -> None:
    if run.asset.is_video or run.asset.runs.count() > 1:
        rebuild(run, run.pages.all())


@transaction.atomic
def rebuild(run: Run, pages: Iterable[Page]) -> None:
    for page in pages:
        if not page.error:
            held = run.asset.entries.filter(page=page.number)
            made = _entries(run, page, list(held))
            held.delete()
            Entry.objects.bulk_create(map(prepared, made))
    summarise(run.asset)


def _entries(run: Run, page: Page, before: Sequence[Entry]) -> list[Entry]:
    asset, histories = run.asset, defaultdict[UUID, list[Revision]](list)
    for revision in asset.revisions.filter(page=page.number):
        histories[revision.key].append(revision)
    recorded = [
        Entry(id=key, team_id=asset.team_id, asset=asset, revision=history[-1].number, **history[-1].wording())
        for key, history in histories.items()
    ]
    owned = [entry for entry in recorded if entry.is_owned]
    # An unreviewed line keeps its id too, for whoever has it on screen.
    earlier = list({entry.id: entry for entry in (*recorded, *before) if not entry.is_owned}.values())
    earlier_places, taken = Places([place(entry) for entry in earlier]), set[int]()
    claimed = Places([claim for entry in owned for claim in _claims(histories[entry.id])])
    dismissed = Places([place(entry) for entry in owned if not entry.is_shown])

    rows = [row for row in page.lines.all() if not row.rejected or asset.is_video or row.position < NEAR_MISSES]
    found = [stored.as_result(row) for row in rows]
    made = []
    for row, whole in zip(rows, found, strict=True):
        if row.rejected and dismissed.twin(whole) is not None:
            continue
        for at, part in enumerate(claimed.remainder(whole)):
            entry = Entry(team_id=asset.team_id, asset=asset, page=page.number, position=row.position + at / 100)
            entry.state, entry.line, entry.reader_id = (
                State.MISSED if row.rejected else State.PENDING,
                row,
                run.reader_id,
            )
            for name in stored.SHARED:
                setattr(entry, name, getattr(part, name))
            entry.path = list(part.path)
            if (index := earlier_places.twin(part)) is not None and index not in taken:
                taken.add(index)
                twin = earlier[index]
                entry.id, entry.revision = twin.id, twin.revision + (twin.line_id != row.pk)
            made.append(entry)

    places, shown = Places(found), [entry for entry in made if entry.is_shown]
    for entry in owned:
        positions = [rows[index].position for index, _ in places.meeting(place(entry)) if not rows[index].rejected]
        entry.position = min(positions) - 0.005 if positions else position_among(shown, entry)
    return owned + made


def _claims(history: Sequence[Revision]) -> Iterator[results.Line]:
    """A line holds the place where a person put it, and the place where the machine had it."""
    last, machine = history[-1], next((step for step in reversed(history) if step.action is None), None)
    if last.is_shown:
        yield place(last)
    if machine and (last.is_shown or machine.state != State.MISSED):  # a near miss's box may lie over anything
        yield place(machine)


def place(wording: Wording) -> results.Line:
    line = results.Line(wording.polygon, wording.verifier_score, wording.text, wording.confidence)
    return replace(line, start=wording.start, end=wording.end, role=wording.role, path=tuple(wording.path))


def position_among(others: Iterable[Entry], entry: Entry) -> float:
    """Just after the nearest line that is above it, or level with it and to its left."""
    (left, top), (_, bottom) = entry.polygon[0], entry.polygon[3]

    def precedes(other: Entry) -> bool:
        middle = (other.polygon[0][1] + other.polygon[3][1]) / 2
        return bool(middle < top or (middle < bottom and other.polygon[0][0] < left))

    def distance(other: Entry) -> float:
        (x, y), right = other.polygon[0], other.polygon[1][0]
        return float(abs(entry.start - other.start) * 1e4 + 4 * abs(top - y) + max(x - left, left - right, 0))

    nearest = min(filter(precedes, others), key=distance, default=None)
    return nearest.position + 0.5 if nearest else -1.0


def prepared(entry: Entry) -> Entry:
    """With the fields that follow from the others."""
    confidence = entry.confidence or 0
    entry.rank = -confidence - entry.verifier_score if entry.state == State.MISSED else confidence
    is_findable = entry.is_shown and entry.text
    entry.plain, entry.folded = (
        f" {form(entry.text)} " if is_findable else "" for form in (folding.plain, folding.folded)
    )
    return entry


def in_order(asset: Asset) -> QuerySet[Entry]:
    return asset.entries.order_by(*ORDER)


def text_of(asset: Asset) -> QuerySet[Entry]:
    """The lines that the API and exports give."""
    return in_order(asset).filter(state__in=SHOWN).exclude(text="")


def summarise(asset: Asset) -> None:
    """Call it after any change to an asset's entries."""
    counts = asset.entries.aggregate(
        shown=Count("pk", filter=Q(state__in=SHOWN)),
        pending=Count("pk", filter=Q(state=State.PENDING)),
        first_serial=Min("pk"),
        last_serial=Max("pk"),
    )
    first = Page.objects.filter(run__asset=asset, error="").order_by("number").first()
    opening = in_order(asset).filter(state__in=SHOWN, page=first.number if first else 1)
    lines = list(opening.values_list("text", "polygon")[: _LINES_ON_A_CARD if asset.is_video else _BOXES_ON_A_CARD])
    card = {
        "size": f"{first.width} {first.height}" if first else "",
        "excerpt": " ".join(text for text, _ in lines[:_LINES_ON_A_CARD])[:300],
        "boxes": "".join("M" + " ".join(f"{x:.0f},{y:.0f}" for x, y in polygon) + "Z" for _, polygon in lines),
    }
    fields = {"team_id": asset.team_id, "added_at": asset.created_at, "version": uuid4(), "card": card, **counts}
    Summary.objects.update_or_create(asset=asset, defaults=fields)
    queue.announce(asset.team_id)
