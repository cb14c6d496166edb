"""The library: a team's assets, newest first, and uploading to it."""

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Prefetch, TextField
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role, Team
from webapp.assets import intake
from webapp.assets.models import Asset
from webapp.assets.quotas import OverQuota
from webapp.detections import library
from webapp.detections.models import Run
from webapp.engine.errors import FORMAT_NAMES, UnreadableFile
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.ml import download_notice

PAGE_SIZE = 36  # cards; it fills whole rows of two, three, four or six


def _notices() -> list[Fragment]:
    return [*fragments.worker_notice(), *download_notice.notice(dismissable=True)]


def mark(team: Team, query: QueryDict, once: fragments.Once) -> object:
    count = once((team, "assets"), team.assets.count)
    page = Paginator(range(count), PAGE_SIZE).get_page(query.get("page"))
    first = (page.number - 1) * PAGE_SIZE
    shown = team.assets.order_by("-created_at").values("pk")[first : first + PAGE_SIZE]
    runs = Run.objects.filter(asset__in=shown).order_by("created_at")
    cards = runs.values_list(Cast("pk", TextField()), "job__revision", Cast("asset__summary__version", TextField()))
    return count, list(cards), once("notices", lambda: [notice.key for notice in _notices()])


def regions(membership: Membership, query: QueryDict) -> fragments.Regions:
    listed = membership.team.assets.order_by("-created_at")
    page = Paginator(listed.values_list("created_at", flat=True), PAGE_SIZE).get_page(query.get("page"))
    assets = listed.filter(created_at__in=list(page))  # the index alone finds a page's dates, however far down it is
    assets = assets.select_related("summary").prefetch_related(
        Prefetch("runs", Run.objects.select_related("job").defer("place"))
    )
    count = page.paginator.count
    return {
        "notice": _notices(),
        "count": [Fragment("library/count.html", f"count-{count}", lambda: {"count": count})],
        "cards": [_card(asset, run) for asset in assets if (run := Run.to_show(asset.runs.all()))],
        "empty": [] if count else [Fragment("library/empty.html", "empty", lambda: {"formats": FORMAT_NAMES})],
        "pager": fragments.pager(page),
    }


def _card(asset: Asset, run: Run) -> Fragment:
    summary = getattr(asset, "summary", None)
    key = f"{run.pk}-{run.job.revision}-{summary and summary.version}"
    return Fragment("library/card.html", key, lambda: {"asset": asset, "run": run, "summary": summary})


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    limit = {"max_bytes": settings.MAX_UPLOAD_BYTES, "too_large": library.too_large_message()}
    return fragments.render_page(request, "library/page.html", membership, regions(membership, request.GET), **limit)


@team_view(Role.MEMBER)
@require_POST
def upload(request: HttpRequest, membership: Membership) -> JsonResponse:
    """One file in the field `file`. The field `name` may give its name with its folders, which a browser strips."""
    file = request.FILES.get("file")
    if file is None:
        return JsonResponse({"error": "The request holds no file."}, status=400)
    name = request.POST.get("name") or file.name or ""
    if (file.size or 0) > settings.MAX_UPLOAD_BYTES:
        return JsonResponse({"name": name, "error": library.too_large_message()}, status=413)
    try:
        asset, new = library.upload(intake.content_of(file), name, membership)
    except (UnreadableFile, OverQuota) as error:
        return JsonResponse({"name": name, "error": str(error)}, status=413 if isinstance(error, OverQuota) else 422)
    reply = {"id": asset.pk, "name": asset.name, "url": reverse("asset", args=[asset.team_id, asset.pk]), "new": new}
    return JsonResponse(reply, status=201 if new else 200)
