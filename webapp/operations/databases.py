"""Copy all rows between this installation's database and an SQLite file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.models import Model

from webapp.operations import upgrading

FILE = "file"  # the alias
_AT_ONCE = 500  # rows that are held in memory; a sample's row holds a picture
_OF_THIS_SITE_ALONE = (
    "sessions.Session",
    "jobs.Worker",
    "accounts.Installation",
    "accounts.SetupLink",
    "accounts.Submission",
    "review.Handout",
)


@contextmanager
def attached(path: Path) -> Iterator[None]:
    """The file is the database `FILE` for the length of the block, brought up to this release. Raises Refused."""
    options = {"init_command": "PRAGMA synchronous = OFF"}
    described = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path), "OPTIONS": options}}
    connections.settings[FILE] = connections.configure_settings(described)["default"]
    try:
        upgrading.migrate(FILE)
        yield
    finally:
        connections[FILE].close()
        del connections[FILE], connections.settings[FILE]


def snapshot(path: Path) -> None:
    """All rows as they stood at one moment, while others go on writing."""
    if connection.vendor == "sqlite":
        upgrading.copy_sqlite(path)
        return
    with attached(path), transaction.atomic():
        connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        copy("default", FILE)


def copy(source: str, target: str) -> None:
    """In one transaction, in place of whatever the target holds. The search index follows by itself."""
    models = [
        model for model in apps.get_models(include_auto_created=True) if model._meta.label not in _OF_THIS_SITE_ALONE
    ]
    with transaction.atomic(target), connections[target].cursor() as cursor:
        for model in models:
            cursor.execute(f'DELETE FROM "{model._meta.db_table}"')
        for model in models:
            _copy_table(model, source, target)
        for statement in connections[target].ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_table(model: type[Model], source: str, target: str) -> None:
    """By plain INSERTs, since saving a row would give it today's date."""
    fields, database = model._meta.concrete_fields, connections[target]
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    rows = (
        model._base_manager.using(source)
        .order_by()
        .values_list(*(field.attname for field in fields))
        .iterator(_AT_ONCE)
    )
    with database.cursor() as cursor:
        while batch := list(islice(rows, _AT_ONCE)):
            values = [
                [field.get_db_prep_save(value, database) for field, value in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({places})', values)
