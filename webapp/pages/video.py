"""A video's page: its player, its tracks as they come in, and reading a part of it again."""

import json
from functools import partial
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.assets import files
from webapp.assets.models import Asset, Proxy
from webapp.assets.tasks import request_proxy
from webapp.detections import library, stored
from webapp.detections.models import Line, Run
from webapp.engine.video import roles
from webapp.jobs.models import State
from webapp.pages import live, sent_files
from webapp.pages.access import team_view
from webapp.pages.forms import LimitsForm
from webapp.pages.live import Fragment

_BATCH = 50  # lines in a fragment; while a job runs, only the last one changes


def regions(run: Run) -> live.Regions:
    asset, timing = run.asset, run.timing
    lines = Line.objects.filter(page__run=run, rejected=False)
    count, is_done = lines.count(), run.job.state == State.DONE
    version = f"{run.pk}-{is_done}"
    tracks = [
        Fragment("video/tracks.html", f"{version}-{first}-{min(count - first, _BATCH)}", partial(_tracks, run, first))
        for first in range(0, count, _BATCH)
    ]
    spans = json.dumps({"read": timing.read, "lost": timing.lost})
    return {
        "player": [_player(asset)],
        "spans": [Fragment("video/spans.html", spans, dict)],
        "limits": [Fragment("video/limits.html", str(run.pk), lambda: {"asset": asset, "limits": run.limits})],
        "tracks": tracks or [Fragment("video/no_tracks.html", f"{version}-{run.job.is_active}", lambda: {"run": run})],
    }


def _tracks(run: Run, first: int) -> live.Context:
    rows = Line.objects.filter(page__run=run, rejected=False, position__range=(first, first + _BATCH - 1))
    lines = list(rows)
    if run.job.state != State.DONE:
        for line in lines:
            line.role = roles.likely(stored.as_result(line), run.asset.frame_size)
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
        return sent_files.response(files.proxy(asset), "video/mp4", {})
    if not asset.browser_type:
        raise Http404
    return sent_files.response(files.original(asset), asset.browser_type, {})


@team_view(Role.MEMBER)
@require_POST
def convert(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    """For a browser that cannot play what most do."""
    request_proxy(_video(membership, asset_id), membership.user)
    messages.success(request, "A copy for the browser is being made. The player will switch to it when it is ready.")
    return redirect("asset", membership.team_id, asset_id)


@team_view(Role.MEMBER)
@require_POST
def read_again(request: HttpRequest, membership: Membership, asset_id: UUID) -> HttpResponse:
    asset = _video(membership, asset_id)
    form = LimitsForm(request.POST, duration=asset.duration)
    if form.is_valid():
        library.read_again(asset, form.limits, membership)
    else:
        faults = dict.fromkeys(str(fault) for faults in form.errors.values() for fault in faults)
        messages.error(request, f"The video was not read again. {' '.join(faults)}")
    return redirect("asset", membership.team_id, asset_id)
