"""Assets, their runs, and their text."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.conf import settings
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_list_or_404, get_object_or_404
from ninja import Body, File, Form, Query, Router, Schema, Status
from ninja.errors import HttpError
from ninja.files import UploadedFile
from pydantic import BaseModel, Field

from webapp.accounts.models import Role
from webapp.api.access import asker, needs, team_of
from webapp.api.lines import Line, Standing, line_reply, page_of_lines
from webapp.api.schemas import Deleted, Paged, Paging, Reply
from webapp.assets import intake, models
from webapp.detections import library
from webapp.detections import models as detections
from webapp.engine.selection import Selection
from webapp.engine.zoo.names import PresetName
from webapp.review import entries
from webapp.review.changes import Time

router = Router(tags=["Assets"], exclude_unset=True)


class Asset(Schema):
    id: UUID
    name: str
    kind: Literal["image", "video"]
    sha256: str
    size: int
    page_count: int
    duration: float | None
    created_at: datetime
    state: Literal["queued", "running", "done", "partial", "failed"] = Field(
        description="A first reading that was cancelled counts as failed."
    )
    progress: float
    error: str | None
    job: UUID = Field(description="The one that `state` is of.")
    run: UUID | None = Field(description="The current run. Null until one is done.")
    models: dict[str, str] | None
    warnings: list[str]


class AssetWithLines(Asset):
    lines: list[Line] = Field(description="The reviewed text, without rejected lines.")


class Run(Schema):
    id: UUID
    asset: UUID
    job: UUID
    state: Literal["queued", "running", "done", "partial", "failed", "cancelled"]
    is_current: bool
    models: dict[str, str]
    warnings: list[str]
    created_at: datetime


class RunRequest(BaseModel):
    """The times and the region, in percent from the left and top, are for videos."""

    models: PresetName = "auto"
    start: Time = 0
    end: Time | None = None
    region: tuple[float, float, float, float] = (0, 0, 100, 100)


class AssetFilters(Paging):
    kind: Literal["image", "video"] | None = None
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None


class LineFilters(Paging):
    state: Standing | None = Field(None, description="By default, all that counts as the asset's text.")


def asset_of(request: HttpRequest, asset_id: UUID) -> models.Asset:
    return get_object_or_404(team_of(request).assets, pk=asset_id)


def _runs() -> QuerySet[detections.Run]:
    runs = detections.Run.objects.select_related("job", "locator", "verifier", "reader")
    return runs.defer("place", "verifier__report", "reader__report")


def _asset_reply(asset: models.Asset, runs: Sequence[detections.Run]) -> Reply:
    newest, current = runs[0], next((run for run in runs if run.is_current), None)
    shown = detections.Run.to_show(runs) or newest
    is_cancelled = shown.state == "cancelled"
    return {
        **{
            name: getattr(asset, name)
            for name in ("id", "name", "sha256", "size", "page_count", "duration", "created_at")
        },
        "kind": "video" if asset.is_video else "image",
        "state": "failed" if is_cancelled else shown.state,
        "progress": shown.job.progress,
        "error": "The reading was cancelled." if is_cancelled else shown.job.error or None,
        "job": shown.job_id,
        "run": current and current.pk,
        "models": current and current.model_names,
        "warnings": current.warnings if current else [],
    }


def _with_lines(asset: models.Asset) -> Reply:
    return {
        **_asset_reply(asset, get_list_or_404(_runs(), asset=asset)),
        "lines": [line_reply(each) for each in entries.text_of(asset)],
    }


def _run_reply(run: detections.Run) -> Reply:
    return {**vars(run), "asset": run.asset_id, "job": run.job_id, "state": run.state, "models": run.model_names}


@router.get("/assets", response=Paged[Asset], url_name="upload")
def list_assets(request: HttpRequest, wanted: Query[AssetFilters]) -> Reply:
    assets = team_of(request).assets.prefetch_related(Prefetch("runs", _runs(), "all_runs"))
    if wanted.kind:
        assets = assets.filter(is_video=wanted.kind == "video")
    page = wanted.page(assets.filter(sha256=wanted.sha256) if wanted.sha256 else assets)
    return {**page, "items": [_asset_reply(asset, asset.all_runs) for asset in page["items"] if asset.all_runs]}


@router.post("/assets", response={200: AssetWithLines, 201: AssetWithLines}, url_name="upload", **needs(Role.MEMBER))
def upload_asset(request: HttpRequest, file: File[UploadedFile], name: Form[str] = "") -> Status[Reply]:
    """Starts reading it. A file that the team already has gives 200. `name` may give it one with folders."""
    if (file.size or 0) > settings.MAX_UPLOAD_BYTES:
        raise HttpError(413, library.too_large_message())
    asset, new = library.upload(intake.content_of(file), name or file.name or "", asker(request))
    return Status(201 if new else 200, _with_lines(asset))


@router.get("/assets/{uuid:asset_id}", response=AssetWithLines)
def get_asset(request: HttpRequest, asset_id: UUID) -> Reply:
    return _with_lines(asset_of(request, asset_id))


@router.delete("/assets/{uuid:asset_id}", response=Deleted, **needs(Role.MEMBER))
def delete_asset(request: HttpRequest, asset_id: UUID) -> Reply:
    """With its runs and reviews, for good. Only an admin can delete what someone else uploaded."""
    asset = asset_of(request, asset_id)
    if not asset.may_be_deleted_by(asker(request)):
        raise HttpError(403, "Only an admin can delete what someone else uploaded.")
    library.delete(asset, asker(request))
    return {"deleted": asset_id}


@router.get("/assets/{uuid:asset_id}/lines", response=Paged[Line])
def list_lines(request: HttpRequest, asset_id: UUID, wanted: Query[LineFilters]) -> Reply:
    """In reading order."""
    asset = asset_of(request, asset_id)
    lines = asset.entries.filter(state=wanted.state) if wanted.state else entries.text_of(asset)
    return page_of_lines(wanted.page(lines, entries.ORDER))


@router.get("/assets/{uuid:asset_id}/runs", response=Paged[Run])
def list_runs(request: HttpRequest, asset_id: UUID, paging: Query[Paging]) -> Reply:
    page = paging.page(_runs().filter(asset=asset_of(request, asset_id)))
    return {**page, "items": [_run_reply(run) for run in page["items"]]}


@router.post("/assets/{uuid:asset_id}/runs", response={201: Run}, **needs(Role.MEMBER))
def read_again(request: HttpRequest, asset_id: UUID, wanted: Body[RunRequest] = RunRequest()) -> Status[Reply]:  # noqa: B008
    """All that was reviewed is kept. With times or a region, so is all that lies outside them."""
    asset = asset_of(request, asset_id)
    try:
        selection = Selection.in_percent(wanted.start, wanted.end, wanted.region)
    except ValueError as error:
        raise HttpError(422, str(error)) from error
    return Status(201, _run_reply(library.read_again(asset, asker(request), wanted.models, selection)))
