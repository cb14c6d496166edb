"""The token's own user and team."""

from uuid import UUID

from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import Field

from webapp.accounts.models import Role
from webapp.api.access import token_of
from webapp.api.schemas import Reply
from webapp.assets import quotas

router = Router(tags=["Token"])


class Team(Schema):
    id: UUID
    name: str
    stored: int = Field(description="Bytes.")
    quota: int | None


class Me(Schema):
    user: str
    role: Role
    is_read_only: bool
    team: Team


@router.get("/me", response=Me)
def get_me(request: HttpRequest) -> Reply:
    token = token_of(request)
    member, team = token.membership, token.membership.team
    about = {"id": team.pk, "name": team.name, "stored": quotas.used(team), "quota": quotas.allowed(team)}
    return {"user": member.user.username, "role": member.role, "is_read_only": token.is_read_only, "team": about}
