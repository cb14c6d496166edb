"""The models page: what the team reads with, its versions, and changing either."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts.models import Membership, Role
from webapp.assets.quotas import OverQuota
from webapp.detections import library
from webapp.engine.datasets.sample import DatasetError
from webapp.engine.zoo.model_files import ModelFileError
from webapp.engine.zoo.names import PRESETS
from webapp.jobs.models import ACTIVE
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.ml import uploads
from webapp.pages.ml.versions import model_version
from webapp.registry import activation, versions
from webapp.registry.defaults import PresetUnavailable
from webapp.registry.models import Training

_CHANGES_SHOWN = 10  # the latest activations; the audit log has the rest


def regions(membership: Membership, query: QueryDict) -> fragments.Regions:
    team, chosen = membership.team, activation.current(membership.team)
    listed = (
        team.model_versions.select_related("author", "dataset_version__dataset").defer("report").order_by("-number")
    )
    under_way = Training.objects.filter(job__team=team, job__state__in=ACTIVE).select_related("job")
    changes = team.activations.filter(number__gt=0).select_related("author", "verifier", "reader")[:_CHANGES_SHOWN]
    rows = [
        Fragment("jobs/row.html", f"{each.pk}-{each.job.revision}", partial(dict, job=each.job)) for each in under_way
    ]
    for version in listed:
        is_active = version in (chosen.verifier, chosen.reader)
        rows.append(
            Fragment(
                "models/row.html", f"{version.pk}-{is_active}", partial(dict, version=version, is_active=is_active)
            )
        )
    return {
        "notice": [],
        "active": [
            Fragment("models/active.html", f"active-{chosen.number}", lambda: {"chosen": chosen, "presets": PRESETS})
        ],
        "versions": rows or [Fragment("models/empty.html", "empty", dict)],
        "changes": [Fragment("models/changes.html", f"changes-{chosen.number}", lambda: {"changes": changes})],
    }


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    team = membership.team
    is_offered = membership.is_admin and team.assets.exists()
    unread = library.read_otherwise(team, activation.models_for(team)).count() if is_offered else 0
    return fragments.render_page(
        request, "models/page.html", membership, regions(membership, request.GET), unread=unread
    )


@contextmanager
def _explained(request: HttpRequest, membership: Membership) -> Iterator[None]:
    try:
        yield
    except (activation.Refused, PresetUnavailable) as error:
        messages.error(request, f"Nothing has changed. {error}")
    else:
        messages.success(request, f"New files are read with {activation.current(membership.team)}.")


@team_view(Role.ADMIN)
@require_POST
def activate(request: HttpRequest, membership: Membership, version_id: UUID) -> HttpResponse:
    with _explained(request, membership):
        activation.activate(model_version(membership, version_id), membership)
    return redirect("models", membership.team_id)


@team_view(Role.ADMIN)
@require_POST
def choose(request: HttpRequest, membership: Membership) -> HttpResponse:
    """A `preset`, or the `stage` in which the preset's own model is wanted back."""
    with _explained(request, membership):
        if (stage := request.POST.get("stage")) in ("verifier", "reader"):
            activation.deactivate(str(stage), membership)
        elif (preset := request.POST.get("preset", "")) in PRESETS:
            activation.choose_preset(preset, membership)
        else:
            raise activation.Refused("There is no such preset.")
    return redirect("models", membership.team_id)


@team_view(Role.ADMIN)
@require_POST
def roll_back(request: HttpRequest, membership: Membership) -> HttpResponse:
    seen = request.POST.get("seen", "")[:9]
    with _explained(request, membership):
        activation.roll_back(membership, int(seen) if seen.isdecimal() else None)
    return redirect("models", membership.team_id)


@team_view(Role.ADMIN)
@require_POST
def read_all(request: HttpRequest, membership: Membership) -> HttpResponse:
    library.read_all(membership)
    messages.success(request, "The library is being read again. Every correction is kept.")
    return redirect("library", membership.team_id)


@team_view(Role.ADMIN)
@require_POST
def upload(request: HttpRequest, membership: Membership) -> JsonResponse:
    try:
        with uploads.received(request) as (path, name):
            if path is None:
                return uploads.refusal("Choose a model file first.")
            return uploads.go_to("version", membership.team_id, versions.upload(membership, path, name).pk)
    except (DatasetError, ModelFileError, OverQuota) as error:
        return uploads.refusal(f"{error} The team's models are as they were.")
