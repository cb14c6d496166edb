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
# A long job resumes at some cost, so its turn ends only for cause: a short job waits, a long one does, or time is up.
LONG_TURN_SECONDS = (1.0, 30.0, 300.0)
_UNCLAIMED = timedelta(seconds=0.3)  # by when a free worker would have taken a job
SOFT_LIMIT_SECONDS = 600  # a turn that takes this long fails its job
HARD_LIMIT_SECONDS = 630  # and one that does not heed that is killed
_RENEW_SECONDS = 3
_REPORT_SECONDS, _PACE_SECONDS = 0.25, 2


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
        self._first_report: tuple[float, float] | None = None  # its time and progress
        self._asked_at, self._must_yield = self._started, False

    @contextmanager
    def step(self, progress: float, *, resumable: bool = True) -> Iterator[None]:
        """A transaction for saving results. Raises Superseded unless this attempt still holds the job.

        A job that would start again from nothing is not `resumable`, and its steps do not make up for lost workers.
        """
        with transaction.atomic():
            self._change(progress=progress, **({"interruptions": 0} if resumable else {}))
            yield

    @contextmanager
    def last_step(self) -> Iterator[None]:
        with transaction.atomic():
            self._change(state=State.DONE, stage="", progress=1, finished_at=timezone.now())
            yield

    def report(self, stage: str, progress: float) -> None:
        """Show the stage and progress. Cheap enough to call in a loop. Raises Superseded."""
        if stage != self._stage or time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._change(stage=stage, progress=progress, **self._estimate(progress))
            self._stage, self._reported = stage, time.monotonic()

    @property
    def turn_is_over(self) -> bool:
        now = time.monotonic()
        if not self.job.is_long:
            return now - self._started >= TURN_SECONDS
        if not self._must_yield and now - self._asked_at >= _REPORT_SECONDS:
            waiting = Job.objects.filter(
                queue=self.job.queue, state=State.QUEUED, sent_at__lt=timezone.now() - _UNCLAIMED
            )
            next_is_long = waiting.order_by("is_long").values_list("is_long", flat=True).first()
            allowed = LONG_TURN_SECONDS[-1 if next_is_long is None else next_is_long]
            self._asked_at, self._must_yield = now, now - self._started >= allowed
        return self._must_yield

    def _estimate(self, progress: float) -> dict[str, int]:
        """From the pace of this turn, once it has one."""
        now = time.monotonic()
        since, before = self._first_report = self._first_report or (now, progress)
        if not self.job.is_long or now - since < _PACE_SECONDS or progress <= before:
            return {}
        return {"seconds_left": min(round((1 - progress) * (now - since) / (progress - before)), 10**8)}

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
