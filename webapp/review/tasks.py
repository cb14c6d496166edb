from functools import partial
from typing import TYPE_CHECKING, Any

from celery import shared_task

from webapp.detections import reading
from webapp.jobs import claims
from webapp.review import entries

if TYPE_CHECKING:
    from celery import Task

take_turn = partial(reading.take_turn, on_page=entries.page_was_read, on_done=entries.run_is_done)


@shared_task(
    bind=True, name=reading.TASK, soft_time_limit=claims.SOFT_LIMIT_SECONDS, time_limit=claims.HARD_LIMIT_SECONDS
)
def read_asset(task: "Task[Any, None]", job_id: str) -> None:
    claims.perform(job_id, task.request.hostname or "", take_turn)
