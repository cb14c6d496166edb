"""Figures on a team's review: what is left, how fast it goes, and how good each model is."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from webapp.accounts.models import Team
from webapp.registry.models import ModelVersion
from webapp.review.models import CONFIRMED, Check, Entry, Outcome, Revision, State

DAYS = 14  # that the dashboard's chart shows
_VERDICTS = (State.ACCEPTED, State.CORRECTED, State.REJECTED)


def backlog(team: Team) -> dict[str, int]:
    totals = team.summaries.aggregate(
        files=Count("team", filter=Q(pending__gt=0)), left=Sum("pending"), lines=Sum("shown")
    )
    return {name: total or 0 for name, total in totals.items()}


def throughput(team: Team) -> tuple[list[tuple[date, int]], list[tuple[str, int]]]:
    """Lines given a verdict lately, which still stands: on each day, and by each person. Each counts once."""
    days = [timezone.localdate() - timedelta(days=back) for back in reversed(range(DAYS))]
    since = timezone.now() - timedelta(days=DAYS)
    verdicts = Revision.objects.filter(verb__in=("accepted", "corrected", "rejected"))
    alike = {"state": OuterRef("state"), "text": OuterRef("text")}
    stands = Exists(Entry.objects.filter(id=OuterRef("key"), **alike))
    is_repeated = Exists(verdicts.filter(key=OuterRef("key"), number__gt=OuterRef("number"), **alike))
    steps = verdicts.filter(stands, ~is_repeated, team=team, created_at__gt=since)
    rows = steps.values_list(TruncDate("created_at"), "author__username").annotate(Count("pk"))
    by_day, by_person = Counter[date](), Counter[str]()
    for day, name, count in rows.order_by():
        by_day[day] += count
        if day in days:
            by_person[name] += count
    return [(day, by_day[day]) for day in days], by_person.most_common()


@dataclass(frozen=True)
class Agreement:
    model: ModelVersion
    outcomes: Counter[str]

    @property
    def judged(self) -> int:
        """The lines that it gave, and that a person then judged."""
        return self.outcomes.total() - self.outcomes[Outcome.ADDED]

    @property
    def share(self) -> float:
        return self.outcomes[Outcome.AGREED] / max(self.judged, 1)


def agreement(team: Team) -> list[Agreement]:
    judged = team.entries.filter(state__in=_VERDICTS, reader__isnull=False).exclude(outcome="")
    outcomes = defaultdict[object, Counter[str]](Counter)
    for reader, outcome, count in judged.values_list("reader", "outcome").annotate(Count("pk")).order_by():
        outcomes[reader][outcome] = count
    return [Agreement(model, outcomes[model.pk]) for model in ModelVersion.objects.filter(pk__in=outcomes)]


def recall(team: Team) -> dict[str, int]:
    """On the pages that were checked completely: their lines, and those that the models had found."""
    checks = Check.objects.filter(asset__team=team)
    checked = team.entries.filter(Exists(Check.objects.filter(asset=OuterRef("asset"), page=OuterRef("page"))))
    true = checked.filter(state__in=CONFIRMED)
    return {
        "pages": checks.count(),
        **true.aggregate(lines=Count("pk"), found=Count("pk", filter=~Q(outcome=Outcome.ADDED))),
    }
