"""The review queue: a team's lines, the likeliest to be wrong first. Each reviewer is handed their own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db.models import Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from webapp.accounts import locks
from webapp.accounts.models import Membership, Team
from webapp.jobs import queue
from webapp.review.models import Entry, Handout, State

_HELD_FOR = timedelta(seconds=90)  # an open page asks again well before that


@dataclass(frozen=True)
class Filters:
    """Confidence is from 0 to 1."""

    state: str = State.PENDING
    asset: UUID | None = None
    role: str = ""
    model: UUID | None = None
    lowest: float | None = None
    highest: float | None = None


Place = tuple[float, int]  # a line's rank and serial


@dataclass(frozen=True)
class Hand:
    """Lines for one reviewer's page."""

    lines: list[Entry]
    lost: list[UUID]  # of those that it held, the ones that a teammate has taken over
    with_others: int  # if there are no lines: how many are in teammates' hands


def hand_out(
    by: Membership, filters: Filters, count: int, after: Place | None, held: Sequence[UUID], seen: Sequence[UUID]
) -> Hand:
    """Up to `count` lines that no teammate has. The page keeps those that it has `held`, and gives up the rest.

    A page that has run out also gets lines before `after` that it has not `seen`, or else half of a teammate's.
    """
    now, handouts = timezone.now(), by.team.handouts
    others = handouts.filter(until__gt=now).exclude(user=by.user)
    with locks.turn(by.team_id):
        lost = list(others.filter(key__in=held).values_list("key", flat=True))
        wanted, kept = in_order(by.team, filters), set(held) - set(lost)
        free, unseen = wanted.exclude(id__in=others.values("key")), ~Q(id__in=seen)
        lines, theirs = list(_beyond(free, after)[:count]), []
        if count and not lines and not kept:
            lines = list(free.filter(unseen)[:count])
            theirs = [] if lines else list(wanted.filter(unseen, id__in=others.values("key")))
        taken = _later_half(theirs, dict(others.values_list("key", "user")))[:count] if theirs else []
        keys = kept | {entry.id for entry in (*lines, *taken)}
        handouts.filter(Q(until__lte=now) | Q(user=by.user) | Q(key__in=keys)).delete()
        fields = {"team": by.team, "user": by.user, "until": now + _HELD_FOR, "is_taken_over": bool(taken)}
        Handout.objects.bulk_create((Handout(key=key, **fields) for key in keys), ignore_conflicts=True)
        if taken:
            queue.announce(by.team_id)
    prefetch_related_objects(lines or taken, "asset", "line")
    return Hand(lines or taken, lost, 0 if taken else len(theirs))


def _later_half(lines: Sequence[Entry], holders: dict[UUID, UUID]) -> list[Entry]:
    """Of the largest hand. Its holder is looking at the first."""
    ((holder, count),) = Counter(holders[entry.id] for entry in lines).most_common(1)
    return [entry for entry in lines if holders[entry.id] == holder][(count + 1) // 2 :]


def _beyond(lines: QuerySet[Entry], place: Place | None) -> QuerySet[Entry]:
    return lines.filter(Q(rank__gt=place[0]) | Q(serial__gt=place[1]), rank__gte=place[0]) if place else lines


def in_order(team: Team, filters: Filters) -> QuerySet[Entry]:
    # Naming the team too would tempt SQLite away from the asset's own index.
    lines = (
        Entry.objects.filter(asset=team.assets.filter(pk=filters.asset).first())
        if filters.asset
        else team.entries.all()
    )
    measure = "confidence" if filters.state == State.MISSED else "rank"
    wanted = {
        "state": filters.state,
        "role": filters.role or None,
        "reader": filters.model,
        f"{measure}__gte": filters.lowest,
        f"{measure}__lte": filters.highest,
    }
    return lines.filter(**{name: value for name, value in wanted.items() if value is not None}).order_by(
        "rank", "serial"
    )
