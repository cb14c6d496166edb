"""Whose turn it is: that of the team with the fewest jobs in hand, and among equals the one that has waited longest.

Within a team, short jobs go before long ones, and each in order of arrival.
"""

from collections import Counter
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from webapp.accounts.models import Team
from webapp.jobs.models import Job, State

_UNCLAIMED = timedelta(seconds=0.3)  # by when a free worker would have taken a job


def next_in_line(queue: str) -> Job | None:
    return _first(queue, Job.objects.filter(queue=queue, state=State.QUEUED), None)


def rival_of(job: Job) -> Job | None:
    """The job that would go first if this one gave up its worker, unless that is this one or another part of it."""
    waiting = Job.objects.filter(queue=job.queue, state=State.QUEUED, sent_at__lt=timezone.now() - _UNCLAIMED)
    return _first(job.queue, waiting.exclude(parent=job.parent_id) if job.parent_id else waiting, job)


def _first(queue: str, waiting: QuerySet[Job], holder: Job | None) -> Job | None:
    waiting = waiting.filter(after=None)
    claims = Job.objects.filter(team=OuterRef("pk"), queue=queue, claimed_at__isnull=False).order_by("-claimed_at")
    teams = Team.objects.filter(Q(Exists(waiting.filter(team=OuterRef("pk")))) | Q(pk=holder and holder.team_id))
    served = dict(teams.values_list("pk", Subquery(claims.values("claimed_at")[:1])))
    if not served:
        return None
    held = Job.in_hand().filter(queue=queue).exclude(pk__in=[holder.pk] if holder else [])
    busy = Counter(held.values_list("team", flat=True) if len(served) > 1 else ())
    team = min(served, key=lambda team: (busy[team], served[team].timestamp() if served[team] else 0))
    return waiting.filter(team=team).order_by("is_long", "sent_at", "created_at").first()
