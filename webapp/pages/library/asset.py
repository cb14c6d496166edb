"""An asset's page and its files."""

from functools import cache
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Max, Sum
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role, Team
from webapp.assets import files, sending, store
from webapp.assets.models import Asset
from webapp.detections import library, sources
from webapp.detections.models import Page, Run
from webapp.engine.results import ROLES
from webapp.engine.zoo.names import PRESETS
from webapp.jobs import recovery
from webapp.jobs.models import ACTIVE
from webapp.pages.access import team_view
from webapp.pages.forms import ReadingForm
from webapp.pages.library import video
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.review import overwrites
from webapp.registry.defaults import PresetUnavailable
from webapp.review import entries
from webapp.review.models import State, Summary


def _shown_run(membership: Membership, asset_id: UUID) -> Run:
    runs = Run.objects.filter(asset__team=membership.team, asset_id=asset_id)
    run = Run.to_show(runs.select_related("asset__uploaded_by", "job", "locator", "verifier", "reader").defer("place"))
    if run is None:
        raise Http404
    return run


def _asset(membership: Membership, asset_id: UUID) -> Asset:
    return get_object_or_404(membership.team.assets, pk=asset_id)


def mark(team: Team, query: QueryDict, once: fragments.Once, asset_id: UUID) -> object:
    runs = Run.objects.filter(asset_id=asset_id)
    rows = list(
        runs.values_list("pk", "job__state", "job__revision", "asset__summary__version", "asset__proxy__job__revision")
    )
    return rows, any(row[1] in ACTIVE for row in rows) and once("workers", recovery.live_workers) > 0


def regions(membership: Membership, query: QueryDict, asset_id: UUID) -> fragments.Regions:
    """The status is that of the run which is under way, if any. The text is that of the entries."""
    run = _shown_run(membership, asset_id)
    asset, source = run.asset, sources.run_of(run.asset) or run
    summary = Summary.objects.filter(asset=asset).first()
    version, has_text = str(summary and summary.version), sources.has_text(source)
    number = Paginator(range(asset.page_count), 1).get_page(query.get("page")).number
    context = {"asset": asset, "run": run, "source": source, "has_text": has_text, "number": number, "summary": summary}
    return {
        "downloads": [Fragment("asset/downloads.html", f"downloads-{has_text}", lambda: context)],
        "notice": fragments.worker_notice() if run.job.is_active else [],
        "status": [Fragment("asset/status.html", f"status-{run.pk}-{run.job.revision}", lambda: context)],
        "facts": [Fragment("asset/facts.html", f"facts-{source.pk}-{version}", lambda: context)],
        **overwrites.regions(membership),
        **(video.regions(source, version) if asset.is_video else _page_regions(run, number)),
    }


def _page_regions(run: Run, number: int) -> fragments.Regions:
    asset, page = run.asset, sources.pages_of(run.asset, number).get(number)
    context = {"asset": asset, "run": run, "page": page, "number": number}
    # Only a change to this page replaces it, so that a selection on it survives the rest of the job.
    marks = asset.entries.filter(page=number).aggregate(Sum("revision"), Max("pk"), Count("pk"))
    check = asset.checks.filter(page=number).select_related("author").first()
    content = "-".join(map(str, marks.values())) if page else f"unread-{run.job.is_active}"
    lines = cache(lambda: {**context, **_lines(asset, page), "check": check})
    return {
        "picture": [Fragment("asset/picture.html", f"picture-{content}", lines)],
        "lines": [Fragment("asset/lines.html", f"lines-{content}-{check and check.pk}", lines)],
        "pager": fragments.pager(Paginator(range(asset.page_count), 1).page(number)),
    }


def _lines(asset: Asset, page: Page | None) -> fragments.Context:
    if page is None:
        return {}
    found = list(entries.in_order(asset).filter(page=page.number).select_related("line"))
    turned_away = [entry for entry in found if entry.state in (State.MISSED, State.REJECTED)]
    far_misses = page.lines.filter(rejected=True, position__gte=entries.NEAR_MISSES).defer("words", "characters")
    return {"lines": [entry for entry in found if entry.is_shown], "rejected": [*turned_away, *far_misses]}


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    run = _shown_run(membership, asset_id)
    parts = regions(membership, request.GET, asset_id)
    may_delete = run.asset.may_be_deleted_by(membership)
    template = "video/page.html" if run.asset.is_video else "asset/picture_page.html"
    context = {"asset": run.asset, "run": run, "may_delete": may_delete, "roles": ROLES, "presets": PRESETS}
    return fragments.render_page(request, template, membership, parts, **context)


@team_view(Role.MEMBER)
@require_POST
def delete(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    asset = _asset(membership, asset_id)
    if not asset.may_be_deleted_by(membership):
        raise PermissionDenied("Only an admin can delete what someone else uploaded.")
    library.delete(asset, membership)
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


def _jpeg(request: HttpRequest, name: str) -> HttpResponse:
    """A browser may keep the picture, but must ask each time, so that access is checked each time."""
    if (size := store.size(name)) is None:
        raise Http404
    tag = f'"{size}"'  # its name holds the original's digest
    response = get_conditional_response(request, tag) or HttpResponse(store.file(name).read_bytes(), "image/jpeg")
    response["ETag"], response["Cache-Control"] = tag, "private, no-cache"
    return response


@team_view()
@require_safe
def original(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    return sending.original(_asset(membership, asset_id))


@team_view(Role.MEMBER)
@require_POST
def read_again(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    asset = _asset(membership, asset_id)
    form = ReadingForm(request.POST, duration=asset.duration)
    faults = list(dict.fromkeys(str(fault) for faults in form.errors.values() for fault in faults))
    try:
        if not faults:
            library.read_again(asset, membership, form.cleaned_data["models"] or "auto", form.selection)
    except PresetUnavailable as error:
        faults.append(str(error))
    if faults:
        messages.error(request, f"The file was not read again. {' '.join(faults)}")
    return redirect("asset", membership.team_id, asset_id)
