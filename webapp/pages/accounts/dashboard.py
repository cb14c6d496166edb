"""The team's dashboard, and its audit log."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from webapp.accounts.models import Membership, Role
from webapp.assets import quotas
from webapp.pages.access import team_view
from webapp.review import oversight

EVENTS_ON_A_PAGE = 50  # about two screens
_FILES_LISTED = 8  # those with the most lines left to review


@team_view()
@require_safe
def dashboard(request: HttpRequest, membership: Membership) -> HttpResponse:
    team = membership.team
    days, people = oversight.throughput(team)
    context = {
        "membership": membership,
        "backlog": oversight.backlog(team),
        "busiest": team.summaries.filter(pending__gt=0).order_by("-pending").select_related("asset")[:_FILES_LISTED],
        "days": days,
        "best_day": max(count for _, count in days) or 1,
        "lately": sum(count for _, count in days),
        "people": people,
        "agreements": oversight.agreement(team),
        "recall": oversight.recall(team),
        "stored": quotas.in_words(quotas.used(team)),
        "quota": None if (most := quotas.allowed(team)) is None else quotas.in_words(most),
    }
    return render(request, "oversight/dashboard.html", context)


@team_view(Role.ADMIN)
@require_safe
def audit_log(request: HttpRequest, membership: Membership) -> HttpResponse:
    events, actor = membership.team.events.order_by("-created_at"), request.GET.get("actor", "")
    page = Paginator(events.filter(actor=actor) if actor else events, EVENTS_ON_A_PAGE).get_page(
        request.GET.get("page")
    )
    filters = request.GET.copy()
    filters.pop("page", None)
    return render(
        request, "oversight/audit.html", {"membership": membership, "page": page, "actor": actor, "filters": filters}
    )
