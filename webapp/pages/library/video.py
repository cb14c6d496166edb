"""A video's page: its player, and its tracks as they come in."""

import hashlib
import json
from functools import lru_cache, partial
from itertools import groupby
from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.assets import files, sending
from webapp.assets.models import Asset, Proxy
from webapp.assets.tasks import request_proxy
from webapp.detections import persistence, sources
from webapp.detections.models import Line, Page, Run
from webapp.engine.selection import Selection
from webapp.engine.video import roles
from webapp.jobs.models import State
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.review import entries
from webapp.review.models import SHOWN, Entry

_BATCH = 50  # pieces in one fragment, so that a new line does not send all the others again
_BATCH_SECONDS = 120  # of video whose entries share a fragment, for the same reason


def regions(run: Run, version: str) -> fragments.Regions:
    """`version` changes with the asset's entries. Until a run is entered there are none, and its pieces are shown."""
    asset = run.asset
    if run.is_current or sources.entered_pages(asset).exists():
        tracks = [
            Fragment("video/tracks.html", key, partial(_entries, serials)) for key, serials in _batches(asset, version)
        ]
    else:
        pieces = run.pages.filter(stage=Page.Stage.PIECES)
        tracks = [
            Fragment(
                "video/tracks.html", f"{page}-{first}-{min(count - first, _BATCH)}", partial(_pieces, run, page, first)
            )
            for page, count in pieces.values_list("pk", Count("lines")).order_by("number")
            for first in range(0, count, _BATCH)
        ]
    # A stream may go on past the length that it states. Where it ends is then not known.
    is_misstated = run.timing.read[1] > (asset.duration or 0) + 1
    timings, parts = run.timings, Selection.outermost(run.all_selections, None if is_misstated else asset.duration)
    read = [each.read for each in timings]
    if run.kept_limit_fields:
        read = sorted((part.start, min(part.until, run.timing.read[1])) for part in parts)
    spans = json.dumps({"read": read, "lost": [loss for each in timings for loss in each.lost]})
    partial_ones = {"asset": asset, "parts": [part for part in parts if part.is_partial]}
    return {
        "player": [_player(asset)],
        "spans": [Fragment("live/data.html", spans, dict)],
        "limits": [Fragment("video/limits.html", f"{run.pk}-{run.is_current}", lambda: partial_ones)],
        "tracks": tracks or [Fragment("video/no_tracks.html", f"none-{run.pk}-{run.state}", lambda: {"run": run})],
    }


@lru_cache(maxsize=16)
def _batches(asset: Asset, version: str) -> list[tuple[str, list[int]]]:
    """Lines are grouped by time, so that an edit changes one group's key and no other's."""
    rows = entries.in_order(asset).filter(state__in=SHOWN).values_list("start", "serial", "revision")
    groups = (list(group) for _, group in groupby(rows, lambda row: row[0] // _BATCH_SECONDS))
    return [(hashlib.sha256(repr(group).encode()).hexdigest()[:20], [row[1] for row in group]) for group in groups]


def _entries(serials: list[int]) -> fragments.Context:
    return {
        "lines": Entry.objects.filter(pk__in=serials).select_related("line").order_by("start", "position", "serial")
    }


def _pieces(run: Run, page: UUID, first: int) -> fragments.Context:
    lines = list(Line.objects.filter(page=page, position__range=(first, first + _BATCH - 1)))
    for line in lines:
        line.role = roles.likely(persistence.as_result(line), run.asset.frame_size)
    return {"lines": lines}


def _player(asset: Asset) -> Fragment:
    """Its key changes only with its source, so that nothing interrupts a video that is playing."""
    proxy = Proxy.objects.filter(asset=asset).select_related("job").first()
    if proxy and proxy.job.state == State.DONE:
        source = {"source": f"{reverse('play', args=[asset.team_id, asset.pk])}?proxy", "origin": 0}
    elif asset.browser_type:
        source = {"source": reverse("play", args=[asset.team_id, asset.pk]), "origin": asset.origin}
    else:
        context = {"asset": asset, "job": proxy and proxy.job}
        return Fragment("video/converting.html", f"converting-{proxy and proxy.job.revision}", lambda: context)
    return Fragment("video/player.html", str(source["source"]), lambda: {"asset": asset, **source})


def _video(membership: Membership, asset_id: UUID) -> Asset:
    return get_object_or_404(membership.team.assets, pk=asset_id, is_video=True)


@team_view()
@require_safe
def play(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    asset = _video(membership, asset_id)
    if "proxy" in request.GET:
        return sending.stored(files.proxy(asset), "video/mp4", {})
    if not asset.browser_type:
        raise Http404
    return sending.stored(files.original(asset), asset.browser_type, {})


@team_view(Role.MEMBER)
@require_POST
def convert(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    """For a browser that cannot play what most do."""
    if request_proxy(_video(membership, asset_id), membership.user).state == State.DONE:
        messages.info(request, "The player already has a copy. If that does not play either, try another browser.")
    else:
        messages.success(request, "A copy for the browser is being made. The player switches to it when it is ready.")
    return redirect("asset", membership.team_id, asset_id)
