"""Making and revoking API tokens."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts import tokens
from webapp.accounts.models import Membership
from webapp.pages.access import team_view
from webapp.pages.forms import TokenForm


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    return _page(request, membership, None)


@team_view()
@require_POST
def create(request: HttpRequest, membership: Membership) -> HttpResponse:
    """It answers with the page itself, since a redirect would have to keep the token in the session."""
    form = TokenForm(request.POST)
    if not form.is_valid():
        messages.error(request, "A token needs a name, of at most 80 characters.")
        return redirect("tokens", membership.team_id)
    return _page(request, membership, tokens.issue(membership, **form.cleaned_data))


def _page(request: HttpRequest, membership: Membership, secret: str | None) -> HttpResponse:
    listed = tokens.in_charge_of(membership).select_related("membership__user").order_by("-created_at")
    return render(request, "teams/tokens.html", {"membership": membership, "tokens": listed, "secret": secret})


@team_view()
@require_POST
def revoke(request: HttpRequest, membership: Membership, token_id: UUID) -> HttpResponse:
    tokens.revoke(get_object_or_404(tokens.in_charge_of(membership), pk=token_id), membership)
    messages.success(request, "The token no longer works.")
    return redirect("tokens", membership.team_id)
