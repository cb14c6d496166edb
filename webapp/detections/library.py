"""Adding and deleting assets, with the runs and jobs that go with them."""

from collections.abc import Iterable

from django.db import transaction

from webapp.accounts.models import Membership
from webapp.assets import intake
from webapp.assets.models import Asset
from webapp.detections.models import Run
from webapp.detections.tasks import read_asset
from webapp.engine.presets import Preset
from webapp.jobs import queue
from webapp.jobs.models import Job
from webapp.registry import defaults, versions


def upload(chunks: Iterable[bytes], name: str, by: Membership) -> tuple[Asset, bool]:
    """The asset with this content, and whether it is new and so being read. Raises UnreadableFile."""
    preset = defaults.preset()
    return intake.add(chunks, name, by, on_new=lambda asset: _start_run(asset, preset, by))


@transaction.atomic
def delete(asset: Asset) -> None:
    Job.objects.filter(run__asset=asset).delete()
    intake.remove(asset)
    queue.announce(asset.team_id)


def _start_run(asset: Asset, preset: Preset, by: Membership) -> Run:
    return Run.objects.create(
        asset=asset,
        job=queue.enqueue(read_asset.name, asset.name, by),
        preset=preset.name,
        locator=versions.register(preset.locator) if preset.locator else None,
        verifier=versions.register(preset.verifier),
        reader=versions.register(preset.reader),
    )
