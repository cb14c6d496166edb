from typing import TYPE_CHECKING, Any

from celery import shared_task

from webapp.detections import reading
from webapp.jobs import claims

if TYPE_CHECKING:
    from celery import Task


@shared_task(
    bind=True,
    name="textsift.read_asset",
    soft_time_limit=claims.SOFT_LIMIT_SECONDS,
    time_limit=claims.HARD_LIMIT_SECONDS,
)
def read_asset(task: "Task[Any, None]", job_id: str) -> None:
    claims.perform(job_id, task.request.hostname or "", reading.take_turn)
