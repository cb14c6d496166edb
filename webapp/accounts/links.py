"""One-time links: the first account's, and invitations."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from webapp.accounts import audit, teams
from webapp.accounts.models import Invitation, Membership, SetupLink, Team, User

INVITATION_LIFE = timedelta(days=7)


class LinkSpent(Exception):
    """The link was used or withdrawn while its form was open."""


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def issue_setup_token() -> str | None:
    """A new token for the first account, in place of any earlier one. None once an account exists."""
    SetupLink.objects.all().delete()
    if User.objects.exists():
        return None
    token = secrets.token_urlsafe(24)
    SetupLink.objects.create(digest=digest(token))
    return token


def is_setup_token(token: str) -> bool:
    return not User.objects.exists() and SetupLink.objects.filter(digest=digest(token)).exists()


@transaction.atomic
def create_first_account(token: str, user: User, team_name: str) -> Team:
    if not is_setup_token(token) or not SetupLink.objects.all().delete()[0]:
        raise LinkSpent
    user.is_staff = user.is_superuser = True
    user.save()
    return teams.create_team(team_name, user)


@transaction.atomic
def invite(admin: Membership, role: str) -> str:
    token = secrets.token_urlsafe(24)
    expires_at = timezone.now() + INVITATION_LIFE
    Invitation.objects.create(team=admin.team, role=role, digest=digest(token), invited_by=admin, expires_at=expires_at)
    audit.record(admin, "made an invitation for the role", role)
    return token


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("team", "invited_by__user")


def find_invitation(token: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(token)).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Spend the invitation on `user`, who may be unsaved."""
    if not open_invitations().filter(pk=invitation.pk).delete()[0]:
        raise LinkSpent
    user.save()
    membership, new = Membership.objects.get_or_create(
        team=invitation.team, user=user, defaults={"role": invitation.role}
    )
    if new:
        audit.record(membership, "joined with the role", invitation.role)
