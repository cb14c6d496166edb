from django.db import transaction

from webapp.accounts import locks
from webapp.accounts.models import User
from webapp.assets import proxies
from webapp.assets.models import Asset, Proxy
from webapp.jobs import queue, tasks
from webapp.jobs.models import Job

_TASK = "textsift.make_proxy"
tasks.define(_TASK, proxies.take_turn)


@transaction.atomic
def request_proxy(asset: Asset, by: User | None) -> Job:
    """The job that makes one. If there is none it is queued, and if it was stopped it goes on."""
    locks.hold(asset.team_id)
    if known := Proxy.objects.filter(asset=asset).select_related("job").first():
        queue.retry(known.job)
        return known.job
    job = queue.enqueue(_TASK, f"{asset.name}: a copy for the browser", asset.team, by, is_long=True)
    Proxy.objects.create(asset=asset, job=job)
    return job
