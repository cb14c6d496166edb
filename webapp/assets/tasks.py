from django.db import transaction

from webapp.accounts import locks
from webapp.accounts.models import User
from webapp.assets import proxies
from webapp.assets.models import Asset, Proxy
from webapp.jobs import queue, tasks

_TASK = "textsift.make_proxy"
tasks.define(_TASK, proxies.take_turn)


@transaction.atomic
def request_proxy(asset: Asset, by: User | None) -> None:
    """Queue the job that makes one, unless there is such a job."""
    locks.hold(asset.team_id)
    if not Proxy.objects.filter(asset=asset).exists():
        job = queue.enqueue(_TASK, f"{asset.name}: a copy for the browser", asset.team, by, is_long=True)
        Proxy.objects.create(asset=asset, job=job)
