"""Adding and deleting assets, with the runs and jobs that go with them."""

from collections.abc import Iterable
from dataclasses import asdict

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from webapp.accounts import audit
from webapp.accounts.models import Membership
from webapp.assets import intake
from webapp.assets.models import Asset
from webapp.assets.tasks import request_proxy
from webapp.detections import reading
from webapp.detections.models import Run
from webapp.engine.presets import Preset
from webapp.engine.video.limits import Limits
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.registry import defaults, versions

_LONGEST_NAME = 1000  # characters; the end of a longer one is kept


def too_large_message() -> str:
    return f"The file is over the limit of {settings.MAX_UPLOAD_BYTES // 10**6:,} MB."


def upload(chunks: Iterable[bytes], name: str, by: Membership) -> tuple[Asset, bool]:
    """The asset with this content, and whether it is new and so being read. Raises UnreadableFile."""
    preset = defaults.preset()
    name = (name.replace("\0", "") or "untitled")[-_LONGEST_NAME:]
    return intake.add(chunks, name, by, on_new=lambda asset: _take_in(asset, preset, by))


def read_again(asset: Asset, by: Membership, models: str, limits: Limits) -> Run:
    """It takes the place of any reading that is under way. Raises PresetUnavailable."""
    preset = defaults.preset(models)
    with transaction.atomic():
        audit.record(by, f"had the {preset.name} models read", asset)
        for job in Job.objects.filter(run__asset=asset):
            queue.cancel(job)
        return _start_run(asset, preset, by, limits)


@transaction.atomic
def delete(asset: Asset, by: Membership) -> None:
    audit.record(by, "deleted", asset)
    Job.objects.filter(Q(run__asset=asset) | Q(proxy__asset=asset)).delete()
    intake.remove(asset)
    queue.announce(asset.team_id)


def _take_in(asset: Asset, preset: Preset, by: Membership) -> None:
    audit.record(by, "uploaded", asset)
    _start_run(asset, preset, by, Limits())
    if asset.is_video and not asset.browser_type:
        request_proxy(asset, by.user)


def _start_run(asset: Asset, preset: Preset, by: Membership, limits: Limits) -> Run:
    return Run.objects.create(
        asset=asset,
        job=queue.enqueue(reading.TASK, asset.name, by.team, by.user, is_long=asset.is_video),
        limit_fields=asdict(limits) if asset.is_video else {},
        preset=preset.name,
        locator=versions.register(preset.locator) if preset.locator else None,
        verifier=versions.register(preset.verifier),
        reader=versions.register(preset.reader),
    )
