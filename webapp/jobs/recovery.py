"""Know which workers are alive, and put back the jobs that a worker or the broker lost."""

import logging
import socket
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from webapp.engine.zoo import presets
from webapp.jobs import queue
from webapp.jobs.models import ACTIVE, Job, Queue, State, Worker

logger = logging.getLogger(__name__)

BEAT_SECONDS = settings.LEASE_SECONDS / 6  # between a worker's signs of life, and between its sweeps
MOST_INTERRUPTIONS = 5  # at one place, after which the file is taken to be what kills the workers
_SILENCE = timedelta(seconds=5 * BEAT_SECONDS)  # after which a worker counts as dead
_IDLE = timedelta(seconds=2.5 * BEAT_SECONDS)  # a waiting job that free workers ignore this long has lost its message
_RESEND_AT_ONCE = 500  # messages, so that a long backlog does not flood the broker


def worker_name(pid: int) -> str:
    return f"textsift-{pid}@{socket.gethostname()}"


def beat(name: str, queue_name: str = Queue.READING) -> None:
    Worker.objects.update_or_create(name=name, defaults={"queue": queue_name, "seen_at": timezone.now()})


def live_workers(queue_name: str = Queue.READING) -> int:
    return Worker.objects.filter(queue=queue_name, seen_at__gt=timezone.now() - _SILENCE).count()


def live_here() -> QuerySet[Worker]:
    return Worker.objects.filter(name__endswith=f"@{socket.gethostname()}", seen_at__gt=timezone.now() - _SILENCE)


def spare_cores() -> int:
    """A job that has the machine to itself takes every core. Otherwise the machine's workers share them out."""
    is_alone = not Job.objects.filter(queue=Queue.READING, state__in=ACTIVE, is_waiting=False)[1:].exists()
    return (
        presets.cores()
        if is_alone
        else max(presets.cores() // (live_here().filter(queue=Queue.READING).count() or 1), 1)
    )


def retire(name: str, *, crashed: bool) -> None:
    """Take back the jobs of a worker that is known to be gone, without waiting for their leases to end."""
    Worker.objects.filter(name=name).delete()
    for job in Job.in_hand().filter(worker=name):
        if crashed:
            _interrupted(job)
        else:
            queue.requeue(job, job.as_held)


def sweep() -> None:
    now = timezone.now()
    Worker.objects.filter(seen_at__lt=now - _SILENCE).delete()
    for job in Job.in_hand().filter(lease_until__lt=now):
        _interrupted(job)
    for name in Queue.values:
        _resend(name, now)


def _resend(queue_name: str, now: datetime) -> None:
    """Behind busy workers a job may rightly wait for hours, so age alone is no reason for another message."""
    jobs = Job.objects.filter(queue=queue_name)
    if (
        Job.in_hand().filter(queue=queue_name).count() < live_workers(queue_name)
        and not jobs.filter(claimed_at__gt=now - _IDLE).exists()
    ):
        for _ in range(jobs.filter(state=State.QUEUED, sent_at__lt=now - _IDLE)[:_RESEND_AT_ONCE].count()):
            if not queue.call_a_worker(queue_name):
                return


def _interrupted(job: Job) -> None:
    unchanged = {**job.as_held, "lease_until": job.lease_until}
    if job.interruptions + 1 >= MOST_INTERRUPTIONS:
        queue.fail(job, unchanged, f"The worker stopped {MOST_INTERRUPTIONS} times at the same place in this file.")
    elif queue.requeue(job, unchanged, interruptions=F("interruptions") + 1):
        logger.warning("Job %s lost its worker %s, and is queued again", job.pk, job.worker)
