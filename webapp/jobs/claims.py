"""A worker's hold on a job: claimed once, kept alive by a lease, and checked at every write."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.db import OperationalError, transaction
from django.utils import timezone

from webapp.accounts import locks
from webapp.jobs import fairness, parts, queue
from webapp.jobs.models import SAVING, Job, State
from webapp.jobs.outages import StoreUnreachable, is_disk_full
from webapp.jobs.periodic import Periodic

logger = logging.getLogger(__name__)

TURN_SECONDS = 10  # a longer job then goes to the back of the queue, so that short ones get through
# A long job resumes at some cost, so its turn ends only for cause: a short job waits, a long one does, or time is up.
LONG_TURN_SECONDS = (1.0, 30.0, 300.0)
SOFT_LIMIT_SECONDS = 600  # a turn that takes this long fails its job
HARD_LIMIT_SECONDS = 630  # and one that does not heed that is killed
_RENEWALS = 4  # in the time of one lease, so that a few may be late
_REPORT_SECONDS = 0.25  # between two writes of progress, and so until a cancellation is noticed
_PACE_SECONDS = 2  # of work, before which the time that is left is not estimated
_OWN_FAULT = "Textsift failed, through a fault of its own. Retry the job. The server's log has the details."


class Superseded(Exception):
    """The job was cancelled, deleted or given to another worker."""


class JobFailed(Exception):
    """The message gives the cause, in a sentence for the user."""


class Claim:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.held = job.as_held
        self._started = self._reported = time.monotonic()
        self._stage, self.outcome = "", "goes on later"
        self._first_report: tuple[float, float] | None = None  # its time and progress
        self._asked_at, self._must_yield = self._started, False

    @contextmanager
    def step(self, progress: float | None = None, *, resumable: bool = True, private: bool = False) -> Iterator[None]:
        """A transaction for saving results. Raises Superseded unless this attempt still holds the job.

        A job that would start again from nothing is not `resumable`, and its steps do not make up for lost workers.
        A `private` step writes only rows that nothing else does, and need not wait for the team's other changes.
        """
        with transaction.atomic():
            if not private:
                locks.hold(self.job.team_id)
            fields: dict[str, object] = {} if progress is None else {"progress": progress}
            self._change(**fields, **({"interruptions": 0} if resumable else {}))
            yield

    @contextmanager
    def last_step(self) -> Iterator[None]:
        with locks.turn(self.job.team_id):
            self._change(state=State.DONE, stage="", progress=1, finished_at=timezone.now())
            yield
            parts.one_is_done(self.job)
            queue.release_followers(self.job)
        self.outcome = "is done"

    def begin_saving(self) -> None:
        """From here on, people can no longer cancel the job. Raises Superseded."""
        self.report(SAVING, parts.NEARLY)

    def report(self, stage: str, progress: float) -> None:
        """Show the stage and progress. Cheap enough to call in a loop. Raises Superseded."""
        if stage != self._stage or time.monotonic() - self._reported >= _REPORT_SECONDS:
            pace = self._pace(progress)
            left = {"seconds_left": min(round((1 - progress) * pace), 10**8)} if pace else {}
            self._change(stage=stage, progress=progress, **left)
            if self.job.parent_id:
                parts.show_progress(self.job, pace)
            self._stage, self._reported = stage, time.monotonic()

    @property
    def turn_is_over(self) -> bool:
        now = time.monotonic()
        if not self.job.is_long:
            return now - self._started >= TURN_SECONDS
        if not self._must_yield and now - self._asked_at >= _REPORT_SECONDS:
            rival = fairness.rival_of(self.job)
            allowed = LONG_TURN_SECONDS[rival.is_long if rival else -1]
            self._asked_at, self._must_yield = now, now - self._started >= allowed
        return self._must_yield

    def _pace(self, progress: float) -> float | None:
        """The seconds that all of a long job would take, once this turn has shown it."""
        now = time.monotonic()
        since, before = self._first_report = self._first_report or (now, progress)
        if not self.job.is_long or now - since < _PACE_SECONDS or progress <= before:
            return None
        return (now - since) / (progress - before)

    def renew(self) -> None:
        Job.objects.filter(pk=self.job.pk, **self.held).update(lease_until=_lease_end())

    def _change(self, **fields: object) -> None:
        if not queue.change(self.job, self.held, **fields):
            raise Superseded


def claim(job: Job, worker: str) -> Claim | None:
    """None if the job is no longer waiting: another worker came first, or it was cancelled."""
    expected: dict[str, object] = {"state": State.QUEUED, "attempt": job.attempt}
    job.attempt += 1
    now = timezone.now()
    fields = {"state": State.RUNNING, "attempt": job.attempt, "worker": worker, "claimed_at": now}
    return Claim(job) if queue.change(job, expected, lease_until=_lease_end(), **fields) else None


def claim_next(queue_name: str, worker: str) -> Claim | None:
    """None if no job is waiting: a message may arrive twice, or after its job is gone."""
    while job := fairness.next_in_line(queue_name):
        if held := claim(job, worker):
            return held
    return None


def perform(held: Claim, work: Callable[[Claim], None]) -> None:
    """Give the job one turn. If `work` returns without taking the last step, the job is queued again."""
    job, started = held.job, time.monotonic()
    with Periodic(held.renew, settings.LEASE_SECONDS / _RENEWALS):
        try:
            work(held)
        except Superseded:
            logger.info("Job %s was cancelled, or given to another worker", job.pk)
        except (JobFailed, StoreUnreachable) as failure:
            queue.fail(job, held.held, str(failure))
        except SoftTimeLimitExceeded:
            queue.fail(job, held.held, f"One step took more than {SOFT_LIMIT_SECONDS // 60} minutes.")
        except Exception as error:
            if is_disk_full(error):
                queue.fail(job, held.held, "The worker's disk is full. Retry the job when there is room.")
            elif isinstance(error, OperationalError):  # its lease runs out, and it is tried again
                logger.exception("Job %s lost the database", job.pk)
            elif queue.fail(job, held.held, _OWN_FAULT):
                logger.exception("Job %s broke", job.pk)
        else:
            queue.requeue(job, held.held)
            if job.parent_id:
                parts.step_back(job)
            seconds = time.monotonic() - started
            logger.info("Job %s (%s) of team %s %s, after %.1f s", job.pk, job.task, job.team_id, held.outcome, seconds)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.LEASE_SECONDS)
