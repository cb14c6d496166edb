"""Who is asking, and what they may do. A token stands for one user in one team."""

from typing import Any

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from webapp.accounts import tokens
from webapp.accounts.models import Membership, Role, Team, Token


class Bearer(HttpBearer):
    def __init__(self, role: Role = Role.VIEWER) -> None:
        super().__init__()
        self._role = role

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        if (found := tokens.find(token)) is None:
            return None
        if found.is_read_only and request.method != "GET":
            raise HttpError(403, tokens.READ_ONLY)
        require(found.membership, self._role)
        return found


def needs(role: Role) -> dict[str, Any]:
    """Options for a route that a viewer may not use."""
    return {"auth": Bearer(role), "openapi_extra": {"x-role": role.value}}


def require(membership: Membership, role: str) -> None:
    if not membership.has_role(role):
        raise HttpError(403, f"This needs the role {role}.")


def token_of(request: HttpRequest) -> Token:
    token: Token = request.auth  # type: ignore[attr-defined]
    return token


def asker(request: HttpRequest) -> Membership:
    return token_of(request).membership


def team_of(request: HttpRequest) -> Team:
    return asker(request).team
