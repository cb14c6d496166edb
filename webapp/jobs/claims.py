"""A worker's hold on a job: claimed once, kept alive by a lease, and checked at every write."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from celery.exceptions import SoftTimeLimitExceeded
from django.db import transaction
from django.utils import timezone

from webapp.jobs import queue
from webapp.jobs.models import Job, State
from webapp.jobs.ticker import Ticker

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=12)
TURN_SECONDS = 10  # a longer job then goes to the back of the queue, so that short ones get through
SOFT_LIMIT_SECONDS = 600  # a turn that takes this long fails its job
HARD_LIMIT_SECONDS = 630  # and one that does not heed that is killed
_RENEW_SECONDS = 3
_REPORT_SECONDS = 0.25


class Superseded(Exception):
    """The job was cancelled, deleted or given to another worker."""


class JobFailed(Exception):
    """The message gives the cause, in a sentence for the user."""


class Claim:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.held: dict[str, object] = {"state": State.RUNNING, "attempt": job.attempt}
        self._started = self._reported = time.monotonic()
        self._stage = ""

    @contextmanager
    def step(self, progress: float) -> Iterator[None]:
        """A transaction for saving results. Raises Superseded unless this attempt still holds the job."""
        with transaction.atomic():
            self._change(progress=progress, interruptions=0)
            yield

    @contextmanager
    def last_step(self) -> Iterator[None]:
        with transaction.atomic():
            self._change(state=State.DONE, stage="", progress=1, finished_at=timezone.now())
            yield

    def report(self, stage: str, progress: float) -> None:
        """Show the stage and progress. Cheap enough to call in a loop. Raises Superseded."""
        if stage != self._stage or time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._change(stage=stage, progress=progress)
            self._stage, self._reported = stage, time.monotonic()

    @property
    def turn_is_over(self) -> bool:
        return time.monotonic() - self._started >= TURN_SECONDS

    def renew(self) -> None:
        Job.objects.filter(pk=self.job.pk, **self.held).update(lease_until=timezone.now() + LEASE)

    def _change(self, **fields: object) -> None:
        if not queue.change(self.job, self.held, **fields):
            raise Superseded


def claim(job_id: str, worker: str) -> Claim | None:
    """None if the job is not waiting: a message may arrive twice, or after its job is gone."""
    job = Job.objects.filter(pk=job_id, state=State.QUEUED).first()
    if job is None:
        return None
    expected: dict[str, object] = {"state": State.QUEUED, "attempt": job.attempt}
    job.attempt += 1
    now = timezone.now()
    fields = {"state": State.RUNNING, "attempt": job.attempt, "worker": worker, "claimed_at": now}
    return Claim(job) if queue.change(job, expected, lease_until=now + LEASE, **fields) else None


def perform(job_id: str, worker: str, work: Callable[[Claim], None]) -> None:
    """Give the job one turn. If `work` returns without taking the last step, the job is queued again."""
    if (held := claim(job_id, worker)) is None:
        return
    with Ticker(held.renew, _RENEW_SECONDS):
        try:
            work(held)
        except Superseded:
            return
        except JobFailed as failure:
            queue.fail(held.job, held.held, str(failure))
        except SoftTimeLimitExceeded:
            queue.fail(held.job, held.held, f"One step took more than {SOFT_LIMIT_SECONDS // 60} minutes.")
        except Exception as error:
            if queue.fail(
                held.job, held.held, f"An unexpected {type(error).__name__}. The server's log has the details."
            ):
                logger.exception("Job %s failed", job_id)
        else:
            queue.requeue(held.job, held.held)
