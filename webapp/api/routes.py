"""The routes under /api/v1. A token stands for one user in one team."""

from datetime import date
from typing import Annotated, Any, Literal
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, File, Query, Router, Schema, Status
from ninja.errors import HttpError
from ninja.files import UploadedFile
from pydantic import Field

from webapp.accounts.models import Membership, Role
from webapp.assets.models import Asset
from webapp.detections import library
from webapp.detections.models import Run
from webapp.engine.video.limits import Limits
from webapp.review import entries
from webapp.review.changes import Change, Text, Time
from webapp.review.models import SHOWN, Entry
from webapp.review.revising import Action
from webapp.search import finding

router = Router()
Reply = dict[str, Any]


class RunRequest(Schema):
    models: Literal["auto", "pretrained", "builtin", "classic"] = "auto"
    start: Time = 0
    end: Time | None = None
    region: tuple[float, float, float, float] = (0, 0, 100, 100)


class Verdict(Schema):
    verdict: Literal["accept", "reject", "correct"]
    text: Text | None = None
    revision: int | None = None


class Search(Schema):
    q: Annotated[str, Field(max_length=finding.LONGEST_QUERY)]
    kind: Literal["", "image", "video"] = ""
    role: Literal["", "subtitle", "caption", "ticker", "credits", "logo", "scene"] = ""
    since: date | None = None
    until: date | None = None
    limit: Annotated[int, Field(ge=1, le=200)] = 50
    after: Annotated[int, Field(gt=-(2**62), lt=2**62)] | None = None


def _membership(request: HttpRequest, role: Role = Role.VIEWER) -> Membership:
    membership: Membership = request.auth  # type: ignore[attr-defined]
    if not membership.has_role(role):
        raise HttpError(403, f"This needs the role {role}.")
    return membership


def line_reply(entry: Entry) -> Reply:
    names = ("id", "text", "confidence", "polygon", "page", "state", "revision")
    return {name: getattr(entry, name) for name in (*names, *(("start", "end", "role", "path") if entry.role else ()))}


def _asset_reply(asset: Asset) -> Reply:
    runs = list(asset.runs.select_related("job").defer("place"))
    newest, current = runs[0], next((run for run in runs if run.is_current), None)
    shown: Run = newest if newest.job.state == "failed" else Run.to_show(runs) or newest
    is_cancelled = shown.state == "cancelled"
    return {
        "id": asset.pk,
        "name": asset.name,
        "kind": "video" if asset.is_video else "image",
        "state": "failed" if is_cancelled else shown.state,
        "progress": shown.job.progress,
        "error": "The reading was cancelled." if is_cancelled else shown.job.error or None,
        "run": current and current.pk,
        "models": current and current.model_names,
        "warnings": current.warnings if current else [],
        "lines": [line_reply(entry) for entry in entries.in_order(asset).filter(state__in=SHOWN).exclude(text="")],
    }


@router.post("/assets", response={200: Reply, 201: Reply}, url_name="upload")
def upload(request: HttpRequest, file: File[UploadedFile]) -> Status[Reply]:
    membership = _membership(request, Role.MEMBER)
    if (file.size or 0) > settings.MAX_UPLOAD_BYTES:
        raise HttpError(413, library.too_large_message())
    asset, new = library.upload(file.chunks(), file.name or "", membership)
    return Status(201 if new else 200, _asset_reply(asset))


@router.get("/assets/{uuid:asset_id}")
def show_asset(request: HttpRequest, asset_id: UUID) -> Reply:
    return _asset_reply(get_object_or_404(_membership(request).team.assets, pk=asset_id))


@router.post("/assets/{uuid:asset_id}/runs", response={201: Reply})
def read_again(request: HttpRequest, asset_id: UUID, wanted: Body[RunRequest] = RunRequest()) -> Status[Reply]:  # noqa: B008
    asset = get_object_or_404(_membership(request).team.assets, pk=asset_id)
    membership = _membership(request, Role.MEMBER)
    try:
        limits = Limits.in_percent(wanted.start, wanted.end, wanted.region)
    except ValueError as error:
        raise HttpError(422, str(error)) from error
    run = library.read_again(asset, membership, wanted.models, limits)
    return Status(201, {"id": run.pk, "asset": asset.pk, "state": run.state, "models": run.model_names})


@router.post("/lines/{uuid:line_id}/review")
def review(request: HttpRequest, line_id: UUID, verdict: Verdict) -> Reply:
    get_object_or_404(_membership(request).team.entries, id=line_id)
    action = Action(_membership(request, Role.REVIEWER))
    text = verdict.text if verdict.verdict == "correct" else verdict.text or None
    action.revise([Change(id=line_id, verdict=verdict.verdict, text=text, revision=verdict.revision)])
    return line_reply(action.touched[0])


@router.get("/search")
def search(request: HttpRequest, wanted: Query[Search]) -> Reply:
    query = finding.Query(wanted.q, wanted.kind, wanted.role, wanted.since, wanted.until)
    hits = finding.find(_membership(request).team, query, wanted.limit + 1, wanted.after)
    items = [
        {"asset": hit.entry.asset_id, "name": hit.entry.asset.name, **line_reply(hit.entry), "exact": hit.is_exact}
        for hit in hits[: wanted.limit]
    ]
    return {"items": items, "after": hits[-2].cursor if len(hits) > wanted.limit else None}
