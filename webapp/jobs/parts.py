"""A job may hand its work to parts, which are jobs that workers take side by side. It goes on when all are done."""

from functools import partial

from django.db import transaction
from django.db.models import Avg, Count, Q
from django.utils import timezone

from webapp.accounts import locks
from webapp.jobs import queue
from webapp.jobs.models import STOPPED, Job, State

_WAITING: dict[str, object] = {"state": State.RUNNING, "is_waiting": True}
NEARLY = 0.99  # its progress when only its own last step is left


def add(job: Job, task: str, count: int) -> list[Job]:
    """Call it in a step of the job."""
    shared = {"team": job.team, "created_by": job.created_by, "title": job.title, "sent_at": timezone.now()}
    made = Job.objects.bulk_create(Job(task=task, is_long=True, parent=job, **shared) for _ in range(count))
    for part in made:
        transaction.on_commit(partial(queue.call_a_worker, part.queue), robust=True)
    return made


@transaction.atomic
def wait(job: Job, held: dict[str, object], stage: str) -> bool:
    """Give up the worker, unless every part is done. Parts that were stopped go on."""
    locks.hold(job.team_id)
    if not job.parts.exclude(state=State.DONE).exists():
        return False
    if queue.change(job, held, is_waiting=True, stage=stage):
        for part in job.parts.filter(state__in=STOPPED).order_by("created_at"):
            queue.retry(part)
    return True


def show_progress(part: Job, seconds_each: float | None) -> None:
    """Call it outside any transaction."""
    assert part.parent
    sums = part.parent.parts.aggregate(
        share=Avg("progress"), all=Count("pk"), running=Count("pk", filter=Q(state=State.RUNNING))
    )
    left = {}
    if seconds_each:
        left["seconds_left"] = min(
            round((1 - sums["share"]) * sums["all"] * seconds_each / max(sums["running"], 1)), 10**8
        )
    queue.change(part.parent, _WAITING, progress=NEARLY * sums["share"], **left)


def one_is_done(part: Job) -> None:
    """Call it in the part's last step. After the last part, the job goes to the front of the queue."""
    job = part.parent
    if job and not job.parts.exclude(state=State.DONE).exists():
        queue.requeue(job, _WAITING, is_waiting=False, sent_at=job.created_at)


@transaction.atomic
def step_back(part: Job) -> None:
    """After one's turn they all go to the back of the queue, so that a job of many parts holds up no other."""
    locks.hold(part.team_id)
    Job.objects.filter(parent=part.parent_id, state=State.QUEUED).update(sent_at=timezone.now())
