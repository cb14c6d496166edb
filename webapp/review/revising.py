"""Everything that a person does to lines. Each action is one transaction, adds revisions, and can be undone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID, uuid4

import numpy as np
from django.db import transaction

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership
from webapp.assets.models import Asset
from webapp.engine import geometry, lines
from webapp.engine.results import Line, Polygon
from webapp.review import entries
from webapp.review.changes import LONGEST_TEXT, Change, Seen
from webapp.review.models import SHOWN, Check, Entry, Outcome, Revision, State

_VERBS = {"accept": "accepted", "reject": "rejected", "correct": "corrected", None: "edited"}
_SETTABLE = ("text", "role", "polygon", "start", "end")
_DRAWN_SECONDS = 2.0


class Refused(Exception):
    """The message gives the cause, in a sentence for the user."""


class Gone(Refused):
    def __init__(self) -> None:
        super().__init__("That line is gone. Its file was deleted, or read again.")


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

    def earlier_result(self) -> list[Entry]:
        keys = Revision.objects.filter(team=self.by.team, action=self.id).values("key")
        return list(Entry.objects.filter(id__in=keys))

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
            first, other = sorted(self._held(seen), key=lambda entry: (entry.start, entry.polygon[0][0]))
            if (first.asset_id, first.page) != (other.asset_id, other.page) or not (first.is_shown and other.is_shown):
                raise Refused("Only lines of one page or video, neither of them rejected, can be merged.")
            corners = np.array([first.polygon, other.polygon])
            polygon = (
                first.polygon
                if first.path
                else lines.to_polygon(geometry.enclose(corners, geometry.axes(corners[0])[0]))
            )
            text = first.text if first.text == other.text else f"{first.text} {other.text}".strip()[:LONGEST_TEXT]
            state = first.state if text == first.text else State.PENDING
            self._write(first, "merged", text=text, polygon=polygon, end=max(first.end, other.end), state=state)
            self._write(other, "merged", state=State.REMOVED)

    def undo(self, action: UUID) -> None:
        """Each line that the action touched goes back to what it was, unless someone has changed it since."""
        with self._saving("undid a change to"):
            steps = list(Revision.objects.filter(team=self.by.team, action=action))
            if not steps:
                raise Refused("There is nothing to undo.")
            held = self._held([Seen(id=step.key) for step in steps])
            if changed := [entry for entry, step in zip(held, steps, strict=True) if _has_moved_on(entry, step)]:
                raise Conflict(changed)
            for entry, step in zip(held, steps, strict=True):
                before = Revision.objects.filter(key=step.key, number__lt=step.number).last()
                fields = before.wording() if before else {"state": State.REMOVED}
                self._write(entry, "undid", **{**fields, "position": entry.position})

    def check(self, asset: Asset, page: int, seen: Sequence[Seen]) -> None:
        """Accept what is left on a page, and mark it as complete. `seen` are the lines that were on screen."""
        with self._saving("accepted"):
            known = {entry.id for entry in self._held(seen)}
            pending = list(asset.entries.filter(page=page, state=State.PENDING))
            if any(entry.id not in known for entry in pending):
                raise Refused("The page has a line that you have not seen. Look again.")
            for entry in pending:
                self._write(entry, "accepted", **_checked(entry, Change(id=entry.id, verdict="accept")))
            Check.objects.get_or_create(asset=asset, page=page, defaults={"author": self.by.user})
            audit.record(self.by, "marked as completely checked", _page_name(asset, page))
            entries.summarise(asset)

    def uncheck(self, asset: Asset, page: int) -> None:
        with transaction.atomic():
            locks.hold(self.by.team_id)
            asset.checks.filter(page=page).delete()
            audit.record(self.by, "took the check mark from", _page_name(asset, page))
            entries.summarise(asset)

    @contextmanager
    def _saving(self, verb: str) -> Iterator[None]:
        with transaction.atomic():
            locks.hold(self.by.team_id)
            yield
            assets = {entry.asset_id: entry.asset for entry in self.touched}
            for asset in assets.values():
                entries.summarise(asset)
            if assets:
                what = f"“{self.touched[0].text}”" if len(self.touched) == 1 else f"{len(self.touched)} lines"
                where = self.touched[0].asset.name if len(assets) == 1 else f"{len(assets)} files"
                audit.record(self.by, verb, f"{what} in {where}")

    def _held(self, seen: Sequence[Seen]) -> list[Entry]:
        if len({each.id for each in seen}) < len(seen):
            raise Refused("The request names a line twice.")
        rows = self.by.team.entries.select_related("asset")
        found = rows.in_bulk([each.id for each in seen], field_name="id")
        if len(found) < len(seen):
            raise Gone
        if changed := [found[each.id] for each in seen if each.revision not in (None, found[each.id].revision)]:
            raise Conflict(changed)
        return [found[each.id] for each in seen]

    def _write(self, entry: Entry, verb: str, **fields: object) -> None:
        def step(**about: object) -> Revision:
            place = {"team_id": entry.team_id, "asset_id": entry.asset_id, "key": entry.id, "number": entry.revision}
            return Revision.objects.create(**place, **about, **entry.wording())

        history = Revision.objects.filter(key=entry.id)
        if entry.pk and not history.filter(number=entry.revision).exists():
            step(verb="read")
        for name, value in {"is_owned": True, **fields}.items():
            setattr(entry, name, value)
        machine = history.filter(action=None).last()
        if entry.state in (State.ACCEPTED, State.CORRECTED) and machine:
            entry.state = State.ACCEPTED if entry.text == machine.text else State.CORRECTED
        entry.outcome, entry.revision = _outcome(entry, machine), entry.revision + 1
        step(verb=verb, action=self.id, author=self.by.user)
        entries.prepared(entry).save()
        self.touched.append(entry)


def _checked(entry: Entry, change: Change) -> dict[str, object]:
    """The fields that a change sets. Raises Refused."""
    fields = {name: value for name, value in change if name in _SETTABLE and value is not None}
    if not entry.asset.is_video and fields.keys() & {"role", "start", "end"}:
        raise Refused("Only a line in a video has a role and times.")
    if entry.asset.is_video and fields.get("start", entry.start) >= fields.get("end", entry.end):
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
    if entry.state not in (State.ACCEPTED, State.CORRECTED) or (machine is None and entry.line_id):
        return ""
    if not was_found:
        return Outcome.ADDED
    return Outcome.AGREED if entry.state == State.ACCEPTED else Outcome.CORRECTED


def _has_moved_on(entry: Entry, step: Revision) -> bool:
    """Later actions that were themselves undone do not count."""
    return {**entry.wording(), "position": 0} != {**step.wording(), "position": 0}


def _page_name(asset: Asset, page: int) -> str:
    return f"page {page} of {asset.name}" if asset.paged else asset.name
