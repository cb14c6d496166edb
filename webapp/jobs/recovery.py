"""Know which workers are alive, and put back the jobs that a worker or the broker lost."""

import socket
from datetime import datetime, timedelta

from django.db.models import F
from django.utils import timezone

from webapp.engine import presets
from webapp.jobs import queue
from webapp.jobs.models import Job, Queue, State, Worker

BEAT_SECONDS = 2
MOST_INTERRUPTIONS = 5
_SILENCE = timedelta(seconds=10)  # after which a worker counts as dead
_IDLE = timedelta(seconds=5)  # a waiting job that free workers ignore this long has lost its message
_RESEND_AT_ONCE = 500


def worker_name(pid: int) -> str:
    return f"textsift-{pid}@{socket.gethostname()}"


def beat(name: str, queue_name: str = Queue.READING) -> None:
    Worker.objects.update_or_create(name=name, defaults={"queue": queue_name, "seen_at": timezone.now()})


def live_workers(queue_name: str = Queue.READING) -> int:
    return Worker.objects.filter(queue=queue_name, seen_at__gt=timezone.now() - _SILENCE).count()


def spare_cores() -> int:
    """A job that has the machine to itself takes every core. Otherwise the workers share them out."""
    is_alone = not Job.objects.filter(queue=Queue.READING, state__in=(State.QUEUED, State.RUNNING))[1:].exists()
    return presets.cores() if is_alone else max(presets.cores() // max(live_workers(), 1), 1)


def retire(name: str, *, crashed: bool) -> None:
    """Take back the jobs of a worker that is known to be gone, without waiting for their leases to end."""
    Worker.objects.filter(name=name).delete()
    for job in Job.objects.filter(state=State.RUNNING, worker=name):
        if crashed:
            _interrupted(job)
        else:
            queue.requeue(job, {"state": State.RUNNING, "attempt": job.attempt})


def sweep() -> None:
    now = timezone.now()
    Worker.objects.filter(seen_at__lt=now - _SILENCE).delete()
    for job in Job.objects.filter(state=State.RUNNING, lease_until__lt=now):
        _interrupted(job)
    for name in Queue.values:
        _resend(name, now)


def _resend(queue_name: str, now: datetime) -> None:
    """Behind busy workers a job may rightly wait for hours, so age alone is no reason to send it again."""
    jobs = Job.objects.filter(queue=queue_name)
    waiting = jobs.filter(state=State.QUEUED, sent_at__lt=now - _IDLE)
    if jobs.filter(is_long=True, claimed_at__gt=now - _IDLE / 2).exists():
        waiting = waiting.filter(is_long=False)  # the broker would have given any of these first
    elif (
        jobs.filter(state=State.RUNNING).count() >= live_workers(queue_name)
        or jobs.filter(claimed_at__gt=now - _IDLE).exists()
    ):
        return
    for job in waiting.order_by("sent_at")[:_RESEND_AT_ONCE]:
        queue.requeue(job, {"state": State.QUEUED})


def _interrupted(job: Job) -> None:
    unchanged: dict[str, object] = {"state": State.RUNNING, "attempt": job.attempt, "lease_until": job.lease_until}
    if job.interruptions + 1 >= MOST_INTERRUPTIONS:
        queue.fail(job, unchanged, f"The worker stopped {MOST_INTERRUPTIONS} times at the same place in this file.")
    else:
        queue.requeue(job, unchanged, interruptions=F("interruptions") + 1)
