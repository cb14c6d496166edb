"""A team's log of who did what."""

from webapp.accounts.models import Event, Membership, Team

OPERATOR = "The operator"  # no username has a space


def record(by: Membership | Team, verb: str, subject: object) -> None:
    """Call it in the transaction that does the thing. Names are copied, so that the log outlives what it names.

    A team in place of a member stands for the site's operator.
    """
    team_id, actor = (by.pk, OPERATOR) if isinstance(by, Team) else (by.team_id, by.user.username)
    Event.objects.create(team_id=team_id, actor=actor, verb=verb, subject=str(subject))
