"""Telling people that a teammate has replaced their correction."""

from contextlib import suppress

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.views.decorators.http import require_http_methods

from webapp.accounts.models import Membership
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment

_SHOWN = 5  # notices at once, so that they do not push the page out of view


def regions(membership: Membership) -> fragments.Regions:
    """A socket shows all reviewers the same, so this only tells their pages when to ask."""
    newest = membership.team.overwrites.order_by("-created_at").values_list("pk", flat=True).first()
    return {"overwrites": [Fragment("live/data.html", str(newest), dict)]}


def notice(membership: Membership) -> SafeString:
    own = membership.team.overwrites.filter(user=membership.user_id).order_by("-created_at")
    shown = own.select_related("replaced", "replacement__author")[:_SHOWN]
    return render_to_string("review/overwrites.html", {"overwrites": shown})


@team_view()
@require_http_methods(["GET", "HEAD", "POST"])
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    """A POST first dismisses the one that it names."""
    with suppress(forms.ValidationError):
        if dismissed := forms.UUIDField(required=False).clean(request.POST.get("dismiss")):
            membership.team.overwrites.filter(user=membership.user_id, pk=dismissed).delete()
    return HttpResponse(notice(membership))
