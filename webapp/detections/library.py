"""Adding and deleting assets, with the runs and jobs that go with them."""

from dataclasses import asdict

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from webapp.accounts import audit, locks
from webapp.accounts.models import Membership, Team, User
from webapp.assets import intake
from webapp.assets.models import Asset
from webapp.assets.tasks import request_proxy
from webapp.detections import reading
from webapp.detections.models import Run
from webapp.engine.video.limits import Limits
from webapp.jobs import queue
from webapp.jobs.claims import Claim
from webapp.jobs.models import ACTIVE, Job
from webapp.registry import activation
from webapp.registry.activation import Models

READ_ALL_TASK = "textsift.read_all"
_QUEUED_AT_ONCE = 50
_LONGEST_NAME = 1000  # characters; the end of a longer one is kept


def too_large_message() -> str:
    return f"The file is over the limit of {settings.MAX_UPLOAD_BYTES // 10**6:,} MB."


def upload(content: intake.Content, name: str, by: Membership | Team) -> tuple[Asset, bool]:
    """The asset with this content, and whether it is new and so being read. Raises UnreadableFile or OverQuota.

    With a team in place of a member, it is the operator's doing.
    """
    team, user = (by, None) if isinstance(by, Team) else (by.team, by.user)
    models = activation.models_for(team)

    def take_in(asset: Asset) -> None:
        audit.record(by, "uploaded", asset)
        _start_run(asset, models, user, Limits())
        if asset.is_video and not asset.browser_type:
            request_proxy(asset, user)

    return intake.add(content, (name.replace("\0", "") or "untitled")[-_LONGEST_NAME:], team, user, take_in)


def read_again(asset: Asset, by: Membership, preset: str, limits: Limits) -> Run:
    """It takes the place of any reading that is under way. Raises PresetUnavailable."""
    models = activation.models_for(by.team, preset)
    with transaction.atomic():
        locks.hold(asset.team_id)
        audit.record(by, f"had the {models.preset} models read", asset)
        return _start_run(asset, models, by.user, limits)


def read_otherwise(team: Team, models: Models) -> QuerySet[Asset]:
    """The assets that these models have not read, and are not about to."""
    runs = Run.objects.filter(Q(is_current=True) | Q(job__state__in=ACTIVE), asset=OuterRef("pk"))
    same = runs.filter(locator=models.locator, verifier=models.verifier, reader=models.reader)
    other = runs.filter(is_current=False).exclude(verifier=models.verifier, reader=models.reader)
    return team.assets.filter(~Exists(same) | Exists(other))


@transaction.atomic
def read_all(by: Membership) -> Job:
    """Read again, with the team's models, whatever other models read. Reviews are kept."""
    audit.record(by, "had the library read again with", activation.current(by.team))
    return queue.enqueue(READ_ALL_TASK, "Queueing the library to be read again", by.team, by.user)


def read_all_turn(claim: Claim) -> None:
    job = claim.job
    models = activation.models_for(job.team)
    waiting = read_otherwise(job.team, models).exclude(runs__created_at__gt=job.created_at)
    while assets := list(waiting.order_by("-created_at")[:_QUEUED_AT_ONCE]):
        with claim.step(0):
            for asset in assets:
                last = asset.runs.defer("place").first()
                _start_run(asset, models, job.created_by, last.limits if last else Limits())
        if claim.turn_is_over:
            return
    with claim.last_step():
        pass


@transaction.atomic
def delete(asset: Asset, by: Membership) -> None:
    locks.hold(asset.team_id)
    audit.record(by, "deleted", asset)
    jobs = Job.objects.filter(Q(run__asset=asset) | Q(proxy__asset=asset))
    for job in jobs:
        queue.cancel(job)  # which waits for a step that is being saved
    jobs.delete()
    intake.remove(asset)
    queue.announce(asset.team_id)


def _start_run(asset: Asset, models: Models, by: User | None, limits: Limits) -> Run:
    """It takes the place of any reading that is under way."""
    for job in Job.objects.filter(run__asset=asset):
        queue.cancel(job)
    job = queue.enqueue(reading.TASK, asset.name, asset.team, by, is_long=asset.is_video)
    return Run.objects.create(
        asset=asset, job=job, limit_fields=asdict(limits) if asset.is_video else {}, **vars(models)
    )
