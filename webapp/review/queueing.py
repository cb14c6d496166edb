"""The review queue: a team's lines, the likeliest to be wrong first."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q

from webapp.accounts.models import Team
from webapp.review.models import Entry, State


@dataclass(frozen=True)
class Filters:
    """Confidence is from 0 to 1."""

    state: str = State.PENDING
    asset: UUID | None = None
    role: str = ""
    model: UUID | None = None
    lowest: float | None = None
    highest: float | None = None


def upcoming(team: Team, filters: Filters, count: int, after: tuple[float, int] | None = None) -> list[Entry]:
    """`after` is the rank and serial of the last line that was given."""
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
    lines = lines.filter(**{name: value for name, value in wanted.items() if value is not None})
    if after:
        lines = lines.filter(Q(rank__gt=after[0]) | Q(serial__gt=after[1]), rank__gte=after[0])
    return list(lines.order_by("rank", "serial").prefetch_related("asset", "line")[:count])
