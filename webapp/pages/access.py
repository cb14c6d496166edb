"""Who may see and do what. An outsider is told that a team's things do not exist."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.models import Membership, Role, User
from webapp.accounts.teams import may_create_teams, membership_of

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
    request.session = SessionStore(session_key(scope))
    return membership_of(auth.get_user(request).pk, team_id)


def session_key(scope: Mapping[str, Any]) -> str | None:
    key: str | None = scope["cookies"].get(settings.SESSION_COOKIE_NAME)
    return key


def still_standing(admitted: Sequence[tuple[str | None, Membership]]) -> list[Membership | None]:
    """Each session's membership as it now is, or None if it was taken away. Two queries, however many there are."""
    sessions = Session.objects.filter(pk__in=[key for key, _ in admitted], expire_date__gt=timezone.now())
    keys = set(sessions.values_list("pk", flat=True))
    members = Membership.objects.filter(user__is_active=True).select_related("team", "user")
    found = members.in_bulk([member.pk for _, member in admitted])
    return [
        now if key in keys and (now := found.get(then.pk)) and _identity(now) == _identity(then) else None
        for key, then in admitted
    ]


def _identity(member: Membership) -> object:
    return member.team_id, member.user_id, member.user.password  # a new password ends every older session


def link_to(request: HttpRequest, name: str, token: str) -> str:
    path = reverse(name, args=[token])
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def log_in(request: HttpRequest, user: User) -> None:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def logged_in_user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def navigation(request: HttpRequest) -> dict[str, object]:
    """The user's teams, for the switcher on every page."""
    user = getattr(request, "user", None)  # a request that was refused early has none
    if not isinstance(user, User):
        return {}
    return {
        "memberships": user.memberships.select_related("team").order_by("team__name"),
        "may_create_teams": may_create_teams(user),
        "sends_mail": settings.SENDS_MAIL,
    }
