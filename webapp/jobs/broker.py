"""A Celery broker in an SQLite file, so that a laptop needs no server.

A message is deleted as it is taken. The file may be deleted at any time.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils import json

_SCHEMA = "CREATE TABLE IF NOT EXISTS call (id INTEGER PRIMARY KEY, queue TEXT, body TEXT)"


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(settings.BROKER_PATH, timeout=20, isolation_level=None)) as database:
        database.execute(_SCHEMA)
        yield database


class Channel(virtual.Channel):
    do_restore = False  # the sweeper sends lost jobs again

    def _put(self, queue: str, message: dict[str, Any], **options: object) -> None:
        with _database() as database:
            database.execute("INSERT INTO call (queue, body) VALUES (?, ?)", [queue, json.dumps(message)])

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Looking first keeps an idle worker from taking the write lock twenty times a second.
        with _database() as database:
            first = database.execute("SELECT id, body FROM call WHERE queue = ? ORDER BY id LIMIT 1", [queue])
            for oldest, body in first.fetchall():
                if database.execute("DELETE FROM call WHERE id = ? AND body = ?", [oldest, body]).rowcount:
                    return json.loads(body)
        raise Empty

    def _size(self, queue: str) -> int:
        with _database() as database:
            return int(database.execute("SELECT count(*) FROM call WHERE queue = ?", [queue]).fetchone()[0])

    def _purge(self, queue: str) -> int:
        with _database() as database:
            return database.execute("DELETE FROM call WHERE queue = ?", [queue]).rowcount


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.05
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)
