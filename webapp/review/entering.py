"""Make a run's lines an asset's entries. What a person has had a say in stays, and the rest is the run's.

The changes are worked out with no lock held, and saved in batches. So people can go on reviewing meanwhile.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from webapp.accounts import batches
from webapp.detections import persistence
from webapp.detections.models import Line, Page, Run
from webapp.engine import results
from webapp.engine.geometry.matching import LineIndex
from webapp.engine.video import splicing
from webapp.jobs.claims import Claim
from webapp.review import entries
from webapp.review.entries import place
from webapp.review.models import Entry, Revision, State


@dataclass(frozen=True)
class _Swap:
    """One entry gives way to another. Either may be missing. It is void if a person changes `old` first."""

    old: Entry | None
    new: Entry | None


def enter(claim: Claim, run: Run) -> None:
    for page in run.pages.filter(stage=Page.Stage.SAVED):
        enter_page(page, claim.step)


def enter_page(page: Page, step: batches.Step) -> None:
    """Doing it again changes nothing."""
    asset, mark = page.run.asset, partial(Page.objects.filter(pk=page.pk).update, stage=Page.Stage.ENTERED)
    reviews = asset.revisions.filter(page=page.number)
    # A review that comes during the first pass may be of an old line, and so need a second. Any later one is of a new.
    for is_final in (False, True):
        count = reviews.count()
        for batch, is_last in batches.of([] if page.error else _plan(page)):
            with step():
                _save(batch)
                entries.summarise(asset)
                if is_last and (is_final or reviews.count() == count):
                    mark()
                    return


def _save(swaps: Sequence[_Swap]) -> None:
    olds = Entry.objects.filter(pk__in=[swap.old.pk for swap in swaps if swap.old])
    revisions = dict(olds.values_list("pk", "revision"))
    valid = [swap for swap in swaps if swap.old is None or revisions.get(swap.old.pk) == swap.old.revision]
    Entry.objects.filter(pk__in=[swap.old.pk for swap in valid if swap.old]).delete()
    Entry.objects.bulk_create(swap.new for swap in valid if swap.new)


def _plan(page: Page) -> list[_Swap]:
    run, asset = page.run, page.run.asset
    histories = defaultdict[UUID, list[Revision]](list)
    for revision in asset.revisions.filter(page=page.number):
        histories[revision.key].append(revision)
    held = list(asset.entries.filter(page=page.number))  # after the revisions, so that none of those is newer
    owned, earlier = ([entry for entry in held if entry.is_owned == is_owned] for is_owned in (True, False))
    lasts = (histories[key][-1] for key in histories.keys() - {entry.id for entry in held})
    owned += [_entry_of(step) for step in lasts if step.is_owned]  # should an entry have been lost
    rows = page.lines.defer("characters")
    found = {
        row: persistence.as_result(row, with_characters=False)
        for row in rows
        if not row.rejected or asset.is_video or row.position < entries.NEAR_MISSES
    }
    kept: dict[Entry, results.Line] = {}
    if run.selection.is_partial:
        kept, found = _spliced(run, owned, earlier, found)
        earlier = [entry for entry in earlier if entry not in kept]

    claims = _Claims(owned, histories, [line for entry, line in kept.items() if entry.is_shown])
    swaps = list(_replacements(page, found, earlier, claims, histories))
    swaps += [_Swap(entry, _like(entry, line)) for entry, line in kept.items() if line != place(entry)]
    movable = [entry for entry in owned if not (run.selection.is_partial and entry.pk)]
    swaps += _placed_in_order(movable, found, [swap.new for swap in swaps if swap.new and swap.new.is_shown])
    # If a later job takes over half-way, each moment of a video has its old lines or its new ones.
    needed = (swap for swap in swaps if not (swap.old and swap.new and swap.old.wording() == swap.new.wording()))
    return sorted(needed, key=lambda swap: swap.new.start if swap.new else swap.old.end if swap.old else 0)


def _spliced(
    run: Run, owned: Sequence[Entry], earlier: Sequence[Entry], found: dict[Line, results.Line]
) -> tuple[dict[Entry, results.Line], dict[Line, results.Line]]:
    """The unreviewed entries that stay around a part of a video, and the run's lines as they fit between those."""
    selection, size = run.selection, run.asset.frame_size
    shown, rows = [entry for entry in (*earlier, *owned) if entry.is_shown], [row for row in found if not row.rejected]
    fixed = {index for index, entry in enumerate(shown) if entry.is_owned}
    result = splicing.splice([place(entry) for entry in shown], [found[row] for row in rows], selection, size, fixed)
    misses = {entry: place(entry) for entry in earlier if not entry.is_shown}
    kept = {entry: line for entry, line in misses.items() if not splicing.lies_in(line, selection, size)}
    kept |= {shown[index]: line for index, line in result.kept.items()}
    rejected = {row: line for row, line in found.items() if row.rejected}
    return kept, {rows[index]: line for index, line in result.added.items()} | rejected


