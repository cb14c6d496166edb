from typing import TYPE_CHECKING, Any

from celery import shared_task
from django.db import transaction

from webapp.accounts.models import User
from webapp.assets import proxies
from webapp.assets.models import Asset, Proxy
from webapp.jobs import claims, queue

if TYPE_CHECKING:
    from celery import Task


@shared_task(
    bind=True,
    name="textsift.make_proxy",
    soft_time_limit=claims.SOFT_LIMIT_SECONDS,
    time_limit=claims.HARD_LIMIT_SECONDS,
)
def make_proxy(task: "Task[Any, None]", job_id: str) -> None:
    claims.perform(job_id, task.request.hostname or "", proxies.take_turn)


@transaction.atomic
def request_proxy(asset: Asset, by: User | None) -> None:
    """Queue the job that makes one, unless there is such a job."""
    if not Proxy.objects.filter(asset=asset).exists():
        job = queue.enqueue(make_proxy.name, f"{asset.name}: a copy for the browser", asset.team, by, is_long=True)
        Proxy.objects.create(asset=asset, job=job)
