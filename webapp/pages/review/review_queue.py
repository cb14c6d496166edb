"""The review queue's page, and the lines that it asks for."""

import json
from uuid import UUID

from django import forms
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel, Field, ValidationError

from webapp.accounts.models import Membership, Role
from webapp.detections.models import Run
from webapp.engine.results import ROLES
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.pages.review import overwrites, serializers
from webapp.registry.models import ModelVersion
from webapp.review import oversight, queueing
from webapp.review.models import Revision, State

BATCH = 24  # lines that a page asks for: one full grid
_FILES_LISTED = 100  # in the filter: those with the most lines left
_RECENT = 60  # revisions that pages are told of; more than a team makes between two updates
_STATES = [
    (state.value, state.label)
    for state in (State.PENDING, State.MISSED, State.ACCEPTED, State.CORRECTED, State.REJECTED)
]


class FiltersForm(forms.Form):
    state = forms.ChoiceField(choices=_STATES, required=False)
    asset, model = forms.UUIDField(required=False), forms.UUIDField(required=False)
    role = forms.ChoiceField(choices=[(role, role) for role in ROLES], required=False)
    lowest, highest = (forms.FloatField(min_value=0, max_value=100, required=False) for _ in range(2))
    after = forms.RegexField(r"^-?\d+(\.\d+)?(e-\d\d)?_\d{1,18}$", max_length=60, required=False)

    def filters(self) -> queueing.Filters:
        """Call it once the form is valid."""
        given = {
            name: value for name, value in self.cleaned_data.items() if value not in (None, "") and name != "after"
        }
        return queueing.Filters(
            **{name: value / 100 if name in ("lowest", "highest") else value for name, value in given.items()}
        )


class Holding(BaseModel):
    """What a page has: the lines that it still holds, and the last ones that it was given."""

    held: list[UUID] = Field([], max_length=10 * BATCH)
    seen: list[UUID] = Field([], max_length=500)
    wants_more: bool = True


def regions(membership: Membership, query: QueryDict) -> fragments.Regions:
    if not membership.may_review:
        raise Http404
    left = oversight.backlog(membership.team)["left"]
    # So that a line which a teammate has just dealt with leaves everyone's queue.
    recent = Revision.objects.filter(team=membership.team).order_by("-created_at")[:_RECENT]
    numbers = json.dumps({str(key): number for key, number in reversed(recent.values_list("key", "number")[::1])})
    taken = membership.team.handouts.filter(is_taken_over=True, until__gt=timezone.now()).values_list("key", "user")
    return {
        "notice": [],
        "left": [Fragment("review/left.html", f"left-{left}", lambda: {"left": left})],
        "recent": [Fragment("live/data.html", numbers, dict)],
        "taken_over": [Fragment("live/data.html", json.dumps({str(key): str(user) for key, user in taken}), dict)],
        **overwrites.regions(membership),
    }


@team_view(Role.REVIEWER)
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    team, form = membership.team, FiltersForm(request.GET)
    form.is_valid()
    busiest = team.summaries.filter(pending__gt=0).order_by("-pending").values_list("asset", flat=True)[:_FILES_LISTED]
    context = {
        "chosen": form.cleaned_data,
        "states": _STATES,
        "roles": ROLES,
        "assets": team.assets.filter(pk__in=[*busiest, form.cleaned_data.get("asset")]).order_by("name"),
        "models": ModelVersion.objects.filter(Exists(Run.objects.filter(reader=OuterRef("pk"), asset__team=team))),
    }
    return fragments.render_page(request, "review/page.html", membership, regions(membership, request.GET), **context)


@team_view(Role.REVIEWER)
@require_POST
def upcoming(request: HttpRequest, membership: Membership) -> JsonResponse:
    """The filters are in the address."""
    form = FiltersForm(request.GET)
    if not form.is_valid():
        return JsonResponse({"error": f"These filters are not valid: {', '.join(form.errors)}."}, status=422)
    try:
        page = Holding.model_validate_json(request.body or "{}")
    except ValidationError:
        return JsonResponse({"error": "The page's request was not understood. Load the page again."}, status=422)
    rank, _, serial = form.cleaned_data["after"].partition("_")
    after, count = (float(rank), int(serial)) if serial else None, BATCH if page.wants_more else 0
    hand = queueing.hand_out(membership, form.filters(), count, after, page.held, page.seen)
    lines = [serializers.line(entry) for entry in hand.lines]
    last = max([(entry.rank, entry.serial) for entry in hand.lines] + ([after] if after else []), default=None)
    cursor = "{!r}_{}".format(*last) if last else ""
    return JsonResponse({"lines": lines, "next": cursor, "lost": hand.lost, "with_others": hand.with_others})
