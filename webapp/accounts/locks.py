"""A team's changes take turns, as all changes do on SQLite."""

from uuid import UUID

from django.db import connection

from webapp.accounts.models import Team


def hold(team_id: UUID) -> None:
    """Until the transaction ends. Call it before any other write, so that no two transactions wait for each other."""
    if connection.features.has_select_for_update:
        list(Team.objects.select_for_update(no_key=True).filter(pk=team_id).values_list("pk"))
