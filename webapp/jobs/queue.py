"""Queue, cancel and retry jobs. Every change of state is one conditional UPDATE."""

from uuid import UUID

from celery import current_app
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from webapp.accounts.models import Team, User
from webapp.jobs.models import Job, Pulse, Queue, State

_FIRST, _LAST = 0, 9  # priorities


@transaction.atomic
def enqueue(
    task: str, title: str, team: Team, by: User | None, *, is_long: bool = False, queue: Queue = Queue.READING
) -> Job:
    job = Job.objects.create(
        team=team,
        created_by=by,
        task=task,
        title=title,
        is_long=is_long or queue == Queue.TRAINING,
        queue=queue,
        sent_at=timezone.now(),
    )
    announce(job.team_id)
    _send(job)
    return job


def cancel(job: Job) -> bool:
    """A worker that holds the job stops at its next write, which is refused."""
    active: dict[str, object] = {"state__in": (State.QUEUED, State.RUNNING)}
    return change(job, active, state=State.CANCELLED, stage="", finished_at=timezone.now())


def retry(job: Job) -> bool:
    """The job goes on from the last step that it saved."""
    return requeue(job, {"state__in": (State.FAILED, State.CANCELLED)}, error="", interruptions=0, finished_at=None)


def fail(job: Job, expected: dict[str, object], error: str) -> bool:
    return change(job, expected, state=State.FAILED, stage="", error=error, finished_at=timezone.now())


@transaction.atomic
def requeue(job: Job, expected: dict[str, object], **fields: object) -> bool:
    changed = change(job, expected, state=State.QUEUED, stage="", sent_at=timezone.now(), **fields)
    if changed:
        _send(job)
    return changed


@transaction.atomic
def change(job: Job, expected: dict[str, object], **fields: object) -> bool:
    """Set `fields` if the job's row still matches `expected`, and say whether it did."""
    changed = Job.objects.filter(pk=job.pk, **expected).update(revision=F("revision") + 1, **fields) > 0
    if changed:
        announce(job.team_id)
    return changed


def announce(team_id: UUID) -> None:
    """Tell the team's open pages to look again, once this transaction commits."""
    Pulse.objects.get_or_create(team_id=team_id)
    Pulse.objects.filter(team_id=team_id).update(count=F("count") + 1)


def _send(job: Job) -> None:
    # Robust: a failure is logged, not raised, because the sweeper sends again whatever the broker lacks.
    priority = _LAST if job.is_long else _FIRST
    transaction.on_commit(
        lambda: current_app.send_task(job.task, [str(job.pk)], queue=job.queue, priority=priority), robust=True
    )
