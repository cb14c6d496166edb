"""Who may see and do what. An outsider is told that a team's things do not exist."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase

from webapp.accounts.models import Membership, Role, User
from webapp.accounts.teams import membership_of

View = Callable[..., HttpResponseBase]


def team_view(role: Role = Role.VIEWER) -> Callable[[View], View]:
    """Hand the view the user's membership in place of the address's `team_id`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, team_id: UUID, **arguments: object) -> HttpResponseBase:
            membership = membership_of(request.user.pk, team_id)
            if membership is None:
                raise Http404
            if not membership.has_role(role):
                raise PermissionDenied(f"This needs the role {role} in {membership.team}.")
            return view(request, membership, **arguments)

        return checked

    return decorate


def membership_in_scope(scope: Mapping[str, Any], team_id: UUID) -> Membership | None:
    """The same check for an ASGI connection. The session is read afresh, so that logging out counts."""
    request = HttpRequest()
    request.session = SessionStore(scope["cookies"].get(settings.SESSION_COOKIE_NAME))
    return membership_of(auth.get_user(request).pk, team_id)


def logged_in_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def navigation(request: HttpRequest) -> dict[str, object]:
    """The user's teams, for the switcher on every page."""
    user = getattr(request, "user", None)  # a request that was refused early has none
    if not isinstance(user, User):
        return {}
    return {"memberships": user.memberships.select_related("team").order_by("team__name")}
