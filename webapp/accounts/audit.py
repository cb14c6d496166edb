"""A team's log of who did what."""

from uuid import UUID

from django.db.models import F

from webapp.accounts import batches
from webapp.accounts.models import Event, Membership, Team

OPERATOR = "The operator"  # no username has a space


def record(by: Membership | Team, verb: str, subject: object) -> None:
    """Call it in the transaction that does the thing. Names are copied, so that the log outlives what it names.

    A team in place of a member stands for the site's operator.
    """
    team_id, actor = (by.pk, OPERATOR) if isinstance(by, Team) else (by.team_id, by.user.username)
    Event.objects.create(team_id=team_id, actor=actor, verb=verb, subject=str(subject))


def record_line(by: Membership, verb: str, text: str, asset_id: UUID, asset_name: str) -> None:
    """The text is quoted for as long as its file is kept."""
    subjects = {"subject": f"“{text}” in {asset_name}", "unquoted": f"a line in {asset_name}"}
    Event.objects.create(team_id=by.team_id, actor=by.user.username, verb=verb, quoted_asset=asset_id, **subjects)


def drop_quotes(asset_id: UUID, step: batches.Step) -> None:
    batches.update(Event.objects.filter(quoted_asset=asset_id), step, subject=F("unquoted"), quoted_asset=None)
