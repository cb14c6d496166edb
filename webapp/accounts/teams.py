"""Teams and who is in them."""

from uuid import UUID

from django.conf import settings
from django.db import transaction

from webapp.accounts import locks
from webapp.accounts.models import Membership, Role, Team, User


class LastAdmin(Exception):
    def __init__(self) -> None:
        super().__init__("A team needs an admin. Make someone else an admin first.")


def membership_of(user_id: UUID | None, team_id: UUID) -> Membership | None:
    """The one check behind every page, file and socket of a team."""
    if user_id is None:
        return None
    found = Membership.objects.filter(user_id=user_id, user__is_active=True, team_id=team_id)
    return found.select_related("team", "user").first()


def may_create_teams(user: User) -> bool:
    """Where each team has a quota, another team would be a way around it."""
    return settings.TEAM_QUOTA_MB is None or user.is_superuser


@transaction.atomic
def create_team(name: str, admin: User) -> Team:
    team = Team.objects.create(name=name)
    Membership.objects.create(team=team, user=admin, role=Role.ADMIN)
    return team


@transaction.atomic
def change_role(membership: Membership, role: str) -> None:
    locks.hold(membership.team_id)
    if role != Role.ADMIN:
        _step_down(membership)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove(membership: Membership) -> None:
    locks.hold(membership.team_id)
    _step_down(membership)
    membership.delete()


def is_last_admin(membership: Membership) -> bool:
    """One who cannot log in does not count."""
    admins = Membership.objects.filter(team_id=membership.team_id, role=Role.ADMIN, user__is_active=True)
    return list(admins) == [membership]


def _step_down(membership: Membership) -> None:
    if is_last_admin(membership):
        raise LastAdmin
    membership.invitations.all().delete()  # or they could let themselves back in
