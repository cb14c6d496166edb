"""A team's log of who did what."""

from webapp.accounts.models import Event, Membership


def record(by: Membership, verb: str, subject: object) -> None:
    """Call it in the transaction that does the thing. Names are copied, so that the log outlives what it names."""
    Event.objects.create(team_id=by.team_id, actor=by.user.username, verb=verb, subject=str(subject))
