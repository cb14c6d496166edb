"""Everything that a person does to lines. Each action adds revisions, and can be undone.

An action is one transaction, unless it checks a page of very many lines or undoes that.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID, uuid4

import numpy as np

from webapp.accounts import audit, batches, locks
from webapp.accounts.models import Membership
from webapp.assets.models import Asset
from webapp.engine.geometry import quads
from webapp.engine.results import Line, Polygon
from webapp.review import conflicts, entries
from webapp.review.changes import LONGEST_TEXT, Change, Seen
from webapp.review.models import CONFIRMED, SHOWN, Check, Entry, Outcome, Overwrite, Revision, State

_VERBS = {"accept": "accepted", "reject": "rejected", "correct": "corrected", None: "edited"}
_DRAWN_SECONDS = 2.0  # that a box drawn on a video lasts at first; about a short subtitle
_TOGETHER_SECONDS = 0.25  # lines that start this close are merged in reading order, and others in order of time


class Refused(Exception):
    """The message gives the cause, in a sentence for the user."""


class Gone(Refused):
    def __init__(self, ids: Sequence[UUID]) -> None:
        super().__init__("That line is gone. Its file was deleted, or read again.")
        self.ids = ids


class Repeated(Exception):
    """The action has been carried out before."""


class Conflict(Exception):
    """These lines have changed since the person saw them. Nothing was saved."""

    def __init__(self, changed: Sequence[Entry]) -> None:
        super().__init__("The line has changed since you saw it.")
        self.changed = changed


@dataclass
class Action:
    """`id` comes from the client, so that it can undo the action, or send it again when no answer came."""

    by: Membership
    id: UUID = field(default_factory=uuid4)
    touched: list[Entry] = field(default_factory=list)
    _histories: dict[UUID, list[Revision]] = field(default_factory=lambda: defaultdict(list))
    _steps: list[Revision] = field(default_factory=list)  # these two wait for the end of the transaction
    _overwrites: list[Overwrite] = field(default_factory=list)

    def earlier_result(self) -> list[Entry]:
        keys = Revision.objects.filter(team=self.by.team, action=self.id).values("key")
        return list(Entry.objects.filter(id__in=keys).select_related("asset"))

    def revise(self, changes: Sequence[Change]) -> None:
        with self._saving(_VERBS[changes[0].verdict]):
            for entry, change in zip(self._held(changes), changes, strict=True):
                self._write(entry, _VERBS[change.verdict], **_checked(entry, change))

    def draw(self, asset: Asset, page: int, polygon: Polygon, time: float, reading: Line | None) -> None:
        """What the models read there waits for a verdict like any other line."""
        entry = Entry(team=asset.team, asset=asset, page=page, polygon=polygon, state=State.PENDING)
        if asset.is_video:
            end = min(time + _DRAWN_SECONDS, max(asset.duration or np.inf, time + 0.04))
            entry.start, entry.end, entry.role = time, round(end, 3), "caption"
        if reading:
            entry.text, entry.confidence, entry.verifier_score = (
                reading.text,
                reading.confidence,
                reading.verifier_score,
            )
        with self._saving("drew"):
            entry.position = entries.position_among(asset.entries.filter(page=page, state__in=SHOWN), entry)
            self._write(entry, "drew")

    def split(self, seen: Seen, time: float) -> None:
        with self._saving("split"):
            (entry,) = self._held([seen])
            if not entry.start < time < entry.end:
                raise Refused("A line can be split only at a time when it shows, after its first frame.")
            second = Entry(team=entry.team, asset=entry.asset, **entry.wording())
            self._write(entry, "split", end=time)
            self._write(second, "split", start=time, reader=None)  # the models are judged once, on the first half

    def merge(self, seen: Sequence[Seen]) -> None:
        """Lines that follow one another become one longer showing; lines side by side become one longer line."""
        with self._saving("merged"):
            first, other = _in_reading_order(*self._held(seen))
            if (first.asset_id, first.page) != (other.asset_id, other.page) or not (first.is_shown and other.is_shown):
                raise Refused("Only lines of one page or video, neither of them rejected, can be merged.")
            corners = np.array([first.polygon, other.polygon])
            polygon = (
                first.polygon if first.path else quads.to_polygon(quads.enclose(corners, quads.axes(corners[0])[0]))
            )
            text = first.text if first.text == other.text else f"{first.text} {other.text}".strip()[:LONGEST_TEXT]
            state = first.state if text == first.text else State.PENDING
            times = {"start": min(first.start, other.start), "end": max(first.end, other.end)}
            self._write(first, "merged", text=text, polygon=polygon, state=state, **times)
            self._write(other, "merged", state=State.REMOVED)

    def undo(self, action: UUID) -> None:
        """Each line that the action touched goes back to what it was, unless someone has changed it since."""
        steps = Revision.objects.filter(team=self.by.team, action=action)
        marks = Check.objects.filter(asset__team=self.by.team, action=action)
        if not (steps.exists() or marks.exists()):
            raise Refused("There is nothing to undo.")
        if len(steps) > batches.SIZE:  # so that a conflict is found before anything is saved
            self._undoable(list(steps))
        for batch, _ in batches.of(list(steps)):
            with self._saving("undid a change to", in_parts=True):
                for entry, step in self._undoable(batch):
                    before = [each for each in self._histories[step.key] if each.number < step.number]
                    fields = before[-1].wording() if before else {"state": State.REMOVED}
                    self._write(entry, "undid", **{**fields, "position": entry.position})
                for mark in marks:
                    self._unmark(mark.asset, mark.page)
                Overwrite.objects.filter(replacement__in=batch).delete()

    def _undoable(self, steps: Sequence[Revision]) -> list[tuple[Entry, Revision]]:
        """Without those that this action has undone already, when it was sent before."""
        pairs = zip(self._held([Seen(id=step.key) for step in steps]), steps, strict=True)
        left = [(entry, step) for entry, step in pairs if all(e.action != self.id for e in self._histories[step.key])]
        if changed := [entry for entry, step in left if _has_moved_on(entry, step)]:
            raise Conflict(changed)
        return left

    def check(self, asset: Asset, page: int, seen: Sequence[Seen]) -> None:
        """Accept what is left on a page, and mark it as complete. `seen` are the lines that were on screen."""
        accepts = {each.id: Change(id=each.id, revision=each.revision, verdict="accept") for each in seen}
        pending = asset.entries.filter(page=page, state=State.PENDING).values_list("id", flat=True)

        def unjudged() -> list[Change]:
            if not accepts.keys() >= set(ids := list(pending.all())):
                raise Refused("The page has a line that you have not seen. Look again.")
            return [accepts[each] for each in ids]

        self._held(list(accepts.values()))
        for batch, is_last in batches.of(unjudged()):
            with self._saving("accepted", in_parts=True):
                for entry, change in zip(self._held(batch), batch, strict=True):
                    self._write(entry, "accepted", **_checked(entry, change))
                if is_last and not unjudged():
                    self._mark(asset, page)

    def _mark(self, asset: Asset, page: int) -> None:
        if Check.objects.get_or_create(asset=asset, page=page, defaults={"author": self.by.user, "action": self.id})[1]:
            audit.record(self.by, "marked as completely checked", _page_name(asset, page))
            entries.summarise(asset)

    def uncheck(self, asset: Asset, page: int) -> None:
        with locks.turn(self.by.team_id):
            self._unmark(asset, page)

    def _unmark(self, asset: Asset, page: int) -> None:
        if asset.checks.filter(page=page).delete()[0]:
            audit.record(self.by, "took the check mark from", _page_name(asset, page))
            entries.summarise(asset)

    @contextmanager
    def _saving(self, verb: str, *, in_parts: bool = False) -> Iterator[None]:
        """Raises Repeated, unless the action is saved `in_parts`. Those pass over what has been done."""
        with locks.turn(self.by.team_id):
            if not in_parts and Revision.objects.filter(team=self.by.team, action=self.id).exists():
                raise Repeated
            first = len(self.touched)
            yield
            Revision.objects.bulk_create(self._steps)
            Overwrite.objects.bulk_create(self._overwrites)
            self._steps, self._overwrites = [], []
            if written := self.touched[first:]:
                self._sum_up(written, verb)

    def _sum_up(self, written: Sequence[Entry], verb: str) -> None:
        assets = {entry.asset_id: entry.asset for entry in written}
        for asset, page in {(entry.asset, entry.page) for entry in written if entry.state == State.PENDING}:
            self._unmark(asset, page)  # it has a line without a verdict again
        entries.summarise(*assets.values())
        asset = written[0].asset
        if len(written) == 1:
            audit.record_line(self.by, verb, written[0].text, asset.pk, asset.name)
        else:
            where = asset.name if len(assets) == 1 else f"{len(assets)} files"
            audit.record(self.by, verb, f"{len(written)} lines in {where}")

    def _held(self, seen: Sequence[Seen]) -> list[Entry]:
        ids = [each.id for each in seen]
        if len(set(ids)) < len(ids):
            raise Refused("The request names a line twice.")
        # The team is not named in the query, or SQLite might walk all of its lines.
        rows = Entry.objects.select_related("asset").in_bulk(ids, field_name="id").items()
        found = {key: entry for key, entry in rows if entry.team_id == self.by.team_id}
        if gone := [each for each in ids if each not in found]:
            raise Gone(gone)
        self._histories.clear()
        for first in range(0, len(ids), batches.SIZE):
            for step in Revision.objects.filter(key__in=ids[first : first + batches.SIZE]):
                self._histories[step.key].append(step)
        if changed := [
            found[each.id] for each in seen if conflicts.clashes(each, found[each.id], self._histories[each.id])
        ]:
            raise Conflict(changed)
        return [found[each] for each in ids]

    def _write(self, entry: Entry, verb: str, **fields: object) -> None:
        history, before = self._histories[entry.id], dict(vars(entry))

        def add_step(**about: object) -> Revision:
            place = {"team_id": entry.team_id, "asset_id": entry.asset_id, "key": entry.id, "number": entry.revision}
            self._steps.append(step := Revision(**place, **about, **entry.wording()))
            history.append(step)
            return step

        if entry.pk and not (history and history[-1].number == entry.revision):
            add_step(verb="read")
        for name, value in {"is_owned": True, **fields}.items():
            setattr(entry, name, value)
        machine = next((step for step in reversed(history) if step.action is None), None)
        if entry.state in CONFIRMED and machine:
            entry.state = State.ACCEPTED if entry.text == machine.text else State.CORRECTED
        entry.outcome, entry.revision = _outcome(entry, machine), entry.revision + 1
        lost = [] if verb == "merged" else conflicts.overwritten(entry, history)
        step = add_step(verb=verb, action=self.id, author=self.by.user)
        self._overwrites += [
            Overwrite(user_id=each.author_id, team_id=entry.team_id, replaced=each, replacement=step)
            for each in lost
            if each.author_id and each.author_id != self.by.user_id
        ]
        # Writing only what changed spares the search index.
        changed = [name for name, value in vars(entries.prepared(entry)).items() if value != before[name]]
        entry.save(update_fields=changed if entry.pk else None)
        self.touched.append(entry)


def _in_reading_order(one: Entry, other: Entry) -> list[Entry]:
    """By time, unless they start together. Then the higher row goes first, and within a row the left line."""
    corners = np.array([one.polygon, other.polygon])
    along, down = (corners[1].mean(axis=0) - corners[0].mean(axis=0)) @ quads.axes(corners[0]).T
    is_one_row = abs(down) < quads.height(corners[0]) / 2
    lead = other.start - one.start
    if abs(lead) <= _TOGETHER_SECONDS:
        lead = along if is_one_row else down
    return [one, other] if lead >= 0 else [other, one]


def _checked(entry: Entry, change: Change) -> dict[str, object]:
    """The fields that a change sets. Raises Refused."""
    fields = change.fields
    if not entry.asset.is_video and fields.keys() & {"role", "start", "end"}:
        raise Refused("Only a line in a video has a role and times.")
    if entry.asset.is_video and (entry.start if change.start is None else change.start) >= (
        entry.end if change.end is None else change.end
    ):
        raise Refused("A line must end after it starts.")
    if (change.verdict == "correct") != ("text" in fields) and fields.get("text") != entry.text:
        raise Refused("A correction, and no other verdict, needs the new text.")
    if change.verdict in ("accept", "correct") and not fields.get("text", entry.text):
        raise Refused("The line has no text. Type it, or reject the line.")
    states = {"accept": State.ACCEPTED, "correct": State.CORRECTED, "reject": State.REJECTED, None: entry.state}
    return {**fields, "state": states[change.verdict]}


def _outcome(entry: Entry, machine: Revision | None) -> str:
    was_found = machine is not None and machine.state == State.PENDING
    if entry.state == State.REJECTED:
        return Outcome.REJECTED if was_found else ""
    if entry.state not in CONFIRMED or (machine is None and entry.line_id):
        return ""
    if not was_found:
        return Outcome.ADDED
    return Outcome.AGREED if entry.state == State.ACCEPTED else Outcome.CORRECTED


def _has_moved_on(entry: Entry, step: Revision) -> bool:
    """Later actions that were themselves undone do not count."""
    return {**entry.wording(), "position": 0} != {**step.wording(), "position": 0}


def _page_name(asset: Asset, page: int) -> str:
    return f"page {page} of {asset.name}" if asset.paged else asset.name
