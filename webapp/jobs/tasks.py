"""Each queue's one Celery task, which gives the next job a turn, and the work that each kind of job stands for."""

from collections.abc import Callable
from typing import Any

from celery import shared_task
from django.db import close_old_connections

from webapp.jobs import claims
from webapp.jobs.models import Queue
from webapp.jobs.queue import task_of

_WORK: dict[str, Callable[[claims.Claim], None]] = {}


def define(name: str, work: Callable[[claims.Claim], None]) -> None:
    _WORK[name] = work


def take_next(queue: str, worker: str) -> bool:
    """False if no job was waiting."""
    if held := claims.claim_next(queue, worker):
        claims.perform(held, lambda claim: _WORK[claim.job.task](claim))
    return held is not None


def _in_a_worker(queue: str, worker: str) -> None:
    close_old_connections()  # Celery does not in a spawned process, which would keep a broken connection for ever
    take_next(queue, worker)


@shared_task(
    bind=True,
    name=task_of(Queue.READING),
    soft_time_limit=claims.SOFT_LIMIT_SECONDS,
    time_limit=claims.HARD_LIMIT_SECONDS,
)
def _read(task: Any) -> None:
    _in_a_worker(Queue.READING, task.request.hostname)


@shared_task(bind=True, name=task_of(Queue.TRAINING))
def _train(task: Any) -> None:
    """It takes no turns, and may go on for as long as it needs."""
    _in_a_worker(Queue.TRAINING, task.request.hostname)
