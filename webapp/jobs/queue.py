"""Queue, cancel and retry jobs. Every change of state is one conditional UPDATE."""

import logging
from uuid import UUID

from celery import current_app
from django.db import connection, transaction
from django.db.models import F, Subquery
from django.utils import timezone
from kombu.exceptions import OperationalError

from webapp.accounts import locks
from webapp.accounts.models import Team, User
from webapp.jobs.models import ACTIVE, STOPPED, Job, Pulse, Queue, State

logger = logging.getLogger(__name__)


@transaction.atomic
def enqueue(
    task: str,
    title: str,
    team: Team,
    by: User | None,
    *,
    is_long: bool = False,
    queue: Queue = Queue.READING,
    after: Job | None = None,
) -> Job:
    job = Job.objects.create(
        team=team,
        created_by=by,
        task=task,
        title=title,
        is_long=is_long or queue == Queue.TRAINING,
        queue=queue,
        after=after,
        sent_at=timezone.now(),
    )
    announce(job.team_id)
    transaction.on_commit(lambda: call_a_worker(queue), robust=True)
    return job


def cancel(job: Job) -> bool:
    """A worker that holds the job stops at its next write, which is refused."""
    return _stop(job, {"state__in": ACTIVE}, State.CANCELLED, "")


def fail(job: Job, expected: dict[str, object], error: str) -> bool:
    """A part takes its whole job with it."""
    failed = _stop(job, expected, State.FAILED, error)
    if failed:
        logger.warning("Job %s of team %s failed: %r", job.pk, job.team_id, error)
    return failed


@transaction.atomic
def _stop(job: Job, expected: dict[str, object], state: State, error: str) -> bool:
    locks.hold(job.team_id)
    if not change(job, expected, state=state, stage="", error=error, is_waiting=False, finished_at=timezone.now()):
        return False
    job.parts.filter(state__in=ACTIVE).update(state=State.CANCELLED, finished_at=timezone.now())
    release_followers(job)
    if job.parent:
        _stop(job.parent, {"state__in": ACTIVE}, state, error)
    return True


def release_followers(job: Job) -> None:
    """Call it in the transaction that ends a job. Those that waited for it now wait for whatever it waited for."""
    if job.followers.update(after=Subquery(Job.objects.filter(pk=job.pk).values("after"))):
        transaction.on_commit(lambda: call_a_worker(job.queue), robust=True)


def retry(job: Job) -> bool:
    """The job goes on from the last step that it saved."""
    return requeue(job, {"state__in": STOPPED, "is_replaced": False}, error="", interruptions=0, finished_at=None)


@transaction.atomic
def requeue(job: Job, expected: dict[str, object], **fields: object) -> bool:
    changed = change(job, expected, **{"state": State.QUEUED, "stage": "", "sent_at": timezone.now(), **fields})
    if changed:
        transaction.on_commit(lambda: call_a_worker(job.queue), robust=True)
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

    def count() -> None:
        if not Pulse.objects.filter(team_id=team_id).update(count=F("count") + 1):
            Pulse.objects.get_or_create(team_id=team_id)

    if connection.features.has_select_for_update:  # all of the team's workers would queue for the counter's row
        transaction.on_commit(count, robust=True)
    else:
        count()


def task_of(queue: str) -> str:
    return f"textsift.next_in_{queue}"


def call_a_worker(queue: str) -> bool:
    """The message names no job: the worker takes whichever is next. If it is lost, the sweeper sends another."""
    try:
        current_app.send_task(task_of(queue), queue=queue)
    except OperationalError as error:
        logger.warning("The broker cannot be reached, so jobs will wait: %s", error)
        return False
    return True
