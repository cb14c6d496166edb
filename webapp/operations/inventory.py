"""The files that the rows name."""

from collections.abc import Iterator
from dataclasses import dataclass

from webapp.assets import files
from webapp.assets.models import Asset, Proxy
from webapp.datasets.models import Addition, DatasetVersion
from webapp.detections.models import Page
from webapp.jobs.models import State
from webapp.registry.models import ModelVersion, Study


@dataclass(frozen=True)
class Named:
    """`owner` tells a person what the file belongs to. One that is not `is_needed` may or may not be there."""

    name: str
    owner: str
    sha256: str = ""
    size: int = 0
    is_needed: bool = True


def named(alias: str = "default") -> Iterator[Named]:
    for asset in Asset.objects.using(alias).iterator():
        yield Named(files.original(asset), asset.name, asset.sha256, asset.size)
        yield Named(files.thumbnail(asset), asset.name)
    pages = (
        Page.objects.using(alias)
        .filter(error="", run__asset__is_video=False)
        .exclude(stage=Page.Stage.DRAFT)
        .order_by()
    )
    fields = ("run__asset__team", "run__asset__sha256", "run__asset__name", "number")
    for team, sha256, name, number in pages.values_list(*fields).distinct().iterator():
        yield Named(files.preview(Asset(team_id=team, sha256=sha256), number), name)
    for proxy in Proxy.objects.using(alias).select_related("asset", "job").iterator():
        is_done = proxy.job.state == State.DONE
        for name in (
            [files.proxy(proxy.asset)] if is_done else [files.proxy_part(proxy.asset, at) for at in range(proxy.parts)]
        ):
            yield Named(name, proxy.asset.name)
    for sealed in DatasetVersion.objects.using(alias).select_related("dataset"):
        yield Named(sealed.file, str(sealed), sealed.sha256, sealed.size)
    for addition in Addition.objects.using(alias).exclude(job__state=State.DONE).select_related("dataset"):
        yield Named(addition.upload, str(addition.dataset), is_needed=False)
    for version in ModelVersion.objects.using(alias).defer("report"):
        yield Named(version.file, version.title, version.sha256, version.size)
    for study in (
        Study.objects.using(alias).filter(name="rotation", job__state=State.DONE).select_related("job").defer("found")
    ):
        yield Named(study.file, str(study))