class _Claims:
    """The places where the run may add nothing."""

    def __init__(
        self, owned: Sequence[Entry], histories: dict[UUID, list[Revision]], kept: Sequence[results.Line]
    ) -> None:
        """A person's line holds the place where they put it, and the place where the machine had it."""
        held, loose = list(kept), set[int]()
        for entry in owned:
            machine = next((step for step in reversed(histories[entry.id]) if step.action is None), None)
            if entry.is_shown:
                if machine is None or machine.polygon != entry.polygon:
                    loose.add(len(held))
                held.append(place(entry))
            if machine and (entry.is_shown or machine.state != State.MISSED):  # a near miss may lie over anything
                held.append(place(machine))
        self.taken = LineIndex(held, loose)
        self.dismissed = LineIndex([place(entry) for entry in owned if not entry.is_shown])


def _replacements(
    page: Page,
    found: dict[Line, results.Line],
    earlier: Sequence[Entry],
    claims: _Claims,
    histories: dict[UUID, list[Revision]],
) -> Iterator[_Swap]:
    """An unreviewed line keeps its id, for whoever has it on screen, and its revision if it reads the same."""
    asset, places, unmatched = page.run.asset, LineIndex([place(entry) for entry in earlier]), dict(enumerate(earlier))
    for row, whole in found.items():
        if row.rejected and claims.dismissed.twin(whole) is not None:
            continue
        twin = places.twin(whole)
        was_listed = twin is not None and earlier[twin].is_shown
        for at, part in enumerate(claims.taken.remainder(whole, was_listed=was_listed)):
            new = Entry(team_id=asset.team_id, asset=asset, page=page.number, position=row.position + at / 100)
            new.state, new.line, new.reader_id = (
                State.MISSED if row.rejected else State.PENDING,
                row,
                page.run.reader_id,
            )
            index = twin if part is whole else places.twin(part)
            if old := None if index is None else unmatched.pop(index, None):
                is_same = (old.text, old.state, old.role) == (part.text, new.state, part.role)
                new.id, new.revision = old.id, old.revision + int(not is_same or old.id in histories)
            yield _Swap(old, _filled(new, part))
    yield from (_Swap(old, None) for old in unmatched.values())


def _placed_in_order(owned: Sequence[Entry], found: dict[Line, results.Line], shown: Sequence[Entry]) -> list[_Swap]:
    """A person's lines, each at the place in the reading order of the run's line that it stands for."""
    rows = [row for row in found if not row.rejected] if owned else []
    places, swaps = LineIndex([found[row] for row in rows]), []
    for entry in owned:
        positions = [rows[index].position for index, _ in places.meeting(place(entry))]
        moved = _copy(entry)
        moved.position = min(positions) - 0.005 if positions else entries.position_among(shown, entry)
        swaps.append(_Swap(entry if entry.pk else None, entries.prepared(moved)))
    return swaps


def _entry_of(step: Revision) -> Entry:
    return Entry(id=step.key, team_id=step.team_id, asset_id=step.asset_id, revision=step.number, **step.wording())


def _copy(entry: Entry) -> Entry:
    return Entry(
        id=entry.id, team_id=entry.team_id, asset_id=entry.asset_id, revision=entry.revision, **entry.wording()
    )


def _like(entry: Entry, line: results.Line) -> Entry:
    changed = _filled(_copy(entry), line)
    changed.revision += 1
    return changed


def _filled(entry: Entry, line: results.Line) -> Entry:
    for name in persistence.SHARED:
        setattr(entry, name, getattr(line, name))
    entry.path = list(line.path)
    return entries.prepared(entry)
