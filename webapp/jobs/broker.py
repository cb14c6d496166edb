"""A Celery broker in an SQLite file, so that a laptop needs no server.

A message is deleted as it is taken. The file may be deleted at any time.
"""

import sqlite3
from contextlib import closing
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils import json

_SCHEMA = "CREATE TABLE IF NOT EXISTS call (id INTEGER PRIMARY KEY, queue TEXT, body TEXT)"


class Channel(virtual.Channel):
    do_restore = False  # the sweeper sends lost jobs again

    def _execute(self, statement: str, *values: str | int) -> list[Any]:
        with closing(sqlite3.connect(settings.BROKER_PATH, timeout=20, isolation_level=None)) as database:
            database.execute(_SCHEMA)
            return database.execute(statement, values).fetchall()

    def _put(self, queue: str, message: dict[str, Any], **options: object) -> None:
        self._execute("INSERT INTO call (queue, body) VALUES (?, ?)", queue, json.dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Looking first keeps an idle worker from taking the write lock twenty times a second.
        for (oldest,) in self._execute("SELECT id FROM call WHERE queue = ? ORDER BY id LIMIT 1", queue):
            for (body,) in self._execute("DELETE FROM call WHERE id = ? AND queue = ? RETURNING body", oldest, queue):
                return json.loads(body)
        raise Empty

    def _size(self, queue: str) -> int:
        return int(self._execute("SELECT count(*) FROM call WHERE queue = ?", queue)[0][0])

    def _purge(self, queue: str) -> int:
        return len(self._execute("DELETE FROM call WHERE queue = ? RETURNING id", queue))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "sqlite"
    polling_interval = 0.05
    connection_errors = (*virtual.Transport.connection_errors, sqlite3.OperationalError)
