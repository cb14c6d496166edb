"""An asset's page, its files and its exports."""

from pathlib import Path, PurePosixPath
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.assets import files
from webapp.assets.models import Asset
from webapp.detections import library, stored
from webapp.detections.models import Page, Run
from webapp.engine.exports import FORMATS
from webapp.engine.results import ROLES
from webapp.pages import live, sent_files, video
from webapp.pages.access import team_view
from webapp.pages.live import Fragment


def _shown_run(membership: Membership, asset_id: UUID) -> Run:
    runs = Run.objects.filter(asset__team=membership.team, asset_id=asset_id)
    run = Run.to_show(runs.select_related("asset__uploaded_by", "job", "locator", "verifier", "reader").defer("place"))
    if run is None:
        raise Http404
    return run


def _asset(membership: Membership, asset_id: UUID) -> Asset:
    return get_object_or_404(membership.team.assets, pk=asset_id)


def regions(membership: Membership, query: QueryDict, asset_id: UUID) -> live.Regions:
    run = _shown_run(membership, asset_id)
    context = {"asset": run.asset, "run": run}
    has_text = run.pages.filter(error="").exists()
    return {
        "downloads": [
            Fragment("asset/downloads.html", f"downloads-{has_text}", lambda: {**context, "has_text": has_text})
        ],
        "notice": live.worker_notice() if run.job.is_active else [],
        "status": [Fragment("asset/status.html", f"status-{run.pk}-{run.job.revision}", lambda: context)],
        **(video.regions(run) if run.asset.is_video else _page_regions(run, query)),
    }


def _page_regions(run: Run, query: QueryDict) -> live.Regions:
    position = Paginator(range(run.asset.page_count), 1).get_page(query.get("page"))
    page = run.pages.filter(number=position.number).first()
    context = {"asset": run.asset, "run": run, "page": page, "number": position.number}
    # A page that has been read never changes, so a selection on it survives the rest of the job.
    content = page.pk if page else f"unread-{run.job.is_active}"
    return {
        "picture": [Fragment("asset/picture.html", f"picture-{content}", lambda: {**context, **_lines(page)})],
        "lines": [Fragment("asset/lines.html", f"lines-{content}", lambda: {**context, **_lines(page)})],
        "pager": live.pager(position),
    }


def _lines(page: Page | None) -> live.Context:
    lines = list(page.lines.defer("words")) if page else []
    return {
        "lines": [line for line in lines if not line.rejected],
        "rejected": [line for line in lines if line.rejected],
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    run = _shown_run(membership, asset_id)
    parts = regions(membership, request.GET, asset_id)
    may_delete = run.asset.may_be_deleted_by(membership)
    template = "video/page.html" if run.asset.is_video else "asset/picture_page.html"
    context = {"asset": run.asset, "run": run, "may_delete": may_delete, "roles": ROLES}
    return live.render_page(request, template, membership, parts, **context)


@team_view(Role.MEMBER)
@require_POST
def delete(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    asset = _asset(membership, asset_id)
    if not asset.may_be_deleted_by(membership):
        raise PermissionDenied("Only an admin can delete what someone else uploaded.")
    library.delete(asset)
    messages.success(request, f"Deleted {asset.name}.")
    return redirect("library", membership.team_id)


@team_view()
@require_safe
def thumbnail(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    return _jpeg(request, files.thumbnail(_asset(membership, asset_id)))


@team_view()
@require_safe
def preview(request: HttpRequest, membership: Membership, asset_id: UUID, number: int) -> HttpResponse:
    return _jpeg(request, files.preview(_asset(membership, asset_id), number))


def _jpeg(request: HttpRequest, path: Path) -> HttpResponse:
    """A browser may keep the picture, but must ask each time, so that access is checked each time."""
    try:
        tag = f'"{path.stat().st_mtime_ns}"'
        response = get_conditional_response(request, tag) or HttpResponse(path.read_bytes(), "image/jpeg")
    except OSError:
        raise Http404 from None
    response["ETag"], response["Cache-Control"] = tag, "private, no-cache"
    return response


@team_view()
@require_safe
def original(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    asset = _asset(membership, asset_id)
    return sent_files.response(files.original(asset), "application/octet-stream", _saved_as(asset.base_name))


@team_view()
@require_safe
def export(request: HttpRequest, membership: Membership, asset_id: UUID, format_name: str) -> HttpResponse:
    run = _shown_run(membership, asset_id)
    result = stored.file_result(run)
    chosen = FORMATS.get(format_name)
    if chosen is None or not result.pages or (chosen.is_timed and not result.timing):
        raise Http404
    text = chosen.header + chosen.render(result, request.GET.getlist("role"))
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    content = text.encode("utf-8-sig" if format_name == "csv" else "utf-8")
    name = f"{PurePosixPath(run.asset.base_name).stem}{'' if run.is_current else ' (unfinished)'}.{chosen.suffix}"
    return HttpResponse(content, f"{chosen.content_type}; charset=utf-8", headers=_saved_as(name))


def _saved_as(name: str) -> dict[str, str]:
    printable = "".join(character if character.isprintable() else " " for character in name)
    return {"Content-Disposition": content_disposition_header(True, printable) or "attachment"}
