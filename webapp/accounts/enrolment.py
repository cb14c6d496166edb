"""Add a user to a team by their names, as the operator does."""

from collections.abc import Callable

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from webapp.accounts import audit, teams
from webapp.accounts.models import Membership, Team, User


def enrol(username: str, team_name: str, role: str, ask_password: Callable[[], str] | None) -> Membership:
    """Create whichever of the user and the team is missing. Raises ValidationError, and then changes nothing."""
    team = find_team(team_name) or Team(name=team_name.strip())
    team.full_clean()
    user = User.objects.filter(username__iexact=User.normalize_username(username)).first()
    if user is None:
        user = User(username=username)
        user.full_clean(exclude=["password"])
        if (password := ask_password() if ask_password else None) is not None:
            validate_password(password, user)
        user.set_password(password)
    with transaction.atomic():
        team.save()
        user.save()
        membership, _ = Membership.objects.get_or_create(team=team, user=user, defaults={"role": role})
        try:
            teams.change_role(membership, role)
        except teams.LastAdmin as error:
            raise ValidationError(str(error)) from error
        audit.record(membership, "was given a role by the operator:", role)
    return membership


def find_team(name: str) -> Team | None:
    """By its name or id. Raises ValidationError."""
    found = [team for team in Team.objects.all() if name.strip().casefold() in (team.name.casefold(), str(team.pk))]
    if len(found) > 1:
        ids = ", ".join(str(team.pk) for team in found)
        raise ValidationError(f"Several teams have that name. Give one of their ids: {ids}")
    return found[0] if found else None
