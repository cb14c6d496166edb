"""Bring a database up to this release, and see that this machine belongs to its installation."""

import logging
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from webapp.accounts.models import Installation
from webapp.assets import store
from webapp.jobs.outages import Refused

logger = logging.getLogger(__name__)

MARKS = "installations"  # a folder in the store
_LOCK = 0x74657874  # any number, as long as all machines use the same


def prepare() -> None:
    """Raises Refused."""
    with _alone():
        migrate("default")
        _check_store()


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_LOCK])
    try:
        yield
    finally:
        connection.close()  # which gives up the lock


def migrate(alias: str) -> None:
    """Raises Refused."""
    if connections[alias].vendor == "sqlite":
        _check_sqlite()
    loader = MigrationExecutor(connections[alias]).loader
    applied, known = set(loader.applied_migrations), set(loader.graph.nodes)
    if any(app in loader.migrated_apps for app, _ in applied - known):
        raise Refused("This data was written by a newer Textsift. Upgrade to that release, or a later one.")
    if known - applied:
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def _check_sqlite() -> None:
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(text, tokenize='trigram')")
        except sqlite3.OperationalError as error:
            raise Refused(
                f"Search needs SQLite 3.34 or later, with FTS5, and this Python has {sqlite3.sqlite_version}. "
                "Install Textsift under a Python with a newer SQLite, such as one from `uv python install`."
            ) from error


def keep_a_copy() -> None:
    """Of the SQLite file, if it holds anything and is about to be migrated."""
    loader = MigrationExecutor(connection).loader
    if (
        connection.vendor == "sqlite"
        and loader.applied_migrations
        and set(loader.graph.nodes) - set(loader.applied_migrations)
    ):
        (folder := Path(settings.DATA_DIR, "backups")).mkdir(mode=0o700, exist_ok=True)
        copy_sqlite(path := folder / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
        logger.warning("Upgrading the database. A copy of it as it was is in %s", path)


def copy_sqlite(path: Path) -> None:
    """As it stands at one moment, while others go on writing."""
    connection.ensure_connection()
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # so that it is one file
    except BaseException:
        path.unlink()
        raise


def _check_store() -> None:
    """A worker with the right database and the wrong store would fail every job that it took."""
    known = Installation.objects.first()
    installation = known or Installation(secret_key=secrets.token_urlsafe(50))
    if store.exists(mark := f"{MARKS}/{installation.pk}"):
        return
    if known and (settings.STORAGE_URL or connection.vendor != "sqlite"):
        raise Refused(
            f"{settings.STORAGE_URL or settings.MEDIA_ROOT} does not hold this database's files: it lacks {mark}. "
            "Machines that share no disk need the same TEXTSIFT_STORAGE_URL. To move the files, copy them all, "
            "or use `backup` and `restore`."
        )
    store.write(mark, b"This store belongs with the database that names this file.\n")
    installation.save()


def shared_secret_key() -> str:
    """Every web process must sign sessions alike. With PostgreSQL they may share nothing but the database."""
    is_own = settings.IS_KEY_GIVEN or connection.vendor == "sqlite"
    return str(settings.SECRET_KEY) if is_own else Installation.objects.get().secret_key
