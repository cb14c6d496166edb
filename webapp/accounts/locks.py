"""Sharing PostgreSQL. A team's changes take turns, as all changes do on SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import connection, transaction

from webapp.accounts.models import Team


def hold(team_id: UUID) -> None:
    """Until the transaction ends. Call it before any other write, so that no two transactions wait for each other."""
    if connection.features.has_select_for_update:
        list(Team.objects.select_for_update(no_key=True).filter(pk=team_id).values_list("pk"))


@contextmanager
def turn(team_id: UUID) -> Iterator[None]:
    """A transaction in which no one else changes the team's things."""
    with transaction.atomic():
        hold(team_id)
        yield


def let_go() -> None:
    """Before slow work that needs no database: a web process has only so many connections for all its requests."""
    if getattr(connection, "pool", None) and not connection.in_atomic_block:
        connection.close()
