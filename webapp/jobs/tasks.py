"""Make a Celery task of a job's work."""

from collections.abc import Callable
from typing import Any

from celery import shared_task

from webapp.jobs import claims


def define(name: str, work: Callable[[claims.Claim], None], *, takes_turns: bool = True) -> None:
    """Work that takes turns has a time limit for each. Other work may go on for as long as it needs."""

    def perform(task: Any, job_id: str) -> None:
        claims.perform(job_id, task.request.hostname or "", work)

    limits: dict[str, Any] = {"soft_time_limit": claims.SOFT_LIMIT_SECONDS, "time_limit": claims.HARD_LIMIT_SECONDS}
    shared_task(bind=True, name=name, **(limits if takes_turns else {}))(perform)
