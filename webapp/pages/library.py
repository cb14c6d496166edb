"""The library: a team's assets, newest first, and uploading to it."""

from functools import partial

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.assets.models import Asset
from webapp.detections import library
from webapp.detections.models import Line, Run
from webapp.engine.unreadable import FORMAT_NAMES, UnreadableFile
from webapp.pages import live, model_notice
from webapp.pages.access import team_view
from webapp.pages.body_limits import too_large_message
from webapp.pages.live import Fragment

PAGE_SIZE = 36
_BOXES_ON_A_CARD, _LINES_ON_A_CARD = 150, 12
_LONGEST_NAME = 1000  # characters; the end of a longer one is kept


def regions(membership: Membership, query: QueryDict) -> live.Regions:
    assets = membership.team.assets.order_by("-created_at", "pk")
    runs = Prefetch("runs", Run.objects.select_related("job").defer("place"))
    page = Paginator(assets.prefetch_related(runs), PAGE_SIZE).get_page(query.get("page"))
    shown = [(asset, run) for asset in page if (run := Run.to_show(asset.runs.all()))]
    count = page.paginator.count
    return {
        "notice": [*live.worker_notice(), *model_notice.notice(dismissable=True)],
        "count": [Fragment("library/count.html", f"count-{count}", lambda: {"count": count})],
        "cards": [
            Fragment("library/card.html", f"{run.pk}-{run.job.revision}", partial(_card, asset, run))
            for asset, run in shown
        ],
        "empty": [] if count else [Fragment("library/empty.html", "empty", lambda: {"formats": FORMAT_NAMES})],
        "pager": live.pager(page),
    }


def _card(asset: Asset, run: Run) -> live.Context:
    first = run.pages.filter(error="").first()
    most = _LINES_ON_A_CARD if asset.is_video else _BOXES_ON_A_CARD
    return {
        "asset": asset,
        "run": run,
        "page": first,
        "lines": list(first.lines.filter(rejected=False).defer("words", "characters")[:most]) if first else [],
        "line_count": Line.objects.filter(page__run=run, rejected=False).count(),
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    limit = {"max_bytes": settings.MAX_UPLOAD_BYTES, "too_large": too_large_message()}
    return live.render_page(request, "library/page.html", membership, regions(membership, request.GET), **limit)


@team_view(Role.MEMBER)
@require_POST
def upload(request: HttpRequest, membership: Membership) -> JsonResponse:
    """One file in the field `file`. The field `name` may give its name with its folders, which a browser strips."""
    file = request.FILES.get("file")
    if file is None:
        return JsonResponse({"error": "The request holds no file."}, status=400)
    name = (request.POST.get("name") or file.name or "untitled").replace("\0", "")[-_LONGEST_NAME:]
    if (file.size or 0) > settings.MAX_UPLOAD_BYTES:
        return JsonResponse({"name": name, "error": too_large_message()}, status=413)
    try:
        asset, new = library.upload(file.chunks(), name, membership)
    except UnreadableFile as error:
        return JsonResponse({"name": name, "error": str(error)}, status=422)
    reply = {"id": asset.pk, "name": asset.name, "url": reverse("asset", args=[asset.team_id, asset.pk]), "new": new}
    return JsonResponse(reply, status=201 if new else 200)
