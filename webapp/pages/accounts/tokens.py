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

_NEW_TOKEN = "textsift_new_token"  # the cookie that carries a new token across the redirect
_SHOWN_WITHIN_SECONDS = 60  # after which that cookie expires unread


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    listed = tokens.in_charge_of(membership).select_related("membership__user").order_by("-created_at")
    secret = request.get_signed_cookie(_NEW_TOKEN, None, salt=str(membership.pk), max_age=_SHOWN_WITHIN_SECONDS)
    response = render(request, "teams/tokens.html", {"membership": membership, "tokens": listed, "secret": secret})
    if secret:
        response.delete_cookie(_NEW_TOKEN, request.path)
    return response


@team_view()
@require_POST
def create(request: HttpRequest, membership: Membership) -> HttpResponse:
    """The token reaches the next page in a cookie. In the session, it would be stored in the database."""
    form, response = TokenForm(request.POST), redirect("tokens", membership.team_id)
    if not form.is_valid():
        messages.error(request, "A token needs a name, of at most 80 characters.")
        return response
    response.set_signed_cookie(
        _NEW_TOKEN,
        tokens.issue(membership, **form.cleaned_data),
        salt=str(membership.pk),
        max_age=_SHOWN_WITHIN_SECONDS,
        path=response.url,
        secure=request.is_secure(),
        httponly=True,
        samesite="Strict",
    )
    return response


@team_view()
@require_POST
def revoke(request: HttpRequest, membership: Membership, token_id: UUID) -> HttpResponse:
    tokens.revoke(get_object_or_404(tokens.in_charge_of(membership), pk=token_id), membership)
    messages.success(request, "The token no longer works.")
    return redirect("tokens", membership.team_id)
